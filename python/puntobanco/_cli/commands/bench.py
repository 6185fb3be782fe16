"""The command `bench`."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._cli.numbers import numeric
from puntobanco._cli.options import PAYOUT_OPTIONS, AsJson, RuleOptions, Seed
from puntobanco._cli.output import show
from puntobanco._run.options import as_seed, local_workers
from puntobanco._studies.simulation.speed import REFERENCE, Contestant, measure_speeds, speeds_document
from puntobanco._support.arguments import whole_number
from puntobanco._support.errors import BadValueError

_MAX_TURNS = 1000


def bench(
    game: RuleOptions,
    engine: Annotated[
        list[str] | None,
        Option(
            metavar="ENGINE",
            help="An engine to time, such as avx2 or cuda. May be repeated. By default, all that this CPU has.",
        ),
    ] = None,
    seed: Seed = None,
    turns: Annotated[Any, numeric("How many times each engine is timed. The median is shown.")] = 5,
    as_json: AsJson = False,
) -> int:
    """Time each engine against the pure-Python reference. Exits 1 if their results differ."""
    game.warn_ignored("it does not change which cards are dealt", *PAYOUT_OPTIONS)
    rules = replace(game, **dict.fromkeys(PAYOUT_OPTIONS)).rules()
    turns = whole_number("turns", turns, 1, _MAX_TURNS)
    speeds = measure_speeds(_contestants(engine or pb.engines()[::-1]), rules, as_seed(seed), turns)
    show(speeds_document(speeds), "bench", as_json)
    return 1 if speeds.disagreeing else 0


def _contestants(engines: list[str]) -> list[Contestant]:
    """Each engine on one thread; and the best that this CPU has on every thread too, as `simulate` runs by default."""
    contestants = [Contestant(local_workers(engine).engine) for engine in engines]
    default = local_workers()
    if Contestant(default.engine) in contestants:
        contestants.append(Contestant(default.engine, default.threads))
    others = [contestant for contestant in dict.fromkeys(contestants) if contestant != REFERENCE]
    if not others:
        raise BadValueError(
            "the reference is always timed, and no other engine was named",
            argument="engine",
            remedy=f"Name one of {', '.join(pb.engines())}.",
        )
    return others
