"""What a backtest found."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from puntobanco._betting.terms import LEFT, LENGTH, RUIN, STOP_LOSS, TARGET
from puntobanco._game.rules import describe
from puntobanco._render.document import Column, DataTable, Document, Facts
from puntobanco._render.figures import for_pyplot
from puntobanco._run.engines import Shoes, Workers
from puntobanco._run.provenance import Provenance, known_under
from puntobanco._run.study import Study
from puntobanco._support.arguments import shown
from puntobanco._support.arrays import Array, Floats, Ints
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import amount_words
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.statistics.estimator import Batches, effective_size, ratio, share

from .histograms import PlottedRun, histograms
from .prizes import Prizes, StakeSums
from .trial_totals import COLUMNS, TrialColumns, TrialsQuestion, TrialsTotals, TrialTable

_CHUNK = 2**16  # trials at a time, so that no long array is made

# The printed table has a row for each of these columns of the trials, and a column for each quantile.
_ROW_LABELS = {"final": "Final bankroll", "drawdown": "Drawdown", "staked": "Staked", "length": "Coups"}
_QUANTILES = {"min": 0, "5%": 0.05, "median": 0.5, "95%": 0.95, "max": 1}  # by their names in JSON
_TABLE_COLUMNS = (
    Column("figure", None),
    Column(None, "", is_label=True),
    Column("min", "Least", amount_words),
    Column("p5", "5%", amount_words),
    Column("median", "Median", amount_words),
    Column("p95", "95%", amount_words),
    Column("max", "Most", amount_words),
)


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

    It prints, adds, compares and saves as a `Result` does. Its data frame is the table of quantiles that it prints.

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
    _question: TrialsQuestion
    _totals: TrialsTotals

    @property
    def _columns(self) -> TrialColumns:
        return self._totals.trials.columns

    @property
    def final(self) -> Floats:
        """The bankroll at the end."""
        return self._columns.final

    @property
    def staked(self) -> Floats:
        """The sum of the stakes, pushes included."""
        return self._columns.staked

    @property
    def drawdown(self) -> Floats:
        """The largest fall from a peak of the bankroll."""
        return self._columns.drawdown

    @property
    def length(self) -> Ints:
        """The coups dealt, those sat out included."""
        return self._columns.length

    @property
    def bankroll(self) -> float:
        """At the start."""
        return self._question.terms.bankroll

    @property
    def target(self) -> float | None:
        """The bankroll that ended a trial, or None."""
        return self._question.terms.target

    @property
    def seed(self) -> int | None:
        """The integer that repeats the run. It is None for records, or if seeds are mixed."""
        return None if self._question.recorded else super().seed

    def __len__(self) -> int:
        return self.shoes

    @property
    def ruin(self) -> Estimate:
        """The share of trials that could not cover their next stake, or lost everything. Some may be in profit."""
        return self._share_ended_by(RUIN)

    @property
    def endings(self) -> dict[str, int]:
        """How many trials ended by "coups" (or with their recorded shoe), "target", "stop_loss", "short" and "broke".

        The last two make up `ruin`: a short trial has money, but not enough for its next stakes. If a strategy
        ended any with `stake.leave()`, there is "left" too.
        """
        ending = self._columns.ending
        trials = np.bincount(ending, minlength=LEFT + 1).tolist()
        broke = int(np.count_nonzero((ending == RUIN) & (self.final <= 0)))
        endings = {
            "coups": trials[LENGTH],
            "target": trials[TARGET],
            "stop_loss": trials[STOP_LOSS],
            "short": trials[RUIN] - broke,
            "broke": broke,
        }
        if trials[LEFT]:
            endings["left"] = trials[LEFT]
        return endings

    @property
    def reached_target(self) -> Estimate:
        """The share of trials that did. It is 0 if there was no target."""
        return Estimate(0.0, 0.0) if self.target is None else self._share_ended_by(TARGET)

    @property
    def profit(self) -> Estimate:
        """The mean gain of a trial."""
        if not self._could_bet:
            return Estimate(0.0, 0.0)
        gains = self._columns.gain
        gained = self._sum(lambda rows: gains[rows])
        scatter = self._scatter(lambda rows: gains[rows] - gained / len(self))
        return self._ratio_of_gains(gained, len(self), scatter)

    @property
    def loss_per_unit_staked(self) -> Estimate:
        """All losses over all stakes. No progression moves its expectation from the house edge."""
        gains = self._columns.gain
        gained = self._sum(lambda rows: gains[rows])
        staked = self._sum(lambda rows: self.staked[rows])
        gain_per_unit = gained / staked if staked else gained
        scatter = self._scatter(lambda rows: gains[rows] - gain_per_unit * self.staked[rows])
        lost = 0 - gained  # unlike -gained, this is never the -0.0 that prints with a sign
        return self._ratio_of_gains(lost, staked, scatter)

    @property
    def _could_bet(self) -> bool:
        """False if every trial was short of its very first stake."""
        return bool(self.length.any() or (self._columns.ending != RUIN).any())

    # Error bars, by batch means. A batch is a trial; or, under a procedure, the trials that start in one chain.

    def _ratio_of_gains(self, top: float, bottom: float, scatter: float) -> Estimate:
        """A progression's rare disaster may not have happened yet, but its large stakes tell of it."""
        if np.ptp(self._columns.gain) == 0:  # Every trial ended alike, so any scatter is only rounding.
            scatter = 0
        known = StakeSums.of(self._columns.risk, self.staked).known(self._totals.prizes)
        return ratio(Batches(top, bottom, self._batches, scatter), known_under(self.rules, known))

    def _share_ended_by(self, ending: int) -> Estimate:
        ended = self._columns.ending == ending
        count = int(np.count_nonzero(ended))
        scatter = self._scatter(lambda rows: ended[rows] - count / len(self))
        return share(Batches(count, len(self), self._batches, scatter), independent=self._provenance.chains)

    @property
    def _batches(self) -> float:
        if not self.rules.shuffle:
            return len(self)
        return effective_size(np.diff(self._provenance.chain_starts(), append=len(self)))

    def _scatter(self, departures: Callable[[slice], Array]) -> float:
        """The sum of the squares of the batches' departures from a figure, given those of any rows of trials."""
        if not self.rules.shuffle:
            return self._sum(lambda rows: np.square(departures(rows)))
        by_chain = np.add.reduceat(departures(slice(None)), self._provenance.chain_starts())
        return float(np.square(by_chain).sum())

    def _sum(self, values: Callable[[slice], Array]) -> float:
        """A sum over all the trials, given the values of any rows of them."""
        chunks = (slice(start, start + _CHUNK) for start in range(0, len(self), _CHUNK))
        return math.fsum(values(rows).sum() for rows in chunks)

    def __add__(self, other: Self) -> Self:
        if isinstance(other, Trials) and (self._question.recorded or other._question.recorded):
            raise BadValueError(
                "cannot add trials on recorded shoes, which may be the same ones", remedy="Backtest them together."
            )
        return super().__add__(other)

    # Showing

    def __repr__(self) -> str:
        return f"<Trials: {len(self):,} from a bankroll of {amount_words(self.bankroll, '')}, seed {self.seed}>"

    def _document(self) -> Document:
        quantiles = {name: self._quantiles_of(name) for name in _ROW_LABELS}
        rows = [[name, label, *quantiles[name].values()] for name, label in _ROW_LABELS.items()]
        ruin = self.ruin
        reached_target = None if self.target is None else self.reached_target
        profit = self.profit
        loss = self.loss_per_unit_staked
        table = DataTable(_TABLE_COLUMNS, rows, self._caption(ruin, reached_target, profit, loss))
        estimates = {"ruin": ruin, "reached_target": reached_target, "profit": profit, "loss_per_unit_staked": loss}
        facts = Facts({"trials": len(self), "endings": self.endings, **estimates, **quantiles})
        return Document([self._run_facts(), table, facts])

    def _quantiles_of(self, name: str) -> dict[str, float]:
        amounts = np.quantile(getattr(self._columns, name), list(_QUANTILES.values()), method="inverted_cdf")
        return dict(zip(_QUANTILES, amounts.tolist(), strict=True))

    def _caption(
        self, ruin: Estimate, reached_target: Estimate | None, profit: Estimate, loss_per_unit_staked: Estimate
    ) -> list[str]:
        source = "recorded shoes" if self._question.recorded else self._seed_in_words()
        endings = f"Ruin {percent(ruin)}."
        if reached_target is not None:
            endings += f" Reached the target {percent(reached_target)}."
        stop_loss = self._question.terms.stop_loss
        if stop_loss:
            stopped = self._share_ended_by(STOP_LOSS)
            endings += f" Stopped after losing {amount_words(stop_loss, '')}: {percent(stopped)}."
        if (self._columns.ending == LEFT).any():
            endings += f" Left the table {percent(self._share_ended_by(LEFT))}."
        return [
            f"{self._size_in_words('trial')} from a bankroll of {amount_words(self.bankroll, '')}, {source}. "
            f"Rules: {describe(self.rules)}.",
            endings,
            f"Profit {profit} a trial. Loss per unit staked {percent(loss_per_unit_staked)}.",
            *self._cautions(),
        ]

    def _cautions(self) -> list[str]:
        ruined = self._columns.ending == RUIN
        if not ruined.any():
            return []
        in_profit = np.count_nonzero(ruined & (self._columns.gain > 0)) / np.count_nonzero(ruined)
        return [f"Ruin is being unable to cover the next stake: {in_profit:.1%} of ruined trials ended in profit."]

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
        return for_pyplot(trials_figure(self, *others))


def trials_figure(*runs: Trials) -> Any:
    """The figure that `Trials.plot` gives, without pyplot."""
    plotted = []
    for run in runs:
        headline = f"ruin {percent(run.ruin)}; loss per unit staked {percent(run.loss_per_unit_staked)}"
        plotted.append(PlottedRun(run._question.name, run.bankroll, run._columns, headline, run._cautions()))
    return histograms(plotted)


def trials_of(
    shoes: Shoes, workers: Workers, question: TrialsQuestion, found: Mapping[str, Array], prizes: Prizes
) -> Trials:
    """The trials of one batch, from the columns that a loop has filled."""
    provenance = Provenance.of(shoes, workers)
    columns = TrialColumns.from_names({name: np.asarray(found[name], dtype) for name, dtype in COLUMNS.items()})
    return Trials(provenance, question, TrialsTotals(prizes, TrialTable.of(provenance.ranges, columns)))
