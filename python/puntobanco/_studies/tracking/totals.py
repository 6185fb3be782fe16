"""The question that `track` asks, and what it adds up."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from puntobanco._game.rules import chain_length, most_coups
from puntobanco._run.engines import GROUPS
from puntobanco._run.forms import Form, GroupAmounts, GroupCounts, Largest, Saved, WholeNumber
from puntobanco._run.provenance import Provenance
from puntobanco._run.totals import Question, Totals
from puntobanco._support import stored_json
from puntobanco._support.arrays import Ints
from puntobanco._support.errors import BadValueError

PARTS = 10**18  # Winnings are added in fixed point, with so many parts to a unit.


class _Texts(Form[list[str]]):
    def read(self, name: str, saved: Saved, provenance: Provenance) -> list[str]:
        texts: list[str] = stored_json.field(saved, name, list)
        if not all(type(text) is str for text in texts):
            raise BadValueError("its bets are damaged")
        return texts


class _BetNames(_Texts):
    """Studies add whatever they call their bets, and the sum keeps the first names."""

    def equal(self, ours: list[str], theirs: list[str]) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class TrackingQuestion(Question):
    bet: Annotated[list[str], _BetNames()]
    payoffs: Annotated[list[str], _Texts()]  # the bets' fingerprints
    # The tracker's version. Another would bet otherwise, so their studies must not add.
    tracker: Annotated[int, WholeNumber(1, 2**31)] = field(compare=False)


@dataclass(frozen=True, eq=False)
class TrackingSums(Totals):
    """Sums for each group, over the shoes that follow another."""

    shoes: GroupCounts
    neighbours: GroupCounts  # the adjacent cards that the shuffle left adjacent and in order
    cards: GroupCounts  # dealt in coups
    guessed: GroupCounts  # of those cards
    coups: GroupCounts
    bets: GroupCounts
    won: GroupAmounts  # in `PARTS`

    def check(self, provenance: Provenance) -> None:
        if not all(isinstance(parts, int) for parts in self.won):
            raise BadValueError("its winnings are damaged")
        shoes = self.shoes.astype(object)  # Python's integers, whose products cannot overflow
        must_hold = [
            self.shoes == following_shoes(provenance),
            self.neighbours <= shoes * (52 * provenance.rules.decks - 1),
            self.coups <= shoes * most_coups(provenance.rules),
            self.cards <= self.coups.astype(object) * 6,
            self.guessed <= self.cards,
            self.bets <= self.coups,
        ]
        if not np.all(must_hold):
            raise BadValueError("its shoes cannot have given its counts")


@dataclass(frozen=True, eq=False)
class TrackingTotals(Totals):
    by_group: TrackingSums
    # The largest of the bets that could be made. A kurtosis is at least 1; the lower limit leaves room for rounding.
    kurtosis: Annotated[float, Largest(least=0.5)] = field(compare=False)

    def summaries(self) -> Saved:
        return {"coups": int(self.by_group.coups.sum())}


def following_shoes(provenance: Provenance) -> Ints:
    """By group, how many shoes are not the first of their chain."""
    length = chain_length(provenance.rules)
    shoes = provenance.group_sizes()
    for part in provenance.ranges:
        # The chains that begin inside the range are those from `start` up to `end`.
        start = (part.first_shoe + length - 1) // length
        end = (part.first_shoe + part.shoes + length - 1) // length
        for group in range(GROUPS):
            first_in_group = start + (group - start) % GROUPS
            shoes[group] -= len(range(first_in_group, end, GROUPS))
    return shoes
