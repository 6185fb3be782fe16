"""The chance that a sum of independent terms reaches a whole number, right in relative terms however small it is.

A transform's rounding would swamp a small chance. So the chances are first tilted, to make the sum that is asked about
a typical one. A rare and huge amount, such as a jackpot, would need too many points. So the number of times that it
comes is taken as given, and the results are added up.
"""

import math
from bisect import bisect_left
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from puntobanco._support.arrays import Array, Floats

from .convolution import Effort, Window, blurred_window, exact_window, extent
from .sums import Halves, listed_halves, listed_sums
from .terms import Terms

FULL_EFFORT = Effort(points=2**21, work=2 * 10**7)
_UNTILTED = 1e-4  # a chance above this needs no tilt
_TILTS = 2.0 ** (np.arange(-64 * 16, 10 * 16) / 16)  # near enough to each other that any sum has one to suit it
_MOST_OUTLIERS = 6
_FEW_POINTS = 2**16


class Chance(NamedTuple):
    value: float
    noise: float = 0.0  # about the most that rounding adds or takes away
    lump: float = 0.0  # about the most that blurring does, where the sum has a lump at the amount that is asked about


class Tail:
    """The upper tail of a sum in which each term is drawn so many `times`."""

    def __init__(self, terms: Terms, times: Array, effort: Effort = FULL_EFFORT, outliers: int = 0) -> None:
        self.terms, self.times, self.effort = terms, times, effort
        self.outliers = outliers  # how many have been taken out already
        self.least, self.most = float(times @ terms.least), float(times @ terms.most)
        self._is_whole = bool((terms.values == np.rint(terms.values)).all())
        self._view = lru_cache(maxsize=2)(self._new_view)

    def at_least(self, total: float, far: bool = True) -> Chance:
        """Unless `far`, a chance below 1 in 10,000 is right only in absolute terms."""
        if total <= self.least or total > self.most:
            return Chance(float(total <= self.least))
        tilt, bound = self.chernoff(total) if far else (0.0, 1.0)
        if bound == 0:
            return Chance(0.0)
        view = self._view(tilt if bound < _UNTILTED else 0.0)
        if total < view.low:
            return Chance(1.0)
        if not view.is_small and self._halves:
            return Chance(self._halves.at_least(total))
        if not view.is_small and self._mixture:
            return self._mixture.at_least(total, far)
        found = view.at_least(total)
        if not far or found.noise <= 1e-8 * found.value:
            return found
        if self._mixture:
            return self._mixture.at_least(total, far)
        return self._view(tilt).at_least(total) if found.noise > 1e-4 * found.value else found

    def chernoff(self, total: float) -> tuple[float, float]:
        """The tilt under which `total` is about the mean, and the bound that it gives on the chance of so much."""
        if total - 0.5 <= self.times @ self.terms.mean:
            return 0.0, 1.0

        def reaches(tilt: float) -> bool:
            return bool(self.times @ self.terms.tilted(tilt)[0].mean >= total - 0.5)

        tilt = float(_TILTS[bisect_left(_TILTS, True, hi=len(_TILTS) - 1, key=reaches)])
        return tilt, math.exp(min(float(self.times @ self.terms.tilted(tilt)[1]) - tilt * total, 0))

    def first_below(self, chance: float, far: bool) -> tuple[int, Chance]:
        """The least whole number that is reached with less than this chance; and the chance of the number before it."""
        far = far or chance < _UNTILTED

        def is_below(total: int) -> bool:
            return (far and self.chernoff(total)[1] < chance) or self.at_least(total, far).value < chance

        totals = range(math.floor(self.least), math.floor(self.most) + 2)
        first = totals[bisect_left(totals, True, key=is_below)]
        return first, self.at_least(first - 1, far)

    def every_sum(self) -> tuple[Floats, Floats] | None:
        """The sums and their chances, of which those below 1e-14 may be rounding error. None if there are too many."""
        view = self._view(0.0)
        listed = None if view.is_small else listed_sums(self.terms, self.times, self.effort.work)
        if listed or not view.is_exact:
            return listed
        chances = view.window.chances
        return view.window.first + np.arange(len(chances), dtype=np.float64), chances

    def _new_view(self, tilt: float) -> "_TiltedView":
        return _TiltedView(self.terms, self.times, tilt, self._is_whole, self.effort)

    @cached_property
    def _halves(self) -> Halves | None:
        return listed_halves(self.terms, self.times, self.effort.work)

    @cached_property
    def _mixture(self) -> "_Mixture | None":
        if self.outliers == _MOST_OUTLIERS:
            return None
        farthest = int(np.abs(self.terms.values - self.terms.mean.repeat(self.terms.sizes)).argmax())
        mixture = _Mixture(self, farthest)
        return mixture if mixture.is_worthwhile else None


class _TiltedView:
    """The tail as one tilt shows it. It is accurate for sums near the tilted mean."""

    def __init__(self, terms: Terms, times: Array, tilt: float, is_whole: bool, effort: Effort) -> None:
        tilted, log_weights = terms.tilted(tilt) if tilt else (terms, np.zeros(len(times)))
        self._terms = replace(tilted, chances=tilted.chances.clip(min=1e-300))  # so that they can be tilted again
        self._times, self._tilt, self._log_weight, self._effort = times, tilt, float(times @ log_weights), effort
        self._low, self._high = extent(self._terms, times)
        self.low = -math.inf if tilt else self._low  # any lower sum is as good as certain to be reached
        self.is_exact = is_whole and self._high - self._low + 3 <= effort.points
        self.is_small = self.is_exact and self._high - self._low <= _FEW_POINTS

    @cached_property
    def window(self) -> Window:
        convolve = exact_window if self.is_exact else blurred_window
        return convolve(self._terms, self._times, self._low, self._high, self._effort)

    @cached_property
    def _tails(self) -> Floats:
        """The true chance of each point of the window or a later one, and then 0."""
        chances = self.window.chances
        if self._tilt:
            chances = chances * self._untilting(self.window.first + self.window.spacing * np.arange(len(chances)))
        return np.append(chances[::-1].cumsum()[::-1], 0).clip(0, 1)

    def _untilting(self, totals: Floats | float) -> Floats:
        return np.asarray(np.exp(np.minimum(self._log_weight - self._tilt * totals, 0)))

    def at_least(self, total: float) -> Chance:
        window = self.window
        noise = window.noise * float(self._untilting(total))
        if self.is_exact:
            return Chance(self._from(math.ceil(total) - window.first), noise)
        # A point holds the chance of the sums within half a spacing of it.
        point, reach = (total - 0.5 - window.first) / window.spacing + 0.5, 6 * window.blur
        far_left, left, value, right, far_right = (self._from(point + step * reach) for step in range(-2, 3))
        # A smooth tail falls by nearly equal ratios over equal steps.
        expected = (near * (near / far) if far else 0.0 for near, far in ((left, far_left), (right, far_right)))
        return Chance(value, noise, min(max(abs(guess - value) for guess in expected), abs(left - right)))

    def _from(self, point: float) -> float:
        """Between two points it is interpolated."""
        point = min(max(point, 0), len(self._tails) - 1)
        before, after = self._tails[math.floor(point)], self._tails[math.ceil(point)]
        return float(before + point % 1 * (after - before))


class _Mixture:
    """A tail, as a sum over the number of times that one outlying value comes."""

    def __init__(self, tail: Tail, place: int) -> None:
        terms, self._tail = tail.terms, tail
        self._term = term = int(terms.owner[place])
        self._value, self._draws = float(terms.values[place]), int(tail.times[term])
        kept = np.arange(len(terms.values)) != place
        owner, chances = terms.owner[kept], terms.chances[kept]
        self._chance, self._otherwise = float(terms.chances[place]), float(chances[owner == term].sum())
        self.is_worthwhile = self._otherwise > 0
        if self.is_worthwhile:
            chances[owner == term] /= self._otherwise
            self._rest = Terms.of_owners(owner, terms.values[kept], chances)
            self._spread = math.sqrt(self._draws * self._chance * self._otherwise)  # of the number of times
            gap = abs(self._value - self._rest.mean[term])
            self.is_worthwhile = gap**2 > 16 * (tail.times @ self._rest.variance) and self._spread <= 1000
        self._given = lru_cache(maxsize=8)(self._new_rest)

    def at_least(self, total: float, far: bool) -> Chance:
        counts, weights = self._binomial
        rest, times, term = self._rest, self._tail.times, self._term
        needed = total - counts * self._value
        above_mean = needed - (times @ rest.mean - counts * rest.mean[term])
        variances = (times @ rest.variance - counts * rest.variance[term]).clip(min=0)
        at_most = _bernstein(above_mean - 0.25, variances, (rest.most - rest.mean).max())
        is_certain = _bernstein(-above_mean - 0.25, variances, (rest.mean - rest.least).max()) < 1e-16

        value, noise, lump = float(weights[is_certain].sum()), 0.0, 0.0
        bounds = np.where(is_certain, 0, weights * at_most)
        for place in np.argsort(-bounds):
            negligible = 1e-14 * value if far else 1e-14
            if bounds[place] <= negligible:
                break
            given, weight = self._given(int(counts[place])), float(weights[place])
            if weight * given.chernoff(needed[place])[1] > negligible:
                found = given.at_least(needed[place], far)
                value += weight * found.value
                noise += weight * found.noise
                lump += weight * found.lump
        return Chance(min(value, 1.0), noise, lump)

    @cached_property
    def _binomial(self) -> tuple[Array, Floats]:
        """Each number of times that has a chance which a float can hold, and that chance."""
        mean, reach = self._draws * self._chance, 40 * self._spread + 200
        counts = np.arange(max(math.floor(mean - reach), 0), min(math.ceil(mean + reach), self._draws) + 1)
        ratios = (self._draws - counts[:-1]) / counts[1:] * (self._chance / self._otherwise)
        logarithms = np.append(0, np.log(ratios).cumsum())
        weights = np.exp(logarithms - logarithms.max())
        return counts, weights / weights.sum()

    def _new_rest(self, count: int) -> Tail:
        times = self._tail.times.copy()
        times[self._term] -= count
        drawn = np.flatnonzero(times)
        if len(drawn):
            terms, times = self._rest.only(drawn), times[drawn]
        else:
            terms, times = Terms.of_rows(np.zeros((1, 1)), 1.0), np.ones(1, np.int64)
        return Tail(terms, times, self._tail.effort, self._tail.outliers + 1)


def _bernstein(distances: Floats, variances: Floats, step: float) -> Floats:
    """Bounds the chance that a sum passes its mean by so much, if no draw can pass its own by more than `step`."""
    distances = distances.clip(min=0)
    return np.asarray(np.exp(-(distances**2) / (2 * (variances + step * distances / 3) + 1e-30)))


def mirrored(tail: Tail) -> Tail:
    """The upper tail of the sum's negative."""
    return Tail(replace(tail.terms, values=-tail.terms.values), tail.times, tail.effort)
