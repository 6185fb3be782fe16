"""What `backtest` and `risk` share: the variance that bets imply, and saying where a system failed."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby, product

from .. import _core
from .._engines.arguments import Money, Shoes, Workers
from .._odds.bet import Bet
from .._running.loop import Job, run_job
from .._running.run import PathLike, Run, local_workers
from .._running.study import S
from .shoe import LISTED, Prices
from .stepping import Played, Stepper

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


def variance_of(played: list[Played], prices: Prices, unpriced: set[str]) -> float:
    """Of some coups' wins, summed. The names of bets whose variance would take too long to find go to `unpriced`."""
    alike: dict[tuple[int, ...], tuple[list[Bet | None], list[list[Money]]]] = {}
    for bets, run in groupby(played, operator.itemgetter(1)):
        alike.setdefault(tuple(map(id, bets)), (bets, []))[1].extend(map(operator.itemgetter(2), run))
    variance = 0.0
    for bets, rows in alike.values():
        unpriced.update(bet.name for bet in bets if bet and bet.sees not in LISTED)
        columns = zip(bets, zip(*rows, strict=True), strict=True)
        priced = [(bet, list(map(float, stakes))) for bet, stakes in columns if bet and bet.sees in LISTED]
        for (bet, own), (other, beside) in product(priced, repeat=2):
            variance += prices.covariance(bet, other) * sum(map(operator.mul, own, beside))
    return variance


def run_natively(job: Job[S], twin: Callable[[Shoes, Workers], object], run: Run, checkpoint: PathLike | None) -> S:
    """Compiled code says only where it failed. Its `twin` in Python then plays that trial, and raises the cause."""
    try:
        return run_job(partial(_naming_the_seed, job), run, checkpoint)
    except _Failure as failure:
        seed, trial, played = failure.args
    chain = run.shoes._replace(seed=seed).part(trial, 1)
    if played <= _MOST_REPEATED:
        twin(chain, local_workers(threads=1))
    raise RuntimeError(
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
