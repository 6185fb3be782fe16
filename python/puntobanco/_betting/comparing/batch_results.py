"""Lets the run loop do a job whose batches cannot be added up until all are in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

from puntobanco._render.document import Document
from puntobanco._run.engines import Shoes, Workers
from puntobanco._run.loop import run_job
from puntobanco._run.options import Run
from puntobanco._run.provenance import Provenance
from puntobanco._run.study import Study
from puntobanco._run.totals import Question, Totals

_T = TypeVar("_T")


def results_by_batch(job: Callable[[Shoes, Workers], _T], run: Run) -> list[_T]:
    """What the job gives for each batch of the run, in the order of their shoes. With no executor there is one."""
    results = run_job(partial(_do_batch, job), run).results
    return [results[first] for first in sorted(results)]


@dataclass(frozen=True, eq=False)
class _Results(Totals):
    by_first_shoe: dict[int, Any]

    def __add__(self, other: Self) -> Self:
        return type(self)(self.by_first_shoe | other.by_first_shoe)


class _Batches(Study):
    """A study that only passes from the workers to `results_by_batch`. It is never shown or saved."""

    _totals: _Results

    @property
    def results(self) -> dict[int, Any]:
        return self._totals.by_first_shoe

    def _document(self) -> Document:
        return Document([])

    def __reduce__(self) -> tuple[Any, ...]:
        return _Batches, (self._provenance, self._question, self._totals)


def _do_batch(job: Callable[[Shoes, Workers], object], shoes: Shoes, workers: Workers) -> _Batches:
    results = {shoes.first: job(shoes, workers)} if shoes.size else {}
    return _Batches(Provenance.of(shoes, workers), Question(), _Results(results))
