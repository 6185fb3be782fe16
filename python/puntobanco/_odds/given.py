"""What is known of the next coup: the cards that each place may hold, or a condition on the coup."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple, TypeAlias

import numpy as np

from puntobanco._game.cards import CardsLike
from puntobanco._game.rules import Rules, hand_places
from puntobanco._support.arguments import items
from puntobanco._support.errors import Argument, BadValueError, Message
from puntobanco._support.text import counted

from .bet import Bet, pays_all
from .card_sets import ANY_CARD, CardSet, as_card_set, card_names, has_card, is_whole_ranks
from .composition import CARDS_FOR_A_COUP, Composition
from .events import Condition, holds
from .listing import every_coup
from .view import NotGrantedError

GivenLike: TypeAlias = str | Iterable[CardsLike | int | None] | Condition | None

ANY_CARDS = (ANY_CARD,) * CARDS_FOR_A_COUP


class Given(NamedTuple):
    """It is plain data, since it is pickled with the odds, as a tuple."""

    words: str  # how a caption puts it
    places: tuple[CardSet, ...]  # the cards that each place may hold: see `as_places`
    coups: bytes | None = None  # for a condition, a bit for each row of `every_coup()`: whether it holds


def as_places(dealt: Sequence[CardSet], rules: Rules) -> tuple[CardSet, ...]:
    """From the sets of up to six cards in dealing order, to the order of csrc/analysis/exact.hpp.

    That order is the player's two cards, the banker's two, and then the fifth and sixth cards dealt.
    """
    dealt = [*dealt, *ANY_CARDS[len(dealt) :]]
    player, banker = hand_places(rules, player_drew=False, banker_drew=False)
    return (*(dealt[place] for place in player + banker), *dealt[4:])


def as_given(given: object, shoe: Composition, rules: Rules) -> Given | None:
    """From the argument of `exact`. None if it says nothing of the coup."""
    if given is None:
        return None
    if callable(given):
        return _given_condition(given, rules)
    return _given_cards(given, shoe, rules)


def _given_condition(condition: Condition, rules: Rules) -> Given:
    """The condition is called as a bet that pays 1 where it holds, and so gets a bet's view and checks."""
    bet = Bet("given", lambda coups: 1.0 * holds("given", condition, coups), "ranks")
    try:
        flags = np.concatenate([chunk > 0 for chunk in pays_all(bet, every_coup().chunks(rules))])
    except NotGrantedError as error:
        raise BadValueError(
            'given is a condition, which may read only what sees="ranks" allows',
            argument="given",
            remedy=Message("For suits, list the cards, as in ", Argument("given", ["Kh Kd", None, "5s"]), "."),
        ) from error
    return Given("a condition", ANY_CARDS, np.packbits(flags).tobytes())


def _given_cards(given: object, shoe: Composition, rules: Rules) -> Given | None:
    wanted = 'cards such as "K 2 5", a list such as ["6 7 8 9", None, "K"], or a condition'
    places = given.replace(",", " ").split() if isinstance(given, str) else items("given", given, wanted)
    if len(places) > CARDS_FOR_A_COUP:
        raise BadValueError(
            f"given has {len(places)} cards, and a coup takes at most six",
            argument="given",
            remedy="Put the rest in removed=.",
        )
    dealt = [ANY_CARD if place is None else as_card_set("given", place) for place in places]
    if all(cards == ANY_CARD for cards in dealt):
        return None
    if shoe.cards is None and not all(map(is_whole_ranks, dealt)):
        raise BadValueError(
            "given names a suit, but some of this shoe's suits are unknown",
            argument="given",
            remedy="Leave the suit out, or name each card of the shoe with its suit, or give 52 counts.",
        )
    words = " ".join("any" if cards == ANY_CARD else "/".join(card_names(cards)) for cards in dealt)
    return Given(words, as_places(dealt, rules))


def why_impossible(given: Given, shoe: Composition) -> str:
    """The cause, when no draw from the shoe fits what is given.

    By Hall's theorem, the places can all be filled unless some of them have too few cards between them.
    """
    counts = shoe.card_counts
    for size in range(1, CARDS_FOR_A_COUP + 1):
        for some_places in combinations(given.places, size):
            cards = reduce(or_, some_places)
            held = sum(counts[code] for code in range(52) if has_card(cards, code))
            if held < size:
                wanted = " or ".join(card_names(cards))
                return f"given needs {counted(size, 'card')} of {wanted}, but the shoe holds {held or 'none'}"
    return "given is a condition that never holds: no coup that this shoe can deal meets it"
