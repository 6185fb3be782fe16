"""Lists of every coup that a bet can tell apart. Each list is called a domain.

The order of each list is part of the stored formats, since a bet is known by what it pays on them.
"""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from puntobanco import _core
from puntobanco._game.cards import NO_CARD, RANK_OF, SOME_TEN, SUITLESS
from puntobanco._game.coups import Coups
from puntobanco._game.outcomes import BY_CELL, SHAPE
from puntobanco._game.rules import Rules
from puntobanco._support.arrays import Array, Bytes, Flags, frozen

Domain: TypeAlias = Literal["outcome", "ranks", "opening", "suited opening"]

CHUNK = 2**16  # a bet is called on about so many coups at a time
_OPENING_PLACES = [0, 1, 3, 4]
_WINNERS = 3
_TOTALS = 10


class Listing(NamedTuple):
    """Coups as rows of six places: the player's three cards, then the banker's."""

    hands: Bytes  # cards' codes if `suited`, and otherwise ranks
    cells: Array | None  # each coup's cell in a tally; None for openings, whose third cards are not dealt
    suited: bool = False

    def only(self, rows: Array) -> "Listing":
        return Listing(self.hands[rows], None if self.cells is None else self.cells[rows], self.suited)

    def chunks(self, rules: Rules, size: int = CHUNK) -> Iterator[Coups]:
        """The rows as `Coups`, so many at a time."""
        for start in range(0, len(self.hands), size):
            hands = self.hands[start : start + size]
            codes = hands if self.suited else suitless_codes(hands)
            cells = _opening_cells(codes) if self.cells is None else self.cells[start : start + size]
            yield Coups(rules, codes[:, :3], codes[:, 3:], cells)


def suitless_codes(ranks: Bytes) -> Bytes:
    """The codes of cards that are known only by rank."""
    return np.where(ranks == NO_CARD, ranks, ranks + np.uint8(SUITLESS))


def listing_of(domain: Domain) -> Listing:
    if domain == "outcome":
        return every_outcome()
    if domain == "ranks":
        return every_coup()
    return every_opening(suited=domain == "suited opening")


@cache
def every_outcome() -> Listing:
    """A coup for each possible cell, with none of its cards shown."""
    return Listing(np.full((len(possible_cells()), 6), NO_CARD, np.uint8), possible_cells(), suited=True)


@cache
def every_coup(ranks: int = 13) -> Listing:
    """Every coup by rank. With ten ranks, the last stands for all tens and faces."""
    hands, cells = _core.every_coup(ranks)
    return Listing(frozen(hands), frozen(cells))


def every_opening(suited: bool) -> Listing:
    """Every first four cards, by card or by rank. The list by card takes 44 MB, so it is not kept."""
    size = 52 if suited else 13
    hands = np.full((size, size, size, size, 6), NO_CARD, np.uint8)
    for place, cards in zip(_OPENING_PLACES, np.indices((size,) * 4, np.uint8, sparse=True), strict=True):
        hands[..., place] = cards
    return Listing(hands.reshape(-1, 6), None, suited)


@cache
def opening_rows() -> Array:
    """For each row of `every_coup()`, the row of its opening in `every_opening(suited=False)`."""
    ranks = every_coup().hands[:, _OPENING_PLACES]
    return frozen(np.asarray(np.ravel_multi_index(tuple(ranks.T), (13,) * 4), np.int16))


def _opening_cells(codes: Bytes) -> Array:
    """The cells of coups that stop at four cards. Their pairs and naturals are right, and an opening shows no more."""
    player_share, banker_share = _shares_of_a_cell()
    player_hands = SOME_TEN * codes[:, 0].astype(np.uint16) + codes[:, 1]
    banker_hands = SOME_TEN * codes[:, 3].astype(np.uint16) + codes[:, 4]
    return np.asarray(player_share.take(player_hands) + banker_share.take(banker_hands))


@cache
def _shares_of_a_cell() -> tuple[Array, Array]:
    """What the player's two cards add to a cell's number, and what the banker's add. Both go by the two codes."""
    from puntobanco._game.tableau import hand_totals  # which only bets on the opening need

    every_two_codes = np.moveaxis(np.indices((SOME_TEN, SOME_TEN)), 0, -1)
    total = hand_totals(every_two_codes)
    ranks = RANK_OF[:SOME_TEN]
    is_pair = ranks[:, None] == ranks
    player_share = np.ravel_multi_index((total, 0, 0, 0, is_pair, 0), SHAPE)
    banker_share = np.ravel_multi_index((0, total, 0, 0, 0, is_pair), SHAPE)
    return np.asarray(player_share), np.asarray(banker_share)


# The cells of a tally


@cache
def possible_cells() -> Array:
    """The 673 cells of a tally that a coup can fall in."""
    return frozen(np.flatnonzero(_core.exact_ways([32] * 13)))


def without_pairs(cells: Array) -> Array:
    """The cells with the same totals and draws, and with no pair. The two pairs are a cell's last two axes."""
    return np.asarray(cells // 4 * 4)


@cache
def outcomes_fitting() -> Flags:
    """Whether each possible cell fits a record. The axes are the winner, each hand's total, and the cell.

    Each of the first three axes has two more places at its end. The first is for a number that is too large, which
    nothing fits. The last is for a record that leaves it unknown, which everything fits.
    """

    def fitting(column: str, choices: int) -> Flags:
        fits = np.ones((choices + 2, len(possible_cells())), bool)
        fits[:-1] = np.arange(choices + 1)[:, None] == BY_CELL[column][possible_cells()]
        return fits

    winner = fitting("winner", _WINNERS)[:, None, None]
    player_total = fitting("player_total", _TOTALS)[None, :, None]
    banker_total = fitting("banker_total", _TOTALS)[None, None, :]
    return frozen(winner & player_total & banker_total)


def result_index(winners: Array, player_totals: Array | None, banker_totals: Array | None) -> tuple[Array, ...]:
    """Records as an index into the first three axes of `outcomes_fitting()`. None, or below 0, is unknown."""

    def places(column: Array | None, choices: int) -> Array:
        if column is None:
            return np.full(len(winners), -1)
        return np.asarray(column, np.int64).clip(-1, choices)

    return places(winners, _WINNERS), places(player_totals, _TOTALS), places(banker_totals, _TOTALS)


def results_are_possible(winners: Array, player_totals: Array | None, banker_totals: Array | None) -> Flags:
    """For each record, whether some coup has that winner and those totals."""
    some_cell_fits = np.asarray(outcomes_fitting().any(axis=-1))
    return np.asarray(some_cell_fits[result_index(winners, player_totals, banker_totals)])
