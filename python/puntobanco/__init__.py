"""A fast, exact baccarat engine: Punto y Banca as Spanish casinos deal it.

>>> import puntobanco as pb
>>> pb.simulate(shoes=1000, seed=1).coups
81849

Everything public is named here, or in `bets`, `systems` and `reference`. The rest is private.
"""

import importlib as _importlib
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ._version import __version__ as __version__

# Each name is imported when it is first used, so a program pays only for the parts that it needs.
_HOMES = {
    "_betting.backtest": "backtest",
    "_betting.streaks": "Streaks streaks",
    "_betting.trials": "Replay Trials",
    "_counting.count": "count",
    "_counting.study": "Columns CountStudy",
    "_counting.perfect": "PerfectPlay perfect_play",
    "_counting.play": "Play",
    "_counting.report": "Report report",
    "_counting.tags": "Tags best_tags",
    "_dealing.deal": "coup deal play shuffle",
    "_dealing.stream": "Stream stream",
    "_embedding": "get_cmake_dir get_include",
    "_game.cards": "Rank Suit",
    "_game.coups": "Coup Coups",
    "_game.outcomes": "Winner",
    "_game.rules": "Rules",
    "_odds.bet": "Bet",
    "_odds.exact": "Odds PaytableRow exact",
    "_odds.expectation": "expectation",
    "_records.audit": "Audit audit",
    "_records.fairness": "AuditTest",
    "_records.read": "read",
    "_records.records": "Records",
    "_records.violations": "Violation",
    "_roads.roads": "Cell Roads roads",
    "_running.run": "engines",
    "_simulation.result": "Result ShoeRange",
    "_simulation.simulate": "simulate",
    "_support.estimate": "Estimate",
    "_table.table": "Round Table",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
_MODULES = ("bets", "reference", "systems")

if _TYPE_CHECKING:
    from . import bets as bets
    from . import reference as reference
    from . import systems as systems
    from ._betting.backtest import backtest as backtest
    from ._betting.streaks import Streaks as Streaks
    from ._betting.streaks import streaks as streaks
    from ._betting.trials import Replay as Replay
    from ._betting.trials import Trials as Trials
    from ._counting.count import count as count
    from ._counting.perfect import PerfectPlay as PerfectPlay
    from ._counting.perfect import perfect_play as perfect_play
    from ._counting.play import Play as Play
    from ._counting.report import Report as Report
    from ._counting.report import report as report
    from ._counting.study import Columns as Columns
    from ._counting.study import CountStudy as CountStudy
    from ._counting.tags import Tags as Tags
    from ._counting.tags import best_tags as best_tags
    from ._dealing.deal import coup as coup
    from ._dealing.deal import deal as deal
    from ._dealing.deal import play as play
    from ._dealing.deal import shuffle as shuffle
    from ._dealing.stream import Stream as Stream
    from ._dealing.stream import stream as stream
    from ._embedding import get_cmake_dir as get_cmake_dir
    from ._embedding import get_include as get_include
    from ._game.cards import Rank as Rank
    from ._game.cards import Suit as Suit
    from ._game.coups import Coup as Coup
    from ._game.coups import Coups as Coups
    from ._game.outcomes import Winner as Winner
    from ._game.rules import Rules as Rules
    from ._odds.bet import Bet as Bet
    from ._odds.exact import Odds as Odds
    from ._odds.exact import PaytableRow as PaytableRow
    from ._odds.exact import exact as exact
    from ._odds.expectation import expectation as expectation
    from ._records.audit import Audit as Audit
    from ._records.audit import audit as audit
    from ._records.fairness import AuditTest as AuditTest
    from ._records.read import read as read
    from ._records.records import Records as Records
    from ._records.violations import Violation as Violation
    from ._roads.roads import Cell as Cell
    from ._roads.roads import Roads as Roads
    from ._roads.roads import roads as roads
    from ._running.run import engines as engines
    from ._simulation.result import Result as Result
    from ._simulation.result import ShoeRange as ShoeRange
    from ._simulation.simulate import simulate as simulate
    from ._support.estimate import Estimate as Estimate
    from ._table.table import Round as Round
    from ._table.table import Table as Table
else:
    __all__ = sorted([*_HOME_OF, *_MODULES])

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return _importlib.import_module(f"{__name__}.{name}")
        if name not in _HOME_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        found = globals()[name] = getattr(_importlib.import_module(f"{__name__}.{_HOME_OF[name]}"), name)
        return found

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
