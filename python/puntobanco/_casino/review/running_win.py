"""A bettor's running win, and the quantiles that an honest bettor's would have at the same stakes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from puntobanco._odds.laws.convolution import Effort
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.laws.moments import two_point_terms
from puntobanco._odds.laws.terms import Terms
from puntobanco._support.arrays import Array, Floats

from .pooling import pooled

_MAX_POINTS = 2000
# Quantiles are worked out at only a few of the points: the fewer, the more values the coups' wins can take.
_MIN_ANCHORS = 6
_MAX_ANCHORS = 50
_VALUES_FOR_ALL_ANCHORS = 10**6
# This effort gives quantiles that are finer than a picture can show.
_EFFORT = Effort(points=2**11, work=3 * 10**5)
# That effort transforms only about twenty terms. It would take any others by their cumulants, and that series
# diverges for a long shot. So if there are more terms than this, they are first pooled.
_MAX_TERMS_UNPOOLED = 16


@dataclass(frozen=True, eq=False)
class CoupOdds:
    """What each coup could have won. Coups with the same stakes and the same odds share one term."""

    terms: Terms
    term_of_coup: Array

    def distribution_of_first(self, coups: int) -> Distribution:
        """Returns the distribution of the total win on the first so many coups."""
        used, times = np.unique(self.term_of_coup[:coups], return_counts=True)
        terms = self.terms.only(used)
        if len(used) > _MAX_TERMS_UNPOOLED:
            terms, times = pooled(terms, times)
        return Distribution.of_terms(terms, times, _EFFORT)


@dataclass(frozen=True, eq=False)
class RunningWin:
    """Sums over the coups so far, at up to 2,000 evenly spaced points. The first point is before any coup."""

    coups: Floats
    won: Floats
    # These describe what could have been won by then.
    mean: Floats
    variance: Floats
    third_moment: Floats
    least: Floats
    most: Floats
    odds: CoupOdds | None  # If this is None, the quantiles come from the moments alone.

    @staticmethod
    def of(won: Floats, possible: Terms, odds: CoupOdds) -> "RunningWin":
        """`won` has what each coup won, and `possible` has a term for what each could have won."""
        one_each = np.ones(len(won))
        by_coup = [one_each, won, possible.mean, possible.variance, possible.moment(3), possible.least, possible.most]
        from_zero = np.pad(np.cumsum(by_coup, axis=1), ((0, 0), (1, 0)))
        points = np.unique(np.linspace(0, len(won), _MAX_POINTS).round().astype(int))
        return RunningWin._from_rows(from_zero[:, points], odds)

    @staticmethod
    def _from_rows(sums: Floats, odds: CoupOdds | None) -> "RunningWin":
        coups, won, mean, variance, third_moment, least, most = sums
        return RunningWin(coups, won, mean, variance, third_moment, least, most, odds)

    def as_arrays(self) -> tuple[Floats, tuple[Array, ...] | None]:
        """Returns the sums and the odds in the plain form that a pickle holds."""
        sums = np.array([self.coups, self.won, self.mean, self.variance, self.third_moment, self.least, self.most])
        if self.odds is None:
            return sums, None
        terms = self.odds.terms
        return sums, (terms.starts, terms.values, terms.chances, self.odds.term_of_coup)

    @staticmethod
    def from_arrays(sums: Floats, odds: tuple[Array, ...] | None) -> "RunningWin":
        """This is the inverse of `as_arrays`."""
        if odds is None:
            return RunningWin._from_rows(sums, None)
        starts, values, chances, term_of_coup = odds
        return RunningWin._from_rows(sums, CoupOdds(Terms(starts, values, chances), term_of_coup))

    def quantiles(self, shares: Sequence[float]) -> list[Floats]:
        """Returns, for each share, that quantile of an honest bettor's win at every point.

        They are worked out at a few points, the anchors. Between those, their distance from the mean in standard
        deviations is interpolated.
        """
        points = np.arange(len(self.coups))
        if self.odds is None:
            # One term then stands for all the coups between two points.
            terms = two_point_terms(*np.diff([self.mean, self.variance, self.third_moment]))
            odds = CoupOdds(terms, np.arange(len(terms.starts)))
            terms_drawn = points
        else:
            odds = self.odds
            terms_drawn = self.coups.astype(int)

        anchors = _anchors(last_point=len(points) - 1, values=len(odds.terms.values))
        at_anchors = []
        for anchor in anchors:
            distribution = odds.distribution_of_first(terms_drawn[anchor])
            at_anchors.append([distribution.rough_quantile(share) for share in shares])

        sd = np.sqrt(self.variance)
        in_sds = (np.transpose(at_anchors) - self.mean[anchors]) / np.where(sd[anchors] > 0, sd[anchors], np.inf)
        return [np.clip(self.mean + sd * np.interp(points, anchors, row), self.least, self.most) for row in in_sds]


def _anchors(last_point: int, values: int) -> Array:
    """Chooses the anchors. They are closest at the start, where the shape of the distribution changes fastest."""
    count = min(max(_VALUES_FOR_ALL_ANCHORS // values, _MIN_ANCHORS), _MAX_ANCHORS)
    if last_point <= count:
        return np.arange(1, last_point + 1)
    return np.unique(np.rint(np.linspace(1, np.sqrt(last_point), count) ** 2).astype(int))
