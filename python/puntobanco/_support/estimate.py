"""A simulated figure with its error, and how it is printed. estimator.py makes them."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from .arguments import exact_number
from .arrays import Array
from .intervals import IntervalRule, Student
from .public import public

_CLEAR = 0.9973  # the confidence of three standard errors


@public
@dataclass(frozen=True)
class Estimate:
    """A simulated figure. `float()` gives its value, and a format such as ".2%" applies to every number printed.

    It prints as the value ± one standard error. Where that would mislead, as for a share near 0 or a run of a few
    chains, it prints its 95% interval instead; and where the run cannot tell the error, it says so.

    Attributes:
        value: The figure.
        standard_error: It is infinite where the run cannot tell it.

    >>> import puntobanco as pb
    >>> f"{pb.Estimate(0.0106, 0.0003):.2%}"
    '1.06% ± 0.03%'
    """

    value: float
    standard_error: float

    # This is no field, so that an estimate is still made from two numbers and compared by them. `with_rule` sets it.
    _rule: ClassVar[IntervalRule] = Student()

    def confidence_interval(self, confidence_level: float = 0.95) -> tuple[float, float]:
        """The interval, as (low, high), that holds the truth with the chance `confidence_level`.

        It allows for how the figure was found, so it may be wider than the normal interval, or lopsided. That of an
        `Estimate` which you make yourself is the normal one.

        Raises:
            ValueError: If that is not between 0 and 1.

        >>> import puntobanco as pb
        >>> [round(end, 2) for end in pb.Estimate(10, 1).confidence_interval(0.95)]
        [8.04, 11.96]
        """
        level = exact_number("confidence_level", confidence_level)
        if not 0 < level < 1:
            raise ValueError(f"confidence_level must be between 0 and 1, as 0.95 is, not {confidence_level!r}")
        if self.standard_error == math.inf:
            return -math.inf, math.inf
        return self._rule.ends(self.value, self.standard_error, min(float(level), math.nextafter(1, 0)))

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        """With no format, as many decimals as the error bar warrants."""
        spec = spec or f".{_decimals(self.standard_error)}f"
        if math.isnan(self.value):
            return "no figure"
        if self.standard_error == math.inf:
            return f"{self.value:{spec}} (cannot tell the error)"
        if self._rule.is_nearly_normal(self.value, self.standard_error):
            return f"{self.value:{spec}} ± {self.standard_error:{spec.replace('+', '')}}"
        low, high = self.confidence_interval()
        span = f"from {low:{spec}} up" if high == math.inf else f"{low:{spec}} to {high:{spec}}"
        return f"{self.value:{spec}} (95% interval {span})"

    def __str__(self) -> str:
        return format(self)


def with_rule(value: float, standard_error: float, rule: IntervalRule) -> Estimate:
    estimate = Estimate(value, standard_error)
    object.__setattr__(estimate, "_rule", rule)
    return estimate


def clearly_positive(estimate: Estimate) -> bool:
    """Whether the figure is above 0 by three standard errors, or by what is as sure with few batches."""
    return estimate.confidence_interval(_CLEAR)[0] > 0


def clearly_negative(estimate: Estimate) -> bool:
    return estimate.confidence_interval(_CLEAR)[1] < 0


def as_json(estimate: Estimate) -> dict[str, float]:
    """The fields that the commands print."""
    low, high = estimate.confidence_interval()
    return {"value": estimate.value, "standard_error": estimate.standard_error, "low_95": low, "high_95": high}


def _decimals(error: float) -> int:
    return min(max(1 - math.floor(math.log10(error)), 0), 12) if 0 < error < math.inf else 4


def percent(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return "-"
    return f"{estimate:.{_decimals(100 * estimate.standard_error)}%}"


def ratio(
    top: Fraction | float,
    bottom: float,
    units: int,
    scatter: Fraction | float,
    *,
    hidden: float = 0,
    implied: float = 0,
    trusted_from: float = 0,
) -> Estimate:
    """One sum over another, both taken over some independent units: coups, groups of chains, or trials.

    Args:
        scatter: The units' summed squared departures from the ratio. Infinite if they cannot tell it.
        hidden: Variance of the top that is known not to be in the scatter.
        implied: The top's variance by the exact odds of the bets made. Long-odds prizes may not have been met yet,
            so it replaces the sample's unless that reaches `trusted_from` times it.
    """
    if not bottom:
        return Estimate(math.nan, math.inf)
    variance = float(scatter) * units / (units - 1) + hidden if units > 1 else math.inf
    if trusted_from == math.inf or variance < trusted_from * implied:
        variance = implied
    return Estimate(float(Fraction(top) / Fraction(bottom)), math.sqrt(variance) / float(bottom))


def scatter_of(tops: Array, bottoms: Array) -> float:
    """Of some units' two sums. Given as Python's integers, they lose nothing to cancellation."""
    top, bottom = tops.sum(), bottoms.sum()
    return float((((tops * bottom - bottoms * top) / bottom) ** 2).sum()) if bottom else math.inf
