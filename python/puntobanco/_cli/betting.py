"""The commands `backtest`, `risk` and `streaks`."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb

from .._support.arguments import one_of
from .._support.figures import picture_kind, save_figure
from .._support.files import check_writable
from .._support.money import money
from ..systems import System
from .files import ReadOptions
from .loading import load, reference
from .options import (
    AsJson,
    Checkpoint,
    Limits,
    RuleOptions,
    RunOptions,
    Shoes,
    bet_of,
    numeric,
    warn_ignored,
)
from .output import print_json, study_fields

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
_System = Annotated[str, Argument(help=f"One of {', '.join(_SYSTEMS)}; or file.py:name.")]
_On = Annotated[str | None, Option(help="A bet, follow or oppose; player by default.")]
_Unit = Annotated[Any, numeric("The system's unit; 1 by default.")]
_RISKS = ("win_per_shoe", "win_per_100", "win_per_hour", "advantage", "frequency", "sd_per_100", "n0", "score")


def backtest(
    game: RuleOptions,
    run: RunOptions,
    reading: ReadOptions,
    system: _System,
    bankroll: Annotated[Any, numeric("What a trial starts with.")],
    on: _On = None,
    unit: _Unit = None,
    target: Annotated[Any, numeric("A trial ends when its bankroll reaches this.")] = None,
    coups: Annotated[Any, numeric("A trial ends after this many coups.")] = None,
    stop_loss: Annotated[Any, numeric("A trial ends when it has lost this much.")] = None,
    when_short: Annotated[str, Option(help="stop; or all_in, to stake what is left.")] = "stop",
    limits: Limits = None,
    trials: Annotated[Any, numeric("How many trials; 1e5 by default.")] = None,
    records: Annotated[Path | None, Option(help="Recorded shoes to play instead, a trial a shoe.")] = None,
    out: Annotated[Path | None, Option(help="Also plot the outcome, in this picture file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Try a betting system on simulated or recorded shoes."""
    chosen, fields = _chosen(system, on, unit)
    if out:
        picture_kind(out)
        check_writable(out)
    if records is None:
        reading.refuse("--records")
    recorded = None if records is None else reading.read(records)
    rules = game.rules(recorded.rules if recorded else None)
    terms = {"bankroll": bankroll, "target": target, "coups": coups, "limits": limits}
    terms |= {"stop_loss": stop_loss, "when_short": when_short}
    with run.arguments() as arguments:
        found = pb.backtest(chosen, trials, rules=rules, records=recorded, **terms, **arguments)
    if out:
        save_figure(found.plot(), out)
    if not as_json:
        print(found)
        return
    estimates = {name: getattr(found, name) for name in ("ruin", "reached_target", "profit", "loss_per_unit_staked")}
    if target is None:
        estimates["reached_target"] = None
    fields |= {"trials": len(found), "endings": found.endings}
    print_json("backtest", study_fields(found) | fields | terms | estimates | found._quantiles())


def risk(
    game: RuleOptions,
    run: RunOptions,
    system: _System,
    on: _On = None,
    unit: _Unit = None,
    shoes: Shoes = 10**6,
    coups_per_hour: Annotated[Any, numeric("The table's pace.")] = 72,
    limits: Limits = None,
    bankroll: Annotated[Any, numeric("Also give the chance of losing this much.")] = None,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Work out what a system wins an hour, and at what risk."""
    chosen, fields = _chosen(system, on, unit)
    terms = {"coups_per_hour": coups_per_hour, "limits": limits}
    if bankroll is not None:
        money("bankroll", bankroll)
    with run.arguments() as arguments:
        found = pb.risk(chosen, shoes, game.rules(), checkpoint=checkpoint, **terms, **arguments)
    ruin = None if bankroll is None else found.ruin(bankroll)
    if as_json:
        figures = {name: getattr(found, name) for name in ("shoes", *_RISKS)}
        figures |= {"bankroll": bankroll, "ruin": ruin, "bankroll_for_5_percent": found.bankroll(0.05)}
        print_json("risk-figures", study_fields(found) | fields | terms | figures)
    else:
        print(f"{found}" + ("" if ruin is None else f"\n\nRuin from a bankroll of {bankroll:,.10g}: {ruin:.2%}."))


def _chosen(system: str, on: str | None, unit: Any) -> tuple[System, dict[str, object]]:
    """The system, and the options that made it."""
    if (chosen := load(system, System, "a System")) is None:
        system, on, unit = _system_name(system), "player" if on is None else on, 1 if unit is None else unit
        chosen = getattr(pb.systems, _SYSTEMS[system])(on=bet_of(on) if ":" in on or reference(on) else on, unit=unit)
    else:
        warn_ignored("the system is a file's own", on=on, unit=unit)
        on = unit = None
    return chosen, {"system": system, "on": on, "unit": unit}


def _system_name(typed: str) -> str:
    """Whatever its case, accents and punctuation."""

    def bare(name: str) -> str:
        return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", name).lower())

    spellings = {bare(spelling): name for name, kind in _SYSTEMS.items() for spelling in (name, kind)}
    return spellings.get(bare(typed)) or one_of("system", typed, _SYSTEMS)


def streaks(
    game: RuleOptions, run: RunOptions, shoes: Shoes = 10**6, checkpoint: Checkpoint = None, as_json: AsJson = False
) -> None:
    """Count runs of one winner, by length."""
    with run.arguments() as arguments:
        found = pb.streaks(shoes, game.rules(), checkpoint=checkpoint, **arguments)
    if as_json:
        print_json(
            "streaks",
            study_fields(found) | {name: getattr(found, name) for name in ("shoes", "player", "banker", "longest")},
        )
    else:
        print(found)
