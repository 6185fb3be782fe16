"""A par sheet as an Excel workbook, in which every figure is a formula with its value stored."""

import io
import math
import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from puntobanco._game.rules import Rules, as_fields, in_words
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.files import check_writable
from puntobanco._support.text import printable
from puntobanco._version import __version__

from .figures import BAND_NOTE, Par, heading

_STYLES: dict[str, dict[str, Any]] = {
    "text": {},
    "label": {"text_wrap": True},
    "title": {"bold": True, "font_size": 14},
    "note": {"italic": True, "font_color": "#595959"},
    "left head": {"bold": True, "bottom": 1, "bg_color": "#E7E6E6"},
    "head": {"bold": True, "bottom": 1, "bg_color": "#E7E6E6", "align": "right"},
    "right": {"align": "right"},
    "count": {"num_format": "0", "align": "right"},
    "coups": {"num_format": "#,##0", "align": "left"},
    "probability": {"num_format": "0.000000000000"},
    "odds": {"num_format": "#,##0.00", "align": "right"},
    "pay": {"font_color": "#0000FF", "bg_color": "#FFF9E5"},
    "return": {"num_format": "0.00000000"},
    "percent": {"num_format": "0.0000%"},
    "figure": {"num_format": "#,##0.0000"},
}
_ESCAPE = re.compile("_(?=[xX][0-9a-fA-F]{4}_)")  # the start of what Excel reads as another character
_FIGURES = ("Hit frequency", "Return to player", "House edge", "SD", "Top prize breaks even at")
_Figure = tuple[str, Fraction | float, str]  # a cell, its value and its style


def check_can_write(path: Path) -> None:
    """So that a long sum does not end in an error that was there to be seen at its start."""
    if path.suffix.lower() != ".xlsx":
        raise BadValueError(f"a par sheet is saved as a workbook, so its name must end in .xlsx, not {str(path)!r}")
    check_writable(path)
    _xlsxwriter()


def _xlsxwriter() -> Any:
    return require("xlsxwriter", "excel", "a par sheet's workbook")


def workbook(rules: Rules, pages: Sequence[Par]) -> bytes:
    content = io.BytesIO()
    book = _xlsxwriter().Workbook(content, {"in_memory": True})
    book.set_properties({"title": "Par sheet", "comments": f"puntobanco {__version__}"})
    styles = {name: book.add_format({"valign": "top"} | style) for name, style in _STYLES.items()}
    summary = _Sheet(book.add_worksheet("Summary"), styles, "Par sheet", rules, [44, 16, 16, 16, 16, 26])
    summary.header("Bet", *_FIGURES)
    for page, name in zip(pages, _sheet_names(pages), strict=True):
        figures = _write(page, _Sheet(book.add_worksheet(name), styles, page.name, rules, [52, 21, 18, 22, 14, 16]))
        summary.row((page.name, "label"), *((f"='{name}'!{cell}", value, style) for cell, value, style in figures))
    summary.row()
    for line in in_words(rules):
        summary.row((line, "text"))
    summary.row()
    summary.header("Rule", "Value")
    for field in as_fields(rules):
        value = getattr(rules, field)
        summary.row((field, "text"), (value if isinstance(value, int | float) else str(value), "right"))
    book.close()
    return content.getvalue()


def _sheet_names(pages: Sequence[Par]) -> list[str]:
    """Excel's are distinct whatever their case, have at most 31 units of UTF-16, and lack some signs.

    A name that has _x0041_ is read as if it had A, and then no formula finds its sheet.
    """
    names = ["Summary", "History"]
    for page in pages:
        plain = re.sub(r"""[][:*?/\\'"\U00010000-\U0010ffff]""", " ", _ESCAPE.sub(" ", printable(page.name)))
        name = stem = " ".join(plain.split())[:31].strip() or "Bet"
        copy = 1
        while name.lower() in map(str.lower, names):
            name = f"{stem[:24]} ({(copy := copy + 1)})"
        names.append(name)
    return names[2:]


class _Sheet:
    """Is written from the top down. A cell is (value, style), or (formula, value, style): text is never a formula."""

    def __init__(self, sheet: Any, styles: dict[str, Any], title: str, rules: Rules, widths: Sequence[int]) -> None:
        self._sheet, self._styles, self.next = sheet, styles, 1
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.hide_gridlines(2)
        sheet.ignore_errors({"number_stored_as_text": "B1:B1048576"})
        self.row((title, "title"))
        for line in heading(rules):
            self.row((line, "note"))
        self.row()

    def header(self, first: str, *others: str) -> None:
        self.row((first, "left head"), *((title, "head") for title in others))

    def row(self, *cells: tuple[Any, ...] | None) -> int:
        """Returns the row's number, as formulas have it."""
        for column, cell in enumerate(cells):
            if cell:
                *formula, value, style = cell
                self._cell(column, formula, value if isinstance(value, str) else float(value), self._styles[style])
        self.next += 1
        return self.next - 1

    def _cell(self, column: int, formula: list[str], value: str | float, style: Any) -> None:
        place = self.next - 1, column
        if formula:
            self._sheet.write_formula(*place, *formula, style, value)
        elif not isinstance(value, str):
            self._sheet.write_number(*place, value, style)
        else:
            words = printable(value)[:32_000]
            # XlsxWriter takes text that starts with <r> for its own XML, and Excel takes _x0041_ for A.
            # Both are broken up into runs, which show as one text.
            if words.startswith("<r>") or _ESCAPE.search(words):
                runs = [words[0], words[1], *re.split("(?<=_)(?=x)", words[2:])]
                self._sheet.write_rich_string(*place, *runs, style)
            else:
                self._sheet.write_string(*place, words, style)


def _count(combinations: int) -> tuple[int | str, str]:
    return combinations if combinations < 10**15 else str(combinations), "count"


def _write(page: Par, sheet: _Sheet) -> list[_Figure]:
    sheet.header("Event", "Combinations", "Probability", "Odds, 1 in", "Pays, to 1", "Return")
    first, total = sheet.next, sheet.next + len(page.events)
    chances, pays, returns = (f"${column}${first}:${column}${total - 1}" for column in "CEF")
    for n, event in enumerate(page.events, first):
        sheet.row(
            (event.label, "label"),
            _count(event.combinations),
            (f"=VALUE(B{n})/VALUE($B${total})", event.probability, "probability"),
            (f'=IF(C{n}>0,1/C{n},"never")', 1 / event.probability if event.combinations else "never", "odds"),
            (event.payout, "pay"),
            (f"=C{n}*E{n}", event.expected_return, "return"),
        )
    everything = _count(sum(event.combinations for event in page.events))
    sums = (f"=SUM({chances})", 1, "probability"), None, None, (f"=SUM({returns})", page.mean, "return")
    sheet.row(("Total", "text"), everything, *sums)
    sheet.row()

    sheet.header("Figure", "Value")
    mean, top = f"$F${total}", first + page.events.index(page.top)
    stake = f"$B${sheet.row(('Units staked', 'text'), (page.stake, 'right'))}"
    formulas: list[_Figure] = [
        (f'=SUMIF({pays},">0",{chances})', page.hit_frequency, "percent"),
        (f"=1+{mean}/{stake}", page.return_to_player, "percent"),
        (f"=-{mean}", -page.mean, "percent"),
        (f"=SQRT(SUMPRODUCT({chances},({pays}-{mean})^2))", page.sd, "figure"),
        (f"=E{top}-{mean}/C{top}", page.break_even, "figure"),
    ]
    notes = "", "of all that is staked", "of one unit", "in units, for one coup", f"to 1, on: {page.top.label}"
    figures = [
        (f"$B${sheet.row((title, 'text'), cell, (f' {note}', 'note') if note else None)}", *cell[1:])
        for title, cell, note in zip(_FIGURES, formulas, notes, strict=True)
    ]
    sheet.row()

    _write_bands(page, sheet, first, top)
    sheet.row()
    sheet.row((BAND_NOTE, "note"))
    sheet.row(("Change a pay, in blue, and every figure follows but the bands, which need a new par sheet.", "note"))
    sheet.row(("Counts above fifteen digits are text.", "note"))
    return figures


def _write_bands(page: Par, sheet: _Sheet, first: int, top: int) -> None:
    """No formula gives a quantile. So the bands are shown only while a weighted sum of the pays is as it was."""
    pays = f"$E${first}:$E${first + len(page.events) - 1}"
    weighted = [float(event.payout) * math.sqrt(row) for row, event in enumerate(page.events, first)]
    tolerance = 1e-12 * math.fsum(map(abs, weighted))
    are_as_saved = f"ABS(SUMPRODUCT({pays},SQRT(ROW({pays})))-({math.fsum(weighted):.15G}))<={tolerance:.3G}"
    sheet.header("Coups", "Return at 95%, from", "to", "Top prizes expected")
    for coups, band in page.bands.items():
        ends = ((f'=IF({are_as_saved},{end:.15G},"pays changed")', end, "percent") for end in band)
        sheet.row((coups, "coups"), *ends, (f"=A{sheet.next}*$C${top}", coups * page.top.probability, "odds"))
