"""The one run loop: it has a run's batches done, here or on an executor, and adds up their studies.

Checkpoints and executors are imported only when a run uses them, since most do not.
"""

import time
from collections.abc import Callable, Generator
from contextlib import closing

from .batches import Job, Splitter
from .engines import Shoes, Workers
from .options import PathLike, Run, local_workers
from .progress import Meter
from .study import S, together


def run_job(
    job: Job[S],
    run: Run,
    checkpoint: PathLike | None = None,
    *,
    seconds: float = 1,
    stride: int | None = None,
    enough: Callable[[S], bool] = lambda _: False,
) -> S:
    """The study of a run's shoes. The run is split into batches only for an executor, a checkpoint or a `stride`.

    Args:
        seconds: How long a batch should take.
        stride, enough: If there is a stride, batches are added in order, and after each multiple of so many shoes
            `enough` is asked whether to stop. So where a run stops does not depend on the speed of the machine.
    """
    with Meter(run.progress, run.shoes.size, run.unit) as meter:
        if run.executor is None and checkpoint is None and stride is None:
            return _in_one_batch(job, run, meter)

        # A study of no shoes has counted nothing, but states the question, which a checkpoint must match.
        shoes = run.shoes
        total = job(shoes.part(shoes.first, 0), local_workers(threads=1))
        saver = None
        if checkpoint is not None:
            from puntobanco._support.files import file_path

            from .checkpoint import Checkpoint

            saver = Checkpoint(file_path("checkpoint", checkpoint), total, shoes)
            shoes, total = saver.resume(adopt_seed=not run.seeded)

        splitter = Splitter(shoes, total.ranges, seconds, stride)
        if run.executor is None:
            studies = _studies_from_this_process(job, run, splitter, meter)
        else:
            from .executors import studies_from_executor

            studies = studies_from_executor(job, run, splitter, meter, in_order=stride is not None)

        try:
            with closing(studies):
                finished = _is_finished(total, shoes, stride, enough)
                while not finished:
                    total = together(total, next(studies))
                    if saver:
                        saver.save_if_due(total)
                    finished = _is_finished(total, shoes, stride, enough)
                    meter.show(total.shoes, last=finished)
        finally:  # What was done is saved after an error or Ctrl-C too.
            if saver:
                saver.flush()
    return total


def _in_one_batch(job: Job[S], run: Run, meter: Meter) -> S:
    workers = local_workers(run.engine, run.threads)
    study = job(run.shoes, workers._replace(progress=meter.counting_from(0)))
    meter.show(run.shoes.size, last=True)
    return study


def _is_finished(total: S, shoes: Shoes, stride: int | None, enough: Callable[[S], bool]) -> bool:
    if total.shoes == shoes.size:
        return True
    if stride is None or total.shoes % stride != 0:
        return False
    has_no_gaps = len(total.ranges) == 1 and total.first_shoe == shoes.first
    return has_no_gaps and bool(enough(total))


def _studies_from_this_process(job: Job[S], run: Run, splitter: Splitter, meter: Meter) -> Generator[S, None, None]:
    workers = local_workers(run.engine, run.threads)
    while splitter.shoes_left:
        progress = meter.counting_from(run.shoes.size - splitter.shoes_left)
        # A study can be large, so no variable here keeps it alive while the next is made.
        yield _do_next_batch(job, splitter, workers._replace(progress=progress))


def _do_next_batch(job: Job[S], splitter: Splitter, workers: Workers) -> S:
    batch = splitter.next_batch()
    start = time.perf_counter()
    study = job(batch, workers)
    splitter.record_time(batch.size, time.perf_counter() - start)
    return study
