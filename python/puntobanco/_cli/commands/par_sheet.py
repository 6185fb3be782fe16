"""The command `par-sheet`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import puntobanco as pb
from puntobanco._casino.par_sheet.figures import Par
from puntobanco._casino.par_sheet.workbook import check_can_write
from puntobanco._cli.options import BET_FORMS, AsJson, RuleOptions, bet_of
from puntobanco._cli.output import print_json


def par_sheet(
    game: RuleOptions,
    bets: Annotated[list[str], Argument(help=f"The bets: {BET_FORMS}.")],
    out: Annotated[Path | None, Option(help="The .xlsx workbook to write. By default, the sheet is printed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write the par sheet of some bets."""
    if out:
        check_can_write(out)
    sheet = pb.par_sheet([bet_of(bet) for bet in bets], game.rules())
    if out:
        sheet.save(out)
    if as_json:
        print_json("par-sheet", {"rules": sheet._rules, "bets": [_fields(page) for page in sheet._pages]})
    else:
        print(f"Wrote {str(out)!r}." if out else sheet)


def _fields(page: Par) -> dict[str, object]:
    """Counts are text, since JavaScript would round them."""
    events = [
        {"label": row.label, "combinations": str(row.combinations)}
        | {name: float(getattr(row, name)) for name in ("payout", "probability", "expected_return")}
        for row in page.events
    ]
    figures = {name: float(getattr(page, name)) for name in ("stake", "hit_frequency", "return_to_player")}
    edge = {"house_edge": float(-page.mean), "house_edge_fraction": str(-page.mean), "std": page.sd}
    top = {"top_prize": page.top.label, "break_even": float(page.break_even)}
    bands = [{"coups": coups, "low": low, "high": high} for coups, (low, high) in page.bands.items()]
    return {"name": page.name, "events": events, **figures, **edge, **top, "bands": bands}
