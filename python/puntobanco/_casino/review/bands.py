"""A bettor's running win, and the bands that honest bettors keep to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from puntobanco._odds.laws.convolution import Effort
from puntobanco._odds.laws.distribution import Distribution
from puntobanco._odds.laws.terms import Terms
from puntobanco._support.arrays import Array, Floats

_MOST_POINTS = 2000
_EFFORT = Effort(points=2**11, work=3 * 10**5)  # which is finer than a picture can show


class Running(NamedTuple):
    """Sums over the coups so far, from none."""

    coups: Floats
    won: Floats
    mean: Floats
    variance: Floats
    third: Floats
    least: Floats
    most: Floats


def running_sums(won: Floats, terms: Terms) -> Floats:
    """The fields of `Running`, a row each."""
    by_coup = np.ones(len(won)), won, terms.mean, terms.variance, terms.moment(3), terms.least, terms.most
    points = np.unique(np.linspace(0, len(won), _MOST_POINTS).round().astype(int))
    return np.pad(np.cumsum(by_coup, axis=1), ((0, 0), (1, 0)))[:, points]


def running_quantiles(run: Running, stored: tuple[Array, ...] | None, shares: Sequence[float]) -> list[Floats]:
    """For each share, that quantile of the win at each point of the run.

    They are worked out at up to fifty points. Between those, their distance from the mean in SDs is interpolated.

    Args:
        stored: The fields of `Terms`, and then which of those each coup is. A review that was pickled without them
            has only its running moments.
    """
    if stored is None:
        terms = _with_the_moments_of(run)
        which, drawn = np.arange(len(terms.starts)), np.arange(len(run.coups))
    else:
        terms, which, drawn = Terms(*stored[:3]), stored[3], run.coups.astype(int)
    last, count = len(drawn) - 1, min(max(10**6 // len(terms.values), 6), 50)
    points = np.arange(1, last + 1)
    if last > count:  # they are closest at the start, where the shape changes fastest
        points = np.unique(np.rint(np.linspace(1, np.sqrt(last), count) ** 2).astype(int))

    quantiles = []
    for point in points:
        used, times = np.unique(which[: drawn[point]], return_counts=True)
        law = Distribution.of_terms(terms.only(used), times, _EFFORT)
        quantiles.append([law.rough_quantile(share) for share in shares])
    sd = np.sqrt(run.variance)
    in_sds = (np.transpose(quantiles) - run.mean[points]) / np.where(sd[points] > 0, sd[points], np.inf)
    return [np.clip(run.mean + sd * np.interp(np.arange(last + 1), points, row), run.least, run.most) for row in in_sds]


def _with_the_moments_of(run: Running) -> Terms:
    """For each stretch between two points, the one term of two values that has its first three moments."""
    mean, variance, third = np.diff([run.mean, run.variance, run.third])
    lean = third / np.where(variance > 0, variance, np.inf)
    gap = np.sqrt(lean**2 + 4 * variance.clip(min=0))
    chance_of_higher = (1 - lean / np.where(gap > 0, gap, np.inf)) / 2
    values = mean[:, None] + (lean[:, None] + np.outer(gap, [-1, 1])) / 2
    return Terms.of_rows(values, np.column_stack([1 - chance_of_higher, chance_of_higher]))
