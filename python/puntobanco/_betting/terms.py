"""Checking the money of a backtest."""

import math
from fractions import Fraction

from .._odds.bet import Bet
from .._odds.catalogue import CATALOGUE, SPANISH, as_bet
from .._support.arguments import exact_number, one_of, pair, shown, whole_number
from ..reference._trials import Money, Terms

MOST_MONEY = 10**15
RELATIVE = ("follow", "oppose")


def money(name: str, value: object, allow_zero: bool = False) -> Money:
    """An exact amount. A float is read as what was meant: 0.1 + 0.2 is 3/10, and 20 / 3 is just that."""
    if type(value) is int and 0 < value <= MOST_MONEY:
        return value
    amount = exact_number(name, float(f"{value:.15g}") if isinstance(value, float) else value)
    if isinstance(value, float) and amount.denominator > 10**6:
        simple = Fraction(value).limit_denominator(10**6)
        amount = simple if math.isclose(simple, value, rel_tol=1e-15) else amount
    if not (0 < amount <= MOST_MONEY or (allow_zero and amount == 0)):
        raise ValueError(
            f"{name} must be {'at least' if allow_zero else 'above'} 0 and at most 10**15, not {shown(value)}"
        )
    return plain(amount)


def plain(amount: Fraction | int) -> Money:
    """Whole amounts as int, which is much the faster."""
    return int(amount) if amount.denominator == 1 else amount


def as_on(on: object) -> Bet | str:
    """A bet, "follow" or "oppose"."""
    if isinstance(on, str) and on not in CATALOGUE and one_of("on", on, [*RELATIVE, *CATALOGUE, *SPANISH]) in RELATIVE:
        return on
    return as_bet(on, "on")


def checked_terms(bankroll: object, target: object, coups: object, limits: object) -> tuple[Terms, Money]:
    """The terms, and the least stake that the table takes."""
    start = money("bankroll", bankroll)
    goal = None if target is None else money("target", target)
    if goal is not None and goal <= start:
        raise ValueError(
            f"target={target} must be above bankroll={bankroll}: it is the bankroll to reach, not the profit"
        )
    length = None if coups is None else whole_number("coups", coups, 1, 10**9)
    if limits is None:
        return Terms(start, goal, length), 0
    ends = pair("limits", limits, "a pair (least, most)")
    least = 0 if ends[0] is None else money("the least of limits", ends[0], allow_zero=True)
    most = None if ends[1] is None else money("the most of limits", ends[1])
    if most is not None and least > most:
        raise ValueError(f"limits={shown(limits)} must be (least, most)")
    return Terms(start, goal, length, most), least


def check_minimum(stake: Money, least: Money) -> None:
    if 0 < stake < least:
        raise ValueError(
            f"the system can stake as little as {float(stake):g}, which is below the least of limits, "
            f"{float(least):g}. Raise its unit or its stakes."
        )
