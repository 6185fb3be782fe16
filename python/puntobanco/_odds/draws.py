"""The ordered draws of six cards from a shoe. Every exact chance is a count of these, which are also called ways.

A coup that takes only four or five cards is counted once for each way of drawing the rest, so all have one total.
"""

import math
from collections import Counter
from functools import cached_property, lru_cache

import numpy as np

from puntobanco import _core
from puntobanco._game.outcomes import CELLS
from puntobanco._game.rules import Rules
from puntobanco._support.arrays import Array, Flags, Ints

from .card_sets import is_whole_ranks, ranks_in, tells_tens_apart
from .composition import Composition, full_shoe
from .given import ANY_CARDS, Given
from .listing import every_coup


class Draws:
    """The ordered draws of six cards from one shoe that fit what is given."""

    def __init__(self, shoe: Composition, given: Given | None = None) -> None:
        self.shoe = shoe
        self.given = given
        self.places = given.places if given else ANY_CARDS

    @property
    def names_suits(self) -> bool:
        """Whether what is given depends on any suit."""
        return not all(map(is_whole_ranks, self.places))

    @property
    def condition(self) -> Flags | None:
        """If a condition is given, whether it holds on each row of `every_coup()`."""
        if self.given is None or self.given.coups is None:
            return None
        bits = np.frombuffer(self.given.coups, np.uint8)
        return np.unpackbits(bits, count=len(every_coup().hands)).view(bool)

    @property
    def tells_tens_apart(self) -> bool:
        """Whether a ten and a face of one suit can differ in fitting what is given."""
        return self._has_condition or any(map(tells_tens_apart, self.places))

    @property
    def _has_condition(self) -> bool:
        return self.given is not None and self.given.coups is not None

    def coups(self) -> tuple[Array, Ints]:
        """The rows of `every_coup()` that can occur, and the draws that give each."""
        ways = _core.ways_by_coup(every_coup().hands, self.shoe.card_counts, self.places)
        condition = self.condition
        rows = np.flatnonzero(ways if condition is None else ways * condition)
        return rows, ways[rows]

    @property
    def total(self) -> int:
        return int(self.tally.sum())

    @cached_property
    def tally(self) -> Ints:
        """The draws that give each cell."""
        if self.given is None:
            return _core.exact_ways(self.shoe.ranks)
        suited_places = [cards for cards in self.places if not is_whole_ranks(cards)]
        if self._has_condition or any(cards.bit_count() > 1 for cards in suited_places):
            return self._tally_coup_by_coup()
        return self._tally_by_rank(named_codes=[cards.bit_length() - 1 for cards in suited_places])

    def _tally_by_rank(self, named_codes: list[int]) -> Ints:
        """The quick way, for when each place holds either whole ranks or one named card."""
        ways = _core.exact_ways(self.shoe.ranks, [ranks_in(cards) for cards in self.places])
        if not named_codes:
            return ways
        # Whatever the other cards are, the named ones have their suits in one fixed share of those draws.
        with_their_ranks = _ways_to_draw([code // 4 for code in named_codes], self.shoe.ranks)
        with_their_suits = _ways_to_draw(named_codes, self.shoe.card_counts)
        return ways // max(with_their_ranks, 1) * with_their_suits  # The ways are all 0 if the ranks cannot be drawn.

    def _tally_coup_by_coup(self) -> Ints:
        rows, ways = self.coups()
        cells = every_coup().cells
        assert cells is not None
        tally = np.zeros(CELLS, np.int64)
        np.add.at(tally, cells[rows], ways)
        return tally


def _ways_to_draw(wanted: list[int], counts: tuple[int, ...]) -> int:
    """The ordered draws of these ranks, or of these cards, from a shoe with so many of each."""
    return math.prod(math.perm(counts[kind], copies) for kind, copies in Counter(wanted).items())


@lru_cache(maxsize=1)
def chance_by_coup(decks: int) -> Array:
    """The chance of each row of `every_coup()`, off the top of a perfectly shuffled shoe."""
    rows, ways = Draws(full_shoe(Rules(decks=decks))).coups()
    return np.bincount(rows, ways / ways.sum(), len(every_coup().hands))
