"""Trying a betting system on simulated or recorded shoes."""

import contextlib
import math
import warnings
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from puntobanco._betting.results.prizes import Prizes
from puntobanco._betting.results.trial_totals import COLUMNS, TrialsQuestion, TrialTerms
from puntobanco._betting.results.trials import Trials, trials_of
from puntobanco._game.coups import UnknownError
from puntobanco._game.outcomes import BY_CELL, Winner
from puntobanco._game.rules import MOST_COUPS, RulesLike, most_coups
from puntobanco._odds.bet import Bet
from puntobanco._odds.listing import possible_cells
from puntobanco._records.records import Records, RecordsLike, as_records
from puntobanco._run.engines import Recorded, Shoes, Terms, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import ProgressLike, SeedLike, plan_run
from puntobanco._support.arguments import Number
from puntobanco._support.errors import BadValueError
from puntobanco._support.machine import check_fits

from .design import checked_terms
from .lineup import Lineup, Prepared
from .playing import located, prizes_of, run_natively, variance_of
from .shoe import LISTED, Prices, payouts_by_winner, shoes_of
from .system import System, as_system, lineup_of, name_of, start

_BYTES_A_TRIAL = 45
_MOST_IDLE = 200_000  # coups
_DUST = 1e-6  # of a unit, or of a smaller bankroll at the start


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
        limits: The table's (least, most). A stake above the most is cut to it.
        records: Recorded shoes in place of simulated ones, a trial a shoe: what `read` returns, a data frame, or a
            list of shoes such as ["BPPT", "PBB"]. A list of single results is one shoe.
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
    system, terms = as_system(system), checked_terms(bankroll, target, coups, limits, stop_loss, when_short)
    if records is not None:
        if trials is not None or first_shoe != 0:
            raise BadValueError("records give a trial a shoe, so leave out trials and first_shoe")
        if seed is not None:
            warnings.warn("the seed is ignored, since the records give the shoes", stacklevel=2)
        records = as_records(records)
        trials, rules, seed = len(records), records.rules if rules is None else rules, 0
    run = plan_run(
        10**5 if trials is None else trials, rules, seed, first_shoe, threads, engine, progress, executor, unit="trials"
    )
    check_fits(run.shoes.size * _BYTES_A_TRIAL, f"trials={run.shoes.size}", "Run fewer, moving first_shoe on.")
    lineup = lineup_of(system, terms, Prices(run.shoes.rules))
    if records is None:
        _check_it_ends(system, lineup)
    native = lineup.is_native(run.engine, run.shoes.size * (terms.coups or most_coups(run.shoes.rules)))
    if records is not None:
        recorded, native = _recorded(records, lineup, native and lineup.sees_only_outcomes)
        run = run._replace(shoes=run.shoes._replace(recorded=recorded))

    question = TrialsQuestion(lineup.digest(), name_of(system), TrialTerms.of(terms), recorded=records is not None)
    prizes = prizes_of(system, lineup)
    if records is not None:  # real cards may not have had their usual odds
        prizes = replace(prizes, usual_odds=False)
    twin = partial(_in_python, question, prizes, system, terms)
    if not native:
        return run_job(twin, run)
    return run_natively(partial(_natively, question, prizes, lineup.prepared()), twin, run, None)


def _check_it_ends(system: System, lineup: Lineup) -> None:
    """A progression can be seen through. Anything else is watched as it runs."""
    terms, built = lineup.terms, lineup.alone
    if terms.coups is None and terms.target is None:
        first = start(system, terms).wagers()[1][0] if built and not terms.all_in else 0
        if min(first, terms.most_stake or math.inf) <= terms.bankroll:
            raise BadValueError(
                "with neither target nor coups, a trial that keeps winning would never end. Give one or both."
            )
        return
    listed = built and terms.coups is None and all(bet.sees in LISTED for bet in built.bets)
    if built and listed and built.can_get_stuck([lineup.prices[bet] for bet in built.bets]):
        raise BadValueError(
            "the system can reach a state from which it never wins or loses again, so a trial might never end. "
            "Give coups= to bound it."
        )


def _recorded(records: Records, lineup: Lineup, native: bool) -> tuple[Recorded, bool]:
    """The shoes, and whether their cells are all that an engine needs. Those of sound cards settle any outcome bet;
    if the cards are missing or misdealt, each cell is just some cell with the recorded winner."""
    coups, cells = records.coups and records.coups._under(lineup.prices.rules), possible_cells()
    native = native and (lineup.alone is not None or np.diff(records._bounds).max() <= MOST_COUPS)
    if native and coups and np.array_equal(coups.winner, records._winners) and np.isin(coups._cells, cells).all():
        with contextlib.suppress(UnknownError):
            _ = coups.player_pair, coups.banker_pair
            return Recorded(coups._cells, records._bounds), True
    examples = np.array([cells[BY_CELL["winner"][cells] == winner][0] for winner in Winner], np.uint16)
    native = native and all(payouts_by_winner(bet, lineup.prices) for bet in lineup.used)
    return Recorded(examples[records._winners], records._bounds, None if native else coups), native


def _natively(question: TrialsQuestion, prizes: Prizes, prepared: Prepared, shoes: Shoes, workers: Workers) -> Trials:
    return trials_of(shoes, workers, question, workers.backend.trials(shoes, prepared.here(), workers), prizes)


def _in_python(
    question: TrialsQuestion, prizes: Prizes, system: System, terms: Terms, shoes: Shoes, workers: Workers
) -> Trials:
    columns = {name: np.empty(shoes.size, dtype) for name, dtype in COLUMNS.items()}
    prices, made = Prices(shoes.rules), set[Bet]()
    for row, chain in enumerate(shoes.parts(1, workers)):
        trial, changed = (stepper := start(system, terms, workers)).trial, 0
        variance = 0.0
        with located(chain, stepper):
            for shoe in shoes_of(chain, prices, workers):
                bankroll, played = trial.bankroll, stepper.play(shoe)
                variance += variance_of(played, prices, made)
                if not trial.playing:
                    break
                if terms.coups is None and not shoes.recorded:
                    changed = trial.length if any(after != bankroll for *_, after in played) else changed
                    _check_it_can_end(system, trial.length - changed, stepper.bankroll / min(terms.bankroll, 1))
        final, staked, drawdown = map(stepper.money, ("bankroll", "staked", "drawdown"))
        risk = math.sqrt(max(variance, 0))
        values = final, final - terms.bankroll, staked, drawdown, trial.length, trial.ending, risk
        for column, value in zip(columns.values(), values, strict=True):
            column[row] = value
    return trials_of(shoes, workers, question, columns, prizes.including(map(prices.spread, made)))


def _check_it_can_end(system: System, idle: int, left: float) -> None:
    if idle > _MOST_IDLE:
        cause = f"has won and lost nothing for {_MOST_IDLE:,} coups"
    elif left < _DUST:
        cause = "is staking less and less, and so is never ruined"
    else:
        return
    raise BadValueError(f"{name_of(system)} {cause}. This trial might never end: give coups= to bound it.")
