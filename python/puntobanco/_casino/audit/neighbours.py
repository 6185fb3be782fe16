"""Counts of neighbouring cards, and the test "neighbours": too many that lie together as they did in the shoe before.

Too few riffles leave no long runs, but they leave many pairs of cards side by side.
"""

from dataclasses import dataclass

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._support.arrays import Array, Floats

from .card_sequences import DEALS, HANDLINGS, Batch, CardSequences
from .checks import Tested


@dataclass(frozen=True)
class NeighbourCounts:
    """Counts of neighbours. `seen` and `expected` have a row for each way that was tried, and a column a shoe."""

    seen: Floats
    expected: Floats
    variance: Floats  # This is for each shoe. It is 0 for a shoe that is not counted.
    involves_the_shoe_before: bool


def excess_test(name: str, description: str, counts: NeighbourCounts, allowance: float) -> Tested:
    """Tests the way with the largest excess. An honest count may be above its expectation by the share `allowance`."""
    shoes = np.flatnonzero(counts.variance)
    seen = counts.seen[:, shoes]
    expected = counts.expected[:, shoes]
    variance = counts.variance[shoes]
    ways = len(seen)

    def shoes_behind(level: float) -> list[int]:
        p_values = _chance_of_excess((seen - expected).max(axis=0), variance, ways)
        outlying = shoes[p_values < level / len(shoes)]
        if counts.involves_the_shoe_before:
            outlying = np.union1d(outlying, outlying - 1)
        return [int(shoe) for shoe in outlying]

    seen_by_way = seen.sum(axis=1)
    expected_by_way = expected.sum(axis=1)
    worst = np.argmax(seen_by_way - expected_by_way)
    excess = seen_by_way[worst] - expected_by_way[worst] * (1 + allowance)
    p_value = float(_chance_of_excess(excess, variance.sum(), ways))
    test = AuditTest(name, float(seen_by_way[worst]), p_value, description)
    return Tested(test, {"neighbours": (round(seen_by_way[worst]), float(expected_by_way[worst]))}, shoes_behind)


def _chance_of_excess(excess: Array, variance: Array, ways: int) -> Array:
    """Returns the chance that one of so many counts is this far above its mean.

    Each is taken to be a Poisson count of that variance. The gamma distribution gives the Poisson tail, also for
    counts that are not whole numbers.
    """
    from scipy.stats import gamma

    tail = gamma.cdf(variance, (excess + variance).clip(min=1e-9))
    return np.asarray(-np.expm1(-ways * tail))


def neighbours_test(cards: CardSequences, allowance: float) -> Tested:
    """Each two cards that lie together count once for each time that two of the same kinds did in the shoe before.

    If only values are known, a ten counts a quarter. Otherwise the count would turn on how often tens lie together.
    """
    rarest = cards.chances.min()
    weight_of_kind = rarest / cards.chances
    weight_of_pair = np.outer(weight_of_kind, weight_of_kind).ravel()

    seen = np.zeros((len(HANDLINGS), len(cards.sizes)))
    expected = np.zeros_like(seen)
    for batch in cards.batches(overlap=1):
        after_the_first = slice(batch.shoes.start + 1, batch.shoes.stop)
        in_batch = _count_in_batch(batch, cards.sizes[batch.shoes], weight_of_pair)
        seen[:, after_the_first], expected[:, after_the_first] = in_batch

    pairs_compared = np.append(0, cards.neighbours_counted[1:] * cards.neighbours_counted[:-1])
    variance = pairs_compared * (cards.kind_count - 1) ** 2 * rarest**4
    counts = NeighbourCounts(seen, expected, variance, involves_the_shoe_before=True)
    return excess_test("neighbours", "cards that lie together as in the shoe before", counts, allowance)


def _count_in_batch(batch: Batch, sizes: Array, weight_of_pair: Floats) -> tuple[Floats, Floats]:
    """Returns the counts seen and expected, by handling, for each shoe of the batch but its first."""
    # These tables are indexed by the code of a run of two cards, which includes its shoe.
    is_within_a_shoe = batch.is_within_a_shoe(2)
    times_by_chance = _pairs_by_chance(batch)
    times_dealt = {}
    for deal in DEALS:
        times_dealt[deal] = np.bincount(batch.run_codes(deal, 2)[is_within_a_shoe], minlength=len(times_by_chance))

    # The pairs of each shoe but the last lie between two of these bounds.
    bounds = np.append(0, (sizes - 1).clip(min=0).cumsum())[:-1]

    def sum_by_shoe(by_pair: Array) -> Array:
        running_sums = np.append(0, by_pair.cumsum())
        return np.asarray(np.diff(running_sums[bounds]))

    seen = []
    expected = []
    for handling in HANDLINGS:
        picked_up = batch.run_codes(handling.pickup, 2, handling.is_reversed)[is_within_a_shoe]
        in_next_shoe = picked_up + batch.kind_count**2
        weights = weight_of_pair.take(picked_up % len(weight_of_pair)) if weight_of_pair.min() < 1 else 1
        seen.append(sum_by_shoe(weights * times_dealt[handling.deal].take(in_next_shoe)))
        expected.append(sum_by_shoe(weights * times_by_chance.take(in_next_shoe)))
    return np.array(seen, float), np.array(expected, float)


def _pairs_by_chance(batch: Batch) -> Floats:
    """Says how often two kinds lie together in each shoe, on average over all the orders of that shoe's cards.

    The result is indexed by the code of a run of two cards. It has zeros for one more shoe, since the last shoe's
    pairs are looked up in the next, as all are.
    """
    counts = np.pad(batch.counts_by_shoe_and_kind(), ((0, 1), (0, 0)))
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    pairs: Floats = (shares[:, :, None] * counts[:, None, :]).reshape(len(counts), -1)
    both_of_one_kind = slice(None, None, batch.kind_count + 1)
    pairs[:, both_of_one_kind] -= shares  # A card cannot follow itself.
    return pairs.ravel()
