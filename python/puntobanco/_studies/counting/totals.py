"""The question that `count` asks, and what it adds up."""

import math
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

import numpy as np

from puntobanco._game.rules import Rules, most_coups
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.tags import as_tags
from puntobanco._run.forms import Form, Ratio, RealNumber, Saved, WholeNumber
from puntobanco._run.provenance import Provenance
from puntobanco._run.totals import Question, Totals
from puntobanco._support import stored_json
from puntobanco._support.arguments import shown, whole_number
from puntobanco._support.errors import BadValueError

from .bet_study import BetQuestion, check_coups_by_group
from .odds import BetOdds
from .slots import SparseTable
from .tables import CountTables, Planes

MAX_SCALED_PAYOUT = 2**31
_SUMS = ("coups", "won")
_ANY_NUMBER = RealNumber(least=-1e299)  # in effect, of either sign and with no lower limit


class _TagsForm(Form[tuple[int, ...]]):
    def read(self, name: str, saved: Saved, provenance: Provenance) -> tuple[int, ...]:
        tags = stored_json.field(saved, name, list)
        if len(tags) != 13 or any(type(tag) is not int for tag in tags):
            raise BadValueError("its tags are not 13 whole numbers")
        return tuple(as_tags(tags))

    def write(self, name: str, value: tuple[int, ...], provenance: Provenance) -> Saved:
        return {name: list(value)}

    def describe(self, value: tuple[int, ...]) -> str:
        return shown(list(value))


@dataclass(frozen=True, eq=False)
class Moments(Question):
    """Those of one unit's payout, off the top."""

    mean: Annotated[float, _ANY_NUMBER]
    variance: Annotated[float, _ANY_NUMBER]
    third: Annotated[float, _ANY_NUMBER]  # the third central moment

    @classmethod
    def of(cls, payouts: Distribution) -> Self:
        return cls(float(payouts.mean), float(payouts.variance), float(payouts.third_moment))


@dataclass(frozen=True, eq=False)
class CountQuestion(BetQuestion):
    tags: Annotated[tuple[int, ...], _TagsForm()]  # ace to king
    scale: Ratio  # Payouts are multiplied by this, and added as whole numbers.
    # The size of the largest win or loss, times the scale.
    largest: Annotated[int, WholeNumber(0, MAX_SCALED_PAYOUT)] = field(compare=False)
    moments: Moments = field(compare=False)

    def check_size(self, rules: Rules, shoes: int) -> None:
        most_in_a_shoe = max(self.largest * most_coups(rules), 1)
        most_shoes = 2**63 // most_in_a_shoe
        if shoes > most_shoes:
            raise BadValueError(
                f"shoes={shoes} is too many to add up the payouts of {self.bet!r}: the maximum is {most_shoes}",
                argument="shoes",
            )

    def check_totals(self, totals: Any, rules: Rules) -> None:
        reach = 4 * rules.decks * sum(abs(tag) for tag in self.tags)
        for running_count in totals.counts.by_gap:
            whole_number("its running_count", running_count, -reach, reach)


class _OddsForm(Form[BetOdds | None]):
    """The bet's odds are saved as two fields, `payouts` and `best_trigger`, or not at all."""

    def read(self, name: str, saved: Saved, provenance: Provenance) -> BetOdds | None:
        if "payouts" not in saved:
            return None
        amounts, chances = stored_json.columns(saved, "payouts", {"amount": "float64", "chance": "float64"})
        if not (np.isfinite(amounts).all() and (chances > 0).all() and math.isclose(chances.sum(), 1)):
            raise BadValueError("its payouts are not amounts with chances that add up to 1")
        trigger = None
        if saved.get("best_trigger") is not None:
            trigger = WholeNumber(-(2**30), 2**30).read("best_trigger", saved, provenance)
        return BetOdds(Distribution(amounts, chances), find_trigger=lambda: trigger)

    def write(self, name: str, value: BetOdds | None, provenance: Provenance) -> Saved:
        if value is None:
            return {}
        payouts = {"amount": value.payouts.amounts, "chance": np.array(list(value.payouts.ways.values()))}
        return {"payouts": payouts, "best_trigger": value.find_trigger()}

    def add(self, name: str, ours: BetOdds | None, theirs: BetOdds | None) -> BetOdds | None:
        """The studies are of the same bet, so either's odds will do."""
        return ours or theirs


class _TablesForm(Form[CountTables]):
    """The tables cannot overflow, since `CountQuestion.check_size` bounds the shoes."""

    def read(self, name: str, saved: Saved, provenance: Provenance) -> CountTables:
        saved_by_cards = SparseTable.by_cards(provenance.rules, _SUMS)
        saved_by_group = SparseTable.by_group(provenance.rules, _SUMS)
        by_gap: Planes = {}
        by_group: Planes = {}
        for entry in stored_json.field(saved, name, list):
            running_count = stored_json.field(entry, "running_count", int)
            by_gap[running_count] = saved_by_cards.read(entry, "by_cards")
            by_group[running_count] = saved_by_group.read(entry, "by_group").swapaxes(0, 1).copy()
            if not np.array_equal(by_gap[running_count].sum(axis=1), by_group[running_count].sum(axis=0)):
                raise BadValueError(f"its two tables for the running count {running_count} do not agree")
        return CountTables(by_gap, by_group)

    def write(self, name: str, value: CountTables, provenance: Provenance) -> Saved:
        saved_by_cards = SparseTable.by_cards(provenance.rules, _SUMS)
        saved_by_group = SparseTable.by_group(provenance.rules, _SUMS)
        entries = [
            {
                "running_count": running_count,
                "by_cards": saved_by_cards.write(value.by_gap[running_count]),
                "by_group": saved_by_group.write(value.by_group[running_count].swapaxes(0, 1)),
            }
            for running_count in sorted(value.by_gap)
        ]
        return {name: entries}

    def add(self, name: str, ours: CountTables, theirs: CountTables) -> CountTables:
        return ours + theirs


@dataclass(frozen=True, eq=False)
class CountTotals(Totals):
    odds: Annotated[BetOdds | None, _OddsForm()] = field(compare=False)  # A batch and a checkpoint have none.
    counts: Annotated[CountTables, _TablesForm()]

    def summaries(self) -> Saved:
        return {"coups": self.counts.coups}

    def check(self, provenance: Provenance) -> None:
        check_coups_by_group(self.counts.coups_by_group(provenance.rules), provenance)
