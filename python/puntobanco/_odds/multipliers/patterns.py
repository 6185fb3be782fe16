"""The ordered draws of six cards, counted by how the coup ends and by which of the cards are identical.

Every card is as likely to be multiplied as any other. So the law of a coup's multipliers depends on its cards only
through their pattern: the groups of places that hold copies of one card.

Identical cards have one rank. So the draws are first split by which places share a rank, and then each group of those
is split by card. The ways of a pattern on some ranks are a product, with a factor for each rank.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import combinations, permutations, product
from operator import and_
from typing import TypeAlias

import numpy as np

from puntobanco._game.cards import NO_CARD
from puntobanco._odds.card_sets import CardSet, has_card
from puntobanco._odds.composition import CARDS_FOR_A_COUP
from puntobanco._odds.draws import Draws
from puntobanco._odds.listing import every_coup
from puntobanco._support.arrays import Array, Ints

Group: TypeAlias = tuple[int, ...]  # some places, ascending
Pattern: TypeAlias = tuple[Group, ...]  # groups that have each place once, in the order of their first places

EVERY_PLACE: Group = tuple(range(CARDS_FOR_A_COUP))
_RANKS = 13
_SUITS = 4
_MAX_AXES_AT_ONCE = 4  # A larger array of ways is made a part at a time, to save memory.


@cache
def patterns_of(places: Group) -> tuple[Pattern, ...]:
    """Every way to split some places into groups. Six places have 203."""
    if not places:
        return ((),)
    first, *others = places
    patterns = []
    for size in range(len(others) + 1):
        for companions in combinations(others, size):
            rest = tuple(place for place in others if place not in companions)
            patterns += [((first, *companions), *groups) for groups in patterns_of(rest)]
    return tuple(patterns)


def ways_by_pattern(ending_by_coup: Array, shoes: Sequence[Draws]) -> list[Counter[tuple[int, Pattern]]]:
    """For each shoe, the draws that give each ending with each pattern.

    Args:
        ending_by_coup: A small number for each row of `every_coup()`.
        shoes: Their suits must be known, and they share any condition that is given.
    """
    impossible = int(ending_by_coup.max()) + 1  # the ending of whatever is not to be counted
    endings = ending_by_coup.astype(np.min_scalar_type(impossible))
    condition = shoes[0].condition
    if condition is not None:
        endings[~condition] = impossible
    ending_by_ranks = _by_six_ranks(endings)

    factors_by_shoe = [_RankFactors(draws) for draws in shoes]
    found: list[Counter[tuple[int, Pattern]]] = [Counter() for _ in shoes]
    for rank_groups in patterns_of(EVERY_PLACE):
        ending_by_group_ranks = _by_ranks_of_groups(ending_by_ranks, rank_groups, impossible)
        for splits in product(*map(patterns_of, rank_groups)):
            pattern = tuple(sorted(group for split in splits for group in split))
            for factors, ways in zip(factors_by_shoe, found, strict=True):
                by_ending = _summed_by_ending(
                    ending_by_group_ranks, [factors.of(split) for split in splits], impossible
                )
                ways.update({(ending, pattern): count for ending, count in by_ending})
    return found


def _by_six_ranks(by_coup: Array) -> Array:
    """From a value for each row of `every_coup()`, to an array that has an axis of 13 ranks for each place.

    The rows are in the order of their ranks by place. A short coup stands for all the ranks that could follow it.
    """
    hands = every_coup().hands
    unused_places = (hands[:, 2] == NO_CARD).astype(np.int64) + (hands[:, 5] == NO_CARD)
    return np.repeat(by_coup, _RANKS**unused_places).reshape((_RANKS,) * CARDS_FOR_A_COUP)


def _by_ranks_of_groups(ending_by_ranks: Array, groups: Pattern, impossible: int) -> Array:
    """The endings with an axis for the rank of each group. It is `impossible` for two groups to have one rank."""
    axis_of_place = {place: axis for axis, group in enumerate(groups) for place in group}
    axes = list(range(len(groups)))
    endings = np.einsum(ending_by_ranks, [axis_of_place[place] for place in EVERY_PLACE], axes).copy()
    ranks = np.indices(endings.shape, sparse=True)
    for one, other in combinations(ranks, 2):
        np.copyto(endings, impossible, where=one == other)
    return np.asarray(endings)


def _summed_by_ending(endings: Array, factors: list[Ints], impossible: int) -> Iterator[tuple[int, int]]:
    """Each ending that can occur, with its ways. An entry's ways are the product of a factor from each axis.

    No count is above 624**6, so 64 bits hold it. The sum for `impossible` may overflow, and is dropped.
    """
    if not all(factor.any() for factor in factors):
        return
    totals = np.zeros(impossible + 1, np.int64)
    first, *others = factors
    ways_of_the_others = reduce(np.multiply.outer, others, np.ones(1, np.int64)).ravel()
    if len(factors) <= _MAX_AXES_AT_ONCE:
        np.add.at(totals, endings.ravel(), np.multiply.outer(first, ways_of_the_others).ravel())
    else:
        for rank in range(_RANKS):
            np.add.at(totals, endings[rank].ravel(), first[rank] * ways_of_the_others)
    for ending in np.flatnonzero(totals[:impossible]).tolist():
        yield ending, int(totals[ending])


class _RankFactors:
    """The ways in which a shoe can fill some places with cards of one rank."""

    def __init__(self, draws: Draws) -> None:
        self._copies = draws.shoe.card_counts
        self._allowed = draws.places
        self._known: dict[tuple[tuple[int, CardSet], ...], Ints] = {}

    def of(self, groups: Pattern) -> Ints:
        """For each rank: the ways in which each group holds copies of one card, and no two groups the same card."""
        demands = tuple(sorted((len(group), self._allowed_in(group)) for group in groups))
        if demands not in self._known:
            by_group = [self._ways_by_card(size, allowed) for size, allowed in demands]
            ways = np.zeros(_RANKS, np.int64)
            for suits in permutations(range(_SUITS), len(groups)):
                ways += math.prod(by_card[:, suit] for by_card, suit in zip(by_group, suits, strict=True))
            self._known[demands] = ways
        return self._known[demands]

    def _allowed_in(self, group: Group) -> CardSet:
        return reduce(and_, (self._allowed[place] for place in group))

    def _ways_by_card(self, size: int, allowed: CardSet) -> Ints:
        """The ordered draws of so many copies of each card, by rank and suit."""
        ways = [math.perm(copies, size) if has_card(allowed, code) else 0 for code, copies in enumerate(self._copies)]
        return np.array(ways, np.int64).reshape(_RANKS, _SUITS)
