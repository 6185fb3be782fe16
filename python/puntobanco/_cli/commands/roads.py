"""The command `roads`."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import puntobanco as pb
from puntobanco._cli.options import (
    AsJson,
    RuleOptions,
    Seed,
    number,
)
from puntobanco._cli.output import print_json, run_fields
from puntobanco._cli.reading import ReadOptions
from puntobanco._records.words import Winners, label, ours
from puntobanco._render.figures import picture_kind, save_figure
from puntobanco._support.arguments import shown, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.text import counted

_PAYOUTS = ("variant", "commission", "tie_pays")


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
        raise BadValueError("--seed deals a shoe, so leave out the results or the file")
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
        raise BadValueError(f"the file has {len(found)} shoes numbered {wanted}")
    known = f"its {counted(len(records), 'shoe')} run from {shown(records.shoes[0])} to {shown(records.shoes[-1])}"
    raise BadValueError(
        f"choose one of the file's shoes with --shoe: {known}"
        if wanted is None
        else f"the file has no shoe {wanted!r}: {known}"
    )
