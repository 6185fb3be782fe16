"""What the odds of the bets that a system made say about the variance of its win, for the estimator."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from .._odds.spread import UNKNOWN, Spread
from .._support.arrays import Array
from .._support.documents import field
from .._support.estimator import Known

_CHUNK = 2**16  # batches at a time, so that no long array is made
_FEWEST_LARGE = 25  # stakes. Those that double without end have so many near the top in under 1% of runs


class Prizes(NamedTuple):
    """Of the bets that a system made."""

    rarest: Spread | None  # of the bet whose prizes take longest to meet; None if no bet was made
    usual_odds: bool  # whether they were made with no knowledge of the cards, so that their variance is exact

    @classmethod
    def of(cls, spreads: Iterable[Spread], usual_odds: bool) -> Self:
        return cls(max(spreads, key=lambda spread: (spread.kurtosis, spread), default=None), usual_odds)

    def joined(self, other: "Prizes") -> "Prizes":
        return Prizes.of(filter(None, [self.rarest, other.rarest]), self.usual_odds and other.usual_odds)

    def including(self, spreads: Iterable[Spread]) -> "Prizes":
        return self.joined(Prizes.of(spreads, self.usual_odds))

    def document(self) -> dict[str, Any]:
        return {"rarest": self.rarest and self.rarest._asdict(), "usual_odds": self.usual_odds}

    @classmethod
    def read(cls, document: dict[str, Any]) -> Self:
        """From a saved study. The first ones have no such field, and name only the bets whose odds were not known."""
        if "prizes" not in document:
            return cls(UNKNOWN._replace(exact=not document.get("unpriced")), False)
        saved = field(document, "prizes", dict)
        rarest = None if saved.get("rarest") is None else Spread.read(field(saved, "rarest", dict))
        return cls(rarest, field(saved, "usual_odds", bool))


class Stakes(NamedTuple):
    """Sums over some batches, each of which has what it staked and the variance that its bets imply."""

    batches: int
    variance: float
    squared: float  # of each one's variance
    squared_per_bet: float  # the same, each divided by its number of bets, were they of variance 1 and of one size

    @classmethod
    def of(cls, deviations: Array, staked: Array) -> Self:
        """`deviations` are the roots of the variances."""
        sums = np.zeros(3)
        for start in range(0, len(staked), _CHUNK):
            amounts = staked[start : start + _CHUNK]
            variances = np.square(deviations[start : start + _CHUNK][amounts > 0], dtype=float)
            sums += variances.sum(), (variances**2).sum(), (variances**3 / amounts[amounts > 0] ** 2).sum()
        return cls(len(staked), *sums.tolist())

    @property
    def unevenness(self) -> float:
        """The summed squared departures of the batches' variances from their mean."""
        return max(self.squared - self.variance**2 / self.batches, 0)

    @property
    def rest_on_a_few(self) -> bool:
        """Whether a few large stakes make up nearly all the variance. Then still larger ones may have been missed."""
        return self.variance**2 < _FEWEST_LARGE * self.unevenness

    def known(self, prizes: Prizes) -> Known:
        """The variance of the whole win, and how well its parts are met: both rare prizes and rare large stakes."""
        spread = prizes.rarest
        if spread is None or not self.variance:
            return Known(None, math.inf if spread is None or spread.exact else 0)
        if self.rest_on_a_few:
            return Known(None, 0)
        from_prizes = spread.kurtosis * self.squared_per_bet / (spread.variance or 1)
        due = self.variance**2 / (from_prizes + self.unevenness)
        return Known(self.variance if spread.exact else None, due, exact=prizes.usual_odds)
