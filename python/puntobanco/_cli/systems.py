"""The argument and the options that choose a betting system."""

import re
import unicodedata
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb
from puntobanco._support.arguments import one_of
from puntobanco._support.errors import BadValueError
from puntobanco.systems import System

from .bets import bet_of
from .numbers import numeric
from .user_files import load, reference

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


SystemArgument = Annotated[str, Argument(help=f"One of {', '.join(_SYSTEMS)}; or file.py:name.")]


OnOption = Annotated[str | None, Option(help="A bet, follow or oppose; player by default.")]


UnitOption = Annotated[Any, numeric("The system's unit; 1 by default.")]


def chosen_system(system: str, on: str | None, unit: Any) -> tuple[System, dict[str, object]]:
    """The system, and the options that made it."""
    users_own = load(system, System, "a System")
    if users_own is not None:
        if on is not None or unit is not None:
            raise BadValueError(
                "--on and --unit are for the built-in systems", remedy="Set the bet and the stakes in the file."
            )
        return users_own, {"system": system, "on": None, "unit": None}

    name = _system_name(system)
    on = "player" if on is None else on
    unit = 1 if unit is None else unit
    bet = bet_of(on) if ":" in on or reference(on) else on
    return getattr(pb.systems, _SYSTEMS[name])(on=bet, unit=unit), {"system": name, "on": on, "unit": unit}


def _system_name(typed: str) -> str:
    """Whatever its case, accents and punctuation."""

    def bare(name: str) -> str:
        return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", name).lower())

    spellings = {bare(spelling): name for name, kind in _SYSTEMS.items() for spelling in (name, kind)}
    return spellings.get(bare(typed)) or one_of("system", typed, _SYSTEMS)
