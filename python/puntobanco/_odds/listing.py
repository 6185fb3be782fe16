"""Every coup that a bet can tell apart, as a list; and a digest of what it pays on them."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from puntobanco import _core
from puntobanco._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUITLESS, VALUE_OF
from puntobanco._game.coups import Coups
from puntobanco._game.outcomes import SHAPE
from puntobanco._game.rules import Rules
from puntobanco._support.arrays import Array, Bytes, Floats, frozen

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
