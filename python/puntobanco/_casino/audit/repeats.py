"""The test "repeated shoes": the longest run of results that two shoes share, and the chance of so long a one.

Two things are sought: an opening, with which both shoes start, and a stretch, which may lie anywhere in either. Long
matches are rare, so the number of them in honest shoes is taken to be Poisson.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from itertools import pairwise

import numpy as np

from puntobanco._casino.verdict import AuditTest
from puntobanco._support.arrays import Array

from .checks import Check, Tested, Untested

# This large odd number is the base of a polynomial hash, modulo 2⁶⁴.
_HASH_BASE = 0x9E3779B97F4A7C15
# A length that honest shoes are expected to share more often than this is all but sure to be found.
_EXPECTED_IF_SURE_TO_OCCUR = 100


def repeated_shoes_test(results: list[str], winners: Array, chances: Array) -> Check:
    """`results` has each shoe's letters, and `winners` has the same coups as numbers, whose `chances` are given.

    An opening is sought apart from a stretch, since a shorter one is telling. The p-value allows for the two looks.
    """
    if _shoes_with_coups(results) < 2:
        return Untested("repeated shoes", "there is only one shoe")
    match_chance = float((chances**2).sum())
    searches = [_SharedOpening(results, match_chance), _SharedStretch(results, winners, match_chance)]

    rarer = min(searches, key=lambda search: search.expected_of_longest())
    p_value = -math.expm1(-len(searches) * rarer.expected_of_longest())
    test = AuditTest("repeated shoes", float(rarer.longest), p_value, f"the longest {rarer.noun} that two shoes share")

    counts = {}
    for search in searches:
        if search.longest:
            counts[f"same {search.noun} of {search.longest}"] = (search.times_seen(), search.expected_of_longest())

    def shoes_behind(level: float) -> list[int]:
        most_expected = -math.log1p(-level) / len(searches)
        shoes: set[int] = set()
        for search in searches:
            if search.expected_of_longest() <= most_expected:
                shoes |= search.shoes_sharing(search.shortest_rare(most_expected, up_to=search.longest))
        return sorted(shoes)

    return Tested(test, counts, shoes_behind)


def _shoes_with_coups(results: list[str]) -> int:
    return sum(1 for shoe in results if shoe)


class _Search(ABC):
    """A search for the longest match of one kind between two shoes."""

    noun: str
    longest: int

    @abstractmethod
    def expected(self, length: int) -> float:
        """Returns the expected number of matches of at least this length, in honest shoes."""

    @abstractmethod
    def times_seen(self) -> int:
        """Returns the number of pairs of places at which the longest match was found."""

    @abstractmethod
    def shoes_sharing(self, length: int) -> set[int]:
        """Returns the indices of the shoes that have a match of at least this length."""

    def expected_of_longest(self) -> float:
        return self.expected(self.longest) if self.longest else math.inf

    def shortest_rare(self, most_expected: float, up_to: int) -> int:
        """Returns the shortest length that is expected at most so often, or `up_to` if no shorter one is."""
        for length in range(1, up_to):
            if self.expected(length) <= most_expected:
                return length
        return up_to


class _SharedOpening(_Search):
    """Once the shoes are sorted, each shares its longest opening with one of its two neighbours."""

    noun = "opening"

    def __init__(self, results: list[str], match_chance: float) -> None:
        """`match_chance` is the chance that two coups have the same winner."""
        self._results = results
        self._match_chance = match_chance
        self._pairs_of_shoes = math.comb(_shoes_with_coups(results), 2)
        in_order = sorted(range(len(results)), key=results.__getitem__)
        self._neighbours = list(pairwise(in_order))
        self._lengths = [_common_prefix_length(results[one], results[other]) for one, other in self._neighbours]
        self.longest = max(self._lengths)

    def expected(self, length: int) -> float:
        """Short shoes count too, since a log may stop because of its results, as when a bettor leaves on a win."""
        return self._pairs_of_shoes * self._match_chance**length

    def times_seen(self) -> int:
        openings = Counter(shoe[: self.longest] for shoe in self._results if len(shoe) >= self.longest)
        return sum(math.comb(copies, 2) for copies in openings.values())

    def shoes_sharing(self, length: int) -> set[int]:
        shoes: set[int] = set()
        for pair, shared in zip(self._neighbours, self._lengths, strict=True):
            if shared >= length:
                shoes.update(pair)
        return shoes


def _common_prefix_length(first: str, second: str) -> int:
    for place, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return place
    return min(len(first), len(second))


class _SharedStretch(_Search):
    """Stretches are compared by their hashes, as in the Rabin–Karp search. A stretch is named by its first row."""

    noun = "stretch"

    def __init__(self, results: list[str], winners: Array, match_chance: float) -> None:
        """`match_chance` is the chance that two coups have the same winner."""
        self._match_chance = match_chance
        self._bounds = np.cumsum([0, *map(len, results)])
        self._shoe_lengths = np.diff(self._bounds)
        self._every_row = np.arange(len(winners))
        self._coups_to_end_of_shoe = np.repeat(self._bounds[1:], self._shoe_lengths) - self._every_row
        self._powers = np.cumprod(np.full(len(winners), _HASH_BASE, np.uint64))
        self._prefix_hashes = np.append(np.uint64(0), np.cumsum(self._powers * (winners + np.uint8(1))))
        self.longest, self._starts_of_longest = self._find_longest()

    def expected(self, length: int) -> float:
        """A longer match holds several of this length, so one counts only where the coups before it differ.

        A log may stop because of its results. So a stretch may start at any coup from which it would have been seen
        whole, had that shoe gone on as long as the longest.
        """
        starts = np.minimum(self._shoe_lengths, max(self._shoe_lengths.max() - length + 1, 0)).astype(float)
        pairs = _pairs_from_different_shoes(starts)
        pairs_with_a_coup_before = _pairs_from_different_shoes((starts - 1).clip(min=0))
        return float(self._match_chance**length * (pairs - self._match_chance * pairs_with_a_coup_before))

    def times_seen(self) -> int:
        _, copies = np.unique(self._hashes(self._starts_of_longest, self.longest), return_counts=True)
        return int((copies * (copies - 1)).sum() // 2)

    def shoes_sharing(self, length: int) -> set[int]:
        return set(self._shoe_of(self._matched(self._every_row, length)).tolist())

    def _find_longest(self) -> tuple[int, Array]:
        """Bisects the length, and returns it with the starts of the stretches that reach it.

        The first length tried is one that is all but sure to be found. That pass leaves only a few starts to follow.
        """
        at_least = 0
        at_most = int(np.sort(self._shoe_lengths)[-2])
        starts = self._every_row
        length = max(self.shortest_rare(_EXPECTED_IF_SURE_TO_OCCUR, up_to=at_most) - 1, 1)
        while at_least < at_most:
            matched = self._matched(starts, length)
            if len(matched):
                at_least = length
                starts = matched
            else:
                at_most = length - 1
            length = (at_least + at_most + 1) // 2
        return at_least, starts

    def _matched(self, starts: Array, length: int) -> Array:
        """Keeps those starts whose stretch of this length is also that of a start in another shoe."""
        starts = starts[self._coups_to_end_of_shoe[starts] >= length]
        hashes = self._hashes(starts, length)
        in_order = np.sort(hashes)
        repeated_hashes = np.unique(in_order[1:][in_order[1:] == in_order[:-1]])
        if not len(repeated_hashes):
            return np.zeros(0, np.int64)

        # Stretches with the same hash make a group. Those whose hash comes only once are dropped.
        group = repeated_hashes.searchsorted(hashes).clip(max=len(repeated_hashes) - 1)
        is_repeated = repeated_hashes[group] == hashes
        starts = starts[is_repeated]
        group = group[is_repeated]

        # A group spans several shoes if, given any one of its shoes, some member is in another.
        shoe = self._shoe_of(starts)
        one_shoe_of_group = np.zeros(len(repeated_hashes), np.int64)
        one_shoe_of_group[group] = shoe
        groups_in_several_shoes = group[shoe != one_shoe_of_group[group]]
        return np.asarray(starts[np.isin(group, groups_in_several_shoes)])

    def _hashes(self, starts: Array, length: int) -> Array:
        """The last factor raises every polynomial to one degree, so that a hash does not depend on its start."""
        polynomials = self._prefix_hashes[starts + length] - self._prefix_hashes[starts]
        return np.asarray(polynomials * self._powers[::-1][starts])

    def _shoe_of(self, rows: Array) -> Array:
        return np.asarray(self._bounds.searchsorted(rows, "right") - 1)


def _pairs_from_different_shoes(places_by_shoe: Array) -> float:
    return float((places_by_shoe.sum() ** 2 - (places_by_shoe**2).sum()) / 2)
