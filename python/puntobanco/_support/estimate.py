"""A simulated figure, and the one estimator that gives it an error bar."""

import math
from dataclasses import dataclass
from fractions import Fraction

from .arguments import exact_number
from .arrays import Array
from .public import public


@public
@dataclass(frozen=True)
class Estimate:
    """A simulated figure. `float()` gives its value, and a format such as ".2%" applies to both numbers.

    Attributes:
        value: The figure.
        standard_error: It is infinite where the sample is too small to tell it.

    >>> import puntobanco as pb
    >>> f"{pb.Estimate(0.0106, 0.0003):.2%}"
    '1.06% ± 0.03%'
    """

    value: float
    standard_error: float

    def confidence_interval(self, confidence_level: float = 0.95) -> tuple[float, float]:
        """The normal interval, as (low, high), that holds the truth with the chance `confidence_level`.

        Raises:
            ValueError: If that is not between 0 and 1.

        >>> import puntobanco as pb
        >>> [round(end, 2) for end in pb.Estimate(10, 1).confidence_interval(0.95)]
        [8.04, 11.96]
        """
        from statistics import NormalDist

        level = exact_number("confidence_level", confidence_level)
        if not 0 < level < 1:
            raise ValueError(f"confidence_level must be between 0 and 1, as 0.95 is, not {confidence_level!r}")
        margin = -NormalDist().inv_cdf(float(1 - level) / 2) * self.standard_error
        return self.value - margin, self.value + margin

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        """With no format, as many decimals as the error bar warrants."""
        spec = spec or f".{_decimals(self.standard_error)}f"
        return f"{self.value:{spec}} ± {self.standard_error:{spec.replace('+', '')}}"

    def __str__(self) -> str:
        return format(self)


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
