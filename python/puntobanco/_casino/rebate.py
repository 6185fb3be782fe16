"""`rebate`: what a loss rebate is worth to a bettor who makes the most of it.

When to leave is the optimal stopping of a walk on the whole numbers. Its values are premiums: what the bettor can
expect to leave with, less the win so far. Stopping has the refund as its premium, and each coup costs the house edge.
The wins at which it pays to play on are always one interval.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from puntobanco._game.rules import Rules, RulesLike, as_rules, require_independent_shoes
from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.exact import exact_under, law_off_the_top
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.laws.lattice import common_step
from puntobanco._odds.laws.walk import MOST_WORK, TooLargeError, after_a_move, can_solve, totals_until_exit
from puntobanco._render.grid import Grid, Tabulated
from puntobanco._support.arguments import Number, exact_number, shown, whole_number
from puntobanco._support.arrays import Floats
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words, money
from puntobanco._support.public import returned
from puntobanco._support.text import counted

_MOST_PAYOUTS = 1000
_MOST_STEPS = 10**18
_WORTH = 1e-11  # of a step. A smaller premium is rounding error


@returned
@dataclass(frozen=True, repr=False)
class Rebate(Tabulated):
    """The best play against a loss rebate. `rebate` makes it. If the offer is not worth one coup, all four are 0.

    Attributes:
        win: What the bettor expects to leave with, refund included. It is what each such offer costs the house.
        quit_up: The bettor leaves when ahead by this much or more.
        quit_down: Or when behind by this much or more. It is positive, as a backtest's `stop_loss` is.
        coups: How many coups the visit is expected to last, pushes counted.

    >>> import puntobanco as pb
    >>> offer = pb.rebate("banker", 0.2, stake=1000)
    >>> round(offer.win), offer.quit_up, offer.quit_down, round(offer.coups)
    (225, 3950.0, 4250.0, 24)
    """

    win: float
    quit_up: float
    quit_down: float
    coups: float
    _caption: tuple[str, ...]

    def __repr__(self) -> str:
        worth, up, down = (
            amount_words(amount, thousands="") for amount in (float(f"{self.win:.6g}"), self.quit_up, self.quit_down)
        )
        return f"<Rebate: worth {worth}, leaving {up} up or {down} down>"

    def _grid(self) -> Grid:
        worth = f"{self.win:,.2f}" if self.win >= 100 else f"{self.win:.4f}"
        row = [worth, amount_words(self.quit_up), amount_words(self.quit_down), f"{self.coups:,.1f}"]
        return Grid(self._caption, ["Worth to the bettor", "Quits up", "Quits down", "Coups"], [row], labels=0)


def rebate(
    bet: BetLike,
    rate: Number = 0.2,
    *,
    stake: Number = 1,
    threshold: Number = 0,
    least_coups: int = 0,
    rules: RulesLike = None,
) -> Rebate:
    """What a loss rebate is worth to a bettor who stakes the same on every coup, and leaves at the best moment.

    It is solved exactly, with each coup an independent one from a full shoe.

    Args:
        bet: Any bet with exact odds.
        rate: The share of the whole loss that is refunded, from 0 to below 1.
        stake: On each coup. The threshold and the answers are in the same money.
        threshold: A smaller loss than this gets no refund.
        least_coups: Nor does a shorter visit. The bettor may still leave sooner, and does if that is worth more. The
            quit points are those that hold once these coups have been played.
        rules: A `Rules`, a preset's name, or None for Spain's.

    Returns:
        A `Rebate`, with `win`, `quit_up`, `quit_down` and `coups`.

    Raises:
        ValueError: If the bettor would never leave, as at a rate of 1 or on a bet with no house edge; if the offer is
            too large to solve; or if the rules' shuffle procedure could change the answer.

    >>> import puntobanco as pb
    >>> pb.rebate("banker", 0.2, stake=1000)
    <Rebate: worth 225.319, leaving 3950 up or 4250 down>
    """
    bet, rules, share = as_bet(bet), as_rules(rules), _rate(rate)
    unit, least_loss = money("stake", stake), money("threshold", threshold, allow_zero=True)
    least_coups = whole_number("least_coups", least_coups, 0, 10**9)
    require_independent_shoes(rules, "A rebate's worth", "backtest plays a stop-loss and a target on those shoes.")
    found = law_off_the_top(bet, rules)
    if found.mean >= 0:
        fault = f"favours the bettor by {float(found.mean):.4%}" if found.mean else "has no house edge"
        raise BadValueError(
            f"bet {bet.name!r} {fault}, so the bettor would never leave, and the offer has no finite cost"
        )
    try:
        step = _step(found)
        chances = {int(payout / step): ways / found.total for payout, ways in found.ways.items()}
        steps = min(max(math.ceil(least_loss / (unit * step)), 1), _MOST_STEPS)
        best = _best_stopping(Game(chances, float(found.mean / step), float(share), steps), least_coups)
    except TooLargeError as error:
        raise BadValueError(
            f"this rebate on {bet.name!r} is too large to solve: {error}. "
            "A lower rate, a larger house edge or rounder payouts make it smaller."
        ) from None
    caption = _terms(bet.name, rules, share, unit, least_loss, least_coups)
    if not best.coups:
        caption.append("It is not worth playing for.")
    unit *= step
    return Rebate(best.worth * float(unit), float(best.up * unit), float(best.down * unit), best.coups, tuple(caption))


def _rate(rate: object) -> Fraction:
    if not 0 <= (share := exact_number("rate", rate)) <= 1:
        raise BadValueError(f"rate must be at least 0 and below 1 (0.2 is 20%), not {shown(rate)}")
    if float(share) == 1:
        raise BadValueError("at a rate of 100% a loss costs nothing, so the bettor would never leave while behind")
    return share


def _step(found: Distribution) -> Fraction:
    """The largest amount of which every payout is a multiple."""
    if len(found.ways) > _MOST_PAYOUTS:
        raise TooLargeError(f"the bet has {len(found.ways):,} payouts, and the limit is {_MOST_PAYOUTS:,}")
    step = common_step(found.ways, Fraction(1, _MOST_STEPS))
    if step is None:
        raise TooLargeError("the bet's payouts have no common measure")
    return step


def _terms(bet: str, rules: Rules, rate: Fraction, stake: Fraction, threshold: Fraction, least_coups: int) -> list[str]:
    loss = f"a loss of {amount_words(float(threshold))} or more" if threshold else "any loss"
    after = f", after {counted(least_coups, 'coup')} or more" if least_coups else ""
    return [
        f"A rebate of {float(100 * rate):.6g}% of {loss}{after}, at {amount_words(float(stake))} a coup on {bet}.",
        exact_under(rules),
    ]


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


def _best_stopping(game: Game, least_coups: int) -> Stopping:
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
    house = Distribution([-payout for payout in game.chances], game.chances.values())
    t, kept, parts = house.lundberg_root(), 1 - game.rate, 2**60
    if not t:
        raise TooLargeError("the house edge is too small to tell from none")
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
    if not can_solve(game.chances, size):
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
        figures[:, tried] = totals_until_exit(game.chances, gains[tried])
        playing = np.append(np.flatnonzero(gains + after_a_move(game.chances, figures[0]) > _WORTH), [low, high - 1])
        if (grown := (int(playing.min()), int(playing.max()) + 1)) != (low, high):
            low, high = grown
        elif margin:
            margin //= 2
        else:
            figures[0] += refunds
            return bounds[low:high], figures[:, low:high]


def _with_a_least(game: Game, coups: int, wins: range, figures: Floats) -> Floats:
    """The premium and the coups at the start, by backward induction. Leaving any sooner forgoes the refund."""
    loss = -min(game.chances)
    lowest = min(-coups * loss, wins.start)
    if 2 * len(game.chances) * coups * (wins.stop - lowest - coups * loss // 2) > MOST_WORK:
        raise TooLargeError(f"least_coups is too many to work back through, from {coups:,} on")
    later = np.zeros((2, wins.stop - lowest))
    later[0] = game.refund(np.arange(lowest, wins.stop, dtype=np.float64))
    later[:, wins.start - lowest :] = figures
    for _ in range(coups):
        later = after_a_move(game.chances, later)[:, loss:] + np.array([[game.mean], [1]])
        later *= later[0] > _WORTH
    return later[:, -wins.stop]
