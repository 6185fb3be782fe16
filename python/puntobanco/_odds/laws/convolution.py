"""The chance of each sum of many independent terms: by the Fourier transform."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from puntobanco._support.arrays import Array, Floats

from .terms import Terms

_NEGLIGIBLE = 1e-17  # of a frequency's amplitude, and of the chance that a window leaves out
_BLUR = 2.8  # the SD, in points, of a normal error whose transform is negligible at the highest frequency
_FEW_VALUES = 16
_WORK_OF_A_TERM = 10**4  # NumPy's overhead


class Effort(NamedTuple):
    """How far a convolution may go."""

    points: int  # in a window. Sums that lie closer together than that allows are blurred
    work: int  # values times frequencies. The terms that are left after so much go by their first four cumulants


class Window(NamedTuple):
    """The chances of the sums first, first + spacing, and so on. They cover all but a negligible chance."""

    first: float
    spacing: float
    chances: Floats
    blur: float  # the SD, in points, of a normal error that was added to the sum; 0 if the chances are exact
    noise: float  # about the most by which a sum of these chances is wrong


def extent(terms: Terms, times: Array) -> tuple[float, float]:
    """The least and the greatest sum that are not negligibly rare, by Chernoff's bound."""
    least, most, variance = float(times @ terms.least), float(times @ terms.most), float(times @ terms.variance)
    if least == most:
        return least, most
    rarity, widest = -math.log(_NEGLIGIBLE), float((terms.most - terms.least).max())

    def bound(tilt: float) -> float:
        return (float(times @ terms.tilted(tilt)[1]) + rarity) / abs(tilt)

    def best_bound(tilt: float) -> float:
        best, following = math.inf, bound(tilt)
        while following < best:
            tilt /= 2
            best, following = following, bound(tilt)
        return best

    # This tilt is the best for a normal sum. A long tail needs a smaller one.
    tilt = math.sqrt(2 * rarity / (variance + (widest / 1000) ** 2))
    return max(least, -best_bound(-tilt)), min(most, best_bound(tilt))


def exact_window(terms: Terms, times: Array, low: float, high: float, effort: Effort) -> Window:
    """For terms whose values are whole numbers, and whose sum has the extent from `low` to `high`."""
    first = math.floor(low)
    size = 2 ** math.ceil(math.log2(high - first + 2))
    whole = replace(terms, values=terms.values - np.rint(terms.mean).repeat(terms.sizes))
    transform = _Transform(size, is_whole=True)
    transform.add(whole, times, effort)
    transform.shift((int(times @ np.rint(terms.mean)) - first) % size)
    return Window(first, 1, transform.chances(), 0, transform.noise)


def blurred_window(terms: Terms, times: Array, low: float, high: float, effort: Effort) -> Window:
    """For any terms. Their values are not rounded, so the error does not grow with their number."""
    values = int(terms.sizes.clip(max=_FEW_VALUES).sum())
    size = min(2 ** min(max(24 - values.bit_length(), 15), 20), effort.points)
    margin = 64  # points at each end, into which the blur spreads
    spacing = (high - low) / (size - 2 * margin)
    first = low - margin * spacing
    centred = replace(terms, values=(terms.values - terms.mean.repeat(terms.sizes)) / spacing)
    transform = _Transform(size, is_whole=False)
    transform.add(centred, times, effort)
    transform.shift((float(times @ terms.mean) - first) / spacing)
    return Window(first, spacing, transform.chances(), transform.blur, transform.noise)


class _Transform:
    """The characteristic function of a sum on a circle of `size` points, at the frequencies where it is not negligible.

    Few frequencies are left after many draws, which is what makes a sum of many terms quick.
    """

    def __init__(self, size: int, is_whole: bool) -> None:
        self._size, self._is_whole = size, is_whole
        self._frequencies = np.arange(size // 2 + 1)
        self._amplitudes = np.ones(size // 2 + 1, complex)
        self._turns: Array | None = None
        self.blur, self.noise = 0.0, 1e-14
        if not is_whole:
            self.blur = _BLUR
            self._amplitudes *= np.exp(-((_BLUR * self._angles()) ** 2) / 2)

    def add(self, terms: Terms, times: Array, effort: Effort) -> None:
        """Adds so many draws of each term, those of most variance first."""
        self.noise += 1e-15 * math.sqrt(times.sum())
        waiting, work = np.argsort(times * terms.variance).tolist(), 0
        while waiting and work < effort.work:
            term = waiting.pop()
            places = terms.places(term)
            self._add_term(terms.values[places], terms.chances[places], int(times[term]))
            work += terms.sizes[term] * len(self._frequencies) + _WORK_OF_A_TERM
        if waiting:
            self._add_by_cumulants(terms, times, waiting)

    def shift(self, points: float) -> None:
        self._amplitudes *= np.exp(-2j * np.pi / self._size * (points * self._frequencies % self._size))

    def chances(self) -> Floats:
        spectrum = np.zeros(self._size // 2 + 1, complex)
        spectrum[self._frequencies] = self._amplitudes
        return np.fft.irfft(spectrum)

    def _angles(self) -> Floats:
        return np.asarray(2 * np.pi / self._size * self._frequencies, np.float64)

    def _keep(self, kept: Array) -> None:
        self._frequencies, self._amplitudes = self._frequencies[kept], self._amplitudes[kept]

    def _add_term(self, values: Floats, chances: Floats, times: int) -> None:
        """The term's own transform is held less 1, so that its digits last through a power of many millions."""
        least = _NEGLIGIBLE ** (1 / times)
        has_many = len(values) > _FEW_VALUES or (self._is_whole and times >= 100)
        if has_many and len(values) * len(self._frequencies) > 2 * self._size:
            less_one = self._by_fft(values, chances) - 1
            kept = np.abs(1 + less_one) > least
            self._keep(kept)
            if len(values) * len(self._frequencies) <= 2 * self._size or (times >= 100 and len(values) <= _FEW_VALUES):
                less_one = self._by_values(values, chances)
            else:
                less_one = less_one[kept]
                self.noise += 1e-15 * times
                if not self._is_whole:
                    self.blur = math.sqrt(self.blur**2 + times * float(chances @ (values % 1 * (-values % 1))))
        else:
            less_one = self._by_values(values, chances)

        if times < 100:
            self._amplitudes *= (1 + less_one) ** times
        else:
            kept = np.abs(1 + less_one) > least
            self._keep(kept)
            real, imaginary = less_one[kept].real, less_one[kept].imag
            logarithm = np.log1p(2 * real + real**2 + imaginary**2) / 2 + 1j * np.arctan2(imaginary, 1 + real)
            self._amplitudes *= np.exp(times * logarithm)
        self._keep(np.abs(self._amplitudes) > _NEGLIGIBLE)

    def _by_fft(self, values: Floats, chances: Floats) -> Array:
        """One draw's transform. A value between two points is shared between them, so as to keep its mean."""
        below, share = np.floor(values).astype(np.int64), values % 1
        circle = np.bincount(below % self._size, chances * (1 - share), self._size)
        circle += np.bincount((below + 1) % self._size, chances * share, self._size)
        return np.asarray(np.fft.rfft(circle)[self._frequencies])

    def _by_values(self, values: Floats, chances: Floats) -> Array:
        """One draw's transform, less 1."""
        if self._is_whole and self._turns is None and len(self._frequencies) > self._size // 8:
            self._turns = np.expm1(-2j * np.pi * np.fft.fftfreq(self._size))
        total = np.zeros(len(self._frequencies), complex)
        for value, chance in zip(values.tolist(), chances.tolist(), strict=True):
            if self._turns is None:
                circles = value / self._size * self._frequencies
                total += chance * np.expm1(-2j * np.pi * (circles - np.rint(circles)))
            else:
                total += chance * self._turns[int(value) % self._size * self._frequencies & (self._size - 1)]
        return total

    def _add_by_cumulants(self, terms: Terms, times: Array, which: list[int]) -> None:
        second, third = terms.variance, terms.moment(3)
        cumulants = terms.mean, second, third, terms.moment(4) - 3 * second**2, terms.moment(5) - 10 * third * second
        mean, variance, skew, fourth, fifth, sixth_moment = (
            float((times * figure)[which].sum()) for figure in (*cumulants, terms.moment(6))
        )
        angles = self._angles()
        decay = variance * angles**2 / 2
        decay -= np.minimum(fourth * angles**4 / 24, decay / 2)  # the series diverges at high frequencies
        self._amplitudes *= np.exp(-decay - 1j * (mean * angles - skew * angles**3 / 6))
        # The next two terms of the series. The sixth cumulant is taken at thirty times the moment, which is generous.
        errors = np.abs(self._amplitudes) * np.minimum(abs(fifth) * angles**5 / 120 + sixth_moment * angles**6 / 24, 1)
        self.noise += float(errors @ (1 / self._frequencies.clip(min=1)))
