"""Writing the sheets of an Excel workbook, in such a way that a user's text stays text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from puntobanco._support.text import printable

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

_LONGEST_TEXT = 32_000  # A cell holds 32,767 characters.
_LONGEST_SHEET_NAME = 31
_RESERVED_SHEET_NAME = "History"  # Excel keeps it for itself.
# Excel forbids these signs in a sheet's name, or counts them as two characters; and a quote would end it in a formula.
_NOT_IN_A_SHEET_NAME = re.compile(r"""[][:*?/\\'"\U00010000-\U0010ffff]""")
# Excel reads _x0041_ as the character A. This matches the first underscore of such an escape.
_ESCAPE_START = re.compile("_(?=[xX][0-9a-fA-F]{4}_)")


@dataclass(frozen=True)
class SheetCell:
    """A value, and the name of its style. Text is never taken for a formula: only `formula` is one."""

    value: str | Fraction | float
    style: str
    formula: str | None = None  # The value is then stored as its result.


def add_styles(book: Any) -> dict[str, Any]:
    """Adds our styles to an XlsxWriter workbook, and returns them by name."""
    return {name: book.add_format({"valign": "top"} | style) for name, style in _STYLES.items()}


def sheet_names(titles: Iterable[str], taken: Iterable[str]) -> list[str]:
    """A name that Excel allows for each title. They differ from each other and from `taken`, whatever their case."""
    used = {name.lower() for name in (*taken, _RESERVED_SHEET_NAME)}
    names = []
    for title in titles:
        allowed = _NOT_IN_A_SHEET_NAME.sub(" ", _ESCAPE_START.sub(" ", printable(title)))
        stem = " ".join(allowed.split())[:_LONGEST_SHEET_NAME].strip() or "Bet"
        name = stem
        copy = 1
        while name.lower() in used:
            copy += 1
            name = f"{stem[:24]} ({copy})"
        used.add(name.lower())
        names.append(name)
    return names


class SheetWriter:
    """Writes one XlsxWriter worksheet from the top down."""

    def __init__(self, sheet: Any, styles: dict[str, Any], column_widths: Sequence[int]) -> None:
        self._sheet = sheet
        self._styles = styles
        self.next_row = 1  # counted from 1, as formulas count
        for column, width in enumerate(column_widths):
            sheet.set_column(column, column, width)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)  # one page wide, and as long as it takes
        sheet.hide_gridlines(2)  # on the screen and in print
        sheet.ignore_errors({"number_stored_as_text": "B1:B1048576"})

    def row(self, *cells: SheetCell | None) -> int:
        """Writes the next row, and returns its number. None leaves a cell empty."""
        for column, cell in enumerate(cells):
            if cell is not None:
                self._write(column, cell)
        self.next_row += 1
        return self.next_row - 1

    def header(self, first: str, *others: str) -> None:
        self.row(SheetCell(first, "left head"), *(SheetCell(title, "head") for title in others))

    def line(self, words: str, style: str) -> None:
        self.row(SheetCell(words, style))

    def blank_row(self) -> None:
        self.row()

    def _write(self, column: int, cell: SheetCell) -> None:
        row = self.next_row - 1  # XlsxWriter counts from 0.
        style = self._styles[cell.style]
        value = cell.value if isinstance(cell.value, str) else float(cell.value)
        if cell.formula is not None:
            self._sheet.write_formula(row, column, cell.formula, style, value)
        elif isinstance(value, str):
            self._write_text(row, column, printable(value)[:_LONGEST_TEXT], style)
        else:
            self._sheet.write_number(row, column, value, style)

    def _write_text(self, row: int, column: int, words: str, style: Any) -> None:
        # XlsxWriter takes text that starts with <r> for its own XML, and Excel reads an escape as another character.
        # So such text is broken into runs, which show as one text. XlsxWriter wants at least three.
        if words.startswith("<r>") or _ESCAPE_START.search(words):
            runs = [words[0], words[1], *re.split("(?<=_)(?=x)", words[2:])]
            self._sheet.write_rich_string(row, column, *runs, style)
        else:
            self._sheet.write_string(row, column, words, style)
