"""What is left of a shoe, what is known of its next coup, and the ordered draws of six cards that fit both."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from puntobanco import _core
from puntobanco._game.cards import RANK_NAMES, SUITLESS, CardsLike, card_name, parse_cards
from puntobanco._game.outcomes import CELLS
from puntobanco._game.rules import Rules
from puntobanco._support.arguments import is_number, items, shown
from puntobanco._support.arrays import Array, Flags, Ints, whole_numbers
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import counted

from .bet import Bet, Condition, holds, pays_all
from .listing import every_coup
from .view import NotGrantedError

GivenLike: TypeAlias = str | Iterable[CardsLike | int | None] | Condition | None

ANY_CARD = 2**52 - 1  # a set of cards has a bit for each code
CLUBS = ANY_CARD // 15


class Composition(NamedTuple):
    ranks: tuple[int, ...]  # the cards left of each of the 13
    cards: tuple[int, ...] | None  # the copies left of each of the 52, or None if some suit is unknown

    def without(self, kind: int, by_card: bool) -> "Composition":
        """Less one card of a rank, or one of the 52."""
        ranks = tuple(count - (rank == (kind // 4 if by_card else kind)) for rank, count in enumerate(self.ranks))
        if not by_card or self.cards is None:
            return Composition(ranks, None)
        return Composition(ranks, tuple(count - (code == kind) for code, count in enumerate(self.cards)))


def full_shoe(rules: Rules) -> Composition:
    return Composition((4 * rules.decks,) * 13, (rules.decks,) * 52)


def composition(rules: Rules, removed: object, remaining: object, counts: object) -> Composition:
    given = {"removed": removed, "remaining": remaining, "counts": counts}
    named = [name for name, value in given.items() if value is not None]
    if not named:
        return Composition((4 * rules.decks,) * 13, (rules.decks,) * 52)
    if len(named) > 1:
        raise BadValueError(f"give one of removed, remaining and counts, not both {named[0]} and {named[1]}")

    name = named[0]
    if name == "removed":
        left = without_cards(rules, name, parse_cards(name, removed))
    else:
        found = _from_counts(counts) if name == "counts" else _from_codes(parse_cards(name, remaining))
        left = _checked(name, *found, rules.decks)
    if sum(left.ranks) < 6:
        raise BadValueError(f"{name} leaves {sum(left.ranks)} cards, and no coup starts with fewer than six")
    return left


def without_cards(rules: Rules, name: str, codes: list[int]) -> Composition:
    ranks, cards = _checked(name, *_from_codes(codes), rules.decks)
    return Composition(tuple(4 * rules.decks - n for n in ranks), cards and tuple(rules.decks - n for n in cards))


def _from_counts(counts: object) -> tuple[list[int], list[int]]:
    array = whole_numbers("counts", counts, 0, 624)
    if array.shape not in ((13,), (52,)):
        raise BadValueError(f"counts must be 13 numbers, one a rank, or 52, one a card, not the shape {array.shape}")
    numbers: list[int] = array.astype(int).tolist()
    if len(numbers) == 13:
        return numbers, [0] * 52
    return [sum(numbers[code : code + 4]) for code in range(0, 52, 4)], numbers


def _from_codes(codes: list[int]) -> tuple[list[int], list[int]]:
    """By rank, and by card for those whose suit was named."""
    ranks, suited = [0] * 13, [0] * 52
    for code, copies in Counter(codes).items():
        if code < SUITLESS:
            suited[code] += copies
        ranks[code // 4 if code < SUITLESS else code - SUITLESS] += copies
    return ranks, suited


def _checked(name: str, ranks: list[int], cards: list[int], decks: int) -> Composition:
    if max(cards) > decks:
        count, what, most = max(cards), card_name(cards.index(max(cards))), decks
    elif max(ranks) > 4 * decks:
        count, what, most = max(ranks), f"rank {RANK_NAMES[ranks.index(max(ranks))]}", 4 * decks
    else:
        return Composition(tuple(ranks), tuple(cards) if sum(cards) == sum(ranks) else None)
    raise BadValueError(f"{name} has {count} of {what}, but a shoe with decks={decks} holds only {most}")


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
        raise BadValueError(f"{name} has {shown(cards)}, which names no card")
    return found


def _whole_ranks(cards: int) -> bool:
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
            raise BadValueError(
                'given is a condition, which may read only what sees="ranks" grants. '
                'For suits, list the cards, as in given=["Kh Kd", None, "5s"].'
            ) from error
        return Given("a condition", (ANY_CARD,) * 6, np.packbits(flags).tobytes())
    wanted = 'cards such as "K 2 5", a list such as ["6 7 8 9", None, "K"], or a condition'
    places = given.replace(",", " ").split() if isinstance(given, str) else items("given", given, wanted)
    if len(places) > 6:
        raise BadValueError(f"given has {len(places)} cards, and a coup takes at most six. Put the rest in removed=.")
    dealt = [ANY_CARD if place is None else card_set("given", place) for place in places]
    if all(cards == ANY_CARD for cards in dealt):
        return None
    if shoe.cards is None and not all(map(_whole_ranks, dealt)):
        raise BadValueError(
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


@lru_cache(maxsize=256)
def _ranks_in(cards: int) -> int:
    return sum(1 << rank for rank in range(13) if cards >> 4 * rank & 15)


class Draws:
    def __init__(self, shoe: Composition, given: Given | None = None) -> None:
        self.shoe, self.given = shoe, given
        self.places = given.places if given else (ANY_CARD,) * 6

    @property
    def names_suits(self) -> bool:
        return not all(map(_whole_ranks, self.places))

    @property
    def condition(self) -> Flags | None:
        """For each row of `every_coup()`."""
        if self.given is None or self.given.coups is None:
            return None
        return np.unpackbits(np.frombuffer(self.given.coups, np.uint8), count=len(every_coup().hands)).view(bool)

    @property
    def tells_tens_apart(self) -> bool:
        """Whether a ten and a face of one suit can differ in fitting what is given."""
        return self.condition is not None or any(cards >> 36 != (cards >> 48) * 0x1111 for cards in self.places)

    def coups(self) -> tuple[Array, Ints]:
        """The rows of `every_coup()` that can occur, and the draws that give each."""
        ways = _core.ways_by_coup(every_coup().hands, card_counts(self.shoe), self.places)
        rows = np.flatnonzero(ways if (condition := self.condition) is None else ways * condition)
        return rows, ways[rows]

    @cached_property
    def tally(self) -> Ints:
        """The draws that give each cell."""
        if self.given is None:
            return _core.exact_ways(self.shoe.ranks)
        named = [cards.bit_length() - 1 for cards in self.places if not _whole_ranks(cards)]
        if self.given.coups is None and all(cards.bit_count() == 1 or _whole_ranks(cards) for cards in self.places):
            ways = _core.exact_ways(self.shoe.ranks, [_ranks_in(cards) for cards in self.places])
            if not named:
                return ways
            # Whatever the other cards are, the named ones have their suits in one fixed share of those draws.
            by_rank = math.prod(math.perm(self.shoe.ranks[r], n) for r, n in Counter(c // 4 for c in named).items())
            by_card = math.prod(math.perm(card_counts(self.shoe)[code], n) for code, n in Counter(named).items())
            return ways // max(by_rank, 1) * by_card
        rows, ways = self.coups()
        tally, cells = np.zeros(CELLS, np.int64), every_coup().cells
        assert cells is not None
        np.add.at(tally, cells[rows], ways)
        return tally

    @property
    def total(self) -> int:
        return int(self.tally.sum())


@lru_cache(maxsize=1)
def chance_by_coup(decks: int) -> Array:
    """The chance of each row of `every_coup()`, off the top of a perfectly shuffled shoe."""
    rows, ways = Draws(full_shoe(Rules(decks=decks))).coups()
    return np.bincount(rows, ways / ways.sum(), len(every_coup().hands))
