"""The law of an amount: its moments, sums, tails, quantiles, Lundberg's root and Kelly's stake.

An amount is given by a list of what it can be, or is the sum of independent amounts. A sum is kept as its parts, and
is convolved only when a chance is asked for.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from puntobanco._support.arrays import Array, Floats
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import amount_words

from .convolution import Effort
from .lattice import Lattice, decimal_step, lattice_of_floats, lattice_of_parts
from .tails import FULL_EFFORT, Chance, Tail, mirrored
from .terms import Terms

# A chance is refused if rounding, or blurring, may have changed it by more than these shares of itself.
_MOST_NOISE, _MOST_LUMP = 1e-3, 1e-2
_TABLE_BINS = 500
_LEAST_LISTED = 1e-14  # a smaller chance in a sum's table could be rounding error


class Part(NamedTuple):
    """So many independent draws of a listed amount, each multiplied by `factor`."""

    law: "Distribution"
    times: int
    factor: Fraction


class Rows(NamedTuple):
    """A table of amounts, column by column."""

    amount: Floats
    probability: Floats
    at_most: Floats
    at_least: Floats


class Distribution:
    """Amounts and their weights, which are counts or chances and need not add up to 1.

    The moments are Fractions if every amount and weight is a whole number or a Fraction. Otherwise, and for a sum,
    they are floats. Only a listed amount has `ways`, `total` and `chance`: a sum has not.
    """

    ways: Counter[Any]  # ascending, and only of the amounts that occur
    total: Any
    _is_exact = False
    _parts: tuple[Part, ...] | None = None  # of a sum of listed amounts
    _terms: tuple[Terms, Array] | None = None  # of a sum of very many, with the times that each is drawn
    _effort = FULL_EFFORT

    def __init__(self, amounts: Iterable[Any], weights: Iterable[Any]) -> None:
        self.ways = Counter()
        for amount, weight in sorted(zip(_listed(amounts), _listed(weights), strict=True), key=lambda pair: pair[0]):
            if weight:
                self.ways[amount] += weight
        self.total = self.ways.total()
        self._is_exact = all(isinstance(number, int | Fraction) for number in (*self.ways, self.total))

    @classmethod
    def of_parts(cls, parts: Iterable[Part]) -> "Distribution":
        law = cls.__new__(cls)
        law._parts = tuple(parts)
        return law

    @classmethod
    def of_terms(cls, terms: Terms, times: Array, effort: Effort = FULL_EFFORT) -> "Distribution":
        """The sum of terms that are each drawn so many times."""
        law = cls.__new__(cls)
        law._terms, law._effort = (terms, times), effort
        return law

    @property
    def parts(self) -> tuple[Part, ...]:
        assert self._terms is None, "a sum of terms is not combined any further"
        return (Part(self, 1, Fraction(1)),) if self._parts is None else self._parts

    def repeated(self, times: int) -> "Distribution":
        """The sum of so many independent draws."""
        return Distribution.of_parts(part._replace(times=part.times * times) for part in self.parts)

    def scaled(self, factor: Fraction) -> "Distribution":
        return Distribution.of_parts(part._replace(factor=part.factor * factor) for part in self.parts)

    def __add__(self, other: "Distribution") -> "Distribution":
        """The two amounts are independent."""
        return Distribution.of_parts(self.parts + other.parts)

    # The amounts, one by one

    @property
    def amounts(self) -> Floats:
        """Those that occur, ascending."""
        return self._table[0]

    @property
    def chances(self) -> Floats:
        return self._table[1]

    @cached_property
    def chance(self) -> Any:
        """The chance of an amount above 0."""
        winning = sum(weight for amount, weight in self.ways.items() if amount > 0)
        return Fraction(winning, self.total) if self._is_exact else winning / self.total

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        """A sum's leaves out chances below 1e-14. If it has too many amounts, they are put in bins, by their tops."""
        if self._parts is None and self._terms is None:
            chances = [weight / self.total for weight in self.ways.values()]
            return np.array(list(self.ways), np.float64), np.array(chances, np.float64)
        return self.rows.amount, self.rows.probability

    @cached_property
    def rows(self) -> Rows:
        """Of a sum. The two tails count the amounts that have no row, too."""
        listed = self._upper.every_sum()
        if listed is not None:
            places, chances = listed
            kept = chances > _LEAST_LISTED
            tails = chances.cumsum(), chances[::-1].cumsum()[::-1]
            at_most, at_least = (tail[kept].clip(chances[kept], 1) for tail in tails)
            return Rows(self._lattice.amounts(places[kept]), chances[kept], at_most, at_least)
        spans = ([self._quantile_place(share)[0] for share in (rare, 1 - rare)] for rare in (1e-3, 1e-9))
        tops = np.unique(np.rint([np.linspace(low, high, _TABLE_BINS) for low, high in spans]))
        tails_by_top = [[self._upper.at_least(place, far=False).value for place in (top, top + 1)] for top in tops]
        at_least, above = np.minimum.accumulate(tails_by_top).T
        return Rows(self._lattice.amounts(tops), -np.diff(above, prepend=1), 1 - above, at_least)

    # Moments

    @cached_property
    def mean(self) -> Any:
        return self._cumulant(1)

    @cached_property
    def variance(self) -> Any:
        return self._cumulant(2)

    @property
    def std(self) -> float:
        return math.sqrt(self.variance)

    @cached_property
    def third_moment(self) -> Any:
        """About the mean."""
        return self._cumulant(3)

    @property
    def kurtosis(self) -> float:
        """The fourth moment about the mean, over the variance squared. It is 1, the least, for a sure amount."""
        return float(3 + self._fourth_cumulant / self.variance**2) if self.variance else 1.0

    @cached_property
    def _fourth_cumulant(self) -> Any:
        return self._cumulant(4)

    def _cumulant(self, order: int) -> Any:
        """The cumulants of independent amounts add. The first three are the mean and the moments about it."""
        if self._parts is not None:
            name = ("mean", "variance", "third_moment", "_fourth_cumulant")[order - 1]
            return math.fsum(times * factor**order * getattr(law, name) for law, times, factor in self._parts)
        if self._is_exact:
            moment = self._exact_moment(order, self.mean if order > 1 else Fraction(0))
            return moment - 3 * self.variance**2 if order == 4 else moment
        terms, times = self._terms or (Terms(np.zeros(1, np.int64), self.amounts, self.chances), np.ones(1))
        moments = terms.moment(order) if order > 1 else terms.mean
        return math.fsum(times * (moments - 3 * terms.variance**2 if order == 4 else moments))

    def _exact_moment(self, power: int, about: Fraction) -> Fraction:
        scale = math.lcm(about.denominator, *(amount.denominator for amount in self.ways))
        centre = int(about * scale)
        sums = sum(
            (amount.numerator * (scale // amount.denominator) - centre) ** power * weight
            for amount, weight in self.ways.items()
        )
        return Fraction(sums, scale**power * self.total)

    # Tails and quantiles

    def at_least(self, amount: Fraction | float) -> float:
        place = self._lattice.place_from(amount)
        return self._checked(self._upper.at_least(place), amount)

    def above(self, amount: Fraction | float) -> float:
        place = self._lattice.place_up_to(amount)
        return self._checked(self._upper.at_least(place + 1), amount)

    def at_most(self, amount: Fraction | float) -> float:
        place = self._lattice.place_up_to(amount)
        below = self._lower.at_least(-place)
        if below.value <= 0.5:
            return self._checked(below, amount)
        above = self._upper.at_least(place + 1, far=below.value < 1 - 1e-16)  # as `quantile` works it out
        return self._checked(above._replace(value=1 - above.value), amount)

    def quantile(self, share: float) -> float:
        """The least amount that is not exceeded with at least this chance."""
        place, chance = self._quantile_place(share)
        if chance.noise > _MOST_NOISE * chance.value:
            place, chance = self._quantile_place(share, far=True)
        self._checked(chance._replace(lump=0.0), self._lattice.amount(place))  # blurring only moves a quantile a little
        return self._lattice.amount(place)

    def rough_quantile(self, share: float) -> float:
        """For a picture: as near as the effort allows, and never refused."""
        return self._lattice.amount(self._quantile_place(share)[0])

    def _quantile_place(self, share: float, far: bool = False) -> tuple[float, Chance]:
        """With the chance of the tail that starts there. If `far`, that is tilted wherever it helps."""
        if share in (0, 1):
            return self._upper.most if share else self._upper.least, Chance(1.0)
        # The margins are for rounding, where `share` is the very chance of some amount or less.
        if share <= 0.5:
            first, chance = self._lower.first_below(share * (1 - 1e-11), far)
            return 1 - first, chance
        first, chance = self._upper.first_below((1 - share) * (1 + 1e-11) + 1e-16, far)
        return first - 1, chance

    def at_least_as_drawn(self, draws: Floats, points: int) -> float:
        """For a sum of terms: the chance of at least the sum of these draws of them.

        It is exact if the values have a step of which `points` cover the sum. Otherwise it is exact for the values and
        the draws rounded to such a step, so that draws which are equal stay equal.
        """
        assert self._terms is not None
        terms, times = self._terms
        ranges = terms.most - terms.least
        if not ranges.any():
            return 1.0
        away = abs(draws.sum() - self.mean)
        reach = min(12 * math.sqrt(self.variance + ranges.max() * away) + 4 * ranges.max(), float(times @ ranges))
        step = float(decimal_step(terms.values) or 0)
        if step * points <= 2 * reach:
            step = 2 * reach / (points - 1)
        tail = Tail(Terms(terms.starts, np.rint(terms.values / step), terms.chances), times, self._effort)
        return tail.at_least(min(float(np.rint(draws / step).sum()), tail.most)).value  # a misdeal can pay any amount

    @cached_property
    def _lattice(self) -> Lattice:
        if self._terms is not None:
            return lattice_of_floats(*self._terms)
        draws: Counter[tuple[Distribution, Fraction]] = Counter()
        for law, times, factor in self.parts:
            draws[law, factor] += times
        return lattice_of_parts(
            ([factor * Fraction(amount) for amount in law.ways], law.chances, times)
            for (law, factor), times in draws.items()
        )

    @cached_property
    def _upper(self) -> Tail:
        return Tail(self._lattice.terms, self._lattice.times, self._effort)

    @cached_property
    def _lower(self) -> Tail:
        return mirrored(self._upper)

    def _checked(self, chance: Chance, amount: Fraction | float) -> float:
        if chance.lump > _MOST_LUMP * chance.value + 1e-300:
            raise BadValueError(
                f"the chance at {amount_words(float(amount))} cannot be told within 1% of itself: the amounts share no "
                "usable step, and a lump of the chance lies there. Round the stakes, or ask about another amount."
            )
        if chance.noise > _MOST_NOISE * chance.value + 1e-300:
            raise BadValueError(
                f"the chance at {amount_words(float(amount))} is too small to tell from rounding error. "
                "Ask about an amount nearer the mean, or add up fewer different runs."
            )
        return chance.value

    # Ruin and growth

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
        """The same amounts, tilted so that they have this mean."""
        return self if mean == self.mean else self.tilted(self.tilt_to_mean(mean))

    def tilted(self, tilt: float) -> "Distribution":
        """The same amounts, with each chance weighted by exp(tilt × amount)."""
        return Distribution(self.amounts, self._tilted_weights(tilt))

    def tilt_to_mean(self, mean: float) -> float:
        amounts = self.amounts
        if not amounts[0] < mean < amounts[-1]:
            raise BadValueError(f"amounts from {amounts[0]:g} to {amounts[-1]:g} cannot have a mean of {float(mean):g}")

        def excess(tilt: float) -> float:
            return float(np.average(amounts - float(mean), weights=self._tilted_weights(tilt)))

        far = math.copysign(1 / (amounts[-1] - amounts[0]), -excess(0))
        while excess(far) * excess(0) > 0:
            far *= 4
        return _zero_of(excess, 0, far)

    def _tilted_weights(self, tilt: float) -> Floats:
        exponents = tilt * self.amounts
        return np.asarray(self.chances * np.exp(exponents - exponents.max()))


def _listed(numbers: Iterable[Any]) -> list[Any]:
    """As Python's own numbers, which do not overflow."""
    return [number.item() if isinstance(number, np.generic) else number for number in numbers]


def _zero_of(function: Callable[[float], float], start: float, end: float) -> float:
    """By bisection. SciPy's root finders take longer to import than most questions here take to answer."""
    parts, at_start = 2**62, function(start)

    def point(part: int) -> float:
        return start + (end - start) * (part / parts)

    def is_past(part: int) -> bool:
        return at_start == 0 or (function(point(part)) > 0) != (at_start > 0)

    return point(bisect_left(range(parts), True, key=is_past))
