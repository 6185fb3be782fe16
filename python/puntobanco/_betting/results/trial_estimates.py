"""The means over a backtest's trials, with their error bars.

The errors come from batch means. A batch is one trial or, under a shuffle procedure, the trials of one chain.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from puntobanco._betting.terms import RUIN
from puntobanco._run.provenance import Provenance, known_under
from puntobanco._support.arrays import Array, Floats
from puntobanco._support.statistics.estimate import Estimate
from puntobanco._support.statistics.estimator import Batches, Known, effective_size, ratio, share

from .prizes import Prizes, StakeSums
from .trial_totals import TrialColumns

_CHUNK = 2**16  # trials at a time, so that no long array is made
_ENOUGH_ALIKE = 100  # trials that all have one theoretical, for it to be taken as fixed


@dataclass(frozen=True)
class TrialEstimates:
    provenance: Provenance
    columns: TrialColumns
    prizes: Prizes

    def profit(self) -> Estimate:
        if not self._could_bet:
            return Estimate(0.0, 0.0)
        gains = self.columns.gain
        gained = self._sum(lambda rows: gains[rows])
        scatter = self._scatter(lambda rows: gains[rows] - gained / self._size)
        return self._ratio_of_gains(gained, self._size, scatter)

    def loss_per_unit_staked(self) -> Estimate:
        gains = self.columns.gain
        stakes = self.columns.staked
        gained = self._sum(lambda rows: gains[rows])
        staked = self._sum(lambda rows: stakes[rows])
        gain_per_unit = gained / staked if staked else gained
        scatter = self._scatter(lambda rows: gains[rows] - gain_per_unit * stakes[rows])
        lost = 0 - gained  # unlike -gained, this is never the -0.0 that prints with a sign
        return self._ratio_of_gains(lost, staked, scatter)

    def share_ended_by(self, ending: int) -> Estimate:
        ended = self.columns.ending == ending
        count = int(np.count_nonzero(ended))
        scatter = self._scatter(lambda rows: ended[rows] - count / self._size)
        return share(Batches(count, self._size, self._batches, scatter), independent=self.provenance.chains)

    def staked(self) -> Estimate:
        return self._mean_of_stakes(self.columns.staked)

    def theoretical(self) -> Estimate | None:
        """None if the trials have no such column."""
        amounts = self.columns.theoretical
        return None if amounts is None else self._mean_of_stakes(amounts)

    def difference_in_profit(self, other: "TrialEstimates") -> Estimate:
        """This profit minus that of another system on the same shoes.

        The error comes from the scatter of the differences between their trials. That scatter is trusted only if each
        profit's own scatter is, and if the systems do not differ mainly in a few large stakes. Otherwise the error is
        the sum of the two profits' errors, which is its upper bound.
        """
        differences = self.columns.gain - other.columns.gain
        total = self._sum(lambda rows: differences[rows])
        scatter = self._scatter(lambda rows: differences[rows] - total / self._size) if np.ptp(differences) else 0
        batches = Batches(total, self._size, self._batches, scatter, active=int(np.count_nonzero(differences)))
        rarer = min(self._known, other._known, key=lambda known: known.due)
        if rarer.is_well_met and not self._differs_in_a_few_large_stakes(other, scatter):
            return ratio(batches)

        upper_variance = ((self.profit().standard_error + other.profit().standard_error) * self._size) ** 2
        if rarer.is_well_met:
            return ratio(batches._replace(scatter=upper_variance))
        return ratio(batches, Known(upper_variance if math.isfinite(upper_variance) else None, rarer.due))

    def _differs_in_a_few_large_stakes(self, other: "TrialEstimates", scatter: float) -> bool:
        """Large bets that both systems make can hide a progression from each profit, but cancel in the difference.

        A trial's variance is taken to be the mean scatter, plus that of one bet of all that one system staked more.
        """
        extra_stakes = self.columns.staked - other.columns.staked
        deviations = np.sqrt(scatter / self._size + extra_stakes**2)
        return bool(deviations.any()) and StakeSums.of(deviations, deviations).rest_on_a_few

    def _mean_of_stakes(self, amounts: Floats) -> Estimate:
        """The mean of a column that follows from the stakes alone."""
        if not self._could_bet:
            return Estimate(0.0, 0.0)
        if np.ptp(amounts) == 0:  # so any scatter is only rounding
            is_fixed = amounts[0] != 0 and self._batches >= _ENOUGH_ALIKE
            return Estimate(float(amounts[0]), 0.0 if is_fixed else math.inf)
        total = self._sum(lambda rows: amounts[rows])
        scatter = self._scatter(lambda rows: amounts[rows] - total / self._size)
        # No prize has a part in it, but a progression's rare large stakes do.
        stakes_are_met = self._stake_sums.large_stakes_are_met(self.prizes)
        return ratio(Batches(total, self._size, self._batches, scatter), None if stakes_are_met else Known(None, 0))

    def _ratio_of_gains(self, top: float, bottom: float, scatter: float) -> Estimate:
        """A progression's rare disaster may not have happened yet, but its large stakes tell of it."""
        if np.ptp(self.columns.gain) == 0:  # Every trial ended alike, so any scatter is only rounding.
            scatter = 0
        return ratio(Batches(top, bottom, self._batches, scatter), self._known)

    @property
    def _size(self) -> int:
        return len(self.columns.gain)

    @property
    def _could_bet(self) -> bool:
        """False if every trial was short of its very first stake."""
        return bool(self.columns.length.any() or (self.columns.ending != RUIN).any())

    @property
    def _stake_sums(self) -> StakeSums:
        return StakeSums.of(self.columns.risk, self.columns.staked)

    @property
    def _known(self) -> Known:
        """What the odds of the bets tell of the variance of the gains."""
        return known_under(self.provenance.rules, self._stake_sums.known(self.prizes))

    @property
    def _batches(self) -> float:
        if not self.provenance.rules.shuffle:
            return self._size
        return effective_size(np.diff(self.provenance.chain_starts(), append=self._size))

    def _scatter(self, departures: Callable[[slice], Array]) -> float:
        """The sum of the squares of the batches' departures from a figure, given those of any rows of trials."""
        if not self.provenance.rules.shuffle:
            return self._sum(lambda rows: np.square(departures(rows)))
        by_chain = np.add.reduceat(departures(slice(None)), self.provenance.chain_starts())
        return float(np.square(by_chain).sum())

    def _sum(self, values: Callable[[slice], Array]) -> float:
        """A sum over all the trials, given the values of any rows of them."""
        chunks = (slice(start, start + _CHUNK) for start in range(0, self._size, _CHUNK))
        return math.fsum(values(rows).sum() for rows in chunks)
