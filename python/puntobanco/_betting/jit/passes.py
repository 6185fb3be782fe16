"""Numba's compiler, made to do what Python would or else to refuse.

Left alone, it lets ints wrap round, takes 2**-1 for 0, cuts floats down to ints, and reads variables that have no
value, all without a word.
"""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import IntEnum
from types import FunctionType
from typing import Any

from puntobanco._support.extras import require
from puntobanco._support.identity.libraries import users_function

from .snapshot import copied

numba = require("numba", "jit", "Compiling a strategy")
types, ir, machinery = numba.types, numba.core.ir, numba.core.compiler_machinery


def jit(function: FunctionType) -> Any:
    """Compiles a copy of it, and of the user's functions that it calls."""
    options = {"boundscheck": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": _Compiler}
    return copied(function, lambda copy: numba.njit(**options)(_without_keyword_only(copy)), {})


def _without_keyword_only(function: FunctionType) -> FunctionType:
    """Makes its keyword-only parameters ordinary ones, in place, since Numba would give them other arguments' values.

    That is possible if those with defaults come last. Otherwise the function is left as it is.
    """
    code, given = function.__code__, function.__kwdefaults__ or {}
    names = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    required = names[: len(names) - len(given)]
    if not given or given.keys() & set(required) or (required and function.__defaults__):
        return function
    function.__code__ = code.replace(co_argcount=code.co_argcount + len(names), co_kwonlyargcount=0)
    function.__defaults__ = (*(function.__defaults__ or ()), *(given[name] for name in names[len(required) :]))
    function.__kwdefaults__ = None
    return function


def _checked(instruction: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, sides: Any) -> Any:
        answer = getattr(builder, instruction)(*sides)
        with builder.if_then(builder.extract_value(answer, 1), likely=False):
            context.call_conv.return_user_exc(builder, OverflowError, ())
        return builder.extract_value(answer, 0)

    def typed(context: Any, left: Any, right: Any) -> Any:
        return types.int64(types.int64, types.int64), generate

    return numba.extending.intrinsic(typed)


def _power(base: int, exponent: int) -> int:
    if exponent < 0 or float(abs(base)) ** exponent >= 2.0**63:
        raise OverflowError
    return base**exponent  # type: ignore[no-any-return]


def _shifted(number: int, places: int) -> int:
    if not 0 <= places < 64 or (number << places) >> places != number:
        raise OverflowError
    return number << places


def _whole(number: float, _: float) -> None:
    if not abs(number) < 2.0**63:
        raise OverflowError


_TO_INT = (int, round, math.floor, math.ceil, math.trunc)
_ON_INTS = {
    operator.add: _checked("sadd_with_overflow"),
    operator.sub: _checked("ssub_with_overflow"),
    operator.mul: _checked("smul_with_overflow"),
    operator.pow: numba.extending.register_jitable(_power),
    operator.lshift: numba.extending.register_jitable(_shifted),
}
numba.extending.register_jitable(_whole)


def _as_pass(run: Callable[[Any], None]) -> Any:
    def run_pass(self: Any, state: Any) -> bool:
        run(state)
        state.func_ir._definitions = numba.core.ir_utils.build_definitions(state.func_ir.blocks)
        return True

    members = {"_name": f"puntobanco{run.__name__}", "run_pass": run_pass}
    members["__init__"] = lambda self: machinery.FunctionPass.__init__(self)
    kind = type(machinery.FunctionPass)(run.__name__, (machinery.FunctionPass,), members)
    return machinery.register_pass(mutates_CFG=False, analysis_only=False)(kind)


def _statements(state: Any) -> Iterator[Any]:
    return (statement for block in state.func_ir.blocks.values() for statement in list(block.body))


@_as_pass
def _refuse_unbound(state: Any) -> None:
    """Follows every path from the start that has not yet given a variable its value."""
    blocks = state.func_ir.blocks
    uses = numba.core.analysis.compute_use_defs(blocks)
    for name in sorted(name for name in set().union(*uses.usemap.values()) if not name.startswith("$")):
        waiting, seen = [min(blocks)], set()
        while waiting:
            seen.add(label := waiting.pop())
            if name in uses.usemap[label]:
                place = next(step.loc for step in blocks[label].body if name in [v.name for v in step.list_vars()])
                raise numba.TypingError(f"{name.partition('.')[0]} may have no value: give it one at the top", place)
            if name not in uses.defmap[label]:
                waiting += set(blocks[label].terminator.get_targets()) - seen


@_as_pass
def _fold_constants(state: Any) -> None:
    """Winners and ranks become plain numbers, and the functions of a user's module are compiled too."""
    found: list[tuple[Any, object]] = []
    for statement in _statements(state):
        if isinstance(statement, ir.Assign):
            value = statement.value
            named = value.value if getattr(value, "op", "") == "getattr" and value.attr == "value" else statement.target
            with suppress(numba.core.errors.ConstantInferenceError):
                found.append((statement, state.func_ir.infer_constant(named.name)))
    for statement, value in found:
        if isinstance(value, IntEnum):
            statement.value = ir.Const(int(value), statement.loc)
        elif getattr(statement.value, "op", "") == "getattr" and (function := users_function(value)):
            statement.value = ir.Global(function.__name__, jit(function), statement.loc)


def _fault_in(statement: Any, kind_of: Callable[[Any], Any]) -> str | None:
    if isinstance(statement, ir.SetAttr) and hasattr(owner := kind_of(statement.target), "owner"):
        name, kind = f"{owner.owner}.{statement.attr}", owner.fields[statement.attr].type
        if owner.owner.startswith("table"):
            return f"{name} cannot be changed"
        if isinstance(kind, types.Array):
            return f"{name} is an array of a fixed size: assign to {name}[:]"
        if isinstance(kind, types.Integer) and isinstance(kind_of(statement.value), types.Float):
            return f"{name} is an int, and is given a float: start it at 0.0"
    if isinstance(statement, ir.SetItem | ir.StaticSetItem):
        kept, given = (getattr(kind, "dtype", kind) for kind in map(kind_of, (statement.target, statement.value)))
        if isinstance(kept, types.Integer) and isinstance(given, types.Float):
            return "an array of ints is given a float: start it with floats"
    if isinstance(step := getattr(statement, "value", None), ir.Expr):
        kinds = [kind_of(variable) for variable in step.list_vars()]
        numbers = sum(isinstance(kind, types.Number) for kind in kinds)
        if step.op == "unary" and step.fn is operator.invert and isinstance(kinds[0], types.Boolean):
            return "~ on True or False is not its opposite in Python: write `not`"
        if step.op == "binop" and numbers == 1:
            if any(isinstance(kind, types.UnicodeType | types.StringLiteral) for kind in kinds):
                return "a number is never equal to text: compare winners with pb.Winner.BANKER and the like"
            if step.fn in (operator.is_, operator.is_not) and any(isinstance(k, types.IntEnumMember) for k in kinds):
                return "compare winners and ranks with == or !=, not with `is`"
    return None


def _operation(function: Any, left: Any, right: Any, place: Any) -> Any:
    return ir.Expr("binop", place, fn=function, lhs=left, rhs=right, static_lhs=ir.UNDEFINED, static_rhs=ir.UNDEFINED)


@_as_pass
def _check_meaning(state: Any) -> None:
    def kind_of(variable: Any) -> Any:
        return types.unliteral(state.typemap[variable.name])

    for block in state.func_ir.blocks.values():
        for statement in list(block.body):
            if fault := _fault_in(statement, kind_of):
                raise numba.TypingError(fault, statement.loc)
            if not isinstance(step := getattr(statement, "value", None), ir.Expr):
                continue
            plain = step.immutable_fn if step.op == "inplace_binop" else step.fn if step.op == "binop" else None
            if plain in _ON_INTS and {kind_of(step.lhs), kind_of(step.rhs)} == {types.int64}:
                statement.value = _operation(_ON_INTS[plain], step.lhs, step.rhs, step.loc)
                state.calltypes[statement.value] = types.int64(types.int64, types.int64)
            rounds = step.op == "call" and getattr(kind_of(step.func), "typing_key", None) in _TO_INT
            if rounds and [*map(kind_of, step.args)] == [types.float64]:
                check = _operation(_whole, step.args[0], step.args[0], step.loc)
                nothing = block.scope.make_temp(step.loc)
                state.typemap[nothing.name] = types.none
                state.calltypes[check] = types.none(types.float64, types.float64)
                block.body.insert([*map(id, block.body)].index(id(statement)), ir.Assign(check, nothing, step.loc))


class _Compiler(numba.core.compiler.CompilerBase):  # type: ignore[misc, name-defined]
    def define_pipelines(self) -> list[Any]:
        passes = numba.core.compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_refuse_unbound, numba.core.untyped_passes.IRProcessing)
        passes.add_pass_after(_fold_constants, numba.core.untyped_passes.InlineClosureLikes)
        passes.add_pass_after(_check_meaning, numba.core.typed_passes.NopythonTypeInference)
        passes.finalize()
        return [passes]
