"""A copy of a user's function as it stands now, with its own globals.

Numba freezes globals when it compiles. So each run takes a fresh copy, and compiled code is kept by its identity.
"""

import builtins
from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any

from puntobanco._support.identity.bytecode import closure_of, nested_codes, references
from puntobanco._support.identity.libraries import home_of, users_function


def names_in(function: FunctionType) -> set[str]:
    """Its globals and attributes."""
    return {name for code in nested_codes(function.__code__) for name in code.co_names}


def copied(function: FunctionType, wrap: Callable[[FunctionType], Any], made: dict[FunctionType, Any]) -> Any:
    """A copy that has its own globals, wrapped; and so for each of the user's functions that it calls.

    Args:
        function: What to copy.
        wrap: Is called on each copy, and its answer stands for that function.
        made: The wrapped copies so far, by their originals. Functions may call each other in a circle.
    """
    if function in made:
        return made[function]

    def own(value: object) -> object:
        called = users_function(value)
        return copied(called, wrap, made) if called else value

    cells = {name: CellType() for name in function.__code__.co_freevars}
    names: dict[str, Any] = {"__name__": home_of(function), "__builtins__": builtins}
    copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__, tuple(cells.values()))
    copy.__kwdefaults__ = function.__kwdefaults__ and dict(function.__kwdefaults__)
    copy.__dict__.update(function.__dict__)
    made[function] = wrap(copy)
    for name, _, is_global in references(function):
        if is_global and name in function.__globals__:
            names[name] = own(function.__globals__[name])
    for name, value in closure_of(function).items():
        cells[name].cell_contents = own(value)
    return made[function]
