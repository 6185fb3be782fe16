"""Having a run's batches done on a user's executor: a pool of threads or processes, or a Dask cluster."""

import math
import sys
import time
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import TYPE_CHECKING, Generic, TypeAlias

from puntobanco import _core
from puntobanco._support.errors import RunError
from puntobanco._support.identity.parcel import Parcel

from .batches import Job, Splitter
from .engines import Shoes
from .options import Run, local_workers
from .progress import Meter
from .study import S

if TYPE_CHECKING:
    from .cluster import Cluster

# A task is one batch on an executor. Its result is the batch's study, and the seconds that it took.
_Task: TypeAlias = Future[tuple[S, float]]

_MIN_IN_FLIGHT = 4
_MAX_IN_FLIGHT = 8192
_MAX_BACKLOG = 8  # times the tasks in flight; it bounds the studies that are held while an earlier one is awaited


def perform(stream_version: int, job: Job[S], shoes: Shoes, engine: str, threads: int) -> tuple[S, float]:
    """Runs one task on a worker. Returns its study, and the seconds that it took."""
    if stream_version != _core.STREAM_VERSION:
        raise RunError(
            f"a worker deals stream version {_core.STREAM_VERSION} and this run needs version {stream_version}",
            remedy="Install the same release of puntobanco on every worker.",
        )
    start = time.perf_counter()
    study = job(shoes, local_workers(engine, threads))
    return study, time.perf_counter() - start


def studies_from_executor(
    job: Job[S], run: Run, splitter: Splitter, meter: Meter, in_order: bool
) -> Generator[S, None, None]:
    """Yields each batch's study once: in the order of their shoes if `in_order`, and otherwise as they finish.

    If a task fails, those that have finished are yielded before its error is raised, so that a checkpoint keeps them.
    """
    tasks = _Tasks(job, run, splitter)
    try:
        while tasks.are_left():
            tasks.submit_more()
            tasks.wait_briefly()
            yield from tasks.finished_studies(in_order)
            tasks.raise_any_failure()
            meter.refresh()
    finally:
        tasks.cancel()


class _Tasks(Generic[S]):
    """A run's tasks, from when each is submitted until its study is handed on."""

    def __init__(self, job: Job[S], run: Run, splitter: Splitter) -> None:
        assert run.executor is not None
        self._cluster = _cluster_behind(run.executor)
        self._executor = self._cluster or run.executor
        self._parcel = Parcel(job)
        self._engine = run.engine
        self._threads = run.threads or 1  # An executor usually runs a task on each core already.
        self._splitter = splitter
        self._window = _Window()
        self._awaited: list[_Task[S]] = []  # all whose studies are not yet handed on, in the order of their shoes
        self._running: set[_Task[S]] = set()
        self._failed: set[_Task[S]] = set()
        self._has_handed_on_the_first = False

    def are_left(self) -> bool:
        return self._splitter.shoes_left > 0 or len(self._awaited) > 0

    def submit_more(self) -> None:
        """Submits batches until as many tasks are in flight as the window allows."""
        window = self._window.size
        while self._splitter.shoes_left and len(self._running) < window and len(self._awaited) < _MAX_BACKLOG * window:
            batch = self._splitter.next_batch(shares=2 * window)
            task = self._executor.submit(
                perform, _core.STREAM_VERSION, self._parcel, batch, self._engine, self._threads
            )
            self._awaited.append(task)
            self._running.add(task)

    def wait_briefly(self) -> None:
        """Waits until a task ends or a moment has passed, and takes note of those that have ended."""
        # The timeout lets Ctrl-C in on Windows and keeps a progress bar alive. Also, `wait` misses a cancelled task.
        wait(self._running, timeout=0.1, return_when=FIRST_COMPLETED)
        ended = [task for task in self._running if task.done()]
        for task in ended:
            self._running.remove(task)
            if task.cancelled() or task.exception():
                self._failed.add(task)
            else:
                study, seconds = task.result()
                self._splitter.record_time(study.shoes, seconds)
                self._window.record_time(seconds)

    def finished_studies(self, in_order: bool) -> Iterator[S]:
        """The first batch always comes first, because a checkpoint is known by its first shoe."""
        for task in list(self._awaited):
            has_succeeded = task not in self._running and task not in self._failed
            if has_succeeded:
                self._awaited.remove(task)
                self._has_handed_on_the_first = True
                study, _ = task.result()
                yield study
            elif in_order or not self._has_handed_on_the_first:
                return

    def raise_any_failure(self) -> None:
        """A lost scheduler is reported before a task's own error, and that before a cancellation."""
        if self._cluster and (self._running or self._failed):
            self._cluster.require_scheduler()
        for task in self._failed:
            if not task.cancelled():
                task.result()  # This raises the task's error.
        if self._failed:
            raise RunError("the executor cancelled a task of this run. Was it shut down?")

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()


def _cluster_behind(executor: Executor) -> "Cluster | None":
    """The Dask cluster, if the executor is a `client.get_executor()`. Other runs never import Dask."""
    dask_executors = sys.modules.get("distributed.cfexecutor")
    if dask_executors is None or not isinstance(executor, dask_executors.ClientExecutor):
        return None
    from .cluster import Cluster

    return Cluster(executor)


class _Window:
    """How many tasks to keep in flight.

    An executor does not say how many workers it has. So this measures how many have been busy at once, and allows
    two and a half tasks for each. It at most triples from one measurement to the next.
    """

    def __init__(self) -> None:
        self.size = _MIN_IN_FLIGHT
        self._start_measuring()

    def _start_measuring(self) -> None:
        self._start = time.perf_counter()
        self._busy_seconds = 0.0
        self._tasks_timed = 0

    def record_time(self, seconds: float) -> None:
        """Takes note of a task that kept a worker busy for so long."""
        self._busy_seconds += seconds
        self._tasks_timed += 1
        if self._tasks_timed < self.size:
            return
        busy_workers = self._busy_seconds / max(time.perf_counter() - self._start, 1e-6)
        wanted = max(math.ceil(2.5 * busy_workers), _MIN_IN_FLIGHT)
        self.size = min(wanted, 3 * self.size, _MAX_IN_FLIGHT)
        self._start_measuring()
