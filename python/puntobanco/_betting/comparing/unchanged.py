"""`luck` and `fresh` play the systems again later, so they first make sure that the systems still bet as they did."""

from collections.abc import Iterable, Sequence

import numpy as np

from puntobanco._betting.system import lineup_of
from puntobanco._betting.trials import Trials, gains_of, saved_identity
from puntobanco._run.options import local_workers
from puntobanco._support.errors import BadValueError
from puntobanco._support.identity.identify import denial
from puntobanco._support.text import printable

from .search import Search, naming_the_system

_CHECKED_TRIALS = 8


def require_unchanged(search: Search, trials: Sequence[Trials], places: Iterable[int]) -> None:
    """Refuses any system at these places whose identity has changed, and whose first trials now end differently."""
    shoes = search.shoes.part(search.shoes.first, min(search.shoes.size, _CHECKED_TRIALS))
    for place in places:
        backtest = search.backtests[place]
        before = trials[place]
        if not backtest.lineup.has_users_code or denial(backtest.identity):  # It may draw random numbers.
            continue
        identity_now = lineup_of(backtest.system, search.terms, shoes.rules).identity()
        if identity_now == saved_identity(before):
            continue
        # The change may be harmless, as when the system fills a cache or a log.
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
