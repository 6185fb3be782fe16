"""Turning the columns that hold a hand into its three cards, and finding the winners that hands imply."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from puntobanco._game.cards import NO_CARD
from puntobanco._game.columns import HANDS
from puntobanco._game.outcomes import WINNER_LETTERS
from puntobanco._game.tableau import hand_totals, winner_of
from puntobanco._records.refusals import RecordError, columns_hint
from puntobanco._support.arrays import Array
from puntobanco._support.errors import Message

from .coded_rows import CodedRows, ColumnsByRole

# All the cards of each hand that has more than three, by its row and by "player" or "banker".
LongHands: TypeAlias = dict[tuple[int, str], Sequence[int]]


def lay_out_cards(columns: ColumnsByRole, hands: Sequence[tuple[int, ...]]) -> LongHands:
    """Replaces each hand's columns of codes by "player_cards" or "banker_cards", which has three cards for each row.

    If no cell has any card in it, the columns are only removed. It returns the hands that have more than three cards.
    """
    long_hands: LongHands = {}
    has_any_card = len(hands) > 1  # The first is the blank hand.
    for hand in HANDS:
        roles = [f"{hand}_{part}" for part in ("cards", "1", "2", "3")]
        parts = [columns.pop(role) for role in roles if role in columns]
        if not parts or not has_any_card:
            continue
        distinct, which = _distinct_hands(parts, hands)
        sizes = np.array([len(cards) for cards in distinct])[which]
        if not sizes.all():
            raise RecordError(
                int(columns["line"][sizes.argmin()]),
                f"the {hand}'s cards are missing",
                Message(
                    "Fill them in, or read only the results, with ", columns_hint(player_cards=None, banker_cards=None)
                ),
            )
        padded = [(*cards, NO_CARD, NO_CARD)[:3] for cards in distinct]
        columns[f"{hand}_cards"] = np.array(padded, np.uint8)[which]
        for row in np.flatnonzero(sizes > 3).tolist():
            long_hands[row, hand] = distinct[which[row]]
    return long_hands


def _distinct_hands(parts: list[Array], hands: Sequence[tuple[int, ...]]) -> tuple[list[tuple[int, ...]], Array]:
    """The different hands that the columns make when they are put together, and the index of each row's among them."""
    combined_codes = np.ravel_multi_index(parts, [len(hands)] * len(parts))
    _, first_rows, which = np.unique(combined_codes, return_index=True, return_inverse=True)
    distinct = []
    for row in first_rows.tolist():
        cards: tuple[int, ...] = ()
        for part in parts:
            cards += hands[part[row]]
        distinct.append(cards)
    return distinct, which


def with_cards_laid_out(coded: CodedRows) -> ColumnsByRole:
    """A copy of the columns, as `lay_out_cards` would leave them."""
    columns = dict(coded.columns)
    lay_out_cards(columns, coded.hands)
    return columns


def winners_by_totals(player: Array, banker: Array) -> Array:
    """The winner's letter for each pair of totals from 0 to 9."""
    return np.asarray(np.array(list(WINNER_LETTERS))[winner_of(player, banker)])


def winners_by_hands(columns: Mapping[str, Array]) -> Array:
    """Each row's winner as a letter, from its laid-out cards or else its totals. It is empty if there are neither."""
    if "player_cards" in columns and "banker_cards" in columns:
        return winners_by_totals(hand_totals(columns["player_cards"]), hand_totals(columns["banker_cards"]))
    if "player_total" in columns and "banker_total" in columns:
        # A total that is blank or above 9 is refused later, when the shoes are gathered.
        return winners_by_totals(columns["player_total"].clip(0, 9), columns["banker_total"].clip(0, 9))
    return np.full(len(columns["line"]), "")
