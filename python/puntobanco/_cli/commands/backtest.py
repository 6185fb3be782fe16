"""The command `backtest`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._betting.backtest import DEFAULT_TRIALS
from puntobanco._betting.results.replay import replay_figure, whole_document
from puntobanco._betting.trials import run_facts, trials_figure
from puntobanco._cli.numbers import numeric
from puntobanco._cli.options import AsJson, Limits, RuleOptions, RunOptions
from puntobanco._cli.output import show
from puntobanco._cli.reading import ReadOptions
from puntobanco._cli.systems import OnOption, SystemArgument, UnitOption, chosen_system
from puntobanco._render.document import Facts
from puntobanco._render.documented import document_of
from puntobanco._render.figures import picture_kind, save_figure
from puntobanco._run.options import MAX_SHOES
from puntobanco._support.arguments import whole_number
from puntobanco._support.files import check_writable


def backtest(
    game: RuleOptions,
    run: RunOptions,
    reading: ReadOptions,
    system: SystemArgument,
    bankroll: Annotated[Any, numeric("The money that each trial starts with.")],
    on: OnOption = None,
    unit: UnitOption = None,
    target: Annotated[Any, numeric("A trial ends when its bankroll reaches this.")] = None,
    coups: Annotated[Any, numeric("A trial ends after this many coups.")] = None,
    stop_loss: Annotated[Any, numeric("A trial ends when it has lost this much.")] = None,
    when_short: Annotated[
        str, Option(help="If a stake cannot be covered: stop, or all_in to stake what is left.")
    ] = "stop",
    limits: Limits = None,
    trials: Annotated[Any, numeric("The number of trials; 1e5 by default.")] = None,
    records: Annotated[Path | None, Option(help="A file of recorded shoes to play. Each shoe is one trial.")] = None,
    carry: Annotated[
        bool, Option("--carry", help="Play all the recorded shoes as one trial, on one bankroll.")
    ] = False,
    replay: Annotated[Any, numeric("Show only this trial, coup by coup. The first trial is 0.")] = None,
    out: Annotated[Path | None, Option(help="Also plot the outcome, in this picture file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Try a betting system on simulated or recorded shoes."""
    chosen, fields = chosen_system(system, on, unit)
    if out:
        picture_kind(out)
        check_writable(out)
    if records is None:
        reading.refuse("--records")
    recorded = None if records is None else reading.read(records)
    rules = game.rules(recorded.rules if recorded else None)
    terms = {"bankroll": bankroll, "target": target, "coups": coups, "limits": limits}
    terms |= {"stop_loss": stop_loss, "when_short": when_short, "carry": carry}
    if replay is not None and recorded is None:
        size = DEFAULT_TRIALS if trials is None else whole_number("trials", trials, 1, MAX_SHOES)
        trials = whole_number("replay", replay, 0, size - 1) + 1  # The later trials would not be shown.
    found = run.call(pb.backtest, chosen, trials, rules=rules, records=recorded, **terms)
    if replay is None:
        if out:
            save_figure(trials_figure(found), out)
        show(document_of(found).extended(Facts(fields | terms)), "backtest", as_json)
        return

    trial = whole_number("replay", replay, 0, len(found) - 1)
    log = found.replay(trial)
    if out:
        save_figure(replay_figure(log), out)
    asked = Facts({**run_facts(found).fields, **fields, **terms, "trial": trial})
    show(whole_document(log).extended(asked), "replay", as_json)
