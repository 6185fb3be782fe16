"""What a bet pays under some rules. Code outside `_odds` asks a `Payoff`, and never asks what a bet sees.

    interface.py    `Payoff`: every question that can be asked, and the refusals
    listed.py       the payoff of a bet whose every coup can be listed
    called.py       the payoff of a bet with too many coups to list, whose function is called whenever it is needed
    engine_form.py  a listed bet's payouts as plain data, which is what the engines take
    sweep.py        the long sum that gives exact odds where there is no list
    multiplied.py   the payoff of a bet with random multipliers. Its exact odds are in multiplied_odds.py, and its
                    plain data for the engines in drawn_form.py

A new kind of bet is a new subclass of `Payoff`, and a line in `payoff_of`.
"""

from functools import lru_cache

from puntobanco._game.rules import Rules
from puntobanco._odds.bet import UNLISTED, Bet, has_random_draw, is_in_catalogue

from .drawn_form import DrawnForm
from .engine_form import EngineForm, as_fraction
from .interface import NoExactOddsError, Payoff, UnknownSuitsError
from .listed import ListedPayoff

__all__ = [
    "DrawnForm",
    "EngineForm",
    "NoExactOddsError",
    "Payoff",
    "Payoffs",
    "UnknownSuitsError",
    "as_fraction",
    "payoff_of",
]


def payoff_of(bet: Bet, rules: Rules) -> Payoff:
    """The payoff of any bet. Making it costs nothing: the bet's function is first called when an answer needs it.

    A user's bet gets a new payoff each time, since what its function closes over may have changed. So keep the payoff
    for as long as one call lasts, and no longer. The catalogue's bets never change, and share theirs.
    """
    if is_in_catalogue(bet):
        return _shared_payoff(bet, rules)
    return _new_payoff(bet, rules)


def _new_payoff(bet: Bet, rules: Rules) -> Payoff:
    if has_random_draw(bet):
        from .multiplied import MultipliedPayoff, ordinary_part  # which few programs need

        ordinary = ordinary_part(bet)
        return MultipliedPayoff(bet, rules, None if ordinary is None else payoff_of(ordinary, rules))
    if bet.sees in UNLISTED:
        from .called import CalledPayoff  # which few programs need, and which is slow to import

        return CalledPayoff(bet, rules)
    return ListedPayoff(bet, rules)


_shared_payoff = lru_cache(maxsize=64)(_new_payoff)


class Payoffs(dict[Bet, Payoff]):
    """The payoffs of the bets in one call. `payoffs[bet]` makes a bet's payoff when it is first wanted."""

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.rules = rules

    def __missing__(self, bet: Bet) -> Payoff:
        self[bet] = payoff_of(bet, self.rules)
        return self[bet]
