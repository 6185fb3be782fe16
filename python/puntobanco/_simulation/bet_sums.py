"""What a run keeps of each bet that it was asked to price, and how it knows the bet again."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .._game.cards import NO_CARD
from .._game.coups import Coups
from .._game.rules import Rules
from .._odds.bet import Bet
from .._odds.payouts import Listing, every_coup, every_opening, outcome_payouts
from .._support.arrays import Array, Floats

# Payouts are added as whole numbers of these, so that the sums do not depend on their order.
PARTS = 2**64


class Sums(NamedTuple):
    """The coups on which a bet won, and the sums of its payouts and of their squares, in PARTS."""

    wins: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, coups_by_payout: Iterable[tuple[Fraction | float, int]]) -> "Sums":
        wins = total = squares = 0
        for payout, coups in coups_by_payout:
            parts = int(payout * PARTS)
            wins, total, squares = wins + coups * (payout > 0), total + coups * parts, squares + coups * parts**2
        return cls(wins, total, squares)

    @classmethod
    def of_payouts(cls, payouts: Floats) -> "Sums":
        distinct, coups = np.unique(payouts, return_counts=True)
        return cls.of(zip(distinct.tolist(), coups.tolist(), strict=True))

    def plus(self, other: "Sums") -> "Sums":
        return Sums(self.wins + other.wins, self.total + other.total, self.squares + other.squares)


class PricedBet(NamedTuple):
    name: str
    payoff: str  # the fingerprint
    sums: Sums


_known: WeakKeyDictionary[Bet, dict[tuple[Rules, str], str]] = WeakKeyDictionary()


def fingerprint(bet: Bet, rules: Rules) -> str:
    """A digest of what the bet pays on a fixed list of coups. It is part of the format of a saved result.

    The list has every coup that the bet can tell apart, unless the bet sees "cards": see `_probes`.
    """
    if bet.sees == "outcome":
        payouts = outcome_payouts(bet, rules)
        return _digest("outcome", [np.array(payouts.distinct, np.float64)[payouts.which]])
    # The full list takes a second, so it is remembered for as long as a sample still pays the same.
    known = _known.setdefault(bet, {})
    key = rules, _digest(bet.sees, map(bet.pays, _with_suits(every_coup(), 1, step=397).chunks(rules)))
    if key not in known:
        known[key] = _digest(bet.sees, map(bet.pays, _probes(bet.sees, rules)))
    return known[key]


def _digest(sees: str, payouts: Iterable[Floats]) -> str:
    import hashlib

    digest = hashlib.sha256()
    for chunk in payouts:
        digest.update((chunk.round(9) + 0.0).astype("<f8").tobytes())  # adding 0 turns -0 into 0
    return f"{sees}:{digest.hexdigest()[:32]}"


def _probes(sees: str, rules: Rules) -> Iterator[Coups]:
    """For "cards": every coup by rank, in one suit, with a suit to each hand, and twice with mixed suits."""
    if sees == "cards":
        for pattern in range(4):
            yield from _with_suits(every_coup(), pattern).chunks(rules)
    else:
        yield from (every_opening(suited=True) if sees == "opening" else every_coup()).chunks(rules)


# For each pattern, the bit at which each of the six cards takes its suit from a number made for the coup.
_SUIT_BITS = ((30, 30, 30, 30, 30, 30), (30, 28, 26, 24, 22, 20), (8, 10, 12, 14, 16, 18), (30, 30, 30, 28, 28, 28))


def _with_suits(listing: Listing, pattern: int, step: int = 1) -> Listing:
    assert listing.cells is not None
    ranks = listing.kinds[::step]
    scattered: Array = np.arange(len(ranks), dtype=np.uint32) * np.uint32(0x9E3779B1)
    suits = np.stack([(scattered >> bit & 3).astype(np.uint8) for bit in _SUIT_BITS[pattern]], axis=1)
    return Listing(np.where(ranks == NO_CARD, ranks, 4 * ranks + suits), listing.cells[::step], suited=True)
