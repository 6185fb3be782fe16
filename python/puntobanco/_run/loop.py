"""The one run loop: it splits a run into batches, has them done here or on an executor, and adds up the studies.

Its checkpoint is a saved study, with a checksum.
"""

import hashlib
import json
import math
import os
import sys
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeAlias

from puntobanco import _core
from puntobanco._support.arguments import file_path
from puntobanco._support.errors import BadValueError, RunError
from puntobanco._support.files import write_whole
from puntobanco._support.identity.parcel import Parcel
from puntobanco._support.stored_json import MOST_CHARACTERS, check_format, field, parse

from .engines import Shoes, Workers
from .options import PathLike, Run, local_workers
from .progress import Meter
from .study import S, ShoeRange, together

if TYPE_CHECKING:
    from .cluster import Cluster

# Studies some shoes. The sum must not depend on how they are split, and it is pickled for an executor's workers.
Job: TypeAlias = Callable[[Shoes, Workers], S]
_MOST_IN_FLIGHT = 8192
_FORMAT, _VERSION = "puntobanco-checkpoint", 1
_EVERY = 0.8  # seconds; a little under a batch, so that each one is saved


class Splitter:
    """Gives the shoes that are not yet `done`, in batches of about `seconds` that cross no multiple of `stride`."""

    def __init__(self, shoes: Shoes, done: Sequence[ShoeRange], seconds: float, stride: int) -> None:
        self._shoes, self._seconds, self._stride, self._wanted = shoes, seconds, stride, 64
        starts = [shoes.first, *(part.first_shoe + part.shoes for part in done)]
        ends = [*(part.first_shoe for part in done), shoes.first + shoes.size]
        self._gaps = [(start, end) for start, end in zip(starts, ends, strict=True) if start < end]
        self.left = shoes.size - sum(part.shoes for part in done)

    def take(self, sharers: int = 1) -> Shoes:
        """Batches shrink towards the end, so that `sharers` finish together."""
        first, end = self._gaps[0]
        size = min(self._wanted, max(self.left // sharers, self._wanted // 16, 1))
        size = min(size, end - first, self._stride - (first - self._shoes.first) % self._stride)
        if first + size < end:
            self._gaps[0] = (first + size, end)
        else:
            del self._gaps[0]
        self.left -= size
        return self._shoes.part(first, size)

    def learn(self, size: int, seconds: float) -> None:
        """From how long a batch took."""
        fitting = int(size * self._seconds / max(seconds, 1e-6))
        if seconds > self._seconds or fitting > self._wanted:  # a short batch is mostly overhead
            self._wanted = max(1, min(fitting, max(self._wanted, 64 * size)))


def run_job(
    job: Job[S],
    run: Run,
    checkpoint: PathLike | None = None,
    *,
    seconds: float = 1,
    stride: int | None = None,
    enough: Callable[[S], bool] = lambda _: False,
) -> S:
    """The study of a run's shoes.

    Args:
        seconds: That a batch should take, when the run is split.
        stride: If given, batches are added in order, and `enough` is asked at each multiple of it whether to stop.
    """
    shoes = run.shoes
    with Meter(run.progress, shoes.size, run.unit) as meter:
        if run.executor is None and checkpoint is None and stride is None:
            total = job(shoes, local_workers(run.engine, run.threads)._replace(progress=meter.counting_from(0)))
            meter.show(shoes.size, last=True)
            return total

        def finished() -> bool:
            at_stride = stride and total.shoes % stride == 0 and len(total.ranges) == 1
            return total.shoes == shoes.size or bool(at_stride and total.first_shoe == shoes.first and enough(total))

        total = job(shoes.part(shoes.first, 0), local_workers(threads=1))  # of no shoes: it states the question
        file = None if checkpoint is None else Checkpoint(file_path("checkpoint", checkpoint), total)
        if file:
            shoes, total = file.resume(shoes, run.seeded)
        splitter = Splitter(shoes, total.ranges, seconds, stride or 2**64)
        if run.executor is None:
            parts = _here(job, run, splitter, meter)
        else:
            parts = on_executor(job, run, run.executor, splitter, meter, in_order=stride is not None)
        try:
            with closing(parts):
                while not finished():
                    total = together(total, next(parts))
                    if file:
                        file.note(total)
                    meter.show(total.shoes, last=finished())
        finally:
            if file:
                file.flush()
    return total


def _here(job: Job[S], run: Run, splitter: Splitter, meter: Meter) -> Generator[S, None, None]:
    workers = local_workers(run.engine, run.threads)
    while splitter.left:
        progress, start = meter.counting_from(run.shoes.size - splitter.left), time.perf_counter()
        studies = [job(batch := splitter.take(), workers._replace(progress=progress))]
        splitter.learn(batch.size, time.perf_counter() - start)
        yield studies.pop()  # and keeps no hold on it, since it can be large


def perform(stream_version: int, job: Job[S], shoes: Shoes, engine: str, threads: int) -> tuple[S, float]:
    """Runs one task on a worker. Returns its study, and the seconds that it took."""
    if stream_version != _core.STREAM_VERSION:
        raise RunError(
            f"a worker deals stream version {_core.STREAM_VERSION} and this run needs version {stream_version}. "
            "Install the same release of puntobanco on every worker."
        )
    start = time.perf_counter()
    return job(shoes, local_workers(engine, threads)), time.perf_counter() - start


def on_executor(
    job: Job[S], run: Run, executor: Executor, splitter: Splitter, meter: Meter, in_order: bool
) -> Generator[S, None, None]:
    """Yields each batch's study once, the first one first. A task takes one thread unless told, since executors run
    one task a core. If one fails, those that have finished are yielded before its error is raised."""
    load, begun = _Load(), False
    tasks: list[Future[tuple[S, float]]] = []  # not yet yielded, in the order of their shoes
    running: set[Future[tuple[S, float]]] = set()
    parcel = Parcel(job)
    cluster = _cluster_behind(executor)
    submit = (cluster or executor).submit
    try:
        while splitter.left or tasks:
            while splitter.left and len(running) < load.window and len(tasks) < 8 * load.window:
                batch = splitter.take(sharers=2 * load.window)
                tasks.append(submit(perform, _core.STREAM_VERSION, parcel, batch, run.engine, run.threads or 1))
                running.add(tasks[-1])
            # The timeout lets Ctrl-C in on Windows and keeps a bar alive; and `wait` misses a task that is cancelled.
            wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
            ended = {task for task in running if task.done()}
            running -= ended
            failed = {task for task in ended if task.cancelled() or task.exception()}
            for study, seconds in (task.result() for task in ended - failed):
                splitter.learn(study.shoes, seconds)
                load.add(seconds)
            for task in list(tasks):
                if task not in running and task not in failed:
                    tasks.remove(task)
                    begun = True
                    yield task.result()[0]
                elif in_order or not begun:
                    break
            if cluster and (running or failed):
                cluster.require_scheduler()
            for task in failed:
                if not task.cancelled():
                    task.result()
            if failed:
                raise RunError("the executor cancelled a task of this run. Was it shut down?")
            meter.refresh()
    finally:
        for task in running:
            task.cancel()


def _cluster_behind(executor: Executor) -> "Cluster | None":
    """The Dask cluster, if the executor is a `client.get_executor()`. Other runs never import Dask."""
    dask_executors = sys.modules.get("distributed.cfexecutor")
    if dask_executors is None or not isinstance(executor, dask_executors.ClientExecutor):
        return None
    from .cluster import Cluster

    return Cluster(executor)


class _Load:
    """How many tasks to keep in flight. An executor does not say how many workers it has, so this measures
    how many have been busy at once, and keeps a little over twice as many tasks queued."""

    def __init__(self) -> None:
        self.window = 4
        self._restart()

    def _restart(self) -> None:
        self._since, self._busy, self._tasks = time.perf_counter(), 0.0, 0

    def add(self, seconds: float) -> None:
        self._busy += seconds
        self._tasks += 1
        if self._tasks >= self.window:
            workers = self._busy / max(time.perf_counter() - self._since, 1e-6)
            self.window = min(max(math.ceil(2.5 * workers), 4), 3 * self.window, _MOST_IN_FLIGHT)
            self._restart()


class Checkpoint(Generic[S]):
    def __init__(self, path: Path, blank: S) -> None:
        """`blank` is the run's study of no shoes."""
        self._path, self._blank, self._due = path, blank, 0.0
        self._unsaved: S | None = None
        self._seen = self._signature()

    def resume(self, shoes: Shoes, seeded: bool) -> tuple[Shoes, S]:
        """The run's shoes, with the file's seed unless they were `seeded`; and what the file holds of them."""
        self._shoes = shoes
        if not self._seen:
            return shoes, self._blank
        saved = self._load(adopt_seed=not seeded)
        if (held := saved.ranges[-1].first_shoe + saved.ranges[-1].shoes - shoes.first) > shoes.size:
            raise self._refusal(f"it already holds {held} shoes, which is more than shoes={shoes.size}")
        return self._shoes, saved

    def note(self, study: S) -> None:
        self._unsaved = study
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        if (study := self._unsaved) is None:
            return
        start, saved = time.monotonic(), json.loads(study.to_json())
        content = json.dumps({"format": _FORMAT, "version": _VERSION, "sha256": _checksum(saved), "result": saved})
        if self._seen or not self._create(content.encode()):
            # If another run has written here, it must be of the same question and shoes.
            if self._signature() not in (self._seen, None) and self._load().shoes >= study.shoes:
                self._unsaved = None
                return
            write_whole(self._path, content.encode())
        self._seen, self._unsaved = self._signature(), None
        # A slow disk or a large study is saved less often, within reason, so that it stays near 1% of the time.
        self._due = time.monotonic() + min(max(_EVERY, 100 * (time.monotonic() - start)), 30)

    def _create(self, content: bytes) -> bool:
        """Only if there is no such file, so that of two runs that start together, one finds the other's."""
        draft = self._path.with_name(f".{os.urandom(4).hex()}.partial")
        try:
            write_whole(draft, content)
            os.link(draft, self._path)
        except OSError:  # also where the file system has no links
            return False
        finally:
            with suppress(OSError):  # there may be none, or a virus scanner may have it open
                draft.unlink()
        return True

    def _signature(self) -> tuple[int, ...] | None:
        found = self._path.stat() if self._path.exists() else None
        return found and (found.st_ino, found.st_size, found.st_mtime_ns)

    def _load(self, adopt_seed: bool = False) -> S:
        try:
            if not self._path.is_file() or self._path.stat().st_size > MOST_CHARACTERS:
                raise BadValueError("it is not an ordinary file of up to 2 GiB")
            check_format(document := parse(self._path.read_bytes()), _FORMAT, _VERSION)
            if field(document, "sha256", str) != _checksum(saved := field(document, "result", dict)):
                raise BadValueError("it is damaged, since its checksum does not match")
            study = together(self._blank, self._blank._from_document(saved))
            if adopt_seed:
                self._shoes = self._shoes._replace(seed=study.ranges[0].seed)
            if study.seed != self._shoes.seed:
                raise BadValueError(f"its seed is {study.seed}, not {self._shoes.seed}")
            if study.first_shoe != self._shoes.first:
                raise BadValueError(f"its first_shoe is {study.first_shoe}, not {self._shoes.first}")
        except ValueError as error:
            raise self._refusal(str(error)) from None
        return study

    def _refusal(self, cause: str) -> ValueError:
        return BadValueError(
            f"cannot resume from the checkpoint {str(self._path)!r}: {cause.rstrip('.')}. "
            "The file is untouched. To start afresh, name another."
        )


def _checksum(document: object) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
