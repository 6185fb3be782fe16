"""Global arrays of ints that have fewer than 64 bits, such as a count's tags in int8.

In NumPy, what is worked out from an entry keeps the small type, and so may wrap round. Compiled code is given the array
as int64. This pass follows its entries through the function, and checks that each int that comes of them would have
fitted. They may be used only in the few ways for which that is enough.
"""

import math
import operator
from typing import Any

import numpy as np

from . import arithmetic, kinds
from .fields import Fields
from .findings import Doubt
from .number_rules import COMPARISONS
from .operations import Operation, ir, is_expression, kind_of, operation_of, statements_of
from .origins import Origin, origin_of

# Numba copies a constant array of up to a million bytes into the machine code.
_MAX_ENTRIES = 10**5

# On a small int and another int, these give a small int.
_KEEPING_THE_TYPE = (operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod, operator.neg, abs)
_ARITHMETIC = (*_KEEPING_THE_TYPE, operator.truediv)
# These give the same whatever the size of the int.
_INDIFFERENT = (*COMPARISONS, operator.contains, operator.not_, bool, int, float, len, range)


class WidenedArray(ir.Global):  # type: ignore[misc]
    """An array of int64 in the IR that stands for one of a smaller type."""

    def __init__(self, name: str, array: Any, place: Any) -> None:
        super().__init__(name, array.astype(np.int64, order="C"), place)
        self.small_type = array.dtype


def can_be_widened(value: object) -> bool:
    if type(value) is not np.ndarray:
        return False
    return value.dtype.kind in "iu" and value.itemsize < 8 and value.ndim > 0 and value.size <= _MAX_ENTRIES


def small_types(state: Any) -> dict[str, Any]:
    """By the names of the variables that may hold a small int or an array of them in Python."""
    small: dict[str, Any] = {}
    assignments = [statement for statement in statements_of(state) if isinstance(statement, ir.Assign)]
    found = None
    while found != len(small):  # a value may come round a loop
        found = len(small)
        for assignment in assignments:
            for small_type in _types_given_by(state, assignment, small):
                if small.setdefault(assignment.target.name, small_type) != small_type:
                    raise Doubt("a mixture of small types of int", assignment.loc)
    return small


def _types_given_by(state: Any, assignment: Any, small: dict[str, Any]) -> list[Any]:
    value = assignment.value
    if isinstance(value, WidenedArray):
        return [value.small_type]
    operation = operation_of(state, assignment)
    if isinstance(value, ir.Var):
        sources = [value]
    elif is_expression(value, "phi"):
        sources = value.list_vars()
    elif operation and operation.function is operator.getitem:
        sources = operation.operands[:1]
    elif operation and operation.function in (*_KEEPING_THE_TYPE, min, max) and operation.result_kind == kinds.INT:
        sources = operation.operands
    else:
        sources = []
    return [small[source.name] for source in sources if source.name in small]


def check_use(state: Any, statement: Any, operation: Operation | None, small: dict[str, Any]) -> None:
    """Raises `Doubt` if the statement may do otherwise with a small int. The checks are put around `operation`."""
    used = [variable for variable in statement.list_vars() if variable.name in small]
    if not used or isinstance(statement, ir.Del):
        return
    is_allowed = _is_allowed(operation, small) if operation else _only_passes_it_on(state, statement)
    if not is_allowed or any(kinds.leaves(kind_of(state, variable)) != {kinds.INT} for variable in used):
        raise Doubt(f"this use of a number of the type {small[used[0].name]}, rather than int64", statement.loc)
    if operation and operation.function in _ARITHMETIC and all(map(kinds.is_whole, operation.kinds)):
        limits = np.iinfo(small[used[0].name])
        least, most = operation.constant(int(limits.min)), operation.constant(int(limits.max))
        answers = [statement.target] if operation.result_kind == kinds.INT else []
        for number in *operation.operands, *answers:
            operation.call_afterwards(arithmetic.check_fits, number, least, most, taking=kinds.INT)


def _only_passes_it_on(state: Any, statement: Any) -> bool:
    if isinstance(statement, ir.SetAttr):
        return isinstance(kind_of(state, statement.target), Fields)
    if not isinstance(statement, ir.Assign):
        return False
    value = statement.value
    if is_expression(value, "getattr"):
        return value.attr in ("size", "shape", "ndim")
    return isinstance(value, ir.Var | WidenedArray) or is_expression(value, "phi")


def _is_allowed(operation: Operation, small: dict[str, Any]) -> bool:
    function = operation.function
    if function in (*_INDIFFERENT, operator.getitem) or getattr(function, "__module__", None) == math.__name__:
        return True
    if function is operator.setitem:
        return kinds.is_array(operation.kinds[0])
    if function in (min, max):
        return operation.result_kind == kinds.INT and set(operation.plain_kinds) == {kinds.INT}
    if function not in _ARITHMETIC:
        return False

    # Beside an array of 64-bit numbers or a float, a small int becomes one of those.
    state = operation.state
    others = [operand for operand in operation.operands if operand.name not in small]
    other_kinds = [kinds.plain(kind_of(state, other)) for other in others]
    if any(map(kinds.is_array, operation.kinds)):
        return any(kinds.is_array(kind) and kind.dtype != kinds.BOOL for kind in other_kinds)
    if other_kinds == [kinds.FLOAT]:
        return others[0].name not in state.possible_ints
    return all(origin_of(state, other) is Origin.PYTHON for other in others)
