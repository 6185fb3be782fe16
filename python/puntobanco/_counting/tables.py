"""The job behind `count`, and the tables that it fills. csrc/analysis/count.hpp explains them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .. import _core
from .._game.outcomes import SHAPE
from .._game.rules import Rules
from .._running.job import Job, one_by_one
from .._running.run import Setting, Source
from .._support.arrays import Ints
from .cuts import GROUPS, LEAD, slots_of

# By running count. The last axis is the coups, then their scaled payouts.
Planes: TypeAlias = dict[int, Ints]
# Planes of shape (slots, gaps, 2), and of shape (groups, slots, 2).
Tables: TypeAlias = tuple[Planes, Planes]


def gaps_of(rules: Rules) -> range:
    """How far a coup's deciding position can be ahead of the cards seen."""
    least, most = (rules.burn, rules.burn) if isinstance(rules.burn, int) else (1, 10)
    return range(least - 6, most - 3) if rules.last_coup.endswith("one_more") else range(least, most + 1)


def unseen_cards(rules: Rules) -> Ints:
    """By slot and gap."""
    seen: Ints = np.arange(slots_of(rules))[:, None] - LEAD - np.array(gaps_of(rules))
    return 52 * rules.decks - seen


@dataclass(frozen=True)
class Counting(Job[Tables]):
    source: Source
    tags: tuple[int, ...]
    payouts: tuple[int, ...]  # by cell, scaled

    seconds = 8.0  # the tables take a while to send
    in_order = False

    def perform(self, first: int, size: int, setting: Setting) -> Tables:
        if setting.engine == "reference":
            return self._by_reference(first, size, setting)
        return _core.count(self.source.deals, first, size, self.tags, self.payouts, setting)

    def _by_reference(self, first: int, size: int, setting: Setting) -> Tables:
        from ..reference import _studies

        rules, seed = self.source
        slots, gaps, payouts = slots_of(rules), gaps_of(rules), np.reshape(self.payouts, SHAPE)
        by_gap: Planes = defaultdict(lambda: np.zeros((slots, len(gaps), 2), np.int64))
        by_group: Planes = defaultdict(lambda: np.zeros((GROUPS, slots, 2), np.int64))
        for shoe in one_by_one(first, size, setting):
            for seen, deciding, coup in _studies.watch(rules, seed, shoe):
                running, entry = _studies.running_count(seen, self.tags), (1, payouts[*map(int, coup.outcome)])
                by_gap[running][deciding + LEAD, gaps.index(deciding - sum(seen))] += entry
                by_group[running][shoe % GROUPS, deciding + LEAD] += entry
        return dict(by_gap), dict(by_group)

    def merge(self, total: Tables, part: Tables) -> Tables:
        for ours, theirs in zip(total, part, strict=True):
            for running, plane in theirs.items():
                ours[running] = ours[running] + plane if running in ours else plane
        return total
