"""The list of commands, each under the question that it answers, and the Typer application that is made from it."""

from typing import Annotated, Any

import typer

from puntobanco._version import __version__

from .commands import (
    audit,
    backtest,
    bench,
    compare,
    count,
    deal,
    known_cards,
    odds,
    par_sheet,
    perfect_play,
    rebate,
    report,
    review,
    risk,
    roads,
    simulate,
    streaks,
    table,
    track,
    watch,
    winnings,
)
from .failures import reporting_failures
from .groups import with_groups
from .help import Command, Commands

# Each question's commands, and each command's examples.
_QUESTIONS: dict[str, dict[Any, list[str]]] = {
    "What does a bet cost?": {
        odds.odds: ["dragon7 --decks 6", 'lucky6:12,23 --removed "5 5 K"'],
        simulate.simulate: ["--shoes 1e7 --seed 1", "--rules macau --bet dragon7 --json"],
        par_sheet.par_sheet: ["dragon7 lucky6:12,23 --out par.xlsx"],
        winnings.winnings: [
            "player --coups 250 --stake 25 --bankroll 500",
            "banker --house --coups 6000 --stake 5e4 --at-most -1e6",
        ],
    },
    "Can the game be beaten?": {
        count.count: ["dragon7 --rules las_vegas", "dragon7 --tags 0,0,0,-1,-1,-1,-1,2,2,0 --trigger 4"],
        perfect_play.perfect_play: ["dragon7 --cut-card 26 --shoes 1e4"],
        known_cards.known_cards: ['--cards 1 --group "6 7 8 9"'],
        track.track: ["house.py:rules --shoes 1000"],
        rebate.rebate: ["banker --rate 0.2 --stake 1000"],
        report.report: ["dragon7 panda8 --limits 25-100 --out table.html"],
    },
    "How does a way of betting do?": {
        backtest.backtest: [
            "martingale --bankroll 63 --target 64",
            "paroli --bankroll 20 --coups 9 --seed 1 --replay 17",
            "mine.py:chase --bankroll 200 --coups 400",
        ],
        compare.compare: [
            "flat paroli --on banker --bankroll 200 --coups 80",
            "flat mine.py:chase --bankroll 200 --coups 400",
        ],
        risk.risk: ["flat --on banker --unit 25 --shoes 1e4"],
        streaks.streaks: ["--shoes 1e6 --seed 1"],
    },
    "What happened at a real table?": {
        audit.audit: ["shoes.csv", "coded.csv --winners 1=B,2=P,3=T"],
        review.review: ["guest.csv --variant ez --out review.html"],
        watch.watch: ["--bet dragon7 --deal alternate"],
    },
    "What does a shoe look like?": {
        table.table: ["--language en --chips 500", "--watch 3 --seed 5"],
        roads.roads: ["BBPTPPB", "shoes.csv --shoe 1 --out board.png"],
        deal.deal: ["--shoes 1e4 --seed 1 --out coups.parquet"],
    },
    "How fast is it on this machine?": {
        bench.bench: ["--turns 3", "--rules macau --engine scalar --json"],
    },
}


def _without_a_command(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Baccarat (Punto y Banca): simulation, exact odds, counting, systems, a table and audits."""
    if version:
        print(f"puntobanco {__version__}", flush=True)
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help(), flush=True)
        raise typer.Exit


def _make_app() -> typer.Typer:
    made = typer.Typer(
        cls=Commands,
        epilog="For a command's options and examples: puntobanco COMMAND --help",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    made.callback(invoke_without_command=True)(reporting_failures(_without_a_command))
    for question, commands in _QUESTIONS.items():
        for command, examples in commands.items():
            register = made.command(cls=Command, rich_help_panel=question, epilog="\n".join(examples))
            register(reporting_failures(with_groups(command)))
    return made


app = _make_app()
