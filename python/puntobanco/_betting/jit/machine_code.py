"""What compiling a strategy gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MachineCode:
    """A compiled strategy.

    Attributes:
        address: That of the C function `decide`.
        library: Numba's object that holds the code.
        reads: The attributes of `table` that it reads.
        advantages: The names of the bets whose advantage it reads.
        bases: The numbers, or names of parameters, whose tables of powers must follow the parameters.
        draws_random_numbers: Whether it calls one of Numba's generators.
    """

    address: int
    library: object
    reads: frozenset[str]
    advantages: frozenset[str]
    bases: tuple[int | float | str, ...]
    draws_random_numbers: bool


@dataclass(frozen=True)
class NotCompiled:
    """A strategy that Python must play. The reason is worded as a warning to the user."""

    reason: str
