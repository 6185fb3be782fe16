"""The one place where Python asks about the tableau (the third-card rule): who has a natural, who draws and who wins.

The rule itself is in csrc/include/puntobanco/tableau.hpp. The tables here are filled by having the core play coups
from stacked cards, so they cannot disagree with it. The functions take arrays, with an entry or a row for each coup.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from puntobanco import _core
from puntobanco._support.arrays import Array, Bytes, Flags, frozen

from .cards import NO_CARD, RANK_OF, VALUE_OF, Rank
from .outcomes import BY_CELL, SHAPE

# This stands in for the value of the player's third card when there is none.
PLAYER_STOOD = 10

# What each card code adds to a hand's total. A place with no card adds 0.
_POINTS_OF = frozen(np.maximum(VALUE_OF, 0).astype(np.int8))


def hand_totals(codes: Array) -> Array:
    """The total of each hand, from card codes. The last axis has a hand's cards, and may include `NO_CARD`."""
    return np.asarray(_POINTS_OF.take(codes).sum(axis=-1, dtype=np.int8) % 10)


def is_natural(opening_totals: Array | int) -> Flags:
    """Whether a hand whose first two cards have this total ends the coup at once."""
    return np.asarray(_tables().natural[opening_totals])


def winner_of(player_totals: Array | int, banker_totals: Array | int) -> Array:
    """The `Winner` of each coup, as a number, from the final totals. They must be from 0 to 9."""
    by_totals = BY_CELL["winner"].reshape(SHAPE)[:, :, 0, 0, 0, 0]
    return np.asarray(by_totals[player_totals, banker_totals])


def cells_of_hands(player: Bytes, banker: Bytes) -> Array:
    """The cell of the tally for hands as they lay, in the shape (n, 3), whether or not they followed the tableau."""
    index = (
        hand_totals(player),
        hand_totals(banker),
        player[:, 2] != NO_CARD,
        banker[:, 2] != NO_CARD,
        _opens_with_a_pair(player),
        _opens_with_a_pair(banker),
    )
    return np.asarray(np.ravel_multi_index(index, SHAPE), np.uint16)


def _opens_with_a_pair(hand: Bytes) -> Flags:
    """Cards whose ranks are unknown are not taken for a pair."""
    first_rank = RANK_OF[hand[:, 0]]
    return np.asarray((first_rank == RANK_OF[hand[:, 1]]) & (first_rank >= 0))


class DueDraws(NamedTuple):
    """What the tableau asks of some coups, and the facts that it goes by. The dictionaries are by hand."""

    opening: dict[str, Array]  # the total of the first two cards
    natural: Flags  # whether either hand has a natural
    player_third: Array  # the value of the third card that the player did take, or PLAYER_STOOD
    should_draw: dict[str, Flags]


def due_draws(player: Bytes, banker: Bytes) -> DueDraws:
    """Who should have drawn, given hands as they lay, in the shape (n, 3).

    The banker is judged by what the player really did, so that the player's slip is not counted against both.
    """
    tables = _tables()
    player_opening = hand_totals(player[:, :2])
    banker_opening = hand_totals(banker[:, :2])
    natural = tables.natural[player_opening] | tables.natural[banker_opening]
    player_third = np.where(player[:, 2] == NO_CARD, PLAYER_STOOD, _POINTS_OF[player[:, 2]])
    return DueDraws(
        opening={"player": player_opening, "banker": banker_opening},
        natural=natural,
        player_third=player_third,
        should_draw={
            "player": tables.player_draws[player_opening] & ~natural,
            "banker": tables.banker_draws[banker_opening, player_third] & ~natural,
        },
    )


class _Tables(NamedTuple):
    natural: Flags  # by a hand's opening total
    player_draws: Flags  # by the player's opening total
    banker_draws: Flags  # by the banker's opening total, and then the player's third card or PLAYER_STOOD


@cache
def _tables() -> _Tables:
    natural = np.zeros(10, np.bool_)
    player_draws = np.zeros(10, np.bool_)
    for total in range(10):
        # A banker with 0 draws whatever the player does, unless the player has a natural.
        player_draws[total], banker_drew = _who_draws(player_total=total, banker_total=0, fifth_card=0)
        natural[total] = not banker_drew

    drawing_total = int(np.flatnonzero(player_draws)[0])
    standing_total = int(np.flatnonzero(~player_draws & ~natural)[0])
    banker_draws = np.zeros((10, PLAYER_STOOD + 1), np.bool_)
    for total in range(10):
        for third in range(10):
            _, banker_draws[total, third] = _who_draws(drawing_total, total, fifth_card=third)
        _, banker_draws[total, PLAYER_STOOD] = _who_draws(standing_total, total, fifth_card=0)
    return _Tables(frozen(natural), frozen(player_draws), frozen(banker_draws))


def _who_draws(player_total: int, banker_total: int, fifth_card: int) -> tuple[bool, bool]:
    """Has the core play a coup with these opening totals and this fifth value. Says whether each hand drew."""
    values = [0, player_total, 0, banker_total, fifth_card, 0]
    codes = [4 * (value - 1 if value else Rank.KING) for value in values]
    _, _, cell = _core.one_coup(codes, alternate=False)
    return bool(BY_CELL["player_drew"][cell]), bool(BY_CELL["banker_drew"][cell])
