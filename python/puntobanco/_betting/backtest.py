"""Trying a betting system on simulated or recorded shoes."""

import contextlib
import hashlib
import math
import re
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from .._dealing.deal import coups_of
from .._engines.arguments import Backtest, Money, Recorded, Shoes, Terms, Workers
from .._game.coups import UnknownError
from .._game.outcomes import BY_CELL, WINNER_LETTERS, Winner
from .._game.rules import Rules, RulesLike
from .._odds.listing import possible_cells
from .._odds.payoff import payoff_of
from .._records.records import Records, as_records
from .._running.loop import run_job
from .._running.run import ProgressLike, SeedLike, plan_run
from .._support.arguments import Number, shown
from .._support.machine import check_fits
from .design import Built, checked_terms
from .stepping import Shoe, Stepper, payouts_by_winner
from .system import System, built_of, start
from .trials import COLUMNS, Trials, trials_of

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
    records: Records | Iterable[str] | None = None,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
) -> Trials:
    """Plays a system many times over, each trial from a fresh shoe and a fresh start.

    Args:
        system: One of `systems`, or your own.
        trials: How many; 100,000 by default.
        bankroll: What a trial starts with. It is ruined when it cannot cover the next stake.
        target: A trial ends when its bankroll reaches this.
        coups: A trial ends after this many coups.
        limits: The table's (least, most). A stake above the most is cut to it.
        records: Recorded shoes, as `read` returns them, in place of simulated ones: a trial a shoe.
        first_shoe: The number of the first trial, for splitting a seed's trials between runs.

    The other arguments are those of `simulate`.
    """
    if not isinstance(system, System):
        hint = f" Call it: {system.__name__}()." if isinstance(system, type) and issubclass(system, System) else ""
        raise TypeError(
            f"system must be one of puntobanco.systems, or a System of your own, not {shown(system)}.{hint}"
        )
    terms, least = checked_terms(bankroll, target, coups, limits)
    first = start(system, terms, least)  # refuses stakes below the table's least
    if records is not None:
        if trials is not None or first_shoe != 0:
            raise ValueError("records give a trial a shoe, so leave out trials and first_shoe")
        if seed is not None:
            warnings.warn("the seed is ignored, since the records give the shoes", stacklevel=2)
        records = as_records(records)
        trials, rules, seed = len(records), records.rules if rules is None else rules, 0
    run = plan_run(
        10**5 if trials is None else trials, rules, seed, first_shoe, threads, engine, progress, executor, unit="trials"
    )
    rules, built = run.shoes.rules, built_of(system)
    check_fits(run.shoes.size * _BYTES_A_TRIAL, f"trials={run.shoes.size}", "Run fewer, moving first_shoe on.")
    payoffs = built.payoffs(rules) if built else []

    if records is not None:
        recorded, settled = _recorded(records, built, rules)
        run, built = run._replace(shoes=run.shoes._replace(recorded=recorded)), built if settled else None
    elif terms.coups is None and terms.target is None:
        if not (built and (wager := first.wager()) and min(wager[1], terms.most_stake or math.inf) > terms.bankroll):
            raise ValueError(
                "with neither target nor coups, a trial that keeps winning would never end. Give one or both."
            )
    elif terms.coups is None and built and built.can_get_stuck(payoffs):  # a system in Python is watched as it runs
        raise ValueError(
            "the system can reach a state from which it never wins or loses again, so a trial might never end. "
            "Give coups= to bound it."
        )

    # A system in Python is known only by its class and its attributes.
    identity = [built.design, *(p.fingerprint for p in payoffs)] if built else getattr(system, "__dict__", None)
    digest = hashlib.sha256(re.sub(" at 0x[0-9a-fA-F]+", "", ascii(identity)).encode()).hexdigest()[:32]
    question = {
        "system": f"{built.design.progression if built else type(system).__qualname__}:{digest}",
        "terms": {name: amount and float(amount) for name, amount in terms._asdict().items()},
        "recorded": records is not None,
    }
    if built:
        return run_job(partial(_natively, question, built.in_whole_numbers(terms, payoffs)), run)
    return run_job(partial(_in_python, question, system, terms, least), run)


def _recorded(records: Records, built: Built | None, rules: Rules) -> tuple[Recorded, bool]:
    """The shoes, and whether their cells settle a built-in system's bets. Those of sound cards settle any;
    if the cards are missing or misdealt, each cell is just some cell with the recorded winner."""
    coups, cells = records.coups and records.coups._under(rules), possible_cells()
    if built and coups and np.array_equal(coups.winner, records._winners) and np.isin(coups._cells, cells).all():
        with contextlib.suppress(UnknownError):
            _ = coups.player_pair, coups.banker_pair
            return Recorded(coups._cells, records._bounds), True
    examples = np.array([cells[BY_CELL["winner"][cells] == winner][0] for winner in Winner], np.uint16)
    used = {built.bets[1 if state.on < 0 else state.on] for state in built.design.states} if built else None
    settled = bool(used and all(payouts_by_winner(bet, rules) for bet in used))
    return Recorded(examples[records._winners], records._bounds, None if settled else coups), settled


def _natively(question: dict[str, Any], test: Backtest, shoes: Shoes, workers: Workers) -> Trials:
    return trials_of(shoes, workers, question, workers.backend.trials(shoes, test, workers))


def _in_python(
    question: dict[str, Any], system: System, terms: Terms, least: Money, shoes: Shoes, workers: Workers
) -> Trials:
    columns, unpriced = {name: np.empty(shoes.size, dtype) for name, dtype in COLUMNS.items()}, set()
    for row, chain in enumerate(shoes.parts(1, workers)):
        trial = (stepper := start(system, terms, least, workers.backend)).trial
        for shoe in _shoes_of(chain, workers):
            stepper.play(shoe)
            if not trial.playing:
                break
            if terms.coups is None and not shoes.recorded:
                _check_it_can_end(system, stepper, terms)
        variance = 0.0
        for bet, squares in stepper.squared_stakes.items():
            if bet.sees == "outcome" or bet._in_catalogue:
                variance += squares * payoff_of(bet, shoes.rules).off_the_top.variance
            else:  # it would take too long to work out for every trial
                unpriced.add(bet.name)
        gain, risk = trial.bankroll - terms.bankroll, math.sqrt(variance)
        values = trial.bankroll, gain, trial.staked, trial.drawdown, trial.length, trial.ending, risk
        for column, value in zip(columns.values(), values, strict=True):
            column[row] = value
    return trials_of(shoes, workers, question, columns, unpriced)


def _shoes_of(chain: Shoes, workers: Workers) -> Iterator[Shoe]:
    if chain.recorded:
        results = "".join(WINNER_LETTERS[winner] for winner in BY_CELL["winner"][chain.recorded.cells].tolist())
        yield Shoe(results, chain.rules, chain.recorded.coups)
        return
    for turn in count():
        coups = coups_of(chain._replace(turn=turn), workers)
        yield Shoe(coups._results(), chain.rules, coups)


def _check_it_can_end(system: System, stepper: Stepper, terms: Terms) -> None:
    if stepper.trial.length - stepper.last_change > _MOST_IDLE:
        cause = f"has won and lost nothing for {_MOST_IDLE:,} coups"
    elif stepper.trial.bankroll < min(terms.bankroll, 1) * _DUST:
        cause = "is staking less and less, and so is never ruined"
    else:
        return
    raise ValueError(f"{type(system).__name__} {cause}. This trial might never end: give coups= to bound it.")
