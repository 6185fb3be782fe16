"""The one estimator under every simulated figure: batch means, Student's t, and the variance that exact odds imply.

A figure is a ratio of two sums, such as the money won over the shoes dealt. The numerator is called the top, and the
denominator the bottom. Both are split between independent batches: groups of shoes or of chains, trials, or coups. The
batches' scatter about the ratio gives its error, unless the variance lies in prizes so rare that the run may not have
met them. docs/error-bars.md is the readers' account.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from puntobanco._support.arrays import Array

from .estimate import Estimate, with_rule
from .intervals import Power, RarePrizes, Student, Wilson, t_multiplier

# A prize is "due" as many times as the run is expected to meet it. Once the largest prizes are due so many times, the
# scatter can be trusted to include them.
_WELL_MET = 100
# A poor shuffle may repeat a prize within a chain. Up to so many repeats of each still leave enough different prizes.
_HARMLESS_REPEATS = 5
# If no batch is over twice another, their effective number is at least this share of their real one.
_ABOUT_EQUAL = 0.88
# The scatter tells nothing until something has happened in so many batches.
_ENOUGH_ACTIVE = 10


def effective_size(sizes: Array) -> float:
    """The number of equal batches that would tell as much as these. A stub of a chain counts for little."""
    count = int(np.count_nonzero(sizes))
    if not count:
        return 0
    effective = float(sum(sizes.tolist()) ** 2 / sum(size**2 for size in sizes.tolist()))
    return count if effective >= _ABOUT_EQUAL * count else effective


class Batches(NamedTuple):
    """A ratio's two sums, and how independent batches scatter about it."""

    top: Fraction | float
    bottom: Fraction | float
    size: float  # how many batches there are; fewer if they are unequal, as `effective_size` gives
    scatter: float  # the sum over the batches of (its top - the ratio × its bottom) squared
    active: float = math.inf  # how many of them had anything to add to the top, such as a bet
    hidden: float = 0  # variance of the top that was averaged away before the batches were summed

    @classmethod
    def of(cls, tops: Array, bottoms: Array, dealt: Array | None = None, bets: Array | None = None) -> "Batches":
        """The batches of each group's two sums. As integers or fractions, they lose nothing to cancellation.

        Args:
            dealt: Each group's shoes or coups, which say how large a batch it is. By default the bottoms say so. That
                will not do where a group that was dealt can have a bottom of 0, as when the bottoms are its bets.
            bets: Each group's bets, if a group can have none. Only those that have some count as `active`.
        """
        top = sum(tops.tolist())
        bottom = sum(bottoms.tolist())
        size = effective_size(bottoms if dealt is None else dealt)
        if not bottom:
            return cls(top, bottom, size, 0.0)
        departures = (tops.astype(object) * bottom - bottoms.astype(object) * top) / bottom
        active = math.inf if bets is None else int(np.count_nonzero(bets))
        return cls(top, bottom, size, float((departures**2).sum()), active)

    @property
    def variance(self) -> float:
        """The variance of the top, as the scatter gives it. It is infinite if the batches cannot tell."""
        if self.size < 2 or self.scatter == 0 or self.active < min(int(self.size), _ENOUGH_ACTIVE):
            return math.inf
        return self.scatter * self.size / (self.size - 1) + self.hidden


class Known(NamedTuple):
    """What is known of the top's variance apart from the scatter, from the odds of the bets that were made."""

    variance: float | None  # if the coups are independent and have their usual odds; None without exact odds
    due: float  # how many times the prizes that make up the variance are due: the bets over their kurtosis
    exact: bool = True  # False if the bets may have had other odds, so that the variance is only a floor

    @property
    def is_well_met(self) -> bool:
        """Whether the run has met enough of its large wins and losses to tell the variance by itself."""
        return self.due >= _WELL_MET

    def in_chains(self, length: int) -> "Known":
        """What is still known if a poor shuffle links `length` shoes in a chain.

        One prize may come again in each of them, so the odds tell far less.
        """
        return Known(None, self.due * min(1, _HARMLESS_REPEATS / length))


def ratio(batches: Batches, known: Known | None = None) -> Estimate:
    """One sum over another. Its error is infinite where neither the scatter nor the odds can tell it."""
    if not batches.bottom:
        return Estimate(math.nan, math.inf)
    value = float(Fraction(batches.top) / Fraction(batches.bottom))
    bottom = float(batches.bottom)
    variance = batches.variance
    if known is not None and known.exact and known.variance == 0:
        return Estimate(value, 0.0)
    if known is not None and not known.is_well_met:
        if known.variance is None:
            return Estimate(value, math.inf)
        if known.exact:
            return with_rule(value, math.sqrt(known.variance) / bottom, RarePrizes(known.due))
        variance = max(variance, known.variance)
    if variance == math.inf:
        return Estimate(value, math.inf)
    return with_rule(value, math.sqrt(variance) / bottom, Student(batches.size - 1))


def share(batches: Batches, independent: int) -> Estimate:
    """The share of some trials, the bottom, that were hits, the top.

    Args:
        independent: How many of the trials are surely independent. If none is a hit, or all are, there is no
            scatter, and the interval rests on this number alone.
    """
    if batches.bottom and batches.top in (0, batches.bottom):
        rule = Wilson(independent)
        _, width = rule.ends(0, 0, 0.95)  # The error is the one that would give a normal interval this width.
        value = 1.0 if batches.top else 0.0
        return with_rule(value, width / t_multiplier(math.inf, 0.95), rule)
    found = ratio(batches._replace(active=math.inf))  # Wilson's interval is made for a few hits
    if found.standard_error == math.inf:
        return found
    trials = found.value * (1 - found.value) / found.standard_error**2
    return with_rule(found.value, found.standard_error, Wilson(trials, batches.size - 1))


def positive_ratio(batches: Batches, due: float) -> Estimate:
    """A ratio whose top has only positive terms: mostly small, with large ones that are `due` so many times.

    A run that is short of the large ones has a low figure and a low scatter too. So the interval is that of the
    figure's reciprocal, which reaches further up than down.
    """
    found = ratio(batches, Known(None, due))
    if found.standard_error == math.inf:
        return found
    return power_of_a_mean(found.value, found.standard_error / found.value, -1, batches.size)


def power_of_a_mean(value: float, relative_error: float, exponent: float, batches: float) -> Estimate:
    """A positive figure that goes as a power of a mean over batches, with its error by the delta method."""
    if not math.isfinite(relative_error) or batches < 2:
        return Estimate(value, math.inf)
    return with_rule(value, value * relative_error, Power(exponent, batches - 1))
