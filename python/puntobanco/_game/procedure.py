"""A casino's way of shuffling, as a frozen value, and the form in which it is stored."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from puntobanco._support.arguments import items, one_of, set_fields, shown, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import public_in

from .steps import MAX_DEPTH, MAX_PASSES, STEPS, Step, checked_steps

# isort: split
# A stored pickle of rules may name the steps as members of this module, so they must stay importable from it.
from .steps import Cut, Riffle, Shelf, Slug, Stepladder, Strip, Wash, Zones  # noqa: F401

VERSION = 1  # of the cards that a procedure and a seed stand for, and of its stored form
STARTS = ("washed", "new")
PICKUPS = ("dealt", "hands", "basket")
LONGEST_CHAIN = 10_000  # csrc/kernels/procedure.hpp has the same limit.


@public_in("puntobanco.shuffles")
@dataclass(frozen=True, repr=False)
class Procedure:
    """A casino's shuffle procedure. Pass it as `Rules(shuffle=...)`.

    Args:
        steps: The steps that shuffle the pack before each shoe, in order. They may be nested 4 deep, and may make a
            maximum of 1,000 passes through the cards. Each step is one pass, a riffle is one for each of its `times`,
            and the steps inside a `Stepladder` count twice.
        start: The order of fresh cards, before the steps. "washed" is perfectly random: it is the shoe that the seed
            would deal with no procedure. "new" is new-deck order: each deck has clubs, diamonds, hearts and spades,
            each from ace to king.
        change_every: The number of shoes that are dealt before the cards are changed, from 1 to 10,000. These shoes
            form a chain: each one after the first is made by shuffling the cards of the shoe before.
        pickup: How the cards are gathered after a shoe. From the top, the pack has the burn cards, the coups and the
            undealt cards. "dealt" keeps the cards in the order in which they came out. "hands" puts each coup's player
            cards before its banker cards. "basket" puts the burn cards and the coups in random order.

    Raises:
        TypeError: If `steps` is not a list of steps.
        ValueError: If an argument is outside its limits. A step that is too large for the pack is refused by `Rules`.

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
        set_fields(
            self,
            steps=checked_steps(self.steps),
            start=one_of("start", self.start, STARTS),
            change_every=whole_number("change_every", self.change_every, 1, LONGEST_CHAIN),
            pickup=one_of("pickup", self.pickup, PICKUPS),
        )

    def __repr__(self) -> str:
        options = f"start={self.start!r}, change_every={self.change_every}, pickup={self.pickup!r}"
        return f"Procedure({list(self.steps)}, {options})"


def procedure_as_data(procedure: Procedure) -> dict[str, Any]:
    """Plain data for storing, with every default written out."""
    return {"version": VERSION} | _fields_as_data(procedure)


def _fields_as_data(owner: Procedure | Step) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for field in dataclasses.fields(owner):
        value = getattr(owner, field.name)
        if field.name == "steps":
            data["steps"] = [{"step": type(step).__name__} | _fields_as_data(step) for step in value]
        elif isinstance(value, tuple):
            data[field.name] = list(value)
        else:
            data[field.name] = value
    return data


def procedure_from_data(data: object) -> Procedure:
    """Undoes `procedure_as_data`. It raises TypeError or ValueError, with a cause that speaks of "its shuffle"."""
    if not isinstance(data, dict) or "version" not in data:
        raise BadValueError(f"its shuffle should be a procedure with a version, not {shown(data)}")
    if data["version"] != VERSION:
        raise BadValueError(
            f"its shuffle has version {shown(data['version'])}, and this release deals version {VERSION}",
            remedy="Upgrade puntobanco.",
        )
    return Procedure(**_fields_from_data(Procedure, data, label="version", depth=0))


def _step_from_data(data: object, depth: int) -> Step:
    """`depth` is the number of steps that this one is nested in."""
    if not isinstance(data, dict) or depth > MAX_DEPTH:
        raise BadValueError(f"its shuffle has {shown(data)} where there can be no such step")
    kind = STEPS[one_of("step", data.get("step"), STEPS)]
    return kind(**_fields_from_data(kind, data, label="step", depth=depth + 1))


def _fields_from_data(kind: type[Procedure | Step], data: dict[str, Any], label: str, depth: int) -> dict[str, Any]:
    """The arguments that make a procedure or a step again. `label` is the one key of the data that is not a field."""
    fields = {name: value for name, value in data.items() if name != label}
    missing_or_unknown = fields.keys() ^ {field.name for field in dataclasses.fields(kind)}
    if missing_or_unknown:
        raise BadValueError(
            f"its shuffle's {kind.__name__} has missing or unknown fields: {shown(sorted(missing_or_unknown))}"
        )
    if "steps" in fields:
        stored_steps = items("steps", fields["steps"], "a list", MAX_PASSES)
        fields["steps"] = [_step_from_data(step, depth) for step in stored_steps]
    return fields
