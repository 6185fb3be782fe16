"""A multiplied bet's payouts as plain data, for the engines that draw its multipliers."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from puntobanco._run.drawn import DrawnTable
from puntobanco._support.arrays import Ints

from .engine_form import as_fraction


@dataclass(frozen=True, eq=False)
class DrawnForm:
    """It has the part of an `EngineForm` that settling a bet needs, under the same names."""

    table: DrawnTable
    floats: tuple[float, ...]  # the payout of each kind

    @cached_property
    def payouts(self) -> tuple[Fraction, ...]:
        """The payout of each kind as a fraction."""
        return tuple(map(as_fraction, self.floats))

    @property
    def largest(self) -> Fraction:
        """The largest win or loss."""
        return max(map(abs, self.payouts))

    @property
    def denominator(self) -> int:
        """The least number that makes every payout whole."""
        return math.lcm(*(payout.denominator for payout in self.payouts))

    def scaled(self, scale: Fraction | int) -> Ints:
        """The payout of each kind times `scale`, rounded."""
        return np.array([round(payout * scale) for payout in self.payouts], np.int64)
