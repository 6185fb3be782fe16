"""What a report was asked for."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from puntobanco._game.rules import Rules, cut_range, shoes_are_independent
from puntobanco._studies.counting.play import Play
from puntobanco._support.statistics.estimate import Estimate


@dataclass(frozen=True)
class Question:
    """The arguments of `report` but its bets, once they are checked.

    The house is taken to earn from the least stake, and whoever has an advantage to stake the most. `report` has
    refused any shuffle procedure that can change the odds within a shoe.
    """

    table_rules: Rules  # with the table's shuffle procedure, if it has one
    least_stake: Fraction
    most_stake: Fraction
    coups_per_hour: Fraction
    shoes: int  # for each count
    level: int
    run_options: dict[str, Any]  # the keywords that every study is given, such as `seed`

    @property
    def rules(self) -> Rules:
        """The rules with a perfect shuffle. It is quicker to deal, and any figure about one shoe is the same."""
        return replace(self.table_rules, shuffle=None)

    @property
    def rules_at_deepest_cut(self) -> Rules:
        """A run with a random cut cannot be cut again, so then the figures by depth need a run under these rules."""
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

    def hourly_win(self, play: Play) -> Estimate:
        """In money, at the most stake."""
        return play.win_per_100 * float(self.most_stake * self.coups_per_hour / 100)
