"""The recorded cards of each shoe as one sequence, for the tests of their order.

A record says neither how the hands were dealt nor how they were picked up. So the tests try every way, and their
p-values allow for that. Either way of dealing leaves an honest shoe in uniform order, since the two differ only by a
swap within each coup's first four cards.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from puntobanco._casino.recorded_arrays import DECK, cards_in_each_shoe, hands_of, kinds_in_a_deck, kinds_of_card
from puntobanco._game.cards import NO_CARD
from puntobanco._records.history import Records, shoe_bounds
from puntobanco._support.arrays import Array, Flags

# These are the orders in which a coup's cards may lie, as columns of an array of hands. The first two are the ways of
# dealing. The last is that of cards that are picked up hand by hand.
ORDERS = {"pairs": [0, 1, 3, 4, 2, 5], "alternate": [0, 3, 1, 4, 2, 5], "hands": [0, 1, 2, 3, 4, 5]}
DEALS = ("pairs", "alternate")

# A shoe's neighbouring cards are counted only if it has this many.
MIN_CARDS = 20
# A batch has about this many cards, and at most this many shoes. That keeps the tables of counts small.
_CARDS_IN_A_BATCH = 2**14
_MAX_SHOES_IN_A_BATCH = 512


@dataclass(frozen=True)
class Handling:
    """One way in which the cards of a shoe could pass into the next, if the shuffle left them as they were."""

    deal: str  # This is the order in which they are dealt.
    pickup: str  # This is the order in which they were picked up: as dealt, or hand by hand.
    is_reversed: bool


def _every_handling() -> list[Handling]:
    handlings = []
    for deal in DEALS:
        for pickup in deal, "hands":
            handlings += [Handling(deal, pickup, is_reversed=False), Handling(deal, pickup, is_reversed=True)]
    return handlings


HANDLINGS = _every_handling()


@dataclass(frozen=True)
class Batch:
    """The cards of a few shoes in a row, end to end. A card's place is its index in these arrays."""

    shoes: slice  # This picks the batch's shoes from those of the records.
    kind_count: int
    kinds: dict[str, Array]  # For each of ORDERS, this has the kind of the card at each place.
    shoe: Array  # This has the shoe at each place, counted from the batch's first.
    row: Array  # This has the row in the records of the coup at each place.

    @property
    def shoe_count(self) -> int:
        return int(self.shoes.stop - self.shoes.start)

    def run_codes(self, order: str, length: int, is_reversed: bool = False) -> Array:
        """Writes the run of so many cards from each place as one number, with a digit for each card.

        The leading digit is the shoe. So adding `kind_count**length` to a code gives that of the same run in the next
        shoe.
        """
        starts = max(len(self.shoe) - length + 1, 0)
        offsets = reversed(range(length)) if is_reversed else range(length)
        codes = self.shoe[:starts].copy()
        for offset in offsets:
            codes *= self.kind_count
            codes += self.kinds[order][offset : offset + starts]
        return codes

    def is_within_a_shoe(self, length: int) -> Flags:
        """Says for the run of so many cards from each place whether it starts and ends in the same shoe."""
        starts = max(len(self.shoe) - length + 1, 0)
        return np.asarray(self.shoe[:starts] == self.shoe[length - 1 :])

    def counts_by_shoe_and_kind(self) -> Array:
        cells = self.shoe * self.kind_count + self.kinds["hands"]
        return np.bincount(cells, minlength=self.shoe_count * self.kind_count).reshape(self.shoe_count, -1)


class CardSequences:
    """The cards of all the recorded shoes, told apart by kind as `kinds_of_card` does it.

    Attributes:
        kind_of: Each card code's kind.
        chances: The chance of each kind.
        match_chance: The chance that two cards are of one kind.
        sizes: The number of cards in each shoe.
        neighbours_counted: The number of neighbouring pairs of cards in each shoe, or 0 if it has too few to count.
    """

    def __init__(self, records: Records, openings_are_sorted: bool) -> None:
        self.records = records
        self._hands = hands_of(records)
        self._openings_are_sorted = openings_are_sorted
        self.kind_of = kinds_of_card(records)
        self.chances = kinds_in_a_deck(self.kind_of) / DECK
        self.kind_count = len(self.chances)
        self.match_chance = float((self.chances**2).sum())
        self.sizes = cards_in_each_shoe(records, self._hands)
        self.neighbours_counted = np.where(self.sizes >= MIN_CARDS, self.sizes - 1.0, 0)

    def batches(self, overlap: int) -> Iterator[Batch]:
        """Yields a few shoes at a time. With an `overlap` of 1, each shoe is in some batch with the one before it."""
        step = int(np.clip(_CARDS_IN_A_BATCH / max(self.sizes.mean(), 1), 1, _MAX_SHOES_IN_A_BATCH))
        for first in range(0, len(self.sizes) - overlap, step):
            yield self._batch(first, end=min(first + step + overlap, len(self.sizes)))

    def _batch(self, first: int, end: int) -> Batch:
        bounds = shoe_bounds(self.records)
        hands = self._hands[bounds[first] : bounds[end]]
        kinds = {}
        for order, columns in ORDERS.items():
            codes = hands[:, columns].ravel()
            kinds[order] = self.kind_of.take(codes[codes != NO_CARD])
        shoe = np.repeat(np.arange(end - first), self.sizes[first:end])
        row = bounds[first] + np.nonzero(hands != NO_CARD)[0]
        return Batch(slice(first, end), self.kind_count, kinds, shoe, row)

    def allowance_for_sorting(self, length: int) -> float:
        """Returns the most by which sorted hands multiply the chance of a run: twice for each hand in it."""
        return float(2 ** (length / 2 + 1)) if self._openings_are_sorted else 1.0
