"""The best trigger for a count, chosen by exact expectations on shoes of its own.

The choice owes nothing to any study's results, so the win that a study shows at it is not flattered by luck.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from puntobanco._odds.payoff import Payoff
from puntobanco._run.deal import stream
from puntobanco._run.engines import GROUPS
from puntobanco._run.options import local_workers
from puntobanco._support.arrays import Floats, Ints
from puntobanco._support.statistics.estimate import clearly_positive
from puntobanco._support.statistics.estimator import Batches, ratio

SHOES_FOR_A_UNIT = 1000  # a count that does not clearly gain one unit in so many shoes is said not to win
_SEED, _FIRST_SHOE = 0, 2**62  # far from the shoes that a run is likely to cover
_SHOES_AT_ONCE, _MOST_SHOES = 2**11, 2**14
_LEAST_SHOES = 2**12


@lru_cache(maxsize=64)
def choose_trigger(payoff: Payoff, tags: tuple[int, ...]) -> int | None:
    """The whole true count from which one unit on every coup is expected to win most, or None if no count wins.

    It holds for any rules that differ from the payoff's only in a procedure which leaves each shoe uniform.
    """
    rules, workers = replace(payoff.rules, shuffle=None), local_workers()
    by_rank = _averaged_over_suits(payoff) if payoff.domain == "suited opening" else payoff
    polynomial = by_rank.polynomial(workers.backend)

    true_counts, groups, expectations = np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0)
    chunks = stream(_MOST_SHOES, rules, seed=_SEED, first_shoe=_FIRST_SHOE, chunk_shoes=_SHOES_AT_ONCE)
    for number, coups in enumerate(chunks, start=1):
        unseen = np.ascontiguousarray(coups.unseen, np.int64)
        running_counts = (4 * rules.decks - unseen) @ tags
        expected = workers.backend.expectations(polynomial, unseen, workers) / float(by_rank.scale)
        true_counts = np.append(true_counts, 52 * running_counts // unseen.sum(axis=1))
        groups = np.append(groups, (coups.shoe % GROUPS).astype(np.int64))
        expectations = np.append(expectations, expected)

        shoes = number * _SHOES_AT_ONCE
        if shoes >= _LEAST_SHOES:
            trigger = _most_winning(true_counts, expectations)
            bet_on = true_counts >= trigger
            if _wins_clearly(expectations[bet_on], groups[bet_on], shoes):
                return trigger
    return None


def _most_winning(true_counts: Ints, expectations: Floats) -> int:
    highest = int(true_counts.max())
    won_from_the_top = np.bincount(highest - true_counts, expectations).cumsum()
    return highest - int(won_from_the_top.argmax())


def _wins_clearly(expectations: Floats, groups: Ints, shoes: int) -> bool:
    """Given the expectation and the group of each coup that is bet on."""
    shoes_in_a_group = np.full(GROUPS, shoes // GROUPS)
    surplus = np.bincount(groups, expectations, GROUPS) - shoes_in_a_group / SHOES_FOR_A_UNIT
    return clearly_positive(ratio(Batches.of(surplus, shoes_in_a_group, bets=np.bincount(groups))))


def _averaged_over_suits(payoff: Payoff) -> Payoff:
    """What a bet on the opening's suits pays on average for each four ranks, which is all that a count can follow."""
    cards, decks = np.arange(52), payoff.rules.decks
    second, third, fourth = np.ix_(cards, cards, cards)
    payouts, kinds = np.array(payoff.floats), payoff.kinds.reshape((52,) * 4)
    paid, ways = np.zeros((2, 13, 13, 13, 13))
    for first in cards:
        # Each card is drawn from the copies of it that the earlier ones have left.
        draws = (
            (decks - (second == first))
            * (decks - (third == first) - (third == second))
            * (decks - (fourth == first) - (fourth == second) - (fourth == third))
        )
        ways[first // 4] += draws.reshape((13, 4) * 3).sum(axis=(1, 3, 5))
        paid[first // 4] += (draws * payouts[kinds[first]]).reshape((13, 4) * 3).sum(axis=(1, 3, 5))
    means, kinds = np.unique((paid / ways).ravel(), return_inverse=True)
    packed_kinds = kinds.astype(np.min_scalar_type(len(means))).tobytes()
    return Payoff(payoff.rules, "opening", tuple(means.tolist()), packed_kinds)
