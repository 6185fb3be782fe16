"""The allow-list for operations on arrays, lists, tuples and text, and for NumPy's functions.

A rule returns if Numba's own code agrees with Python, or once it has put in code that does.
Otherwise it raises `Doubt`. A method is listed by its name.
"""

import operator
from functools import partial
from typing import Any

import numpy as np
from numba.core.inline_closurecall import length_of_iterator
from numba.np.unsafe.ndarray import empty_inferred

from . import containers, numpy_loops
from .fields import Fields
from .kinds import (
    BOOL,
    FLOAT,
    INT,
    is_array,
    is_list,
    is_number,
    is_row,
    is_sequence_of_numbers,
    is_text,
    is_tuple,
    leaves,
    narrows,
    plain,
)
from .llvm import types
from .number_rules import COMPARISONS, Rule, as_float, as_it_is, require_pythons_own
from .operations import Operation, kind_of
from .origins import may_be_a_bool

# Subscripts


def _subscript(operation: Operation) -> None:
    container, index = operation.plain_kinds[:2]
    if is_array(container):
        _check_array_subscript(operation)
    elif is_list(container) and index == INT:
        operation.call_first(containers.check_list_index, *operation.operands[:2])
    elif isinstance(container, types.DictType):
        operation.allow_if(index == container.key_type)
    elif index == BOOL:  # NumPy's bools are no indexes
        operation.allow_if(is_tuple(container))
        require_pythons_own(operation, operation.operands[1])
    else:  # Numba checks the index of a tuple or of text, and cuts a slice to fit
        operation.allow_if(operation.function is operator.getitem)
        operation.allow_if(index == INT or isinstance(index, types.SliceType))


def _check_array_subscript(operation: Operation) -> None:
    array, index = operation.operands[:2]
    kind = operation.kinds[1]
    if is_array(kind):
        operation.allow_if(is_row(kind) and is_row(operation.kinds[0]))
        operation.allow_if(operation.function is operator.getitem or is_number(operation.kinds[2]))
        operation.call_first(containers.check_mask if kind.dtype == BOOL else containers.check_indexes, array, index)
        return
    parts = [operation.item_of(index, axis) for axis in range(len(kind))] if is_tuple(kind) else [index]
    for axis, part in enumerate(parts):
        part_kind = types.unliteral(kind_of(operation.state, part))
        if part_kind == INT:
            operation.call_first(containers.check_index, array, operation.constant(axis), part)
        else:
            operation.allow_if(isinstance(part_kind, types.SliceType))


def _slice(operation: Operation) -> None:
    operation.allow_if(all(types.unliteral(kind) in (INT, types.none) for kind in operation.kinds))


# Operators


def _has_an_array(operation: Operation) -> bool:
    return any(map(is_array, operation.kinds))


def _entry_by_entry(operation: Operation) -> None:
    """An operator between arrays and numbers."""
    operation.allow_if(
        all(is_array(kind) or kind in (BOOL, INT, FLOAT) for kind in map(types.unliteral, operation.kinds))
    )
    target, operand = operation.kinds[0], operation.kinds[-1]
    if not (operation.is_in_place and is_array(target)):
        return
    operation.allow_if(not narrows(operand, target))
    if is_array(operand):
        operation.allow_if(operand.ndim == target.ndim)
        safe_operand = operation.call_first(containers.apart_from, *operation.operands)
        operation.allow_if(kind_of(operation.state, safe_operand) == operand)
        operation.statement.value.rhs = safe_operand


def _arithmetic(operation: Operation) -> None:
    """NumPy adds bools as `or`. Numba does so only at the end of an expression."""
    operation.allow_if(_has_an_array(operation))
    operation.allow_if(any(leaves(kind) != {BOOL} for kind in operation.kinds))
    _entry_by_entry(operation)


def _add(operation: Operation) -> None:
    are_joined = any(all(map(is_kind, operation.kinds)) for is_kind in (is_list, is_tuple, is_text))
    if are_joined:
        operation.allow_if(not (operation.is_in_place and narrows(operation.kinds[1], operation.kinds[0])))
    else:
        _arithmetic(operation)


def _multiply(operation: Operation) -> None:
    is_repeated = (is_list(operation.kinds[0]) or is_text(operation.kinds[0])) and operation.plain_kinds[1] == INT
    if is_repeated:
        operation.call_first(containers.check_repeatable, *operation.operands)
    else:
        _arithmetic(operation)


def _divide_ints(operation: Operation) -> None:
    operation.allow_if(all(leaves(kind) == {INT} for kind in operation.kinds))
    _arithmetic(operation)


def _square(operation: Operation) -> None:
    """For other powers, NumPy may use approximations of its own."""
    operation.allow_if(operation.kinds[1] == types.literal(2) and leaves(operation.kinds[0]) != {BOOL})
    _arithmetic(operation)


def _bitwise(operation: Operation) -> None:
    operation.allow_if(_has_an_array(operation))
    _entry_by_entry(operation)


def _comparison(operation: Operation) -> None:
    if _has_an_array(operation):
        _entry_by_entry(operation)
        return
    # In Python a list is never equal to a tuple.
    operation.allow_if(any(all(map(is_kind, operation.kinds)) for is_kind in (is_list, is_tuple, is_text)))
    operation.allow_if(not any(isinstance(kind, types.Optional) for kind in operation.kinds))


def _identity(operation: Operation) -> None:
    operation.allow_if(types.none in operation.kinds)


def _contains(operation: Operation) -> None:
    container, item = operation.kinds
    operation.allow_if(not isinstance(item, types.Optional) and not is_array(item) and not is_list(item))
    if isinstance(container, types.RangeType):
        operation.allow_if(plain(item) == INT)
    elif is_array(container):
        operation.allow_if(is_number(item))


def _truth(operation: Operation) -> None:
    (kind,) = operation.kinds
    operation.allow_if(isinstance(kind, types.List) or is_tuple(kind) or is_text(kind) or kind == types.none)


# Built-in functions


def _sum(operation: Operation) -> None:
    operation.allow_if(len(operation.operands) == 1 and is_sequence_of_numbers(operation.kinds[0]))
    if leaves(operation.kinds[0]) != {FLOAT}:
        operation.replace(containers.sum_of_ints)
    elif containers.SUM_IS_COMPENSATED:
        require_pythons_own(operation, *operation.operands)
        operation.replace(containers.compensated_sum)


def _extreme(replacement: Any, operation: Operation) -> None:
    operation.allow_if(len(operation.operands) == 1 and is_sequence_of_numbers(operation.kinds[0]))
    operation.replace(replacement)


def _of_a_sequence(operation: Operation) -> None:
    operation.allow_if(len(operation.operands) == 1 and is_sequence_of_numbers(operation.kinds[0]))


def _sorting(operation: Operation) -> None:
    """Python and Numba would put a NaN in different places."""
    _of_a_sequence(operation)
    operation.allow_if(leaves(operation.kinds[0]) != {FLOAT})


def _iterator(operation: Operation) -> None:
    """Python and Numba keep a set in different orders."""
    operation.allow_if(not any(isinstance(kind, types.Set) for kind in operation.kinds))


# NumPy


def _of_an_array(operation: Operation) -> None:
    """One that takes the whole array, with no axis."""
    operation.allow_if(len(operation.operands) == 1 and is_array(operation.kinds[0]))


def _numpy_sum(operation: Operation) -> None:
    _of_an_array(operation)
    if operation.kinds[0].dtype == FLOAT:
        _of_a_row(containers.pairwise_sum, operation)


def _of_a_row(replacement: Any, operation: Operation) -> None:
    """NumPy takes an array of more dimensions as one row, if its entries lie in order with no gaps."""
    _of_an_array(operation)
    (array,) = operation.operands
    if not is_row(operation.kinds[0]):
        operation.allow_if(operation.kinds[0].layout == "C")
        array = operation.call_first(containers.as_a_row, array)
    operation.replace(replacement, array)


def _without_floats(operation: Operation) -> None:
    operation.allow_if(not any(FLOAT in leaves(kind) for kind in operation.kinds))


def _without_bools(operation: Operation) -> None:
    """On bools, NumPy's functions give bools or small floats."""
    operation.allow_if(all(is_array(kind) or is_number(kind) for kind in operation.kinds))
    operation.allow_if(not any(BOOL in leaves(kind) for kind in operation.kinds))


def _ufunc(operation: Operation) -> None:
    """A further operand would be an array to write to, whose size Numba does not check."""
    operation.allow_if(len(operation.operands) == operation.function.nin)
    if operation.function not in (np.logical_and, np.logical_or, np.logical_not):
        _without_bools(operation)


def _numpys_loop(ufunc: np.ufunc, operation: Operation) -> Any:
    """A variable that has the address by which NumPy's own loop is called."""
    address = numpy_loops.address_of_loop(ufunc)
    if address is None:
        raise operation.doubt()
    return operation.constant(address)


def _has_no_gaps(kind: Any) -> bool:
    """Whether it is a row with its entries side by side. NumPy may round otherwise for others."""
    return is_row(kind) and kind.layout == "C"


def _inexact_ufunc(operation: Operation) -> None:
    _ufunc(operation)
    (operand,) = operation.operands
    loop = _numpys_loop(operation.function, operation)
    if is_number(operation.kinds[0]):
        operation.allow_if(not may_be_a_bool(operation.state, operand))
        operation.replace(numpy_loops.of_a_number, loop, as_float(operation, operand))
    else:
        operation.allow_if(_has_no_gaps(operation.kinds[0]))
        operation.replace(numpy_loops.of_a_row, loop, operand)


def _dot(operation: Operation) -> None:
    operation.allow_if(len(operation.operands) == 2)
    operation.allow_if(all(_has_no_gaps(kind) and kind.dtype == FLOAT for kind in operation.kinds))
    operation.replace(numpy_loops.dot, _numpys_loop(np.matmul, operation), *operation.operands)


def _clip(operation: Operation) -> None:
    operation.allow_if(len(operation.operands) == 3 and all(map(is_number, operation.kinds[1:])))
    _without_bools(operation)
    operation.allow_if(not any(narrows(limit, operation.kinds[0]) for limit in operation.kinds[1:]))


def _converting(place: int, operation: Operation) -> None:
    """One that makes an array of the values in this operand. A float that is made an int is undefined if it is big."""
    operation.allow_if(place < len(operation.operands) and not narrows(operation.kinds[place], operation.result_kind))


def _fill(operation: Operation) -> None:
    operation.allow_if(not narrows(operation.kinds[-1], operation.kinds[0]))


# Methods


def _method_of(is_kind: Any, operation: Operation) -> None:
    operation.allow_if(is_kind(operation.kinds[0]))


def _count_or_index(operation: Operation) -> None:
    operation.allow_if(len(operation.operands) == 2 and not is_array(operation.kinds[0]))


def _is_fields(kind: Any) -> bool:
    return isinstance(kind, Fields)


_WHOLE_ARRAY = (np.min, np.max, np.argmin, np.argmax, np.any, np.all, np.count_nonzero, np.cumsum, np.copy)
_WHOLE_ARRAY_METHODS = ("min", "max", "argmin", "argmax", "any", "all", "cumsum", "flatten")
_REARRANGING = (np.roll, np.flip, np.sort, np.nonzero, np.flatnonzero, np.where, np.concatenate, np.append)
_EXACT_UFUNCS = (np.abs, np.sign, np.sqrt, np.square, np.floor, np.ceil, np.minimum, np.maximum, np.isnan, np.isfinite)
_INEXACT_UFUNCS = (np.exp, np.expm1, np.log, np.log2, np.log10, np.log1p, np.sin, np.cos, np.tanh)

_CONSTANT_ARRAYS = (np.zeros, np.ones, np.zeros_like, np.ones_like)
# Numba turns np.array([… for …]) into a loop that fills an array, with the help of these two.
_FOR_COMPREHENSIONS = (length_of_iterator, empty_inferred)

# These may be given keywords, as in np.zeros(3, dtype=np.int64). The others are allowed only without any.
TAKING_KEYWORDS = (*_CONSTANT_ARRAYS, np.full, np.array, np.asarray, np.bincount)

RULES: dict[object, Rule] = {
    **dict.fromkeys((operator.getitem, operator.setitem, operator.delitem), _subscript),
    slice: _slice,
    operator.add: _add,
    operator.mul: _multiply,
    **dict.fromkeys((operator.sub, operator.truediv, operator.neg, operator.pos), _arithmetic),
    **dict.fromkeys((operator.floordiv, operator.mod), _divide_ints),
    operator.pow: _square,
    **dict.fromkeys((operator.and_, operator.or_, operator.xor, operator.invert), _bitwise),
    **dict.fromkeys(COMPARISONS, _comparison),
    **dict.fromkeys((operator.is_, operator.is_not), _identity),
    operator.contains: _contains,
    **dict.fromkeys((bool, operator.not_), _truth),
    len: as_it_is,
    sum: _sum,
    min: partial(_extreme, containers.least_of),
    max: partial(_extreme, containers.greatest_of),
    list: _of_a_sequence,
    **dict.fromkeys((sorted, "sort"), _sorting),
    **dict.fromkeys((enumerate, zip), _iterator),
    **dict.fromkeys((np.sum, "sum"), _numpy_sum),
    **dict.fromkeys((np.mean, "mean"), partial(_of_a_row, containers.mean)),
    **dict.fromkeys((np.var, "var"), partial(_of_a_row, containers.variance)),
    **dict.fromkeys((np.std, "std"), partial(_of_a_row, containers.standard_deviation)),
    **dict.fromkeys((*_WHOLE_ARRAY, *_WHOLE_ARRAY_METHODS), _of_an_array),
    **dict.fromkeys((*_REARRANGING, np.array_equal, np.searchsorted, "copy", *_FOR_COMPREHENSIONS), as_it_is),
    **dict.fromkeys((np.arange, np.bincount, np.unique), _without_floats),
    np.diff: _without_bools,
    **dict.fromkeys((*_EXACT_UFUNCS, np.logical_and, np.logical_or, np.logical_not), _ufunc),
    **dict.fromkeys(_INEXACT_UFUNCS, _inexact_ufunc),
    **dict.fromkeys((np.dot, "dot", operator.matmul), _dot),
    **dict.fromkeys((np.clip, "clip"), _clip),
    **dict.fromkeys(_CONSTANT_ARRAYS, as_it_is),
    **dict.fromkeys((np.array, np.asarray, "astype"), partial(_converting, 0)),
    np.full: partial(_converting, 1),
    "fill": _fill,
    **dict.fromkeys(("append", "extend", "insert", "pop", "remove", "reverse", "clear"), partial(_method_of, is_list)),
    **dict.fromkeys(("count", "index"), _count_or_index),
    **dict.fromkeys(("startswith", "endswith"), partial(_method_of, is_text)),
    **dict.fromkeys(("ends_with", "leave"), partial(_method_of, _is_fields)),
}
