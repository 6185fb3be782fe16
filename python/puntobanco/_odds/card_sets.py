"""Sets of cards as the core takes them: a whole number with a bit for each of the 52 codes, and so four for a rank."""

from functools import lru_cache
from typing import TypeAlias

from puntobanco._game.cards import SUITLESS, card_name, parse_cards
from puntobanco._support.arguments import is_number, shown
from puntobanco._support.errors import BadValueError

CardSet: TypeAlias = int

ANY_CARD: CardSet = 2**52 - 1
_ALL_SUITS = 0b1111
_CLUBS: CardSet = ANY_CARD // _ALL_SUITS  # the lowest bit of every rank


def as_card_set(name: str, cards: object) -> CardSet:
    """From the argument `name`. A card that is named without a suit stands for all four."""
    found = 0
    for code in parse_cards(name, [cards] if is_number(cards) else cards):
        if code < SUITLESS:
            found |= 1 << code
        else:
            found |= _ALL_SUITS << (4 * (code - SUITLESS))
    if not found:
        raise BadValueError(f"{name} has {shown(cards)}, which names no card", argument=name)
    return found


def has_card(cards: CardSet, code: int) -> bool:
    return bool((cards >> code) & 1)


def _suits_of(cards: CardSet, rank: int) -> int:
    """A bit for each suit in which the set has this rank."""
    return (cards >> (4 * rank)) & _ALL_SUITS


def is_whole_ranks(cards: CardSet) -> bool:
    """Whether it has each rank in all four suits, or in none."""
    return (cards & _CLUBS) * _ALL_SUITS == cards


@lru_cache(maxsize=256)
def tells_tens_apart(cards: CardSet) -> bool:
    """Whether, in some suit, it has some of the ten and the faces but not all."""
    return len({_suits_of(cards, rank) for rank in range(9, 13)}) > 1


@lru_cache(maxsize=256)
def ranks_in(cards: CardSet) -> int:
    """A bit for each rank of which it has any card."""
    return sum(1 << rank for rank in range(13) if _suits_of(cards, rank))


def card_names(cards: CardSet) -> list[str]:
    """A rank that it has in all four suits is named once, without a suit."""
    names = []
    for rank in range(13):
        if _suits_of(cards, rank) == _ALL_SUITS:
            names.append(card_name(SUITLESS + rank))
        else:
            names += [card_name(code) for code in range(4 * rank, 4 * rank + 4) if has_card(cards, code)]
    return names
