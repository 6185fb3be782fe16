"""Every coup that a bet can tell apart, as a list; and a digest of what it pays on them."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from .. import _core
from .._dealing.deal import deal
from .._game.cards import NO_CARD, RANK_OF, SUITLESS, VALUE_OF
from .._game.coups import Coups
from .._game.outcomes import SHAPE
from .._game.rules import MOST_COUPS, Rules
from .._support.arrays import Array, Bytes, Floats, frozen
from .bet import Bet, pays_all

CHUNK = 2**16


class Listing(NamedTuple):
    """Coups as rows of six: the player's three cards, then the banker's. They are ranks unless `suited`."""

    hands: Bytes
    cells: Array | None  # None for openings, whose third cards are not dealt
    suited: bool = False

    def chunks(self, rules: Rules, size: int = CHUNK) -> Iterator[Coups]:
        for start in range(0, len(self.hands), size):
            hands = self.hands[start : start + size]
            codes = hands if self.suited else np.where(hands == NO_CARD, hands, hands + np.uint8(SUITLESS))
            cells = _opening_cells(codes) if self.cells is None else self.cells[start : start + size]
            yield Coups(rules, codes[:, :3], codes[:, 3:], cells)


def _opening_cells(codes: Bytes) -> Array:
    """The cells of coups that stop at four cards: right for pairs and naturals, which is all an opening shows."""
    totals, pairs = [], []
    for first, second in (codes[:, 0], codes[:, 1]), (codes[:, 3], codes[:, 4]):
        totals.append((VALUE_OF.take(first) + VALUE_OF.take(second)) % 10)
        pairs.append(RANK_OF.take(first) == RANK_OF.take(second))
    return np.asarray(np.ravel_multi_index((*totals, 0, 0, *pairs), SHAPE))


@cache
def possible_cells() -> Array:
    """The 673 cells of a tally that a coup can fall in."""
    return frozen(np.flatnonzero(_core.exact_ways([32] * 13)))


@cache
def every_outcome() -> Listing:
    return Listing(np.full((len(possible_cells()), 6), NO_CARD, np.uint8), possible_cells(), suited=True)


@cache
def every_coup(ranks: int = 13) -> Listing:
    """With ten ranks, the last stands for all tens and faces."""
    hands, cells = _core.every_coup(ranks)
    return Listing(frozen(hands), frozen(cells))


def every_opening(suited: bool) -> Listing:
    """Every first four cards."""
    size = 52 if suited else 13
    hands = np.full((size,) * 4 + (6,), NO_CARD, np.uint8)
    for column, axis in zip((0, 1, 3, 4), np.indices((size,) * 4, np.uint8, sparse=True), strict=True):
        hands[..., column] = axis
    return Listing(hands.reshape(-1, 6), None, suited)


def digest(sees: str, payouts: Iterable[Floats]) -> str:
    """Of what a bet pays on a fixed list of coups. It is part of the stored formats."""
    found = hashlib.sha256()
    for chunk in payouts:
        found.update((chunk.round(9) + 0.0).astype("<f8").tobytes())  # adding 0 turns -0 into 0
    return f"{sees}:{found.hexdigest()[:32]}"


def sampled_fingerprint(bet: Bet, rules: Rules) -> str:
    """For a bet that is not listed. Two that differ are different bets; two that are equal only may be the same."""
    return digest(bet.sees, pays_all(bet, _sample(rules)))


# For each pattern, the bit at which each of the six cards takes its suit from the coup's scattered number.
_SUIT_BITS = ((30, 30, 30, 30, 30, 30), (30, 28, 26, 24, 22, 20), (8, 10, 12, 14, 16, 18), (30, 30, 30, 28, 28, 28))
_OPENING = [0, 1, 3, 4]


def _scattered(start: int, count: int) -> Array:
    return np.arange(start, start + count, dtype=np.uint32) * np.uint32(0x9E3779B1)


def _suited(ranks: Array, scattered: Array, pattern: int) -> Array:
    """By hand, coup and card."""
    cards = 4 * ranks
    for place, bit in enumerate(_SUIT_BITS[pattern]):
        cards[place // 3, :, place % 3] += (scattered >> bit).astype(np.uint8) & 3
    return np.asarray(np.maximum(cards, ranks))  # which brings back NO_CARD


def _sample(rules: Rules) -> Iterator[Coups]:
    """Every coup by rank in four patterns of suits, then every opening by card, each played out once."""
    ranks, cells, _ = every_coup()
    places = (dealt := deal(64, rules, seed=1))._places
    assert cells is not None
    assert places
    by_hand = np.stack(np.hsplit(ranks, 2))  # NumPy is several times as fast on a hand that is contiguous

    def placed(cards: Array, rows: Array | slice, scattered: Array) -> Coups:
        """With shoe and coup numbers and a place in some shoe, since a payoff may read those."""
        numbers = scattered >> (scattered & 31), (scattered >> 5) % MOST_COUPS, scattered % len(dealt)
        shoe, coup, row = (number.astype(np.int64) for number in numbers)
        return Coups(rules, cards[0], cards[1], cells[rows], (shoe, coup), None, places._replace(rows=row))

    for pattern in range(len(_SUIT_BITS)):
        for start in range(0, len(ranks), CHUNK):
            scattered = _scattered(start, len(cells[chunk := slice(start, start + CHUNK)]))
            yield placed(_suited(by_hand[:, chunk], scattered, pattern), chunk, scattered)

    # The listing is in order of its openings, so each one's coups are a run of rows.
    weights = 13 ** np.arange(3, -1, -1, dtype=np.int32)
    bounds = (ranks[:, _OPENING] @ weights).searchsorted(np.arange(13**4 + 1))
    lengths, openings = np.diff(bounds).astype(np.uint32), every_opening(suited=True).hands
    for start in range(0, len(openings), CHUNK):
        opening = openings[start : start + CHUNK, _OPENING]
        scattered, run = _scattered(start, len(opening)), (opening >> 2) @ weights
        rows = bounds[run] + (scattered >> 8) % lengths[run]
        cards = _suited(by_hand.take(rows, axis=1), scattered, 1)
        cards[[0, 0, 1, 1], :, [0, 1, 0, 1]] = opening.T
        yield placed(cards, rows, scattered)
