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

_POINTS = 400  # of the grid, closest near 0
_STEPS = 100  # amounts that shoes needed, each of which has a point on either side
_REACH = 3  # times the largest bankroll that a shoe needed


class Survival:
    def __init__(self, shoe_results: Mapping[tuple[float, float], int], mean_win: float) -> None:
        """Takes how many shoes had each (X, D). `mean_win` is known far better than the mean of X, and replaces it."""
        self._won, self._needed = np.array(list(shoe_results)).T
        shoes = np.array(list(shoe_results.values()), float)
        sample = Distribution(self._won, shoes)
        law = sample.with_mean(mean_win) if sample.amounts[0] < mean_win < sample.amounts[-1] else sample
        row = sample.amounts.searchsorted(self._won)
        new_chances = np.array([law.ways[amount] / law.total for amount in sample.ways], float)
        self._chances = shoes / shoes.sum() * (new_chances / sample.chances)[row]
        self._root = law.lundberg_root()

        self._top = _REACH * self._needed.max()
        steps = np.unique(self._needed)[:_STEPS]  # ruin drops at each, and most at the smallest
        self._grid = np.union1d(self._top * np.linspace(0, 1, _POINTS) ** 2, [steps * (1 - 1e-9), steps])
        self._decay = min(self._root, 50 / self._top)  # a steeper fall than this leaves nothing at the top anyway
        at_once, later = zip(*map(self._after_one_shoe, self._grid), strict=True)
        self._on_grid = np.linalg.solve(np.eye(len(self._grid)) - np.array(later), at_once)

    def _after_one_shoe(self, bankroll: float) -> tuple[float, Floats]:
        """The chance of ruin in the next shoe; and otherwise the weight of each grid point's chance of ruin."""
        covered = self._needed <= bankroll
        after, chances = bankroll + self._won[covered], self._chances[covered]
        below = np.clip(self._grid.searchsorted(after, side="right") - 1, 0, len(self._grid) - 2)
        up = np.clip((after - self._grid[below]) / np.diff(self._grid)[below], 0, 1)
        weights = np.zeros(len(self._grid))
        for point, part in (below, 1 - up), (below + 1, up):
            # What is interpolated is ruin(u) exp(R u), which is nearly level.
            falls = np.exp(-self._decay * (after - self._grid[point]))
            weights += np.bincount(point, chances * part * falls, len(weights))
        return float(self._chances[~covered].sum()), weights

    def ruin(self, bankroll: float) -> float:
        if bankroll > self._top:
            return self.ruin(self._top) * math.exp(-self._root * (bankroll - self._top))
        at_once, weights = self._after_one_shoe(bankroll)
        return min(max(at_once + float(weights @ self._on_grid), 0.0), 1.0)

    def bankroll(self, ruin: float) -> float:
        """The least whose chance of ruin is no more than this."""
        at_the_top = self.ruin(self._top)
        if at_the_top > ruin:
            return float(self._top + math.log(at_the_top / ruin) / self._root)
        too_little, enough = 0.0, float(self._top)
        for _ in range(50):  # by bisection, since ruin falls in steps
            middle = (too_little + enough) / 2
            if self.ruin(middle) > ruin:
                too_little = middle
            else:
                enough = middle
        return enough
