"""A simulated figure and its error bar."""

import math
from dataclasses import dataclass
from fractions import Fraction

from .arguments import exact_number
from .public import public


@public
@dataclass(frozen=True)
class Estimate:
    """A simulated figure. The standard error is infinite where the sample is too small to tell it."""

    value: float
    standard_error: float

    def confidence_interval(self, confidence_level: float = 0.95) -> tuple[float, float]:
        """The normal interval, as (low, high)."""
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


def mean_of(count: int, total: Fraction, squares: Fraction, variance: float | None = None) -> Estimate:
    """The mean of independent values. Unless their `variance` is given, it is the sample's, if that has any."""
    if variance is None:
        spread = squares - total * total / count
        variance = float(spread / (count - 1)) if spread > 0 else math.inf
    return Estimate(float(total / count), math.sqrt(variance / count))
