"""What `backtest` and `risk` share: the variance that bets imply, and saying where a system failed."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby, product

from puntobanco import _core
from puntobanco._betting.results.prizes import Prizes
from puntobanco._odds.bet import Bet
from puntobanco._odds.catalogue import as_bet
from puntobanco._run.engines import Money, Shoes, Workers
from puntobanco._run.loop import Job, run_job
from puntobanco._run.options import PathLike, Run, local_workers
from puntobanco._run.study import S
from puntobanco._support.errors import RunError

from .counter import Counter
from .lineup import Lineup
from .shoe import Prices
from .stepping import Played, Stepper
from .strategy import Strategy
from .system import BuiltSystem, System, is_native, parts_of

_MOST_REPEATED = 10**6  # coups, in Python, to find the cause of a failure


def _where(chain: Shoes, played: int) -> str:
    if chain.recorded:
        return f"in coup {played} of recorded shoe {chain.first}, both counting from 0"
    return (
        f"in coup {played} of trial {chain.first}, both counting from 0. "
        f"To repeat it, run one trial with seed={chain.seed}, first_shoe={chain.first}."
    )


@contextmanager
def located(chain: Shoes, stepper: Stepper) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(_where(chain, stepper.trial.length))
        raise


def variance_of(played: list[Played], prices: Prices, made: set[Bet]) -> float:
    """Of some coups' wins, summed. The bets that were made on them are added to `made`."""
    alike: dict[tuple[int, ...], tuple[list[Bet | None], list[list[Money]]]] = {}
    for bets, run in groupby(played, operator.itemgetter(1)):
        alike.setdefault(tuple(map(id, bets)), (bets, []))[1].extend(map(operator.itemgetter(2), run))
    variance = 0.0
    for bets, rows in alike.values():
        columns = zip(bets, zip(*rows, strict=True), strict=True)
        staked = [(bet, list(map(float, stakes))) for bet, stakes in columns if bet]
        made.update(bet for bet, _ in staked)
        for (bet, own), (other, beside) in product(staked, repeat=2):
            variance += prices.covariance(bet, other) * sum(map(operator.mul, own, beside))
    return variance


def prizes_of(system: System, lineup: Lineup) -> Prizes:
    """Of the bets that the systems name. A class in Python names none, so its bets are added as it makes them.

    Only a built-in progression is sure to know nothing of the cards. And the covariance of two bets is known only if
    they see no more than the outcome.
    """
    blind = all(isinstance(part, BuiltSystem) and is_native(part) for part in parts_of(system))
    covariances_known = len(lineup.used) == 1 or all(bet.sees == "outcome" for bet in lineup.used)
    top_stake = None if has_users_code(system) else max(_top_stake(part, lineup) for part in parts_of(system))
    return Prizes(None, blind and covariances_known, top_stake).including(map(lineup.prices.spread, lineup.used))


def _top_stake(part: System, lineup: Lineup) -> float:
    if not isinstance(part, Counter):
        return 0.0
    stake = min(max(map(float, part.ramp.values())), lineup.terms.most_stake or math.inf)
    return float(stake**2 * lineup.prices.spread(as_bet(part.on)).variance)


def has_users_code(system: System) -> bool:
    return any(isinstance(part, Strategy) or not is_native(part) for part in parts_of(system))


def run_natively(job: Job[S], twin: Callable[[Shoes, Workers], object], run: Run, checkpoint: PathLike | None) -> S:
    """Compiled code says only where it failed. Its `twin` in Python then plays that trial, and raises the cause."""
    try:
        return run_job(partial(_naming_the_seed, job), run, checkpoint)
    except _Failure as failure:
        seed, trial, played = failure.args
    chain = run.shoes._replace(seed=seed).part(trial, 1)
    if played <= _MOST_REPEATED:
        twin(chain, local_workers(threads=1))
    raise RunError(
        "the compiled strategy raised an exception or made an impossible stake "
        f"{_where(chain, played)} "
        + (
            "Uncompiled it does not. Compiled code cannot divide by zero, pass 64 bits with an int, or raise an int "
            "to a negative power: write 2.0**n for 2**n. Or it may draw random numbers."
            if played <= _MOST_REPEATED
            else "Add engine='reference' to see the cause."
        )
    )


class _Failure(Exception):
    """The seed, which may be a checkpoint's; the trial; and the coups that it had played."""


def _naming_the_seed(job: Job[S], shoes: Shoes, workers: Workers) -> S:
    try:
        return job(shoes, workers)
    except _core.Failed as failure:
        raise _Failure(shoes.seed, *failure.args) from None
