"""How a value and its standard error become a confidence interval. The estimator chooses one rule for each figure.

Each rule has two methods. `ends` gives the interval that holds the truth with the chance `level`. `is_nearly_normal`
says whether a reader who doubles the standard error has about the right 95% interval.
"""

import math
from dataclasses import astuple, dataclass
from typing import Any, TypeAlias

_MANY = 15  # degrees of freedom, or hits, from which two standard errors either way make a fair 95% interval


def t_multiplier(freedom: float, level: float) -> float:
    """How many standard errors reach either way, by Student's t with these degrees of freedom."""
    tail = (1 - level) / 2
    if freedom == math.inf:
        from statistics import NormalDist

        return -NormalDist().inv_cdf(tail)
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, tail))


@dataclass(frozen=True)
class Student:
    """For a mean whose error comes from the scatter of `freedom` + 1 batches. Infinite freedom is the normal curve."""

    freedom: float = math.inf

    def ends(self, value: float, error: float, level: float) -> tuple[float, float]:
        margin = t_multiplier(self.freedom, level) * error
        return value - margin, value + margin

    def is_nearly_normal(self, value: float, error: float) -> bool:
        return self.freedom >= _MANY


@dataclass(frozen=True)
class RarePrizes:
    """For a mean whose variance is known, and comes from a prize that is `due` only so many times.

    The hits are a Poisson count. When few are due, a single one too many can pass the normal interval's end,
    so the interval reaches a little beyond the most hits that are likely.
    """

    due: float

    def ends(self, value: float, error: float, level: float) -> tuple[float, float]:
        multiplier = t_multiplier(math.inf, level)
        if not self.is_nearly_normal(value, error):
            most_hits = _poisson_quantile(self.due, level)
            if most_hits > 0:
                multiplier = max(multiplier, (most_hits + 0.1 - self.due) / math.sqrt(self.due))
        return value - multiplier * error, value + multiplier * error

    def is_nearly_normal(self, value: float, error: float) -> bool:
        return self.due >= 1.5


def _poisson_quantile(mean: float, level: float) -> int:
    from scipy.special import pdtr

    hits = 0
    while pdtr(hits, mean) < level:
        hits += 1
    return hits


@dataclass(frozen=True)
class Wilson:
    """For a share of some `trials`: Wilson's score interval, which stays between 0 and 1.

    Where trials depend on each other, `trials` is the number of independent ones that would be as informative.
    """

    trials: float
    freedom: float = math.inf

    def ends(self, value: float, error: float, level: float) -> tuple[float, float]:
        return self._low_end(value, level), 1 - self._low_end(1 - value, level)

    def _low_end(self, share: float, level: float) -> float:
        hits = share * self.trials
        if hits == 0:
            return 0.0
        z = t_multiplier(self.freedom, level)
        low = (hits + z**2 / 2 - z * math.sqrt(hits * (1 - share) + z**2 / 4)) / (self.trials + z**2)
        if hits < 3.5:  # Wilson's end is too high here, so it gives way to Poisson's (Brown, Cai and DasGupta, 2001)
            from scipy.special import gammaincinv

            low = min(low, float(gammaincinv(hits, 1 - level)) / self.trials)
        return low

    def is_nearly_normal(self, value: float, error: float) -> bool:
        return self.freedom >= _MANY and min(value, 1 - value) * self.trials >= _MANY


@dataclass(frozen=True)
class Power:
    """For a positive figure that goes as this `exponent` of a mean: the mean's interval, raised to that power."""

    exponent: float
    freedom: float

    def ends(self, value: float, error: float, level: float) -> tuple[float, float]:
        # The mean's own interval reaches this share of the mean either way.
        margin = t_multiplier(self.freedom, level) * error / (abs(self.exponent) * value)
        at_high_mean = value * (1 + margin) ** self.exponent
        if margin >= 1:  # The mean's interval takes in 0.
            return (0.0, at_high_mean) if self.exponent > 0 else (at_high_mean, math.inf)
        at_low_mean = value * (1 - margin) ** self.exponent
        return min(at_low_mean, at_high_mean), max(at_low_mean, at_high_mean)

    def is_nearly_normal(self, value: float, error: float) -> bool:
        return self.freedom >= _MANY and error < value / 8


@dataclass(frozen=True)
class Scaled:
    """For a multiple of another figure: that figure's own interval, with both ends times the `factor`.

    It keeps the original figure, because Wilson's rule holds only for a share, and `Power` only for a positive value.
    """

    original_rule: "IntervalRule"
    original_value: float
    original_error: float
    factor: float

    def ends(self, value: float, error: float, level: float) -> tuple[float, float]:
        original_ends = self.original_rule.ends(self.original_value, self.original_error, level)
        low, high = sorted(end * self.factor + 0.0 for end in original_ends)  # Adding 0.0 turns -0.0 into 0.0.
        return low, high

    def is_nearly_normal(self, value: float, error: float) -> bool:
        return self.original_rule.is_nearly_normal(self.original_value, self.original_error)


IntervalRule: TypeAlias = Student | RarePrizes | Wilson | Power | Scaled

# The keys are the names that pickles hold, so they must not change.
_PLAIN_RULES: dict[str, type[IntervalRule]] = {
    "Student": Student,
    "RarePrizes": RarePrizes,
    "Wilson": Wilson,
    "Power": Power,
}


def rule_after_scaling(rule: IntervalRule, value: float, error: float, factor: float) -> IntervalRule:
    """The rule for `factor` times a figure that has this rule, value and error. The factor is not 0."""
    if isinstance(rule, Student | RarePrizes):
        return rule  # These reach so many standard errors either way, whatever the scale.
    if isinstance(rule, Scaled):
        return Scaled(rule.original_rule, rule.original_value, rule.original_error, rule.factor * factor)
    return Scaled(rule, value, error, factor)


def rule_as_data(rule: IntervalRule) -> tuple[Any, ...]:
    """The rule's name followed by its fields, so that a pickle names no private class."""
    if isinstance(rule, Scaled):
        return "Scaled", rule_as_data(rule.original_rule), rule.original_value, rule.original_error, rule.factor
    return type(rule).__name__, *astuple(rule)


def rule_from_data(data: tuple[Any, ...]) -> IntervalRule:
    """Undoes `rule_as_data`."""
    name, *fields = data
    if name == "Scaled":
        return Scaled(rule_from_data(fields[0]), *fields[1:])
    return _PLAIN_RULES[name](*fields)
