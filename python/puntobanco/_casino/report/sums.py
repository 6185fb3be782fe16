"""Totals of estimates over several bets."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from puntobanco._support.statistics.estimate import Estimate


class Total(NamedTuple):
    """A sum of estimates. They share their shoes, so their 95% intervals are added, which errs on the wide side."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, estimates: Sequence[Estimate]) -> "Total":
        intervals = [estimate.confidence_interval() for estimate in estimates]
        lows, highs = [low for low, _ in intervals], [high for _, high in intervals]
        return cls(sum(estimate.value for estimate in estimates), sum(lows), sum(highs))

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)
