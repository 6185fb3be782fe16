"""The command `compare`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import puntobanco as pb
from puntobanco._betting.comparing.comparison import comparison_figure, with_every_system
from puntobanco._cli.numbers import numeric
from puntobanco._cli.options import AsJson, Limits, RuleOptions, RunOptions
from puntobanco._cli.output import show
from puntobanco._cli.reading import ReadOptions
from puntobanco._cli.systems import SystemsArgument, UnitOption, chosen_systems
from puntobanco._render.document import Facts
from puntobanco._render.documented import document_of
from puntobanco._render.figures import picture_kind, save_figure
from puntobanco._support.files import check_writable


def compare(
    game: RuleOptions,
    run: RunOptions,
    reading: ReadOptions,
    systems: SystemsArgument,
    bankroll: Annotated[Any, numeric("The money that each trial starts with.")],
    on: Annotated[
        list[str] | None,
        Option(
            metavar="BET",
            help="A bet, follow or oppose; player by default. Repeat it to try each system on several bets.",
        ),
    ] = None,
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
    out: Annotated[Path | None, Option(help="Also plot the best twenty systems, in this picture file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Try many systems on the same shoes, and judge the best."""
    chosen = chosen_systems(systems, on or [], unit)
    if out:
        picture_kind(out)
        check_writable(out)
    if records is None:
        reading.refuse("--records")
    recorded = None if records is None else reading.read(records)
    rules = game.rules(recorded.rules if recorded else None)
    terms = {"bankroll": bankroll, "target": target, "coups": coups, "limits": limits}
    terms |= {"stop_loss": stop_loss, "when_short": when_short, "carry": carry}

    def compare_and_judge(**keywords: Any) -> pb.Comparison:
        found = pb.compare(chosen, trials, **keywords)
        document_of(found)  # This plays the fair and the fresh shoes, while any cluster is still connected.
        return found

    found = run.call(compare_and_judge, rules=rules, records=recorded, **terms)
    if out:
        save_figure(comparison_figure(found), out)
    document = with_every_system(found) if as_json else document_of(found)
    show(document.extended(Facts(terms)), "compare", as_json)
