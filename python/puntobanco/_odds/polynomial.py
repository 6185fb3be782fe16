"""A bet's expectation as a polynomial in the cards left."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .. import _core
from .._game.cards import NO_CARD
from .._game.coups import UnknownError
from .._game.rules import Rules
from .._support.arrays import Bytes, Floats
from .bet import Bet
from .payouts import by_cell, every_coup, every_opening, listing_for, outcome_payouts, possible_cells


class Polynomial(NamedTuple):
    """What defines one, in plain data that can be sent to a worker."""

    sees: str
    payouts: bytes  # int64: by cell for an outcome bet, and otherwise by row of the bet's listing
    scale: Fraction  # that made the payouts whole
    largest: Fraction  # payout, before scaling

    @classmethod
    def of(cls, bet: Bet, rules: Rules) -> "Polynomial":
        try:
            if bet.sees == "outcome":
                payouts = outcome_payouts(bet, rules)
            else:
                payouts = listing_for(bet, suited=False).payouts(bet, rules)
        except UnknownError:
            raise ValueError(
                f'bet {bet.name!r} has sees="opening" and reads suits, but this analysis follows only ranks. '
                "Price it with exact(counts=) and 52 counts."
            ) from None
        scale = payouts.whole_scale(2**52)
        whole = payouts.times(scale)
        return cls(bet.sees, (by_cell(whole) if bet.sees == "outcome" else whole).tobytes(), scale, payouts.largest)

    def terms(self) -> tuple[int, Bytes, Floats]:
        """The number of variables, then every coup by variable, with its scaled payout."""
        payouts = np.frombuffer(self.payouts, np.int64).astype(np.float64)
        if self.sees != "outcome":
            return 13, (every_opening(suited=False) if self.sees == "opening" else every_coup()).kinds, payouts
        # A bet that ignores pairs cannot tell tens from faces, which leaves about a quarter of the terms.
        by_pairs, possible = payouts.reshape(-1, 4), by_cell(possible_cells() >= 0).reshape(-1, 4)
        ignores_pairs = ((by_pairs == by_pairs[:, :1]) | ~possible).all()
        listing = every_coup(10 if ignores_pairs else 13)
        return 10 if ignores_pairs else 13, listing.kinds, payouts[listing.cells]

    def native(self) -> object:
        return _native(self) if self.sees == "outcome" else _core.polynomial(*self.terms())

    def for_reference(self) -> tuple[int, dict[tuple[int, ...], int]]:
        """The number of variables, and the reference's `PayoutSums`."""
        variables, kinds, payouts = self.terms()
        digits = np.minimum(np.sort(kinds, axis=1), 15) @ 16 ** np.arange(6)
        _, examples, which = np.unique(digits, return_index=True, return_inverse=True)
        sums = np.zeros(len(examples), object)
        np.add.at(sums, which, payouts.astype(np.int64).astype(object))
        keys = (tuple(sorted(kind for kind in row if kind != NO_CARD)) for row in kinds[examples].tolist())
        return variables, {key: total for key, total in zip(keys, sums.tolist(), strict=True) if total}


@lru_cache(maxsize=32)
def _native(polynomial: Polynomial) -> object:
    return _core.polynomial(*polynomial.terms())


def merged(counts: list[int], variables: int) -> list[int]:
    """Counts by rank as counts by variable."""
    return [*counts[: variables - 1], sum(counts[variables - 1 :])]
