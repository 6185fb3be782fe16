"""A copy of a user's function as it stands now, with its own globals.

Numba freezes globals when it compiles. So each run takes a fresh copy, and compiled code is kept by its identity.
"""

import builtins
from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any

import numpy as np

from puntobanco._support.identity.bytecode import closure_of, nested_codes, references
from puntobanco._support.identity.libraries import home_of, users_function


def snapshot(function: FunctionType) -> FunctionType:
    """A copy of the function, which calls copies of the user's other functions."""
    arrays: dict[int, object] = {}  # the copies, by the ids of their originals

    def own_array(value: object) -> object:
        """Compiled code refers to a large array where it lies, and the user may change that one later."""
        if type(value) is not np.ndarray:
            return value
        return arrays.setdefault(id(value), value.copy(order="K"))

    copy: FunctionType = copied(function, _unchanged, {}, own_array)
    return copy


def _unchanged(value: Any) -> Any:
    return value


def names_in(function: FunctionType) -> set[str]:
    """The globals and attributes that the function mentions, and those of the user's functions that it calls."""
    reached: dict[FunctionType, Any] = {}
    copied(function, _unchanged, reached)
    names: set[str] = set()
    for each in reached:
        for code in nested_codes(each.__code__):
            names.update(code.co_names)
    return names


def copied(
    function: FunctionType,
    wrap: Callable[[FunctionType], Any],
    made: dict[FunctionType, Any],
    convert: Callable[[object], object] = _unchanged,
) -> Any:
    """A copy that has its own globals, wrapped; and so for each of the user's functions that it calls.

    Args:
        function: What to copy.
        wrap: Is called on each copy, and its answer stands for that function.
        made: The wrapped copies so far, by their originals. Functions may call each other in a circle.
        convert: Is called on each other value of a global or of the closure, and its answer stands for that.
    """
    if function in made:
        return made[function]

    def own_copy(value: object) -> object:
        helper = users_function(value)
        return copied(helper, wrap, made, convert) if helper else convert(value)

    cells = {name: CellType() for name in function.__code__.co_freevars}
    own_globals: dict[str, Any] = {"__name__": home_of(function), "__builtins__": builtins}
    copy = FunctionType(function.__code__, own_globals, function.__name__, function.__defaults__, tuple(cells.values()))
    copy.__kwdefaults__ = dict(function.__kwdefaults__) if function.__kwdefaults__ else None
    copy.__dict__.update(function.__dict__)
    made[function] = wrap(copy)
    for reference in references(function):
        if reference.is_global and reference.name in function.__globals__ and reference.name not in own_globals:
            own_globals[reference.name] = own_copy(function.__globals__[reference.name])
    for name, value in closure_of(function).items():
        cells[name].cell_contents = own_copy(value)
    return made[function]
