"""The commands that read or write files of shoes: `deal`, `audit`, `review` and `roads`."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb

from .._dealing.deal import export
from .._records.words import Winners, label, ours
from .._review.floor import bettors_of
from .._support.arguments import shown, whole_number
from .._support.display import counted
from .._support.figures import picture_kind, save_figure
from .._support.files import check_writable
from .options import BET_FORMS, AsJson, Progress, RuleOptions, Seed, SeedOptions, Shoes, bet_of, number, numeric
from .output import print_json, run_fields
from .reading import ReadOptions, as_options

_PAYOUTS = ("variant", "commission", "tie_pays")
_SHOE_LENGTH = ("preset", "decks", "cut_card", "burn", "max_coups")


def deal(
    game: RuleOptions,
    source: SeedOptions,
    out: Annotated[Path, Option(help="The file to write: .parquet or .csv.")],
    shoes: Shoes = 10**4,
    progress: Progress = None,
) -> None:
    """Write every coup of some shoes to a file."""
    if out.suffix.lower() == ".csv":
        game.warn_ignored("payouts do not change the cards, and CSV has no place for the rules", *_PAYOUTS)
    stream = pb.stream(shoes, game.rules(), **vars(source))
    coups = export(stream, out, progress)
    print(
        f"Wrote {counted(coups, 'coup')} of {counted(stream.shoes, 'shoe')} to {str(out)!r}, with seed {stream.seed}."
    )


def audit(
    game: RuleOptions,
    reading: ReadOptions,
    file: Annotated[Path, Argument(help="A history of shoes: text, CSV, JSON, a workbook or Parquet.")],
    significance: Annotated[Any, numeric("The share of honest data sets that may fail.")] = 0.01,
    as_json: AsJson = False,
) -> int:
    """Look for misdeals and bias in recorded shoes. Exits 0 for a pass, 1 for findings and 2 for a bad file."""
    game.warn_ignored_except("only the decks and --max-coups bear on an audit", "preset", "decks", "max_coups")
    records = reading.read(file, tell=False)
    states_the_pack = any(option is not None for option in (game.preset, game.decks, game.max_coups))
    rules = game.rules(records.rules)
    found = pb.audit(records, rules if states_the_pack or records.rules else None, significance=significance)
    if as_json:
        violations = [violation._replace(shoe=str(violation.shoe)) for violation in found.violations]
        behind = {name: list(map(str, shoes)) for name, shoes in found.shoes_behind.items()}
        print_json("audit", {"passed": found.passed} | vars(found) | {"violations": violations, "shoes_behind": behind})
    else:
        print(found)
    return 0 if found.passed else 1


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
        raise ValueError(f"--bet takes the file's name and what it is, as in 'Dragón=dragon7', not {shown(wrong[0])}")
    bets = {
        name: bet_of(what.strip()) if what.strip() else None
        for name, _, what in (pair.rpartition("=") for pair in bet or ())
    }
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the review is a web page, so --out must end in .html, as {str(out)!r} does not")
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


def roads(
    game: RuleOptions,
    reading: ReadOptions,
    source: Annotated[
        str | None,
        Argument(
            metavar="[RESULTS|FILE]", help="Results such as BBPTP, or a history of shoes. By default a shoe is dealt."
        ),
    ] = None,
    shoe: Annotated[
        str | None, Option(metavar="N", help="Which shoe, as the file numbers them; or of the seed, from 0.")
    ] = None,
    seed: Seed = None,
    out: Annotated[Path | None, Option(help="Draw the board in this picture file, such as board.png.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a shoe's scoreboards."""
    if out:
        picture_kind(out)
    if source is not None and seed is not None:
        raise ValueError("--seed deals a shoe, so leave out the results or the file")
    dealt: dict[str, object] = dict.fromkeys(("rules", "seed", "first_shoe"))
    if source is not None:
        game.warn_ignored_except("the rules say how to deal a shoe, and this one is given")
    if source is None:
        reading.refuse("one")
        if not as_json:  # which states the rules
            game.warn_ignored("payouts do not change a scoreboard", *_PAYOUTS)
        coups = pb.deal(1, game.rules(), seed=seed, first_shoe=whole_number("shoe", number(shoe or "0"), 0, 2**64 - 1))
        print(f"Shoe {coups.shoe[0]} of seed {coups.seed}.", file=sys.stderr)
        board, dealt = pb.roads(coups), run_fields(coups.rules, coups.seed, int(coups.shoe[0]))
    elif os.path.exists(source) or re.search(r"[./\\]", source) or shoe is not None:
        board = pb.roads(_recorded_shoe(reading.read(Path(source)), shoe))
    else:
        reading.warn_ignored_except("it says how to read a file, and these are results", "winners")
        winners = Winners(reading.winners)
        board = pb.roads(ours(winners.of[source]) if winners.count_in(source) else source)
    if out:
        save_figure(board.plot(), out)
    if as_json:
        print_json("roads", dealt | vars(board))
    else:
        print(f"Wrote {str(out)!r}." if out else board)


def _recorded_shoe(records: "pb.Records", wanted: str | None) -> str:
    found = [
        results
        for name, results in zip(records.shoes, records.results, strict=True)
        if wanted is None or label(wanted) == name
    ]
    if len(found) == 1:
        return found[0]
    if found and wanted is not None:
        raise ValueError(f"the file has {len(found)} shoes numbered {wanted}")
    known = f"its {counted(len(records), 'shoe')} run from {shown(records.shoes[0])} to {shown(records.shoes[-1])}"
    raise ValueError(
        f"choose one of the file's shoes with --shoe: {known}"
        if wanted is None
        else f"the file has no shoe {wanted!r}: {known}"
    )
