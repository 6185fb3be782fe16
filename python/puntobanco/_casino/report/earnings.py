"""How far the house's earnings can stray, for one bet or for all of them on the same coups.

The seat stakes each bet's minimum on every coup. Each function returns None where its figure cannot be had exactly:
under a procedure that links shoes, or for odds that are unknown or too many to add up.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from puntobanco._casino.winnings import MAX_COUPS, MAX_PAYOUTS
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.joint import joint_law
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.payoff import Payoff, payoff_of
from puntobanco._support.errors import BadValueError

from .question import Question


class MonthBand(NamedTuple):
    """The house's win is from `low` to `high` in at least 95% of months."""

    low: float
    high: float
    chance_of_a_loss: float


def win_on_one_coup(bets: Sequence[Bet], question: Question) -> Distribution | None:
    """The law of the house's win from these bets together, in money. They must all have exact odds."""
    if not question.has_independent_shoes:
        return None
    payoffs = [payoff_of(bet, question.rules) for bet in bets]
    stakes = [question.limits[bet].minimum for bet in bets]
    if len(bets) == 1:
        return _houses_side(payoffs[0], stakes[0])
    if not all(payoff.has_engine_form for payoff in payoffs):
        return _win_as_one_bet(bets, stakes, question.rules)

    # The joint law has floats. They are turned back into exact payouts, so that the amounts keep their common step.
    together = joint_law(payoffs)
    if len(together.chances) > MAX_PAYOUTS:
        return None
    wins = [Fraction(0)] * len(together.chances)
    for payoff, stake, payouts in zip(payoffs, stakes, together.payouts.T.tolist(), strict=True):
        exact = dict(zip(payoff.engine_form.floats, payoff.engine_form.payouts, strict=True))
        wins = [win - stake * exact[payout] for win, payout in zip(wins, payouts, strict=True)]
    return Distribution(wins, together.chances)


def _win_as_one_bet(bets: Sequence[Bet], stakes: Sequence[Fraction], rules: Rules) -> Distribution | None:
    """From the sum of the bets, if its odds are quick, as with multipliers. Its unit is the largest stake."""
    unit = max(stakes)
    shares = [stake / unit * bet for bet, stake in zip(bets, stakes, strict=True)]
    try:
        payoff = payoff_of(sum(shares[1:], shares[0]), rules)
        return _houses_side(payoff, unit) if payoff.has_quick_odds else None
    except BadValueError:  # Each bet has exact odds, but their sum has none.
        return None


def _houses_side(payoff: Payoff, stake: Fraction) -> Distribution:
    ways = payoff.off_the_top.ways
    return Distribution([-stake * payout for payout in ways], ways.values())


def month_band(one_coup: Distribution | None, question: Question) -> MonthBand | None:
    """These are the quantiles that `winnings` gives, from the house's side, and they have the same limits."""
    if one_coup is None or len(one_coup.ways) > MAX_PAYOUTS or question.coups_in_a_month > MAX_COUPS:
        return None
    month = one_coup.repeated(question.coups_in_a_month)
    try:
        return MonthBand(month.quantile(0.025), month.quantile(0.975), month.scaled(Fraction(-1)).above(0))
    except BadValueError:  # The answer could not be trusted.
        return None
