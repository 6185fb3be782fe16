"""A trial's theoretical: the sum of each stake times its bet's exact expectation, off the top of a perfect shuffle.

Its native twin is in csrc/analysis/backtest.cpp, and the two round alike. The stakes on bets of one expectation are
added exactly, and the products are added from the lowest expectation up.
"""

import math
from collections import defaultdict

from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.payoff import Payoff, Payoffs
from puntobanco._run.engines import Money

from .purse import Wager
from .python_loop import Played

_MAX_REMEMBERED = 256
# A bet that is known by its code may take seconds to price, and gets a new payoff in every run.
_remembered_means: dict[tuple[str, Rules], float] = {}


def mean_of(payoff: Payoff) -> float:
    """The expectation of one unit. It is NaN if the bet has no exact odds, or they would take minutes."""
    if not payoff.spread.exact:
        return math.nan
    if not payoff.is_known_by_code:
        return float(payoff.off_the_top.mean)
    key = payoff.identity, payoff.rules
    mean = _remembered_means.get(key)
    if mean is None:
        mean = float(payoff.off_the_top.mean)
        if len(_remembered_means) >= _MAX_REMEMBERED:
            _remembered_means.clear()
        _remembered_means[key] = mean
    return mean


class Theoretical:
    """Works it out for one of the Python loop's trials after another."""

    def __init__(self, payoffs: Payoffs) -> None:
        self._payoffs = payoffs
        self._means: dict[Bet, float] = {}
        self._staked: dict[Bet, Money] = defaultdict(int)

    def restart(self) -> None:
        self._staked.clear()

    def add(self, played: list[Played]) -> None:
        by_bet: dict[int, list[Wager]] = defaultdict(list)  # by id, which is quicker to look up than a bet's hash
        for coup in played:
            for wager in coup.wagers:
                by_bet[id(wager.bet)].append(wager)
        for wagers in by_bet.values():
            staked = sum([wager.taken for wager in wagers])
            if staked:
                self._staked[wagers[0].bet] += staked

    def total(self) -> float:
        """That of the trial so far. It is NaN if anything was staked on a bet without an exact expectation."""
        staked_by_mean: dict[float, Money] = defaultdict(int)
        for bet, staked in self._staked.items():
            if bet not in self._means:
                self._means[bet] = mean_of(self._payoffs[bet])
            staked_by_mean[self._means[bet]] += staked
        total = 0.0
        for mean, staked in sorted(staked_by_mean.items()):
            total += mean * float(staked)
        return total
