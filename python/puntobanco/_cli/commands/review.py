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
    file: Annotated[Path, Argument(help="A history of coups, with the wagers of one bettor or of many.")],
    bettor: Annotated[
        str | None, Option(metavar="NAME", help="Review this bettor alone. By default all are, and are ranked.")
    ] = None,
    bet: Annotated[
        list[str] | None,
        Option(metavar="NAME=BET", help=f"What the file means by a name: {BET_FORMS}. NAME= leaves it out. Repeat it."),
    ] = None,
    significance: Annotated[Any, numeric("The share of honest files that may fail.")] = 0.01,
    out: Annotated[Path | None, Option(help="Also write the review as this web page, such as review.html.")] = None,
    as_json: AsJson = False,
) -> int:
    """Test bettors' wagers for more than luck. Exits 0 for a pass, 1 for findings and 2 for a bad file."""
    game.warn_ignored_except(
        "only the length of a shoe and the payouts bear on a review", *_SHOE_LENGTH, *PAYOUT_OPTIONS
    )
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
                f"--bet takes the file's name and what it is, as in 'Dragón=dragon7', not {shown(pair)}", argument="bet"
            )
        bets[name] = bet_of(meaning.strip()) if meaning.strip() else None
    return bets


def _check_page_path(out: Path) -> None:
    """This comes before the review, so that a long one is not wasted."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise BadValueError(
            f"the review is a web page, so --out must end in .html, as {str(out)!r} does not", argument="out"
        )
    check_writable(out)
