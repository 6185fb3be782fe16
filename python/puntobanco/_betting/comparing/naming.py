"""The name and the parameters of each system in a comparison."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from puntobanco._betting.strategy import parameters_of
from puntobanco._betting.system import NativeSystem, System, as_system, name_of, parts_of
from puntobanco._support.arguments import is_number, shown
from puntobanco._support.errors import BadTypeError, BadValueError, Error, in_context

_MAX_SYSTEMS = 10**6

# Longer settings are left out of a name.
_LONGEST_WORD = 20  # letters
_LONGEST_LIST = 8  # numbers


def named_systems(given: object) -> dict[str, System]:
    """The argument `systems`, as a dict. Those of a list are named after what they are."""
    if isinstance(given, System | str | bytes) or not isinstance(given, Iterable):
        raise BadTypeError(
            f"systems must be a list of systems, or a dict from names to systems, not {shown(given)}",
            argument="systems",
        )
    if isinstance(given, Mapping):
        for name in given:
            if not isinstance(name, str):
                raise BadTypeError(f"the names in systems must be text, not {shown(name)}", argument="systems")
        named = {name: _checked(name, system) for name, system in given.items()}
    else:
        named = _with_names(_as_list(given))
    if not named:
        raise BadValueError("systems must have at least one system", argument="systems")
    return named


def _as_list(given: Iterable[object]) -> list[System]:
    systems = []
    for place, system in enumerate(given):
        if place == _MAX_SYSTEMS:
            raise BadValueError(f"at most {_MAX_SYSTEMS:,} systems can be compared", argument="systems")
        systems.append(_checked(place, system))
    return systems


def _checked(key: int | str, system: object) -> System:
    try:
        return as_system(system)
    except Error as error:
        raise in_context(f"systems[{key!r}]: ", error) from None


def _with_names(systems: list[System]) -> dict[str, System]:
    """Systems that would share a name are told apart by their places."""
    names = [" + ".join(map(_full_name, parts_of(system))) for system in systems]
    uses = Counter(names)
    named = {}
    for place, (name, system) in enumerate(zip(names, systems, strict=True)):
        named[name if uses[name] == 1 else f"{name} [{place}]"] = system
    return named


def _full_name(part: System) -> str:
    """Its usual name, with those of its short settings that are not the defaults."""
    settings = []
    for field in _fields_of(part):
        if field.name == "on" and isinstance(part, NativeSystem):
            continue  # The usual name has it.
        text = _as_setting(getattr(part, field.name, None))
        if text is not None and getattr(part, field.name) != field.default:
            settings.append(f"{field.name}={text}")
    return f"{name_of(part)} ({', '.join(settings)})" if settings else name_of(part)


def _as_setting(value: object) -> str | None:
    """A number, a flag, a word or a short list of numbers, as it is written in a name. None for anything else."""
    if is_number(value) or isinstance(value, bool):
        return str(value)
    if isinstance(value, str) and len(value) <= _LONGEST_WORD:
        return repr(str(value))
    if isinstance(value, list | tuple) and 0 < len(value) <= _LONGEST_LIST and all(map(is_number, value)):
        numbers = ", ".join(map(str, value))
        return f"[{numbers}]" if isinstance(value, list) else f"({numbers})"
    return None


def _fields_of(system: System) -> tuple[dataclasses.Field[Any], ...]:
    return dataclasses.fields(system) if dataclasses.is_dataclass(system) else ()


def parameters(system: System) -> dict[str, Any]:
    """Those of a strategy; or the numbers among the fields of a built-in system, or of a user's dataclass."""
    found: dict[str, Any] = dict(parameters_of(system))
    for field in _fields_of(system):
        value = getattr(system, field.name, None)
        if is_number(value):
            found[field.name] = value
    return found
