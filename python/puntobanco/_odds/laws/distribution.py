"""The law of an amount: its moments, sums, tails, quantiles, Lundberg's root and Kelly's stake.

An amount is given by a list of what it can be, or is the sum of independent amounts. A sum is kept as its parts, and
is convolved only when a chance is asked for. The modules that do that are imported only then, since most programs
want no more than a mean.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from puntobanco._support.arrays import Array, Floats
from puntobanco._support.errors import BadValueError

from .terms import Terms

if TYPE_CHECKING:
    from .convolution import Effort
    from .quantiles import BothTails, Rows


class Part(NamedTuple):
    """So many independent draws of a listed amount, each multiplied by `factor`."""

    law: "Distribution"
    times: int
    factor: Fraction


class Distribution:
    """Amounts and their weights, which are counts or chances and need not add up to 1.

    The moments are Fractions if every amount and weight is a whole number or a Fraction. Otherwise, and for a sum,
    they are floats. The two kinds of sum are subclasses. They have no `ways`, `total` or `chance`.

    Attributes:
        ways: The weight of each amount that occurs, in ascending order of amount.
        total: The sum of the weights.
    """

    def __init__(self, amounts: Iterable[Any], weights: Iterable[Any]) -> None:
        self.ways: Counter[Any] = Counter()
        pairs = zip(_python_numbers(amounts), _python_numbers(weights), strict=True)
        for amount, weight in sorted(pairs, key=itemgetter(0)):
            if weight:
                self.ways[amount] += weight
        self.total: Any = self.ways.total()
        self._is_exact = all(isinstance(number, int | Fraction) for number in (*self.ways, self.total))

    # Sums

    @staticmethod
    def of_parts(parts: Iterable[Part]) -> "Distribution":
        return SumOfParts(parts)

    @staticmethod
    def of_terms(terms: Terms, times: Array, effort: "Effort | None" = None) -> "SumOfTerms":
        """The sum of terms that are each drawn so many times. By default, its chances get the full effort."""
        from .tails import FULL_EFFORT

        return SumOfTerms(terms, times, effort or FULL_EFFORT)

    @property
    def parts(self) -> tuple[Part, ...]:
        """What it is the sum of. A listed amount is one draw of itself."""
        return (Part(self, 1, Fraction(1)),)

    def repeated(self, times: int) -> "Distribution":
        """The sum of so many independent draws."""
        return SumOfParts(part._replace(times=part.times * times) for part in self.parts)

    def scaled(self, factor: Fraction) -> "Distribution":
        return SumOfParts(part._replace(factor=part.factor * factor) for part in self.parts)

    def __add__(self, other: "Distribution") -> "Distribution":
        """The two amounts are independent."""
        return SumOfParts(self.parts + other.parts)

    # The amounts, one by one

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

    @cached_property
    def rows(self) -> "Rows":
        """Its table, without chances below 1e-14. If it has too many amounts, they are put in bins, by their tops."""
        return self._tails.rows()

    # Moments. They are kept as cumulants, since those of independent amounts add.

    @cached_property
    def mean(self) -> Any:
        return self._work_out_cumulant(1)

    @cached_property
    def variance(self) -> Any:
        return self._work_out_cumulant(2)

    @cached_property
    def third_moment(self) -> Any:
        """About the mean."""
        return self._work_out_cumulant(3)

    @cached_property
    def _fourth_cumulant(self) -> Any:
        return self._work_out_cumulant(4)

    @property
    def std(self) -> float:
        return math.sqrt(self.variance)

    @property
    def kurtosis(self) -> float:
        """The fourth moment about the mean, over the variance squared. It is 1, the least, for a sure amount."""
        if not self.variance:
            return 1.0
        return float(3 + self._fourth_cumulant / self.variance**2)

    def _cumulant(self, order: int) -> Any:
        match order:
            case 1:
                return self.mean
            case 2:
                return self.variance
            case 3:
                return self.third_moment
            case _:
                return self._fourth_cumulant

    def _work_out_cumulant(self, order: int) -> Any:
        if not self._is_exact:
            one_term = Terms(np.zeros(1, np.int64), self.amounts, self.chances)
            return float(one_term.cumulant(order)[0])
        if order == 1:
            return self._exact_moment(1, about=Fraction(0))
        moment = self._exact_moment(order, about=self.mean)
        return moment - 3 * self.variance**2 if order == 4 else moment

    def _exact_moment(self, power: int, about: Fraction) -> Fraction:
        """The amounts are scaled to whole numbers, which are much quicker to add than Fractions."""
        scale = math.lcm(about.denominator, *(amount.denominator for amount in self.ways))
        centre = int(about * scale)
        total = 0
        for amount, weight in self.ways.items():
            deviation = amount.numerator * (scale // amount.denominator) - centre
            total += deviation**power * weight
        return Fraction(total, scale**power * self.total)

    # Tails and quantiles. All but the rough one raise ValueError if the answer cannot be trusted.

    def at_least(self, amount: Fraction | float) -> float:
        return self._tails.at_least(amount)

    def above(self, amount: Fraction | float) -> float:
        return self._tails.above(amount)

    def at_most(self, amount: Fraction | float) -> float:
        return self._tails.at_most(amount)

    def quantile(self, share: float) -> float:
        """The least amount that is not exceeded with at least this chance."""
        return self._tails.quantile(share)

    def rough_quantile(self, share: float) -> float:
        """For a picture: as near as the effort allows, and never refused."""
        return self._tails.rough_quantile(share)

    @cached_property
    def _tails(self) -> "BothTails":
        from .lattice import ExactTerm, lattice_of_fractions
        from .quantiles import BothTails
        from .tails import FULL_EFFORT

        # Parts that differ only in their number of draws make one term.
        draws: Counter[tuple[Distribution, Fraction]] = Counter()
        for part in self.parts:
            draws[part.law, part.factor] += part.times
        terms = []
        for (law, factor), times in draws.items():
            terms.append(ExactTerm([factor * Fraction(amount) for amount in law.ways], law.chances, times))
        return BothTails(lattice_of_fractions(terms), FULL_EFFORT)

    # Ruin and growth

    def lundberg_root(self) -> float:
        """The R above 0 with E exp(-R X) = 1. A bankroll of b is ever lost with a chance of at most exp(-R b).

        It is 0 if the mean is not positive, and otherwise infinite if the amount cannot be negative.
        """
        mean = float(self.mean)
        amounts = self.amounts
        chances = self.chances
        if mean <= 0:
            return 0.0
        if amounts[0] >= 0:
            return math.inf

        def excess(root: float) -> float:
            """(E exp(-R X) - 1) / R, with the mean taken out so that a small one is not lost in rounding."""
            if not root:
                return -mean
            return float(chances @ (np.expm1(-root * amounts) + root * amounts)) / root - mean

        # At this R, one loss alone adds 2 to E exp(-R X). So the root is below it.
        is_loss = amounts < 0
        too_large = float(np.min(np.log(chances[is_loss] / 2) / amounts[is_loss]))
        return _root_between(excess, 0, too_large)

    def kelly(self) -> float:
        """The stake, as a share of the bankroll, that maximises the expected logarithm of the bankroll.

        It is 0 if the mean is not positive, and otherwise infinite if the amount cannot be negative.
        """
        mean = float(self.mean)
        amounts = self.amounts
        chances = self.chances
        if mean <= 0:
            return 0.0
        if amounts[0] >= 0:
            return math.inf

        def slope(share: float) -> float:
            """The derivative of E log(1 + share × X), with the mean taken out in the same way."""
            return mean - float(chances @ (share * amounts**2 / (1 + share * amounts)))

        nearly_everything = (1 - 1e-15) / float(-amounts[0])  # the largest loss then leaves almost nothing
        if slope(nearly_everything) >= 0:
            return nearly_everything
        return _root_between(slope, 0, nearly_everything)

    # Exponential tilting

    def tilted(self, tilt: float) -> "Distribution":
        """The same amounts, with each chance weighted by exp(tilt × amount)."""
        return Distribution(self.amounts, self._tilted_weights(tilt))

    def with_mean(self, mean: float) -> "Distribution":
        """The same amounts, tilted so that they have this mean."""
        return self if mean == self.mean else self.tilted(self.tilt_to_mean(mean))

    def tilt_to_mean(self, mean: float) -> float:
        amounts = self.amounts
        if not amounts[0] < mean < amounts[-1]:
            raise BadValueError(f"amounts from {amounts[0]:g} to {amounts[-1]:g} cannot have a mean of {float(mean):g}")

        def excess(tilt: float) -> float:
            return float(np.average(amounts - float(mean), weights=self._tilted_weights(tilt)))

        # The tilt grows, in the direction that is needed, until it has gone too far.
        too_far = math.copysign(1 / (amounts[-1] - amounts[0]), -excess(0))
        while excess(too_far) * excess(0) > 0:
            too_far *= 4
        return _root_between(excess, 0, too_far)

    def _tilted_weights(self, tilt: float) -> Floats:
        exponents = tilt * self.amounts
        return np.asarray(self.chances * np.exp(exponents - exponents.max()))


class _Sum(Distribution):
    """A sum has no list of amounts, so they come from its table."""

    @cached_property
    def amounts(self) -> Floats:
        return self.rows.amount

    @cached_property
    def chances(self) -> Floats:
        return self.rows.probability


class SumOfParts(_Sum):
    """A sum of draws of a few listed amounts, which are kept exactly."""

    def __init__(self, parts: Iterable[Part]) -> None:
        self._parts = tuple(parts)

    @property
    def parts(self) -> tuple[Part, ...]:
        return self._parts

    def _work_out_cumulant(self, order: int) -> float:
        return math.fsum(part.times * part.factor**order * part.law._cumulant(order) for part in self._parts)


class SumOfTerms(_Sum):
    """A sum of very many different amounts, such as a bettor's wagers, which are kept as arrays of floats."""

    def __init__(self, terms: Terms, times: Array, effort: "Effort") -> None:
        self._terms = terms
        self._times = times
        self._effort = effort

    @property
    def parts(self) -> tuple[Part, ...]:
        raise AssertionError("a sum of terms is not combined any further")

    def _work_out_cumulant(self, order: int) -> float:
        return math.fsum(self._times * self._terms.cumulant(order))

    @cached_property
    def _tails(self) -> "BothTails":
        from .lattice import lattice_of_floats
        from .quantiles import BothTails

        return BothTails(lattice_of_floats(self._terms, self._times), self._effort)

    def at_least_as_drawn(self, draws: Floats, points: int) -> float:
        """The chance of at least the sum of these draws of the terms.

        It is exact if the values have a step of which `points` cover the sum. Otherwise it is exact for the values and
        the draws rounded to such a step, so that draws which are equal stay equal.
        """
        from .lattice import decimal_step
        from .tails import Tail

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


def _python_numbers(numbers: Iterable[Any]) -> list[Any]:
    """NumPy's numbers become Python's own, which do not overflow."""
    return [number.item() if isinstance(number, np.generic) else number for number in numbers]


def _root_between(function: Callable[[float], float], start: float, end: float) -> float:
    """By bisection. SciPy's root finders take longer to import than most questions here take to answer."""
    parts = 2**62
    at_start = function(start)

    def point(part: int) -> float:
        return start + (end - start) * (part / parts)

    def is_past_the_root(part: int) -> bool:
        return at_start == 0 or (function(point(part)) > 0) != (at_start > 0)

    return point(bisect_left(range(parts), True, key=is_past_the_root))
