"""Trying a betting system on simulated or recorded shoes."""

import warnings
from concurrent.futures import Executor

import numpy as np

from puntobanco._betting.results.trial_totals import COLUMNS
from puntobanco._game.rules import RulesLike
from puntobanco._records.conversion import RecordsLike, as_records
from puntobanco._run.options import ProgressLike, Run, SeedLike, plan_run
from puntobanco._support.arguments import Number, flag
from puntobanco._support.errors import Argument, BadValueError, Message
from puntobanco._support.machine import check_fits

from .prepared import PreparedBacktest
from .recorded import recorded_shoes
from .system import System, as_system, lineup_of
from .terms import checked_terms
from .trials import Trials

DEFAULT_TRIALS = 10**5
BYTES_A_TRIAL = sum(np.dtype(dtype).itemsize for dtype in COLUMNS.values())


def backtest(
    system: System,
    trials: int | float | None = None,
    *,
    bankroll: Number,
    target: Number | None = None,
    coups: int | None = None,
    limits: tuple[Number, Number] | None = None,
    rules: RulesLike = None,
    records: RecordsLike | None = None,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
    stop_loss: Number | None = None,
    when_short: str = "stop",
    carry: bool = False,
) -> Trials:
    """Backtests a betting system: plays it many times, by Monte Carlo simulation or on recorded shoes.

    Each trial is one session, which starts with a new shoe, the full bankroll and the system's first stake.

    Args:
        system: A system from `systems`, one of your own, or a sum of systems.
        trials: The number of trials. The default is 100,000.
        bankroll: The money that each trial starts with. A trial is ruined when it cannot cover the next coup's stakes.
        target: A trial ends when its bankroll reaches this amount.
        stop_loss: A trial ends when its bankroll is this far below where it started.
        coups: A trial ends after this many coups.
        when_short: What happens when the bankroll cannot cover the stakes: "stop" ends the trial, and "all_in" stakes
            what is left.
        limits: The table's (minimum, maximum). A stake above the maximum is reduced to it. A stake below the minimum
            is raised to it if it comes from your own strategy or class. A built-in system with such a stake is refused.
        records: Recorded shoes to play instead of simulated ones. Each shoe is one trial. Give the result of `read`,
            a data frame, or a list of shoes such as ["BPPT", "PBB"]. A list of single results is one shoe.
        carry: If true, all the `records` are played in order as one trial, on one bankroll.
        first_shoe: The number of the first trial. Use it to split the trials of one seed between several runs.
        rules, seed, threads, engine, progress, executor: As for `simulate`.

    Returns:
        `Trials`, with the risk of ruin, the mean profit and the outcome of each trial.

    Raises:
        TypeError, ValueError: If an argument is wrong, or if a trial might never end, which `coups` prevents. An error
            that the system raises is passed on, with a note of its trial and coup.

    >>> import puntobanco as pb
    >>> trials = pb.backtest(pb.systems.Martingale(), 10**4, bankroll=63, target=64, seed=1)
    >>> f"{trials.ruin:.1%}"
    '1.7% ± 0.1%'
    """
    system = as_system(system)
    terms = checked_terms(bankroll, target, coups, limits, stop_loss, when_short)
    run = plan_trials(trials, rules, records, carry, seed, first_shoe, threads, engine, progress, executor)
    if records is not None and seed is not None:
        warnings.warn("the seed is ignored, since the records give the shoes", stacklevel=2)
    check_fits(
        run.shoes.size * BYTES_A_TRIAL, f"trials={run.shoes.size}", "Split them into smaller runs with first_shoe."
    )
    return PreparedBacktest(system, lineup_of(system, terms, run.shoes.rules), run).play(run)


def plan_trials(
    trials: int | float | None,
    rules: RulesLike,
    records: RecordsLike | None,
    carry: bool,
    seed: SeedLike,
    first_shoe: int,
    threads: int | None,
    engine: str,
    progress: ProgressLike,
    executor: Executor | None,
) -> Run:
    """Checks those arguments of `backtest` that say which shoes to play, and how. Records need no seed."""
    if flag("carry", carry) and records is None:
        raise BadValueError(
            Message(
                Argument("carry", True),
                " is for recorded shoes, since a simulated trial already goes on from shoe to shoe",
            ),
            argument="carry",
            remedy="Leave it out, or give some records.",
        )
    if records is not None:
        if trials is not None or first_shoe != 0:
            raise BadValueError(
                "the records decide which trials are played", remedy="Leave out trials and first_shoe, or the records."
            )
        records = as_records(records)
        trials = 1 if carry else len(records)
        rules = records.rules if rules is None else rules
        seed = 0
    size = DEFAULT_TRIALS if trials is None else trials
    run = plan_run(size, rules, seed, first_shoe, threads, engine, progress, executor, unit="trials")
    if records is None:
        return run
    return run._replace(shoes=run.shoes._replace(recorded=recorded_shoes(records, run.shoes.rules, carry)))
