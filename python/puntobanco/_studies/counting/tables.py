"""A counting run's two tables, and the sums over the cells that a counter bets on."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from puntobanco._game.rules import Rules
from puntobanco._run.engines import GROUPS, LEAD
from puntobanco._support.arrays import Floats, Ints

from .play import slots_of

# By running count, as csrc/analysis/count.hpp has them. The last axis is the coups, then their scaled payouts.
Planes: TypeAlias = dict[int, Ints]
# Given a running count, a label for each slot and gap.
Labeller: TypeAlias = Callable[[int], Ints]

NO_BET = -(2**40)  # the label of a cell that is not bet on


@dataclass
class Sums:
    """The bets made on the cells that have one label, and their scaled payouts."""

    bets: int = 0
    won: int = 0
    by_group: Floats = field(default_factory=lambda: np.zeros((GROUPS, 2)))  # the same two sums
    shared: float = 0  # the variance in the number of bets that was lost by sharing them out between groups


class Tables(NamedTuple):
    by_gap: Planes  # each of shape (slots, gaps, 2)
    by_group: Planes  # each of shape (groups, slots, 2)

    def plus(self, other: "Tables") -> "Tables":
        return Tables(_added(self.by_gap, other.by_gap), _added(self.by_group, other.by_group))

    def equals(self, other: "Tables") -> bool:
        return _equal(self.by_gap, other.by_gap) and _equal(self.by_group, other.by_group)

    def coups_by_group(self, rules: Rules) -> Ints:
        """Of those that these rules deal."""
        coups = np.zeros(GROUPS, np.int64)
        for plane in self.by_group.values():
            coups += plane[:, : slots_of(rules), 0].sum(axis=1)
        return coups

    def coups_by_true_count(self, rules: Rules) -> dict[int, int]:
        """For each floored true count that occurred, in ascending order."""
        coups, true_counts_for = defaultdict[int, int](int), floored_true_count(rules)
        for running, plane in self.by_gap.items():
            occurs = plane[..., 0] > 0
            for true_count, (count, _) in _sums_by_label(true_counts_for(running)[occurs], plane[occurs]).items():
                coups[true_count] += count
        return dict(sorted(coups.items()))

    def sums(self, rules: Rules, labels_for: Labeller, always: Sequence[int] = ()) -> dict[int, Sums]:
        """For each label that occurs or is `always` wanted, in ascending order.

        The totals come from the exact table. The table by group lacks the gap, and so the exact number of unseen
        cards: each of its cells counts by the share of that cell's coups that are bet on.
        """
        slots = slots_of(rules)
        found = defaultdict(Sums, {label: Sums() for label in always})
        for running in sorted(self.by_gap):
            plane, groups = self.by_gap[running][:slots], self.by_group[running][:, :slots]
            labels = labels_for(running)
            chosen = (plane[..., 0] > 0) & (labels != NO_BET)
            if not chosen.any():
                continue
            present, row = np.unique(labels[chosen], return_inverse=True)
            bets = np.zeros((len(present), slots))
            np.add.at(bets, (row, chosen.nonzero()[0]), plane[chosen][:, 0])
            share = bets / np.maximum(plane[..., 0].sum(axis=1), 1)
            shared_out = share @ groups.astype(np.float64)  # by group, label, and bets or payouts
            for index, (label, (count, won)) in enumerate(_sums_by_label(labels[chosen], plane[chosen]).items()):
                sums = found[label]
                sums.bets += count
                sums.won += won
                sums.by_group += shared_out[:, index]
                sums.shared += float((bets[index] * (1 - share[index])).sum())
        return {label: found[label] for label in sorted(found)}


def unseen_cards(rules: Rules) -> Ints:
    """By slot and gap, which is how far a coup's deciding position is ahead of the cards seen."""
    least, most = (rules.burn, rules.burn) if isinstance(rules.burn, int) else (1, 10)
    gaps = np.arange(least - 6, most - 3) if rules.last_coup.endswith("one_more") else np.arange(least, most + 1)
    return 52 * rules.decks - (np.arange(slots_of(rules))[:, None] - LEAD - gaps)


def floored_true_count(rules: Rules) -> Labeller:
    unseen = np.maximum(unseen_cards(rules), 1)
    return lambda running: 52 * running // unseen


def _sums_by_label(labels: Ints, cells: Ints) -> dict[int, list[int]]:
    """The coups and payouts of each label, in ascending order of label."""
    present, row = np.unique(labels, return_inverse=True)
    sums = np.zeros((len(present), 2), np.int64)
    np.add.at(sums, row, cells)
    return dict(zip(present.tolist(), sums.tolist(), strict=True))


def _added(ours: Planes, theirs: Planes) -> Planes:
    return ours | theirs | {running: ours[running] + theirs[running] for running in ours.keys() & theirs.keys()}


def _equal(ours: Planes, theirs: Planes) -> bool:
    return ours.keys() == theirs.keys() and all(np.array_equal(ours[running], theirs[running]) for running in ours)
