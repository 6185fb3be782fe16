"""A random walk on the whole numbers, such as a bankroll in steps, which ends when it leaves an interval.

The places in the interval are numbered from 0.
"""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from puntobanco import _core
from puntobanco._support.arrays import Floats
from puntobanco._support.errors import BadValueError

Moves: TypeAlias = Mapping[int, float]  # the chance of each move

MAX_CELLS = 3 * 10**7  # floats held at once
MAX_WORK = 10**9  # multiplications


class TooLargeError(BadValueError):
    """A walk has too many places or moves to be solved. The caller puts the question in front of its cause."""


def can_solve(moves: Moves, size: int) -> bool:
    """Whether `totals_until_exit` has the memory and the time for so many places."""
    down, up = _bandwidths(moves, size)
    return size * (down + up + 8) <= MAX_CELLS and size * down * up <= MAX_WORK


def totals_until_exit(moves: Moves, gains: Floats) -> Floats:
    """What is expected from each place before the walk leaves the interval, by solving a banded linear system.

    The first row is the sum of the `gains` of the places that are visited, and the second is the number of moves.
    """
    size = len(gains)
    down, up = _bandwidths(moves, size)
    band = np.zeros(down + up + 1)
    for move, chance in _moves_within(moves, size).items():
        band[down + move] = chance
    return _core.total_until_exit(band, down, np.column_stack([gains, np.ones(size)])).T


def after_a_move(moves: Moves, values: Floats) -> Floats:
    """From each place, the expected value of the next. Places are along the last axis, and beyond it the value is 0."""
    size = values.shape[-1]
    expected = np.zeros_like(values)
    for move, chance in moves.items():
        if 0 <= move < size:
            expected[..., : size - move] += chance * values[..., move:]
        elif -size < move < 0:
            expected[..., -move:] += chance * values[..., : size + move]
    return expected


def _moves_within(moves: Moves, size: int) -> Moves:
    """Those that can stay within so many places."""
    return {move: chance for move, chance in moves.items() if abs(move) < size}


def _bandwidths(moves: Moves, size: int) -> tuple[int, int]:
    """The lengths of the longest moves down and up that can stay within so many places."""
    inside = [0, *_moves_within(moves, size)]
    return -min(inside), max(inside)
