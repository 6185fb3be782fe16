"""Exact odds, by going through every coup that the cards left can make."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import product
from math import perm

from ._game import Outcome, play_coup, total_of

_TEN = 9  # the rank that stands for every third card worth nothing


def exact_ways(counts: Sequence[int]) -> Counter[Outcome]:
    """Exact combinatorial analysis: a Counter of how many ordered six-card draws give each `Coup.outcome`.

    `counts` is the number of cards of each rank in the shoe, from ace to king.

    >>> import puntobanco as pb
    >>> dict(pb.reference.exact_ways([0] * 12 + [6]))
    {(0, 0, True, True, True, True): 720}
    """
    ways: Counter[Outcome] = Counter()
    cards = sum(counts)
    for opening in product(range(13), repeat=4):
        left = list(counts)
        opening_ways = _take(left, opening)
        if opening_ways == 0:
            continue
        player, banker = opening[:2], opening[2:]
        pairs = player[0] == player[1], banker[0] == banker[1]
        # Only a third card's value matters, so tens and faces are counted together.
        left_by_value = [*left[:_TEN], sum(left[_TEN:])]
        for thirds, outcome in _endings(_total(player), _total(banker)):
            third_ways = _take(list(left_by_value), thirds)
            unused_ways = perm(cards - 4 - len(thirds), 2 - len(thirds))  # for those of the six that are not dealt
            totals_and_draws = outcome[:4]
            ways[totals_and_draws + pairs] += opening_ways * third_ways * unused_ways
    return Counter({outcome: number for outcome, number in ways.items() if number > 0})


def _take(left: list[int], ranks: Sequence[int]) -> int:
    """Takes cards of these ranks out of `left`, in turn, and returns the number of ways in which that can be done."""
    ways = 1
    for rank in ranks:
        ways *= left[rank]
        left[rank] -= 1
    return ways


@cache
def _total(ranks: tuple[int, ...]) -> int:
    return total_of(4 * rank for rank in ranks)  # 4 * rank is that rank's club, and suits do not matter here.


def _rank_worth(value: int) -> int:
    """A rank whose cards have this value."""
    return _TEN if value == 0 else value - 1


@cache
def _endings(player_total: int, banker_total: int) -> list[tuple[tuple[int, ...], Outcome]]:
    """The ranks of the third cards that can follow two-card hands with these totals, and the outcome of each."""
    # Any hand with the right total will do, so each is one card of that value and a ten.
    opening = (_rank_worth(player_total), _TEN, _rank_worth(banker_total), _TEN)
    endings = {}
    for next_two in product(range(10), repeat=2):
        coup = play_coup(4 * rank for rank in opening + next_two)
        drawn = len(coup.player) + len(coup.banker) - 4
        endings[next_two[:drawn]] = coup.outcome
    return list(endings.items())
