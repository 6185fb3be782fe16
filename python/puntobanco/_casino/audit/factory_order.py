"""The test "factory order": cards that run from ace to king, or back, as they do in a new pack.

A pack that was never shuffled has a long run, and one that was barely shuffled has many short ones. So the test looks
at both the longest run and the number of neighbours.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from puntobanco._casino.recorded_arrays import DECK
from puntobanco._casino.verdict import corrected
from puntobanco._support.arrays import Array, Flags, Floats

from .card_sequences import DEALS, Batch, CardSequences
from .checks import Tested
from .neighbours import NeighbourCounts, excess_test
from .runs import Run, longest_chains, longest_run_test, shortest_worth_seeking

_NAME = "factory order"
# A new deck runs from ace to king in one suit after another. A card's code is 4 × rank + suit.
_NEW_DECK = np.arange(DECK).reshape(13, 4).T.ravel()
# Each way is a deal, and whether the pack is reversed.
_WAYS = list(product(DEALS, (False, True)))


def factory_order_test(as_written: CardSequences, unsorted: CardSequences, allowance: float) -> Tested:
    """Runs are sought in the cards `as_written`, and neighbours are counted in the `unsorted` ones.

    The two are the same object unless the hands were written sorted.
    """
    run, neighbours = _run_and_neighbours(as_written, allowance)
    if unsorted is not as_written:
        _, neighbours = _run_and_neighbours(unsorted, allowance)

    def shoes_behind(level: float) -> list[int]:
        return sorted({*run.shoes_behind(level / 2), *neighbours.shoes_behind(level / 2)})

    def coups_behind(level: float) -> list[str]:
        return run.coups_behind(level / 2)

    rarer = min(run.test, neighbours.test, key=lambda test: test.p_value)
    test = rarer._replace(p_value=corrected(rarer.p_value, 2))
    return Tested(test, run.counts | neighbours.counts, shoes_behind, coups_behind)


def _run_and_neighbours(cards: CardSequences, allowance: float) -> tuple[Tested, Tested]:
    """Makes both tests in one pass over the cards."""
    follows = _succession_in_a_new_pack(cards)
    expected_runs = partial(_expected_runs, cards, follows)
    shortest = shortest_worth_seeking(expected_runs)

    runs: list[Run] = []
    seen = np.zeros((len(_WAYS), len(cards.sizes)))
    expected = np.zeros_like(seen)
    for batch in cards.batches(overlap=0):
        expected[:, batch.shoes] = _expected_neighbours(batch, follows, cards.sizes[batch.shoes])
        for way, (deal, is_reversed) in enumerate(_WAYS):
            places = _places_followed_in_order(batch, deal, follows.T if is_reversed else follows)
            seen[way, batch.shoes] = np.bincount(batch.shoe[places], minlength=batch.shoe_count)
            runs += _longest_runs(batch, places, shortest, is_reversed)

    variance = cards.neighbours_counted * _variance_of_one_pair(cards.chances, follows)
    counts = NeighbourCounts(seen, expected, variance, involves_the_shoe_before=False)
    return (
        longest_run_test(_NAME, "the longest run of cards as in a new pack", cards.records, runs, expected_runs),
        excess_test(_NAME, "cards that lie together as in a new pack", counts, allowance),
    )


def _succession_in_a_new_pack(cards: CardSequences) -> Flags:
    """Returns a matrix that says, at [a, b], whether a card of kind b follows one of kind a in a new pack."""
    kinds = cards.kind_of[_NEW_DECK]
    follows = np.zeros((cards.kind_count, cards.kind_count), bool)
    follows[kinds, np.roll(kinds, -1)] = True
    return follows


def _places_followed_in_order(batch: Batch, deal: str, follows: Flags) -> Array:
    """Returns the places whose next card, in the same shoe, is one that `follows` allows."""
    kinds = batch.kinds[deal]
    is_in_order = follows.take(batch.kind_count * kinds[:-1] + kinds[1:])
    return np.flatnonzero(is_in_order & batch.is_within_a_shoe(2))


def _longest_runs(batch: Batch, places: Array, shortest: int, is_reversed: bool) -> Iterator[Run]:
    """Yields each shoe's longest run, unless it is too short. A chain of n of these places is a run of n + 1 cards."""
    for first, last in longest_chains(batch.shoe[places], places):
        length = last - first + 2
        if length >= shortest:
            shoe = batch.shoes.start + int(batch.shoe[places[first]])
            rows = batch.row[[places[first], places[last] + 1]]
            yield Run(length, shoe, rows, rows_before=None, is_reversed=is_reversed)


def _expected_runs(cards: CardSequences, follows: Flags, length: int) -> float:
    """A run of n cards holds one more stretch of this length than of the next. So the difference counts each once."""
    runs = _expected_stretches(cards, follows, length) - _expected_stretches(cards, follows, length + 1)
    return len(_WAYS) * runs * cards.allowance_for_sorting(length)


def _expected_stretches(cards: CardSequences, follows: Flags, length: int) -> float:
    """Returns the expected number of places from which so many cards are in order."""
    chance = (cards.chances @ np.linalg.matrix_power(follows * cards.chances, length - 1)).sum()
    return float(chance * (cards.sizes - length + 1).clip(min=0).sum())


def _expected_neighbours(batch: Batch, follows: Flags, sizes: Array) -> Floats:
    """Returns each shoe's number of neighbours in order, on average over all the orders of that shoe's cards."""
    counts = batch.counts_by_shoe_and_kind()
    cards_it_could_follow = counts @ follows - follows.diagonal()  # A card cannot follow itself.
    return np.asarray((counts * cards_it_could_follow).sum(axis=1) / sizes.clip(min=1))


def _variance_of_one_pair(chances: Floats, follows: Flags) -> float:
    """Returns what each pair of neighbours adds to the variance of the count, given which cards the shoe holds.

    Those cards fix the part that is due to either card alone, so the matrix is centred by its rows and its columns.
    """
    centred = follows - (follows @ chances)[:, None] - chances @ follows + chances @ follows @ chances
    return float(chances @ centred**2 @ chances)
