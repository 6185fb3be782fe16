"""Cards as codes and as text. A card is 4 * rank + suit."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import TypeAlias

import numpy as np

from puntobanco._support.arguments import items, shown, whole_number, wrong_value
from puntobanco._support.arrays import Array, frozen
from puntobanco._support.public import public

CardsLike: TypeAlias = str | Iterable[int | str]

NO_CARD = 255
# The codes above 51 are private. They are for cards that were named only in part.
SUITLESS = 52  # This plus a rank is a card of that rank whose suit is unknown.
SOME_TEN = 65  # This is a ten or a face, of which only the value is known.


@public
class Rank(IntEnum):
    """A card's rank, from 0 for the ace to 12 for the king. The `_ranks` columns hold these numbers.

    A rank is not a point value: `Rank.EIGHT` is 7. The `_values` columns hold the point values.

    >>> import puntobanco as pb
    >>> pb.coup("K 8 Q 7").player_ranks[0] == pb.Rank.KING
    True
    """

    ACE, TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING = range(13)


@public
class Suit(IntEnum):
    """A card's suit. The `_suits` columns hold these numbers, and a card's code is 4 * rank + suit.

    >>> import puntobanco as pb
    >>> pb.coup("Kh 8s Qd 7c").player_suits[0] == pb.Suit.HEARTS
    True
    """

    CLUBS, DIAMONDS, HEARTS, SPADES = range(4)


RANK_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUIT_LETTERS = "cdhs"
SUIT_SYMBOLS = "♣♦♥♠"
_HOLLOW_SUIT_SYMBOLS = "♧♢♡♤"
_EMOJI_SELECTOR = "\ufe0f"  # Keyboards put this after a suit's symbol to make it an emoji.


def _table_by_code(first_entries: list[int]) -> Array:
    """A table with an entry for every byte. Those after the given ones are -1."""
    table = np.full(256, -1, np.int32)
    table[: len(first_entries)] = first_entries
    return frozen(table)


# These tables give -1 both for no card and for what is unknown, so the caller must first rule out the second.
_RANKS_BY_CODE = [code // 4 for code in range(52)] + list(range(13))
_VALUES_BY_RANK = (1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0)
SUIT_OF = _table_by_code([code % 4 for code in range(52)])
RANK_OF = _table_by_code(_RANKS_BY_CODE)
VALUE_OF = _table_by_code([_VALUES_BY_RANK[rank] for rank in _RANKS_BY_CODE] + [0])  # The last is SOME_TEN's.


def _codes_by_name() -> dict[str, int]:
    ranks = {name.lower(): rank for rank, name in enumerate(RANK_NAMES)}
    ranks["t"] = ranks["10"]
    codes = {name: SUITLESS + rank for name, rank in ranks.items()}
    for name, rank in ranks.items():
        for signs in (SUIT_LETTERS, SUIT_SYMBOLS, _HOLLOW_SUIT_SYMBOLS):
            for suit, sign in enumerate(signs):
                codes[name + sign] = 4 * rank + suit
                codes[name + sign + _EMOJI_SELECTOR] = 4 * rank + suit
    return codes


# The code of every way to write a card, in lower case.
CODE_OF = _codes_by_name()


def card_name(code: int, suits: str = SUIT_LETTERS) -> str:
    """The card as text: "10h"; or "10" if its suit is unknown, and "0" if its rank is too."""
    if code < SUITLESS:
        return RANK_NAMES[code // 4] + suits[code % 4]
    if code < SOME_TEN:
        return RANK_NAMES[code - SUITLESS]
    return "0"


def hand_name(codes: Iterable[int]) -> str:
    """A hand's cards as text, such as "6s 10d". A place with no card is left out."""
    return " ".join(card_name(code) for code in codes if code != NO_CARD)


def parse_cards(name: str, cards: object) -> list[int]:
    """Codes for text such as "As 10h, K", or for a list of codes or names. `name` is the argument's."""
    if isinstance(cards, str):
        given: list[object] = list(re.findall(r"[^\s,]+", cards))
    else:
        given = items(name, cards, 'text such as "As 10h K", or a list of card codes')
    return [_parse_card(name, card) for card in given]


def _parse_card(name: str, card: object) -> int:
    if isinstance(card, Rank):  # A rank is an integer too, and as a code the king would be the four of clubs.
        return SUITLESS + card
    if not isinstance(card, str):
        return whole_number(f"each card code in {name}", card, 0, 51)
    code = CODE_OF.get(card.strip().lower())
    if code is None:
        raise wrong_value(
            name,
            f"has {shown(card)}, which is not a card",
            "Write a rank (A, 2-10, T, J, Q, K) with or without a suit (c, d, h, s or its symbol), and put spaces or "
            "commas between cards.",
        )
    return code
