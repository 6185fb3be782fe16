"""A counting run's two tables, and the sums over the cells that a counter bets on. slots.py explains slots and gaps.

The table by gap gives each cell's true count exactly, and so the figures. The table by group gives their error bars.
One table by both would be too large.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from puntobanco._game.rules import Rules
from puntobanco._run.engines import GROUPS
from puntobanco._support.arrays import Floats, Ints

from .slots import slots_of, unseen_cards

# An array for each running count, as csrc/analysis/count.hpp has them. Its last axis is COUPS, then WON.
Planes: TypeAlias = dict[int, Ints]
COUPS = 0
WON = 1  # by one unit on each of those coups, times the study's scale

# It is given a running count, and returns a label for each slot and gap. The cells with one label make one play.
Labeller: TypeAlias = Callable[[int], Ints]
NO_BET = -(2**40)  # the label of a cell that is not bet on


@dataclass
class LabelSums:
    """The bets made on the cells that have one label, and their scaled payouts."""

    bets: int = 0
    won: int = 0
    by_group: Floats = field(default_factory=lambda: np.zeros((GROUPS, 2)))  # the same two sums
    hidden_variance: float = 0  # of the number of bets, which was lost by sharing them out between the groups


@dataclass(frozen=True, eq=False)
class CountTables:
    by_gap: Planes  # each of shape (slots, gaps, 2)
    by_group: Planes  # each of shape (groups, slots, 2)

    def __add__(self, other: "CountTables") -> "CountTables":
        return CountTables(_added(self.by_gap, other.by_gap), _added(self.by_group, other.by_group))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, CountTables):
            return NotImplemented
        return _equal(self.by_gap, other.by_gap) and _equal(self.by_group, other.by_group)

    @property
    def coups(self) -> int:
        return sum(int(plane[..., COUPS].sum()) for plane in self.by_gap.values())

    def coups_by_group(self, rules: Rules) -> Ints:
        """It counts only the coups that these rules deal, which may have a shallower cut than the run."""
        coups = np.zeros(GROUPS, np.int64)
        for plane in self.by_group.values():
            coups += plane[:, : slots_of(rules), COUPS].sum(axis=1)
        return coups

    def coups_by_true_count(self, rules: Rules) -> dict[int, int]:
        """For each floored true count that occurred, in ascending order."""
        true_counts_for = floored_true_count(rules)
        coups: dict[int, int] = defaultdict(int)
        for running_count, plane in self.by_gap.items():
            occurred = plane[..., COUPS] > 0
            true_counts, rows = np.unique(true_counts_for(running_count)[occurred], return_inverse=True)
            sums = _summed_into_rows(plane[occurred], rows, len(true_counts))
            for true_count, times in zip(true_counts.tolist(), sums[:, COUPS].tolist(), strict=True):
                coups[true_count] += times
        return dict(sorted(coups.items()))

    def sums_by_label(self, rules: Rules, labels_for: Labeller, always: Sequence[int] = ()) -> dict[int, LabelSums]:
        """For each label that occurs or is `always` wanted, in ascending order."""
        slots = slots_of(rules)
        found = defaultdict(LabelSums, {label: LabelSums() for label in always})
        for running_count in sorted(self.by_gap):
            by_gap = self.by_gap[running_count][:slots]
            by_group = self.by_group[running_count][:, :slots]
            _add_one_running_count(found, labels_for(running_count), by_gap, by_group)
        return {label: found[label] for label in sorted(found)}


def _add_one_running_count(found: defaultdict[int, LabelSums], labels: Ints, by_gap: Ints, by_group: Ints) -> None:
    """Adds one running count's cells to the sums of their labels.

    The totals come from the exact table. The table by group lacks the gap, and so the exact number of unseen cards.
    Each of its slots counts by the share of that slot's coups that have the label.
    """
    bet_on = (by_gap[..., COUPS] > 0) & (labels != NO_BET)
    if not bet_on.any():
        return
    cells = by_gap[bet_on]
    slot_of_cell, _ = bet_on.nonzero()
    present, row_of_cell = np.unique(labels[bet_on], return_inverse=True)
    exact = _summed_into_rows(cells, row_of_cell, len(present)).tolist()

    bets = np.zeros((len(present), len(by_gap)))  # by label and slot
    np.add.at(bets, (row_of_cell, slot_of_cell), cells[:, COUPS])
    share = bets / np.maximum(by_gap[..., COUPS].sum(axis=1), 1)
    shared_out = share @ by_group.astype(np.float64)  # by group, label and sum
    for row, label in enumerate(present.tolist()):
        sums = found[label]
        sums.bets += exact[row][COUPS]
        sums.won += exact[row][WON]
        sums.by_group += shared_out[:, row]
        sums.hidden_variance += float((bets[row] * (1 - share[row])).sum())  # that of a binomial, for each slot


def floored_true_count(rules: Rules) -> Labeller:
    """Labels each cell with its true count, rounded down."""
    unseen = np.maximum(unseen_cards(rules), 1)
    return lambda running_count: 52 * running_count // unseen


def _summed_into_rows(cells: Ints, row_of_cell: Ints, rows: int) -> Ints:
    sums = np.zeros((rows, 2), np.int64)
    np.add.at(sums, row_of_cell, cells)
    return sums


def _added(ours: Planes, theirs: Planes) -> Planes:
    sums = dict(ours)
    for running_count, plane in theirs.items():
        sums[running_count] = ours[running_count] + plane if running_count in ours else plane
    return sums


def _equal(ours: Planes, theirs: Planes) -> bool:
    return ours.keys() == theirs.keys() and all(np.array_equal(ours[count], theirs[count]) for count in ours)
