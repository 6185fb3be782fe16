"""What the odds of the bets that a system made say about the variance of its win, for the estimator."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from puntobanco._odds.spread import UNKNOWN, Spread
from puntobanco._support.arrays import Array
from puntobanco._support.statistics.estimator import Known
from puntobanco._support.stored_json import field, real

_CHUNK = 2**16  # batches at a time, so that no long array is made
_FEWEST_LARGE = 25  # stakes. Those that double without end have so many near the top in under 1% of runs
_FEWEST_UNKNOWN = 100  # the same for a user's stakes, which may grow without end more slowly


class Prizes(NamedTuple):
    """What is known beforehand of the bets that a system made.

    Attributes:
        rarest: The odds of the bet whose prizes take longest to meet; None if no bet was made.
        usual_odds: Whether they were made with no knowledge of the cards, so that their variance is exact.
        top_stake: The variance of one bet at the top of a counter's ramp, which a run may never reach. It is 0 with
            no counter, and None for a user's code, whose stakes could be anything.
    """

    rarest: Spread | None
    usual_odds: bool
    top_stake: float | None = 0

    def including(self, spreads: Iterable[Spread | None]) -> "Prizes":
        made = filter(None, [self.rarest, *spreads])
        return self._replace(rarest=max(made, key=lambda spread: (spread.kurtosis, spread), default=None))

    def joined(self, other: "Prizes") -> "Prizes":
        """With another run's of the same system, which may have been saved with less."""
        tops = self.top_stake, other.top_stake
        top_stake = None if None in tops else max(filter(None, tops), default=0)
        return Prizes(self.rarest, self.usual_odds and other.usual_odds, top_stake).including([other.rarest])

    def document(self) -> dict[str, Any]:
        return self._asdict() | {"rarest": self.rarest and self.rarest._asdict()}

    @classmethod
    def read(cls, document: dict[str, Any]) -> Self:
        """From a saved study. The first ones have no such field, and name only the bets whose odds were not known."""
        if "prizes" not in document:
            return cls(UNKNOWN._replace(exact=not document.get("unpriced")), False)
        saved = field(document, "prizes", dict)
        rarest = None if saved.get("rarest") is None else Spread.read(field(saved, "rarest", dict))
        top_stake = None if saved.get("top_stake") is None else real(saved, "top_stake")
        return cls(rarest, field(saved, "usual_odds", bool), top_stake)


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

    def are_met(self, prizes: Prizes) -> bool:
        """Whether the run has made enough of the system's largest stakes to tell what they add."""
        if prizes.top_stake is None:
            return self.variance**2 >= _FEWEST_UNKNOWN * self.unevenness
        return not self.rest_on_a_few and self.variance >= _FEWEST_LARGE * prizes.top_stake

    def known(self, prizes: Prizes) -> Known:
        """The variance of the whole win, and how well its parts are met: both rare prizes and rare large stakes."""
        spread = prizes.rarest
        if spread is None or not self.variance:
            return Known(None, math.inf if spread is None or spread.exact else 0)
        if not self.are_met(prizes):
            return Known(None, 0)
        from_prizes = spread.kurtosis * self.squared_per_bet / (spread.variance or 1)
        due = self.variance**2 / (from_prizes + self.unevenness)
        return Known(self.variance if spread.exact else None, due, exact=prizes.usual_odds)
