"""What is left of a shoe."""

from collections import Counter
from typing import NamedTuple

from .._game.cards import RANK_NAMES, SUITLESS, card_name, parse_cards
from .._game.rules import Rules
from .._support.arrays import whole_numbers


class Composition(NamedTuple):
    ranks: tuple[int, ...]  # the cards left of each of the 13
    cards: tuple[int, ...] | None  # the copies left of each of the 52, or None if some suit is unknown


def composition(rules: Rules, removed: object, remaining: object, counts: object) -> Composition:
    given = {"removed": removed, "remaining": remaining, "counts": counts}
    named = [name for name, value in given.items() if value is not None]
    if not named:
        return Composition((4 * rules.decks,) * 13, (rules.decks,) * 52)
    if len(named) > 1:
        raise ValueError(f"give one of removed, remaining and counts, not both {named[0]} and {named[1]}")

    name = named[0]
    ranks, cards = _from_counts(counts) if name == "counts" else _from_cards(name, given[name])
    _check_supply(name, ranks, cards, rules.decks)
    suited = sum(cards) == sum(ranks)
    if name == "removed":
        ranks, cards = [4 * rules.decks - count for count in ranks], [rules.decks - count for count in cards]
    if sum(ranks) < 6:
        raise ValueError(f"{name} leaves {sum(ranks)} cards, and no coup starts with fewer than six")
    return Composition(tuple(ranks), tuple(cards) if suited else None)


def _from_counts(counts: object) -> tuple[list[int], list[int]]:
    array = whole_numbers("counts", counts, 0, 624)
    if array.shape not in ((13,), (52,)):
        raise ValueError(f"counts must be 13 numbers, one a rank, or 52, one a card, not the shape {array.shape}")
    numbers: list[int] = array.astype(int).tolist()
    if len(numbers) == 13:
        return numbers, [0] * 52
    return [sum(numbers[code : code + 4]) for code in range(0, 52, 4)], numbers


def _from_cards(name: str, cards: object) -> tuple[list[int], list[int]]:
    """By rank, and by card for those whose suit was named."""
    ranks, suited = [0] * 13, [0] * 52
    for code, copies in Counter(parse_cards(name, cards)).items():
        if code < SUITLESS:
            suited[code] += copies
        ranks[code // 4 if code < SUITLESS else code - SUITLESS] += copies
    return ranks, suited


def _check_supply(name: str, ranks: list[int], cards: list[int], decks: int) -> None:
    if max(cards) > decks:
        count, what, most = max(cards), card_name(cards.index(max(cards))), decks
    elif max(ranks) > 4 * decks:
        count, what, most = max(ranks), f"rank {RANK_NAMES[ranks.index(max(ranks))]}", 4 * decks
    else:
        return
    raise ValueError(f"{name} has {count} of {what}, but a shoe with decks={decks} holds only {most}")
