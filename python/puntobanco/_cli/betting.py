"""The commands on bettors against the house: `backtest`, `risk`, `streaks`, `report`, `rebate` and `track`."""

import dataclasses
import json
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb

from .._support.arguments import one_of
from .._support.figures import picture_kind, save_figure
from .._support.files import check_writable
from .._support.money import amount_words, money
from ..systems import System
from .options import (
    BET_FORMS,
    AsJson,
    Checkpoint,
    Limits,
    OneBet,
    RuleOptions,
    RunOptions,
    Shoes,
    bet_of,
    load,
    numeric,
    reference,
    short_name,
)
from .output import print_json, study_fields
from .reading import ReadOptions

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
    found = run.call(pb.backtest, chosen, trials, rules=rules, records=recorded, **terms)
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
    found = run.call(pb.risk, chosen, shoes, game.rules(), checkpoint=checkpoint, **terms)
    ruin = None if bankroll is None else found.ruin(bankroll)
    if as_json:
        figures = {name: getattr(found, name) for name in ("shoes", *_RISKS)}
        figures |= {"bankroll": bankroll, "ruin": ruin, "bankroll_for_5_percent": None}
        with suppress(ValueError):  # if the run cannot tell it
            figures["bankroll_for_5_percent"] = found.bankroll(0.05)
        print_json("risk-figures", study_fields(found) | fields | terms | figures)
    else:
        print(found)
        if ruin is not None:
            print(f"\nRuin from a bankroll of {amount_words(float(bankroll))}: {ruin:.2%}.")


def _chosen(system: str, on: str | None, unit: Any) -> tuple[System, dict[str, object]]:
    """The system, and the options that made it."""
    if (chosen := load(system, System, "a System")) is None:
        system, on, unit = _system_name(system), "player" if on is None else on, 1 if unit is None else unit
        chosen = getattr(pb.systems, _SYSTEMS[system])(on=bet_of(on) if ":" in on or reference(on) else on, unit=unit)
    elif on is not None or unit is not None:
        raise ValueError("--on and --unit are for the built-in systems. Set the bet and the stakes in the file.")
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
    found = run.call(pb.streaks, shoes, game.rules(), checkpoint=checkpoint)
    if as_json:
        figures = {name: getattr(found, name) for name in ("shoes", "player", "banker", "longest")}
        print_json("streaks", study_fields(found) | figures)
    else:
        print(found)


def report(
    game: RuleOptions,
    run: RunOptions,
    bets: Annotated[list[str], Argument(help=f"One bet, or a table's whole set: {BET_FORMS}.")],
    out: Annotated[Path | None, Option(help="The HTML file to write. By default, the bets' names.")] = None,
    limits: Limits = "25-100",
    coups_per_hour: Annotated[Any, numeric("The table's pace.")] = 72,
    level: Annotated[Any, numeric("The largest tag of each count.")] = 2,
    shoes: Shoes = 10**7,
) -> None:
    """Write a page on what a table earns, and how exposed it is."""
    chosen = [bet_of(bet) for bet in bets]
    stem = "_".join(short_name(bet) if reference(bet) else re.sub("[:, ]+", "_", bet) for bet in bets)
    out = out or Path(f"{stem if len(stem) < 100 else 'table'}.html")
    if out.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the report is a web page, so --out must end in .html, as {str(out)!r} does not")
    check_writable(out)
    terms = {"limits": limits, "coups_per_hour": coups_per_hour, "shoes": shoes, "level": level}
    page = run.call(pb.report, chosen, game.rules(), **terms)
    page.save(out)
    print(f"Wrote {str(out)!r}, with seed {page.seed}.")


def rebate(
    game: RuleOptions,
    bet: OneBet,
    rate: Annotated[Any, numeric("The share of a loss that is refunded: 0.2 is 20%.")] = 0.2,
    stake: Annotated[Any, numeric("On each coup.")] = 1,
    threshold: Annotated[Any, numeric("The least loss that is refunded.")] = 0,
    least_coups: Annotated[Any, numeric("The fewest coups that earn the refund.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Work out what a loss rebate is worth to the bettor."""
    game.warn_if_dealt("cut_card", "last_coup", "burn", "deal", "max_coups")
    chosen, terms = bet_of(bet), {"rate": rate, "stake": stake, "threshold": threshold, "least_coups": least_coups}
    offer = pb.rebate(chosen, rules=(rules := game.rules()), **terms)
    if as_json:
        figures = {name: getattr(offer, name) for name in ("win", "quit_up", "quit_down", "coups")}
        print_json("rebate", {"rules": rules, "bet": chosen.name} | terms | figures)
    else:
        print(offer)


def track(
    game: RuleOptions,
    run: RunOptions,
    rules: Annotated[
        str | None, Argument(help="Rules that have a procedure, as file.py:name. Or give --rules.")
    ] = None,
    bet: Annotated[
        list[str] | None,
        Option(help=f"A bet that it may make, in place of player and banker: {BET_FORMS}. May be repeated."),
    ] = None,
    shoes: Shoes = 10**4,
    checkpoint: Checkpoint = None,
    as_json: AsJson = False,
) -> None:
    """Measure what a shuffle gives away to a card tracker."""
    if rules and game.preset:
        raise ValueError("give the rules once: as the argument, or with --rules")
    tracked = dataclasses.replace(game, preset=rules or game.preset).rules()
    if not tracked.shuffle:
        raise ValueError(
            "a perfect shuffle leaves nothing to track. Name rules that have a procedure, as in `puntobanco track "
            "house.py:rules`, where house.py sets rules = Rules(shuffle=Procedure([Riffle(3), Cut()]))."
        )
    bets = [bet_of(text) for text in bet or ("player", "banker")]
    leak = run.call(pb.track, tracked, shoes, bets=bets, checkpoint=checkpoint)
    if as_json:
        figures = {name: getattr(leak, name) for name in ("neighbours", "guessed", "frequency", "win_per_shoe")}
        print_json("tracking", json.loads(leak.to_json()) | study_fields(leak) | figures)
    else:
        print(leak)
