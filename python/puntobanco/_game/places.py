"""Where coups lie in their shoes, and what was dealt before each."""

from typing import NamedTuple

import numpy as np

from puntobanco._support.arrays import Array, Bytes, Ints

from .cards import NO_CARD, RANK_OF


class Places(NamedTuple):
    """Every coup of some whole shoes, and which of those coups are meant.

    A selection of coups keeps this, because a coup's position and its unseen cards depend on the coups before it.
    Pickles of `Coups` hold these fields in this order.
    """

    player: Bytes  # the card codes of every coup in the shoes, in the shape (n, 3)
    banker: Bytes
    lengths: Array  # the number of coups in each shoe
    turned: Bytes  # each shoe's turned burn card, or NO_CARD
    burnt: Array | None  # how many cards were gone before each shoe's first coup; None if that is not on record
    rows: Array | None = None  # the coups that are meant; None means all of them

    def trimmed(self) -> "Places":
        """The same coups, without the shoes that hold none of them."""
        if self.rows is None:
            return self
        starts = starts_of(self.lengths)
        shoe_of_each_row = starts.searchsorted(self.rows, "right") - 1
        kept_shoes, new_shoe_of_each_row = np.unique(shoe_of_each_row, return_inverse=True)
        lengths = self.lengths[kept_shoes]
        shifts = starts[kept_shoes] - starts_of(lengths)  # how many rows each kept shoe moves up
        kept_coups = np.repeat(shifts, lengths) + np.arange(lengths.sum(), dtype=np.int64)
        return Places(
            player=self.player[kept_coups],
            banker=self.banker[kept_coups],
            lengths=lengths,
            turned=self.turned[kept_shoes],
            burnt=None if self.burnt is None else self.burnt[kept_shoes],
            rows=self.rows - shifts[new_shoe_of_each_row],
        )

    def position(self) -> Array:
        """For each coup that is meant, how many cards had left the shoe before it. The burn must be on record."""
        assert self.burnt is not None
        cards = np.full(len(self.player), 4, np.int32)
        cards += self.player[:, 2] != NO_CARD
        cards += self.banker[:, 2] != NO_CARD
        return self._totals_before(cards, self.burnt)

    def seen(self) -> Array:
        """For each coup that is meant, how many cards of each rank had been shown before it."""
        by_coup = _count_ranks([*self.player.T, *self.banker.T])
        return self._totals_before(by_coup, _count_ranks([self.turned]))

    def _totals_before(self, by_coup: Array, by_shoe: Array) -> Array:
        """For each coup that is meant, its shoe's entry plus the entries of the shoe's earlier coups."""
        # One running sum goes through all the shoes, and is then rebased in each. If it overflows, that cancels out.
        totals = by_coup.cumsum(axis=0, dtype=np.int32) - by_coup
        totals += np.repeat(by_shoe - totals[starts_of(self.lengths)], self.lengths, axis=0)
        return np.asarray(totals if self.rows is None else totals[self.rows])


def _count_ranks(card_columns: list[Array]) -> Array:
    """How many cards of each rank lie in each row of these equally long columns of codes."""
    rows = np.arange(len(card_columns[0]))
    counts = np.zeros((len(rows), 14), np.int32)
    for codes in card_columns:
        counts[rows, RANK_OF[codes]] += 1  # NO_CARD has the rank -1, so it is counted in the spare last column.
    return counts[:, :13]


def places_without_a_burn(player: Bytes, banker: Bytes, lengths: Array) -> Places:
    """The places of recorded coups, whose shoes are taken to be whole and have no burn on record."""
    return Places(player, banker, lengths, turned=np.full(len(lengths), NO_CARD, np.uint8), burnt=None)


def starts_of(lengths: Array) -> Ints:
    """The row at which each shoe starts, given the number of coups in each."""
    return np.cumsum(lengths, dtype=np.int64) - lengths.astype(np.int64)


def numbers_within_shoes(lengths: Array) -> Array:
    """Each coup's number in its shoe, from 0, given the number of coups in each shoe."""
    return np.arange(int(lengths.sum())) - np.repeat(starts_of(lengths), lengths)
