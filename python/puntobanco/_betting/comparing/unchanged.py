"""`luck` and `fresh` play the systems again later, so they first make sure that the systems still bet as they did."""

from collections.abc import Iterable, Sequence

import numpy as np

from puntobanco._betting.trials import Trials, gains_of, saved_identity
from puntobanco._run.options import local_workers
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import denial
from puntobanco._support.text import printable

from .search import Search, naming_the_system

_CHECKED_TRIALS = 8


def require_unchanged(search: Search, trials: Sequence[Trials], places: Iterable[int]) -> None:
    """Plays the first trials of the systems at these places again, and refuses any that has a different result."""
    shoes = search.shoes.part(search.shoes.first, min(search.shoes.size, _CHECKED_TRIALS))
    for place in places:
        backtest = search.backtests[place]
        before = trials[place]
        if not backtest.lineup.has_users_code or denial(backtest.identity):  # It may draw random numbers.
            continue
        if backtest.natively is not None and backtest.identity == saved_identity(before):
            continue  # Compiled code keeps the values that its globals had.
        name = search.names[place]
        with naming_the_system(name):
            again = backtest.in_python(shoes, local_workers(threads=1))
        has_same_stakes = np.array_equal(again.staked, before.staked[: shoes.size])
        if not has_same_stakes or not np.array_equal(gains_of(again), gains_of(before)[: shoes.size]):
            raise BadValueError(
                f"{printable(name)} bets differently from when it was compared, so it cannot be tested on more shoes. "
                "The system, or a variable that it reads, has changed",
                remedy="Run compare again, and print the result before changing anything.",
            )
