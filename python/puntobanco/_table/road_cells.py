"""Where each result is marked on a shoe's five scoreboards, which are called roads."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from puntobanco._support.public import returned

ROWS = 6
TITLES = {
    "bead_plate": "Bead plate",
    "big_road": "Big road",
    "big_eye": "Big eye boy",
    "small": "Small road",
    "cockroach": "Cockroach pig",
}


@returned
class Cell(NamedTuple):
    """One mark on a scoreboard of `Roads`.

    Attributes:
        column, row: The mark's position, counted from 0 at the top left. A road has six rows.
        mark: "B", "P" or "T" on the bead plate and the big road, and "red" or "blue" on a derived road.
        ties: The number of ties that are marked on this cell. Only the big road has any.

    >>> import puntobanco as pb
    >>> pb.roads("BTTP").big_road[0]
    Cell(column=0, row=0, mark='B', ties=2)
    """

    column: int
    row: int
    mark: str
    ties: int = 0


def bead_plate(results: str) -> list[Cell]:
    """Every coup in turn, down each column."""
    return [Cell(column=coup // ROWS, row=coup % ROWS, mark=result) for coup, result in enumerate(results)]


def big_road(results: str) -> list[Cell]:
    """A column for each run of one winner. A tie is counted on the latest cell, and opening ties on the first."""
    winners = results.replace("T", "")
    if not winners:
        return [Cell(0, 0, "T", ties=len(results))] if results else []

    ties_by_cell = [0] * len(winners)
    cells_marked = 0
    for result in results:
        if result == "T":
            ties_by_cell[max(cells_marked - 1, 0)] += 1
        else:
            cells_marked += 1
    return [cell._replace(ties=ties) for cell, ties in zip(_lay_out(winners), ties_by_cell, strict=True)]


def run_lengths(results: str) -> list[int]:
    """The length of each run of one winner. Ties neither count nor end a run."""
    return [len(list(run)) for _, run in groupby(results.replace("T", ""))]


def derived_road(lengths: Sequence[int], runs_back: int) -> list[Cell]:
    """The big eye boy, the small road or the cockroach pig, for a `runs_back` of 1, 2 or 3.

    It goes by the true `lengths` of the big road's runs, and not by its picture, in which a long run bends.
    """
    return list(_lay_out(_derived_marks(lengths, runs_back)))


def _derived_marks(lengths: Sequence[int], runs_back: int) -> Iterator[str]:
    """Red where a run does what the one `runs_back` before it did, and blue where it differs."""
    for run, length in enumerate(lengths):
        # A run's first result ends the run before it. That is red if the earlier run ended at the same length.
        if run > runs_back:
            yield "red" if lengths[run - 1] == lengths[run - 1 - runs_back] else "blue"
        # Each later result continues the run. That is red unless the earlier run ended at just this length.
        if run >= runs_back:
            for length_so_far in range(1, length):
                yield "blue" if lengths[run - runs_back] == length_so_far else "red"


def _lay_out(marks: Iterable[str]) -> Iterator[Cell]:
    """Each run of one mark goes down a new column. At the bottom or at a taken cell, it turns right for good."""
    taken: set[tuple[int, int]] = set()
    first_column = 0
    for mark, run in groupby(marks):
        while (first_column, 0) in taken:
            first_column += 1
        column = first_column
        row = 0
        for _ in run:
            taken.add((column, row))
            yield Cell(column, row, mark)
            has_turned = column != first_column
            if has_turned or row + 1 == ROWS or (column, row + 1) in taken:
                column += 1
            else:
                row += 1


def columns_used(cells: Sequence[Cell]) -> int:
    return max((cell.column + 1 for cell in cells), default=0)
