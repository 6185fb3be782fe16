"""Shoes as a trial in Python sees them."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from .._game.coups import Coups
from .._game.outcomes import BY_CELL, WINNER_LETTERS
from .._game.rules import Rules
from .._odds.bet import Bet
from .._odds.catalogue import as_bet
from .._odds.payouts import as_fraction, outcome_payouts, possible_cells
from ..reference._trials import Money
from .terms import plain


@lru_cache(maxsize=4096)
def _exactly(payout: float) -> Money:
    return plain(as_fraction(payout))


class Shoe:
    """Results as they were recorded, and the coups behind them if those are known."""

    def __init__(self, results: str, rules: Rules, coups: Coups | None = None) -> None:
        self.results, self._rules, self._coups = results, rules, coups
        self._payouts: dict[Bet | str, list[Money]] = {}
        self._agree = coups is not None and coups._results() == results

    @classmethod
    def dealt(cls, coups: Coups) -> "Shoe":
        return cls(coups._results(), coups.rules, coups)

    def payouts(self, on: Bet | str) -> list[Money]:
        if on not in self._payouts:
            self._payouts[on] = self._work_out(as_bet(on))
        return self._payouts[on]

    def _work_out(self, bet: Bet) -> list[Money]:
        if self._coups is not None and self._agree:
            return list(map(_exactly, bet.pays(self._coups).tolist()))
        if (pays := payouts_by_winner(bet, self._rules)) is None:
            variant = "" if self._rules.variant == "standard" else f' under variant="{self._rules.variant}"'
            cause = (
                "are unknown: only winners were given"
                if self._coups is None
                else "contradict a recorded winner: see audit"
            )
            raise ValueError(f"bet {bet.name!r}{variant} depends on the cards, which {cause}")
        by_letter = dict(zip(WINNER_LETTERS, map(plain, pays), strict=True))
        return [by_letter[result] for result in self.results]


def payouts_by_winner(bet: Bet, rules: Rules) -> list[Fraction] | None:
    """None unless the winner alone settles the bet."""
    if bet.sees != "outcome":
        return None
    payouts, winners = outcome_payouts(bet, rules), BY_CELL["winner"][possible_cells()]
    found = [payouts.which[winners == winner] for winner in range(3)]
    return [payouts.distinct[which[0]] for which in found] if all(np.ptp(which) == 0 for which in found) else None
