"""A user's function as it stands now, with all that it refers to.

Numba freezes globals when it compiles. So each run takes a fresh copy, and compiled code is kept by that copy's digest.
"""

import builtins
import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "puntobanco", "scipy"} - {"__main__"}


def users_function(value: object) -> FunctionType | None:
    function = value.py_func if type(value).__name__ == "CPUDispatcher" else value  # type: ignore[attr-defined]
    is_users = isinstance(function, FunctionType) and str(function.__module__).split(".")[0] not in _LIBRARIES
    return function if is_users else None  # type: ignore[return-value]


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def names_in(function: FunctionType) -> set[str]:
    """Its globals and attributes."""
    return {name for code in _codes(function.__code__) for name in code.co_names}


def _globals_of(function: FunctionType) -> dict[str, Any]:
    import dis

    steps = (step for code in _codes(function.__code__) for step in dis.get_instructions(code))
    names = sorted({step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")})
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


def copied(function: FunctionType, wrap: Callable[[FunctionType], Any], made: dict[FunctionType, Any]) -> Any:
    """A copy that has its own globals, wrapped; and so for each of the user's functions that it calls."""
    if function in made:
        return made[function]

    def own(value: object) -> object:
        return copied(called, wrap, made) if (called := users_function(value)) else value

    cells = tuple(CellType() for _ in function.__closure__ or ())
    names: dict[str, Any] = {"__name__": function.__module__, "__builtins__": builtins}
    made[function] = wrap(FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells))
    names.update({name: own(value) for name, value in _globals_of(function).items()})
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        cell.cell_contents = own(original.cell_contents)
    return made[function]


def digest(function: FunctionType, layout: object) -> tuple[str, list[object]]:
    """The digest; and the objects that it knows only by their repr, which may be the same for different ones."""
    seen: set[int] = set()
    opaque: list[object] = []

    def described(value: Any, names: set[str]) -> object:
        """`names` are those that may be attributes of a module."""
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, described(value.co_consts, names)
        if isinstance(value, tuple | list):
            return type(value).__name__, getattr(value, "_fields", ()), [described(entry, names) for entry in value]
        if isinstance(value, dict):
            return described(list(value.items()), names)
        if isinstance(value, frozenset):
            return sorted(map(repr, value))
        if isinstance(value, type) and hasattr(value, "__members__"):
            return repr(list(value.__members__.items()))
        if (called := users_function(value)) and id(called) not in seen:
            seen.add(id(called))
            names = names_in(called)
            closed = [cell.cell_contents for cell in called.__closure__ or ()]
            return described([called.__code__, called.__defaults__, _globals_of(called), closed], names)
        if isinstance(value, ModuleType):
            if value.__name__.split(".")[0] in _LIBRARIES:
                return value.__name__
            found = {name: vars(value)[name] for name in sorted(names & vars(value).keys())}
            return {name: described(entry, names - {name}) for name, entry in found.items()}
        if called:
            return called.__name__
        if not isinstance(value, int | float | str | bytes | np.generic | None):
            opaque.append(value)
        wrapped = users_function(getattr(value, "__wrapped__", None))
        return described(wrapped, names) if wrapped else re.sub(" at 0x[0-9a-fA-F]+", "", repr(value))

    return hashlib.sha256(ascii(described([function, layout], set())).encode()).hexdigest(), opaque
