"""What a backtest found."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

import numpy as np

from puntobanco._game.rules import describe
from puntobanco._render.figures import new_figure, tidy
from puntobanco._render.grid import Grid
from puntobanco._run.engines import LENGTH, RUIN, STOP_LOSS, TARGET, Shoes, Terms, Workers
from puntobanco._run.study import Provenance, ShoeRange, Study, check_summaries, known_under
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, Floats, Ints, frozen
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import amount_words
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.statistics.estimator import Batches, effective_size, ratio, share
from puntobanco._support.stored_json import columns, field, real
from puntobanco._support.text import printable

from .prizes import Prizes, Stakes
from .saved import saved_system

# `gain` is the profit, worked out in exact money. `risk` is the root of the summed variances of a trial's bets.
COLUMNS = dict.fromkeys(("final", "gain", "staked", "drawdown"), "float64") | {
    "length": "int64",
    "ending": "uint8",
    "risk": "float32",
}
_CHUNK = 2**16


@returned
@dataclass(frozen=True, eq=False)
class Replay:
    """One shoe, played. A system's `replay` makes it. The arrays have an entry for each coup until the trial ended.

    Attributes:
        stakes: All of the coup's together; 0 where it was sat out.
        bankroll: After the coup.
        ruined: Whether it ended unable to cover the next stakes.
        reached_target: Whether it ended at its target.

    >>> import puntobanco as pb
    >>> replay = pb.systems.Martingale().replay("BBBP", bankroll=5)
    >>> replay.stakes.tolist(), replay.bankroll.tolist(), replay.ruined
    ([1.0, 2.0], [4.0, 2.0], True)
    """

    stakes: Floats
    bankroll: Floats
    ruined: bool
    reached_target: bool


@returned
class Trials(Study):
    """The trials of a `backtest`. The arrays have an entry a trial, in the order of `ranges`, which count trials.

    It prints, adds, compares and saves as a `Result` does.

    >>> import puntobanco as pb
    >>> trials = pb.backtest(pb.systems.Martingale(), 1000, bankroll=63, target=100, seed=1)
    >>> len(trials), trials.bankroll, trials.target, trials.seed, trials.endings
    (1000, 63.0, 100.0, 1, {'coups': 0, 'target': 544, 'stop_loss': 0, 'short': 439, 'broke': 17})
    >>> [float(column[0]) for column in (trials.final, trials.staked, trials.drawdown, trials.length)]
    [12.0, 90.0, 63.0, 24.0]
    >>> f"ruin {trials.ruin:.0%}, target {trials.reached_target:.0%}"
    'ruin 46% ± 2%, target 54% ± 2%'
    >>> f"profit {trials.profit:.1f}, loss per unit {trials.loss_per_unit_staked:.1%}"
    'profit -1.2 ± 1.3, loss per unit 0.6% ± 0.7%'
    """

    _FORMAT = "puntobanco-trials"
    # The columns of each run of trials, which are joined only when read; and the odds of the bets that were made.
    _totals: tuple[dict[ShoeRange, Mapping[str, Array]], Prizes]

    @cached_property
    def _columns(self) -> Mapping[str, Array]:
        first, *others = (part for _, part in sorted(self._totals[0].items()))
        whole = (
            {name: frozen(np.concatenate([part[name] for part in (first, *others)])) for name in COLUMNS}
            if others
            else first
        )
        self._totals = _by_range(self.ranges, whole), self._totals[1]
        return whole

    @property
    def final(self) -> Floats:
        """The bankroll at the end."""
        return self._columns["final"]

    @property
    def staked(self) -> Floats:
        """The sum of the stakes, pushes included."""
        return self._columns["staked"]

    @property
    def drawdown(self) -> Floats:
        """The largest fall from a peak of the bankroll."""
        return self._columns["drawdown"]

    @property
    def length(self) -> Ints:
        """The coups dealt, those sat out included."""
        return self._columns["length"]

    @property
    def bankroll(self) -> float:
        """At the start."""
        return float(self._question["terms"]["bankroll"])

    @property
    def target(self) -> float | None:
        """The bankroll that ended a trial, or None."""
        return float(self._question["terms"]["target"] or 0) or None

    @property
    def seed(self) -> int | None:
        """The integer that repeats the run. It is None for records, or if seeds are mixed."""
        return None if self._question["recorded"] else super().seed

    def __len__(self) -> int:
        return self.shoes

    @property
    def ruin(self) -> Estimate:
        """The share of trials that could not cover their next stake, or lost everything. Some may be in profit."""
        return self._share(RUIN)

    @property
    def endings(self) -> dict[str, int]:
        """How many trials ended by "coups" (or with their recorded shoe), "target", "stop_loss", "short" and "broke".

        The last two make up `ruin`: a short trial has money, but not enough for its next stakes.
        """
        ending = self._columns["ending"]
        found = np.bincount(ending, minlength=4).tolist()
        broke = int(np.count_nonzero((ending == RUIN) & (self.final <= 0)))
        ended = {"coups": found[LENGTH], "target": found[TARGET], "stop_loss": found[STOP_LOSS]}
        return ended | {"short": found[RUIN] - broke, "broke": broke}

    @property
    def reached_target(self) -> Estimate:
        """The share of trials that did. It is 0 if there was no target."""
        return Estimate(0.0, 0.0) if self.target is None else self._share(TARGET)

    @property
    def profit(self) -> Estimate:
        """The mean gain of a trial."""
        if not self._could_bet:
            return Estimate(0.0, 0.0)
        gains = self._columns["gain"]
        total = self._sum(gains.__getitem__)
        scatter = self._scatter(lambda rows: gains[rows] - total / len(self))
        return self._of_the_gains(total, len(self), scatter)

    @property
    def loss_per_unit_staked(self) -> Estimate:
        """All losses over all stakes. No progression moves its expectation from the house edge."""
        gains = self._columns["gain"]
        gained, staked = self._sum(gains.__getitem__), self._sum(self.staked.__getitem__)
        scatter = self._scatter(lambda rows: gains[rows] - gained / (staked or 1) * self.staked[rows])
        return self._of_the_gains(0 - gained, staked, scatter)

    @property
    def _could_bet(self) -> bool:
        """False if every trial was short of its very first stake."""
        return bool(self.length.any() or (self._columns["ending"] != RUIN).any())

    def _of_the_gains(self, top: float, bottom: float, scatter: float) -> Estimate:
        """A progression's rare disaster may not have happened yet, but its large stakes have been made."""
        if not np.ptp(self._columns["gain"]):  # other endings have yet to be seen
            scatter = 0
        known = Stakes.of(self._columns["risk"], self.staked).known(self._totals[1])
        return ratio(Batches(top, bottom, self._batches, scatter), known_under(self.rules, known))

    def _share(self, ending: int) -> Estimate:
        ended = self._columns["ending"] == ending
        count = int(np.count_nonzero(ended))
        scatter = self._scatter(lambda rows: ended[rows] - count / len(self))
        return share(Batches(count, len(self), self._batches, scatter), independent=self._chains())

    @property
    def _batches(self) -> float:
        """Under a procedure, the trials that start between two changes of cards are one batch."""
        return effective_size(np.diff(self._chain_starts(), append=len(self))) if self.rules.shuffle else len(self)

    def _scatter(self, departures: Callable[[slice], Array]) -> float:
        """The sum of the squares of each chain's departures."""
        if self.rules.shuffle:
            return float(np.square(np.add.reduceat(departures(slice(None)), self._chain_starts())).sum())
        return self._sum(lambda rows: np.square(departures(rows)))

    def _sum(self, values: Callable[[slice], Array]) -> float:
        """Over the trials, in chunks so that no long array is made."""
        return math.fsum(values(slice(start, start + _CHUNK)).sum() for start in range(0, len(self), _CHUNK))

    def __add__(self, other: Self) -> Self:
        if isinstance(other, Trials) and (self._question["recorded"] or other._question["recorded"]):
            raise BadValueError(
                "cannot add trials on recorded shoes, which may be the same ones. Backtest them together."
            )
        return super().__add__(other)

    def _added(self, other: Self) -> tuple[dict[ShoeRange, Mapping[str, Array]], Prizes]:
        return self._totals[0] | other._totals[0], self._totals[1].joined(other._totals[1])

    def _counted_the_same(self, other: Self) -> bool:
        """Gains are left out, since the first pickles did not keep them exactly."""
        exact = (
            np.array_equal(self._columns[name], other._columns[name]) for name in COLUMNS.keys() - {"gain", "risk"}
        )
        return (self.bankroll, self.target, self.seed) == (other.bankroll, other.target, other.seed) and all(exact)

    def _fields(self) -> dict[str, Any]:
        notes = {"prizes": self._totals[1].document(), "unpriced": [], "cautions": self._cautions()}
        return self._question | notes | {"trials": dict(self._columns)}

    @classmethod
    def _read(cls, document: dict[str, Any], provenance: Provenance) -> Self:
        terms = field(document, "terms", dict)
        amounts = {name: real(terms, name) for name in Terms._fields if terms.get(name) or name == "bankroll"}
        question = {
            "system": document.get("system") and saved_system(document, bool(document.get("unpriced"))),
            "name": field(document, "name", str),
            "terms": dict.fromkeys(Terms._fields) | amounts | {"all_in": field(terms, "all_in", bool)},
            "recorded": field(document, "recorded", bool),
        }
        table = dict(zip(COLUMNS, columns(document, "trials", COLUMNS), strict=True))
        check_summaries(document, shoes=len(table["final"]))
        return cls(provenance, question, (_by_range(provenance.ranges, table), Prizes.read(document)))

    def _from_first_pickle(self, state: dict[str, Any]) -> tuple[dict[str, Any], Any]:
        terms = {"bankroll": state["bankroll"], "target": state["target"], "all_in": False}
        state |= {"gain": state["final"] - state["bankroll"], "ending": state["_endings"], "risk": state["_risks"]}
        totals = _by_range(self.ranges, {name: state[name] for name in COLUMNS}), Prizes.read({})
        return {"system": None, "name": "", "terms": terms, "recorded": state["seed"] is None}, totals

    def _cautions(self) -> list[str]:
        ruined = self._columns["ending"] == RUIN
        if not ruined.any():
            return []
        ahead = np.count_nonzero(ruined & (self._columns["gain"] > 0)) / np.count_nonzero(ruined)
        return [f"Ruin is being unable to cover the next stake: {ahead:.1%} of ruined trials ended in profit."]

    def __repr__(self) -> str:
        return f"<Trials: {len(self):,} from a bankroll of {amount_words(self.bankroll, '')}, seed {self.seed}>"

    def _quantiles(self) -> dict[str, dict[str, float]]:
        points = {"min": 0, "5%": 0.05, "median": 0.5, "95%": 0.95, "max": 1}
        levels, names = list(points.values()), ("final", "drawdown", "staked", "length")
        found = (np.quantile(self._columns[name], levels, method="inverted_cdf").tolist() for name in names)
        return {name: dict(zip(points, row, strict=True)) for name, row in zip(names, found, strict=True)}

    def _grid(self) -> Grid:
        source = "recorded shoes" if self._question["recorded"] else self._seed_words()
        reached = "" if self.target is None else f" Reached the target {percent(self.reached_target)}."
        if stop_loss := self._question["terms"].get("stop_loss"):
            reached += f" Stopped after losing {amount_words(stop_loss, '')}: {percent(self._share(STOP_LOSS))}."
        caption = [
            f"{self._covering('trial')} from a bankroll of {amount_words(self.bankroll, '')}, {source}. "
            f"Rules: {describe(self.rules)}.",
            f"Ruin {percent(self.ruin)}.{reached}",
            f"Profit {self.profit} a trial. Loss per unit staked {percent(self.loss_per_unit_staked)}.",
            *self._cautions(),
        ]
        labels = {"final": "Final bankroll", "drawdown": "Drawdown", "staked": "Staked", "length": "Coups"}
        rows = [
            [labels[name], *(amount_words(point) for point in points.values())]
            for name, points in self._quantiles().items()
        ]
        return Grid(caption, ["", "Least", "5%", "Median", "95%", "Most"], rows)

    def plot(self, *others: "Trials") -> Any:
        """Histograms of the final bankroll and the drawdown, as a matplotlib Figure.

        Args:
            others: More `Trials` to compare in the same picture, each named after its system.

        Raises:
            TypeError: If one is not `Trials`.
            ImportError: Without the `plot` extra.

        >>> import puntobanco as pb
        >>> flat = pb.backtest(pb.systems.Flat(), 1000, bankroll=100, coups=80)
        >>> figure = flat.plot(pb.backtest(pb.systems.Paroli(), 1000, bankroll=100, coups=80))
        """
        if not all(isinstance(other, Trials) for other in others):
            raise BadTypeError(f"plot compares Trials, as in trials.plot(other, another), not {shown(others)}")
        runs = (self, *others)
        figure = new_figure("plot", 10, 4 + 0.22 * len(others), layout="constrained")
        finals, falls = figure.subplots(1, 2)
        deep = self.bankroll > 10**6 * np.ptp(self.final) > 0  # then the axis could not tell its amounts apart
        profits = deep or any(other.bankroll != self.bankroll for other in others)
        ends = ("gain", "Profit") if profits else ("final", "Final bankroll")
        for axes, column, title in (finals, *ends), (falls, "drawdown", "Drawdown"):
            edges = _bins([run._columns[column] for run in runs])
            style = {"linewidth": 1.5} if others else {"fill": True, "color": "#1d3f72"}
            shares = (100 * np.histogram(run._columns[column], edges)[0] / len(run) for run in runs)
            outlines = [axes.stairs(heights, edges, **style) for heights in shares]
            axes.set_yscale("log")  # a progression's rare disasters are the point
            axes.yaxis.set_major_formatter("{x:g}")
            tidy(axes, title, "Units", "Trials, % (log scale)")
        start = finals.axvline(0 if profits else self.bankroll, color="#555555", linestyle="--")
        finals.legend([start], ["Start"], frameon=False)

        names = [printable(run._question["name"] or "Unnamed") for run in runs]
        names = [f"{name} ({i})" if names.count(name) > 1 else name for i, name in enumerate(names, 1)]
        labels = [
            f"{name}: ruin {percent(run.ruin)}; loss per unit staked {percent(run.loss_per_unit_staked)}"
            for name, run in zip(names, runs, strict=True)
        ]
        if others:
            legend = figure.legend(outlines, [f" {label}" for label in labels], loc="outside upper left", frameon=False)
            for label in legend.get_texts():
                label.set_parse_math(False)
        else:
            figure.suptitle(labels[0], parse_math=False)
        notes = [
            f"{name}: " * bool(others) + note for name, run in zip(names, runs, strict=True) for note in run._cautions()
        ]
        figure.supxlabel("\n".join(map(printable, notes)), size="small", parse_math=False)
        return figure


def trials_of(
    shoes: Shoes, workers: Workers, question: dict[str, Any], found: Mapping[str, Array], prizes: Prizes
) -> Trials:
    provenance, table = (
        Provenance.of(shoes, workers),
        {name: np.asarray(found[name], COLUMNS[name]) for name in COLUMNS},
    )
    return Trials(provenance, question, (_by_range(provenance.ranges, table), prizes))


def _by_range(ranges: tuple[ShoeRange, ...], table: Mapping[str, Array]) -> dict[ShoeRange, Mapping[str, Array]]:
    ends = zip(ranges, accumulate(part.shoes for part in ranges), strict=True)
    return {
        part: {name: frozen(column[end - part.shoes : end]) for name, column in table.items()} for part, end in ends
    }


def _bins(columns: Sequence[Floats]) -> Floats:
    """Whole amounts get bins of a whole width, or some would hold one amount more than their neighbours."""
    least, most = min(values.min() for values in columns), max(values.max() for values in columns)
    if any((values[:_CHUNK] % 1).any() for values in columns):
        return np.histogram_bin_edges([least, most], 64)
    width = (most - least) // 80 + 1
    return np.arange(least - 0.5, most + width, width)
