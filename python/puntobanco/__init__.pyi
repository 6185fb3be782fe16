from . import bets as bets, reference as reference, shuffles as shuffles, systems as systems
from ._betting.backtest import backtest as backtest
from ._betting.long_run import Risk as Risk
from ._betting.risk import risk as risk
from ._betting.streaks import Streaks as Streaks, streaks as streaks
from ._betting.trials import Replay as Replay, Trials as Trials
from ._casino.rebate import Rebate as Rebate, rebate as rebate
from ._casino.winnings import Distribution as Distribution, ruin as ruin, winnings as winnings
from ._counting.count import CountStudy as CountStudy, count as count
from ._counting.perfect import PerfectPlay as PerfectPlay, perfect_play as perfect_play
from ._counting.play import Play as Play
from ._dealing.deal import (
    Stream as Stream,
    coup as coup,
    deal as deal,
    play as play,
    shuffle as shuffle,
    stream as stream,
)
from ._embedding import get_cmake_dir as get_cmake_dir, get_include as get_include
from ._game.cards import Rank as Rank, Suit as Suit
from ._game.coups import Coup as Coup, Coups as Coups
from ._game.outcomes import Winner as Winner
from ._game.rules import Rules as Rules
from ._glimpses.known import KnownCards as KnownCards, known_cards as known_cards
from ._odds.bet import Bet as Bet
from ._odds.exact import Odds as Odds, PaytableRow as PaytableRow, exact as exact, expectation as expectation
from ._odds.par_sheet import ParSheet as ParSheet, par_sheet as par_sheet
from ._odds.tags import Tags as Tags, best_tags as best_tags
from ._records.audit import Audit as Audit, audit as audit
from ._records.read import read as read
from ._records.records import Records as Records
from ._records.verdict import AuditTest as AuditTest
from ._records.violations import Violation as Violation
from ._report.report import Report as Report, report as report
from ._review.floor import review as review, review_all as review_all
from ._review.review import Review as Review
from ._review.reviews import Reviews as Reviews
from ._roads.roads import Cell as Cell, Roads as Roads, roads as roads
from ._running.run import engines as engines
from ._running.study import ShoeRange as ShoeRange
from ._simulation.simulate import Result as Result, simulate as simulate
from ._support.arrays import Columns as Columns
from ._support.estimate import Estimate as Estimate
from ._table.table import Round as Round, Table as Table
from ._tracking.track import Tracking as Tracking, track as track
from ._version import __version__ as __version__
