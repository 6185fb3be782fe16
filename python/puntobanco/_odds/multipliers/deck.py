"""The separate deck from which a coup's multiplied cards are drawn."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias, TypeVar

from puntobanco._run.drawn import DrawOdds
from puntobanco._run.engines import Money
from puntobanco._support.arguments import exact_number, is_number, shown, whole_number, wrong_type, wrong_value
from puntobanco._support.hashing import sha256
from puntobanco._support.money import plain

# It numbers the way in which a seed becomes multiplied cards. docs/multipliers.md describes it, and it never changes.
STREAM_VERSION = 1

CARDS = 52
MAX_MULTIPLIERS = 16
MAX_MULTIPLIER = 10**6
_MAX_DENOMINATOR = 10**9  # of a list of chances, so that one 32-bit word chooses among them without bias

_Choice = TypeVar("_Choice", bound=Money)
_Chances: TypeAlias = tuple[tuple[_Choice, Fraction], ...]  # each choice and its chance, in ascending order of choice


@dataclass(frozen=True)
class MultiplierDeck:
    """It is a value. Bets whose decks are equal share a draw, and the draws of unequal decks are independent."""

    count_chances: _Chances[int]  # of each number of cards that may be drawn
    multiplier_chances: _Chances[Money]

    @property
    def multipliers(self) -> tuple[Money, ...]:
        return tuple(multiplier for multiplier, _ in self.multiplier_chances)

    @property
    def description(self) -> str:
        """The text from which the salt is made, so it is part of the stream."""
        counts = ",".join(f"{count}:{chance}" for count, chance in self.count_chances)
        multipliers = ",".join(f"{multiplier}:{chance}" for multiplier, chance in self.multiplier_chances)
        return f"{STREAM_VERSION};{counts};{multipliers}"

    @cached_property
    def odds(self) -> DrawOdds:
        salt = int.from_bytes(sha256(self.description.encode()).digest()[:8], "big")
        counts = tuple(count for count, _ in self.count_chances)
        return DrawOdds(salt, counts, _weights(self.count_chances), _weights(self.multiplier_chances))


def _weights(chances: _Chances[Money]) -> tuple[int, ...]:
    """The least whole numbers that are in proportion to the chances."""
    denominator = math.lcm(*(chance.denominator for _, chance in chances))
    return tuple(int(chance * denominator) for _, chance in chances)


def as_deck(cards: object, chances: object) -> MultiplierDeck:
    """Checks the arguments of `Multipliers`."""
    if is_number(cards):
        cards = {whole_number("cards", cards, 0, CARDS): 1}
    if not isinstance(cards, Mapping):
        raise wrong_type("cards", f"must be a number, or a dict from each number to its chance, not {shown(cards)}")
    if not isinstance(chances, Mapping):
        raise wrong_type("chances", f"must be a dict from each multiplier to its chance, not {shown(chances)}")

    deck = MultiplierDeck(_as_chances("cards", cards, _as_count), _as_chances("chances", chances, _as_multiplier))
    if len(deck.multipliers) > MAX_MULTIPLIERS:
        raise wrong_value("chances", f"has {len(deck.multipliers)} multipliers, and the limit is {MAX_MULTIPLIERS}")
    return deck


def _as_count(count: object) -> int:
    return whole_number("each number of cards", count, 0, CARDS)


def _as_multiplier(multiplier: object) -> Money:
    name = "each multiplier of chances"
    number = as_simple_number(name, multiplier)
    if not 1 <= number <= MAX_MULTIPLIER:
        raise wrong_value(name, f"must be from 1 to 10**6, not {shown(multiplier)}")
    return plain(number)


def _as_chances(argument: str, given: Mapping[object, object], check: Callable[[object], _Choice]) -> _Chances[_Choice]:
    """A choice that has no chance is left out."""
    name = f"each chance in {argument}"
    chances: dict[_Choice, Fraction] = {}
    for key, value in given.items():
        choice = check(key)
        chance = as_simple_number(name, value)
        if not 0 <= chance <= 1:
            raise wrong_value(name, f"must be from 0 to 1, not {shown(value)}")
        if chance:
            chances[choice] = chances.get(choice, Fraction(0)) + chance

    if math.lcm(*(chance.denominator for chance in chances.values())) > _MAX_DENOMINATOR:
        raise wrong_value(
            argument,
            "has chances whose common denominator is above 10**9, so they cannot be drawn exactly",
            "Round them to nine decimals that add up to 1.",
        )
    total = sum(chances.values())
    if total != 1:
        raise wrong_value(argument, f"must have chances that add up to 1, and they add up to {float(total):.12g}")
    return tuple(sorted(chances.items()))


def as_simple_number(name: str, value: object) -> Fraction:
    """A number as it was written. A float with a long tail is read as the fraction that it stands for, such as 1/3."""
    written = exact_number(name, value)
    if isinstance(value, float):
        for simple in round(written, 9), written.limit_denominator(10**6):
            if math.isclose(simple, written, rel_tol=1e-15, abs_tol=1e-15):
                return simple
    return written
