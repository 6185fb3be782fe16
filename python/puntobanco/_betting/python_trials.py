"""Whole trials of a backtest, played by the Python loop."""

import math
from fractions import Fraction
from typing import NamedTuple

from puntobanco._run.engines import Money, Shoes, Workers
from puntobanco._support.errors import BadValueError

from . import python_loop
from .lineup import Lineup
from .purse import Purse, in_units
from .python_loop import Trial, located
from .shoe import PARTS, shoes_of
from .terms import ENDLESS, Terms
from .theoretical import Theoretical
from .variance import ImpliedVariance

_DUST = Fraction(1, 10**6)  # of a unit, or of a smaller bankroll at the start


class TrialRow(NamedTuple):
    """One trial's entry in each of the columns of `Trials`."""

    final: float
    gain: float
    staked: float
    drawdown: float
    length: int
    ending: int
    risk: float
    peak: float
    theoretical: float  # NaN if it is not known


class PythonTrials:
    """Plays one trial of a lineup after another.

    Attributes:
        variance: It knows the bets that they have made.
    """

    def __init__(self, lineup: Lineup, name: str, workers: Workers) -> None:
        """`name` is that of the systems, for messages."""
        self.variance = ImpliedVariance(lineup.payoffs)
        self._theoretical = Theoretical(lineup.payoffs)
        self._lineup = lineup
        self._name = name
        self._workers = workers
        self._bettors = lineup.bettors()

    def play(self, chain: Shoes, terms: Terms) -> TrialRow:
        trial = Trial(terms, self._bettors)
        purse = trial.purse
        may_never_end = terms.coups is None and not chain.recorded and not self._lineup.is_known_to_keep_betting
        changed_at = 0
        variance = 0.0
        self._theoretical.restart()
        with located(chain, trial):
            for shoe in shoes_of(chain, self._lineup.payoffs, self._workers):
                before = purse.bankroll
                played = trial.play(shoe)
                variance += self.variance.of(played)
                self._theoretical.add(played)
                if not purse.playing:
                    break
                if purse.bankroll != before:
                    changed_at = purse.length
                if may_never_end:
                    self._check_it_can_end(purse, terms.bankroll, idle=purse.length - changed_at)

        return TrialRow(
            final=math.inf if terms.bankroll == ENDLESS else in_units(purse.bankroll),
            gain=in_units(purse.bankroll - terms.bankroll * PARTS),
            staked=in_units(purse.staked),
            drawdown=in_units(purse.drawdown),
            length=purse.length,
            ending=purse.ending,
            risk=math.sqrt(max(variance, 0)),
            peak=math.inf if terms.bankroll == ENDLESS else in_units(purse.peak),
            theoretical=self._theoretical.total(),
        )

    def _check_it_can_end(self, purse: Purse, start: Money, idle: int) -> None:
        """Only a user's class can stake less and less, since every other system has a minimum stake."""
        if idle > python_loop.MAX_IDLE_COUPS:
            cause = f"has won and lost nothing for {python_loop.MAX_IDLE_COUPS:,} coups"
        elif self._lineup.has_a_class and purse.bankroll < _DUST * min(start, 1) * PARTS:
            cause = "keeps staking smaller amounts, and so is never ruined"
        else:
            return
        raise BadValueError(
            f"{self._name} {cause}", remedy="This trial might never end: give coups= to limit its length."
        )
