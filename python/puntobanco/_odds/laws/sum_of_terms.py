"""The law of a sum of very many different amounts, such as all of a bettor's wagers."""

import math
from functools import cached_property

import numpy as np

from puntobanco._support.arrays import Array, Floats

from .convolution import Effort
from .distribution import Part, Sum
from .lattice import decimal_step, lattice_of_floats
from .quantiles import BothTails
from .tails import FULL_EFFORT, Tail
from .terms import Terms


class SumOfTerms(Sum):
    """Its terms are kept as arrays of floats. `Distribution.of_terms` makes one."""

    def __init__(self, terms: Terms, times: Array, effort: Effort | None) -> None:
        self._terms = terms
        self._times = times
        self._effort = effort or FULL_EFFORT

    @property
    def parts(self) -> tuple[Part, ...]:
        raise AssertionError("a sum of terms is not combined any further")

    def _work_out_cumulant(self, order: int) -> float:
        return math.fsum(self._times * self._terms.cumulant(order))

    @cached_property
    def _tails(self) -> BothTails:
        return BothTails(lattice_of_floats(self._terms, self._times), self._effort)

    def at_least_as_drawn(self, draws: Floats, points: int) -> float:
        """The chance of at least the sum of these draws of the terms.

        It is exact if the values have a step of which `points` cover the sum. Otherwise it is exact for the values and
        the draws rounded to such a step, so that draws which are equal stay equal.
        """
        terms = self._terms
        ranges = terms.most - terms.least
        if not ranges.any():
            return 1.0
        # The points have to cover this distance on each side of the mean.
        distance = abs(draws.sum() - self.mean)
        likely_reach = 12 * math.sqrt(self.variance + ranges.max() * distance) + 4 * ranges.max()
        reach = min(likely_reach, float(self._times @ ranges))
        step = float(decimal_step(terms.values) or 0)
        if step * points <= 2 * reach:
            step = 2 * reach / (points - 1)

        tail = Tail(terms.with_values(np.rint(terms.values / step)), self._times, self._effort)
        total = float(np.rint(draws / step).sum())
        return tail.at_least(min(total, tail.most)).value  # a misdeal can pay more than the terms allow
