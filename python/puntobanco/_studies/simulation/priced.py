"""One bet in a simulation: the sums of what it paid, their estimates, and their saved form."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from puntobanco._game.outcomes import CELLS
from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.payoff import Payoff
from puntobanco._odds.spread import UNKNOWN, Spread
from puntobanco._run.engines import GROUPS
from puntobanco._studies.old_study import known_under
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Ints
from puntobanco._support.errors import BadValueError
from puntobanco._support.statistics.estimate import Estimate
from puntobanco._support.statistics.estimator import Batches, Known, ratio, share
from puntobanco._support.stored_json import digits, field

_PARTS = 2**64  # payouts are added as whole numbers of these, so that the sums do not depend on their order


class Sums(NamedTuple):
    """Some coups, those on which a bet won, and the sums of its payouts and of their squares, in parts."""

    coups: int = 0
    wins: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, payouts: Iterable[Fraction | float], counts: Iterable[int]) -> "Sums":
        parts = [(int(payout * _PARTS), coups) for payout, coups in zip(payouts, counts, strict=True) if coups]
        return added(cls(n, n * (paid > 0), n * paid, n * paid**2) for paid, n in parts)


def added(sums: Iterable[Sums]) -> Sums:
    return Sums(*map(sum, zip(*sums, strict=True)))


class PricedBet(NamedTuple):
    name: str
    payoff: str  # what identifies it
    spread: Spread
    groups: tuple[Sums, ...]  # one for each group of shoes; or just one, and then each coup is a batch
    bet: Bet | None = None  # the one that was run, if it is called on dealt coups and is still known

    @classmethod
    def from_tally(cls, name: str, payoff: Payoff, tally: Ints) -> "PricedBet":
        """An outcome bet, from a tally or from one for each group."""
        groups = (payoff.of_tally(row).ways for row in tally.reshape(-1, CELLS))
        sums = tuple(Sums.of(ways, ways.values()) for ways in groups)
        return cls(name, payoff.fingerprint, Spread.of(payoff.off_the_top), sums)

    @property
    def sums(self) -> Sums:
        return added(self.groups)

    def probability(self, independent_coups: int) -> Estimate:
        coups, wins, _, _ = self.sums
        if len(self.groups) == 1:
            return share(Batches(wins, coups, coups, wins * (coups - wins) / coups), independent_coups)
        group_coups, group_wins, _, _ = np.array(self.groups, object).T
        return share(Batches.of(group_wins, group_coups), independent_coups)

    def house_edge(self, rules: Rules) -> Estimate:
        coups, _, total, squares = self.sums
        if len(self.groups) == 1:
            scatter = Fraction(squares * coups - total**2, coups * _PARTS**2)
            batches = Batches(Fraction(-total, _PARTS), coups, coups, float(scatter))
        else:
            group_coups, _, group_totals, _ = np.array(self.groups, object).T
            batches = Batches.of(group_totals * Fraction(-1, _PARTS), group_coups)
        variance = coups * self.spread.variance if self.spread.exact else None
        return ratio(batches, known_under(rules, Known(variance, coups / self.spread.kurtosis)))

    def document(self) -> dict[str, Any]:
        """Sums of payouts are strings, since JavaScript would round them."""

        def written(sums: Sums) -> dict[str, object]:
            return {"wins": sums.wins, "total": str(sums.total), "squares": str(sums.squares)}

        entry = {"name": self.name, "payoff": self.payoff, **written(self.sums), "exact": None}
        entry["exact" if self.spread.exact else "sampled"] = self.spread._asdict()
        if len(self.groups) > 1:
            entry["groups"] = [{"coups": sums.coups} | written(sums) for sums in self.groups]
        return entry

    @classmethod
    def read(cls, entry: Any, coups: int) -> "PricedBet":
        """Undoes `document`."""

        def sums_in(sums: object, coups: int) -> Sums:
            found = Sums(coups, field(sums, "wins", int), digits(sums, "total"), digits(sums, "squares"))
            if not (0 <= found.wins <= coups and found.total**2 <= coups * found.squares):
                raise BadValueError(f"the sums of its bet {shown(name)} cannot be right")
            return found

        name = field(entry, "name", str)
        whole = sums_in(entry, coups)
        groups: tuple[Sums, ...] = (whole,)
        if "groups" in entry:
            groups = tuple(sums_in(group, field(group, "coups", int)) for group in field(entry, "groups", list))
        if len(groups) not in (1, GROUPS) or added(groups) != whole:
            raise BadValueError(f"the groups of its bet {shown(name)} do not add up")
        odds = entry.get("exact") or entry.get("sampled")
        return cls(name, field(entry, "payoff", str), UNKNOWN if odds is None else Spread.read(odds), groups)
