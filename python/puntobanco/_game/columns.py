"""The columns of `Coups`: their names, what they mean, and how a hand's are worked out from its cards."""

from contextlib import suppress
from itertools import chain

import numpy as np

from puntobanco._support.arrays import Array, Bytes
from puntobanco._support.errors import BadValueError

from .cards import RANK_OF, SOME_TEN, SUIT_OF, SUITLESS, VALUE_OF
from .outcomes import BY_CELL
from .tableau import hand_totals

HANDS = ("player", "banker")

# The columns that have an entry for each of a hand's three cards, by their kind.
CARD_COLUMNS: dict[str, tuple[str, ...]] = {
    "cards": ("player_cards", "banker_cards"),
    "values": ("player_values", "banker_values"),
    "ranks": ("player_ranks", "banker_ranks"),
    "suits": ("player_suits", "banker_suits"),
}
OPENINGS = ("player_opening", "banker_opening")
# The columns that depend on where a coup lies in its shoe, rather than on its own cards.
OF_THE_SHOE = ("shoe", "coup", "position", "unseen")
COLUMNS = (*OF_THE_SHOE, *BY_CELL, *OPENINGS, *chain.from_iterable(CARD_COLUMNS.values()))

# For `help`. A hand's columns are listed without the hand.
_MEANINGS = {
    "shoe": "The shoe's number.",
    "coup": "The coup's number in its shoe, from 0.",
    "position": "The position of the coup's first card in its shoe, from 0.",
    "unseen": "The number of cards of each rank, ace to king, that a card counter has not seen before the coup.",
    "natural": "Whether either hand has 8 or 9 in its first two cards.",
    "winner": "A `Winner`: 0 for the player, 1 for the banker and 2 for a tie.",
    "opening": "The total of the {hand}'s first two cards.",
    "total": "The {hand}'s final total.",
    "drew": "Whether the {hand} took a third card.",
    "pair": "Whether the {hand}'s first two cards have the same rank.",
    "cards": "The codes of the {hand}'s three cards, each 4 * rank + suit. A missing third card is 255.",
    "values": "The point values of the {hand}'s three cards, from 0 to 9. A missing third card is -1.",
    "ranks": "The `Rank` of each of the {hand}'s three cards. A missing third card is -1.",
    "suits": "The `Suit` of each of the {hand}'s three cards. A missing third card is -1.",
}


def meaning_of(column: str) -> str:
    """The column's docstring."""
    hand, _, kind = column.rpartition("_")
    return _MEANINGS[kind].format(hand=hand)


class UnknownError(BadValueError):
    """A column depends on a suit, a rank or a burn that was not given."""


def unknown_ranks(column: str) -> UnknownError:
    return UnknownError(f"{column} depends on ranks that are unknown: tens and faces were given only as 0")


def highest_code(codes: Bytes) -> int:
    """The highest code of any card. It is SUITLESS or more if a suit is unknown, and SOME_TEN if a rank is."""
    # Adding 1 wraps NO_CARD round to 0, which is faster than leaving those places out. With no cards, this gives 0.
    return int((codes + np.uint8(1)).max(initial=1)) - 1


def require_known(column: str, codes: Bytes, highest: int) -> None:
    """Raises UnknownError if a hand's column needs more than is known of its cards. `highest` is their top code."""
    _, _, kind = column.partition("_")
    if kind in ("cards", "suits") and highest >= SUITLESS:
        raise UnknownError(f"{column} depends on suits that are unknown: some cards were given without one")
    if kind == "ranks" and highest == SOME_TEN:
        raise unknown_ranks(column)
    if kind == "pair" and highest == SOME_TEN and _may_hide_a_pair(codes):
        raise unknown_ranks(column)


def _may_hide_a_pair(codes: Bytes) -> bool:
    """Whether any hand opens with two cards that count 0, of which at least one has an unknown rank."""
    opening = codes[:, :2]
    has_an_unknown_rank = (opening == SOME_TEN).any(axis=1)
    both_count_nothing = (VALUE_OF[opening] == 0).all(axis=1)
    return bool((has_an_unknown_rank & both_count_nothing).any())


def column_from_cards(kind: str, codes: Bytes) -> Array:
    """One hand's "opening", "cards", "values", "ranks" or "suits"."""
    if kind == "opening":
        return hand_totals(codes[:, :2]).astype(np.int32)
    if kind == "cards":
        return codes
    table = {"values": VALUE_OF, "ranks": RANK_OF, "suits": SUIT_OF}[kind]
    if codes.flags.f_contiguous:
        # Each card's own column stays contiguous, which makes a payoff that reads one card at a time faster.
        return np.asarray(table.take(codes.T).T)
    return np.asarray(table.take(codes))


def exported(coups: object) -> dict[str, Array]:
    """The columns of some `Coups` that go into a data frame or an Arrow table.

    Of coups that were read from a file, a column that is unknown is left out, and each hand is given by its cards, or
    else its ranks, or else its values.
    """
    columns = {}
    for name in ("shoe", "coup", *BY_CELL):
        with suppress(UnknownError):
            columns[name] = getattr(coups, name)
    for hand in HANDS:
        for name in (f"{hand}_cards", f"{hand}_ranks", f"{hand}_values"):
            with suppress(UnknownError):
                columns[name] = getattr(coups, name)
                break
    return columns
