"""The chance of each sum of a few independent terms, by listing every one. Values are rounded to whole numbers."""

from typing import NamedTuple, TypeAlias

import numpy as np

from puntobanco._support.arrays import Array

from .terms import Terms

Listed: TypeAlias = tuple[Array, Array]  # amounts, ascending, and their chances

_NOTHING: Listed = np.zeros(1), np.ones(1)
_SORTING = 10  # what listing one pair of amounts costs, in units of work
_IN_A_ROW = 10  # how many chances can be moved along a row for one unit of work
_WORK_OF_A_TERM = 2000  # NumPy's overhead


class Halves(NamedTuple):
    """A sum as that of two independent amounts. Each can be listed where all their pairs could not."""

    shorter: Listed
    longer: Array  # the other's amounts, ascending
    longer_tails: Array  # the chance of each of those or more, and then 0

    def at_least(self, total: float) -> float:
        amounts, chances = self.shorter
        return min(float((chances * self.longer_tails[self.longer.searchsorted(total - amounts)]).sum()), 1.0)


def listed_sums(terms: Terms, times: Array, work: int) -> Listed | None:
    """Every sum, ascending, and its chance. None if that takes more than this work."""
    lists = _lists(terms, times, work, count=1)
    return None if lists is None else lists[0]


def listed_halves(terms: Terms, times: Array, work: int) -> Halves | None:
    """None if they take more than this work."""
    lists = _lists(terms, times, work, count=2)
    if lists is None:
        return None
    shorter, (amounts, chances) = lists
    return Halves(shorter, amounts, np.append(chances[::-1].cumsum()[::-1], 0))


def _lists(terms: Terms, times: Array, work: int, count: int) -> list[Listed] | None:
    """So many independent amounts that add up to the sum, those with the fewest values first."""
    varying = np.flatnonzero(terms.sizes > 1)
    is_whole = (terms.values == np.rint(terms.values)).all()
    # The lattice allows for the rounding of only a few draws. Whole values need none.
    draws = int(times[varying].sum())
    if draws**2 > (work if is_whole else work // _SORTING) or len(varying) * _WORK_OF_A_TERM > work:
        return None
    runs = []
    for term in varying.tolist():
        places = terms.places(term)
        run, work = _repeated((np.rint(terms.values[places]), terms.chances[places]), int(times[term]), work)
        if work < 0:
            return None
        runs.append(run)

    sure = np.rint(terms.least * times)[terms.sizes == 1].sum(keepdims=True), np.ones(1)
    lists = [sure, *[_NOTHING] * (count - 1)]
    for run in sorted(runs, key=_length, reverse=True):
        work -= _SORTING * _length(lists[0]) * _length(run)
        if work < 0:
            return None
        lists = sorted([_added(run, lists[0]), *lists[1:]], key=_length)
    return lists


def _repeated(draw: Listed, times: int, work: int) -> tuple[Listed, int]:
    """The sum of so many draws, and the work that is left. If that is below 0, the sum is unfinished."""
    amounts, chances = draw
    above_least = (amounts - amounts.min()).astype(np.int64)
    step = int(np.gcd.reduce(above_least)) or 1
    moves = (above_least // step).tolist()
    cost_in_a_row = max(moves) * times * (times + 1) // 2 * len(moves) // _IN_A_ROW
    if cost_in_a_row <= work and max(moves) <= 4 * _SORTING * times:
        row = np.ones(1)
        for _ in range(times):
            before, row = row, np.zeros(len(row) + max(moves))
            for move, chance in zip(moves, chances.tolist(), strict=True):
                row[move : move + len(before)] += chance * before
        places = np.flatnonzero(row)
        return (times * amounts.min() + float(step) * places, row[places]), work - cost_in_a_row

    total = _NOTHING
    for _ in range(times):
        work -= _SORTING * _length(total) * _length(draw)
        if work < 0:
            break
        total = _added(draw, total)
    return total, work


def _length(listed: Listed) -> int:
    return len(listed[0])


def _added(first: Listed, second: Listed) -> Listed:
    sums, which = np.unique(np.add.outer(first[0], second[0]).ravel(), return_inverse=True)
    return sums, np.bincount(which, np.outer(first[1], second[1]).ravel())
