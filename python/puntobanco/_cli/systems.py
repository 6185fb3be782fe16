"""The argument and the options that choose a betting system."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb
from puntobanco._support.arguments import one_of
from puntobanco._support.errors import BadValueError
from puntobanco.systems import System

from .bets import bet_of
from .numbers import numeric
from .user_files import load, reference, run_file

_SYSTEMS = {
    "flat": "Flat",
    "martingale": "Martingale",
    "paroli": "Paroli",
    "dalembert": "DAlembert",
    "fibonacci": "Fibonacci",
    "labouchere": "Labouchere",
    "oscars-grind": "OscarsGrind",
    "1-3-2-6": "OneThreeTwoSix",
}


_ONLY_FOR_BUILT_IN = "--on and --unit are for the built-in systems"


SystemArgument = Annotated[
    str, Argument(help=f"The betting system: {', '.join(_SYSTEMS)}, or file.py:name for your own.")
]


SystemsArgument = Annotated[
    list[str],
    Argument(
        help=f"The betting systems: any of {', '.join(_SYSTEMS)}, or file.py:name for your own. "
        "That name may be one system, or a list or a dict of systems."
    ),
]


OnOption = Annotated[
    str | None,
    Option(help="The bet to make; player by default. Use follow or oppose to bet with or against the last winner."),
]


UnitOption = Annotated[Any, numeric("The system's base betting unit; 1 by default.")]


def chosen_system(system: str, on: str | None, unit: Any) -> tuple[System, dict[str, object]]:
    """The system, and the options that made it."""
    users_own = load(system, System, "a System")
    if users_own is not None:
        if on is not None or unit is not None:
            raise BadValueError(_ONLY_FOR_BUILT_IN, remedy="Set the bet and the stakes in the file.")
        return users_own, {"system": system, "on": None, "unit": None}

    name = _system_name(system)
    on = "player" if on is None else on
    unit = 1 if unit is None else unit
    bet = bet_of(on) if ":" in on or reference(on) else on
    return getattr(pb.systems, _SYSTEMS[name])(on=bet, unit=unit), {"system": name, "on": on, "unit": unit}


def chosen_systems(typed: list[str], bets: list[str], unit: Any) -> list[System] | dict[str, System]:
    """Each built-in system on each of the bets, and those of users' files. It is a dict if a file names its own."""
    if (bets or unit is not None) and all(reference(text) for text in typed):
        raise BadValueError(_ONLY_FOR_BUILT_IN, remedy="Set the bet and the stakes in the file.")
    systems: list[System] = []
    for text in typed:
        if not reference(text):
            systems += [chosen_system(text, on, unit)[0] for on in bets or ["player"]]
            continue
        found = _several_in_file(text)
        if isinstance(found, dict):
            if len(typed) > 1:
                raise BadValueError(
                    f"{text} is a dict of named systems, which cannot be mixed with others",
                    remedy="Give it alone, or make it a list.",
                )
            return found
        systems += found
    return systems


def _several_in_file(text: str) -> list[System] | dict[str, System]:
    named = reference(text)
    assert named is not None
    value = run_file(Path(named.file).resolve()).get(named.name)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list | tuple):
        return list(value)
    return [load(text, System, "a System")]


def _system_name(typed: str) -> str:
    """Whatever its case, accents and punctuation."""

    def bare(name: str) -> str:
        return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", name).lower())

    spellings = {bare(spelling): name for name, kind in _SYSTEMS.items() for spelling in (name, kind)}
    return spellings.get(bare(typed)) or one_of("system", typed, _SYSTEMS)
