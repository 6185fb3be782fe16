"""A strategy's memory and parameters as the eight-byte words that the engine keeps for it."""

import math
from collections.abc import Iterable

import numpy as np

from puntobanco._betting.layout import Layout
from puntobanco._support.arrays import Array, Ints

WORD = 8  # bytes
EXPONENTS = range(-64, 192)  # of a table of powers


def scalars_in(layout: Layout) -> dict[str, Array]:
    """The plain numbers in memory. Each has a row of lanes, in this order."""
    return {name: value for name, value in layout.memory.items() if not value.ndim}


def arrays_in(layout: Layout) -> dict[str, Array]:
    """The arrays in memory. Each lane has a block with all of them, in this order."""
    return {name: value for name, value in layout.memory.items() if value.ndim}


def of_numbers(numbers: Iterable[bool | int | float]) -> Ints:
    """A float is kept as its bits, and a bool as 0 or 1."""
    words = [np.float64(number).view(np.int64) if isinstance(number, float) else number for number in numbers]
    return np.array(words, np.int64)


def of_powers(bases: Iterable[int | float]) -> Ints:
    """A table for each base, with its powers as Python gives them. One that is no finite float is an infinity."""
    powers = [_power(base, exponent) for base in bases for exponent in EXPONENTS]
    return np.array(powers, np.float64).view(np.int64)


def _power(base: int | float, exponent: int) -> float:
    try:
        return float(base**exponent)
    except (OverflowError, ZeroDivisionError):
        return math.inf


def padded_size(array: Array) -> int:
    """The bytes that an array takes in a lane's block, where each starts on a whole word."""
    return array.nbytes + -array.nbytes % WORD


def of_arrays(layout: Layout) -> Ints:
    """A lane's block as a trial starts."""
    block = b"".join(array.tobytes().ljust(padded_size(array), b"\0") for array in arrays_in(layout).values())
    return np.frombuffer(block, np.int64)
