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
        return cls(
            value=sum(estimate.value for estimate in estimates),
            low=sum(low for low, _ in intervals),
            high=sum(high for _, high in intervals),
        )

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)
