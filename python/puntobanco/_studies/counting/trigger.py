"""The best trigger for a count, chosen by exact expectations on shoes of its own.

The choice owes nothing to any study's results, so the win that a study shows at it is not flattered by luck.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from puntobanco._odds.payoff import EngineForm
from puntobanco._run.engines import GROUPS
from puntobanco._run.options import local_workers
from puntobanco._run.stream import stream
from puntobanco._support.arrays import Floats, Ints
from puntobanco._support.statistics.estimate import clearly_positive
from puntobanco._support.statistics.estimator import Batches, ratio

SHOES_FOR_A_UNIT = 1000  # a count that does not clearly gain one unit in so many shoes is said not to win
_SEED = 0
_FIRST_SHOE = 2**62  # far from the shoes that a run is likely to cover
_SHOES_AT_ONCE = 2**11
_MIN_SHOES = 2**12
_MAX_SHOES = 2**14


@lru_cache(maxsize=64)
def choose_trigger(payoff: EngineForm, tags: tuple[int, ...]) -> int | None:
    """The whole true count from which one unit on every coup is expected to win most, or None if no count wins.

    It holds for any rules that differ from the payoff's only in a procedure which leaves each shoe uniform.
    """
    rules = replace(payoff.rules, shuffle=None)
    workers = local_workers()
    by_rank = payoff.averaged_over_suits()  # which is all of a bet that a count can follow

    # These have an entry for each coup so far. More shoes are dealt only while the best trigger may not win.
    true_counts = np.zeros(0, np.int64)
    groups = np.zeros(0, np.int64)
    expectations = np.zeros(0)
    chunks = stream(_MAX_SHOES, rules, seed=_SEED, first_shoe=_FIRST_SHOE, chunk_shoes=_SHOES_AT_ONCE)
    for number, coups in enumerate(chunks, start=1):
        unseen = np.ascontiguousarray(coups.unseen, np.int64)
        running_counts = (4 * rules.decks - unseen) @ tags
        true_counts = np.append(true_counts, 52 * running_counts // unseen.sum(axis=1))
        groups = np.append(groups, (coups.shoe % GROUPS).astype(np.int64))
        expectations = np.append(expectations, by_rank.expectations(unseen, workers))

        shoes = number * _SHOES_AT_ONCE
        if shoes >= _MIN_SHOES:
            trigger = _most_winning(true_counts, expectations)
            bet_on = true_counts >= trigger
            if _wins_clearly(expectations[bet_on], groups[bet_on], shoes):
                return trigger
    return None


def _most_winning(true_counts: Ints, expectations: Floats) -> int:
    """The trigger whose coups have the greatest sum of expectations."""
    highest = int(true_counts.max())
    won_from_the_top = np.bincount(highest - true_counts, expectations).cumsum()
    return highest - int(won_from_the_top.argmax())


def _wins_clearly(expectations: Floats, groups: Ints, shoes: int) -> bool:
    """Whether the bets beat a unit in `SHOES_FOR_A_UNIT` shoes. The arrays have an entry for each coup bet on."""
    shoes_in_a_group = np.full(GROUPS, shoes // GROUPS)
    surplus = np.bincount(groups, expectations, GROUPS) - shoes_in_a_group / SHOES_FOR_A_UNIT
    return clearly_positive(ratio(Batches.of(surplus, shoes_in_a_group, bets=np.bincount(groups))))
