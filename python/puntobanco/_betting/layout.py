"""The names that a strategy's three arguments have."""

from collections.abc import Iterable
from typing import NamedTuple

from puntobanco._support.arrays import Array

NO_RETURN = "a strategy returns nothing: it bets by setting stakes, as in stake.player = 1"
FLOAT_IN_INTS = "an array of ints is given a float: create the array with floats"
TEXT_FOR_A_WINNER = (
    "winners are numbers, and a number is never equal to text: use pb.Winner.BANKER, PLAYER or TIE in place of the "
    'text, or call table.ends_with("BBP")'
)
ROADS = ("big_eye", "small", "cockroach")

# The attributes of `table` that exist only if an argument of `strategy` asks for them.
_GRANTED_BY = {"running_count": "tags=", "true_count": "tags=", "advantage": "advantage=True", "next": "peek="}


class Layout(NamedTuple):
    """What the arguments of `strategy` declare. Pickled strategies hold it, so its name and its fields must stay.

    Attributes:
        bets: The attributes of `stake`.
        counts: The tags of each count, by its name.
        memory: Each attribute of `memory`, as a trial starts. A plain number is an array of no dimensions.
        advantage: Whether `table.advantage` is shown.
        peek: The length of `table.next`.
    """

    bets: tuple[str, ...]
    counts: dict[str, tuple[int, ...]]
    memory: dict[str, Array]
    advantage: bool
    peek: int


def lacks(owner: str, name: str, names: Iterable[str]) -> str:
    """The message for a strategy that asks `owner`, which has these `names`, for another."""
    if owner == "table" and name in _GRANTED_BY:
        return f"table.{name} needs {_GRANTED_BY[name]} among the arguments of strategy"
    return f"{owner} has no {name!r}. It has {', '.join(names) or 'nothing'}"


def fixed_array(attribute: str) -> str:
    """The message for a strategy that assigns to an array in its memory."""
    return f"{attribute} is an array of a fixed size: assign to {attribute}[:]"


def float_in_int(attribute: str) -> str:
    """The message for a strategy that assigns a float to an int in its memory."""
    return f"{attribute} is an int, and is given a float: start it at 0.0"
