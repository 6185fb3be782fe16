"""Cards as codes and as text. A card is 4 * rank + suit."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import TypeAlias

import numpy as np

from puntobanco._support.arguments import items, shown, whole_number
from puntobanco._support.arrays import Array, frozen
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import public

CardsLike: TypeAlias = str | Iterable[int | str]

NO_CARD = 255
# Private codes, for cards that were named only in part.
SUITLESS = 52  # plus the rank
SOME_TEN = 65  # a ten or a face


@public
class Rank(IntEnum):
    """A card's rank, from 0 for the ace to 12 for the king, as the `_ranks` columns have it. It is not its value.

    >>> import puntobanco as pb
    >>> pb.coup("K 8 Q 7").player_ranks[0] == pb.Rank.KING
    True
    """

    ACE, TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING = range(13)


@public
class Suit(IntEnum):
    """A card's suit, as the `_suits` columns have it. A card's code is 4 * rank + suit.

    >>> import puntobanco as pb
    >>> pb.coup("Kh 8s Qd 7c").player_suits[0] == pb.Suit.HEARTS
    True
    """

    CLUBS, DIAMONDS, HEARTS, SPADES = range(4)


RANK_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUIT_LETTERS, SUIT_SYMBOLS = "cdhs", "♣♦♥♠"


def _by_code(known: Iterable[int]) -> Array:
    entries = list(known)
    return frozen(np.array(entries + [-1] * (256 - len(entries)), np.int32))


# By code. What is unknown must be caught before these are read, or it would pass for no card.
SUIT_OF = _by_code(code % 4 for code in range(52))
RANK_OF = _by_code([*(code // 4 for code in range(52)), *range(13)])
VALUE_OF = _by_code([*(rank + 1 if rank < 9 else 0 for rank in RANK_OF[:SOME_TEN]), 0])

_RANKS = {name.lower(): rank for rank, name in enumerate(RANK_NAMES)} | {"t": 9}
_SUITS = {sign: suit for signs in (SUIT_LETTERS, SUIT_SYMBOLS, "♧♢♡♤") for suit, sign in enumerate(signs)}
CODE_OF = {name: SUITLESS + rank for name, rank in _RANKS.items()} | {
    name + sign + style: 4 * rank + suit
    for name, rank in _RANKS.items()
    for sign, suit in _SUITS.items()
    for style in ("", "\ufe0f")  # keyboards put this selector after a suit to make it an emoji
}


def card_name(code: int, suits: str = SUIT_LETTERS) -> str:
    if code < SUITLESS:
        return RANK_NAMES[code // 4] + suits[code % 4]
    return RANK_NAMES[code - SUITLESS] if code < SOME_TEN else "0"


def parse_cards(name: str, cards: object) -> list[int]:
    """Codes for text such as "As 10h, K", or for a list of codes or names."""
    if isinstance(cards, str):
        given: list[object] = list(re.findall(r"[^\s,]+", cards))
    else:
        given = items(name, cards, 'text such as "As 10h K", or a list of card codes')
    return [_code(name, card) for card in given]


def _code(name: str, card: object) -> int:
    if isinstance(card, Rank):  # as a code, the king would be the four of clubs
        return SUITLESS + card
    if not isinstance(card, str):
        return whole_number(f"each card code in {name}", card, 0, 51)
    if (code := CODE_OF.get(card.strip().lower())) is None:
        raise BadValueError(
            f"{name} has {shown(card)}, which is no card. Write a rank (A, 2-10, T, J, Q, K) with or without "
            "a suit (c, d, h, s or its symbol), and put spaces or commas between cards."
        )
    return code
