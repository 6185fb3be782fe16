"""One bet's part of a par sheet: its events, and the figures and bands that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.bet_in_words import games_in_words
from puntobanco._odds.exact import off_the_top
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.payoff import payoff_of
from puntobanco._odds.paytable import EventRow

_BAND_COUPS = (10**3, 10**4, 10**5, 10**6, 10**7)


@dataclass(frozen=True)
class Band:
    """The returns to the player between which at least 95% of runs of so many coups end."""

    coups: int
    low: float
    high: float
    top_prizes: Fraction  # that are expected in such a run


@dataclass(frozen=True)
class BetFigures:
    """A bet's exact figures, for the first coup of a shoe."""

    name: str
    units_staked: Fraction  # with any fee. It is 1 for a single bet that has none
    events: list[EventRow]
    games: Sequence[str] = ()  # a sentence for each game of multipliers that it is on

    @cached_property
    def _payouts(self) -> Distribution:
        return Distribution((row.payout for row in self.events), (row.combinations for row in self.events))

    @property
    def house_edge(self) -> Fraction:
        """In units, however many are staked."""
        return -Fraction(self._payouts.mean)

    @property
    def hit_frequency(self) -> Fraction:
        return Fraction(self._payouts.chance)

    @property
    def return_to_player(self) -> Fraction:
        """As a share of all that is staked."""
        return 1 - self.house_edge / self.units_staked

    @property
    def sd(self) -> float:
        return self._payouts.std

    @property
    def top_prize(self) -> EventRow:
        """The best-paid event that can occur."""
        return max((row for row in self.events if row.combinations), key=lambda row: row.payout)

    @property
    def break_even(self) -> Fraction:
        """The odds on the top prize at which the bet has no edge."""
        return self.top_prize.payout + self.house_edge / self.top_prize.probability

    @cached_property
    def bands(self) -> list[Band]:
        return [self._band(coups) for coups in _BAND_COUPS]

    def _band(self, coups: int) -> Band:
        win_per_unit = self._payouts.repeated(coups).scaled(1 / (coups * self.units_staked))
        return Band(
            coups,
            low=1 + win_per_unit.quantile(0.025),
            high=1 + win_per_unit.quantile(0.975),
            top_prizes=coups * self.top_prize.probability,
        )


def figures_of(bet: Bet, rules: Rules) -> BetFigures:
    return BetFigures(bet.name, payoff_of(bet, rules).put_down, off_the_top(rules).events(bet), games_in_words(bet))
