"""A par sheet as an Excel workbook, in which every figure is a formula with its value stored."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from puntobanco._game.rules import Rules, as_fields
from puntobanco._game.rules_in_words import in_words
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.files import check_writable
from puntobanco._version import __version__

from .document import BAND_NOTE, heading, notes_on
from .figures import BetFigures
from .worksheet import SheetCell, SheetWriter, add_styles, sheet_names

_SUMMARY = "Summary"
_SUMMARY_WIDTHS = (44, 16, 16, 16, 16, 26)
_BET_WIDTHS = (52, 21, 18, 22, 14, 16)
_FIGURE_TITLES = ("Hit frequency", "Return to player", "House edge", "SD", "Top prize breaks even at")
_MAX_EXACT_COUNT = 10**15 - 1  # A spreadsheet keeps fifteen digits of a number.
_NOTES = (
    BAND_NOTE,
    "Change a pay, in blue, and every figure follows but the bands, which need a new par sheet.",
    "Counts above fifteen digits are text.",
)


def check_can_write(path: Path) -> None:
    """Refuses a path or an installation that cannot take a workbook. Call it before any long sum."""
    if path.suffix.lower() != ".xlsx":
        raise BadValueError(
            f"a par sheet is saved as a workbook, so its name must end in .xlsx, not {str(path)!r}", argument="path"
        )
    check_writable(path)
    _xlsxwriter()


def _xlsxwriter() -> Any:
    return require("xlsxwriter", "excel", "a par sheet's workbook")


def workbook(rules: Rules, bets: Sequence[BetFigures]) -> bytes:
    """The .xlsx file: a summary, and then a sheet for each bet."""
    content = io.BytesIO()
    book = _xlsxwriter().Workbook(content, {"in_memory": True})
    book.set_properties({"title": "Par sheet", "comments": f"puntobanco {__version__}"})
    styles = add_styles(book)

    summary = SheetWriter(book.add_worksheet(_SUMMARY), styles, _SUMMARY_WIDTHS)
    _write_heading(summary, "Par sheet", rules)
    summary.header("Bet", *_FIGURE_TITLES)
    names = sheet_names([bet.name for bet in bets], taken=[_SUMMARY])
    for bet, name in zip(bets, names, strict=True):
        sheet = SheetWriter(book.add_worksheet(name), styles, _BET_WIDTHS)
        _write_heading(sheet, bet.name, rules, notes_on(bet))
        figures = _write_bet(sheet, bet)
        links = [replace(cell, formula=f"='{name}'!{address}") for address, cell in figures.items()]
        summary.row(SheetCell(bet.name, "label"), *links)
    summary.blank_row()
    _write_rules(summary, rules)

    book.close()
    return content.getvalue()


def _write_heading(sheet: SheetWriter, title: str, rules: Rules, notes: Sequence[str] = ()) -> None:
    sheet.line(title, "title")
    for line in [*heading(rules), *notes]:
        sheet.line(line, "note")
    sheet.blank_row()


def _write_rules(sheet: SheetWriter, rules: Rules) -> None:
    for line in in_words(rules):
        sheet.line(line, "text")
    sheet.blank_row()
    sheet.header("Rule", "Value")
    for field in as_fields(rules):
        value = getattr(rules, field)
        if not isinstance(value, int | float):
            value = str(value)
        sheet.row(SheetCell(field, "text"), SheetCell(value, "right"))


@dataclass(frozen=True)
class _PaytableRows:
    """Where a bet's paytable lies on its sheet.

    Its columns are A for the event, B for the combinations, C for the probability, D for the odds, E for the pay and
    F for the return.
    """

    first: int
    top_prize: int
    total: int  # It comes straight after the last event.

    def events_in(self, column: str) -> str:
        return f"${column}${self.first}:${column}${self.total - 1}"


def _write_bet(sheet: SheetWriter, bet: BetFigures) -> dict[str, SheetCell]:
    """Returns the figures that the summary shows, by their addresses."""
    rows = _write_paytable(sheet, bet)
    sheet.blank_row()
    figures = _write_figures(sheet, bet, rows)
    sheet.blank_row()
    _write_bands(sheet, bet, rows)
    sheet.blank_row()
    for note in _NOTES:
        sheet.line(note, "note")
    return figures


def _write_paytable(sheet: SheetWriter, bet: BetFigures) -> _PaytableRows:
    sheet.header("Event", "Combinations", "Probability", "Odds, 1 in", "Pays, to 1", "Return")
    first = sheet.next_row
    rows = _PaytableRows(first, top_prize=first + bet.events.index(bet.top_prize), total=first + len(bet.events))
    for row, event in enumerate(bet.events, first):
        odds = 1 / event.probability if event.combinations else "never"
        sheet.row(
            SheetCell(event.label, "label"),
            _count_cell(event.combinations),
            SheetCell(event.probability, "probability", f"=VALUE(B{row})/VALUE($B${rows.total})"),
            SheetCell(odds, "odds", f'=IF(C{row}>0,1/C{row},"never")'),
            SheetCell(event.payout, "pay"),
            SheetCell(event.expected_return, "return", f"=C{row}*E{row}"),
        )
    sheet.row(
        SheetCell("Total", "text"),
        _count_cell(sum(event.combinations for event in bet.events)),
        SheetCell(1, "probability", f"=SUM({rows.events_in('C')})"),
        None,
        None,
        SheetCell(-bet.house_edge, "return", f"=SUM({rows.events_in('F')})"),
    )
    return rows


def _count_cell(combinations: int) -> SheetCell:
    return SheetCell(combinations if combinations <= _MAX_EXACT_COUNT else str(combinations), "count")


def _write_figures(sheet: SheetWriter, bet: BetFigures, rows: _PaytableRows) -> dict[str, SheetCell]:
    """Returns the figures of _FIGURE_TITLES, by their addresses."""
    sheet.header("Figure", "Value")
    stake_row = sheet.row(SheetCell("Units staked", "text"), SheetCell(bet.units_staked, "right"))
    chances = rows.events_in("C")
    pays = rows.events_in("E")
    mean = f"$F${rows.total}"
    figures_with_notes = [
        (SheetCell(bet.hit_frequency, "percent", f'=SUMIF({pays},">0",{chances})'), ""),
        (SheetCell(bet.return_to_player, "percent", f"=1+{mean}/$B${stake_row}"), "of all that is staked"),
        (SheetCell(bet.house_edge, "percent", f"=-{mean}"), "of one unit"),
        (SheetCell(bet.sd, "figure", f"=SQRT(SUMPRODUCT({chances},({pays}-{mean})^2))"), "in units, for one coup"),
        (
            SheetCell(bet.break_even, "figure", f"=E{rows.top_prize}-{mean}/C{rows.top_prize}"),
            f"to 1, on: {bet.top_prize.label}",
        ),
    ]
    by_address = {}
    for title, (figure, note) in zip(_FIGURE_TITLES, figures_with_notes, strict=True):
        row = sheet.row(SheetCell(title, "text"), figure, SheetCell(f" {note}", "note") if note else None)
        by_address[f"$B${row}"] = figure
    return by_address


def _write_bands(sheet: SheetWriter, bet: BetFigures, rows: _PaytableRows) -> None:
    """No formula gives a quantile, so the bands are shown only while the pays are as they were saved."""
    unchanged = _pays_are_unchanged(bet, rows)

    def end_cell(end: float) -> SheetCell:
        return SheetCell(end, "percent", f'=IF({unchanged},{end:.15G},"pays changed")')

    sheet.header("Coups", "Return at 95%, from", "to", "Top prizes expected")
    for band in bet.bands:
        top_prizes = SheetCell(band.top_prizes, "odds", f"=A{sheet.next_row}*$C${rows.top_prize}")
        sheet.row(SheetCell(band.coups, "coups"), end_cell(band.low), end_cell(band.high), top_prizes)


def _pays_are_unchanged(bet: BetFigures, rows: _PaytableRows) -> str:
    """A condition for a formula. It tests a checksum: the sum of each pay times the square root of its row."""
    pays = rows.events_in("E")
    weighted = [float(event.payout) * math.sqrt(row) for row, event in enumerate(bet.events, rows.first)]
    tolerance = 1e-12 * math.fsum(map(abs, weighted))
    return f"ABS(SUMPRODUCT({pays},SQRT(ROW({pays})))-({math.fsum(weighted):.15G}))<={tolerance:.3G}"
