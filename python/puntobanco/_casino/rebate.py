"""`rebate`: what a loss rebate is worth to a bettor who makes the most of it."""

import math
from dataclasses import dataclass
from fractions import Fraction

from .._game.rules import Rules, RulesLike, as_rules
from .._odds.catalogue import BetLike, as_bet
from .._odds.exact import exact_under, off_the_top
from .._odds.payoff import Distribution
from .._support.arguments import Number, exact_number, shown, whole_number
from .._support.display import Grid, Tabulated, counted
from .._support.money import money
from .._support.public import public
from .stopping import Game, TooLargeError, best_stopping

_MOST_PAYOUTS = 1000
_MOST_STEPS = 10**18


@public
@dataclass(frozen=True, repr=False)
class Rebate(Tabulated):
    """The best play against a loss rebate. `rebate` makes it. If the offer is not worth one coup, all four are 0.

    Attributes:
        win: What the bettor expects to leave with, refund included. It is what each such offer costs the house.
        quit_up: The bettor leaves when ahead by this much or more.
        quit_down: Or when behind by this much or more. It is positive, as a backtest's `stop_loss` is.
        coups: How many coups the visit is expected to last, pushes counted.
    """

    win: float
    quit_up: float
    quit_down: float
    coups: float
    _caption: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Rebate: worth {self.win:.6g}, leaving {self.quit_up:.12g} up or {self.quit_down:.12g} down>"

    def _grid(self) -> Grid:
        worth = f"{self.win:,.2f}" if self.win >= 100 else f"{self.win:.4f}"
        row = [worth, f"{self.quit_up:,.12g}", f"{self.quit_down:,.12g}", f"{self.coups:,.1f}"]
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

    Returns:
        A `Rebate`, with `win`, `quit_up`, `quit_down` and `coups`.

    Raises:
        ValueError: If the bettor would never leave, as at a rate of 1 or on a bet with no house edge; or if the offer
            is too large to solve.

    >>> import puntobanco as pb
    >>> pb.rebate("banker", 0.2, stake=1000)
    <Rebate: worth 225.319, leaving 3950 up or 4250 down>
    """
    bet, rules, share = as_bet(bet), as_rules(rules), _rate(rate)
    unit, least_loss = money("stake", stake), money("threshold", threshold, allow_zero=True)
    least_coups = whole_number("least_coups", least_coups, 0, 10**9)
    found = off_the_top(rules)._distribution(bet)
    if found.mean >= 0:
        fault = f"favours the bettor by {float(found.mean):.4%}" if found.mean else "has no house edge"
        raise ValueError(f"bet {bet.name!r} {fault}, so the bettor would never leave, and the offer has no finite cost")
    try:
        step = _step(found)
        chances = {int(payout / step): ways / found.total for payout, ways in found.ways.items()}
        steps = min(max(math.ceil(least_loss / (unit * step)), 1), _MOST_STEPS)
        best = best_stopping(Game(chances, float(found.mean / step), float(share), steps), least_coups)
    except TooLargeError as error:
        raise ValueError(
            f"this rebate on {bet.name!r} is too large to solve: {error}. "
            "A lower rate, a larger house edge or rounder payouts make it smaller."
        ) from None
    caption = _terms(bet.name, rules, share, unit, least_loss, least_coups)
    caption += ["It is not worth playing for."] * (not best.coups)
    unit *= step
    return Rebate(best.worth * float(unit), float(best.up * unit), float(best.down * unit), best.coups, tuple(caption))


def _rate(rate: object) -> Fraction:
    if not 0 <= (share := exact_number("rate", rate)) <= 1:
        raise ValueError(f"rate must be at least 0 and below 1 (0.2 is 20%), not {shown(rate)}")
    if float(share) == 1:
        raise ValueError("at a rate of 100% a loss costs nothing, so the bettor would never leave while behind")
    return share


def _step(found: Distribution) -> Fraction:
    """The largest amount of which every payout is a multiple."""
    if len(found.ways) > _MOST_PAYOUTS:
        raise TooLargeError(f"the bet has {len(found.ways):,} payouts, and the limit is {_MOST_PAYOUTS:,}")
    if (scale := math.lcm(*(payout.denominator for payout in found.ways))) > _MOST_STEPS:
        raise TooLargeError("the bet's payouts have no common measure")
    return Fraction(math.gcd(*(int(payout * scale) for payout in found.ways)), scale)


def _terms(bet: str, rules: Rules, rate: Fraction, stake: Fraction, threshold: Fraction, least_coups: int) -> list[str]:
    loss = f"a loss of {float(threshold):,.12g} or more" if threshold else "any loss"
    after = f", after {counted(least_coups, 'coup')} or more" if least_coups else ""
    return [
        f"A rebate of {float(100 * rate):.6g}% of {loss}{after}, at {float(stake):,.12g} a coup on {bet}.",
        exact_under(rules),
    ]
