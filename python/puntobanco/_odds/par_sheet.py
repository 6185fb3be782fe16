"""`par_sheet`, and what it returns."""

from collections.abc import Iterable
from fractions import Fraction
from html import escape

from .._game.rules import Rules, RulesLike, as_rules, describe
from .._running.run import PathLike
from .._support.arguments import file_path
from .._support.display import Grid, counted
from .._support.files import replacing
from .._support.public import public
from .catalogue import BetLike, as_bets
from .exact import EventRow
from .par import BAND_NOTE, Par, heading, par_of
from .workbook import check_can_write, workbook

MOST_EVENTS = 10_000


@public
class ParSheet:
    """Some bets' events and figures, off the top of a shoe. `par_sheet` makes it.

    It prints, shows in a notebook, and saves as a workbook.
    """

    rules: Rules

    def __init__(self, rules: Rules, _pages: Iterable[tuple[str, Fraction, Iterable[Iterable[object]]]]) -> None:
        self.rules = rules
        self._pages = [Par(name, stake, list(map(EventRow._make, rows))) for name, stake, rows in _pages]

    def save(self, path: PathLike) -> None:
        """Writes an .xlsx workbook: a summary with the rules, then a sheet for each bet. It needs the `excel` extra.

        The figures are formulas with their values stored, so they follow a change to any pay. A count of more than
        fifteen digits is text, which a spreadsheet does not round. The file appears only when it is whole.

        Raises:
            ValueError: If the name does not end in .xlsx.
            OSError: If the file cannot be written.
        """
        check_can_write(path := file_path("path", path))
        content = workbook(self.rules, self._pages)
        with replacing(path) as file:
            file.write(content)

    def _grids(self) -> list[Grid]:
        return [grid for page in self._pages for grid in page.grids()]

    def __str__(self) -> str:
        return "\n\n".join(["\n".join(heading(self.rules)), *map(Grid.text, self._grids()), BAND_NOTE])

    def _repr_html_(self) -> str:
        tables = "".join(map(Grid.html, self._grids()))
        return f"<div><p>{'<br>'.join(map(escape, heading(self.rules)))}</p>{tables}<p>{BAND_NOTE}</p></div>"

    def __repr__(self) -> str:
        return f"<ParSheet: {counted(len(self._pages), 'bet')} under the rules {describe(self.rules)}>"

    def __reduce__(self) -> tuple[object, ...]:
        return ParSheet, (self.rules, [(name, stake, list(map(tuple, rows))) for name, stake, rows in self._pages])


def par_sheet(bets: BetLike | Iterable[BetLike], rules: RulesLike = None) -> ParSheet:
    """The par sheet of one bet or several: what a test laboratory asks for.

    For each bet it has every event with its combinations, probability, odds, pay and return. Then come the hit
    frequency, the return to the player, the house edge, the SD, the size at which the top prize breaks even, and the
    band that holds the return 95% of the time, for 10**3 to 10**7 coups.

    Raises:
        ValueError: If there is no bet, or one has no exact odds, or has more than 10,000 events.

    >>> import puntobanco as pb
    >>> sheet = pb.par_sheet(["dragon7", "lucky6"], "macau")
    >>> sheet
    <ParSheet: 2 bets under the rules macau>
    >>> sheet.save("par.xlsx")
    """
    rules, listed, pages = as_rules(rules), as_bets(bets), []
    if not listed:
        raise ValueError("bets must have at least one bet")
    for bet in listed:
        if (events := len((page := par_of(bet, rules)).events)) > MOST_EVENTS:
            raise ValueError(f"bet {bet.name!r} has {events:,} events, and a par sheet takes {MOST_EVENTS:,}")
        pages.append(page)
    return ParSheet(rules, pages)
