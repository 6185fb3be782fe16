"""The law of an amount: its moments, Lundberg's root and Kelly's stake."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from .._support.arrays import Floats


class Distribution:
    """Amounts and their weights, which are counts or chances and need not add up to 1.

    The moments are Fractions if every amount and weight is a whole number or a Fraction, and otherwise floats.
    """

    def __init__(self, amounts: Iterable[Any], weights: Iterable[Any]) -> None:
        self.ways: Counter[Any] = Counter()  # ascending, and only of the amounts that occur
        for amount, weight in sorted(zip(_listed(amounts), _listed(weights), strict=True), key=lambda pair: pair[0]):
            if weight:
                self.ways[amount] += weight
        self.total = self.ways.total()
        self._is_exact = all(isinstance(number, int | Fraction) for number in (*self.ways, self.total))

    @cached_property
    def amounts(self) -> Floats:
        """Those that occur, ascending."""
        return np.array(list(self.ways), np.float64)

    @cached_property
    def chances(self) -> Floats:
        return np.array([weight / self.total for weight in self.ways.values()], np.float64)

    @cached_property
    def chance(self) -> Any:
        """The chance of an amount above 0."""
        winning = sum(weight for amount, weight in self.ways.items() if amount > 0)
        return Fraction(winning, self.total) if self._is_exact else winning / self.total

    def _moment(self, power: int, about: Any) -> Any:
        if not self._is_exact:
            return float(self.chances @ (self.amounts - about) ** power)
        scale = math.lcm(about.denominator, *(amount.denominator for amount in self.ways))
        centre = int(about * scale)
        sums = sum(
            (amount.numerator * (scale // amount.denominator) - centre) ** power * weight
            for amount, weight in self.ways.items()
        )
        return Fraction(sums, scale**power * self.total)

    @cached_property
    def mean(self) -> Any:
        return self._moment(1, 0)

    @cached_property
    def variance(self) -> Any:
        return self._moment(2, self.mean)

    @property
    def std(self) -> float:
        return math.sqrt(self.variance)

    @property
    def third_moment(self) -> Any:
        """About the mean."""
        return self._moment(3, self.mean)

    @property
    def kurtosis(self) -> float:
        """The fourth moment about the mean, over the variance squared. It is 1, the least, for a sure amount."""
        return float(self._moment(4, self.mean) / self.variance**2) if self.variance else 1.0

    def lundberg_root(self) -> float:
        """The R above 0 with E exp(-R X) = 1. A bankroll of b is ever lost with a chance of at most exp(-R b).

        It is 0 if the mean is not positive, and otherwise infinite if the amount cannot be negative.
        """
        mean, amounts, chances = float(self.mean), self.amounts, self.chances
        if mean <= 0:
            return 0.0
        if amounts[0] >= 0:
            return math.inf

        def excess(root: float) -> float:
            """(E exp(-R X) - 1) / R, with the mean taken out so that a small one is not lost in rounding."""
            if not root:
                return -mean
            return float(chances @ (np.expm1(-root * amounts) + root * amounts)) / root - mean

        losses = amounts < 0
        return _zero_of(excess, 0, float(np.min(np.log(chances[losses] / 2) / amounts[losses])))

    def kelly(self) -> float:
        """The stake, as a share of the bankroll, that maximises the expected logarithm of the bankroll.

        It is 0 if the mean is not positive, and otherwise infinite if the amount cannot be negative.
        """
        mean, amounts, chances = float(self.mean), self.amounts, self.chances
        if mean <= 0:
            return 0.0
        if amounts[0] >= 0:
            return math.inf

        def slope(share: float) -> float:
            return mean - float(chances @ (share * amounts**2 / (1 + share * amounts)))

        nearly_everything = (1 - 1e-15) / float(-amounts[0])
        return nearly_everything if slope(nearly_everything) >= 0 else _zero_of(slope, 0, nearly_everything)

    def with_mean(self, mean: float) -> "Distribution":
        """The same amounts, with each chance weighted by exp(t × amount) for the t that gives this mean."""
        amounts, chances = self.amounts, self.chances
        if mean == self.mean:
            return self
        if not amounts[0] < mean < amounts[-1]:
            raise ValueError(f"amounts from {amounts[0]:g} to {amounts[-1]:g} cannot have a mean of {float(mean):g}")

        def weights(tilt: float) -> Floats:
            return np.asarray(chances * np.exp(tilt * amounts - np.max(tilt * amounts)))

        def excess(tilt: float) -> float:
            return float(np.average(amounts - float(mean), weights=weights(tilt)))

        far = math.copysign(1 / (amounts[-1] - amounts[0]), -excess(0))
        while excess(far) * excess(0) > 0:
            far *= 4
        return Distribution(amounts, weights(_zero_of(excess, 0, far)))


def _listed(numbers: Iterable[Any]) -> list[Any]:
    """As Python's own numbers, which do not overflow."""
    return [number.item() if isinstance(number, np.generic) else number for number in numbers]


def _zero_of(function: Callable[[float], float], start: float, end: float) -> float:
    from scipy.optimize import brentq

    return float(brentq(function, start, end, xtol=abs(end - start) * 1e-18, maxiter=500))
