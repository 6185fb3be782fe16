"""The chance of each sum of a few independent terms, by listing every one. Values are rounded to whole numbers.

The lists can grow beyond any use, so each step is paid for in advance from a budget of work, and the attempt is given
up when that runs out.
"""

from dataclasses import dataclass

import numpy as np

from puntobanco._support.arrays import Array

from .terms import Terms

_WORK_OF_A_PAIR = 10  # what it costs to list the sum of two amounts, which is mostly sorting
_SHIFTS_FOR_ONE_UNIT = 10  # how many chances can be moved along a row for one unit of work
_WORK_OF_A_TERM = 2000  # NumPy's overhead


@dataclass(frozen=True)
class ListedAmount:
    amounts: Array
    chances: Array

    def __len__(self) -> int:
        return len(self.amounts)

    def __add__(self, other: "ListedAmount") -> "ListedAmount":
        """The sum of the two, which are independent. Its amounts are ascending."""
        sums, places = np.unique(np.add.outer(self.amounts, other.amounts).ravel(), return_inverse=True)
        return ListedAmount(sums, np.bincount(places, np.outer(self.chances, other.chances).ravel()))


_ZERO = ListedAmount(np.zeros(1), np.ones(1))


class Halves:
    """A sum as that of two independent amounts. Each can be listed where all their pairs could not."""

    def __init__(self, shorter: ListedAmount, longer: ListedAmount) -> None:
        self._shorter = shorter
        self._longer_amounts = longer.amounts
        self._longer_tails = np.append(upper_tails(longer.chances), 0)

    def at_least(self, total: float) -> float:
        """For each amount of the shorter half, the longer has to make up the rest."""
        first_enough = self._longer_amounts.searchsorted(total - self._shorter.amounts)
        return min(float((self._shorter.chances * self._longer_tails[first_enough]).sum()), 1.0)


def upper_tails(chances: Array) -> Array:
    """The sum of each chance and all the later ones."""
    return chances[::-1].cumsum()[::-1]


def listed_sums(terms: Terms, times: Array, work: int) -> ListedAmount | None:
    """Every sum, ascending, and its chance. None if that takes more than this work."""
    try:
        (whole,) = _as_few_lists(terms, times, _Budget(work), count=1)
    except _OverBudget:
        return None
    return whole


def listed_halves(terms: Terms, times: Array, work: int) -> Halves | None:
    """None if they take more than this work."""
    try:
        shorter, longer = _as_few_lists(terms, times, _Budget(work), count=2)
    except _OverBudget:
        return None
    return Halves(shorter, longer)


class _OverBudget(Exception):
    """The listing would take more work than is allowed."""


class _Budget:
    def __init__(self, work: int) -> None:
        self.left = work

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise _OverBudget

    def add(self, first: ListedAmount, second: ListedAmount) -> ListedAmount:
        self.spend(_WORK_OF_A_PAIR * len(first) * len(second))
        return first + second


def _as_few_lists(terms: Terms, times: Array, budget: _Budget, count: int) -> list[ListedAmount]:
    """So many independent amounts that add up to the sum, those with the fewest values first."""
    varying = np.flatnonzero(terms.sizes > 1)
    # Values that are not whole are rounded, and the lattice's slack allows for the rounding of only a few draws.
    most_draws_squared = budget.left if terms.are_whole else budget.left // _WORK_OF_A_PAIR
    if int(times[varying].sum()) ** 2 > most_draws_squared or len(varying) * _WORK_OF_A_TERM > budget.left:
        raise _OverBudget

    sums_by_term = []
    for term in varying.tolist():
        places = terms.places(term)
        draw = ListedAmount(np.rint(terms.values[places]), terms.chances[places])
        sums_by_term.append(_repeated(draw, int(times[term]), budget))

    certain_total = np.rint(terms.least * times)[terms.sizes == 1].sum(keepdims=True)
    lists = [ListedAmount(certain_total, np.ones(1))]
    while len(lists) < count:
        lists.append(_ZERO)
    # The longest goes first, and each is added to whichever list is then the shortest, which keeps the lists even.
    for term_sum in sorted(sums_by_term, key=len, reverse=True):
        lists[0] = budget.add(term_sum, lists[0])
        lists.sort(key=len)
    return lists


def _repeated(draw: ListedAmount, times: int, budget: _Budget) -> ListedAmount:
    """The sum of so many draws. If its amounts lie close together, a row with a place for each is the quicker."""
    least = draw.amounts.min()
    above_least = (draw.amounts - least).astype(np.int64)
    step = int(np.gcd.reduce(above_least)) or 1
    moves = (above_least // step).tolist()

    work_in_a_row = max(moves) * times * (times + 1) // 2 * len(moves) // _SHIFTS_FOR_ONE_UNIT
    is_dense = max(moves) <= 4 * _WORK_OF_A_PAIR * times
    if is_dense and work_in_a_row <= budget.left:
        budget.spend(work_in_a_row)
        row = _convolved_in_a_row(moves, draw.chances.tolist(), times)
        places = np.flatnonzero(row)
        return ListedAmount(times * least + float(step) * places, row[places])

    total = _ZERO
    for _ in range(times):
        total = budget.add(draw, total)
    return total


def _convolved_in_a_row(moves: list[int], chances: list[float], times: int) -> Array:
    """The chance of each total, from 0 upwards, after so many moves."""
    row = np.ones(1)
    for _ in range(times):
        after = np.zeros(len(row) + max(moves))
        for move, chance in zip(moves, chances, strict=True):
            after[move : move + len(row)] += chance * row
        row = after
    return row
