"""The grid that every road is laid out on."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from .._support.public import public

ROWS = 6
TITLES = {
    "bead_plate": "Bead plate",
    "big_road": "Big road",
    "big_eye": "Big eye boy",
    "small": "Small road",
    "cockroach": "Cockroach pig",
}


@public
class Cell(NamedTuple):
    """A place on a road, counted from 0. The mark is "B", "P" or "T"; or "red" or "blue" on a derived road."""

    column: int
    row: int
    mark: str
    ties: int = 0


def lay_out(marks: Iterable[str]) -> Iterator[Cell]:
    """A column for each run. At the bottom or at a taken cell, it turns right and keeps going right."""
    taken: set[tuple[int, int]] = set()
    top = 0
    for mark, run in groupby(marks):
        while (top, 0) in taken:
            top += 1
        column, row = top, 0
        for _ in run:
            taken.add((column, row))
            yield Cell(column, row, mark)
            if column == top and row + 1 < ROWS and (column, row + 1) not in taken:
                row += 1
            else:
                column += 1
