"""`par_sheet`, and the `ParSheet` that it returns."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from puntobanco._game.rules import Rules, RulesLike, as_rules, describe, require_independent_shoes
from puntobanco._odds.catalogue import BetLike, as_bets
from puntobanco._odds.paytable import EventRow
from puntobanco._render.document import Document
from puntobanco._render.documented import Documented
from puntobanco._run.options import PathLike
from puntobanco._support.arguments import file_path
from puntobanco._support.errors import BadValueError
from puntobanco._support.files import write_whole
from puntobanco._support.public import returned
from puntobanco._support.text import counted

from .document import par_sheet_document
from .figures import BetFigures, figures_of
from .workbook import check_can_write, workbook

_MOST_EVENTS = 10_000

# A bet in built-in types, as a pickle holds it: its name, the units staked, and the fields of each event.
# A pickle holds a bet's name, its units staked and its events, and then a sentence for each game of multipliers.
_StoredBet: TypeAlias = tuple[Any, ...]


@returned
class ParSheet(Documented):
    """Some bets' events and figures, off the top of a shoe. `par_sheet` makes it.

    It prints, shows in a notebook, and saves as a workbook. `to_pandas()` has a row for each event of each `bet`.

    >>> import puntobanco as pb
    >>> "house edge 14.3596%" in str(pb.par_sheet("tie"))
    True
    """

    def __init__(self, rules: Rules, _bets: Iterable[_StoredBet]) -> None:
        self._rules = rules
        self._bets = [_restored(bet) for bet in _bets]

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
        path = file_path("path", path)
        check_can_write(path)
        write_whole(path, workbook(self._rules, self._bets))

    def _document(self) -> Document:
        return par_sheet_document(self._rules, self._bets)

    def __repr__(self) -> str:
        return f"<ParSheet: {counted(len(self._bets), 'bet')} under the rules {describe(self._rules)}>"

    def __reduce__(self) -> tuple[object, ...]:
        return ParSheet, (self._rules, [_stored(bet) for bet in self._bets])


def _stored(bet: BetFigures) -> _StoredBet:
    return bet.name, bet.units_staked, [tuple(event) for event in bet.events], *bet.games


def _restored(bet: _StoredBet) -> BetFigures:
    name, units_staked, events, *games = bet
    return BetFigures(name, units_staked, [EventRow(*event) for event in events], games)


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
    rules = as_rules(rules)
    chosen = as_bets(bets)
    require_independent_shoes(rules, "A par sheet", "simulate measures the odds that it deals.")
    if not chosen:
        raise BadValueError("bets must have at least one bet", argument="bets")
    stored = []
    for bet in chosen:
        figures = figures_of(bet, rules)
        if len(figures.events) > _MOST_EVENTS:
            raise BadValueError(
                f"bet {bet.name!r} has {len(figures.events):,} events, and a par sheet takes {_MOST_EVENTS:,}",
                argument="bets",
            )
        stored.append(_stored(figures))
    return ParSheet(rules, stored)
