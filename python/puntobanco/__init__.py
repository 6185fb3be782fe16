"""Baccarat (Punto y Banca): fast Monte Carlo simulation, exact odds, card counting, betting systems and casino audits.

What is a bet's house edge, or RTP?   exact, expectation, simulate, par_sheet; the catalogue `bets`, or your own Bet
What can a session win or lose?       winnings, ruin
Can the game be beaten?               count, best_tags, perfect_play, known_cards, track, rebate, report
Does a betting system work?           backtest, compare, risk, streaks; the built-in `systems`
Does a model predict the winner?      skill
What happened at a real table?        read, audit, review, review_all
How do I deal or play?                coup, deal, stream, shuffle, play, roads, Table; Rules, `shuffles`, `reference`

A coup is one round of play, and a shoe is the shuffled decks from which about 80 coups are dealt. The player and the
banker are the two hands, and a bettor is a person who bets. RTP is the return to player: 1 minus the house edge.

Call `help()` on any name for its arguments and an example. The public API is the names in `__all__` and those in the
modules `bets`, `shuffles`, `systems` and `reference`. Everything else is private.

>>> import puntobanco as pb
>>> pb.simulate(shoes=1000, seed=1).coups
81849
"""

import lazy_loader as _lazy_loader

# The names are listed in __init__.pyi. Each is imported when it is first used, so a program pays only for its parts.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
__all__.remove("__version__")
