"""What is left of a shoe."""

from collections import Counter
from typing import NamedTuple

from .._game.cards import RANK_NAMES, SUITLESS, card_name, parse_cards
from .._game.rules import Rules
from .._support.arrays import whole_numbers


class Composition(NamedTuple):
    ranks: tuple[int, ...]  # the cards left of each of the 13
    cards: tuple[int, ...] | None  # the copies left of each of the 52, or None if some suit is unknown

    def without(self, kind: int, by_card: bool) -> "Composition":
        """Less one card of a rank, or one of the 52."""
        ranks = tuple(count - (rank == (kind // 4 if by_card else kind)) for rank, count in enumerate(self.ranks))
        if not by_card or self.cards is None:
            return Composition(ranks, None)
        return Composition(ranks, tuple(count - (code == kind) for code, count in enumerate(self.cards)))


def composition(rules: Rules, removed: object, remaining: object, counts: object) -> Composition:
    given = {"removed": removed, "remaining": remaining, "counts": counts}
    named = [name for name, value in given.items() if value is not None]
    if not named:
        return Composition((4 * rules.decks,) * 13, (rules.decks,) * 52)
    if len(named) > 1:
        raise ValueError(f"give one of removed, remaining and counts, not both {named[0]} and {named[1]}")

    name = named[0]
    if name == "removed":
        left = without_cards(rules, name, parse_cards(name, removed))
    else:
        found = _from_counts(counts) if name == "counts" else _from_codes(parse_cards(name, remaining))
        left = _checked(name, *found, rules.decks)
    if sum(left.ranks) < 6:
        raise ValueError(f"{name} leaves {sum(left.ranks)} cards, and no coup starts with fewer than six")
    return left


def without_cards(rules: Rules, name: str, codes: list[int]) -> Composition:
    ranks, cards = _checked(name, *_from_codes(codes), rules.decks)
    return Composition(tuple(4 * rules.decks - n for n in ranks), cards and tuple(rules.decks - n for n in cards))


def _from_counts(counts: object) -> tuple[list[int], list[int]]:
    array = whole_numbers("counts", counts, 0, 624)
    if array.shape not in ((13,), (52,)):
        raise ValueError(f"counts must be 13 numbers, one a rank, or 52, one a card, not the shape {array.shape}")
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
    raise ValueError(f"{name} has {count} of {what}, but a shoe with decks={decks} holds only {most}")
