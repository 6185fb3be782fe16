"""The chance of each sum of many independent terms, by the discrete Fourier transform.

The sums are laid on a circle of points, called a window, which is wide enough to hold all but a negligible chance. The
transform of a sum is the product of its terms' transforms, so any number of draws of a term costs only one power.
"""

import math
from dataclasses import dataclass

import numpy as np

from puntobanco._support.arrays import Array, Floats

from .terms import Terms

_NEGLIGIBLE = 1e-17  # of a frequency's amplitude, and of the chance that a window leaves out
_BLUR = 2.8  # the SD, in points, of a normal error whose transform is negligible at the highest frequency
_MARGIN = 64  # the points at each end of a blurred window, into which the blur spreads
_FEW_VALUES = 16  # a term with more is transformed by the FFT, and not value by value
_MANY_DRAWS = 100  # a power of this many or more is taken through its logarithm
_WORK_OF_A_TERM = 10**4  # NumPy's overhead


@dataclass(frozen=True)
class Effort:
    """How far a convolution may go."""

    points: int  # the most in a window. Sums that lie closer together than that allows are blurred
    work: int  # values times frequencies. The terms that are left after so much go by their first four cumulants
    tolerance: float = math.inf  # If the cumulants could put a chance out by more than this, the work goes on instead.


@dataclass(frozen=True)
class Window:
    """The chances of the sums first, first + spacing, and so on. They cover all but a negligible chance."""

    first: float
    spacing: float
    chances: Floats
    blur: float  # the SD, in points, of a normal error that was added to the sum; 0 if the chances are exact
    noise: float  # about the most by which a sum of these chances is wrong


def extent(terms: Terms, times: Array) -> tuple[float, float]:
    """The least and the greatest sum that are not negligibly rare, by Chernoff's bound."""
    least = float(times @ terms.least)
    most = float(times @ terms.most)
    if least == most:
        return least, most
    rarity = -math.log(_NEGLIGIBLE)

    def bound(tilt: float) -> float:
        """How far from 0 the sum can go, in the direction of the tilt. Any tilt gives a true bound."""
        _, log_weights = terms.tilted(tilt)
        return (float(times @ log_weights) + rarity) / abs(tilt)

    def best_bound(tilt: float) -> float:
        """Halves the tilt for as long as that tightens the bound."""
        best = math.inf
        following = bound(tilt)
        while following < best:
            best = following
            tilt /= 2
            following = bound(tilt)
        return best

    # This tilt is the best for a normal sum. A long tail needs a smaller one.
    widest_term = float((terms.most - terms.least).max())
    tilt = math.sqrt(2 * rarity / (float(times @ terms.variance) + (widest_term / 1000) ** 2))
    return max(least, -best_bound(-tilt)), min(most, best_bound(tilt))


def exact_window(terms: Terms, times: Array, low: float, high: float, effort: Effort) -> Window:
    """A point for each whole number. The terms' values must be whole, and their sum's extent is `low` to `high`."""
    first = math.floor(low)
    size = 2 ** math.ceil(math.log2(high - first + 2))
    centres = np.rint(terms.mean)
    transform = _Transform(size, is_whole=True)
    transform.add(terms.with_values(terms.values - centres.repeat(terms.sizes)), times, effort)
    transform.shift((int(times @ centres) - first) % size)
    return Window(first, 1, transform.chances(), 0, transform.noise)


def blurred_window(terms: Terms, times: Array, low: float, high: float, effort: Effort) -> Window:
    """For any terms. A small normal error is added to the sum, which makes its law smooth enough to sample at points.

    The terms' values are not rounded, so the error does not grow with their number.
    """
    # The more values there are to transform, the fewer points: from 2**20 down to 2**15.
    values = int(terms.sizes.clip(max=_FEW_VALUES).sum())
    size = min(2 ** min(max(24 - values.bit_length(), 15), 20), effort.points)
    spacing = (high - low) / (size - 2 * _MARGIN)
    first = low - _MARGIN * spacing
    transform = _Transform(size, is_whole=False)
    transform.add(terms.with_values(terms.deviations / spacing), times, effort)
    transform.shift((float(times @ terms.mean) - first) / spacing)
    return Window(first, spacing, transform.chances(), transform.blur, transform.noise)


class _Transform:
    """The characteristic function of a sum on a circle of `size` points, at the frequencies where it is not negligible.

    Few frequencies are left after many draws, which is what makes a sum of many terms quick. The transform of one draw
    is always held less 1, so that its digits last through a power of many millions.
    """

    def __init__(self, size: int, is_whole: bool) -> None:
        self._size = size
        self._is_whole = is_whole
        self._frequencies = np.arange(size // 2 + 1)
        self._amplitudes = np.ones(size // 2 + 1, complex)
        self._roots_of_unity_less_one: Array | None = None  # a table, made when it is worth its cost
        self.noise = 1e-14
        self.blur = 0.0
        if not is_whole:
            self.blur = _BLUR
            self._amplitudes *= np.exp(-((_BLUR * self._angles()) ** 2) / 2)

    def add(self, terms: Terms, times: Array, effort: Effort) -> None:
        """Adds so many draws of each term. Those of most variance go first, since they remove most frequencies."""
        self.noise += 1e-15 * math.sqrt(times.sum())
        waiting = np.argsort(times * terms.variance).tolist()
        work = 0
        work_allowed = effort.work
        while waiting:
            if work >= work_allowed:
                factors, error = self._by_cumulants(terms, times, waiting)
                if error <= effort.tolerance:
                    self._amplitudes *= factors
                    self.noise += error
                    return
                work_allowed *= 2
            term = waiting.pop()
            places = terms.places(term)
            self._add_term(terms.values[places], terms.chances[places], int(times[term]))
            work += terms.sizes[term] * len(self._frequencies) + _WORK_OF_A_TERM

    def shift(self, points: float) -> None:
        """Adds a constant."""
        self._amplitudes *= np.exp(-2j * np.pi / self._size * (points * self._frequencies % self._size))

    def chances(self) -> Floats:
        spectrum = np.zeros(self._size // 2 + 1, complex)
        spectrum[self._frequencies] = self._amplitudes
        return np.fft.irfft(spectrum)

    def _angles(self) -> Floats:
        return np.asarray(2 * np.pi / self._size * self._frequencies, np.float64)

    def _keep(self, kept: Array) -> None:
        self._frequencies = self._frequencies[kept]
        self._amplitudes = self._amplitudes[kept]

    def _drop_what_will_vanish(self, less_one: Array, times: int) -> Array:
        """Drops the frequencies that so many draws will make negligible. Returns one draw's transform at the rest."""
        kept = np.abs(1 + less_one) > _NEGLIGIBLE ** (1 / times)
        self._keep(kept)
        return np.asarray(less_one[kept])

    def _add_term(self, values: Floats, chances: Floats, times: int) -> None:
        less_one = self._one_draw(values, chances, times)
        if times < _MANY_DRAWS:
            self._amplitudes *= (1 + less_one) ** times
        else:
            less_one = self._drop_what_will_vanish(less_one, times)
            self._amplitudes *= np.exp(times * _complex_log1p(less_one))
        self._keep(np.abs(self._amplitudes) > _NEGLIGIBLE)

    def _one_draw(self, values: Floats, chances: Floats, times: int) -> Array:
        """One draw's transform, less 1, at the frequencies that are kept.

        Going value by value is accurate, and the FFT is quick. So the FFT first shows which frequencies will matter,
        and its own answer is used only if there are still too many.
        """
        has_many_values = len(values) > _FEW_VALUES
        fft_may_help = has_many_values or (self._is_whole and times >= _MANY_DRAWS)
        if not fft_may_help or self._is_quick_by_values(values):
            return self._by_values(values, chances)

        less_one = self._drop_what_will_vanish(self._by_fft(values, chances) - 1, times)
        if self._is_quick_by_values(values) or not has_many_values:
            return self._by_values(values, chances)
        self.noise += 1e-15 * times
        if not self._is_whole:  # sharing a value between two points adds to the variance
            self.blur = math.sqrt(self.blur**2 + times * float(chances @ (values % 1 * (-values % 1))))
        return less_one

    def _is_quick_by_values(self, values: Floats) -> bool:
        return len(values) * len(self._frequencies) <= 2 * self._size

    def _by_fft(self, values: Floats, chances: Floats) -> Array:
        """One draw's transform. A value between two points is shared between them, so as to keep its mean."""
        below = np.floor(values).astype(np.int64)
        share_above = values % 1
        circle = np.bincount(below % self._size, chances * (1 - share_above), self._size)
        circle += np.bincount((below + 1) % self._size, chances * share_above, self._size)
        return np.asarray(np.fft.rfft(circle)[self._frequencies])

    def _by_values(self, values: Floats, chances: Floats) -> Array:
        """One draw's transform, less 1."""
        if self._is_whole and self._roots_of_unity_less_one is None and len(self._frequencies) > self._size // 8:
            self._roots_of_unity_less_one = _rotation_less_one(np.fft.fftfreq(self._size))
        total = np.zeros(len(self._frequencies), complex)
        for value, chance in zip(values.tolist(), chances.tolist(), strict=True):
            total += chance * self._of_a_constant(value)
        return total

    def _of_a_constant(self, value: float) -> Array:
        """The transform of a certain value, less 1."""
        if self._roots_of_unity_less_one is None:
            turns = value / self._size * self._frequencies
            return _rotation_less_one(turns - np.rint(turns))
        points = (int(value) % self._size) * self._frequencies
        return np.asarray(self._roots_of_unity_less_one[points & (self._size - 1)])  # the size is a power of 2

    def _by_cumulants(self, terms: Terms, times: Array, which: list[int]) -> tuple[Array, float]:
        """The transform of these terms together, from the first four terms of the series for its logarithm; and about
        the most by which that would put a sum of chances out. It is poor for long shots that seldom win."""

        def summed(by_term: Floats) -> float:
            return float((times * by_term)[which].sum())

        third_moments = terms.moment(3)
        mean = summed(terms.mean)
        variance = summed(terms.variance)
        third = summed(third_moments)
        fourth = summed(terms.cumulant(4))

        angles = self._angles()
        decay = variance * angles**2 / 2
        decay -= np.minimum(fourth * angles**4 / 24, decay / 2)  # the series diverges at high frequencies
        factors = np.exp(-decay - 1j * (mean * angles - third * angles**3 / 6))

        # The error is the next two terms. The sixth cumulant is taken at thirty times the moment, which is generous.
        fifth = summed(terms.moment(5) - 10 * third_moments * terms.variance)
        sixth_moment = summed(terms.moment(6))
        relative_errors = np.minimum(abs(fifth) * angles**5 / 120 + sixth_moment * angles**6 / 24, 1)
        errors = np.abs(self._amplitudes * factors) * relative_errors
        return factors, float(errors @ (1 / self._frequencies.clip(min=1)))


def _rotation_less_one(turns: Array) -> Array:
    """exp(−2πi × turns) − 1, by the half-angle formulas. They are as accurate as NumPy's expm1, and twice as quick."""
    sine = np.sin(np.pi * turns)
    less_one = np.empty(len(turns), complex)
    less_one.real = -2 * sine * sine
    less_one.imag = -2 * sine * np.cos(np.pi * turns)
    return less_one


def _complex_log1p(numbers: Array) -> Array:
    """NumPy's own loses the digits of a small complex number."""
    real = numbers.real
    imaginary = numbers.imag
    return np.asarray(np.log1p(2 * real + real**2 + imaginary**2) / 2 + 1j * np.arctan2(imaginary, 1 + real))
