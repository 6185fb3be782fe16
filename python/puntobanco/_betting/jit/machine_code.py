"""What compiling a strategy gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MachineCode:
    """A compiled strategy.

    Attributes:
        address: That of the C function `decide`.
        library: Numba's object that holds the code.
        functions: The copies that were compiled. The code refers to a large array among their globals by its address,
            so they must live as long as it does.
        reads: The attributes of `table` that it reads.
        advantages: The names of the bets whose advantage it reads.
        bases: The numbers, or names of parameters, whose tables of powers must follow the parameters.
        draws_random_numbers: Whether it calls one of Numba's generators.
    """

    address: int
    library: object
    functions: tuple[object, ...]
    reads: frozenset[str]
    advantages: frozenset[str]
    bases: tuple[int | float | str, ...]
    draws_random_numbers: bool


@dataclass(frozen=True)
class NotCompiled:
    """A strategy that Python must play. The reason is worded as a warning to the user."""

    reason: str
