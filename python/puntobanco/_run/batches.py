"""Splitting the shoes that a run still has to do into batches of about equal time."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from .engines import Shoes, Workers
from .provenance import ShoeRange
from .study import S

# A job makes the study of some shoes. The sum of its studies must not depend on how the shoes were split, and it must
# pickle, so that an executor's workers can run it.
Job: TypeAlias = Callable[[Shoes, Workers], S]

_FIRST_SIZE = 64  # shoes; small, since nothing is known yet of how long one takes
_MAX_GROWTH = 64  # the next batch is at most so many times one that has been timed
_MAX_SHRINKING = 16  # the last batches of a run are at least this fraction of a full one


class Splitter:
    """Hands out the shoes that are not yet done, in order, in batches that each take about the same time.

    Attributes:
        shoes_left: How many have not been handed out.
    """

    def __init__(self, shoes: Shoes, done: Sequence[ShoeRange], seconds: float, stride: int | None) -> None:
        """A batch should take `seconds`, and crosses no multiple of `stride` shoes from the start of the run."""
        self._shoes = shoes
        self._seconds = seconds
        self._stride = stride
        self._full_size = _FIRST_SIZE
        self._gaps = _gaps_between(done, shoes.first, shoes.first + shoes.size)
        self.shoes_left = shoes.size - sum(part.shoes for part in done)

    def next_batch(self, shares: int = 1) -> Shoes:
        """Near the end, a batch is one of so many `shares` of what is left, so that the workers finish together."""
        first, end = self._gaps[0]
        smallest = max(self._full_size // _MAX_SHRINKING, 1)
        share = max(self.shoes_left // shares, smallest)
        size = min(self._full_size, share, end - first)
        if self._stride is not None:
            to_the_next_multiple = self._stride - (first - self._shoes.first) % self._stride
            size = min(size, to_the_next_multiple)

        if first + size < end:
            self._gaps[0] = (first + size, end)
        else:
            del self._gaps[0]
        self.shoes_left -= size
        return self._shoes.part(first, size)

    def record_time(self, size: int, seconds: float) -> None:
        """Adjusts the size of later batches, given that one of `size` shoes took `seconds`."""
        ideal_size = int(size * self._seconds / max(seconds, 1e-6))
        was_too_slow = seconds > self._seconds
        # A short batch is mostly overhead, so its time is no reason to make batches smaller.
        if was_too_slow or ideal_size > self._full_size:
            largest = max(self._full_size, _MAX_GROWTH * size)
            self._full_size = max(1, min(ideal_size, largest))


def _gaps_between(done: Sequence[ShoeRange], first: int, end: int) -> list[tuple[int, int]]:
    """The (first, end) of each stretch of shoes that is not done. `done` is in order, and lies within the run."""
    gaps = []
    for part in done:
        if first < part.first_shoe:
            gaps.append((first, part.first_shoe))
        first = part.first_shoe + part.shoes
    if first < end:
        gaps.append((first, end))
    return gaps
