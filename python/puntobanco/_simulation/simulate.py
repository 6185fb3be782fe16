"""The main job."""

import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from .._dealing.deal import coups_of, deal
from .._dealing.stream import chunk_size
from .._engines.arguments import GROUPS, PayTable, Shoes, Workers, group_of
from .._game.coups import OF_THE_SHOE
from .._game.rules import Rules, RulesLike, chain_length, most_coups
from .._odds.bet import UNLISTED, Bet, evaluate
from .._odds.catalogue import CATALOGUE, BetLike, as_bets
from .._odds.payoff import Payoff, payoff_of
from .._running.loop import run_job
from .._running.run import PathLike, ProgressLike, SeedLike, plan_run
from .._running.study import Provenance
from .._support.arguments import exact_number, shown
from .result import PricedBet, Result, Spread, Sums, added, fingerprint, price


def simulate(
    shoes: int | float = 10**7,
    rules: RulesLike = None,
    *,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    bets: Iterable[BetLike] | None = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
    precision: float | None = None,
) -> Result:
    """Shuffles and plays shoes, and counts the outcomes. The result depends only on the rules and the shoes.

    Args:
        shoes: How many: any whole number, 1e7 included.
        rules: A `Rules`, a preset's name, or None for Spain's.
        seed: An integer below 2**64, a NumPy SeedSequence or Generator to draw one from, or None for a fresh one.
        first_shoe: The number of the first shoe, for splitting a seed's shoes between runs.
        threads: By default, every CPU that the process may use; or one for each of an executor's tasks.
        engine: "auto", one of `engines()`, "reference" or "cuda".
        progress: None shows a bar if the run is long and someone is watching; True and False force it.
            A function is called with (shoes_done, shoes_total).
        bets: Bets to price as well. Only those that see more than the outcome need to be listed.
        executor: Spreads the run over a process pool, a Dask cluster or any other Executor.
        checkpoint: A file to save progress in, and to resume from. `seed=None` adopts its seed.
        precision: Stops early, once the banker's house edge has this standard error. Warns if `shoes` run out first.
    """
    listed = [] if bets is None else list(dict.fromkeys(as_bets(bets)))
    on_outcomes = all(bet.sees == "outcome" for bet in listed)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor, gpu=on_outcomes)
    goal = None if precision is None else exact_number("precision", precision)
    if goal is not None and goal <= 0:
        raise ValueError(f"precision must be a standard error above 0, such as 1e-5, not {shown(precision)}")
    job = partial(_simulate, [_plan(bet, run.shoes.rules) for bet in listed])
    if goal is None:
        return run_job(job, run, checkpoint)

    # The precision is tested only after whole strides, so where a run stops depends on nothing but its shoes.
    # A stride is about a hundredth of the shoes needed, and enough coups for their standard error to be trusted.
    stride = 1 << (max(int(1 / goal**2) // 64, 2048) // most_coups(run.shoes.rules)).bit_length() - 1
    if run.shoes.rules.shuffle:  # the standard error needs a chain in every group
        stride = max(stride, GROUPS * chain_length(run.shoes.rules))
    result = run_job(job, run, checkpoint, stride=stride, enough=lambda found: _banker_error(found) <= goal)
    if (error := _banker_error(result)) > goal:
        needed = Decimal(int(result.shoes * (Fraction(error) / goal) ** 2))
        warnings.warn(
            f"all {result.shoes:,} shoes were played, and the banker's edge has a standard error of {error:.2g}. "
            f"The precision that was asked for needs about {needed:.1e} shoes.",
            stacklevel=2,
        )
    return result


def _banker_error(result: Result) -> float:
    return result.house_edge(CATALOGUE["banker"]).standard_error


class _Plan(NamedTuple):
    """How a bet is priced: from the tally, from a table in the engine, or by calling it on dealt coups."""

    blank: PricedBet
    by_outcome: Payoff | None = None
    table: PayTable | None = None
    payouts: Sequence[float] = ()  # of the table's kinds


def _plan(bet: Bet, rules: Rules) -> _Plan:
    if bet.sees in UNLISTED:
        read: set[str] = set()
        evaluate(bet, deal(64, rules, seed=1), read)
        groups = (Sums(),) * (1 if read.isdisjoint(OF_THE_SHOE) and not rules.shuffle else GROUPS)
        return _Plan(PricedBet(bet.name, fingerprint(bet, rules), None, groups, bet))
    payoff = payoff_of(bet, rules)
    blank = PricedBet(bet.name, payoff.fingerprint, Spread.of(payoff), (Sums(),))
    return _Plan(blank, None, payoff.table, payoff.floats) if payoff.table else _Plan(blank, payoff)


def _simulate(plans: Sequence[_Plan], shoes: Shoes, workers: Workers) -> Result:
    called = [plan.blank for plan in plans if plan.blank.bet]
    if called:  # on one thread, since they are users' own Python
        for part in shoes.parts(16 if workers.engine == "reference" else chunk_size(shoes.rules), workers):
            called = _pay(called, part, workers)
        workers = workers._replace(progress=None)
    tally, by_kind = workers.backend.tally(shoes, [plan.table for plan in plans if plan.table], workers)

    def priced(plan: _Plan) -> PricedBet:
        if plan.by_outcome:
            return price(plan.blank.name, plan.by_outcome, tally)
        if plan.table:
            rows = np.atleast_2d(by_kind.pop(0)).tolist()
            return plan.blank._replace(groups=tuple(Sums.of(plan.payouts, row) for row in rows))
        return called.pop(0)

    return Result(Provenance.of(shoes, workers), {}, (tally, tuple(map(priced, plans))))


def _pay(bets: Sequence[PricedBet], shoes: Shoes, workers: Workers) -> list[PricedBet]:
    """Adds some shoes to the sums of bets that are called."""
    coups, paid = coups_of(shoes, workers), []
    for priced in bets:
        assert priced.bet
        payouts, groups = priced.bet.pays(coups), list(priced.groups)
        in_group = group_of(shoes.rules, coups.shoe) if groups[1:] else None
        for group, sums in enumerate(groups):
            distinct, counts = np.unique(payouts[... if in_group is None else in_group == group], return_counts=True)
            groups[group] = added([sums, Sums.of(distinct.tolist(), counts.tolist())])
        paid.append(priced._replace(groups=tuple(groups)))
    return paid
