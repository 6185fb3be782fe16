"""Choosing how a bet's exact odds are worked out."""

from collections.abc import Sequence

from .._game.rules import Rules
from .bet import UNLISTED, Bet
from .draws import Draws
from .payoff import Distribution, payoff_of
from .sweep import check_suits_known, sweep


class Pricer:
    """One bet on any number of shoes: from its payoff, compiled once, or by a sweep if that cannot be listed."""

    def __init__(self, bet: Bet, rules: Rules) -> None:
        self._bet, self._rules = bet, rules
        self._payoff = None if bet.sees in UNLISTED else payoff_of(bet, rules)
        self.may_read_suits = self._payoff is None or self._payoff.domain == "suited opening"

    def __call__(self, shoes: Sequence[Draws]) -> list[Distribution]:
        if self._payoff is None or (self.may_read_suits and any(draws.given for draws in shoes)):
            return sweep(self._bet, self._rules, shoes)
        if self.may_read_suits:
            check_suits_known(self._bet, shoes)
        return [self._payoff.of_draws(draws) for draws in shoes]
