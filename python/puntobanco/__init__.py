"""A fast, exact baccarat engine: Punto y Banca as Spanish casinos deal it.

What does a bet cost?           exact, simulate, par_sheet; the catalogue `bets`, or your own Bet
What can a run of bets win?     winnings, ruin
Can it be beaten?               count, perfect_play, known_cards, track, report
How does a way of betting do?   backtest, risk, streaks; `systems`
What happened at a real table?  read, audit, review, review_all, rebate
Deal or play                    coup, deal, stream, roads, Table; Rules, `shuffles`, `reference`

`help()` explains each name. Everything public is named here or in those four modules, and the rest is private.

>>> import puntobanco as pb
>>> pb.simulate(shoes=1000, seed=1).coups
81849
"""

import lazy_loader as _lazy_loader

# The names are listed in __init__.pyi. Each is imported when it is first used, so a program pays only for its parts.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
__all__.remove("__version__")
