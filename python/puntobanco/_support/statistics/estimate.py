"""A simulated figure with its error, and how it is printed. estimator.py makes them."""

import math
from dataclasses import dataclass
from typing import Any, SupportsFloat, overload

from puntobanco._support.arguments import exact_number, is_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import public

from .intervals import IntervalRule, Student, rule_after_scaling, rule_as_data, rule_from_data

THREE_SIGMA = 0.9973  # the confidence level of three standard errors either way


class _HasRule:
    """Holds the rule for an estimate's confidence intervals, which by default is the normal curve.

    The rule is kept apart from the fields, so that an estimate is made from two numbers and compared by them.
    """

    __slots__ = ("_given_rule",)

    @property
    def _rule(self) -> IntervalRule:
        return getattr(self, "_given_rule", Student())


@public
@dataclass(frozen=True)
class Estimate(_HasRule):
    """A Monte Carlo estimate: a simulated figure with its standard error.

    `float()` gives the value. A format such as ".2%" applies to every number that is printed.

    An estimate prints as its value ± one standard error. Where that would mislead, as for a proportion near 0 or a run
    with few independent samples, it prints its 95% confidence interval instead. If the run was too short to estimate
    the error, the printed text says so.

    Estimates sort and round by their values, but two are equal only if their standard errors are equal too. Multiplying
    or dividing an estimate by a number also scales its error and its interval. You cannot add or subtract estimates,
    because they may be correlated: use their values instead.

    Attributes:
        value: The estimated figure.
        standard_error: The standard error of the value, or infinity if the run cannot estimate it.

    >>> import puntobanco as pb
    >>> f"{pb.Estimate(0.0106, 0.0003):.2%}"
    '1.06% ± 0.03%'
    >>> edge = pb.Estimate(0.0106, 0.0003)
    >>> print(-100 * edge, edge > 0.01, round(edge, 2))
    -1.060 ± 0.030 True 0.01
    """

    value: float
    standard_error: float

    def confidence_interval(self, confidence_level: float = 0.95) -> tuple[float, float]:
        """The confidence interval, as (low, high). It covers the true value with probability `confidence_level`.

        The interval allows for how the figure was estimated, so it may be asymmetric, or wider than the normal
        interval. An `Estimate` that you construct yourself has the normal interval.

        Raises:
            ValueError: If `confidence_level` is not between 0 and 1.

        >>> import puntobanco as pb
        >>> [round(end, 2) for end in pb.Estimate(10, 1).confidence_interval(0.95)]
        [8.04, 11.96]
        """
        level = exact_number("confidence_level", confidence_level)
        if not 0 < level < 1:
            raise BadValueError(
                f"confidence_level must be between 0 and 1, such as 0.95, not {confidence_level!r}",
                argument="confidence_level",
            )
        if self.standard_error == math.inf:
            return -math.inf, math.inf
        return self._rule.ends(self.value, self.standard_error, min(float(level), math.nextafter(1, 0)))

    def __getstate__(self) -> dict[str, Any]:
        """Plain data, so that a pickle names no private class."""
        return {"value": self.value, "standard_error": self.standard_error, "rule": rule_as_data(self._rule)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        object.__setattr__(self, "value", state["value"])
        object.__setattr__(self, "standard_error", state["standard_error"])
        object.__setattr__(self, "_given_rule", rule_from_data(state.get("rule", ("Student",))))

    def __float__(self) -> float:
        return self.value

    def __lt__(self, other: SupportsFloat) -> bool:
        if not _is_comparable(other):
            return NotImplemented
        return bool(self.value < _value_of(other))

    def __le__(self, other: SupportsFloat) -> bool:
        if not _is_comparable(other):
            return NotImplemented
        return bool(self.value <= _value_of(other))

    def __gt__(self, other: SupportsFloat) -> bool:
        if not _is_comparable(other):
            return NotImplemented
        return bool(self.value > _value_of(other))

    def __ge__(self, other: SupportsFloat) -> bool:
        if not _is_comparable(other):
            return NotImplemented
        return bool(self.value >= _value_of(other))

    @overload
    def __round__(self, ndigits: None = None) -> int: ...
    @overload
    def __round__(self, ndigits: int) -> float: ...
    def __round__(self, ndigits: int | None = None) -> float:
        return round(self.value, ndigits)

    def __mul__(self, factor: SupportsFloat) -> "Estimate":
        if not is_number(factor):
            return NotImplemented
        number = _finite_factor(factor)
        if number == 0 and math.isfinite(self.value):
            return Estimate(0.0, 0.0)
        if number == 0:
            return Estimate(math.nan, math.inf)
        return self._scaled(self.value * number, self.standard_error * abs(number), number)

    def __rmul__(self, factor: SupportsFloat) -> "Estimate":
        return self.__mul__(factor)

    def __truediv__(self, divisor: SupportsFloat) -> "Estimate":
        if not is_number(divisor):
            return NotImplemented
        number = _finite_factor(divisor)
        factor = 1 / number  # This raises ZeroDivisionError even where the value is one of NumPy's floats.
        return self._scaled(self.value / number, self.standard_error / abs(number), factor)

    def __neg__(self) -> "Estimate":
        return self * -1

    def _scaled(self, value: float, standard_error: float, factor: float) -> "Estimate":
        """The estimate with this value and error, which are `factor` times our own."""
        rule = rule_after_scaling(self._rule, self.value, self.standard_error, factor)
        return with_rule(value + 0.0, standard_error, rule)  # Adding 0.0 turns -0.0 into 0.0.

    def __format__(self, spec: str) -> str:
        """With no format, or only a comma, as many decimals as the error bar warrants."""
        if spec in ("", ","):
            spec += f".{_decimals(self.value, self.standard_error)}f"
        if math.isnan(self.value):
            return "no figure"
        if self.standard_error == math.inf:
            return f"{self.value:{spec}} (cannot tell the error)"
        if self._rule.is_nearly_normal(self.value, self.standard_error):
            return f"{self.value:{spec}} ± {self.standard_error:{spec.replace('+', '')}}"
        low, high = self.confidence_interval()
        if high == math.inf:
            span = f"from {low:{spec}} up"
        elif low == -math.inf:
            span = f"from {high:{spec}} down"
        else:
            span = f"{low:{spec}} to {high:{spec}}"
        return f"{self.value:{spec}} (95% interval {span})"

    def __str__(self) -> str:
        return format(self)


def _is_comparable(other: object) -> bool:
    return isinstance(other, Estimate) or is_number(other)


def _value_of(other: Any) -> Any:
    """An estimate's value, or a number as it is, so that a fraction or a large integer is compared exactly."""
    return other.value if isinstance(other, Estimate) else other


def _finite_factor(factor: SupportsFloat) -> float:
    number = float(factor)
    if not math.isfinite(number):
        raise BadValueError(f"an Estimate can be scaled only by a finite number, not {number}")
    return number


def with_rule(value: float, standard_error: float, rule: IntervalRule) -> Estimate:
    """An estimate whose confidence intervals come from this rule, instead of from the normal curve."""
    estimate = Estimate(value, standard_error)
    object.__setattr__(estimate, "_given_rule", rule)
    return estimate


def clearly_positive(estimate: Estimate) -> bool:
    """Whether the figure is above 0 by three standard errors, or by what is as sure with few batches."""
    return estimate.confidence_interval(THREE_SIGMA)[0] > 0


def clearly_negative(estimate: Estimate) -> bool:
    """As `clearly_positive`, below 0."""
    return estimate.confidence_interval(THREE_SIGMA)[1] < 0


def as_json(estimate: Estimate) -> dict[str, float]:
    """The fields that the commands print. The 95% interval is among them wherever it is printed in place of ±."""
    fields = {"value": estimate.value, "standard_error": estimate.standard_error}
    if not estimate._rule.is_nearly_normal(estimate.value, estimate.standard_error):
        fields["low_95"], fields["high_95"] = estimate.confidence_interval()
    return fields


def _decimals(value: float, error: float) -> int:
    """Enough decimals for two digits of the error; or for three of the value, if the error is unknown."""
    scale = abs(value) / 10 if error == math.inf else error
    if not 0 < scale < math.inf:
        return 4
    decimals = 1 - math.floor(math.log10(scale))
    return min(max(decimals, 0), 12)


def percent(estimate: Estimate) -> str:
    """The estimate as a percentage, with as many decimals as its error warrants."""
    if math.isnan(estimate.value):
        return "-"
    return f"{estimate:.{_decimals(100 * estimate.value, 100 * estimate.standard_error)}%}"
