"""When to leave a game that refunds part of a loss: the optimal stopping of a random walk on the whole numbers.

The walk is the bettor's win so far, in whole steps of money. The value of a win is held as its premium: what the bettor
can expect to leave with, less that win. Stopping has the refund as its premium, and each coup costs the house edge.
The wins at which it pays to play on, the continuation region, are always one interval.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.laws.walk import MAX_WORK, TooLargeError, after_a_move, can_solve, totals_until_exit
from puntobanco._support.arrays import Floats

_MIN_GAIN = 1e-11  # of a step. A smaller gain is rounding error.
_MAX_WIN = 2**60  # that is searched

# An array of prospects has a column for each win, and these two rows.
_PREMIUM = 0
_COUPS_TO_COME = 1


@dataclass(frozen=True)
class RebateGame:
    """A flat bet with a loss rebate. Money is in whole steps."""

    chances: dict[int, float]  # of each payout
    mean: float  # of the payouts. It is below 0.
    rate: float
    threshold: int  # the minimum loss that is refunded. It is at least 1.

    def refund(self, wins: Floats) -> Floats:
        return np.where(wins <= -self.threshold, -self.rate * wins, 0)


@dataclass(frozen=True)
class Stopping:
    """The best play, from a win of 0."""

    worth: float
    coups: float  # that are expected
    quit_up: int  # The bettor leaves on a win of at least this,
    quit_down: int  # or on a loss of at least this.


_NOT_PLAYING = Stopping(worth=0.0, coups=0.0, quit_up=0, quit_down=0)


@dataclass(frozen=True)
class _Continuation:
    """The wins at which it pays to play on once the refund is earned, and the prospects at each of them."""

    wins: range
    prospects: Floats


def best_stopping(game: RebateGame, least_coups: int) -> Stopping:
    """The best play, if only a visit of `least_coups` or more earns the refund."""
    if not game.rate or max(game.chances) <= 0:
        return _NOT_PLAYING
    region = _continuation_region(game)
    if region is None or 0 not in region.wins:
        return _NOT_PLAYING
    worth, expected_coups = region.prospects[:, region.wins.index(0)]

    # Requiring more coups never makes the offer worth more. So shorter requirements, which are cheaper to solve, are
    # tried first: if one of those leaves it worthless, so does the whole.
    required = 0
    while required < least_coups:
        required = min(4 * required + 64, least_coups)
        worth, expected_coups = _prospects_with_required_coups(game, required, region)
        if not expected_coups:
            return _NOT_PLAYING
    return Stopping(float(worth), float(expected_coups), quit_up=region.wins.stop, quit_down=1 - region.wins.start)


def _possible_region(game: RebateGame) -> range:
    """Wins outside of which it cannot pay to play on.

    With Lundberg's root, exp(root × win) is a martingale. Plot what the bettor leaves with against that martingale:
    the least concave function above the plot is a bound on the value, and the bettor stops wherever the two touch.
    """
    houses_side = Distribution([-payout for payout in game.chances], game.chances.values())
    root = houses_side.lundberg_root()
    if not root:
        raise TooLargeError("the house edge is too close to zero")
    largest_loss = max(game.threshold, (-math.log1p(-game.rate) / game.rate - 1) / root)
    loss_after_refund = (1 - game.rate) * largest_loss

    def bound_touches_at(win: int) -> bool:
        return math.expm1(-root * (largest_loss + win)) / root + win + loss_after_refund >= 0

    # This is a binary search for the least win at which the bound touches.
    largest_win = bisect_left(range(_MAX_WIN), True, key=bound_touches_at)
    return range(-math.ceil(largest_loss), largest_win + 1) if largest_win else range(0)


def _continuation_region(game: RebateGame) -> _Continuation | None:
    """Finds the region by policy iteration, when no coups are required. None means that it is empty.

    Wherever one more coup gains under some policy, it gains under the best. So the interval only grows. Policies that
    overshoot it by a shrinking margin find its ends in a few solves, and the last, with no margin, is the best.
    """
    possible = _possible_region(game)
    if not possible:
        return None
    size = possible.stop - possible.start  # `len` would overflow on a range that is far too large to solve.
    if not can_solve(game.chances, size):
        raise TooLargeError(f"the bettor's running total could take {size:,} different values before quitting")
    wins = np.arange(possible.start, possible.stop, dtype=np.float64)
    refunds = game.refund(wins)
    refunds_after_a_coup = sum(chance * game.refund(wins + payout) for payout, chance in game.chances.items())
    gains = game.mean - refunds + refunds_after_a_coup  # from stopping after one more coup, over stopping now

    gaining = np.flatnonzero(gains > _MIN_GAIN)
    if not len(gaining):
        return None
    region = slice(int(gaining[0]), int(gaining[-1]) + 1)  # of `possible`
    margin = size // 4
    prospects = np.zeros((2, size))  # Until the end, the premiums here are net of the refund for stopping at once.
    while True:
        policy = slice(max(region.start - margin, 0), region.stop + margin)
        prospects[:] = 0
        prospects[:, policy] = totals_until_exit(game.chances, gains[policy])
        gaining = np.flatnonzero(gains + after_a_move(game.chances, prospects[_PREMIUM]) > _MIN_GAIN)
        grown = slice(int(gaining.min(initial=region.start)), int(gaining.max(initial=region.stop - 1)) + 1)
        if grown != region:
            region = grown
        elif margin:
            margin //= 2
        else:
            prospects[_PREMIUM] += refunds
            return _Continuation(possible[region], prospects[:, region])


def _prospects_with_required_coups(game: RebateGame, required: int, region: _Continuation) -> Floats:
    """The prospects at the start, by backward induction. Leaving before `required` coups forgoes the refund."""
    largest_loss = -min(game.chances)
    lowest_win = min(-required * largest_loss, region.wins.start)
    width = region.wins.stop - lowest_win
    mean_width = width - required * largest_loss // 2
    if 2 * len(game.chances) * required * mean_width > MAX_WORK:
        raise TooLargeError(f"least_coups is too high: even {required:,} coups would take too long")

    # Once the coups have been played, the bettor plays on within the region, and takes the refund below it.
    prospects = np.zeros((2, width))
    prospects[_PREMIUM] = game.refund(np.arange(lowest_win, region.wins.stop, dtype=np.float64))
    prospects[:, region.wins.start - lowest_win :] = region.prospects

    one_coup = np.zeros((2, 1))
    one_coup[_PREMIUM] = game.mean
    one_coup[_COUPS_TO_COME] = 1
    for _ in range(required):
        # A coup earlier, the lowest wins could not yet have been reached, so they are dropped.
        prospects = after_a_move(game.chances, prospects)[:, largest_loss:] + one_coup
        # Where playing on is worth nothing, the bettor leaves, with no premium and no coups to come.
        leaves = prospects[_PREMIUM] <= _MIN_GAIN
        np.copyto(prospects, 0.0, where=leaves)
    lowest_win_left = region.wins.stop - prospects.shape[1]
    column_of_the_start = -lowest_win_left  # The visit starts at a win of 0.
    return prospects[:, column_of_the_start]
