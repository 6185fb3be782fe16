"""The command `roads`."""

import dataclasses
import os
import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import puntobanco as pb
from puntobanco._cli.numbers import number
from puntobanco._cli.options import PAYOUT_OPTIONS, AsJson, RuleOptions, Seed
from puntobanco._cli.output import show
from puntobanco._cli.reading import ReadOptions
from puntobanco._game.rules import as_fields
from puntobanco._records.cells.identifiers import read_shoe
from puntobanco._records.cells.winners import WinnerReader, as_bpt
from puntobanco._render.document import Facts
from puntobanco._render.documented import document_of
from puntobanco._render.figures import picture_kind, save_figure
from puntobanco._support.arguments import shown, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import counted

_NOT_DEALT = Facts({"rules": None, "seed": None, "first_shoe": None})


def roads(
    game: RuleOptions,
    reading: ReadOptions,
    source: Annotated[
        str | None,
        Argument(
            metavar="[RESULTS|FILE]", help="Results such as BBPTP, or a hand history file. By default, a shoe is dealt."
        ),
    ] = None,
    shoe: Annotated[
        str | None,
        Option(metavar="N", help="The shoe to show: its number in the file, or among the seed's shoes from 0."),
    ] = None,
    seed: Seed = None,
    out: Annotated[Path | None, Option(help="Save the scoreboard as this image file, such as board.png.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a shoe's scoreboards: bead plate and roads."""
    if out:
        picture_kind(out)  # This refuses an unknown kind of picture before any work is done.
    if source is None:
        reading.refuse(needs="a file as the argument")
        if not as_json:  # The JSON states the rules, so there the payouts are not ignored.
            game.warn_ignored("payouts do not change a scoreboard", *PAYOUT_OPTIONS)
        coups = _deal_a_shoe(game, seed, shoe)
        board = pb.roads(coups)
        origin = _how_it_was_dealt(coups)
    else:
        if seed is not None:
            raise BadValueError("--seed deals a shoe, so leave out the results or the file", argument="seed")
        game.warn_ignored_except("no shoe is dealt when you give the results")
        board = pb.roads(_given_results(source, shoe, reading))
        origin = _NOT_DEALT

    if out:
        from puntobanco._table.board import board_figure

        save_figure(board_figure(board), out)
    if out and not as_json:
        print(f"Wrote {str(out)!r}.")
    else:
        cells = Facts({field.name: getattr(board, field.name) for field in dataclasses.fields(board)})
        show(document_of(board).extended(origin, cells), "roads", as_json)


def _deal_a_shoe(game: RuleOptions, seed: int | None, shoe: str | None) -> "pb.Coups":
    """Deals it, and says on standard error how to deal it again."""
    rules = game.rules()
    shoe_number = whole_number("shoe", number(shoe or "0"), 0, 2**64 - 1)
    coups = pb.deal(1, rules, seed=seed, first_shoe=shoe_number)
    print(f"Shoe {shoe_number} of seed {coups.seed}.", file=sys.stderr)
    return coups


def _how_it_was_dealt(coups: "pb.Coups") -> Facts:
    """The seed and the shoe's number are text, since JavaScript would round them."""
    return Facts({"rules": as_fields(coups.rules), "seed": str(coups.seed), "first_shoe": str(coups.shoe[0])})


def _given_results(source: str, shoe: str | None, reading: ReadOptions) -> str:
    """The results of the chosen shoe if `source` names a file, and otherwise those that it spells."""
    is_a_path = os.path.exists(source) or re.search(r"[./\\]", source)
    if is_a_path or shoe is not None:
        return _recorded_shoe(reading.read(Path(source)), shoe)
    reading.warn_ignored_except("it says how to read a file, and no file was given", "winners")
    winners = WinnerReader(reading.winners)
    if not winners.count_in(source):
        return source  # `pb.roads` will say what is wrong with it.
    return as_bpt(winners.results_in(source))


def _recorded_shoe(records: "pb.Records", wanted: str | None) -> str:
    """The results of the shoe that has this number or name. A file of one shoe needs none."""
    first = shown(records.shoes[0])
    last = shown(records.shoes[-1])
    what_there_is = f"its {counted(len(records), 'shoe')} run from {first} to {last}"
    if wanted is None:
        if len(records) > 1:
            raise BadValueError(f"choose one of the file's shoes with --shoe: {what_there_is}", argument="shoe")
        return records.results[0]

    label = read_shoe(wanted)
    found = [results for name, results in zip(records.shoes, records.results, strict=True) if name == label]
    if not found:
        raise BadValueError(f"the file has no shoe {wanted!r}: {what_there_is}", argument="shoe")
    if len(found) > 1:
        raise BadValueError(f"the file has {len(found)} shoes numbered {wanted}", argument="shoe")
    return found[0]
