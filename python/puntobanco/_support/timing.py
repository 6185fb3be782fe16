"""Timing programs on a machine whose speed drifts."""

import statistics
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias, TypeVar

Program: TypeAlias = Callable[[int], object]  # It does the given number of shoes, rows or calls.
Name = TypeVar("Name")


class Work(NamedTuple):
    """A program, and how many shoes, rows or calls it does in one timing."""

    call: Program
    size: int


def seconds_each(work: Work) -> float:
    """Runs the work once, and returns its time for one shoe, row or call."""
    start = time.perf_counter()
    work.call(work.size)
    return (time.perf_counter() - start) / work.size


def work_lasting(seconds: float, program: Program) -> Work:
    """The program, with a size that takes about this long."""
    program(1)  # Imports and caches are not what is being timed.
    size = 1
    while True:
        each = seconds_each(Work(program, size))
        if each * size >= seconds / 4:
            return Work(program, max(1, round(seconds / each)))
        size *= 4


def seconds_in_turns(works: Mapping[Name, Work], turns: int) -> dict[Name, float]:
    """Each work's median time for one shoe, row or call. They take turns, so a slow spell falls on all of them."""
    samples: dict[Name, list[float]] = {name: [] for name in works}
    for _ in range(turns):
        for name, work in works.items():
            samples[name].append(seconds_each(work))
    return {name: statistics.median(times) for name, times in samples.items()}


def three_digits(number: float) -> str:
    """A timing is known to no more than three significant digits, as in 6,210,000."""
    rounded = float(f"{number:.3g}")
    return f"{rounded:,.15g}"
