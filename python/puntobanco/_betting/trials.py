"""What a backtest found."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np

from puntobanco._betting.results.endings import ending_counts, ending_names
from puntobanco._betting.results.histograms import PlottedRun, histograms
from puntobanco._betting.results.paths import draw_paths
from puntobanco._betting.results.prizes import Prizes
from puntobanco._betting.results.quantiles import quantile_table, quantiles_of
from puntobanco._betting.results.replay import Replay, path_of
from puntobanco._betting.results.trial_estimates import TrialEstimates
from puntobanco._betting.results.trial_totals import COLUMNS, TrialColumns, TrialsQuestion, TrialsTotals, TrialTable
from puntobanco._game.rules import describe, each_shoe_is_uniform
from puntobanco._records.conversion import RecordsLike
from puntobanco._render.document import Document, Facts
from puntobanco._render.figures import for_pyplot, plot_panel
from puntobanco._run.engines import Shoes, Workers
from puntobanco._run.provenance import Provenance
from puntobanco._run.study import Study
from puntobanco._support.arguments import shown, whole_number
from puntobanco._support.arrays import Array, Floats, Ints, frozen
from puntobanco._support.errors import BadTypeError, BadValueError
from puntobanco._support.money import amount_words
from puntobanco._support.public import returned
from puntobanco._support.statistics.estimate import Estimate, percent
from puntobanco._support.text import counted, printable

from .replaying import Origin, Replayer
from .system import System
from .terms import LEFT, RUIN, STOP_LOSS, TARGET

_MAX_PATHS = 10**4


@returned
class Trials(Study):
    """The result of a `backtest`: the risk of ruin, the mean profit, and the outcome of each trial.

    Each array has one entry for each trial, in the order of `ranges`. Here `ranges` and `shoes` count trials.

    You can print, add, compare and save it as you would a `Result`. Its data frame is the table of quantiles that it
    prints.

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
    >>> float(trials.peak[0]), str(trials.ending[0]), f"{trials.theoretical:.2f}"
    (75.0, 'short', '-2.34 ± 0.03')
    """

    _FORMAT = "puntobanco-trials"
    _question: TrialsQuestion
    _totals: TrialsTotals
    _origin: Origin | None = None  # It is not saved, so trials that were loaded have none.

    @property
    def _columns(self) -> TrialColumns:
        return self._totals.trials.columns

    @property
    def _estimates(self) -> TrialEstimates:
        return TrialEstimates(self._provenance, self._columns, self._totals.prizes)

    @property
    def final(self) -> Floats:
        """Each trial's bankroll at its end."""
        return self._columns.final

    @property
    def staked(self) -> Floats:
        """Each trial's turnover: the sum of its stakes, including those that pushed."""
        return self._columns.staked

    @property
    def drawdown(self) -> Floats:
        """Each trial's maximum drawdown: the largest fall of its bankroll from an earlier peak."""
        return self._columns.drawdown

    @property
    def length(self) -> Ints:
        """The number of coups in each trial, including those on which it did not bet."""
        return self._columns.length

    @property
    def peak(self) -> Floats:
        """Each trial's highest bankroll, which may be the one that it started with.

        Raises:
            ValueError: If the trials were saved by an earlier release, which did not keep the peaks.
        """
        if self._columns.peak is None:
            raise _saved_without("peak")
        return self._columns.peak

    @property
    def ending(self) -> Array:
        """How each trial ended, as one of the names in `endings`."""
        return frozen(ending_names(self._columns.ending, self.final))

    @property
    def bankroll(self) -> float:
        """The bankroll that each trial started with."""
        return self._question.terms.bankroll

    @property
    def target(self) -> float | None:
        """The bankroll at which a trial stopped as a winner, or None if there was no target."""
        return self._question.terms.target

    @property
    def seed(self) -> int | None:
        """The seed that repeats the run. It is None for recorded shoes, and for a sum of runs with different seeds."""
        return None if self._question.recorded else super().seed

    def __len__(self) -> int:
        return self.shoes

    @property
    def ruin(self) -> Estimate:
        """The risk of ruin: the share of trials that could not cover their next stake, or lost everything.

        A progression can be ruined in this sense while it is still in profit.
        """
        return self._estimates.share_ended_by(RUIN)

    @property
    def endings(self) -> dict[str, int]:
        """How many trials ended by "coups" (or with their recorded shoe), "target", "stop_loss", "short" and "broke".

        The last two make up `ruin`: a short trial has some money, but not enough for its next stakes, and a broke
        trial has none. There is also a key "left" if a strategy ended any trial with `stake.leave()`.
        """
        return ending_counts(self._columns.ending, self.final)

    @property
    def reached_target(self) -> Estimate:
        """The share of trials that reached the target. It is 0 if there was no target."""
        return Estimate(0.0, 0.0) if self.target is None else self._estimates.share_ended_by(TARGET)

    @property
    def profit(self) -> Estimate:
        """The mean profit per trial. A loss is negative."""
        return self._estimates.profit()

    @property
    def theoretical(self) -> Estimate:
        """The theoretical win per trial: the sum of each stake times its bet's exact expected value, averaged.

        The expected values are those of the first coup of a perfectly shuffled shoe. So this is the profit to expect
        from a system that knows nothing about the cards. The gap between it and `profit` is luck, or a counter's skill.

        Raises:
            ValueError: If a bet has no exact expected value, if a shuffle procedure can change that value, or if the
                trials were saved by an earlier release.
        """
        theoretical = self._estimates.theoretical()
        if theoretical is None:
            raise self._no_theoretical()
        return theoretical

    def _no_theoretical(self) -> BadValueError:
        if not each_shoe_is_uniform(self.rules):
            cause = "their shuffle procedure can change a bet's expected value"
        elif self._columns.peak is None:  # The two columns came in together.
            return _saved_without("theoretical")
        else:
            cause = "the system made a bet whose exact odds are unknown, or would take minutes to work out"
        return BadValueError(f"these trials have no theoretical, since {cause}", remedy="Use their profit instead.")

    @property
    def loss_per_unit_staked(self) -> Estimate:
        """The net loss divided by the total staked. In the long run it is the house edge, whatever the progression."""
        return self._estimates.loss_per_unit_staked()

    def __add__(self, other: Self) -> Self:
        if isinstance(other, Trials) and (self._question.recorded or other._question.recorded):
            raise BadValueError(
                "cannot add trials on recorded shoes, since the same shoes might be counted twice",
                remedy="Backtest all the records in one call.",
            )
        total = super().__add__(other)
        if total is not NotImplemented:
            total._origin = self._origin or other._origin
        return total

    # Looking inside

    def replay(self, trial: int, *, system: System | None = None, records: RecordsLike | None = None) -> Replay:
        """Plays one trial again, and returns a `Replay`: its hand history, coup by coup, through all its shoes.

        Args:
            trial: The trial's index in the arrays. For example, `final.argmin()` is the worst trial.
            system, records: The same ones that were backtested. They are needed only if these trials were loaded from
                JSON, unpickled or copied.

        Raises:
            ValueError: If there is no such trial, if the system is a different one, or if the trial's totals differ
                from the backtest's, as they do when a system draws random numbers.

        >>> import puntobanco as pb
        >>> trials = pb.backtest(pb.systems.Martingale(), 1000, bankroll=63, target=100, seed=1)
        >>> log = trials.replay(0)
        >>> log.stakes[-6:].tolist(), float(log.bankroll[-1]), float(trials.final[0])
        ([2.0, 4.0, 4.0, 8.0, 16.0, 32.0], 12.0, 12.0)
        """
        return self._replayer(system, records).replay(trial)

    def plot_paths(
        self, trials: int = 20, *, ax: Any = None, system: System | None = None, records: RecordsLike | None = None
    ) -> Any:
        """Plots the bankrolls of the first few trials, coup by coup, and returns the matplotlib Figure.

        The colour of each line shows how its trial ended.

        Args:
            trials: How many trials to draw.
            ax: The Axes to draw on. By default it makes a new figure.
            system, records: As for `replay`.

        Raises:
            ImportError: Without the `plot` extra.

        >>> import puntobanco as pb
        >>> figure = pb.backtest(pb.systems.Paroli(), 1000, bankroll=20, coups=80).plot_paths(5)
        """
        count = min(whole_number("trials", trials, 1, _MAX_PATHS), len(self))
        replayer = self._replayer(system, records)
        paths = [path_of(replayer.replay(trial)) for trial in range(count)]
        title = f"{self._question.name or 'Unnamed'}: {count:,} of {counted(len(self), 'trial')}"
        draw = partial(draw_paths, title=title, paths=paths, target=self.target)
        return plot_panel(draw, ax, "plot_paths", 9, 4.5)

    def _replayer(self, system: System | None, records: RecordsLike | None) -> Replayer:
        return Replayer(self._provenance, self._question, self._columns, self._origin, system, records)

    # Showing

    def __repr__(self) -> str:
        return f"<Trials: {len(self):,} from a bankroll of {amount_words(self.bankroll, '')}, seed {self.seed}>"

    def _document(self) -> Document:
        estimates = {
            "ruin": self.ruin,
            "reached_target": None if self.target is None else self.reached_target,
            "profit": self.profit,
            "theoretical": self._estimates.theoretical(),
            "loss_per_unit_staked": self.loss_per_unit_staked,
        }
        quantiles = quantiles_of(self._columns)
        caption = [*self._heading(), *self._figures_in_words(estimates), *self._cautions()]
        facts = Facts({"trials": len(self), "endings": self.endings, **estimates, **quantiles})
        return Document([self._run_facts(), quantile_table(quantiles, caption), facts])

    def _heading(self) -> list[str]:
        """The system, if its name was saved, and the run."""
        source = "recorded shoes" if self._question.recorded else self._seed_in_words()
        if self._question.carried:
            source = "carried through the recorded shoes"
        run = f"{self._size_in_words('trial')} from a bankroll of {amount_words(self.bankroll, '')}, {source}."
        run += f" Rules: {describe(self.rules)}."
        return [f"{printable(self._question.name)}.", run] if self._question.name else [run]

    def _figures_in_words(self, estimates: Mapping[str, Any]) -> list[str]:
        endings = f"Ruin {percent(estimates['ruin'])}."
        if estimates["reached_target"] is not None:
            endings += f" Reached the target {percent(estimates['reached_target'])}."
        stop_loss = self._question.terms.stop_loss
        if stop_loss:
            stopped = self._estimates.share_ended_by(STOP_LOSS)
            endings += f" Stopped after losing {amount_words(stop_loss, '')}: {percent(stopped)}."
        if (self._columns.ending == LEFT).any():
            endings += f" Left the table {percent(self._estimates.share_ended_by(LEFT))}."
        profit = f"Profit {estimates['profit']} per trial"
        if estimates["theoretical"] is not None:
            profit += f", against a theoretical {estimates['theoretical']}"
        return [endings, f"{profit}. Loss per unit staked {percent(estimates['loss_per_unit_staked'])}."]

    def _cautions(self) -> list[str]:
        ruined = self._columns.ending == RUIN
        if not ruined.any():
            return []
        in_profit = np.count_nonzero(ruined & (self._columns.gain > 0)) / np.count_nonzero(ruined)
        return [f"Ruin is being unable to cover the next stake: {in_profit:.1%} of ruined trials ended in profit."]

    def plot(self, *others: "Trials") -> Any:
        """Plots histograms of the final bankroll and the drawdown, and returns the matplotlib Figure.

        Args:
            others: More `Trials` to compare in the same picture, each named after its system.

        Raises:
            TypeError: If any of `others` is not `Trials`.
            ImportError: Without the `plot` extra.

        >>> import puntobanco as pb
        >>> flat = pb.backtest(pb.systems.Flat(), 1000, bankroll=100, coups=80)
        >>> figure = flat.plot(pb.backtest(pb.systems.Paroli(), 1000, bankroll=100, coups=80))
        """
        if not all(isinstance(other, Trials) for other in others):
            raise BadTypeError(f"plot compares Trials, as in trials.plot(other, another), not {shown(others)}")
        return for_pyplot(trials_figure(self, *others))


def _saved_without(column: str) -> BadValueError:
    return BadValueError(
        f"these trials have no {column}, since an earlier release saved some or all of them",
        remedy="Run the backtest again, with the same seed.",
    )


def with_origin(trials: Trials, origin: Origin) -> Trials:
    """Tells new trials what played them, so that they can be replayed."""
    trials._origin = origin
    return trials


def run_facts(trials: Trials) -> Facts:
    """For a command's JSON: the rules, the seed and the rest that repeats the run."""
    return Facts({name: value for name, value in trials._run_facts().fields.items() if name != "cautions"})


def gains_of(trials: Trials) -> Floats:
    return trials._columns.gain


def estimates_of(trials: Trials) -> TrialEstimates:
    return trials._estimates


def saved_identity(trials: Trials) -> str | None:
    """The identity that the system had when it played these trials."""
    return trials._question.system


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
    by_name = {name: np.asarray(found[name], dtype) for name, dtype in COLUMNS.items()}
    if not each_shoe_is_uniform(shoes.rules) or np.isnan(by_name["theoretical"]).any():
        del by_name["theoretical"]
    columns = TrialColumns.from_names(by_name)
    return Trials(provenance, question, TrialsTotals(prizes, TrialTable.of(provenance.ranges, columns)))
