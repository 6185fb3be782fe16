"""`risk`: plays a system on many shoes, with no end to its money."""

from collections import Counter, defaultdict
from concurrent.futures import Executor
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from puntobanco import _core
from puntobanco._betting.results.long_run import Risk, stakes_seem_unbounded
from puntobanco._betting.results.prizes import Prizes
from puntobanco._betting.results.risk_totals import (
    CHAIN_SETS,
    SUMS,
    ChainSets,
    RiskQuestion,
    RiskSums,
    RiskTotals,
    TableLimits,
    rounded,
)
from puntobanco._game.rules import RulesLike, chain_length, most_coups, shoes_are_independent
from puntobanco._odds.bet import Bet
from puntobanco._run.engines import EXPECTATION_STEPS, GROUPS, Money, Shoes, Terms, Workers, group_of
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._run.provenance import Provenance
from puntobanco._support.arguments import Number
from puntobanco._support.arrays import Array
from puntobanco._support.errors import BadValueError, TooBigError
from puntobanco._support.money import money

from .continuous import BothWays, carries_over, check_before_playing
from .design import checked_terms
from .lineup import Prepared
from .playing import has_users_code, located, prizes_of, run_natively, variance_of
from .shoe import PARTS, Prices, Shoe, shoes_of
from .stepping import ENDLESS, Played
from .system import System, as_system, lineup_of, name_of


class _Plan(NamedTuple):
    question: RiskQuestion
    prizes: Prizes
    by_expectation: bool  # whether an exact expectation may be added up in place of a result


def risk(
    system: System,
    shoes: int | float = 10**6,
    rules: RulesLike = None,
    *,
    coups_per_hour: Number = 72,
    limits: tuple[Number, Number] | None = None,
    seed: SeedLike = None,
    first_shoe: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    progress: ProgressLike = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
) -> Risk:
    """A system's win, standard deviation, N0, SCORE and risk of ruin, in the long run of continuous play.

    It takes counters, flat bets, and any strategy that starts afresh on each shoe. For a progression, or a system
    that goes by its bankroll, use `backtest`. Wherever that is unbiased, each bet's exact expectation on the unseen
    cards is added up instead of its result, which takes far fewer shoes.

    Args:
        system: One of `systems`, your own, or a sum of them.
        coups_per_hour: The table's pace.
        limits: The table's (least, most). A stake above the most is cut to it.
        shoes, rules, seed, first_shoe, threads, engine, progress, executor, checkpoint: As for `simulate`.

    Returns:
        A `Risk`.

    Raises:
        TypeError, ValueError: For a wrong argument; or for a system whose stakes depend on the shoe before, go by its
            bankroll, or have no bound. Whatever the system raises is passed on, with its shoe and coup.

    >>> import puntobanco as pb
    >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 1})
    >>> round(pb.risk(counter, 10**4, "las_vegas", seed=1).win_per_shoe.value, 1)
    0.6
    """
    system, terms = as_system(system), checked_terms(1, None, None, limits)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor)
    prices = Prices(run.shoes.rules)
    lineup = lineup_of(system, terms, prices)
    check_before_playing(system)
    table_limits = TableLimits(float(terms.least_stake) or None, float(terms.most_stake or 0) or None)
    pace = Fraction(money("coups_per_hour", coups_per_hour))
    question = RiskQuestion(lineup.digest(), name_of(system), table_limits, pace)
    # An expectation is unbiased if it is conditioned on all that the bettor knew: on no more than the unseen cards.
    # Under a procedure, those are not equally likely to come next.
    plan = _Plan(question, prizes_of(system, lineup), by_expectation=not (lineup.peek or run.shoes.rules.shuffle))
    twin = partial(_in_python, plan, system, terms)
    if run.engine == "reference" or not lineup.is_native(run.engine, run.shoes.size * most_coups(run.shoes.rules)):
        found = run_job(twin, run, checkpoint)
    else:
        prepared = lineup.prepared(lambda bet: plan.by_expectation and bet in lineup.used and prices.follows_ranks(bet))
        try:
            found = run_natively(partial(_natively, plan, prepared), twin, run, checkpoint)
        except _core.CarriesOver:
            raise carries_over(system) from None
    if terms.most_stake is None and has_users_code(system):
        _check_stakes_are_bounded(found, system)
    return found


def _check_stakes_are_bounded(found: Risk, system: System) -> None:
    if stakes_seem_unbounded(found):
        raise BadValueError(
            f"risk cannot give the long run of {name_of(system)}: a few huge stakes outweigh all the others, so its "
            "stakes seem to have no bound. Give the table's limits=, or use backtest, where the bankroll bounds them. "
            "If they have a bound, run more shoes."
        )


def _natively(plan: _Plan, prepared: Prepared, shoes: Shoes, workers: Workers) -> Risk:
    test, independent = prepared.here(), shoes_are_independent(shoes.rules)
    by_group, shoe_results, by_set = workers.backend.risk(shoes, test, independent, workers)
    *counts, staked, won, squares, expected, settled, by_results, implied = np.array(by_group, object).T
    part = Fraction(1, test.parts_per_unit)
    expected = (expected * Fraction(test.parts, EXPECTATION_STEPS) + settled) * part
    amounts = staked * part, won * part, squares * part**2, expected, by_results * test.parts * part, implied * part**2
    totals = RiskTotals(
        RiskSums(*np.array([*counts, *amounts])),
        plan.prizes,
        Counter(shoe_results) if independent else None,
        None if independent else _chain_sets(np.array([(size, won * part) for size, won in by_set], object).T),
    )
    return Risk(Provenance.of(shoes, workers), plan.question, totals)


def _in_python(plan: _Plan, system: System, terms: Terms, shoes: Shoes, workers: Workers) -> Risk:
    by_group, by_set = np.zeros((len(SUMS), GROUPS), object), np.zeros((2, CHAIN_SETS), object)
    shoe_results, made = Counter[tuple[float, float]](), set[Bet]()
    prices, both_ways = Prices(shoes.rules), BothWays(system, terms, workers)
    for chain in shoes.parts(1, workers):
        stepper, shoe = both_ways.start(), next(shoes_of(chain, prices, workers))
        with located(chain, stepper):
            played = both_ways.play(stepper, shoe)
        if not stepper.trial.playing:
            raise TooBigError("a shoe's money outgrew exact counting: give limits=, or use smaller stakes")

        won, staked = stepper.money("bankroll") - ENDLESS, stepper.money("staked")
        expected, by_results = _expected(shoe, played, plan.by_expectation)
        implied = round(Fraction(max(variance_of(played, prices, made), 0)) * 10**6) / Fraction(10**6)
        sums = 1, stepper.trial.length, len(played), staked, won, won**2, expected, by_results, implied
        by_group[:, group_of(chain.rules, chain.first)] += sums
        shoe_results[rounded(won), rounded(_needed(played))] += 1
        by_set[:, chain.first // chain_length(chain.rules) % CHAIN_SETS] += 1, won

    prizes = plan.prizes.including(map(prices.spread, made))
    independent = shoes_are_independent(shoes.rules)
    totals = RiskTotals(
        RiskSums(*by_group), prizes, shoe_results if independent else None, None if independent else _chain_sets(by_set)
    )
    return Risk(Provenance.of(shoes, workers), plan.question, totals)


def _chain_sets(rows: Array) -> ChainSets:
    shoes, won = rows
    return ChainSets(shoes.astype(np.int64), won)


def _expected(shoe: Shoe, played: list[Played], by_expectation: bool) -> tuple[Fraction, Fraction]:
    """What a shoe's bets add to the sums `expected` and `by_results`."""
    by_bet: dict[Bet, list[tuple[int, Money, Money]]] = defaultdict(list)
    for coup, bets, taken, paid, _ in played:
        for bet, stake, payout in zip(bets, taken, paid, strict=True):
            if stake:
                by_bet[bet].append((coup, stake, Fraction(payout, PARTS)))
    expected, by_results = Fraction(), Fraction()
    for bet, made in by_bet.items():
        coups, stakes, payouts = zip(*made, strict=True)
        if by_expectation and shoe.prices.follows_ranks(bet):
            steps = np.floor(shoe.advantages(bet, list(coups)) * EXPECTATION_STEPS + 0.5)
            payouts = tuple(Fraction(int(step), EXPECTATION_STEPS) for step in steps)
        else:
            by_results += sum(stakes)
        expected += sum(stake * payout for stake, payout in zip(stakes, payouts, strict=True))
    return expected, by_results


def _needed(played: list[Played]) -> Fraction:
    """The least bankroll that would have covered every stake in a shoe."""
    needed: Money = 0
    start = ENDLESS * PARTS
    before: Money = start
    for _, _, stakes, _, after in played:
        needed = max(needed, start - before + sum(stakes) * PARTS)
        before = after
    return Fraction(needed, PARTS)
