"""`par_sheet`, and the `ParSheet` that it returns."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from puntobanco._game.rules import Rules, RulesLike, as_rules, describe, require_independent_shoes
from puntobanco._odds.catalogue import BetLike, as_bets
from puntobanco._odds.paytable import EventRow
from puntobanco._render.document import Document
from puntobanco._render.documented import Documented
from puntobanco._run.options import PathLike
from puntobanco._support.errors import BadValueError
from puntobanco._support.files import file_path, write_whole
from puntobanco._support.public import returned
from puntobanco._support.text import counted

from .document import par_sheet_document
from .figures import BetFigures, figures_of
from .workbook import check_can_write, workbook

_MAX_EVENTS = 10_000

# A bet in built-in types, as a pickle holds it: its name, the units staked, and the fields of each event.
# A pickle holds a bet's name, its units staked and its events, and then a sentence for each game of multipliers.
_StoredBet: TypeAlias = tuple[Any, ...]


@returned
class ParSheet(Documented):
    """The par sheet of one or more bets, for the first coup of a full shoe. `par_sheet` returns it.

    You can print it, show it in a notebook, or `save` it as an Excel workbook. `to_pandas()` gives a row for each event
    of each `bet`.

    >>> import puntobanco as pb
    >>> "house edge 14.3596%" in str(pb.par_sheet("tie"))
    True
    """

    def __init__(self, rules: Rules, _bets: Iterable[_StoredBet]) -> None:
        self._rules = rules
        self._bets = [_restored(bet) for bet in _bets]

    def save(self, path: PathLike) -> None:
        """Writes an Excel workbook to `path`, with a summary that includes the rules, and then a sheet for each bet.

        The figures are formulas, so they are recalculated if you change a payout in the spreadsheet. The 95% bands
        cannot be recalculated, and then read "pays changed". A count of more than fifteen digits is stored as text,
        because a spreadsheet would round it. The file appears only once it is complete.

        Raises:
            ValueError: If the name does not end in .xlsx.
            OSError: If the file cannot be written.
            ImportError: If the `excel` extra is not installed.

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
    """Makes the par sheet of one or more bets: the table of events and figures that a test laboratory asks for.

    It lists each bet's events, with their combinations, probability, odds, payout and return. It then gives the hit
    frequency, the return to player (RTP), the house edge, the standard deviation, and the top prize at which the bet
    breaks even. Last come the exact bands that contain the actual RTP 95% of the time, over 10**3 to 10**7 coups.

    Args:
        bets: A `Bet` or its name, or a list of them.
        rules: A `Rules`, a preset's name, or None for the default (Spanish) rules.

    Returns:
        A `ParSheet`, which you can print or `save`.

    Raises:
        ValueError: If there is no bet, a bet has no exact odds or more than 10,000 events, or the rules' shuffle
            procedure could change the odds or the bands.

    >>> import puntobanco as pb
    >>> pb.par_sheet(["dragon7", "lucky6"], "macau")
    <ParSheet: 2 bets under the rules macau>
    """
    rules = as_rules(rules)
    chosen = as_bets(bets)
    require_independent_shoes(rules, "A par sheet", "Use simulate to measure the odds under that procedure.")
    if not chosen:
        raise BadValueError("bets must have at least one bet", argument="bets")
    stored = []
    for bet in chosen:
        figures = figures_of(bet, rules)
        if len(figures.events) > _MAX_EVENTS:
            raise BadValueError(
                f"bet {bet.name!r} has {len(figures.events):,} events, and a par sheet's maximum is {_MAX_EVENTS:,}",
                argument="bets",
            )
        stored.append(_stored(figures))
    return ParSheet(rules, stored)
