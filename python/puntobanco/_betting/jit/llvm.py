"""Small tools for writing compiled code: LLVM's types, and the few operations that Numba does not offer.

An `intrinsic` is typed by its outer function, and its inner `generate` then writes the LLVM instructions.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending
from numba.core import cgutils as numbas_cgutils, types as numbas_types

# Numba's annotations are partial, and differ between its versions.
types: Any = numbas_types
cgutils: Any = numbas_cgutils
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic

BIT = ir.IntType(1)
BYTE = ir.IntType(8)
INT32 = ir.IntType(32)
INT64 = ir.IntType(64)
DOUBLE = ir.DoubleType()
POINTER = BYTE.as_pointer()

F = TypeVar("F", bound=Callable[..., Any])


def inlined(function: F) -> F:
    """Compiles one of our own functions with plain Numba, to be inlined wherever it is called."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled: F = numba.njit(**options)(function)  # type: ignore[call-overload]
    return compiled


def give_up_if(builder: Any, condition: Any, cause: Any) -> None:
    """Returns the cause as the function's status, just as an exception would.

    Once the function is inlined in the loop over lanes, that is a branch within the loop's body. So LLVM can still
    vectorise the loop, and the status becomes a flag for the lane.
    """
    with builder.if_then(condition, likely=False):
        builder.ret(cause)


@intrinsic
def require(_: Any, condition: Any, cause: Any) -> Any:
    """Gives up with this cause, one of those in `faults`, unless the condition holds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        give_up_if(builder, builder.not_(arguments[0]), builder.trunc(arguments[1], INT32))
        return context.get_dummy_value()

    return types.none(types.boolean, types.int64), generate


def _wrapping(instruction: str) -> Any:
    """An operation on ints that wraps round. Numba's own tell LLVM that they never overflow, which undoes any check."""

    def typed(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments)

        return types.int64(types.int64, types.int64), generate

    return intrinsic(typed)


wrapping_add = _wrapping("add")
wrapping_subtract = _wrapping("sub")
wrapping_multiply = _wrapping("mul")


def _call_on_doubles(builder: Any, name: str, arguments: Any) -> Any:
    kind = ir.FunctionType(DOUBLE, [DOUBLE for _ in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.f64"), arguments)


@intrinsic
def fused_multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """left * right + addend, rounded only once."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call_on_doubles(builder, "fma", arguments)

    return types.float64(types.float64, types.float64, types.float64), generate


def _of_one_float(name: str) -> Any:
    """One of LLVM's own functions from a float to a float, which it can vectorise."""

    def typed(_: Any, number: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _call_on_doubles(builder, name, arguments)

        return types.float64(types.float64), generate

    return intrinsic(typed)


round_down = _of_one_float("floor")
round_up = _of_one_float("ceil")
round_towards_zero = _of_one_float("trunc")
square_root = _of_one_float("sqrt")
round_half_to_even = _of_one_float("rint")


@intrinsic
def library_power(_: Any, base: Any, exponent: Any) -> Any:
    """The C library's `pow`, which Python calls.

    Given a constant, LLVM would put x * x for pow(x, 2) or exp10(x) for pow(10, x), and those round differently. So
    each operand has a zero taken from it that LLVM cannot see to be one.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = "puntobanco_hidden_zero"
        if name not in builder.module.globals:
            variable = ir.GlobalVariable(builder.module, DOUBLE, name)
            variable.linkage = "common"
            variable.initializer = DOUBLE(0)
        zero = builder.load(builder.module.globals[name])
        return _call_on_doubles(builder, "pow", [builder.fsub(operand, zero) for operand in arguments])

    return types.float64(types.float64, types.float64), generate
