"""Timing on a noisy machine: programs take turns, and each figure is a median of ratios from the same turn."""

import statistics
from collections.abc import Mapping
from typing import NamedTuple

from puntobanco._support.timing import Work, seconds_each, three_digits


class Timing(NamedTuple):
    seconds: float  # for one shoe, row or call
    ratio: float  # to the baseline's


def against(baseline: Work, works: Mapping[str, Work], turns: int) -> dict[str, Timing]:
    """Each work runs between two runs of the baseline."""
    timings = {}
    for name, work in works.items():
        work.call(1)  # imports and caches are not what is being timed
        before, samples = seconds_each(baseline), []
        for _ in range(turns):
            seconds, after = seconds_each(work), seconds_each(baseline)
            samples.append((seconds, 2 * seconds / (before + after)))
            before = after
        timings[name] = Timing(*map(statistics.median, zip(*samples, strict=True)))
    return timings


def duration(seconds: float) -> str:
    scale, unit = next((pair for pair in [(1, "s"), (1e3, "ms"), (1e6, "µs")] if seconds * pair[0] >= 1), (1e9, "ns"))
    return f"{three_digits(seconds * scale)} {unit}"


def show(title: str, header: list[str], rows: list[list[str]]) -> None:
    """As Markdown, ready for docs/performance.md."""
    print(f"\n### {title}\n")
    for row in header, ["---", *["--:"] * (len(header) - 1)], *rows:
        print(f"| {' | '.join(row)} |", flush=True)
