"""`simulate`, the main job: it deals shoes and tallies their coups."""

import math
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import partial

from puntobanco._game.rules import Rules, RulesLike, as_rules, chain_length, most_coups
from puntobanco._odds.catalogue import CATALOGUE, BetLike, as_bets
from puntobanco._odds.dealt import PayoutCounter
from puntobanco._odds.payoff import Payoff, payoff_of
from puntobanco._run.engines import GROUPS, Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import PathLike, ProgressLike, SeedLike, plan_run
from puntobanco._run.provenance import Provenance
from puntobanco._run.totals import Question
from puntobanco._support.arguments import exact_number, shown
from puntobanco._support.errors import BadValueError

from .priced_bet import PayoutSums, PricedBet
from .result import Result
from .totals import ResultTotals

_MIN_COUPS_IN_A_STRIDE = 2048  # So many are enough for their standard error to be trusted.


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
    """Runs a Monte Carlo simulation: shuffles and plays shoes, and counts the outcomes.

    The same rules, seed and shoes give the same result on any engine and any number of threads.

    Args:
        shoes: How many shoes to play. A whole float such as 1e7 is accepted.
        rules: A `Rules`, a preset's name, or None for Spain's.
        seed: An integer below 2**64, a NumPy SeedSequence or Generator to draw one from, or None for a fresh one.
        first_shoe: The number of the first shoe, for splitting a seed's shoes between runs.
        threads: The default is one for each CPU that the process may use, or one for each task of an executor.
        engine: "auto", one of `engines()`, "reference" or "cuda".
        progress: None shows a bar for a long run in a terminal or a notebook. True and False turn it on and off.
            A function is called with (shoes_done, shoes_total).
        bets: Side bets to measure. A bet that depends only on the outcome can be asked for later without being listed.
        executor: Spreads the run over a process pool, a Dask cluster or any other Executor.
        checkpoint: A file to save progress in, and to resume from. With `seed=None`, the run takes the file's seed.
        precision: Stops the run once the standard error of the banker's house edge is this small. There is a warning
            if `shoes` run out first.

    Returns:
        A `Result`.

    Raises:
        TypeError, ValueError: For a wrong argument, or a checkpoint that is damaged or belongs to another run.
        OSError: If the checkpoint cannot be written.

    >>> import puntobanco as pb
    >>> result = pb.simulate(10**5, "macau", seed=1)
    >>> f"{result.house_edge('banker'):.2%}"
    '1.05% ± 0.03%'
    """
    distinct_bets = [] if bets is None else list(dict.fromkeys(as_bets(bets)))
    rules = as_rules(rules)
    payoffs = [payoff_of(bet, rules) for bet in distinct_bets]
    needs_only_a_tally = all(payoff.is_priced_by_tally for payoff in payoffs)
    run = plan_run(shoes, rules, seed, first_shoe, threads, engine, progress, executor, gpu=needs_only_a_tally)
    goal = None if precision is None else _checked_precision(precision)
    job = partial(_simulate, [_before_any_coup(payoff) for payoff in payoffs], PayoutCounter(payoffs))
    if goal is None:
        return run_job(job, run, checkpoint)

    stride = _stride_for(goal, rules)
    result = run_job(job, run, checkpoint, stride=stride, enough=lambda found: _banker_error(found) <= goal)
    _warn_if_short_of(goal, result)
    return result


def _before_any_coup(payoff: Payoff) -> PricedBet:
    kept_bet = payoff.bet if payoff.is_known_by_code else None
    return PricedBet(payoff.bet.name, payoff.identity, payoff.spread, groups=(), bet=kept_bet)


def _simulate(bets: Sequence[PricedBet], counter: PayoutCounter, shoes: Shoes, workers: Workers) -> Result:
    """The job: the result of one batch of shoes."""
    tally, sums_by_bet = counter.count(shoes, workers, PayoutSums.of)
    priced = tuple(replace(bet, groups=tuple(sums)) for bet, sums in zip(bets, sums_by_bet, strict=True))
    return Result(Provenance.of(shoes, workers), Question(), ResultTotals(priced, tally))


# Stopping at a precision


def _checked_precision(precision: object) -> Fraction:
    goal = exact_number("precision", precision)
    if goal <= 0:
        raise BadValueError(
            f"precision must be a standard error above 0, such as 1e-5, not {shown(precision)}", argument="precision"
        )
    return goal


def _stride_for(goal: Fraction, rules: Rules) -> int:
    """The shoes between two tests of the precision. It is a power of two, and about a hundredth of those needed.

    The precision is tested only after whole strides, so where a run stops depends on nothing but its shoes.
    """
    coups_needed = int(1 / goal**2)  # A payout's variance is about 1.
    coups = max(coups_needed // 64, _MIN_COUPS_IN_A_STRIDE)  # The roundings below make a 64th smaller.
    shoes = coups // most_coups(rules)
    stride: int = 2 ** (shoes.bit_length() - 1)  # the shoes, rounded down to a power of two
    if rules.shuffle:  # The standard error then needs a chain in every group.
        return max(stride, GROUPS * chain_length(rules))
    return stride


def _banker_error(result: Result) -> float:
    return result.house_edge(CATALOGUE["banker"]).standard_error


def _warn_if_short_of(goal: Fraction, result: Result) -> None:
    error = _banker_error(result)
    if error <= goal:
        return
    played = f"all {result.shoes:,} shoes were played"
    if error == math.inf:
        message = f"{played}, and they are too few to tell the standard error of the banker's edge."
    else:
        needed = Decimal(int(result.shoes * (Fraction(error) / goal) ** 2))  # It may be too large for a float.
        message = (
            f"{played}, and the banker's edge has a standard error of {error:.2g}. "
            f"The precision that was asked for needs about {needed:.1e} shoes."
        )
    warnings.warn(message, stacklevel=3)
