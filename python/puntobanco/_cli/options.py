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

Shoes = Annotated[Any, numeric("The number of shoes to deal, such as 1e7.")]
Seed = Annotated[Any, numeric("The random seed. The same seed repeats a run. By default, a new one is drawn.")]
Limits = Annotated[
    Any, Option(parser=number_or_range, metavar="MIN-MAX", help="The table minimum and maximum, such as 1-500.")
]
Checkpoint = Annotated[
    Path | None, Option(help="Save progress in this file. If the file exists, the run resumes from it.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of text.")]
Progress = Annotated[
    bool | None,
    Option(
        "--progress/--no-progress",
        help="Show or hide the progress bar. By default, it shows on long runs in a terminal.",
    ),
]


def _burn(text: str) -> str | int | float:
    """A word such as first_card, or a number of cards."""
    return text if text[:1].isalpha() else number(text)


@dataclass
class RuleOptions(Group):
    preset: Annotated[
        str | None,
        Option(
            "--rules",
            help="The preset that the options below change: spain (the default), las_vegas, macau or online. "
            "Use file.py:name for your own Rules.",
        ),
    ] = None
    decks: Annotated[Any, numeric("The number of decks, from 1 to 12.")] = None
    cut_card: Annotated[
        Any,
        Option(
            parser=number_or_range,
            metavar="CARDS",
            help="The number of cards behind the cut card, which sets the penetration. "
            "A range such as 12-20 places it at random.",
        ),
    ] = None
    last_coup: Annotated[
        str | None,
        Option(help="How the shoe ends when the cut card comes out: finish, stop, one_more or always_one_more."),
    ] = None
    burn: Annotated[
        Any,
        Option(
            parser=_burn,
            metavar="CARDS",
            help="The cards to burn at the start of a shoe: a number, or first_card to let the first card decide.",
        ),
    ] = None
    deal: Annotated[
        str | None,
        Option(help="The dealing order: pairs (the player's two cards first) or alternate (one card each in turn)."),
    ] = None
    max_coups: Annotated[Any, numeric("Reshuffle after this many coups (rounds). 1 is a continuous shuffler.")] = None
    variant: Annotated[
        str | None, Option(help="How the banker bet pays: standard, or with no commission, ez or half_on_six (super6).")
    ] = None
    commission: Annotated[Any, numeric("The commission on a winning banker bet: 0.05 is 5%.")] = None
    tie_pays: Annotated[Any, numeric("What the tie bet pays: 8 is 8 to 1.")] = None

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
            warn_ignored(f"the variant {rules.variant} has no commission", commission=self.commission or None)
        return rules

    def warn_ignored_by_exact_odds(self, *names: str) -> None:
        """Warns of each of these options that was given to a command that deals no shoe."""
        self.warn_ignored("it does not change the exact odds of a coup", *names)


@dataclass
class SeedOptions(Group):
    seed: Seed = None
    first_shoe: Annotated[Any, numeric("Start at this shoe of the seed, to split one seed's shoes between runs.")] = 0


@dataclass
class RunOptions(SeedOptions):
    threads: Annotated[
        Any,
        numeric("The number of threads. By default, one for each available CPU. A cluster's tasks use one each."),
    ] = None
    engine: Annotated[
        str,
        Option(
            help="The code that deals: auto, avx512, avx2, sse4, neon, scalar or reference. "
            "simulate also takes cuda. All deal the same cards."
        ),
    ] = "auto"
    progress: Progress = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster whose scheduler has this address.")
    ] = None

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
