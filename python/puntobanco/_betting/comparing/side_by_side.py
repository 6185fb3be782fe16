"""Playing many systems on the same shoes. The native loop deals each batch once for a whole group of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

from puntobanco import _core
from puntobanco._betting.native_loop import NativeFailure, call_core, explain_failure
from puntobanco._betting.prepared import NativeJob, PythonJob
from puntobanco._betting.trials import Trials, gains_of
from puntobanco._run.engines import Shoes, Workers
from puntobanco._run.study import together
from puntobanco._support.arrays import Array, Floats

from .batch_results import results_by_batch
from .search import Search, naming_the_system

# Past so many systems, dealing is a small part of the work, and their bankrolls would no longer fit in the cache.
_LARGEST_GROUP = 32


class _SystemFailure(Exception):
    """A compiled strategy failed. Its arguments are the system's place, the trial's shoes, and the `NativeFailure`."""


class SideBySide:
    """The jobs of a search's systems. It can be sent to a worker."""

    def __init__(self, search: Search) -> None:
        self._names = search.names
        self._native: dict[int, NativeJob] = {}  # by the system's place
        self._in_python: dict[int, PythonJob] = {}
        for place, backtest in enumerate(search.backtests):
            if backtest.natively is None:
                self._in_python[place] = backtest.in_python
            else:
                self._native[place] = backtest.natively

    def __len__(self) -> int:
        return len(self._names)

    def trials(self, shoes: Shoes, workers: Workers) -> list[Trials]:
        """Each system's backtest on these shoes."""
        found = {}
        for place, columns in self._native_columns(shoes, workers):
            found[place] = self._native[place].trials_from(columns, shoes, workers)
        found.update(self._python_trials(shoes, workers))
        return [found[place] for place in range(len(self))]

    def gains(self, shoes: Shoes, workers: Workers) -> Iterator[tuple[int, Floats]]:
        """Each system's place, with the gain of each of its trials. Only one group's trials are held at a time."""
        for place, columns in self._native_columns(shoes, workers):
            yield place, columns["gain"]
        for place, trials in self._python_trials(shoes, workers):
            yield place, gains_of(trials)

    def _native_columns(self, shoes: Shoes, workers: Workers) -> Iterator[tuple[int, dict[str, Array]]]:
        places = list(self._native)
        silent = workers._replace(progress=None)
        for start in range(0, len(places), _LARGEST_GROUP):
            group = places[start : start + _LARGEST_GROUP]
            reporting = self._reporting(workers, shoes, systems_done=start, systems_in_hand=len(group))
            for place, columns in zip(group, self._play_group(group, shoes, reporting), strict=True):
                with naming_the_system(self._names[place]):
                    self._native[place].finish_the_outgrown(columns, shoes, silent)
                yield place, columns

    def _play_group(self, group: Sequence[int], shoes: Shoes, workers: Workers) -> list[dict[str, Array]]:
        lineups = [self._native[place].lineup.here() for place in group]
        try:
            return _core.trials_of_each(shoes, lineups, workers)
        except (_core.Failed, OverflowError):  # The core does not say whose fault it was, so each now plays alone.
            pass
        return [self._play_alone(place, shoes, workers) for place in group]

    def _play_alone(self, place: int, shoes: Shoes, workers: Workers) -> dict[str, Array]:
        try:
            with naming_the_system(self._names[place]):
                return call_core(_core.trials, shoes, self._native[place].lineup.here(), workers)
        except NativeFailure as failure:
            raise _SystemFailure(place, shoes.part(failure.trial, 1), failure) from None

    def _python_trials(self, shoes: Shoes, workers: Workers) -> Iterator[tuple[int, Trials]]:
        for systems_done, (place, job) in enumerate(self._in_python.items(), start=len(self._native)):
            with naming_the_system(self._names[place]):
                trials = job(shoes, self._reporting(workers, shoes, systems_done, systems_in_hand=1))
            yield place, trials

    def _reporting(self, workers: Workers, shoes: Shoes, systems_done: int, systems_in_hand: int) -> Workers:
        """Workers for some of the systems. The progress that they report is the trials done by the average system."""
        report = workers.progress
        if report is None:
            return workers
        done_before = systems_done * shoes.size
        return workers._replace(progress=lambda done: report((done_before + systems_in_hand * done) // len(self)))


@contextmanager
def explaining_any_failure(search: Search) -> Iterator[None]:
    """Where a compiled strategy fails, the Python loop plays that trial and raises the cause."""
    try:
        yield
        return
    except _SystemFailure as failed:
        place, chain, failure = failed.args
    backtest = search.backtests[place]
    with naming_the_system(search.names[place]):
        explain_failure(failure, backtest.in_python, chain, backtest.lineup)


def trials_of_each(search: Search) -> list[Trials]:
    """Runs the search."""
    for name, backtest in zip(search.names, search.backtests, strict=True):
        with naming_the_system(name):
            backtest.check_the_start(search.shoes)
    with explaining_any_failure(search):
        batches = results_by_batch(SideBySide(search).trials, search.run)
    return [reduce(together, parts) for parts in zip(*batches, strict=True)]
