"""Betting systems for `backtest` and `risk`: your own `strategy`, a `Counter`, and the classic progressions.

Systems add, and then play together on one bankroll.

`on` is a bet, or "follow" or "oppose" for the last winner, which bets nothing until there has been one. It may
also be a dict from patterns to bets, as {"BB": "player"} is, which bets only when the shoe's results end with one.
A push, such as a tie, leaves a progression where it was.

>>> import puntobanco as pb
>>> pb.systems.Martingale(on="player", unit=1).replay("BBPTP", bankroll=63).stakes.tolist()
[1.0, 2.0, 4.0, 1.0, 1.0]
"""

from puntobanco._betting.counter import Counter
from puntobanco._betting.machine import Machine, State
from puntobanco._betting.progressions import (
    DAlembert,
    Fibonacci,
    Flat,
    Labouchere,
    Martingale,
    OneThreeTwoSix,
    OscarsGrind,
    Paroli,
    Sequence,
)
from puntobanco._betting.strategy import strategy
from puntobanco._betting.system import System

__all__ = [
    "Counter",
    "DAlembert",
    "Fibonacci",
    "Flat",
    "Labouchere",
    "Machine",
    "Martingale",
    "OneThreeTwoSix",
    "OscarsGrind",
    "Paroli",
    "Sequence",
    "State",
    "System",
    "strategy",
]
