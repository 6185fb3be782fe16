"""`rebate`: what a loss rebate is worth to a bettor who makes the most of it. optimal_stopping.py solves it."""

import math
from dataclasses import dataclass
from fractions import Fraction

from puntobanco._game.rules import RulesLike, as_rules, require_independent_shoes
from puntobanco._odds.catalogue import BetLike, as_bet
from puntobanco._odds.exact import exact_under
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.laws.lattice import common_step
from puntobanco._odds.laws.walk import TooLargeError
from puntobanco._odds.payoff import payoff_of
from puntobanco._render.document import Column, DataTable, Document, Facts, formatted
from puntobanco._render.documented import Documented
from puntobanco._support.arguments import Number, exact_number, shown, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words, money
from puntobanco._support.public import returned
from puntobanco._support.text import counted

from .optimal_stopping import RebateGame, best_stopping

_MOST_PAYOUTS = 1000
_MOST_STEPS = 10**18


@returned
@dataclass(frozen=True, repr=False)
class Rebate(Documented):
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
        worth = amount_words(float(f"{self.win:.6g}"), thousands="")
        up = amount_words(self.quit_up, thousands="")
        down = amount_words(self.quit_down, thousands="")
        return f"<Rebate: worth {worth}, leaving {up} up or {down} down>"

    def _document(self) -> Document:
        columns = [
            Column("win", "Worth to the bettor", _worth_words),
            Column("quit_up", "Quits up", amount_words),
            Column("quit_down", "Quits down", amount_words),
            Column("coups", "Coups", formatted(",.1f")),
        ]
        figures = {"win": self.win, "quit_up": self.quit_up, "quit_down": self.quit_down, "coups": self.coups}
        return Document([DataTable(columns, [list(figures.values())], self._caption), Facts(figures)])


def _worth_words(win: float) -> str:
    return f"{win:,.2f}" if win >= 100 else f"{win:.4f}"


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
    bet = as_bet(bet)
    rules = as_rules(rules)
    terms = _Terms(
        rate=_as_rate(rate),
        stake=money("stake", stake),
        threshold=money("threshold", threshold, allow_zero=True),
        least_coups=whole_number("least_coups", least_coups, 0, 10**9),
    )
    require_independent_shoes(rules, "A rebate's worth", "backtest plays a stop-loss and a target on those shoes.")
    payouts = payoff_of(bet, rules).off_the_top
    if payouts.mean >= 0:
        fault = f"favours the bettor by {float(payouts.mean):.4%}" if payouts.mean else "has no house edge"
        raise BadValueError(
            f"bet {bet.name!r} {fault}, so the bettor would never leave, and the offer has no finite cost",
            argument="bet",
        )
    try:
        step = _payout_step(payouts)
        best = best_stopping(_in_steps(payouts, step, terms), terms.least_coups)
    except TooLargeError as error:
        raise BadValueError(
            f"this rebate on {bet.name!r} is too large to solve: {error}",
            remedy="A lower rate, a larger house edge or rounder payouts make it smaller.",
        ) from None

    caption = [_describe(terms, bet.name), exact_under(rules)]
    if not best.coups:
        caption.append("It is not worth playing for.")
    money_per_step = terms.stake * step
    return Rebate(
        win=best.worth * float(money_per_step),
        quit_up=float(best.quit_up * money_per_step),
        quit_down=float(best.quit_down * money_per_step),
        coups=best.coups,
        _caption=tuple(caption),
    )


@dataclass(frozen=True)
class _Terms:
    """The arguments of `rebate`, once they are checked."""

    rate: Fraction
    stake: Fraction
    threshold: Fraction
    least_coups: int


def _as_rate(rate: object) -> Fraction:
    share = exact_number("rate", rate)
    if not 0 <= share <= 1:
        raise BadValueError(f"rate must be at least 0 and below 1 (0.2 is 20%), not {shown(rate)}", argument="rate")
    if float(share) == 1:
        raise BadValueError(
            "at a rate of 100% a loss costs nothing, so the bettor would never leave while behind", argument="rate"
        )
    return share


def _payout_step(payouts: Distribution) -> Fraction:
    """The largest amount of which every payout is a multiple."""
    if len(payouts.ways) > _MOST_PAYOUTS:
        raise TooLargeError(f"the bet has {len(payouts.ways):,} payouts, and the limit is {_MOST_PAYOUTS:,}")
    step = common_step(payouts.ways, Fraction(1, _MOST_STEPS))
    if step is None:
        raise TooLargeError("the bet's payouts have no common measure")
    return step


def _in_steps(payouts: Distribution, step: Fraction, terms: _Terms) -> RebateGame:
    threshold = math.ceil(terms.threshold / (terms.stake * step))
    return RebateGame(
        chances={int(payout / step): ways / payouts.total for payout, ways in payouts.ways.items()},
        mean=float(payouts.mean / step),
        rate=float(terms.rate),
        threshold=min(max(threshold, 1), _MOST_STEPS),
    )


def _describe(terms: _Terms, bet: str) -> str:
    loss = f"a loss of {amount_words(float(terms.threshold))} or more" if terms.threshold else "any loss"
    after = f", after {counted(terms.least_coups, 'coup')} or more" if terms.least_coups else ""
    stake = amount_words(float(terms.stake))
    return f"A rebate of {float(100 * terms.rate):.6g}% of {loss}{after}, at {stake} a coup on {bet}."
