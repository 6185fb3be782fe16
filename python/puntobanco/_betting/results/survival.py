"""The chance that a winning system ever loses a bankroll, from the law of its result on one shoe.

Let a shoe win X, and need a bankroll of D to cover every stake on the way. The chance of ruin from a bankroll u is

    ruin(u) = P(D > u) + E[ruin(u + X); D <= u].

That is solved on a grid of bankrolls up to a few times the largest D. Above those, ruin falls as exp(-R u), where R
is Lundberg's root. The root alone would miss the losses within a shoe that are won back before its end.
"""

import math
from collections.abc import Mapping

import numpy as np

from puntobanco._odds.laws.distribution import Distribution
from puntobanco._support.arrays import Floats

_GRID_POINTS = 400  # they are closest together near 0
_MAX_STEPS = 100  # Ruin drops at each bankroll that a shoe needed. So many of the smallest get a point on either side.
_GRID_REACH = 3  # times the largest bankroll that a shoe needed
_STEEPEST_FALL = 50  # of the logarithm of ruin across the grid. A steeper one leaves nothing at the top anyway
_BISECTIONS = 50


class Survival:
    """The chance of ruin from any bankroll, and the bankroll for any chance of ruin."""

    def __init__(self, shoe_results: Mapping[tuple[float, float], int], mean_win: float) -> None:
        """Takes how many shoes had each (X, D). `mean_win` is known far better than the mean of X, and replaces it."""
        self._won, self._needed = np.array(list(shoe_results)).T
        shoes = np.array(list(shoe_results.values()), float)

        # The sample's chances are tilted until their mean is `mean_win`, if its amounts allow that.
        sample = Distribution(self._won, shoes)
        law = sample.with_mean(mean_win) if sample.amounts[0] < mean_win < sample.amounts[-1] else sample
        tilted_chances = np.array([law.ways[amount] / law.total for amount in sample.ways], float)
        tilt_by_amount = tilted_chances / sample.chances
        self._chances = shoes / shoes.sum() * tilt_by_amount[sample.amounts.searchsorted(self._won)]
        self._root = law.lundberg_root()

        self._top = _GRID_REACH * self._needed.max()
        steps = np.unique(self._needed)[:_MAX_STEPS]
        just_below_steps = steps * (1 - 1e-9)
        self._grid = np.union1d(self._top * np.linspace(0, 1, _GRID_POINTS) ** 2, [just_below_steps, steps])
        self._decay = min(self._root, _STEEPEST_FALL / self._top)
        self._ruin_on_grid = self._solve()

    def _solve(self) -> Floats:
        """The equation at the top of this module, at every point of the grid, is a linear system."""
        ruin_at_once, weights = zip(*map(self._after_one_shoe, self._grid), strict=True)
        return np.asarray(np.linalg.solve(np.eye(len(self._grid)) - np.array(weights), ruin_at_once), float)

    def _after_one_shoe(self, bankroll: float) -> tuple[float, Floats]:
        """The chance of ruin in the next shoe; and otherwise the weight of each grid point's chance of ruin."""
        covered = self._needed <= bankroll
        after = bankroll + self._won[covered]
        chances = self._chances[covered]

        # Each new bankroll is shared between the grid's points on either side of it.
        below = np.clip(self._grid.searchsorted(after, side="right") - 1, 0, len(self._grid) - 2)
        share_above = np.clip((after - self._grid[below]) / np.diff(self._grid)[below], 0, 1)
        weights = np.zeros(len(self._grid))
        for point, share in [(below, 1 - share_above), (below + 1, share_above)]:
            # What is interpolated is ruin(u) exp(R u), which is nearly level.
            falls = np.exp(-self._decay * (after - self._grid[point]))
            weights += np.bincount(point, chances * share * falls, len(weights))
        return float(self._chances[~covered].sum()), weights

    def ruin(self, bankroll: float) -> float:
        if bankroll > self._top:
            return self.ruin(self._top) * math.exp(-self._root * (bankroll - self._top))
        ruin_at_once, weights = self._after_one_shoe(bankroll)
        chance = ruin_at_once + float(weights @ self._ruin_on_grid)
        return min(max(chance, 0.0), 1.0)

    def bankroll(self, ruin: float) -> float:
        """The least bankroll whose chance of ruin is no more than this."""
        at_the_top = self.ruin(self._top)
        if at_the_top > ruin:
            return float(self._top + math.log(at_the_top / ruin) / self._root)
        too_little = 0.0
        enough = float(self._top)
        for _ in range(_BISECTIONS):  # Ruin falls in steps, so no smoother method would do.
            middle = (too_little + enough) / 2
            if self.ruin(middle) > ruin:
                too_little = middle
            else:
                enough = middle
        return enough
