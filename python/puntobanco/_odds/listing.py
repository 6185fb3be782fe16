"""Every coup that a bet can tell apart, as a list; and a digest of what it pays on them."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from .. import _core
from .._dealing.deal import deal
from .._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUITLESS, VALUE_OF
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
    player, banker = (
        part.take(SOME_TEN * codes[:, first].astype(np.uint16) + codes[:, first + 1])
        for part, first in zip(_parts_of_a_cell(), (0, 3), strict=True)
    )
    return np.asarray(player + banker)


@cache
def _parts_of_a_cell() -> tuple[Array, Array]:
    """What the player's two cards add to a cell's number, by their codes; and the banker's."""
    values, ranks = VALUE_OF[:SOME_TEN], RANK_OF[:SOME_TEN]
    total, pair = (values[:, None] + values) % 10, ranks[:, None] == ranks
    player, banker = (total, 0, 0, 0, pair, 0), (0, total, 0, 0, 0, pair)
    return np.asarray(np.ravel_multi_index(player, SHAPE)), np.asarray(np.ravel_multi_index(banker, SHAPE))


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
        found.update((chunk.round(9) + 0.0).astype("<f8", copy=False).data)  # adding 0 turns -0 into 0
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
    """By place and coup."""
    cards = 4 * ranks
    for place, bit in enumerate(_SUIT_BITS[pattern]):
        cards[place] += (scattered >> bit).astype(np.uint8) & 3
    return np.asarray(np.maximum(cards, ranks))  # which brings back NO_CARD


def _number(ranks: Array) -> Array:
    """Of each opening, from its four ranks by place."""
    return np.asarray(((ranks[0] * 13 + ranks[1]).astype(np.int32) * 13 + ranks[2]) * 13 + ranks[3])


def _sample(rules: Rules) -> Iterator[Coups]:
    """Every coup by rank in four patterns of suits, then every opening by card, each played out once."""
    ranks, cells, _ = every_coup()
    places = (dealt := deal(64, rules, seed=1))._places
    assert cells is not None
    assert places
    by_place = np.ascontiguousarray(ranks.T)  # NumPy is several times as fast on a card's column if it is contiguous

    def placed(cards: Array, rows: Array | slice, scattered: Array) -> Coups:
        """With shoe and coup numbers and a place in some shoe, since a payoff may read those."""
        numbers = scattered >> (scattered & 31), (scattered >> 5) % MOST_COUPS, scattered % len(dealt)
        shoe, coup, row = (number.astype(np.int64) for number in numbers)
        return Coups(rules, cards[:3].T, cards[3:].T, cells[rows], (shoe, coup), None, places._replace(rows=row))

    for pattern in range(len(_SUIT_BITS)):
        for start in range(0, len(ranks), CHUNK):
            scattered = _scattered(start, len(cells[chunk := slice(start, start + CHUNK)]))
            yield placed(_suited(by_place[:, chunk], scattered, pattern), chunk, scattered)

    # The listing is in order of its openings, so each one's coups are a run of rows.
    bounds = _number(by_place[_OPENING]).searchsorted(np.arange(13**4 + 1))
    lengths, openings = np.diff(bounds).astype(np.uint32), every_opening(suited=True).hands
    for start in range(0, len(openings), CHUNK):
        opening = np.ascontiguousarray(openings[start : start + CHUNK, _OPENING].T)
        scattered, run = _scattered(start, opening.shape[1]), _number(opening >> 2)
        rows = bounds.take(run) + (scattered >> 8) % lengths.take(run)
        cards = _suited(by_place.take(rows, axis=1), scattered, 1)
        cards[_OPENING] = opening
        yield placed(cards, rows, scattered)
