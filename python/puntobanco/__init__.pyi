from . import bets as bets, reference as reference, shuffles as shuffles, systems as systems
from ._betting.backtest import backtest as backtest
from ._betting.comparing.compare import compare as compare
from ._betting.comparing.comparison import Comparison as Comparison
from ._betting.results.long_run import Risk as Risk
from ._betting.results.replay import Replay as Replay
from ._betting.risk import risk as risk
from ._betting.trials import Trials as Trials
from ._casino.audit.audit import audit as audit
from ._casino.audit.result import Audit as Audit
from ._casino.par_sheet.sheet import ParSheet as ParSheet, par_sheet as par_sheet
from ._casino.rebate import Rebate as Rebate, rebate as rebate
from ._casino.report.report import Report as Report, report as report
from ._casino.review.review import Review as Review
from ._casino.review.reviewing import review as review, review_all as review_all
from ._casino.review.reviews import Reviews as Reviews
from ._casino.skill.score import Skill as Skill
from ._casino.skill.scoring import skill as skill
from ._casino.verdict import AuditTest as AuditTest
from ._casino.violations import Violation as Violation
from ._casino.win_distribution import Distribution as Distribution
from ._casino.winnings import ruin as ruin, winnings as winnings
from ._embedding import get_cmake_dir as get_cmake_dir, get_include as get_include
from ._game.cards import Rank as Rank, Suit as Suit
from ._game.coups import Coup as Coup, Coups as Coups
from ._game.outcomes import Winner as Winner
from ._game.rules import Rules as Rules
from ._odds.bet import Bet as Bet
from ._odds.exact import Odds as Odds, PaytableRow as PaytableRow, exact as exact, expectation as expectation
from ._odds.known_cards import KnownCards as KnownCards, known_cards as known_cards
from ._odds.tags import Tags as Tags, best_tags as best_tags
from ._records.history import Records as Records
from ._records.read import read as read
from ._run.deal import coup as coup, deal as deal, play as play, shuffle as shuffle
from ._run.options import engines as engines
from ._run.provenance import ShoeRange as ShoeRange
from ._run.stream import Stream as Stream, stream as stream
from ._studies.counting.count import count as count
from ._studies.counting.perfect import PerfectPlay as PerfectPlay, perfect_play as perfect_play
from ._studies.counting.play import Play as Play
from ._studies.counting.study import CountStudy as CountStudy
from ._studies.simulation.result import Result as Result
from ._studies.simulation.simulate import simulate as simulate
from ._studies.streaks import Streaks as Streaks, streaks as streaks
from ._studies.tracking.study import Tracking as Tracking
from ._studies.tracking.track import track as track
from ._support.arrays import Columns as Columns
from ._support.errors import Error as Error
from ._support.statistics.estimate import Estimate as Estimate
from ._table.road_cells import Cell as Cell
from ._table.roads import Roads as Roads, roads as roads
from ._table.round import Round as Round
from ._table.table import Table as Table
from ._version import __version__ as __version__
