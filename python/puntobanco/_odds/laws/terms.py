"""The terms of a sum: many independent amounts that each take a few values, held in flat arrays."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from puntobanco._support.arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class Terms:
    """Every value of every term, one term after another, with its chance.

    A figure such as `mean` is an array with an entry for each term, and describes one draw of that term.
    """

    starts: Array  # the place in `values` at which each term's values begin
    values: Floats
    chances: Floats

    @staticmethod
    def of_owners(owner: Array, values: Floats, chances: Floats) -> "Terms":
        """From the number of the term to which each value belongs. Those numbers must be ascending."""
        return Terms(np.flatnonzero(np.diff(owner, prepend=-1)), values, chances)

    @staticmethod
    def of_rows(values: Floats, chances: Floats | float) -> "Terms":
        """From a row of values for each term. Values whose chance is 0 are left out."""
        chances = np.broadcast_to(chances, values.shape)
        owner, column = np.nonzero(chances)
        return Terms.of_owners(owner, values[owner, column], chances[owner, column])

    @staticmethod
    def zero() -> "Terms":
        """One term, which is always 0."""
        return Terms.of_rows(np.zeros((1, 1)), 1.0)

    def with_values(self, values: Floats) -> "Terms":
        return Terms(self.starts, values, self.chances)

    def only(self, wanted: Array) -> "Terms":
        """The terms with these ascending numbers."""
        kept = np.isin(self.owner, wanted)
        return Terms.of_owners(self.owner[kept], self.values[kept], self.chances[kept])

    def places(self, term: int) -> slice:
        """Where a term's values and chances are."""
        return slice(self.starts[term], self.starts[term] + self.sizes[term])

    @cached_property
    def sizes(self) -> Array:
        """How many values each term has."""
        return np.diff(self.starts, append=len(self.values))

    @cached_property
    def owner(self) -> Array:
        """The term to which each value belongs."""
        return np.arange(len(self.starts)).repeat(self.sizes)

    @cached_property
    def least(self) -> Floats:
        return np.minimum.reduceat(self.values, self.starts)

    @cached_property
    def most(self) -> Floats:
        return np.maximum.reduceat(self.values, self.starts)

    @cached_property
    def mean(self) -> Floats:
        return np.add.reduceat(self.chances * self.values, self.starts)

    @cached_property
    def variance(self) -> Floats:
        return self.moment(2)

    @property
    def are_whole(self) -> bool:
        """Whether every value is a whole number."""
        return bool((self.values == np.rint(self.values)).all())

    @property
    def deviations(self) -> Floats:
        """How far each value is above its term's mean."""
        return self.values - self.mean.repeat(self.sizes)

    def moment(self, power: int) -> Floats:
        """The central moment of this order."""
        deviations = self.deviations
        weighted = self.chances.copy()
        for _ in range(power):  # much quicker than NumPy's power of negative numbers
            weighted *= deviations
        return np.add.reduceat(weighted, self.starts)

    def cumulant(self, order: int) -> Floats:
        """Up to the fourth. The first three are the mean and the central moments."""
        if order == 1:
            return self.mean
        if order == 4:
            return self.moment(4) - 3 * self.variance**2
        return self.moment(order)

    def tilted(self, tilt: Floats | float) -> tuple["Terms", Floats]:
        """Exponential tilting: the terms with each chance weighted by exp(tilt × value).

        It also returns the logarithm of each term's mean weight, which is its cumulant generating function at `tilt`.
        """
        tilt = np.broadcast_to(tilt, self.most.shape)
        peak = np.maximum(tilt * self.most, tilt * self.least)  # taken out of each exponent, so that none overflows
        weights = self.chances * np.exp(tilt.repeat(self.sizes) * self.values - peak.repeat(self.sizes))
        totals = np.add.reduceat(weights, self.starts)
        return replace(self, chances=weights / totals.repeat(self.sizes)), np.log(totals) + peak
