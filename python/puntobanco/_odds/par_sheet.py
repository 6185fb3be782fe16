"""The par sheet: each bet's events and figures, as a test laboratory asks for them.

It prints, and saves as an Excel workbook in which every figure is a formula with its value stored.
"""

import io
import math
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from .._game.rules import Rules, RulesLike, as_fields, as_rules, describe, in_words
from .._running.run import PathLike
from .._support.arguments import file_path
from .._support.display import Grid, counted, printable
from .._support.extras import require
from .._support.files import check_writable, write_whole
from .._support.public import returned
from .._version import __version__
from .bet import Bet, parts_of
from .catalogue import BetLike, as_bets
from .exact import EventRow, exact_under, off_the_top

COUPS = tuple(10**power for power in range(3, 8))
Z = 1.959963984540054  # standard deviations either side that hold 95% of a normal distribution
BAND_NOTE = "The band is the normal approximation. It is rough until the top prize is expected some ten times."
MOST_EVENTS = 10_000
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
_FIGURES = ("Hit frequency", "Return to player", "House edge", "SD", "Top prize breaks even at")
_Figure = tuple[str, Fraction | float, str]  # a cell, its value and its style


class Par(NamedTuple):
    """One bet's page."""

    name: str
    stake: Fraction  # 1, but for a sum or a multiple
    events: list[EventRow]

    @property
    def mean(self) -> Fraction:
        return sum((row.expected_return for row in self.events), Fraction())

    @property
    def hit_frequency(self) -> Fraction:
        return sum((row.probability for row in self.events if row.payout > 0), Fraction())

    @property
    def return_to_player(self) -> Fraction:
        return 1 + self.mean / self.stake

    @property
    def sd(self) -> float:
        return math.sqrt(sum(row.payout * row.expected_return for row in self.events) - self.mean**2)

    @property
    def top(self) -> EventRow:
        """The best-paid event that can occur."""
        return max((row for row in self.events if row.combinations), key=lambda row: row.payout)

    @property
    def break_even(self) -> Fraction:
        """The odds on the top prize at which the bet has no edge."""
        return self.top.payout - self.mean / self.top.probability

    def band(self, coups: int) -> tuple[float, float]:
        """Of the return to the player. It stops at what losing every time would return."""
        middle, half = float(self.return_to_player), Z * self.sd / math.sqrt(coups) / self.stake
        return max(middle - half, float(1 + min(row.payout for row in self.events) / self.stake)), middle + half

    def grids(self) -> Iterable[Grid]:
        rows = [
            [
                row.label,
                f"{row.combinations:,}",
                f"{float(row.probability):.10f}",
                f"{float(1 / row.probability):,.2f}" if row.combinations else "never",
                f"{float(row.payout):,.12g}",
                f"{float(row.expected_return):+.8f}",
            ]
            for row in self.events
        ]
        total = f"{sum(row.combinations for row in self.events):,}"
        rows.append(["Total", total, f"{1:.10f}", "", "", f"{float(self.mean):+.8f}"])
        yield Grid([self.name], ["Event", "Combinations", "Probability", "Odds, 1 in", "Pays", "Return"], rows)
        staked = f" of {float(self.stake):g} units staked" * (self.stake != 1)
        caption = [
            f"Hit frequency {float(self.hit_frequency):.4%}, return to player {float(self.return_to_player):.4%}"
            f"{staked}, house edge {float(-self.mean):.4%}{' of a unit' * bool(staked)}, SD {self.sd:.4f}.",
            f"The top prize, {self.top.label}, breaks even at {float(self.break_even):,.4f} to 1.",
        ]
        bands = [
            [f"{n:,}", *(f"{end:.2%}" for end in self.band(n)), f"{float(n * self.top.probability):,.2f}"]
            for n in COUPS
        ]
        yield Grid(caption, ["Coups", "Return at 95%, from", "to", "Top prizes"], bands)


def par_of(bet: Bet, rules: Rules) -> Par:
    return Par(bet.name, Fraction(sum(abs(stake) for stake, _ in parts_of(bet)) or 1), off_the_top(rules).events(bet))


def _heading(rules: Rules) -> list[str]:
    return [
        f"Par sheet by puntobanco {__version__}. {exact_under(rules)}",
        f"Combinations are ordered draws of six cards from a full shoe of {52 * rules.decks}.",
    ]


@returned
class ParSheet:
    """Some bets' events and figures, off the top of a shoe. `par_sheet` makes it.

    It prints, shows in a notebook, and saves as a workbook.

    >>> import puntobanco as pb
    >>> "house edge 14.3596%" in str(pb.par_sheet("tie"))
    True
    """

    def __init__(self, rules: Rules, _pages: Iterable[tuple[str, Fraction, Iterable[Iterable[object]]]]) -> None:
        self._rules = rules
        self._pages = [Par(name, stake, list(map(EventRow._make, rows))) for name, stake, rows in _pages]

    def save(self, path: PathLike) -> None:
        """Writes an .xlsx workbook to `path`: a summary with the rules, then a sheet for each bet.

        The figures are formulas with their values stored, so they follow a change to any pay. A count of more than
        fifteen digits is text, which a spreadsheet does not round. The file appears only when it is whole.

        Raises:
            ValueError: If the name does not end in .xlsx.
            OSError: If the file cannot be written.
            ImportError: Without the `excel` extra.

        >>> import puntobanco as pb
        >>> pb.par_sheet(["dragon7", "lucky6"]).save("par.xlsx")
        """
        check_can_write(path := file_path("path", path))
        write_whole(path, _workbook(self._rules, self._pages))

    def _grids(self) -> list[Grid]:
        return [grid for page in self._pages for grid in page.grids()]

    def __str__(self) -> str:
        return "\n\n".join(["\n".join(_heading(self._rules)), *map(Grid.text, self._grids()), BAND_NOTE])

    def _repr_html_(self) -> str:
        tables = "".join(map(Grid.html, self._grids()))
        return f"<div><p>{'<br>'.join(map(escape, _heading(self._rules)))}</p>{tables}<p>{BAND_NOTE}</p></div>"

    def __repr__(self) -> str:
        return f"<ParSheet: {counted(len(self._pages), 'bet')} under the rules {describe(self._rules)}>"

    def __reduce__(self) -> tuple[object, ...]:
        return ParSheet, (self._rules, [(name, stake, list(map(tuple, rows))) for name, stake, rows in self._pages])


def par_sheet(bets: BetLike | Iterable[BetLike], rules: RulesLike = None) -> ParSheet:
    """The par sheet of one bet or several: what a test laboratory asks for.

    For each bet it has every event with its combinations, probability, odds, pay and return. Then come the hit
    frequency, the return to the player, the house edge, the SD, the size at which the top prize breaks even, and the
    band that holds the return 95% of the time, for 10**3 to 10**7 coups.

    Args:
        bets: A `Bet` or its name, or a list of them.
        rules: A `Rules`, a preset's name, or None for Spain's.

    Returns:
        A `ParSheet`, to print or to `save`.

    Raises:
        ValueError: If there is no bet, or one has no exact odds, or has more than 10,000 events.

    >>> import puntobanco as pb
    >>> pb.par_sheet(["dragon7", "lucky6"], "macau")
    <ParSheet: 2 bets under the rules macau>
    """
    rules, listed, pages = as_rules(rules), as_bets(bets), []
    if not listed:
        raise ValueError("bets must have at least one bet")
    for bet in listed:
        if (events := len((page := par_of(bet, rules)).events)) > MOST_EVENTS:
            raise ValueError(f"bet {bet.name!r} has {events:,} events, and a par sheet takes {MOST_EVENTS:,}")
        pages.append(page)
    return ParSheet(rules, pages)


def check_can_write(path: Path) -> None:
    """So that a long sum does not end in an error that was there to be seen at its start."""
    if path.suffix.lower() != ".xlsx":
        raise ValueError(f"a par sheet is saved as a workbook, so its name must end in .xlsx, not {str(path)!r}")
    check_writable(path)
    _xlsxwriter()


def _xlsxwriter() -> Any:
    return require("xlsxwriter", "excel", "a par sheet's workbook")


def _workbook(rules: Rules, pages: Sequence[Par]) -> bytes:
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
    """Excel's are distinct whatever their case, have at most 31 units of UTF-16, and lack some signs."""
    names = ["Summary", "History"]
    for page in pages:
        plain = re.sub(r"""[][:*?/\\'"\U00010000-\U0010ffff]""", " ", printable(page.name))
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
        for line in _heading(rules):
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
        elif (words := printable(value)[:32_000]).startswith("<r>"):  # which XlsxWriter would take for its own XML
            self._sheet.write_rich_string(*place, words[0], words[1], words[2:], style)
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

    sheet.header("Coups", "Return at 95%, from", "to", "Top prizes expected")
    middle, sd = figures[1][0], figures[3][0]
    for coups in COUPS:
        half, (low, high) = f"{Z}*{sd}/SQRT(A{sheet.next})/{stake}", page.band(coups)
        sheet.row(
            (coups, "coups"),
            (f"=MAX({middle}-{half},1+MIN({pays})/{stake})", low, "percent"),
            (f"={middle}+{half}", high, "percent"),
            (f"=A{sheet.next}*$C${top}", coups * page.top.probability, "odds"),
        )
    sheet.row()
    sheet.row((BAND_NOTE, "note"))
    sheet.row(("Change a pay, in blue, and every figure follows. Counts above fifteen digits are text.", "note"))
    return figures
