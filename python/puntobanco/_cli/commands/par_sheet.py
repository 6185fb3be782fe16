"""The command `par-sheet`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import puntobanco as pb
from puntobanco._casino.par_sheet.workbook import check_can_write
from puntobanco._cli.bets import BET_FORMS, bet_of
from puntobanco._cli.options import AsJson, RuleOptions
from puntobanco._cli.output import show
from puntobanco._render.documented import document_of


def par_sheet(
    game: RuleOptions,
    bets: Annotated[list[str], Argument(help=f"The bets. Each is {BET_FORMS}.")],
    out: Annotated[
        Path | None, Option(help="Save the par sheet as this Excel workbook (.xlsx). By default, the sheet is printed.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a par sheet: combinations, hit frequency and RTP.

    RTP is the return to player, which is 1 minus the house edge. The figures are exact.
    """
    if out:
        check_can_write(out)
    sheet = pb.par_sheet([bet_of(bet) for bet in bets], game.rules())
    if out:
        sheet.save(out)
    if out and not as_json:
        print(f"Wrote {str(out)!r}.")
    else:
        show(document_of(sheet), "par-sheet", as_json)
