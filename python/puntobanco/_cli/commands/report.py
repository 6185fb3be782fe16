"""The command `report`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb
from puntobanco._cli.options import (
    BET_FORMS,
    Limits,
    RuleOptions,
    RunOptions,
    Shoes,
    bet_of,
    numeric,
    reference,
    short_name,
)
from puntobanco._support.errors import BadValueError
from puntobanco._support.files import check_writable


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
    if out is None:
        out = _default_path(bets)
    if out.suffix.lower() not in (".html", ".htm"):
        raise BadValueError(
            f"the report is a web page, so --out must end in .html, as {str(out)!r} does not", argument="out"
        )
    check_writable(out)
    terms = {"limits": limits, "coups_per_hour": coups_per_hour, "shoes": shoes, "level": level}
    page = run.call(pb.report, chosen, game.rules(), **terms)
    page.save(out)
    print(f"Wrote {str(out)!r}, with seed {page.seed}.")


def _default_path(bets: list[str]) -> Path:
    """The bets' names as one file name, such as dragon7_lucky6_12_23.html."""
    names = [short_name(bet) if reference(bet) else re.sub("[:, ]+", "_", bet) for bet in bets]
    stem = "_".join(names)
    return Path(f"{stem}.html" if len(stem) < 100 else "table.html")
