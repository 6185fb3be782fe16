"""One bet in a simulation: the exact sums of what it paid, and the estimates that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from puntobanco._game.rules import Rules
from puntobanco._odds.bet import Bet
from puntobanco._odds.spread import Spread
from puntobanco._run.provenance import known_under
from puntobanco._support.arrays import Array
from puntobanco._support.statistics.estimate import Estimate
from puntobanco._support.statistics.estimator import Batches, Known, ratio, share

_PARTS = 2**64  # Payouts are added in fixed point, with so many parts to a unit. So no sum depends on their order.


@dataclass(frozen=True, order=True)
class PayoutSums:
    """What one unit on a bet was paid over some coups."""

    coups: int = 0
    wins: int = 0  # the coups on which it won something
    total: int = 0  # of its payouts, in parts
    squares: int = 0  # of its payouts, each in parts and squared

    @classmethod
    def of(cls, payouts: Sequence[Fraction | float], coups_by_payout: Sequence[int]) -> "PayoutSums":
        coups = wins = total = squares = 0
        for payout, times in zip(payouts, coups_by_payout, strict=True):
            if not times:
                continue
            parts = int(payout * _PARTS)
            coups += times
            if parts > 0:
                wins += times
            total += times * parts
            squares += times * parts**2
        return cls(coups, wins, total, squares)

    def __add__(self, other: "PayoutSums") -> "PayoutSums":
        return PayoutSums(
            self.coups + other.coups, self.wins + other.wins, self.total + other.total, self.squares + other.squares
        )


@dataclass(frozen=True)
class PricedBet:
    """A bet of a `Result`. It is plain data, so a result can be saved without the bet's code."""

    name: str
    identity: str  # that of its payoff
    spread: Spread
    # The sums of each group of shoes. If its coups are all but independent, there is just one, and a coup is a batch.
    groups: tuple[PayoutSums, ...]
    # A bet that is known by its code may have no identity that can be matched. So the run keeps the very object too.
    bet: Bet | None = None

    @property
    def sums(self) -> PayoutSums:
        return sum(self.groups, PayoutSums())

    def probability(self, independent_coups: int) -> Estimate:
        if len(self.groups) == 1:
            (sums,) = self.groups
            scatter = sums.wins * (sums.coups - sums.wins) / sums.coups
            batches = Batches(sums.wins, sums.coups, sums.coups, scatter)
        else:
            wins = np.array([group.wins for group in self.groups], object)
            batches = Batches.of(wins, self._coups_by_group())
        return share(batches, independent_coups)

    def house_edge(self, rules: Rules) -> Estimate:
        sums = self.sums
        if len(self.groups) == 1:
            scatter = Fraction(sums.squares * sums.coups - sums.total**2, sums.coups * _PARTS**2)
            batches = Batches(Fraction(-sums.total, _PARTS), sums.coups, sums.coups, float(scatter))
        else:
            losses = np.array([Fraction(-group.total, _PARTS) for group in self.groups], object)
            batches = Batches.of(losses, self._coups_by_group())
        variance = sums.coups * self.spread.variance if self.spread.exact else None
        return ratio(batches, known_under(rules, Known(variance, due=sums.coups / self.spread.kurtosis)))

    def _coups_by_group(self) -> Array:
        return np.array([group.coups for group in self.groups], object)
