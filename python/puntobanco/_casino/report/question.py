"""What a report was asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from puntobanco._game.columns import HANDS
from puntobanco._game.rules import Rules, cut_range, shoes_are_independent
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import catalogue_call
from puntobanco._odds.multipliers.game import multiplied_call
from puntobanco._studies.counting.play import Play
from puntobanco._support.statistics.estimate import Estimate

from .limits import Limits

HOURS_IN_A_MONTH = 720  # thirty days, round the clock


@dataclass(frozen=True)
class Question:
    """The arguments of `report`, once they are checked.

    The house is taken to earn from each bet's minimum, and an advantage player to stake its maximum. `report` has
    refused any shuffle procedure that can change the odds within a shoe.
    """

    table_rules: Rules  # with the table's shuffle procedure, if it has one
    limits: Mapping[Bet, Limits]  # for each of the report's bets, in their order
    coups_per_hour: Fraction
    shoes: int  # for each count
    level: int
    run_options: dict[str, Any]  # the keywords that every study is given, such as `seed`
    title: str | None
    currency: str | None

    @property
    def common_limits(self) -> Limits | None:
        """The limits of every bet, or None if they differ."""
        distinct = set(self.limits.values())
        return distinct.pop() if len(distinct) == 1 else None

    @property
    def main_limits(self) -> Limits:
        """The limits that are assumed for a main bet that the report does not have, when the page compares with one.

        They are those of the banker or the player, if it has either. Otherwise they are the highest that it has.
        """
        on_a_hand = [limits for bet, limits in self.limits.items() if _backs_a_hand(bet)]
        return max(on_a_hand or self.limits.values(), key=lambda limits: limits.maximum)

    def limits_of(self, bet: Bet) -> Limits:
        return self.limits.get(bet) or self.main_limits

    @property
    def coups_in_a_month(self) -> int:
        return round(HOURS_IN_A_MONTH * self.coups_per_hour)

    @property
    def rules(self) -> Rules:
        """The rules with a perfect shuffle. It is quicker to deal, and any figure about one shoe is the same."""
        return replace(self.table_rules, shuffle=None)

    @property
    def rules_at_deepest_cut(self) -> Rules:
        """A run with a random cut cannot be cut again, so then the figures by cut need a run under these rules."""
        return replace(self.rules, cut_card=cut_range(self.rules)[0])

    @property
    def has_independent_shoes(self) -> bool:
        """If not, a shoe repeats stretches of the last: it can be tracked, and a perfect shuffle's SDs do not hold."""
        return shoes_are_independent(self.table_rules)

    @property
    def short_run_shoes(self) -> int:
        """The size of the shorter runs. They add up exact expectations, which vary far less than results do."""
        return max(self.shoes // 200, min(self.shoes, 1000))

    def staked_an_hour(self, stake: Fraction) -> float:
        """The money staked in an hour. Multiplied by an edge, it gives a win an hour."""
        return float(stake * self.coups_per_hour)

    def hourly_win(self, bet: Bet, play: Play) -> Estimate:
        """In money, at the bet's maximum."""
        return play.win_per_100 * float(self.limits[bet].maximum * self.coups_per_hour / 100)


def _backs_a_hand(bet: Bet) -> bool:
    multiplied = multiplied_call(bet)
    if multiplied is not None:
        return multiplied.spot in HANDS
    call = catalogue_call(bet)
    return call is not None and call[0] in HANDS
