"""`risk`: plays a system on many shoes, with an unlimited bankroll."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

from puntobanco import _core
from puntobanco._betting.results.long_run import Risk, stakes_seem_unbounded
from puntobanco._betting.results.prizes import Prizes
from puntobanco._betting.results.risk_totals import RiskQuestion, TableLimits
from puntobanco._game.rules import RulesLike, most_coups, shoes_are_independent
from puntobanco._run.engines import Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, Run, SeedLike, plan_run
from puntobanco._run.provenance import Provenance
from puntobanco._support.arguments import Number
from puntobanco._support.errors import BadValueError
from puntobanco._support.money import money

from .continuous import SHOES_TO_SHOW_CARRYING_OVER, BothWays, carries_over, check_before_playing
from .lineup import Lineup
from .native_lineup import Portable, native_lineup
from .native_loop import Fallback, call_core, check_the_start, explaining_failures
from .risk_adder import RiskAdder
from .shoe import shoes_of
from .system import System, as_system, lineup_of, name_of
from .terms import ENDLESS, Terms, checked_terms
from .variance import ImpliedVariance, prizes_of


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
    """Simulates a system's long-run win rate, standard deviation, N0, SCORE and risk of ruin.

    It accepts card counters, flat bets, and any strategy that starts afresh on each shoe. For a progression, or a
    system whose stakes depend on its bankroll, use `backtest`.

    The win rate adds up each bet's exact expected value, given the unseen cards, in place of the bet's result. That
    needs far fewer shoes for the same precision. Where it would be biased, the results are added up instead.

    Args:
        system: A system from `systems`, one of your own, or a sum of systems.
        coups_per_hour: The speed of the game, for the hourly win.
        limits: The table's (minimum, maximum). A larger stake is reduced to the maximum.
        shoes, rules, seed, first_shoe, threads, engine, progress, executor, checkpoint: As for `simulate`.

    Returns:
        A `Risk`.

    Raises:
        TypeError, ValueError: If an argument is invalid, or if the system's stakes depend on the previous shoe, depend
            on its bankroll, or can grow without limit. An exception from the system itself is passed on, with a note of
            the shoe and the coup.

    >>> import puntobanco as pb
    >>> counter = pb.systems.Counter("dragon7", [0, 0, 0, -1, -1, -1, -1, 2, 2, 0], ramp={4: 1})
    >>> round(pb.risk(counter, 10**4, "las_vegas", seed=1).win_per_shoe.value, 1)
    0.6
    """
    system = as_system(system)
    terms = replace(checked_terms(1, limits=limits), bankroll=ENDLESS)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor)
    lineup = lineup_of(system, terms, run.shoes.rules)
    check_before_playing(system, lineup)

    table_limits = TableLimits(float(terms.least_stake) or None, float(terms.most_stake or 0) or None)
    question = RiskQuestion(lineup.identity(), name_of(system), table_limits, money("coups_per_hour", coups_per_hour))
    # An expectation is unbiased if it is conditioned on all that the bettor knew: on no more than the unseen cards.
    # Under a procedure, those are not equally likely to come next.
    peeks = any(strategy.layout.peek for strategy in lineup.strategies)
    asked = _Risk(question, prizes_of(lineup), by_expectation=not peeks and run.shoes.rules.shuffle is None)
    found = _run_risk(asked, system, lineup, run, checkpoint)

    if terms.most_stake is None and lineup.has_users_code and stakes_seem_unbounded(found):
        raise BadValueError(
            f"risk cannot give the long run of {question.name}: a few huge stakes outweigh all the others, so its "
            "stakes seem to have no maximum",
            remedy="Give the table's limits=, or use backtest, where the bankroll limits the stakes. "
            "If they do have a maximum, run more shoes.",
        )
    return found


@dataclass(frozen=True)
class _Risk:
    """What every batch of a run has in common."""

    question: RiskQuestion
    prizes: Prizes
    by_expectation: bool  # whether an exact expectation may be added up in place of a result


def _run_risk(asked: _Risk, system: System, lineup: Lineup, run: Run, checkpoint: PathLike | None) -> Risk:
    shoes = run.shoes
    in_python = partial(_in_python, asked, system, lineup.terms)
    native = None
    if run.engine != "reference" and lineup.compiles(shoes.size * most_coups(shoes.rules)):
        native = native_lineup(lineup, lambda bet: asked.by_expectation and lineup.payoffs[bet].follows_ranks)
    if native is None:
        return run_job(in_python, run, checkpoint)
    natively = partial(_natively, asked, native, Fallback(partial(_add_shoes, system, lineup.terms)))

    def run_natively() -> Risk:
        if lineup.strategies:
            # Each lane checks a strategy from one of its own shoes to the next, and in a short run a lane has few.
            # So the first shoes are also played one after another, in the scalar engine's single lane.
            natively(shoes.part(shoes.first, min(shoes.size, SHOES_TO_SHOW_CARRYING_OVER)), Workers("scalar", 1))
            check_the_start(lineup, asked.question.name, native, shoes)
        return run_job(natively, run, checkpoint)

    try:
        return explaining_failures(run_natively, in_python, shoes, lineup)
    except _core.CarriesOver:
        raise carries_over(asked.question.name) from None


def _natively(asked: _Risk, native: Portable, add_shoes: Fallback[object], shoes: Shoes, workers: Workers) -> Risk:
    lineup = native.here()
    by_group, shoe_results, by_set, unfinished = call_core(
        _core.risk, shoes, lineup, shoes_are_independent(shoes.rules), workers
    )
    adder = RiskAdder(shoes.rules, asked.by_expectation)
    adder.add_native_totals(lineup.terms, by_group, shoe_results, by_set)
    if unfinished:
        add_shoes(adder, (shoes.part(number, 1) for number in sorted(unfinished)), workers)
    return Risk(Provenance.of(shoes, workers), asked.question, adder.totals(asked.prizes))


def _in_python(asked: _Risk, system: System, terms: Terms, shoes: Shoes, workers: Workers) -> Risk:
    adder = RiskAdder(shoes.rules, asked.by_expectation)
    variance = _add_shoes(system, terms, adder, shoes.parts(1, workers), workers)
    return Risk(Provenance.of(shoes, workers), asked.question, adder.totals(variance.added_to(asked.prizes)))


def _add_shoes(
    system: System, terms: Terms, adder: RiskAdder, chains: Iterable[Shoes], workers: Workers
) -> ImpliedVariance:
    """Has the Python loop play the first shoe of each chain. What it returns knows the bets that were made."""
    lineup = lineup_of(system, terms, adder.rules)
    both_ways = BothWays(lineup, name_of(system))
    variance = ImpliedVariance(lineup.payoffs)
    for chain in chains:
        shoe = next(shoes_of(chain, lineup.payoffs, workers))
        played = both_ways.play(chain, shoe)
        adder.add_shoe(chain.first, shoe, played, variance.of(played))
    return variance
