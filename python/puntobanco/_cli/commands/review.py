"""The command `review`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb
from puntobanco._casino.review.reviewing import bettors_of
from puntobanco._cli.bets import BET_FORMS, bet_of
from puntobanco._cli.numbers import numeric
from puntobanco._cli.options import PAYOUT_OPTIONS, AsJson, RuleOptions
from puntobanco._cli.output import show
from puntobanco._cli.reading import ReadOptions
from puntobanco._render.documented import document_of
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadValueError
from puntobanco._support.files import check_writable

_SHOE_LENGTH = ("preset", "decks", "cut_card", "burn", "max_coups")


def review(
    game: RuleOptions,
    reading: ReadOptions,
    file: Annotated[Path, Argument(help="A hand history that includes the wagers of one or more bettors.")],
    bettor: Annotated[
        str | None,
        Option(metavar="NAME", help="Review only this bettor. By default, all bettors are reviewed and ranked."),
    ] = None,
    bet: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=BET",
            help=f"Which bet the file means by NAME. BET is {BET_FORMS}. "
            "NAME= alone leaves those wagers out. May be repeated.",
        ),
    ] = None,
    significance: Annotated[
        Any, numeric("The significance level: the maximum chance that a file of honest play fails.")
    ] = 0.01,
    out: Annotated[Path | None, Option(help="Also write the review as this web page, such as review.html.")] = None,
    as_json: AsJson = False,
) -> int:
    """Test whether luck explains a bettor's win.

    The exit status is 0 if the wagers pass, 1 if there are findings, and 2 if the file or an option is wrong.
    """
    game.warn_ignored_except("a review uses only the length of a shoe and the payouts", *_SHOE_LENGTH, *PAYOUT_OPTIONS)
    bets = _bets_by_name(bet or [])
    if out:
        _check_page_path(out)
    records = reading.read(file, print_notes=False)  # The report has the file's notes.
    rules = game.rules(records.rules)

    found: pb.Review | pb.Reviews
    if bettor is None and len(bettors_of(records)) > 1:
        found = pb.review_all(records, rules, bets=bets, significance=significance)
        format_name = "reviews"
    else:
        found = pb.review(records, rules, bets=bets, significance=significance, bettor=bettor)
        format_name = "review"

    if out:
        found.save(out)
    show(document_of(found), format_name, as_json)
    return 0 if found.passed else 1


def _bets_by_name(pairs: list[str]) -> "dict[str, pb.Bet | None]":
    """Reads each --bet NAME=BET. A name with nothing after it is left out of the review."""
    bets: dict[str, pb.Bet | None] = {}
    for pair in pairs:
        name, equals_sign, meaning = pair.rpartition("=")
        if not equals_sign:
            raise BadValueError(
                f"--bet takes a name from the file and the bet it means, as in 'Dragón=dragon7', not {shown(pair)}",
                argument="bet",
            )
        bets[name] = bet_of(meaning.strip()) if meaning.strip() else None
    return bets


def _check_page_path(out: Path) -> None:
    """This comes before the review, so that a long one is not wasted."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise BadValueError(
            f"the review is a web page, so --out must end in .html, but it is {str(out)!r}", argument="out"
        )
    check_writable(out)
