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

_MAX_PAYOUTS = 1000
_MAX_STEPS = 10**18


@returned
@dataclass(frozen=True, repr=False)
class Rebate(Documented):
    """The result of `rebate`: the bettor's best strategy against a loss rebate, and what that strategy is worth.

    If the offer is not worth playing a single coup for, all four figures are 0.

    Attributes:
        win: The bettor's expected win for one visit, including the refund. Each such offer costs the house this much.
        quit_up: The win quit point: the bettor leaves when ahead by at least this amount.
        quit_down: The loss quit point: the bettor leaves when behind by at least this amount. It is a positive
            number, like a backtest's `stop_loss`.
        coups: The expected number of coups in the visit, including pushes.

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
    """Calculates what a loss rebate (a discount on loss) is worth to a flat bettor who quits at the best moment.

    The solution is exact, on the assumption that every coup is dealt independently from a full shoe.

    Args:
        bet: Any bet that has exact odds.
        rate: The share of the visit's whole loss that is refunded, from 0 to below 1. For 20%, give 0.2.
        stake: The stake on every coup. The threshold and the results are in the same currency.
        threshold: The minimum loss that qualifies for a refund.
        least_coups: The minimum number of coups that qualifies for a refund. The bettor may leave sooner without one,
            and does so when that is worth more. The quit points apply once this many coups have been played.
        rules: A `Rules`, a preset's name, or None for Spain's rules.

    Returns:
        A `Rebate`, with the expected `win`, the quit points `quit_up` and `quit_down`, and the expected `coups`.

    Raises:
        ValueError: If the bettor would never leave, as happens at a rate of 1 or on a bet with no house edge; if the
            offer is too large to solve; or if the rules' shuffle procedure could change the answer.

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
    require_independent_shoes(rules, "A rebate's worth", "Use backtest with a stop_loss and a target instead.")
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
            remedy="Try a lower rate, a bet with a larger house edge, or rounder payouts.",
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
    if len(payouts.ways) > _MAX_PAYOUTS:
        raise TooLargeError(f"the bet has {len(payouts.ways):,} different payouts, and the maximum is {_MAX_PAYOUTS:,}")
    step = common_step(payouts.ways, Fraction(1, _MAX_STEPS))
    if step is None:
        raise TooLargeError("the bet's payouts are not all multiples of one small amount")
    return step


def _in_steps(payouts: Distribution, step: Fraction, terms: _Terms) -> RebateGame:
    threshold = math.ceil(terms.threshold / (terms.stake * step))
    return RebateGame(
        chances={int(payout / step): ways / payouts.total for payout, ways in payouts.ways.items()},
        mean=float(payouts.mean / step),
        rate=float(terms.rate),
        threshold=min(max(threshold, 1), _MAX_STEPS),
    )


def _describe(terms: _Terms, bet: str) -> str:
    loss = f"a loss of {amount_words(float(terms.threshold))} or more" if terms.threshold else "any loss"
    after = f", after {counted(terms.least_coups, 'coup')} or more" if terms.least_coups else ""
    stake = amount_words(float(terms.stake))
    return f"A rebate of {float(100 * terms.rate):.6g}% of {loss}{after}, at {stake} a coup on {bet}."
