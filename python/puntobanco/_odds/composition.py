"""What is left of a shoe: how many cards of each rank, and of each suit too if that is known."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from puntobanco._game.cards import RANK_NAMES, SUITLESS, card_name, parse_cards
from puntobanco._game.limits import MAX_CARDS
from puntobanco._game.rules import Rules
from puntobanco._support.arrays import whole_numbers
from puntobanco._support.errors import BadValueError

CARDS_FOR_A_COUP = 6  # no coup starts with fewer left, and none takes more


@dataclass(frozen=True)
class Composition:
    ranks: tuple[int, ...]  # the cards left of each of the 13 ranks
    cards: tuple[int, ...] | None  # the copies left of each of the 52 cards, or None if some suit is unknown

    @property
    def card_counts(self) -> tuple[int, ...]:
        """The 52 counts. If suits are unknown, each card stands as a club, which serves whatever ignores suits."""
        if self.cards is not None:
            return self.cards
        counts = [0] * 52
        counts[::4] = self.ranks
        return tuple(counts)

    def without_rank(self, rank: int) -> "Composition":
        """Less one card of this rank. The suits that are left are then unknown."""
        return Composition(_less_one(self.ranks, rank), None)

    def without_card(self, code: int) -> "Composition":
        assert self.cards is not None
        return Composition(_less_one(self.ranks, code // 4), _less_one(self.cards, code))


def _less_one(counts: tuple[int, ...], place: int) -> tuple[int, ...]:
    return (*counts[:place], counts[place] - 1, *counts[place + 1 :])


def full_shoe(rules: Rules) -> Composition:
    return Composition((4 * rules.decks,) * 13, (rules.decks,) * 52)


def as_composition(rules: Rules, removed: object, remaining: object, counts: object) -> Composition:
    """From the arguments of `exact`, of which at most one may be given."""
    arguments = {"removed": removed, "remaining": remaining, "counts": counts}
    named = [name for name, value in arguments.items() if value is not None]
    if not named:
        return full_shoe(rules)
    if len(named) > 1:
        raise BadValueError(f"give one of removed, remaining and counts, not both {named[0]} and {named[1]}")

    name = named[0]
    if name == "removed":
        left = shoe_without(parse_cards(name, removed), rules, name, argument=name)
    elif name == "remaining":
        left = _Cards.of_codes(parse_cards(name, remaining)).fitting(rules, name, argument=name)
    else:
        left = _Cards.of_counts(counts).fitting(rules, name, argument=name)
    if sum(left.ranks) < CARDS_FOR_A_COUP:
        raise BadValueError(
            f"{name} leaves {sum(left.ranks)} cards, and no coup starts with fewer than six", argument=name
        )
    return left


def shoe_without(codes: list[int], rules: Rules, what: str, argument: str | None = None) -> Composition:
    """A full shoe less these cards. `what` names them in a refusal."""
    gone = _Cards.of_codes(codes).fitting(rules, what, argument)
    ranks = tuple(4 * rules.decks - count for count in gone.ranks)
    if gone.cards is None:
        return Composition(ranks, None)
    return Composition(ranks, tuple(rules.decks - count for count in gone.cards))


class _Cards(NamedTuple):
    """Some cards as a user named them, before they are checked."""

    by_rank: list[int]
    by_card: list[int]  # only those that were named with a suit

    @classmethod
    def of_codes(cls, codes: list[int]) -> "_Cards":
        by_rank = [0] * 13
        by_card = [0] * 52
        for code, copies in Counter(codes).items():
            if code < SUITLESS:
                by_card[code] += copies
                by_rank[code // 4] += copies
            else:
                by_rank[code - SUITLESS] += copies
        return cls(by_rank, by_card)

    @classmethod
    def of_counts(cls, counts: object) -> "_Cards":
        array = whole_numbers("counts", counts, 0, MAX_CARDS)
        if array.shape not in ((13,), (52,)):
            raise BadValueError(
                f"counts must be 13 numbers by rank or 52 by card, not the shape {array.shape}",
                argument="counts",
            )
        numbers: list[int] = array.astype(int).tolist()
        if len(numbers) == 13:
            return cls(numbers, [0] * 52)
        return cls([sum(numbers[club : club + 4]) for club in range(0, 52, 4)], numbers)

    def fitting(self, rules: Rules, what: str, argument: str | None) -> Composition:
        """Refuses cards that the rules' decks do not hold."""

        def too_many(count: int, of: str, most: int) -> BadValueError:
            return BadValueError(
                f"{what} has {count} of {of}, but a shoe with decks={rules.decks} holds only {most}", argument=argument
            )

        most_of_a_card = max(self.by_card)
        if most_of_a_card > rules.decks:
            raise too_many(most_of_a_card, card_name(self.by_card.index(most_of_a_card)), rules.decks)
        most_of_a_rank = max(self.by_rank)
        if most_of_a_rank > 4 * rules.decks:
            raise too_many(most_of_a_rank, f"rank {RANK_NAMES[self.by_rank.index(most_of_a_rank)]}", 4 * rules.decks)
        suits_are_known = sum(self.by_card) == sum(self.by_rank)
        return Composition(tuple(self.by_rank), tuple(self.by_card) if suits_are_known else None)
