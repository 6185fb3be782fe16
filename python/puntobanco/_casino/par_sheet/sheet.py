"""The par sheet: each bet's events and figures, as a test laboratory asks for them."""

from collections.abc import Iterable
from fractions import Fraction
from html import escape

from puntobanco._game.rules import Rules, RulesLike, as_rules, describe, require_independent_shoes
from puntobanco._odds.catalogue import BetLike, as_bets
from puntobanco._odds.exact import EventRow
from puntobanco._render.grid import Grid
from puntobanco._run.options import PathLike
from puntobanco._support.arguments import file_path
from puntobanco._support.errors import BadValueError
from puntobanco._support.files import write_whole
from puntobanco._support.public import returned
from puntobanco._support.text import counted

from .figures import BAND_NOTE, Par, heading, par_of
from .workbook import check_can_write, workbook

MOST_EVENTS = 10_000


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

        The figures are formulas with their values stored, so they follow a change to any pay. The bands cannot, and
        then say "pays changed". A count of more than fifteen digits is text, which a spreadsheet does not round. The
        file appears only when it is whole.

        Raises:
            ValueError: If the name does not end in .xlsx.
            OSError: If the file cannot be written.
            ImportError: Without the `excel` extra.

        >>> import puntobanco as pb
        >>> pb.par_sheet(["dragon7", "lucky6"]).save("par.xlsx")
        """
        check_can_write(path := file_path("path", path))
        write_whole(path, workbook(self._rules, self._pages))

    def _grids(self) -> list[Grid]:
        return [grid for page in self._pages for grid in page.grids()]

    def __str__(self) -> str:
        return "\n\n".join(["\n".join(heading(self._rules)), *map(Grid.text, self._grids()), BAND_NOTE])

    def _repr_html_(self) -> str:
        tables = "".join(map(Grid.html, self._grids()))
        return f"<div><p>{'<br>'.join(map(escape, heading(self._rules)))}</p>{tables}<p>{BAND_NOTE}</p></div>"

    def __repr__(self) -> str:
        return f"<ParSheet: {counted(len(self._pages), 'bet')} under the rules {describe(self._rules)}>"

    def __reduce__(self) -> tuple[object, ...]:
        return ParSheet, (self._rules, [(page.name, page.stake, list(map(tuple, page.events))) for page in self._pages])


def par_sheet(bets: BetLike | Iterable[BetLike], rules: RulesLike = None) -> ParSheet:
    """The par sheet of one bet or several: what a test laboratory asks for.

    For each bet it has every event with its combinations, probability, odds, pay and return. Then come the hit
    frequency, the return to the player, the house edge, the SD, the size at which the top prize breaks even, and the
    exact band that holds the return 95% of the time, for 10**3 to 10**7 coups.

    Args:
        bets: A `Bet` or its name, or a list of them.
        rules: A `Rules`, a preset's name, or None for Spain's.

    Returns:
        A `ParSheet`, to print or to `save`.

    Raises:
        ValueError: If there is no bet, or one has no exact odds, or has more than 10,000 events; or if the
            rules' shuffle procedure could change the odds or the bands.

    >>> import puntobanco as pb
    >>> pb.par_sheet(["dragon7", "lucky6"], "macau")
    <ParSheet: 2 bets under the rules macau>
    """
    rules, listed, pages = as_rules(rules), as_bets(bets), []
    require_independent_shoes(rules, "A par sheet", "simulate measures the odds that it deals.")
    if not listed:
        raise BadValueError("bets must have at least one bet")
    for bet in listed:
        page = par_of(bet, rules)
        events = len(page.events)
        if events > MOST_EVENTS:
            raise BadValueError(f"bet {bet.name!r} has {events:,} events, and a par sheet takes {MOST_EVENTS:,}")
        pages.append((page.name, page.stake, page.events))
    return ParSheet(rules, pages)
