"""The longest stretches of results that two shoes share, and the chance of so long a one."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from puntobanco._support.arrays import Array


class Repeat(NamedTuple):
    length: int
    pairs: int  # of places that share so much
    expected: float  # of honest shoes
    sharing: Callable[[float], list[int]]  # the shoes that share a stretch expected fewer times than that


def shared_opening(results: list[str], alike: float) -> Repeat:
    """`alike` is the chance that two coups have the same winner."""
    shoes = sum(map(bool, results))
    neighbours = list(pairwise(sorted(range(len(results)), key=results.__getitem__)))
    shared = [_shared_length(results[a], results[b]) for a, b in neighbours]

    def expected(length: int) -> float:
        """Short shoes count too, since a log may stop because of its results, as when a bettor leaves on a win."""
        return math.comb(shoes, 2) * alike**length

    def sharing(rarity: float) -> list[int]:
        least = _least_rare(expected, max(shared), rarity)
        return sorted(
            {shoe for pair, length in zip(neighbours, shared, strict=True) if length >= least for shoe in pair}
        )

    longest = max(shared)
    openings = Counter(shoe[:longest] for shoe in results if len(shoe) >= longest)
    return Repeat(
        longest, sum(math.comb(n, 2) for n in openings.values()), expected(longest) if longest else math.inf, sharing
    )


def _shared_length(first: str, second: str) -> int:
    """How many letters the two have in common at their start."""
    for place, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return place
    return min(len(first), len(second))


def shared_stretch(winners: Array, bounds: Array, alike: float) -> Repeat:
    """Anywhere in the two shoes. One pass finds the few places worth a look, and a bisection goes on among those."""
    lengths, expected = np.diff(bounds), partial(_expected_stretches, np.diff(bounds), alike)
    left = np.repeat(bounds[1:], lengths) - np.arange(len(winners))  # coups from each to its shoe's end
    powers = np.cumprod(np.full(len(winners), 0x9E3779B97F4A7C15, np.uint64))
    sums = np.append(np.uint64(0), np.cumsum(powers * (winners + np.uint8(1))))

    def hashed(starts: Array, length: int) -> Array:
        """Each stretch as a polynomial modulo 2⁶⁴, all raised to one degree."""
        hashes: Array = (sums[starts + length] - sums[starts]) * powers[::-1][starts]
        return hashes

    def matched(starts: Array, length: int) -> Array:
        """Those starts whose stretch is also in another shoe."""
        starts = starts[left[starts] >= length]
        hashes = hashed(starts, length)
        ordered = np.sort(hashes)
        if not len(twice := np.unique(ordered[1:][ordered[1:] == ordered[:-1]])):
            return np.zeros(0, np.int64)
        kind = twice.searchsorted(hashes).clip(max=len(twice) - 1)
        starts, kind = starts[again := twice[kind] == hashes], kind[again]
        shoe, some = bounds.searchsorted(starts, "right"), np.zeros(len(twice), np.int64)
        some[kind] = shoe
        found: Array = starts[np.isin(kind, kind[shoe != some[kind]])]
        return found

    everywhere, most = np.arange(len(winners)), int(np.sort(lengths)[-2])
    longest, starts, trial = 0, everywhere, max(_least_rare(expected, most, 100) - 1, 1)
    while longest < most:
        if len(found := matched(starts, trial)):
            longest, starts = trial, found
        else:
            most = trial - 1
        trial = (longest + most + 1) // 2

    def sharing(rarity: float) -> list[int]:
        found = matched(everywhere, _least_rare(expected, longest, rarity))
        return [int(shoe) - 1 for shoe in np.unique(bounds.searchsorted(found, "right"))]

    _, alikes = np.unique(hashed(starts, longest), return_counts=True)
    return Repeat(longest, int((alikes * (alikes - 1)).sum() // 2), expected(longest) if longest else math.inf, sharing)


def _expected_stretches(lengths: Array, alike: float, length: int) -> float:
    """A longer stretch holds several of this length, so one counts only where the coups before it differ.

    A log may stop because of its results. So a stretch may start at any coup from which it would have been seen whole,
    had that shoe gone on as long as the longest.
    """
    starts = np.minimum(lengths, max(lengths.max() - length + 1, 0)).astype(float)
    places = [starts, (starts - 1).clip(min=0)]
    pairs, preceded = ((count.sum() ** 2 - (count**2).sum()) / 2 for count in places)
    return float(alike**length * (pairs - alike * preceded))


def _least_rare(expected: Callable[[int], float], most: int, rarity: float) -> int:
    return next((length for length in range(1, most) if expected(length) <= rarity), most)
