"""Where coups lie in their shoes, and what a counter has seen before each."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Array, Bytes, Ints
from .cards import NO_CARD, RANK_OF


class Places(NamedTuple):
    """Whole shoes, and which of their coups are meant."""

    player: Bytes
    banker: Bytes
    lengths: Array  # the coups of each shoe
    turned: Bytes  # each shoe's turned burn card, or NO_CARD
    burnt: Array | None  # the cards gone before each shoe's first coup, if that is known
    rows: Array | None = None  # None is all of them

    def trimmed(self) -> "Places":
        """Without the shoes that hold none of the rows."""
        if self.rows is None:
            return self
        starts = starts_of(self.lengths)
        kept, which = np.unique(starts.searchsorted(self.rows, "right") - 1, return_inverse=True)
        lengths, burnt = self.lengths[kept], None if self.burnt is None else self.burnt[kept]
        moved = starts[kept] - starts_of(lengths)
        taken = np.repeat(moved, lengths) + np.arange(lengths.sum(), dtype=np.int64)
        return Places(
            self.player[taken], self.banker[taken], lengths, self.turned[kept], burnt, self.rows - moved[which]
        )

    def position(self) -> Array:
        assert self.burnt is not None
        cards = 4 + (self.player[:, 2] != NO_CARD) + (self.banker[:, 2] != NO_CARD)
        return self._before(cards.astype(np.int32), self.burnt)

    def seen(self) -> Array:
        """By rank. No card has the rank -1, and so falls in a last column, which is dropped."""
        dealt, rows = np.zeros((len(self.player), 14), np.int32), np.arange(len(self.player))
        for cards in (*self.player.T, *self.banker.T):
            dealt[rows, RANK_OF[cards]] += 1
        return self._before(dealt[:, :13], np.eye(14, 13, dtype=np.int32)[RANK_OF[self.turned]])

    def _before(self, by_coup: Array, by_shoe: Array) -> Array:
        """For each coup, its shoe's own entry plus those of the coups before it. Sums that wrap cancel out."""
        sums = by_coup.cumsum(axis=0, dtype=np.int32) - by_coup
        sums += np.repeat(by_shoe - sums[starts_of(self.lengths)], self.lengths, axis=0)
        return np.asarray(sums if self.rows is None else sums[self.rows])


def starts_of(lengths: Array) -> Ints:
    return np.cumsum(lengths, dtype=np.int64) - lengths.astype(np.int64)
