"""A random walk on the whole numbers, such as a bankroll in steps, which ends when it leaves an interval."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from puntobanco import _core
from puntobanco._support.arrays import Floats
from puntobanco._support.errors import BadValueError

Moves: TypeAlias = Mapping[int, float]  # the chance of each move

MOST_CELLS = 3 * 10**7  # floats held at once
MOST_WORK = 10**9  # multiplications


class TooLargeError(BadValueError):
    """Its message is the end of a sentence."""


def band(moves: Moves, size: int) -> tuple[int, int]:
    """The longest moves down and up that can stay within so many places."""
    inside = [0, *(move for move in moves if abs(move) < size)]
    return -min(inside), max(inside)


def can_solve(moves: Moves, size: int) -> bool:
    """Whether `totals_until_exit` takes so many places."""
    below, above = band(moves, size)
    return size * (below + above + 8) <= MOST_CELLS and size * below * above <= MOST_WORK


def totals_until_exit(moves: Moves, gains: Floats) -> Floats:
    """From each place, the gains and the number of moves that are expected before the walk leaves these places."""
    below, above = band(moves, len(gains))
    chances = np.zeros(below + above + 1)
    for move, chance in moves.items():
        if abs(move) < len(gains):
            chances[below + move] = chance
    return _core.total_until_exit(chances, below, np.column_stack([gains, np.ones(len(gains))])).T


def after_a_move(moves: Moves, values: Floats) -> Floats:
    """The expectation of values by place, along the last axis, which are 0 beyond its ends."""
    size, expected = values.shape[-1], np.zeros_like(values)
    for move, chance in moves.items():
        if abs(move) < size:
            starts, ends = slice(max(-move, 0), size - max(move, 0)), slice(max(move, 0), size + min(move, 0))
            expected[..., starts] += chance * values[..., ends]
    return expected
