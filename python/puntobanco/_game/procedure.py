"""A casino's way of shuffling, as a frozen value. reference/_shuffles.py says what each step does to the cards."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from puntobanco._support.arguments import exact_number, is_number, items, one_of, pair, shown, whole_number
from puntobanco._support.errors import BadTypeError, BadValueError

VERSION = 1  # of the cards that a procedure and a seed stand for, and of its stored form
STARTS = ("washed", "new")
PICKUPS = ("dealt", "hands", "basket")

# csrc/kernels/procedure.hpp has the same limits.
MOST_PASSES = 1000
MOST_DEPTH = 4
MOST_DROPS = 32
MOST_SHELVES = 100
LONGEST_CHAIN = 10_000
_MOST_CARDS = 624


@dataclass(frozen=True, repr=False)
class Step:
    """Something that is done to a pack."""

    def __repr__(self) -> str:
        changed = (each.name for each in dataclasses.fields(self) if getattr(self, each.name) != each.default)
        return f"{type(self).__name__}({', '.join(f'{name}={_written(getattr(self, name))}' for name in changed)})"


def _written(value: object) -> str:
    steps = isinstance(value, tuple) and all(isinstance(member, Step) for member in value)
    return repr(list(value) if steps and isinstance(value, tuple) else value)


@dataclass(frozen=True, repr=False)
class Riffle(Step):
    """A Gilbert–Shannon–Reeds riffle: a binomial cut, and all interleavings equally likely.

    Args:
        times: How many riffles, from 1 to 1,000.
        drops: In place of that interleaving, the chances of packets of 1, 2, 3 … cards, up to 32, which fall from
            alternate hands. They must add up to 1.

    Raises:
        ValueError: If a number is out of range, or the chances do not add up.

    >>> from puntobanco import shuffles as sh
    >>> sh.Riffle(2, drops=[0.66, 0.26, 0.05, 0.02, 0.01])
    Riffle(times=2, drops=(0.66, 0.26, 0.05, 0.02, 0.01))
    """

    times: int = 1
    drops: Sequence[float] | None = None

    def __post_init__(self) -> None:
        drops = None if self.drops is None else _chances(self.drops)
        vars(self).update(times=whole_number("times", self.times, 1, MOST_PASSES), drops=drops)


@dataclass(frozen=True, repr=False)
class Strip(Step):
    """Takes the whole pack off the top in packets of uneven size, and so reverses their order.

    Args:
        packets: How many, or a pair (low, high) to choose from afresh each time. Each packet ends within half a
            packet of where an even one would.

    Raises:
        ValueError: If it is not from 1 to 624, or the pair is the wrong way round.

    >>> from puntobanco import shuffles as sh
    >>> sh.Strip(4)
    Strip(packets=4)
    """

    packets: int | tuple[int, int] = (3, 6)

    def __post_init__(self) -> None:
        given = self.packets
        ends = (given, given) if is_number(given) else pair("packets", given, "a number or a pair (low, high)")
        low, high = (whole_number("packets", end, 1, _MOST_CARDS) for end in ends)
        if low > high:
            raise BadValueError(f"packets={shown(given)} must be (low, high): did you mean ({high}, {low})?")
        vars(self).update(packets=low if low == high else (low, high))


@dataclass(frozen=True, repr=False)
class Cut(Step):
    """Cuts at a uniform place, and puts the top part underneath.

    Args:
        margin: The fewest cards between the cut and either end. If a quarter of the pack is less, that is used.

    Raises:
        ValueError: If it is not from 0 to 624.

    >>> from puntobanco import shuffles as sh
    >>> sh.Cut().margin
    52
    """

    margin: int = 52

    def __post_init__(self) -> None:
        vars(self).update(margin=whole_number("margin", self.margin, 0, _MOST_CARDS))


@dataclass(frozen=True, repr=False)
class Wash(Step):
    """A perfect shuffle of whatever cards it is given.

    >>> from puntobanco import shuffles as sh
    >>> sh.Procedure([sh.Wash()]).steps
    (Wash(),)
    """


@dataclass(frozen=True, repr=False)
class Shelf(Step):
    """A shelf machine. Each card, from the bottom, goes to a uniform shelf, on top or underneath with even chances.
    The shelves are then stacked in random order.

    Args:
        shelves: From 1 to 100.

    Raises:
        ValueError: If it is out of range.

    >>> from puntobanco import shuffles as sh
    >>> sh.Shelf().shelves
    10
    """

    shelves: int = 10

    def __post_init__(self) -> None:
        vars(self).update(shelves=whole_number("shelves", self.shelves, 1, MOST_SHELVES))


@dataclass(frozen=True, repr=False)
class _Grabs(Step):
    grab: int = 52
    steps: Sequence[Step] = (Riffle(), Strip(), Riffle())

    def __post_init__(self) -> None:
        vars(self).update(grab=whole_number("grab", self.grab, 1, _MOST_CARDS), steps=_steps(self.steps))


@dataclass(frozen=True, repr=False)
class Zones(_Grabs):
    """Halves the pack, takes a grab from the top of each half, does `steps` to the two together, and puts them on the
    finished stack, until none is left.

    Args:
        grab: The cards in a grab, give or take a sixth. One that would leave less than half a grab takes that too.
        steps: By default a riffle, a strip and a riffle.

    Raises:
        ValueError: If `grab` is not from 1 to 624, or the steps are past the limits of a `Procedure`.

    >>> from puntobanco import shuffles as sh
    >>> sh.Zones(grab=39, steps=[sh.Riffle(2)])
    Zones(grab=39, steps=[Riffle(times=2)])
    """


@dataclass(frozen=True, repr=False)
class Stepladder(_Grabs):
    """Starts as `Zones` does. After that, each grab from alternate halves is joined with one from the top of the
    finished stack.

    Args:
        grab: The cards in a grab, give or take a sixth. One that would leave less than half a grab takes that too.
        steps: By default a riffle, a strip and a riffle.

    Raises:
        ValueError: If `grab` is not from 1 to 624, or the steps are past the limits of a `Procedure`.

    >>> from puntobanco import shuffles as sh
    >>> sh.Stepladder(steps=[sh.Riffle()])
    Stepladder(steps=[Riffle()])
    """


@dataclass(frozen=True, repr=False)
class Slug(Step):
    """A false shuffle: the top cards stay on top and in order, while the rest get `steps`.

    Args:
        cards: How many stay.
        steps: By default a wash.

    Raises:
        ValueError: If `cards` is not from 1 to 624, or the steps are past the limits of a `Procedure`.

    >>> from puntobanco import shuffles as sh
    >>> sh.Slug(40, steps=[sh.Riffle(7)])
    Slug(cards=40, steps=[Riffle(times=7)])
    """

    cards: int = 50
    steps: Sequence[Step] = (Wash(),)

    def __post_init__(self) -> None:
        vars(self).update(cards=whole_number("cards", self.cards, 1, _MOST_CARDS), steps=_steps(self.steps))


@dataclass(frozen=True, repr=False)
class Procedure:
    """How a casino shuffles, for `Rules(shuffle=...)`.

    Args:
        steps: What is done to the pack before each shoe, in order. They may be nested 4 deep, and make 1,000 passes
            in all: each step is one, each of a riffle's `times` is one, and those inside a `Stepladder` count twice.
        start: What the steps are done to when the cards are changed: "washed" is the seed's perfect shoe of that
            number, and "new" is deck after deck of clubs, diamonds, hearts and spades, each from ace to king.
        change_every: The shoes from one change of cards to the next, from 1 to 10,000. They are a chain: each but the
            first is the steps done to the shoe before.
        pickup: How a shoe is gathered, from the top: the burn, the coups, and the undealt cards. "dealt" leaves them
            as they came out; "hands" has each coup's player cards and then its banker cards; "basket" puts the
            burn and the coups in random order.

    Raises:
        TypeError: If `steps` is not a list of steps.
        ValueError: If anything is past its limit. `Rules` refuses a step that is too large for its pack.

    >>> import puntobanco as pb
    >>> from puntobanco import shuffles as sh
    >>> unshuffled = sh.Procedure([], start="new")
    >>> pb.shuffle(1, pb.Rules(shuffle=unshuffled))[0, :5].tolist()
    [0, 4, 8, 12, 16]
    """

    steps: Sequence[Step]
    start: str = "washed"
    change_every: int = 8
    pickup: str = "dealt"

    def __post_init__(self) -> None:
        vars(self).update(
            steps=_steps(self.steps),
            start=one_of("start", self.start, STARTS),
            change_every=whole_number("change_every", self.change_every, 1, LONGEST_CHAIN),
            pickup=one_of("pickup", self.pickup, PICKUPS),
        )

    def __repr__(self) -> str:
        options = f"start={self.start!r}, change_every={self.change_every}, pickup={self.pickup!r}"
        return f"Procedure({list(self.steps)}, {options})"


STEPS: dict[str, type[Step]] = {
    kind.__name__: kind for kind in (Riffle, Strip, Cut, Zones, Stepladder, Shelf, Slug, Wash)
}


def _chances(given: object) -> tuple[float, ...]:
    wanted = "the chances of packets of 1, 2, 3 ... cards"
    chances = [exact_number("each of drops", chance) for chance in items("drops", given, wanted, MOST_DROPS)]
    if not all(0 <= chance <= 1 for chance in chances):
        raise BadValueError(f"each of drops must be a chance from 0 to 1 (0.66 is 66%), not {shown(given)}")
    if not math.isclose(total := sum(chances), 1, abs_tol=1e-6):  # which lets thirds and float32 through
        raise BadValueError(f"drops must add up to 1, and {shown(given)} adds up to {float(total):.9g}")
    return tuple(map(float, chances))


def _steps(given: object) -> tuple[Step, ...]:
    steps = []
    for step in items("steps", given, "a list of steps, such as [Riffle(), Cut()]", MOST_PASSES):
        if not isinstance(step, Step) or type(step) not in STEPS.values():
            hint = f" Call it: {step.__name__}()." if isinstance(step, type) and step in STEPS.values() else ""
            raise BadTypeError(f"each of steps must be one of {', '.join(STEPS)}, not {shown(step)}.{hint}")
        steps.append(step)
    if (passes := _passes(steps)) > MOST_PASSES:
        raise BadValueError(f"steps make {passes:,} passes through the cards, and the limit is {MOST_PASSES:,}")
    if _depth(steps) > MOST_DEPTH:
        raise BadValueError(f"steps are nested more than {MOST_DEPTH} deep, which is the limit")
    return tuple(steps)


def _passes(steps: Sequence[Step]) -> int:
    """A stepladder handles most cards twice."""
    inside = (_passes(getattr(step, "steps", ())) * (1 + isinstance(step, Stepladder)) for step in steps)
    return sum(getattr(step, "times", 1) for step in steps) + sum(inside)


def _depth(steps: Sequence[Step]) -> int:
    return max((1 + _depth(step.steps) for step in steps if isinstance(step, _Grabs | Slug)), default=0)


def packet_range(strip: Strip) -> tuple[int, int]:
    return strip.packets if isinstance(strip.packets, tuple) else (strip.packets, strip.packets)


def check_pack(steps: Sequence[Step], cards: int) -> None:
    """Refuses a step that is larger than its pack. Two grabs are taken to be of just the size asked for."""
    for step in steps:
        match step:
            case _Grabs():
                name, needed, inside = "grab", step.grab, min(2 * step.grab, cards)
            case Slug():
                name, needed, inside = "cards", step.cards, cards - step.cards
            case Strip():
                name, needed, inside = "packets", packet_range(step)[1], 0
            case _:
                continue
        if needed > cards:
            raise BadValueError(
                f"{type(step).__name__} with {name}={getattr(step, name)} cannot be done to a pack of {cards} cards. "
                f"Lower {name}, or give the step more cards."
            )
        check_pack(getattr(step, "steps", ()), inside)


def as_document(procedure: Procedure) -> dict[str, Any]:
    """Plain data for storing, with every default written out."""

    def plain(value: Any) -> Any:
        if isinstance(value, Step):
            return {"step": type(value).__name__} | {name: plain(each) for name, each in vars(value).items()}
        return list(map(plain, value)) if isinstance(value, tuple) else value

    return {"version": VERSION} | {name: plain(value) for name, value in vars(procedure).items()}


def from_document(document: object) -> Procedure:
    """Undoes `as_document`. It raises TypeError or ValueError."""

    def arguments(kind: Any, entry: dict[str, Any], tag: str, depth: int) -> dict[str, Any]:
        given = {name: value for name, value in entry.items() if name != tag}
        if odd := given.keys() ^ {each.name for each in dataclasses.fields(kind)}:
            raise BadValueError(f"its shuffle's {kind.__name__} has missing or unknown fields: {shown(sorted(odd))}")
        if "steps" in given:
            given["steps"] = [step(each, depth) for each in items("steps", given["steps"], "a list", MOST_PASSES)]
        return given

    def step(entry: object, depth: int) -> Step:
        if not isinstance(entry, dict) or depth > MOST_DEPTH:
            raise BadValueError(f"its shuffle has {shown(entry)} where there can be no such step")
        kind = STEPS[one_of("step", entry.get("step"), STEPS)]
        return kind(**arguments(kind, entry, "step", depth + 1))

    if not isinstance(document, dict) or "version" not in document:
        raise BadValueError(f"its shuffle should be a procedure with a version, not {shown(document)}")
    if document["version"] != VERSION:
        raise BadValueError(
            f"its shuffle has version {shown(document['version'])}, and this release deals version {VERSION}. "
            "Upgrade puntobanco."
        )
    return Procedure(**arguments(Procedure, document, "version", 0))
