"""Calls of NumPy's own inner loops from compiled code.

On some processors NumPy has its own `exp`, `log` and the like, and its `dot` adds in the order that its BLAS chooses.
Numba's versions differ from those in the last bit. NumPy's own machine code cannot.
"""

import ctypes
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]

from .faults import PYTHON_RAISES
from .llvm import DOUBLE, INT32, INT64, POINTER, cgutils, inlined, intrinsic, require, types
from .words import WORD

# NumPy describes a loop in a capsule, and would change this name if it changed the layout.
_CAPSULE_NAME = b"numpy_1.24_ufunc_call_info"
_LOOP = ir.FunctionType(INT32, [POINTER] * 5)  # of the context, the operands, the sizes, the strides and its own data
_CALL_INFO = ir.LiteralStructType([_LOOP.as_pointer(), POINTER, POINTER])

# NumPy takes another path if the answer lies on or beside the operand. So many floats are kept between the two.
_GAP = 16


class _CallInfo(ctypes.Structure):
    _fields_ = (
        ("loop", ctypes.c_void_p),
        ("context", ctypes.c_void_p),
        ("own_data", ctypes.c_void_p),
        ("needs_the_gil", ctypes.c_bool),
    )


@cache  # which also keeps the capsule alive for as long as any machine code
def _capsule_of(ufunc: Any) -> object:
    operands = [np.dtype(np.float64)] * ufunc.nin
    _, capsule = ufunc._resolve_dtypes_and_context((*operands, None))
    ufunc._get_strided_loop(capsule)
    return capsule


def address_of_loop(ufunc: np.ufunc) -> int | None:
    """That of the description of its loop for floats. None if this NumPy does not give one that can be called."""
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    open_capsule = signature(("PyCapsule_GetPointer", ctypes.pythonapi))
    try:
        address: int = open_capsule(_capsule_of(ufunc), _CAPSULE_NAME)
    except (AttributeError, TypeError, ValueError):
        return None
    return None if _CallInfo.from_address(address).needs_the_gil else address


def _on_the_stack(builder: Any, values: Sequence[Any]) -> Any:
    place = cgutils.alloca_once_value(builder, cgutils.pack_array(builder, values))
    return builder.bitcast(place, POINTER)


def _write_call(builder: Any, address: Any, operands: list[Any], sizes: list[Any], strides: list[int]) -> None:
    """`operands` are pointers to floats, and the last is for the answer."""
    info = builder.load(builder.inttoptr(address, _CALL_INFO.as_pointer()))
    loop, context, own_data = (builder.extract_value(info, place) for place in range(3))
    pointers = [builder.bitcast(operand, POINTER) for operand in operands]
    lists = [_on_the_stack(builder, values) for values in (pointers, sizes, list(map(INT64, strides)))]
    builder.call(loop, [context, *lists, own_data])


@intrinsic
def of_a_number(_: Any, address: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operand = cgutils.alloca_once(builder, DOUBLE, size=_GAP + 1)
        answer = builder.gep(operand, [INT64(_GAP)])
        builder.store(arguments[1], operand)
        _write_call(builder, arguments[0], [operand, answer], [INT64(1)], [WORD, WORD])
        return builder.load(answer)

    return types.float64(types.int64, types.float64), generate


def _rows_among(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments that follow the address."""
    pairs = zip(signature.args[1:], arguments[1:], strict=True)
    return [context.make_array(kind)(context, builder, row) for kind, row in pairs]


@intrinsic
def _fill(_: Any, address: Any, row: Any, answers: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row, answers = _rows_among(context, builder, signature, arguments)
        _write_call(builder, arguments[0], [row.data, answers.data], [row.nitems], [WORD, WORD])
        return context.get_dummy_value()

    return types.none(types.int64, row, answers), generate


@inlined
def of_a_row(address: int, row: Any) -> Any:
    answers = np.empty(len(row))
    _fill(address, row.astype(np.float64), answers)
    return answers


@intrinsic
def _matrix_product(_: Any, address: Any, left: Any, right: Any) -> Any:
    """Of one row by one column. The first size and the first three strides are for a stack of such products."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = _rows_among(context, builder, signature, arguments)
        answer = cgutils.alloca_once_value(builder, DOUBLE(0))
        sizes = [INT64(1), INT64(1), left.nitems, INT64(1)]
        strides = [0, 0, 0, 0, WORD, WORD, 0, 0, 0]
        _write_call(builder, arguments[0], [left.data, right.data, answer], sizes, strides)
        return builder.load(answer)

    return types.float64(types.int64, left, right), generate


@inlined
def dot(address: int, left: Any, right: Any) -> float:
    """The address is that of `matmul`, which ends in the same routine as `dot` for two rows with no gaps."""
    require(len(left) == len(right), PYTHON_RAISES)
    return _matrix_product(address, left, right)  # type: ignore[no-any-return]
