"""When to leave a losing game, if part of a loss is refunded: optimal stopping of a walk on the whole numbers.

All values are premiums: what the bettor can expect to leave with, less the win so far. Stopping has the refund as its
premium, and each coup costs the house edge. The wins at which it pays to play on are always one interval.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from .. import _core
from .._support.arrays import Floats

_MOST_CELLS = 2 * 10**7  # floats held at once
_MOST_WORK = 10**9  # multiplications, in one solve or in all the least coups
_WORTH = 1e-11  # of a step. A smaller premium is rounding error


class TooLargeError(ValueError):
    """Its message is the end of a sentence."""


class Game(NamedTuple):
    """Money is in whole steps."""

    chances: dict[int, float]  # of each payout
    mean: float  # below 0
    rate: float
    threshold: int  # the least loss that is refunded, at least 1

    def refund(self, wins: Floats) -> Floats:
        return np.where(wins <= -self.threshold, -self.rate * wins, 0)


class Stopping(NamedTuple):
    """By default, not playing at all."""

    worth: float = 0
    coups: float = 0
    up: int = 0  # the bettor leaves on a win of at least this
    down: int = 0  # or a loss


def best_stopping(game: Game, least_coups: int) -> Stopping:
    if not game.rate or max(game.chances) <= 0:
        return Stopping()
    wins, figures = _without_a_least(game)
    if 0 not in wins:
        return Stopping()
    # More coups are never worth more, so a long requirement is often settled by a short one.
    coups, (worth, length) = 0, figures[:, -wins.start]
    while coups < least_coups:
        worth, length = _with_a_least(game, coups := min(4 * coups + 64, least_coups), wins, figures)
        if not length:
            return Stopping()
    return Stopping(float(worth), float(length), wins.stop, 1 - wins.start)


def _bounds(game: Game) -> range:
    """The wins at which it could pay to play on.

    For one t above 0, exp(t × win) is a martingale. As a function of that, the least concave function above what the
    bettor leaves with is a bound on the value, and the bettor stops wherever the two touch.
    """
    payouts, chances = np.array(list(game.chances.items()), np.float64).T
    top, parts = max(game.chances), 2**60
    most = -math.log(game.chances[top]) / top
    below = bisect_left(range(parts), True, 1, key=lambda n: chances @ np.expm1(n / parts * most * payouts) > 0) - 1
    t, kept = max(below, 1) / parts * most, 1 - game.rate
    loss = max(game.threshold, (-math.log1p(-game.rate) / game.rate - 1) / t)
    win = bisect_left(range(parts), True, key=lambda n: math.expm1(-t * (loss + n)) / t + n + kept * loss >= 0)
    return range(-math.ceil(loss), win + 1) if win else range(0)


def _without_a_least(game: Game) -> tuple[range, Floats]:
    """The wins at which to play on; and at each, the premium and the coups to come.

    Wherever one more coup gains under some policy, it gains under the best. So the interval only grows. Policies that
    overshoot it by a shrinking margin find its ends in a few solves, and the last, with no margin, is the best.
    """
    if not (bounds := _bounds(game)):
        return bounds, np.empty((2, 0))
    size = bounds.stop - bounds.start
    below, above = _band(game, size)
    if size * (below + above + 8) > _MOST_CELLS or size * below * above > _MOST_WORK:
        raise TooLargeError(f"the bettor might play on at any of {size:,} different wins")
    wins = np.arange(bounds.start, bounds.stop, dtype=np.float64)
    refunds = game.refund(wins)
    gains = game.mean - refunds + sum(chance * game.refund(wins + pay) for pay, chance in game.chances.items())

    playing, margin, figures = np.flatnonzero(gains > _WORTH), size // 4, np.zeros((2, size))
    if not len(playing):
        return range(0), figures
    low, high = int(playing[0]), int(playing[-1]) + 1
    while True:
        tried = slice(max(low - margin, 0), high + margin)
        figures[:] = 0
        figures[:, tried] = _solved(game, gains[tried])
        playing = np.append(np.flatnonzero(gains + _after_a_coup(game, figures[0]) > _WORTH), [low, high - 1])
        if (grown := (int(playing.min()), int(playing.max()) + 1)) != (low, high):
            low, high = grown
        elif margin:
            margin //= 2
        else:
            figures[0] += refunds
            return bounds[low:high], figures[:, low:high]


def _band(game: Game, size: int) -> tuple[int, int]:
    """The longest moves down and up that can stay within so many wins."""
    inside = [0, *(pay for pay in game.chances if abs(pay) < size)]
    return -min(inside), max(inside)


def _solved(game: Game, gains: Floats) -> Floats:
    """From each win, the gains and the coups that add up before the walk leaves these wins."""
    below, above = _band(game, len(gains))
    chances = np.zeros(below + above + 1)
    for pay, chance in game.chances.items():
        if abs(pay) < len(gains):
            chances[below + pay] = chance
    return _core.total_until_exit(chances, below, np.column_stack([gains, np.ones(len(gains))])).T


def _after_a_coup(game: Game, values: Floats) -> Floats:
    """The expectation of values by win, along the last axis, which are 0 beyond its ends."""
    size, expected = values.shape[-1], np.zeros_like(values)
    for pay, chance in game.chances.items():
        if abs(pay) < size:
            expected[..., max(-pay, 0) : size - max(pay, 0)] += chance * values[..., max(pay, 0) : size + min(pay, 0)]
    return expected


def _with_a_least(game: Game, coups: int, wins: range, figures: Floats) -> Floats:
    """The premium and the coups at the start, by backward induction. Leaving any sooner forgoes the refund."""
    loss = -min(game.chances)
    lowest = min(-coups * loss, wins.start)
    if 2 * len(game.chances) * coups * (wins.stop - lowest - coups * loss // 2) > _MOST_WORK:
        raise TooLargeError(f"least_coups is too many to work back through, from {coups:,} on")
    later = np.zeros((2, wins.stop - lowest))
    later[0] = game.refund(np.arange(lowest, wins.stop, dtype=np.float64))
    later[:, wins.start - lowest :] = figures
    for _ in range(coups):
        later = _after_a_coup(game, later)[:, loss:] + np.array([[game.mean], [1]])
        later *= later[0] > _WORTH
    return later[:, -wins.stop]
