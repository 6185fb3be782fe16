"""The commands `par-sheet` and `known-cards`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import puntobanco as pb

from .._game.outcomes import WINNER_NAMES
from .._odds.par import COUPS, Par
from .._odds.workbook import check_can_write
from .options import BET_FORMS, AsJson, RuleOptions, bet_of, numbers
from .output import print_json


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
        print_json("par-sheet", {"rules": sheet.rules, "bets": [_fields(page) for page in sheet._pages]})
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
    bands = [dict(zip(("coups", "low", "high"), (coups, *page.band(coups)), strict=True)) for coups in COUPS]
    return {"name": page.name, "events": events, **figures, **edge, **top, "bands": bands}


def known_cards(
    game: RuleOptions,
    cards: Annotated[
        Any, Option(parser=numbers, metavar="PLACES", help="The places in the deal that are known, such as 1,2,3,4.")
    ] = "1",
    group: Annotated[
        list[str] | None,
        Option("--group", "--groups", help='Cards that look alike, such as "6 7 8 9". May be repeated.'),
    ] = None,
    bet: Annotated[
        list[str] | None, Option(help="A bet on offer. May be repeated. By default, player, banker and tie.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Work out what a glimpse of the next cards is worth."""
    game.warn_if_dealt("cut_card", "last_coup", "burn", "max_coups")
    offered = [bet_of(text) for text in bet or WINNER_NAMES]
    known = pb.known_cards(cards, group or None, offered, game.rules())
    if not as_json:
        print(known)
        return
    figures = {"edge": known.edge, "frequency": known.frequency}
    print_json(
        "known-cards",
        {"rules": known.rules, "cards": known.cards, "bets": [each.name for each in offered]}
        | {name: float(value) for name, value in figures.items()}
        | {f"{name}_fraction": str(value) for name, value in figures.items()}
        | {"table": known.table},
    )
