"""What a backtest found."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._game.rules import Rules, describe
from .._support.arrays import Array, Bytes, Floats, Ints
from .._support.display import Grid, Tabulated, counted
from .._support.estimate import Estimate, percent
from .._support.figures import new_figure, tidy
from .._support.public import public

# How a trial ended, as in the core's Ending.
LENGTH, TARGET, RUIN = range(3)
_CHUNK = 2**16


@public
@dataclass(frozen=True, eq=False)
class Replay:
    """One shoe, played. The arrays have an entry for each coup until the trial ended.

    Attributes:
        stakes: 0 where the coup was sat out.
        bankroll: After the coup.
    """

    stakes: Floats
    bankroll: Floats
    ruined: bool
    reached_target: bool


@public
@dataclass(frozen=True, eq=False, repr=False)
class Trials(Tabulated):
    """The trials of a backtest. The arrays have an entry a trial.

    Attributes:
        final: The bankroll at the end.
        staked: The sum of the stakes, pushes included.
        drawdown: The largest fall from a peak of the bankroll.
        length: The coups dealt, those sat out included.
        bankroll: At the start.
        seed: What repeats the run; None for records.
    """

    final: Floats
    staked: Floats
    drawdown: Floats
    length: Ints
    _endings: Bytes
    bankroll: float
    rules: Rules
    seed: int | None
    engine: str

    def __len__(self) -> int:
        return len(self.final)

    @property
    def ruin(self) -> Estimate:
        """The share of trials that could not cover a stake, or lost everything."""
        return self._share(RUIN)

    @property
    def reached_target(self) -> Estimate:
        return self._share(TARGET)

    @property
    def profit(self) -> Estimate:
        """The mean gain of a trial."""
        return self._ratio(lambda rows: self.final[rows] - self.bankroll, lambda rows: np.ones(len(self.final[rows])))

    @property
    def loss_per_unit_staked(self) -> Estimate:
        """All losses over all stakes. No progression moves its expectation from the house edge."""
        return self._ratio(lambda rows: self.bankroll - self.final[rows], lambda rows: self.staked[rows])

    def _share(self, ending: int) -> Estimate:
        """If no trial or every trial ended so, the error bar is that of one exception."""
        trials, count = len(self), int(np.count_nonzero(self._endings == ending))
        spread = max(count * (trials - count), trials - 1)
        return Estimate(count / trials, math.sqrt(spread / (trials - 1)) / trials if trials > 1 else math.inf)

    def _ratio(self, top: Callable[[slice], Array], bottom: Callable[[slice], Array]) -> Estimate:
        """Of two sums over the trials, taken in chunks so that no long array is made."""
        chunks = [slice(start, start + _CHUNK) for start in range(0, len(self), _CHUNK)]
        below = math.fsum(bottom(rows).sum() for rows in chunks)
        if not below:
            return Estimate(math.nan, math.inf)
        ratio = math.fsum(top(rows).sum() for rows in chunks) / below
        if len(self) < 2 or (self.final.min() == self.final.max() and self.staked.any()):
            return Estimate(ratio, math.inf)  # the trials that end otherwise have not been seen yet
        scatter = math.fsum(np.square(top(rows) - ratio * bottom(rows)).sum() for rows in chunks)
        return Estimate(ratio, math.sqrt(scatter * len(self) / (len(self) - 1)) / below)

    def __eq__(self, other: object) -> bool:
        """Whatever the engine or threads."""
        if not isinstance(other, Trials):
            return NotImplemented
        return all(np.array_equal(value, vars(other)[name]) for name, value in vars(self).items() if name != "engine")

    def __repr__(self) -> str:
        return f"<Trials: {len(self):,} from a bankroll of {self.bankroll:g}, seed {self.seed}>"

    def _quantiles(self) -> dict[str, dict[str, float]]:
        points = {"min": 0, "5%": 0.05, "median": 0.5, "95%": 0.95, "max": 1}
        return {
            name: dict(
                zip(
                    points,
                    np.quantile(getattr(self, name), list(points.values()), method="inverted_cdf").tolist(),
                    strict=True,
                )
            )
            for name in ("final", "drawdown", "staked", "length")
        }

    def _grid(self) -> Grid:
        source = "recorded shoes" if self.seed is None else f"seed {self.seed}"
        caption = [
            f"{counted(len(self), 'trial')} from a bankroll of {self.bankroll:.10g}, {source}. "
            f"Rules: {describe(self.rules)}.",
            f"Ruin {percent(self.ruin)}. Reached the target {percent(self.reached_target)}.",
            f"Profit {self.profit} a trial. Loss per unit staked {percent(self.loss_per_unit_staked)}.",
        ]
        labels = {"final": "Final bankroll", "drawdown": "Drawdown", "staked": "Staked", "length": "Coups"}
        rows = [
            [labels[name], *(f"{point:,.10g}" for point in points.values())]
            for name, points in self._quantiles().items()
        ]
        return Grid(caption, ["", "Least", "5%", "Median", "95%", "Most"], rows)

    def plot(self) -> Any:
        """Histograms of the final bankroll and the drawdown, as a matplotlib Figure. It needs the `plot` extra."""
        figure = new_figure("plot", 10, 4, layout="constrained")
        finals, falls = figure.subplots(1, 2)
        for axes, values, title in (finals, self.final, "Final bankroll"), (falls, self.drawdown, "Drawdown"):
            counts, edges = np.histogram(values, _bins(values))
            axes.stairs(100 * counts / len(self), edges, fill=True, color="#1d3f72")
            axes.set_yscale("log")  # a progression's rare disasters are the point
            axes.yaxis.set_major_formatter("{x:g}")
            tidy(axes, title, "Units", "Trials, % (log scale)")
        finals.axvline(self.bankroll, color="#c2571a", linestyle="--", label="Start")
        finals.legend(frameon=False)
        figure.suptitle(f"Ruin {percent(self.ruin)}; loss per unit staked {percent(self.loss_per_unit_staked)}")
        return figure


def _bins(values: Floats) -> Floats | int:
    """Whole amounts get bins of a whole width, or some would hold one amount more than their neighbours."""
    if (values[:_CHUNK] % 1).any():
        return 64
    width = (values.max() - values.min()) // 80 + 1
    return np.arange(values.min() - 0.5, values.max() + width, width)
