"""Exact odds, by going through every coup that the cards left can make."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from math import perm, prod

from ._game import Outcome, play_coup

_TEN = 9  # the rank that stands for every third card worth nothing


def exact_ways(counts: Sequence[int]) -> Counter[Outcome]:
    """The ordered six-card draws that give each outcome, from `counts` cards of each rank, ace to king.

    >>> import puntobanco as pb
    >>> dict(pb.reference.exact_ways([0] * 12 + [6]))
    {(0, 0, True, True, True, True): 720}
    """
    ways: Counter[Outcome] = Counter()
    cards = sum(counts)
    for opening in product(range(13), repeat=4):
        left = list(counts)
        opening_ways = prod(_take(left, opening))
        if not opening_ways:
            continue
        by_value = [*left[:_TEN], sum(left[_TEN:])]
        pairs = opening[0] == opening[1], opening[2] == opening[3]
        for thirds, outcome in _endings(_total(opening[:2]), _total(opening[2:])):
            unused = perm(cards - 4 - len(thirds), 2 - len(thirds))
            ways[*outcome[:4], *pairs] += opening_ways * prod(_take(list(by_value), thirds)) * unused
    return +ways


def _take(left: list[int], ranks: Sequence[int]) -> Iterator[int]:
    """Takes the cards out in turn, giving how many there were to choose from."""
    for rank in ranks:
        yield left[rank]
        left[rank] -= 1


def _total(ranks: Sequence[int]) -> int:
    return sum(min(rank + 1, 10) for rank in ranks) % 10


@cache
def _endings(player: int, banker: int) -> list[tuple[tuple[int, ...], Outcome]]:
    """The third cards that can follow two-card hands with these totals, and the outcome of each."""
    endings = {}
    for thirds in product(range(10), repeat=2):
        coup = play_coup(4 * rank for rank in ((player - 1) % 10, _TEN, (banker - 1) % 10, _TEN, *thirds))
        endings[thirds[: len(coup.player) + len(coup.banker) - 4]] = coup.outcome
    return list(endings.items())
