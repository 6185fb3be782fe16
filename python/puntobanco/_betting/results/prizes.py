"""What the odds of a system's bets say about the variance of its win.

The scatter of a run understates its error until the run has met its rare prizes and made its rare large stakes.
`Prizes` is what the odds tell of the first, and `StakeSums` what the run tells of the second. The estimator takes the
two together, as a `Known`.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Self, TypeAlias

import numpy as np

from puntobanco._odds.spread import Spread
from puntobanco._run.forms import Form, Saved
from puntobanco._run.provenance import Provenance
from puntobanco._support import stored_json
from puntobanco._support.arrays import Array
from puntobanco._support.statistics.estimator import Known

_CHUNK = 2**16  # batches at a time, so that no long array is made

# How many large stakes must share the variance before it is trusted.
# Stakes that double without end have so many near the top in under 1% of runs.
_MIN_LARGE_STAKES = 25
# The stakes of a user's code may grow without end more slowly, so they need more.
_MIN_LARGE_STAKES_OF_USERS_CODE = 100


@dataclass(frozen=True)
class Prizes:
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
        """These prizes, once bets with those odds have been made too."""
        made = [spread for spread in (self.rarest, *spreads) if spread is not None]
        # The rest of the odds settle a tie, so that the choice does not depend on the order of the bets.
        rarest = max(made, key=lambda spread: (spread.kurtosis, spread), default=None)
        return replace(self, rarest=rarest)


class _PrizesForm(Form[Prizes]):
    def read(self, name: str, saved: Saved, provenance: Provenance) -> Prizes:
        prizes = stored_json.field(saved, name, dict)
        rarest = None if prizes.get("rarest") is None else Spread.read(stored_json.field(prizes, "rarest", dict))
        top_stake = None if prizes.get("top_stake") is None else stored_json.real(prizes, "top_stake")
        return Prizes(rarest, stored_json.field(prizes, "usual_odds", bool), top_stake)

    def write(self, name: str, value: Prizes, provenance: Provenance) -> Saved:
        rarest = None if value.rarest is None else value.rarest._asdict()
        return {name: {"rarest": rarest, "usual_odds": value.usual_odds, "top_stake": value.top_stake}}

    def add(self, name: str, ours: Prizes, theirs: Prizes) -> Prizes:
        """Two runs of one system may have made different bets, or been saved with less. The more cautious holds."""
        if ours.top_stake is None or theirs.top_stake is None:
            top_stake = None
        else:
            top_stake = max(ours.top_stake, theirs.top_stake)
        return Prizes(ours.rarest, ours.usual_odds and theirs.usual_odds, top_stake).including([theirs.rarest])


PrizesField: TypeAlias = Annotated[Prizes, _PrizesForm()]


@dataclass(frozen=True)
class StakeSums:
    """Sums over some batches, each of which has what it staked and the variance that its bets imply."""

    batches: int
    variance: float
    squared: float  # the sum of the square of each batch's variance
    squared_per_bet: float  # the same, each divided by its number of bets, were they of variance 1 and of one size

    @classmethod
    def of(cls, deviations: Array, staked: Array) -> Self:
        """From each batch's standard deviation, and what it staked."""
        variance = 0.0
        squared = 0.0
        squared_per_bet = 0.0
        for start in range(0, len(staked), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            made_a_bet = staked[chunk] > 0
            amounts = staked[chunk][made_a_bet]
            variances = np.square(deviations[chunk][made_a_bet], dtype=float)
            variance += float(variances.sum())
            squared += float((variances**2).sum())
            squared_per_bet += float((variances**3 / amounts**2).sum())  # a batch has amount² / variance such bets
        return cls(len(staked), variance, squared, squared_per_bet)

    @property
    def unevenness(self) -> float:
        """The summed squared departures of the batches' variances from their mean."""
        return max(self.squared - self.variance**2 / self.batches, 0)

    @property
    def rest_on_a_few(self) -> bool:
        """Whether a few large stakes make up nearly all the variance. Then still larger ones may have been missed."""
        return self.variance**2 < _MIN_LARGE_STAKES * self.unevenness

    def large_stakes_are_met(self, prizes: Prizes) -> bool:
        """Whether the run has made enough of the system's largest stakes to tell what they add."""
        if prizes.top_stake is None:
            return self.variance**2 >= _MIN_LARGE_STAKES_OF_USERS_CODE * self.unevenness
        return not self.rest_on_a_few and self.variance >= _MIN_LARGE_STAKES * prizes.top_stake

    def known(self, prizes: Prizes) -> Known:
        """The variance of the whole win, and how well its parts are met: both rare prizes and rare large stakes."""
        spread = prizes.rarest
        if spread is None or not self.variance:
            # Nothing was at risk, so nothing can have been missed, unless the odds that say so are from a sample.
            return Known(None, math.inf if spread is None or spread.exact else 0)
        if not self.large_stakes_are_met(prizes):
            return Known(None, 0)
        from_prizes = spread.kurtosis * self.squared_per_bet / (spread.variance or 1)
        due = self.variance**2 / (from_prizes + self.unevenness)
        return Known(self.variance if spread.exact else None, due, exact=prizes.usual_odds)
