"""The ordered draws of six cards that a shoe can make, and that fit what is given."""

import math
from collections import Counter
from functools import cached_property, lru_cache

import numpy as np

from .. import _core
from .._game.outcomes import CELLS
from .._support.arrays import Array, Flags, Ints
from .composition import Composition
from .given import ANY_CARD, Given, card_counts, whole_ranks
from .listing import every_coup


@lru_cache(maxsize=256)
def _ranks_in(cards: int) -> int:
    return sum(1 << rank for rank in range(13) if cards >> 4 * rank & 15)


class Draws:
    def __init__(self, shoe: Composition, given: Given | None = None) -> None:
        self.shoe, self.given = shoe, given
        self.places = given.places if given else (ANY_CARD,) * 6

    @property
    def names_suits(self) -> bool:
        return not all(map(whole_ranks, self.places))

    @property
    def condition(self) -> Flags | None:
        """For each row of `every_coup()`."""
        if self.given is None or self.given.coups is None:
            return None
        return np.unpackbits(np.frombuffer(self.given.coups, np.uint8), count=len(every_coup().hands)).view(bool)

    @property
    def tells_tens_apart(self) -> bool:
        """Whether a ten and a face of one suit can differ in fitting what is given."""
        return self.condition is not None or any(cards >> 36 != (cards >> 48) * 0x1111 for cards in self.places)

    def coups(self) -> tuple[Array, Ints]:
        """The rows of `every_coup()` that can occur, and the draws that give each."""
        ways = _core.ways_by_coup(every_coup().hands, card_counts(self.shoe), self.places)
        rows = np.flatnonzero(ways if (condition := self.condition) is None else ways * condition)
        return rows, ways[rows]

    @cached_property
    def tally(self) -> Ints:
        """The draws that give each cell."""
        if self.given is None:
            return _core.exact_ways(self.shoe.ranks)
        named = [cards.bit_length() - 1 for cards in self.places if not whole_ranks(cards)]
        if self.given.coups is None and all(cards.bit_count() == 1 or whole_ranks(cards) for cards in self.places):
            ways = _core.exact_ways(self.shoe.ranks, [_ranks_in(cards) for cards in self.places])
            if not named:
                return ways
            # Whatever the other cards are, the named ones have their suits in one fixed share of those draws.
            by_rank = math.prod(math.perm(self.shoe.ranks[r], n) for r, n in Counter(c // 4 for c in named).items())
            by_card = math.prod(math.perm(card_counts(self.shoe)[code], n) for code, n in Counter(named).items())
            return ways // max(by_rank, 1) * by_card
        rows, ways = self.coups()
        tally, cells = np.zeros(CELLS, np.int64), every_coup().cells
        assert cells is not None
        np.add.at(tally, cells[rows], ways)
        return tally

    @property
    def total(self) -> int:
        return int(self.tally.sum())
