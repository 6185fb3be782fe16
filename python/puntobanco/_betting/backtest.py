"""Trying a betting system on simulated or recorded shoes."""

import math
import warnings
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from puntobanco import _core
from puntobanco._betting.results.prizes import Prizes
from puntobanco._betting.results.trial_totals import COLUMNS, TrialsQuestion, TrialTerms
from puntobanco._game.rules import MOST_COUPS, RulesLike, most_coups
from puntobanco._records.conversion import RecordsLike, as_records
from puntobanco._run.engines import Recorded, Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import ProgressLike, Run, SeedLike, plan_run
from puntobanco._support.arguments import Number, flag
from puntobanco._support.arrays import Array
from puntobanco._support.errors import Argument, BadValueError, Message
from puntobanco._support.machine import check_fits

from .lineup import Lineup
from .native_lineup import OUTGROWN, Portable, native_lineup, watched_by
from .native_loop import Fallback, call_core, check_the_start, explaining_failures
from .python_loop import Trial
from .python_trials import PythonTrials
from .recorded import recorded_shoes
from .replaying import Origin
from .system import System, as_system, lineup_of, name_of
from .terms import Terms, checked_terms
from .trials import Trials, trials_of, with_origin
from .variance import prizes_of

_BYTES_A_TRIAL = sum(np.dtype(dtype).itemsize for dtype in COLUMNS.values())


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
    """Plays a system many times over, each trial from a fresh shoe and a fresh start.

    Args:
        system: One of `systems`, your own, or a sum of them.
        trials: How many; 100,000 by default.
        bankroll: What a trial starts with. It is ruined when it cannot cover the next coup's stakes.
        target: A trial ends when its bankroll reaches this.
        stop_loss: A trial ends when it has lost this much of what it started with.
        coups: A trial ends after this many coups.
        when_short: "stop" if the stakes cannot be covered, or "all_in" to stake what is left.
        limits: The table's (least, most). A stake above the most is cut to it. One below the least, from your own
            strategy or class, is raised to it.
        records: Recorded shoes in place of simulated ones, a trial a shoe: what `read` returns, a data frame, or a
            list of shoes such as ["BPPT", "PBB"]. A list of single results is one shoe.
        carry: Plays all the `records` in their order as one trial, on one bankroll.
        first_shoe: The number of the first trial, for splitting a seed's trials between runs.
        rules, seed, threads, engine, progress, executor: As for `simulate`.

    Returns:
        `Trials`.

    Raises:
        TypeError, ValueError: For a wrong argument, or if a trial might never end: give `coups` or `target`.
            Whatever the system raises is passed on, with its trial and coup.

    >>> import puntobanco as pb
    >>> trials = pb.backtest(pb.systems.Martingale(), 10**4, bankroll=63, target=64, seed=1)
    >>> f"{trials.ruin:.1%}"
    '1.7% ± 0.1%'
    """
    system = as_system(system)
    terms = checked_terms(bankroll, target, coups, limits, stop_loss, when_short)
    if flag("carry", carry) and records is None:
        raise BadValueError(
            Message(Argument("carry", True), " is for recorded shoes, since a simulated trial always carries on"),
            argument="carry",
            remedy="Leave it out, or give some records.",
        )
    if records is not None:
        if trials is not None or first_shoe != 0:
            raise BadValueError("records give a trial a shoe, so leave out trials and first_shoe")
        if seed is not None:
            warnings.warn("the seed is ignored, since the records give the shoes", stacklevel=2)
        records = as_records(records)
        trials = 1 if carry else len(records)
        rules = records.rules if rules is None else rules
        seed = 0
    run = plan_run(
        10**5 if trials is None else trials, rules, seed, first_shoe, threads, engine, progress, executor, unit="trials"
    )
    check_fits(run.shoes.size * _BYTES_A_TRIAL, f"trials={run.shoes.size}", "Run fewer, moving first_shoe on.")
    recorded = None if records is None else recorded_shoes(records, run.shoes.rules, carry)
    return with_origin(_run_backtest(system, terms, run, recorded), Origin(system, terms, recorded))


@dataclass(frozen=True)
class _Backtest:
    """What every batch of a backtest has in common."""

    question: TrialsQuestion
    prizes: Prizes


def _run_backtest(system: System, terms: Terms, run: Run, recorded: Recorded | None) -> Trials:
    rules = run.shoes.rules
    lineup = lineup_of(system, terms, rules)
    if recorded is None:
        _check_it_ends(lineup)
    is_carried = recorded is not None and recorded.carried is not None
    coups = run.shoes.size * (terms.coups or most_coups(rules))
    is_native = run.engine != "reference" and not is_carried and lineup.compiles(coups)

    prizes = prizes_of(lineup)
    if recorded is not None:
        is_native = is_native and _cells_are_enough(recorded, lineup)
        if is_native:
            recorded = recorded._replace(coups=None)
        run = run._replace(shoes=run.shoes._replace(recorded=recorded))
        prizes = replace(prizes, usual_odds=False)  # Real cards may not have had their usual odds.

    name = name_of(system)
    question = TrialsQuestion(lineup.identity(), name, TrialTerms.of(terms), recorded is not None, is_carried or None)
    asked = _Backtest(question, prizes)
    in_python = partial(_in_python, asked, system, terms)
    native = native_lineup(lineup) if is_native else None
    if native is None:
        return run_job(in_python, run)

    def run_natively() -> Trials:
        check_the_start(lineup, name, native, run.shoes)
        return run_job(partial(_natively, asked, native, Fallback(partial(_fill_rows, system, terms))), run)

    return explaining_failures(run_natively, in_python, run.shoes, lineup)


def _check_it_ends(lineup: Lineup) -> None:
    """Refuses terms under which a trial could go on for ever.

    A built-in progression's states are checked in advance. Other systems are checked while they run.
    """
    terms = lineup.terms
    if terms.coups is not None:
        return
    if terms.target is None:
        if not _is_short_at_once(lineup):
            raise BadValueError(
                "with neither target nor coups, a trial that keeps winning would never end", remedy="Give one or both."
            )
        return
    progression = lineup.lone_progression
    if progression is not None and lineup.has_engine_forms and progression.can_get_stuck(lineup.payoffs):
        raise BadValueError(
            "the system can reach a state from which it never wins or loses again, so a trial might never end",
            remedy="Give coups= to bound it.",
        )


def _is_short_at_once(lineup: Lineup) -> bool:
    """Whether a lone progression cannot cover its very first stake."""
    terms = lineup.terms
    if lineup.lone_progression is None or terms.all_in:
        return False
    first_stake = sum(wager.stake for wager in Trial(terms, lineup.bettors()).next_wagers())
    return min(first_stake, terms.most_stake or math.inf) > terms.bankroll


def _cells_are_enough(recorded: Recorded, lineup: Lineup) -> bool:
    """The native loop is given only the cells of recorded shoes, and keeps the results of only so long a shoe."""
    watched = watched_by(lineup)
    payoffs = [lineup.payoffs[bet] for bet in lineup.staked_bets]
    if watched.needs_cards or not all(payoff.is_priced_by_tally for payoff in payoffs):
        return False
    if watched.results and np.diff(recorded.bounds).max() > MOST_COUPS:
        return False
    if recorded.only_winners:
        return not watched.previous and all(payoff.by_winner is not None for payoff in payoffs)
    return True


def _natively(
    asked: _Backtest, native: Portable, fill_rows: Fallback[object], shoes: Shoes, workers: Workers
) -> Trials:
    columns = call_core(_core.trials, shoes, native.here(), workers)
    if columns["ending"].max(initial=0) == OUTGROWN:
        outgrown = np.flatnonzero(columns["ending"] == OUTGROWN).tolist()
        fill_rows(columns, (shoes.part(shoes.first + row, 1) for row in outgrown), shoes, workers)
    return trials_of(shoes, workers, asked.question, columns, asked.prizes)


def _in_python(asked: _Backtest, system: System, terms: Terms, shoes: Shoes, workers: Workers) -> Trials:
    columns = {name: np.empty(shoes.size, dtype) for name, dtype in COLUMNS.items()}
    played = _fill_rows(system, terms, columns, shoes.parts(1, workers), shoes, workers)
    return trials_of(shoes, workers, asked.question, columns, played.variance.added_to(asked.prizes))


def _fill_rows(
    system: System, terms: Terms, columns: dict[str, Array], chains: Iterable[Shoes], shoes: Shoes, workers: Workers
) -> PythonTrials:
    """Has the Python loop play some of the trials of these shoes, and writes each in its row."""
    trials = PythonTrials(lineup_of(system, terms, shoes.rules), name_of(system), workers)
    for chain in chains:
        for name, value in trials.play(chain, terms)._asdict().items():
            columns[name][chain.first - shoes.first] = value
    return trials
