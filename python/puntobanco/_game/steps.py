"""The steps of a shuffle procedure, as frozen values. reference/_shuffles.py says what each does to the cards."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass

from puntobanco._support.arguments import (
    exact_number,
    items,
    number_or_range,
    set_fields,
    shown,
    whole_number,
    wrong_type,
    wrong_value,
)
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import public_in

from .limits import MAX_CARDS

# csrc/kernels/procedure.hpp has the same limits.
MAX_PASSES = 1000
MAX_DEPTH = 4
MAX_DROPS = 32
MAX_SHELVES = 100


@dataclass(frozen=True, repr=False)
class Step:
    """Something that is done to a pack."""

    def __repr__(self) -> str:
        """The call that makes the step, without the arguments that have their defaults."""
        arguments = []
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value != field.default:
                written = list(value) if field.name == "steps" else value
                arguments.append(f"{field.name}={written!r}")
        return f"{type(self).__name__}({', '.join(arguments)})"


@public_in("puntobanco.shuffles")
@dataclass(frozen=True, repr=False)
class Riffle(Step):
    """A riffle, in the Gilbert–Shannon–Reeds model: the cut is binomial, and all interleavings are equally likely.

    Args:
        times: The number of riffles, from 1 to 1,000.
        drops: Another model of the interleaving, in which packets fall from the two hands in turn. Give the
            probabilities that a packet has 1, 2, 3 … cards, up to a maximum of 32. They must add up to 1.

    Raises:
        ValueError: If a number is out of range, or the probabilities do not add up to 1.

    >>> from puntobanco import shuffles as sh
    >>> sh.Riffle(2, drops=[0.66, 0.26, 0.05, 0.02, 0.01])
    Riffle(times=2, drops=(0.66, 0.26, 0.05, 0.02, 0.01))
    """

    times: int = 1
    drops: Sequence[float] | None = None

    def __post_init__(self) -> None:
        drops = None if self.drops is None else _checked_drops(self.drops)
        set_fields(self, times=whole_number("times", self.times, 1, MAX_PASSES), drops=drops)


@public_in("puntobanco.shuffles")
@dataclass(frozen=True, repr=False)
class Strip(Step):
    """A strip: packets of uneven size are taken off the top until none is left, which reverses the packets' order.

    Args:
        packets: The number of packets, or a pair (low, high) from which it is chosen at random each time. Each packet
            ends within half a packet of where it would if all were the same size.

    Raises:
        ValueError: If a number is not from 1 to 624, or low is above high.

    >>> from puntobanco import shuffles as sh
    >>> sh.Strip(4)
    Strip(packets=4)
    """

    packets: int | tuple[int, int] = (3, 6)

    def __post_init__(self) -> None:
        set_fields(self, packets=number_or_range("packets", self.packets, "a number", 1, MAX_CARDS))


@public_in("puntobanco.shuffles")
@dataclass(frozen=True, repr=False)
class Cut(Step):
    """A cut at a uniformly random position. The top part goes underneath.

    Args:
        margin: The minimum number of cards between the cut and either end. It is capped at a quarter of the pack.

    Raises:
        ValueError: If `margin` is not from 0 to 624.

    >>> from puntobanco import shuffles as sh
    >>> sh.Cut().margin
    52
    """

    margin: int = 52

    def __post_init__(self) -> None:
        set_fields(self, margin=whole_number("margin", self.margin, 0, MAX_CARDS))


@public_in("puntobanco.shuffles")
@dataclass(frozen=True, repr=False)
class Wash(Step):
    """A wash, which is modelled as a perfectly random shuffle of the cards that it is given.

    >>> from puntobanco import shuffles as sh
    >>> sh.Procedure([sh.Wash()]).steps
    (Wash(),)
    """


@public_in("puntobanco.shuffles")
@dataclass(frozen=True, repr=False)
class Shelf(Step):
    """One pass through a shelf shuffling machine.

    The cards are taken from the bottom of the pack. Each goes to a uniformly random shelf, and is equally likely to go
    above or below the cards there. The shelves are then stacked in random order.

    Args:
        shelves: The number of shelves, from 1 to 100.

    Raises:
        ValueError: If `shelves` is out of range.

    >>> from puntobanco import shuffles as sh
    >>> sh.Shelf().shelves
    10
    """

    shelves: int = 10

    def __post_init__(self) -> None:
        set_fields(self, shelves=whole_number("shelves", self.shelves, 1, MAX_SHELVES))


@dataclass(frozen=True, repr=False)
class _Grabs(Step):
    """The fields of the two steps that work through the pack a grab at a time."""

    grab: int = 52
    steps: Sequence[Step] = (Riffle(), Strip(), Riffle())

    def __post_init__(self) -> None:
        set_fields(self, grab=whole_number("grab", self.grab, 1, MAX_CARDS), steps=checked_steps(self.steps))


@public_in("puntobanco.shuffles")
@dataclass(frozen=True, repr=False)
class Zones(_Grabs):
    """A zone shuffle, which shuffles the pack one pair of grabs at a time.

    The pack is split in half. The dealer takes a grab from the top of each half, shuffles the two together with
    `steps`, and puts them on the finished stack. This is repeated until no cards are left.

    Args:
        grab: The number of cards in a grab, which varies by up to a sixth. If less than half a grab would be left, the
            dealer takes those cards too.
        steps: The steps that shuffle each pair of grabs. The default is a riffle, a strip and a riffle.

    Raises:
        ValueError: If `grab` is not from 1 to 624, or the steps exceed the limits of a `Procedure`.

    >>> from puntobanco import shuffles as sh
    >>> sh.Zones(grab=39, steps=[sh.Riffle(2)])
    Zones(grab=39, steps=[Riffle(times=2)])
    """


@public_in("puntobanco.shuffles")
@dataclass(frozen=True, repr=False)
class Stepladder(_Grabs):
    """A stepladder shuffle, which mixes each new grab with cards that have been shuffled already.

    The first two grabs are shuffled as in `Zones`. After that, the dealer takes a grab from each half in turn, and
    shuffles it with a grab from the top of the finished stack.

    Args:
        grab: The number of cards in a grab, which varies by up to a sixth. If less than half a grab would be left, the
            dealer takes those cards too.
        steps: The steps that shuffle each pair of grabs. The default is a riffle, a strip and a riffle.

    Raises:
        ValueError: If `grab` is not from 1 to 624, or the steps exceed the limits of a `Procedure`.

    >>> from puntobanco import shuffles as sh
    >>> sh.Stepladder(steps=[sh.Riffle()])
    Stepladder(steps=[Riffle()])
    """


@public_in("puntobanco.shuffles")
@dataclass(frozen=True, repr=False)
class Slug(Step):
    """A false shuffle. A slug of cards stays on top and in order, while the rest of the pack is shuffled.

    Args:
        cards: The number of cards in the slug.
        steps: The steps that shuffle the rest. The default is a wash.

    Raises:
        ValueError: If `cards` is not from 1 to 624, or the steps exceed the limits of a `Procedure`.

    >>> from puntobanco import shuffles as sh
    >>> sh.Slug(40, steps=[sh.Riffle(7)])
    Slug(cards=40, steps=[Riffle(times=7)])
    """

    cards: int = 50
    steps: Sequence[Step] = (Wash(),)

    def __post_init__(self) -> None:
        set_fields(self, cards=whole_number("cards", self.cards, 1, MAX_CARDS), steps=checked_steps(self.steps))


STEPS: dict[str, type[Step]] = {
    kind.__name__: kind for kind in (Riffle, Strip, Cut, Zones, Stepladder, Shelf, Slug, Wash)
}


def _checked_drops(given: object) -> tuple[float, ...]:
    members = items("drops", given, "the chances of packets of 1, 2, 3 ... cards", MAX_DROPS)
    chances = [exact_number("each of drops", member) for member in members]
    if not all(0 <= chance <= 1 for chance in chances):
        raise wrong_value("each of drops", f"must be a chance from 0 to 1 (0.66 is 66%), not {shown(given)}")
    total = sum(chances)
    if not math.isclose(total, 1, abs_tol=1e-6):  # The tolerance lets rounded thirds and float32 through.
        raise wrong_value("drops", f"must add up to 1, and {shown(given)} adds up to {float(total):.9g}")
    return tuple(float(chance) for chance in chances)


def checked_steps(given: object) -> tuple[Step, ...]:
    """The argument `steps` as a tuple, if it is a list of steps within the limits of the core."""
    members = items("steps", given, "a list of steps, such as [Riffle(), Cut()]", MAX_PASSES)
    steps = tuple(_checked_step(member) for member in members)
    passes = _passes(steps)
    if passes > MAX_PASSES:
        raise wrong_value("steps", f"make {passes:,} passes through the cards, and the limit is {MAX_PASSES:,}")
    if _depth(steps) > MAX_DEPTH:
        raise wrong_value("steps", f"are nested more than {MAX_DEPTH} deep, which is the limit")
    return steps


def _checked_step(member: object) -> Step:
    """A subclass of a step is refused too, since the core would not know what it does."""
    if isinstance(member, Step) and type(member) in STEPS.values():
        return member
    complaint = f"must be one of {', '.join(STEPS)}, not {shown(member)}"
    if isinstance(member, type) and member in STEPS.values():
        raise wrong_type("each of steps", complaint, f"Call it: {member.__name__}().")
    raise wrong_type("each of steps", f"{complaint}.")


def _passes(steps: Sequence[Step]) -> int:
    """How many times the steps go through the cards, which is a measure of the work that a shuffle takes."""
    passes = 0
    for step in steps:
        if isinstance(step, Riffle):
            passes += step.times
        elif isinstance(step, Stepladder):
            passes += 1 + 2 * _passes(step.steps)  # A stepladder handles most cards twice.
        elif isinstance(step, Zones | Slug):
            passes += 1 + _passes(step.steps)
        else:
            passes += 1
    return passes


def _depth(steps: Sequence[Step]) -> int:
    """How deeply steps are nested inside others. It is 0 if none is."""
    depths = [1 + _depth(step.steps) for step in steps if isinstance(step, _Grabs | Slug)]
    return max(depths, default=0)


def packet_range(strip: Strip) -> tuple[int, int]:
    """The fewest packets and the most."""
    return strip.packets if isinstance(strip.packets, tuple) else (strip.packets, strip.packets)


def check_pack(steps: Sequence[Step], cards: int) -> None:
    """Refuses a step that is too large for a pack of so many cards. A grab is taken to be of its stated size."""
    for step in steps:
        if isinstance(step, _Grabs):
            _require_cards(step, "grab", step.grab, cards)
            check_pack(step.steps, min(2 * step.grab, cards))
        elif isinstance(step, Slug):
            _require_cards(step, "cards", step.cards, cards)
            check_pack(step.steps, cards - step.cards)
        elif isinstance(step, Strip):
            _require_cards(step, "packets", max(packet_range(step)), cards)


def _require_cards(step: Step, field: str, needed: int, cards: int) -> None:
    if needed > cards:
        raise BadValueError(
            f"{type(step).__name__} with {field}={getattr(step, field)} cannot be done to a pack of {cards} cards",
            argument="shuffle",
            remedy=f"Lower {field}, or give the step more cards.",
        )
