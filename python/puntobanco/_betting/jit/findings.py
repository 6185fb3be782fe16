"""What the passes find out about a strategy and its helpers, as Numba compiles them one by one."""

from dataclasses import dataclass, field
from types import FunctionType
from typing import Any


class Obstacle(Exception):
    """Something in the user's code that keeps it from being compiled.

    It is not one of Numba's errors, so Numba lets it through without trying other types.

    Attributes:
        what: The obstacle, in words.
        place: Numba's record of the file and line, if it is known.
    """

    def __init__(self, what: str, place: Any = None) -> None:
        super().__init__(what)
        self.what = what
        self.place = place


class Mistake(Obstacle):
    """The strategy is refused. `what` is a clause."""


class Doubt(Obstacle):
    """An operation is not known to agree with Python, so Python plays the strategy. `what` names the operation."""


@dataclass
class Findings:
    """They are shared by all the functions of one strategy.

    Attributes:
        dispatchers: Numba's object for each of the user's functions, by the original.
        strategy: The copy of the strategy's own function that is compiled.
        failure: Why the innermost function that Numba could not compile failed.
        parameters: The place of each parameter among the strategy's arguments, with its name.
        bases: The numbers, or names of parameters, that have a table of powers.
        draws_random_numbers: Whether it calls one of Numba's generators.
        has_numpy_numbers: Whether any of NumPy's own numbers or arrays occur in it.
        doubt_if_numpy: An operation that agrees only on Python's own numbers, and whose operand is of unknown origin.
    """

    dispatchers: dict[FunctionType, Any] = field(default_factory=dict)
    strategy: FunctionType | None = None
    failure: Mistake | None = None
    parameters: dict[int, str] = field(default_factory=dict)
    bases: list[int | float | str] = field(default_factory=list)
    draws_random_numbers: bool = False
    has_numpy_numbers: bool = False
    doubt_if_numpy: Doubt | None = None
