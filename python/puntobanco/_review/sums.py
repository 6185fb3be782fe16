"""Sums of independent amounts that each take a few values: their moments, and their tails however long the odds."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._support.arrays import Array, Floats
from .._support.extras import require

_WORK = 2 * 10**7  # values times frequencies, after which the amounts of least variance go by their cumulants


@dataclass(frozen=True)
class Amounts:
    """Every value of every amount, with its chance. `owner` counts up from 0, and says whose each is."""

    owner: Array
    values: Floats
    chances: Floats

    @staticmethod
    def of_rows(values: Floats, chances: Floats | float) -> "Amounts":
        """An amount a row."""
        owner, column = np.nonzero(chances := np.broadcast_to(chances, values.shape))
        return Amounts(owner, values[owner, column], chances[owner, column])

    def only(self, wanted: Array) -> "Amounts":
        """Those with these ascending numbers, numbered afresh."""
        kept = np.isin(self.owner, wanted)
        return Amounts(wanted.searchsorted(self.owner[kept]), self.values[kept], self.chances[kept])

    @cached_property
    def starts(self) -> Array:
        return np.flatnonzero(np.diff(self.owner, prepend=-1))

    @cached_property
    def least(self) -> Floats:
        return np.minimum.reduceat(self.values, self.starts)

    @cached_property
    def most(self) -> Floats:
        return np.maximum.reduceat(self.values, self.starts)

    @cached_property
    def mean(self) -> Floats:
        return np.add.reduceat(self.chances * self.values, self.starts)

    def moment(self, power: int) -> Floats:
        """About the mean."""
        return np.add.reduceat(self.chances * (self.values - self.mean[self.owner]) ** power, self.starts)

    def tilted(self, tilt: Floats | float) -> tuple["Amounts", Floats]:
        """With each chance weighted by exp(tilt × value); and the logarithm of each amount's mean weight."""
        tilt = np.broadcast_to(tilt, self.most.shape)
        peak = np.maximum(tilt * self.most, tilt * self.least)
        weights = self.chances * np.exp(tilt[self.owner] * self.values - peak[self.owner])
        totals = np.add.reduceat(weights, self.starts)
        tilted = replace(self, chances=weights / totals[self.owner])
        vars(tilted)["starts"] = self.starts
        return tilted, np.log(totals) + peak


def chance_of_at_least(seen: Floats, amounts: Amounts, times: Array, points: int = 2**18) -> float:
    """That the amounts, each drawn `times` times, add up to at least what the draws in `seen` did.

    They are convolved on a grid of at most `points`. That is exact where all values are multiples of its step, and
    otherwise exact for the values, and what was seen, rounded to it. The chances are first tilted so that the sum which
    was seen is a typical one, or the transform's rounding would swamp a small tail.
    """
    ranges, variance = amounts.most - amounts.least, times @ amounts.moment(2)
    if not ranges.any():
        return 1.0
    away = abs(seen.sum() - times @ amounts.mean)
    reach = min(12 * math.sqrt(variance + ranges.max() * away) + 4 * ranges.max(), float(times @ ranges))
    step = _common_step(amounts.values)
    step = step if 2 * reach < step * points else 2 * reach / (points - 1)
    amounts = replace(amounts, values=np.rint(amounts.values / step))
    total = int(min(np.rint(seen / step).sum(), times @ amounts.most))  # a misdeal can pay more than any coup
    if total <= times @ amounts.least:
        return 1.0

    tilt = _tilt_to(total - 0.5, amounts, times)
    tilted, log_means = amounts.tilted(tilt)
    size = 2 ** math.ceil(math.log2(2 * reach / step + 4))
    above = np.fft.fftfreq(size, 1 / size)  # how far each point of the circle is above the total
    side = above >= 0 if tilt >= 0 else above < 0
    weighted = _circular_sum(tilted, times, total, size)[side] @ np.exp(-tilt * above[side])
    chance = float(np.clip(weighted * math.exp(times @ log_means - tilt * total), 0, 1))
    return chance if tilt >= 0 else 1 - chance


def _common_step(values: Floats) -> float:
    """The largest that divides them all, if they are in ten-thousandths, as 95% of some cents is. Otherwise 0."""
    whole = np.rint(values * 10**4)
    if np.abs(whole).max() > 2**53 or not np.allclose(whole, values * 10**4, rtol=1e-13, atol=1e-6):
        return 0.0
    return int(np.gcd.reduce(whole.astype(np.int64))) / 10**4


def _tilt_to(target: float, amounts: Amounts, times: Array) -> float:
    def beyond(tilt: float) -> float:
        return float(times @ amounts.tilted(tilt)[0].mean - target)

    start = beyond(0)
    far = math.copysign(1 / math.sqrt(times @ amounts.moment(2) + (amounts.most - amounts.least).max() ** 2), -start)
    while beyond(far) * start > 0:
        far *= 4
    return float(require("scipy.optimize", "records", "review").brentq(beyond, 0, far, xtol=abs(far) / 10**6))


def _circular_sum(amounts: Amounts, times: Array, origin: int, size: int) -> Floats:
    """The chance of each whole sum less `origin`, modulo `size`."""
    roots = np.exp(-2j * np.pi / size * np.arange(size))
    frequencies, variances = np.arange(size // 2 + 1), times * amounts.moment(2)
    spectrum, work = roots[-origin % size * frequencies % size], 0
    waiting, ends = np.argsort(variances).tolist(), np.append(amounts.starts[1:], len(amounts.owner))
    while waiting and work < _WORK:
        own = slice(amounts.starts[which := waiting.pop()], ends[which])
        values = amounts.values[own].astype(np.int64) % size
        terms = (
            chance * roots[value * frequencies & (size - 1)]
            for value, chance in zip(values, amounts.chances[own], strict=True)
        )
        spectrum *= sum(terms) ** int(times[which])
        alive = np.abs(spectrum) > 1e-15
        spectrum, frequencies, work = spectrum[alive], frequencies[alive], work + len(values) * len(alive) + 10**4
    mean, variance, third = ((times * of)[waiting].sum() for of in (amounts.mean, amounts.moment(2), amounts.moment(3)))
    turn, whole = -2j * np.pi / size * frequencies, np.zeros(size // 2 + 1, complex)
    whole[frequencies] = spectrum * np.exp(mean * turn + variance * turn**2 / 2 + third * turn**3 / 6)
    return np.fft.irfft(whole)
