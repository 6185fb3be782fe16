"""A sum's upper tail, read from one Fourier transform of its exponentially tilted law.

A transform's rounding error is about the same at every point, and would swamp a small chance. Tilting makes the sums in
question typical ones. Their chances are then multiplied back, and the error shrinks with them.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from puntobanco._support.arrays import Array, Floats

from .convolution import Effort, Window, blurred_window, exact_window, extent
from .sums import upper_tails
from .terms import Terms

_FEW_POINTS = 2**16


@dataclass(frozen=True)
class Chance:
    """A chance, and how far it can be trusted."""

    value: float
    noise: float = 0.0  # about the most that rounding adds or takes away
    lump: float = 0.0  # about the most that blurring does, where the sum has a lump at the amount that is asked about


class TiltedView:
    """The tail as one tilt shows it. It is accurate for sums near the tilted mean.

    Attributes:
        surely_reached: Any lower sum is as good as certain to be reached.
        is_exact: Whether its window has a point for every possible sum, so that nothing is blurred.
        is_small: Whether it is exact, and has so few points that no other method could be quicker.
    """

    def __init__(self, terms: Terms, times: Array, tilt: float, is_whole: bool, effort: Effort) -> None:
        self._log_weight = 0.0  # the logarithm of the sum's mean weight
        if tilt:
            terms, log_weights = terms.tilted(tilt)
            self._log_weight = float(times @ log_weights)
        self._terms = replace(terms, chances=terms.chances.clip(min=1e-300))  # so that `extent` can tilt them again
        self._times = times
        self._tilt = tilt
        self._effort = effort
        self._low, self._high = extent(self._terms, times)

        self.surely_reached = -math.inf if tilt else self._low
        self.is_exact = is_whole and self._high - self._low + 3 <= effort.points
        self.is_small = self.is_exact and self._high - self._low <= _FEW_POINTS

    @cached_property
    def window(self) -> Window:
        """The tilted chances."""
        convolve = exact_window if self.is_exact else blurred_window
        return convolve(self._terms, self._times, self._low, self._high, self._effort)

    def at_least(self, total: float) -> Chance:
        window = self.window
        noise = window.noise * float(self._untilting(total))
        if self.is_exact:
            return Chance(self._tail_from(math.ceil(total) - window.first), noise)
        # The tail starts half a unit below `total`, and a point holds the sums within half a spacing of it.
        point = (total - 0.5 - window.first) / window.spacing + 0.5
        return Chance(self._tail_from(point), noise, self._lump_at(point))

    def _lump_at(self, point: float) -> float:
        """How far the tail at this point is from a smooth one, which falls by nearly equal ratios over equal steps."""
        step = 6 * self.window.blur  # beyond the reach of the blur
        value = self._tail_from(point)
        left = self._tail_from(point - step)
        right = self._tail_from(point + step)
        guess_from_left = _next_in_ratio(self._tail_from(point - 2 * step), left)
        guess_from_right = _next_in_ratio(self._tail_from(point + 2 * step), right)
        surprise = max(abs(guess_from_left - value), abs(guess_from_right - value))
        return min(surprise, abs(left - right))

    def _tail_from(self, point: float) -> float:
        """The true chance of this point of the window or a later one. Between two points it is interpolated."""
        point = min(max(point, 0), len(self._tails) - 1)
        before = self._tails[math.floor(point)]
        after = self._tails[math.ceil(point)]
        return float(before + point % 1 * (after - before))

    @cached_property
    def _tails(self) -> Floats:
        """The true chance of each point of the window or a later one, and then 0."""
        chances = self.window.chances
        if self._tilt:
            chances = chances * self._untilting(self.window.first + self.window.spacing * np.arange(len(chances)))
        return np.append(upper_tails(chances), 0).clip(0, 1)

    def _untilting(self, totals: Floats | float) -> Floats:
        """What turns the tilted chance of each total into its true chance. It is held to 1, far below the mean."""
        return np.asarray(np.exp(np.minimum(self._log_weight - self._tilt * totals, 0)))


def _next_in_ratio(first: float, second: float) -> float:
    """The third term of a geometric series."""
    return second * (second / first) if first else 0.0
