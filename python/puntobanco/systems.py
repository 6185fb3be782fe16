"""Betting systems for `backtest`, `compare` and `risk`.

Use a classic progression such as `Martingale`, write your own with `strategy`, or count cards with `Counter`.
Systems that you add with `+` play together on one bankroll.

A progression's argument `on` says what to bet on. It may be a bet, such as "banker". It may be "follow" or "oppose",
to bet with or against the last winner once there has been one. Or it may be a dict from patterns to bets:
{"BB": "player"} bets on the player only after two banker wins. A push, such as a tie, does not move a progression.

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
