"""Betting systems for `backtest`: the classic progressions, and two ways to write your own.

`on` is a bet, or "follow" or "oppose" for the last winner, which bets nothing until there has been one.
A push, such as a tie, leaves a progression where it was.

>>> import puntobanco as pb
>>> pb.systems.Martingale(on="player", unit=1).replay("BBPTP", bankroll=63).stakes.tolist()
[1.0, 2.0, 4.0, 1.0, 1.0]
"""

from ._betting.progressions import (
    DAlembert,
    Fibonacci,
    Flat,
    Labouchere,
    Machine,
    Martingale,
    OneThreeTwoSix,
    OscarsGrind,
    Paroli,
    State,
)
from ._betting.system import System
from ._support.public import public as _public

__all__ = [
    "DAlembert",
    "Fibonacci",
    "Flat",
    "Labouchere",
    "Machine",
    "Martingale",
    "OneThreeTwoSix",
    "OscarsGrind",
    "Paroli",
    "State",
    "System",
]

for _name in __all__:
    _public(globals()[_name], __name__)
