"""The chance that a sum of independent terms reaches a whole number, right in relative terms however small it is.

There are three methods, and `Tail.at_least` chooses among them:

- A Fourier transform, tilted if the chance is small: see tilted_view.py.
- Listing the sum in two halves, if there are few draws: see sums.py.
- A mixture. A rare and huge value, such as a jackpot, would need too many points in a transform. So the number of times
  that it comes is taken as given, the tail of the rest is worked out, and the results are added up.

Throughout, `far` says that the far tail matters. Without it, a small chance is right only in absolute terms.
"""

import math
from bisect import bisect_left
from functools import cached_property, lru_cache

import numpy as np

from puntobanco._support.arrays import Array, Floats

from .convolution import Effort
from .sums import Halves, ListedAmount, listed_halves, listed_sums
from .terms import Terms
from .tilted_view import Chance, TiltedView

FULL_EFFORT = Effort(points=2**21, work=2 * 10**7)

_MIN_UNTILTED = 1e-4  # a chance above this needs no tilt
_TILTS = 2.0 ** (np.arange(-64 * 16, 10 * 16) / 16)  # near enough to each other that any sum has one to suit it
_MAX_OUTLIERS = 6  # mixtures within mixtures


class Tail:
    """The upper tail of a sum in which each term is drawn so many `times`."""

    def __init__(self, terms: Terms, times: Array, effort: Effort = FULL_EFFORT, outliers_removed: int = 0) -> None:
        self.terms = terms
        self.times = times
        self.effort = effort
        self.outliers_removed = outliers_removed  # by the mixtures that this tail is a part of
        self.least = float(times @ terms.least)
        self.most = float(times @ terms.most)
        self._is_whole = terms.are_whole
        self._view = lru_cache(maxsize=2)(self._new_view)

    def mirrored(self) -> "Tail":
        """The upper tail of the sum's negative."""
        return Tail(self.terms.with_values(-self.terms.values), self.times, self.effort)

    def at_least(self, total: float, far: bool = True) -> Chance:
        if total <= self.least:
            return Chance(1.0)
        if total > self.most:
            return Chance(0.0)
        tilt, bound = self.chernoff(total) if far else (0.0, 1.0)
        if bound == 0:
            return Chance(0.0)

        view = self._view(tilt if bound < _MIN_UNTILTED else 0.0)
        if total < view.surely_reached:
            return Chance(1.0)
        if not view.is_small and self._halves:
            return Chance(self._halves.at_least(total))
        if not view.is_small and self._mixture:
            return self._mixture.at_least(total, far)
        found = view.at_least(total)
        if not far or found.noise <= 1e-8 * found.value:
            return found

        # The transform was too noisy. An outlier may be the cause, or else the chance is far below its bound.
        if self._mixture:
            return self._mixture.at_least(total, far)
        if found.noise > 1e-4 * found.value:
            return self._view(tilt).at_least(total)
        return found

    def chernoff(self, total: float) -> tuple[float, float]:
        """The tilt under which `total` is about the mean, and Chernoff's bound on the chance of so much or more."""
        if total - 0.5 <= self.times @ self.terms.mean:
            return 0.0, 1.0

        def mean_reaches_total(tilt: float) -> bool:
            tilted, _ = self.terms.tilted(tilt)
            return bool(self.times @ tilted.mean >= total - 0.5)

        tilt = float(_TILTS[bisect_left(_TILTS, True, hi=len(_TILTS) - 1, key=mean_reaches_total)])
        _, log_weights = self.terms.tilted(tilt)
        return tilt, math.exp(min(float(self.times @ log_weights) - tilt * total, 0))

    def first_below(self, chance: float, far: bool) -> tuple[int, Chance]:
        """The least whole number that is reached with less than this chance; and the chance of the number before it."""
        far = far or chance < _MIN_UNTILTED

        def is_below(total: int) -> bool:
            if far:  # the bound may settle it, and saves a transform for each tilt
                _, bound = self.chernoff(total)
                if bound < chance:
                    return True
            return self.at_least(total, far).value < chance

        totals = range(math.floor(self.least), math.floor(self.most) + 2)
        first = totals[bisect_left(totals, True, key=is_below)]
        return first, self.at_least(first - 1, far)

    def every_sum(self) -> ListedAmount | None:
        """The sums and their chances, of which those below 1e-14 may be rounding error. None if there are too many."""
        view = self._view(0.0)
        if not view.is_small:
            listed = listed_sums(self.terms, self.times, self.effort.work)
            if listed is not None:
                return listed
        if not view.is_exact:
            return None
        window = view.window
        return ListedAmount(window.first + np.arange(len(window.chances), dtype=np.float64), window.chances)

    def _new_view(self, tilt: float) -> TiltedView:
        return TiltedView(self.terms, self.times, tilt, self._is_whole, self.effort)

    @cached_property
    def _halves(self) -> Halves | None:
        return listed_halves(self.terms, self.times, self.effort.work)

    @cached_property
    def _mixture(self) -> "_Mixture | None":
        """Over the value that lies farthest from its term's mean. None if that would not help."""
        if self.outliers_removed == _MAX_OUTLIERS:
            return None
        farthest = int(np.abs(self.terms.deviations).argmax())
        mixture = _Mixture(self, farthest)
        return mixture if mixture.is_worthwhile else None


class _Mixture:
    """A tail, as a sum over the number of times that one outlying value comes. That number is binomial."""

    def __init__(self, tail: Tail, place: int) -> None:
        """`place` is that of the outlier among the values of the tail's terms."""
        terms = tail.terms
        self._tail = tail
        self._term = int(terms.owner[place])
        self._draws = int(tail.times[self._term])
        self._outlier = float(terms.values[place])
        self._is_other_value = np.arange(len(terms.values)) != place
        self._chance_of_outlier = float(terms.chances[place])
        self._chance_otherwise = float(terms.chances[self._is_other_value & (terms.owner == self._term)].sum())
        self._sd_of_count = math.sqrt(self._draws * self._chance_of_outlier * self._chance_otherwise)
        self._tail_given = lru_cache(maxsize=8)(self._new_tail_given)

    @property
    def is_worthwhile(self) -> bool:
        """Whether the outlier lies over four SDs of all the rest away, and there are not too many counts to add up."""
        if self._chance_otherwise <= 0:
            return False
        gap = abs(self._outlier - self._rest.mean[self._term])
        return bool(gap**2 > 16 * (self._tail.times @ self._rest.variance) and self._sd_of_count <= 1000)

    def at_least(self, total: float, far: bool) -> Chance:
        counts, weights = self._binomial
        needed = total - counts * self._outlier  # from the rest, for each count
        bound_if_count, is_certain = self._bounds(needed, counts)
        bounds = np.where(is_certain, 0, weights * bound_if_count)

        # The counts that could add most go first, so that the others can be left out once they are negligible.
        value = float(weights[is_certain].sum())
        noise = 0.0
        lump = 0.0
        for place in np.argsort(-bounds):
            negligible = 1e-14 * value if far else 1e-14
            if bounds[place] <= negligible:
                break
            weight = float(weights[place])
            rest = self._tail_given(int(counts[place]))
            _, closer_bound = rest.chernoff(needed[place])
            if weight * closer_bound > negligible:
                found = rest.at_least(needed[place], far)
                value += weight * found.value
                noise += weight * found.noise
                lump += weight * found.lump
        return Chance(min(value, 1.0), noise, lump)

    def _bounds(self, needed: Floats, counts: Array) -> tuple[Floats, Array]:
        """For each count: a bound on the chance that the rest brings what is needed, and whether that is certain."""
        rest = self._rest
        times = self._tail.times
        means = times @ rest.mean - counts * rest.mean[self._term]
        variances = (times @ rest.variance - counts * rest.variance[self._term]).clip(min=0)
        above_mean = needed - means
        # A quarter of a unit is allowed for rounding.
        of_reaching = _bernstein(above_mean - 0.25, variances, (rest.most - rest.mean).max())
        of_falling_short = _bernstein(-above_mean - 0.25, variances, (rest.mean - rest.least).max())
        return of_reaching, of_falling_short < 1e-16

    @cached_property
    def _rest(self) -> Terms:
        """The terms, given that the outlier does not come."""
        terms = self._tail.terms
        owner = terms.owner[self._is_other_value]
        chances = terms.chances[self._is_other_value]
        chances[owner == self._term] /= self._chance_otherwise
        return Terms.of_owners(owner, terms.values[self._is_other_value], chances)

    @cached_property
    def _binomial(self) -> tuple[Array, Floats]:
        """Each count of outliers that has a chance which a float can hold, and that chance."""
        mean = self._draws * self._chance_of_outlier
        reach = 40 * self._sd_of_count + 200
        counts = np.arange(max(math.floor(mean - reach), 0), min(math.ceil(mean + reach), self._draws) + 1)
        odds = self._chance_of_outlier / self._chance_otherwise
        ratios_to_the_last = (self._draws - counts[:-1]) / counts[1:] * odds
        logarithms = np.append(0, np.log(ratios_to_the_last).cumsum())
        weights = np.exp(logarithms - logarithms.max())
        return counts, weights / weights.sum()

    def _new_tail_given(self, count: int) -> Tail:
        """The tail of all the other draws, given that the outlier comes so many times."""
        times = self._tail.times.copy()
        times[self._term] -= count
        drawn = np.flatnonzero(times)
        outliers_removed = self._tail.outliers_removed + 1
        if not len(drawn):
            return Tail(Terms.zero(), np.ones(1, np.int64), self._tail.effort, outliers_removed)
        return Tail(self._rest.only(drawn), times[drawn], self._tail.effort, outliers_removed)


def _bernstein(distances: Floats, variances: Floats, step: float) -> Floats:
    """Bernstein's bound on the chance that a sum passes its mean by so much, if no draw passes its own by `step`."""
    distances = distances.clip(min=0)
    return np.asarray(np.exp(-(distances**2) / (2 * (variances + step * distances / 3) + 1e-30)))
