"""The command `review`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb
from puntobanco._casino.review.floor import bettors_of
from puntobanco._cli.options import BET_FORMS, AsJson, RuleOptions, bet_of, numeric
from puntobanco._cli.output import print_json
from puntobanco._cli.reading import ReadOptions, as_options
from puntobanco._support.arguments import shown
from puntobanco._support.errors import BadValueError
from puntobanco._support.files import check_writable

_PAYOUTS = ("variant", "commission", "tie_pays")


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
    game.warn_ignored_except("only the length of a shoe and the payouts bear on a review", *_SHOE_LENGTH, *_PAYOUTS)
    if wrong := [pair for pair in bet or () if "=" not in pair]:
        raise BadValueError(
            f"--bet takes the file's name and what it is, as in 'Dragón=dragon7', not {shown(wrong[0])}"
        )
    bets = {
        name: bet_of(what.strip()) if what.strip() else None
        for name, _, what in (pair.rpartition("=") for pair in bet or ())
    }
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise BadValueError(f"the review is a web page, so --out must end in .html, as {str(out)!r} does not")
    if out:
        check_writable(out)
    records = reading.read(file, tell=False)
    rules = game.rules(records.rules)
    found: pb.Review | pb.Reviews
    try:
        if bettor is None and len(bettors_of(records)) > 1:
            found = pb.review_all(records, rules, bets=bets, significance=significance)
        else:
            found = pb.review(records, rules, bets=bets, significance=significance, bettor=bettor)
    except ValueError as error:
        error.args = (as_options(str(error)),)
        raise
    if out:
        found.save(out)
    if not as_json:
        print(found)
    elif isinstance(found, pb.Review):
        print_json("review", _review_fields(found) | _fields_of_the_file(found))
    else:
        ranking = {"passed": found.passed, "failed": found.failed, "reviews": list(map(_review_fields, found.values()))}
        print_json("reviews", ranking | _fields_of_the_file(found._first))
    return 0 if found.passed else 1


def _review_fields(found: "pb.Review") -> dict[str, object]:
    figures = "staked", "won", "theoretical", "sd", "luck", "edge", "by_bet", "tests", "p_value", "detectable_edge"
    fields = {name: getattr(found, name) for name in ("passed", *figures, "untested", "wagers", "coups", "shoes")}
    # A shoe's number is text, as in an audit's JSON, since JavaScript would round a long one.
    mispayments = [each._replace(shoe=str(each.shoe)) for each in found._mispayments]
    return {"bettor": found._bettor} | fields | {"mispayments": mispayments}


def _fields_of_the_file(found: "pb.Review") -> dict[str, object]:
    """Those that are the same in the review of every bettor."""
    return {"significance": found.significance, "rules": found.rules, "notes": found.notes}
