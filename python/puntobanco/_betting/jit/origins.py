"""What a value would be in Python, where Numba's type does not say: one of NumPy's numbers, a `Winner`, or an int.

To Numba a float is a float. In Python a few operations tell them apart: for NumPy's bools True + True is True,
`round` has another method for NumPy's floats, and a plain int `is` no `Winner`.
"""

import math
import operator
from enum import IntEnum
from typing import Any

import numpy as np

from puntobanco._betting.layout import ROADS

from . import kinds
from .fields import Fields
from .llvm import types
from .operations import Operation, calls_a_helper, expression_as_operation, ir, is_expression, kind_of, sources_of


class Origin(IntEnum):
    """What is computed from several values has the highest of their origins."""

    PYTHON = 0
    UNKNOWN = 1  # it came from another function, or out of a list
    NUMPY = 2


class WinnerConstant(ir.Const):  # type: ignore[misc]
    """An int in the IR that stands for a member of `Winner`."""


# On the arrays of `table` and `memory`, these give Python's numbers, or another such array.
_KEEPING_ORIGIN = {"sum", "min", "max", "any", "all", "copy", np.sum, np.min, np.max, np.any, np.all}
_GIVING_PYTHONS_OWN = {bool, int, float, len, range}


def origin_of(state: Any, variable: Any) -> Origin:
    highest = Origin.PYTHON
    waiting = [variable]
    seen = set()
    while waiting:
        variable = waiting.pop()
        if variable.name in seen:
            continue
        seen.add(variable.name)
        if kinds.is_list(kind_of(state, variable)):  # anything may have been appended to it
            highest = max(highest, Origin.UNKNOWN)
        for source in sources_of(state, variable):
            origin = own_origin(state, source)
            if origin is None:
                waiting += source.list_vars()
            else:
                highest = max(highest, origin)
    return highest


def own_origin(state: Any, source: Any) -> Origin | None:
    """That of a constant, an argument or an expression. None if it has the origin of its operands."""
    if isinstance(source, ir.Const | ir.Global | ir.FreeVar):
        return _origin_of_constant(source.value)
    if isinstance(source, ir.Arg):
        kind = state.args[source.index]
        return _origin_of_constant(kind.value) if isinstance(kind, types.Omitted) else Origin.UNKNOWN
    if is_expression(source, "getattr"):
        owner = kind_of(state, source.value)
        if isinstance(owner, types.Module):
            return _origin_of_constant(getattr(owner.pymod, source.attr))
        if isinstance(owner, Fields) or source.attr in ("size", "shape", "ndim"):
            return Origin.PYTHON
    if is_expression(source, "call"):
        call = expression_as_operation(state, source)
        return _origin_of_result(call) if call else None
    return None


def _origin_of_constant(value: object) -> Origin:
    if isinstance(value, tuple):
        return max(map(_origin_of_constant, value), default=Origin.PYTHON)
    return Origin.NUMPY if isinstance(value, np.ndarray | np.generic) else Origin.PYTHON


def _origin_of_result(call: Operation) -> Origin | None:
    if calls_a_helper(call):
        return Origin.UNKNOWN
    module = getattr(call.function, "__module__", None) or ""
    if call.function in _GIVING_PYTHONS_OWN or module == math.__name__:
        return Origin.PYTHON
    is_on_an_array = bool(call.operands) and kinds.is_array(call.kinds[0])
    if is_on_an_array and call.function in _KEEPING_ORIGIN:
        return None
    if isinstance(call.function, str):
        return Origin.NUMPY if is_on_an_array else None
    is_built_in = module == "builtins" or getattr(call.function, "__name__", None) == "round"
    return None if is_built_in else Origin.NUMPY


def is_a_winner(state: Any, variable: Any) -> bool:
    """Whether in Python it is sure to be a member of `Winner`."""
    return all(_gives_a_winner(state, source) for source in sources_of(state, variable))


def _gives_a_winner(state: Any, source: Any) -> bool:
    if not is_expression(source, "getattr"):
        return isinstance(source, WinnerConstant)
    owner = kind_of(state, source.value)
    return isinstance(owner, Fields) and owner.owner == "table" and source.attr in ("last", *ROADS)


def may_be_a_bool(state: Any, variable: Any) -> bool:
    """Whether it may be one in Python. After `vote = 2 if … else count > 3`, Numba has only an int."""
    waiting = [variable]
    seen = set()
    while waiting:
        variable = waiting.pop()
        if kinds.plain(kind_of(state, variable)) == kinds.BOOL:
            return True
        if variable.name not in seen:
            seen.add(variable.name)
            for value in state.func_ir._definitions[variable.name]:
                if isinstance(value, ir.Var):
                    waiting.append(value)
                elif is_expression(value, "phi"):
                    waiting += value.list_vars()
    return False


# On ints, these give an int.
_KEEPING_INTS = {operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod, operator.neg, abs}


def possible_ints(state: Any) -> set[str]:
    """The names of the variables that may be ints in Python, as far as this function shows.

    Numba gives a variable one type. So after `size = 1 if … else 0.5` it is a float, even where Python has an int.
    """
    names = {name for name, kind in state.typemap.items() if kinds.is_whole(kind)}
    floats = [name for name, kind in state.typemap.items() if kinds.plain(kind) == kinds.FLOAT]
    found = None
    while found != len(names):  # a value may come round a loop
        found = len(names)
        for name in floats:
            if any(_may_give_an_int(state, source, names) for source in state.func_ir._definitions.get(name, ())):
                names.add(name)
    return names


def _may_give_an_int(state: Any, source: Any, ints: set[str]) -> bool:
    if isinstance(source, ir.Var):
        return source.name in ints
    if is_expression(source, "phi"):
        return any(incoming.name in ints for incoming in source.list_vars())
    operation = expression_as_operation(state, source) if isinstance(source, ir.Expr) else None
    if operation is None:
        return False
    are_ints = [operand.name in ints for operand in operation.operands]
    if operation.function in (min, max):
        return any(are_ints)
    return operation.function in _KEEPING_INTS and all(are_ints)
