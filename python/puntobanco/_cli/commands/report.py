"""The command `report`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import puntobanco as pb
from puntobanco._casino.report.limits import key_for
from puntobanco._cli.bets import BET_FORMS, bet_of, short_name
from puntobanco._cli.numbers import number_or_range, numeric
from puntobanco._cli.options import RuleOptions, RunOptions, Shoes
from puntobanco._cli.user_files import reference
from puntobanco._odds.bet import Bet
from puntobanco._support.errors import BadValueError
from puntobanco._support.files import check_writable


def report(
    game: RuleOptions,
    run: RunOptions,
    bets: Annotated[list[str], Argument(help=f"One bet, or all of a table's bets. Each is {BET_FORMS}.")],
    out: Annotated[Path | None, Option(help="The HTML file to write. By default, it is named after the bets.")] = None,
    limits: Annotated[
        list[str] | None,
        Option(
            metavar="[BET=]MIN-MAX",
            help="The table minimum and maximum; 25-100 by default. "
            "Repeat the option to give a bet its own limits, as in lucky6=5-50.",
        ),
    ] = None,
    title: Annotated[str | None, Option(help="The page's heading. By default, the bets' names.")] = None,
    currency: Annotated[str | None, Option(help="The currency to show, such as HKD. Nothing is converted.")] = None,
    coups_per_hour: Annotated[Any, numeric("The game speed, in coups (rounds) per hour.")] = 72,
    level: Annotated[Any, numeric("The level, or maximum tag, of each card count.")] = 2,
    shoes: Shoes = 10**7,
) -> None:
    """Write a game protection report on a table's bets.

    The report is a web page. It shows the house's theoretical win, and what advantage players could take.
    """
    chosen = {text: bet_of(text) for text in bets}
    if out is None:
        out = _default_path(bets)
    if out.suffix.lower() not in (".html", ".htm"):
        raise BadValueError(
            f"the report is a web page, so --out must end in .html, but it is {str(out)!r}", argument="out"
        )
    check_writable(out)
    terms = {
        "limits": _limits(limits or ["25-100"], chosen),
        "title": title,
        "currency": currency,
        "coups_per_hour": coups_per_hour,
        "shoes": shoes,
        "level": level,
    }
    page = run.call(pb.report, list(chosen.values()), game.rules(), **terms)
    page.save(out)
    print(f"Wrote {str(out)!r}, with seed {page.seed}.")


def _limits(typed: list[str], chosen: dict[str, Bet]) -> Any:
    """The library's `limits`. A range with no bet's name is for every bet that has none of its own.

    `chosen` has the bets by what was typed for each, and that text will do as a name here.
    """
    for_the_rest = None
    by_key: dict[Bet | str, Any] = {}
    for text in typed:
        name, _, ends = text.rpartition("=")
        try:
            limits = number_or_range(ends)
        except BadParameter as error:
            raise BadParameter(error.message, param_hint="'--limits'") from None
        if not name:
            for_the_rest = limits
        elif chosen.get(name, name) in by_key:
            raise BadValueError(f"--limits is given twice for {name!r}", argument="limits")
        else:
            by_key[chosen.get(name, name)] = limits
    if not by_key:
        return for_the_rest
    if for_the_rest is not None:
        by_key |= {bet: for_the_rest for bet in chosen.values() if key_for(bet, list(by_key)) is None}
    return by_key


def _default_path(bets: list[str]) -> Path:
    """The bets' names as one file name, such as dragon7_lucky6_12_23.html."""
    names = [short_name(bet) if reference(bet) else re.sub("[:, ]+", "_", bet) for bet in bets]
    stem = "_".join(names)
    return Path(f"{stem}.html" if len(stem) < 100 else "table.html")
