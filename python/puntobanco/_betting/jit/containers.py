"""What Python and NumPy do with arrays, lists and tuples, for compiled code, wherever Numba does otherwise."""

import math
import sys
from typing import Any

import numpy as np

from .arithmetic import greater, lesser
from .faults import INT_OVERFLOW, NOT_A_NUMBER, PYTHON_RAISES, UNEQUAL_SHAPES
from .llvm import inlined, require, wrapping_add

# From Python 3.12, `sum` keeps the rounding errors of Python's own floats, and adds them back at the end.
SUM_IS_COMPENSATED = sys.version_info >= (3, 12)

# NumPy adds up to so many floats in eight running totals, and splits a longer array in two.
_LONGEST_BLOCK = 128
_RUNNING_TOTALS = 8

_MAX_ITEMS = 2**48  # No memory holds a longer list or text.


@inlined
def check_list_index(items: Any, index: int) -> None:
    """Numba checks no index of a list."""
    require((index >= -len(items)) & (index < len(items)), PYTHON_RAISES)


@inlined
def check_repeatable(items: Any, times: int) -> None:
    """For `items * times`. Numba would let the length wrap round, and write past the end."""
    require(float(len(items)) * float(times) <= _MAX_ITEMS, PYTHON_RAISES)


@inlined
def check_index(array: Any, axis: int, index: int) -> None:
    """Numba has a check of its own, but NUMBA_BOUNDSCHECK=0 would turn that off."""
    length = array.shape[axis]
    require((index >= -length) & (index < length), PYTHON_RAISES)


@inlined
def check_indexes(array: Any, indexes: Any) -> None:
    for index in indexes:
        check_index(array, 0, index)


@inlined
def check_mask(array: Any, mask: Any) -> None:
    require(len(mask) == len(array), PYTHON_RAISES)


@inlined
def apart_from(target: Any, operand: Any) -> Any:
    """The operand of `target += operand` and the like, copied if the two may overlap, as in `h[1:] += h[:-1]`.

    NumPy acts as if it had read all of the operand first. Numba would read entries that it has already changed.
    """
    require(target.shape == operand.shape, UNEQUAL_SHAPES)
    distance = abs(np.int64(target.ctypes.data) - np.int64(operand.ctypes.data))
    return operand.copy() if distance <= _extent(target) + _extent(operand) else operand


@inlined
def _extent(array: Any) -> int:
    """No entry is more than so many bytes from the first."""
    extent = 0
    for axis in range(array.ndim):
        extent += array.shape[axis] * abs(array.strides[axis])
    return extent


@inlined
def sum_of_ints(numbers: Any) -> int:
    total = 0
    for number in numbers:
        following = wrapping_add(total, number)
        # A sum has overflowed if its sign differs from those of both its terms.
        require((total ^ following) & (np.int64(number) ^ following) >= 0, INT_OVERFLOW)
        total = following
    return total


@inlined
def compensated_sum(numbers: Any) -> float:
    """Neumaier's summation."""
    total = 0.0
    lost = 0.0
    for number in numbers:
        following = total + number
        if abs(total) >= abs(number):
            lost += (total - following) + number
        else:
            lost += (number - following) + total
        total = following
    return total + lost if math.isfinite(lost) else total


@inlined
def least_of(numbers: Any) -> Any:
    require(len(numbers) > 0, PYTHON_RAISES)
    least = numbers[0]
    for number in numbers:
        least = lesser(least, number)
    return least


@inlined
def greatest_of(numbers: Any) -> Any:
    require(len(numbers) > 0, PYTHON_RAISES)
    greatest = numbers[0]
    for number in numbers:
        greatest = greater(greatest, number)
    return greatest


@inlined
def _sum_of_block(array: Any, start: int, end: int) -> float:
    total = 0.0
    end_of_rounds = end - (end - start) % _RUNNING_TOTALS
    if end_of_rounds > start:
        total = _four_running_totals(array, start, end_of_rounds)
        total += _four_running_totals(array, start + 4, end_of_rounds)
    for place in range(end_of_rounds, end):
        total += array[place]
    return total


@inlined
def _four_running_totals(array: Any, start: int, end: int) -> float:
    first = second = third = fourth = 0.0
    for place in range(start, end, _RUNNING_TOTALS):
        first += array[place]
        second += array[place + 1]
        third += array[place + 2]
        fourth += array[place + 3]
    return (first + second) + (third + fourth)


@inlined
def _sum_by_halves(array: Any, start: int, end: int) -> float:
    if end - start <= _LONGEST_BLOCK:
        return _sum_of_block(array, start, end)
    half = (end - start) // 2
    middle = start + half - half % _RUNNING_TOTALS
    return _sum_by_halves(array, start, middle) + _sum_by_halves(array, middle, end)


@inlined
def as_a_row(array: Any) -> Any:
    return array.ravel()


@inlined
def pairwise_sum(array: Any) -> float:
    """The sum of a row of floats, added in NumPy's order. Numba adds from left to right, which rounds differently."""
    return _sum_by_halves(array, 0, len(array))


@inlined
def mean(array: Any) -> float:
    require(len(array) > 0, NOT_A_NUMBER)
    return pairwise_sum(array) / len(array)


@inlined
def variance(array: Any) -> float:
    deviations = array - mean(array)
    return mean(deviations * deviations)


@inlined
def standard_deviation(array: Any) -> float:
    return math.sqrt(variance(array))
