"""What is known of the next coup."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from .._game.cards import SUITLESS, CardsLike, card_name, parse_cards
from .._game.rules import Rules
from .._support.arguments import is_number, items, shown
from .._support.display import counted
from .bet import Bet, pays_all
from .composition import Composition
from .events import Condition, holds
from .listing import every_coup
from .view import NotGrantedError

GivenLike: TypeAlias = str | Iterable[CardsLike | int | None] | Condition | None

ANY_CARD = 2**52 - 1  # a set of cards has a bit for each code
CLUBS = ANY_CARD // 15


class Given(NamedTuple):
    """Plain data, since it is pickled with the odds."""

    words: str
    places: tuple[int, ...]  # the set of cards that each may hold, in the order of csrc/analysis/exact.hpp
    coups: bytes | None = None  # a bit for each coup by rank: whether the condition holds


def card_set(name: str, cards: object) -> int:
    found = 0
    for code in parse_cards(name, [cards] if is_number(cards) else cards):
        found |= 1 << code if code < SUITLESS else 15 << 4 * (code - SUITLESS)
    if not found:
        raise ValueError(f"{name} has {shown(cards)}, which names no card")
    return found


def whole_ranks(cards: int) -> bool:
    return (cards & CLUBS) * 15 == cards


def set_words(cards: int) -> str:
    names: list[str] = []
    for rank in range(13):
        codes = [code for code in range(4 * rank, 4 * rank + 4) if cards >> code & 1]
        names += map(card_name, [SUITLESS + rank] if len(codes) == 4 else codes)
    return " ".join(names)


def in_places(dealt: Sequence[int], rules: Rules) -> tuple[int, ...]:
    """From the sets of the first cards in dealing order."""
    first, second, third, *rest = *dealt, *[ANY_CARD] * (6 - len(dealt))
    return (first, third, second, *rest) if rules.deal == "alternate" else (first, second, third, *rest)


def as_given(given: object, shoe: Composition, rules: Rules) -> Given | None:
    if given is None:
        return None
    if callable(given):
        bet = Bet("given", lambda c: 1.0 * holds("given", given, c), "ranks")
        try:
            flags = np.concatenate([chunk > 0 for chunk in pays_all(bet, every_coup().chunks(rules))])
        except NotGrantedError as error:
            raise ValueError(
                'given is a condition, which may read only what sees="ranks" grants. '
                'For suits, list the cards, as in given=["Kh Kd", None, "5s"].'
            ) from error
        return Given("a condition", (ANY_CARD,) * 6, np.packbits(flags).tobytes())
    wanted = 'cards such as "K 2 5", a list such as ["6 7 8 9", None, "K"], or a condition'
    places = given.replace(",", " ").split() if isinstance(given, str) else items("given", given, wanted)
    if len(places) > 6:
        raise ValueError(f"given has {len(places)} cards, and a coup takes at most six. Put the rest in removed=.")
    dealt = [ANY_CARD if place is None else card_set("given", place) for place in places]
    if all(cards == ANY_CARD for cards in dealt):
        return None
    if shoe.cards is None and not all(map(whole_ranks, dealt)):
        raise ValueError(
            "given names a suit, and some of this shoe's are unknown. "
            "Leave it out, or name each card of the shoe with its suit, or give 52 counts."
        )
    words = " ".join("any" if cards == ANY_CARD else set_words(cards).replace(" ", "/") for cards in dealt)
    return Given(words, in_places(dealt, rules))


def card_counts(shoe: Composition) -> tuple[int, ...]:
    """Where suits are unknown every card stands as a club, which is right for whatever does not tell them apart."""
    return shoe.cards or tuple(count * (suit == 0) for count in shoe.ranks for suit in range(4))


def why_impossible(given: Given, shoe: Composition) -> str:
    """Places can be filled unless some of them have too few cards between them, by Hall's theorem."""
    for size in range(1, 7):
        for sets in combinations(given.places, size):
            cards = int(np.bitwise_or.reduce(np.array(sets, np.int64)))
            if (held := sum(count for code, count in enumerate(card_counts(shoe)) if cards >> code & 1)) < size:
                wanted = set_words(cards).replace(" ", " or ")
                return f"given needs {counted(size, 'card')} of {wanted}, but the shoe holds {held or 'none'}"
    return "given is a condition that never holds: no coup that this shoe can deal meets it"
