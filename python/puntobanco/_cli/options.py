"""The options that several commands share, each declared once."""

import dataclasses
import logging
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar

from typer import Option

from puntobanco._game.rules import Rules, as_rules
from puntobanco._support.extras import require

from .groups import Group, warn_ignored
from .numbers import (
    number,
    number_or_range,
    numeric,
)
from .user_files import load

_P = ParamSpec("_P")
_T = TypeVar("_T")

# These fields of `RuleOptions` change what bets pay, and never which cards are dealt.
PAYOUT_OPTIONS = ("variant", "commission", "tie_pays")

Shoes = Annotated[Any, numeric("How many shoes, such as 1e7.")]
Seed = Annotated[Any, numeric("The seed that repeats a run. A fresh one by default.")]
Limits = Annotated[Any, Option(parser=number_or_range, metavar="LEAST-MOST", help="The table's limits, such as 1-500.")]
Checkpoint = Annotated[Path | None, Option(help="Save progress in this file, and resume from it.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, for programs.")]
Progress = Annotated[
    bool | None, Option("--progress/--no-progress", help="By default a bar shows on long runs in a terminal.")
]


def _burn(text: str) -> str | int | float:
    """A word such as first_card, or a number of cards."""
    return text if text[:1].isalpha() else number(text)


@dataclass
class RuleOptions(Group):
    preset: Annotated[
        str | None, Option("--rules", help="spain (the default), las_vegas, macau, online or file.py:name.")
    ] = None
    decks: Annotated[Any, numeric("1 to 12.")] = None
    cut_card: Annotated[
        Any, Option(parser=number_or_range, metavar="CARDS", help="Cards behind the cut card; 12-20 for a random cut.")
    ] = None
    last_coup: Annotated[str | None, Option(help="finish, stop, one_more or always_one_more.")] = None
    burn: Annotated[Any, Option(parser=_burn, metavar="CARDS", help="first_card, or a number.")] = None
    deal: Annotated[str | None, Option(help="pairs or alternate.")] = None
    max_coups: Annotated[Any, numeric("Reshuffle after this many coups.")] = None
    variant: Annotated[str | None, Option(help="standard, ez or half_on_six (super6).")] = None
    commission: Annotated[Any, numeric("On the banker's winnings, such as 0.05.")] = None
    tie_pays: Annotated[Any, numeric("Odds to 1 on the tie.")] = None

    def rules(self, otherwise: Rules | None = None) -> Rules:
        """The rules of --rules, or else `otherwise` or Spain's, with the other options as changes to them."""
        changes = self.given()
        changes.pop("preset", None)
        base: Rules | str | None = otherwise
        if self.preset is not None:
            from_users_file = load(self.preset, Rules, "a Rules")
            base = self.preset if from_users_file is None else from_users_file
        rules = dataclasses.replace(as_rules(base), **changes)
        if rules.variant != "standard":
            # These variants take no commission, so --commission 0 is true of them and deserves no warning.
            warn_ignored(f"the variant {rules.variant} has none", commission=self.commission or None)
        return rules

    def warn_ignored_by_exact_odds(self, *names: str) -> None:
        """Warns of each of these options that was given to a command that deals no shoe."""
        self.warn_ignored("it does not change the exact odds of a coup", *names)


@dataclass
class SeedOptions(Group):
    seed: Seed = None
    first_shoe: Annotated[Any, numeric("The number of the first shoe.")] = 0


@dataclass
class RunOptions(SeedOptions):
    threads: Annotated[Any, numeric("By default, every CPU that the process may use.")] = None
    engine: Annotated[
        str, Option(help="auto, avx512, avx2, sse4, neon, scalar or reference; for simulate, also cuda.")
    ] = "auto"
    progress: Progress = None
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")] = (
        None
    )

    def call(self, function: Callable[_P, _T], /, *given: _P.args, **keywords: _P.kwargs) -> _T:
        """Calls one of the library's functions with these options too. It stays connected to any cluster meanwhile."""
        keywords.update(self.values())
        del keywords["scheduler"]  # The library takes an executor in its place.
        if self.scheduler is None:
            return function(*given, **keywords)
        distributed = require("distributed", "dask", "--scheduler")
        if not sys.flags.dev_mode:
            logging.disable()  # Dask also logs what it raises, with tracebacks
        # This refuses an unknown scheme. A Client would refuse it too, but would then hang at exit.
        scheme, _ = distributed.comm.parse_address(self.scheduler)
        distributed.comm.registry.get_backend(scheme)
        with distributed.Client(self.scheduler, timeout=10, set_as_default=False) as client:
            keywords["executor"] = client.get_executor()
            return function(*given, **keywords)
