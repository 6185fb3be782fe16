"""The bead plate, the big road and the three derived roads."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from .._game.coups import Coups
from .._game.results import as_results
from .._support.arguments import one_of, whole_number
from .._support.public import public
from .board import board
from .cells import ROWS, TITLES, Cell, lay_out

_MOST_RESULTS = 100_000
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@public
@dataclass(frozen=True, repr=False)
class Roads:
    """A shoe's five scoreboards, each a list of cells in the order they were marked. `roads` makes them."""

    results: str
    bead_plate: list[Cell]
    big_road: list[Cell]
    big_eye: list[Cell]
    small: list[Cell]
    cockroach: list[Cell]

    def text(self, road: str = "big_road", columns: int | None = None) -> str:
        """One road as six lines, or its latest `columns` columns. Raised digits count ties; r and b are colours."""
        cells: list[Cell] = getattr(self, one_of("road", road, TITLES))
        end = max((cell.column for cell in cells), default=0) + 1
        shown = end if columns is None else whole_number("columns", columns, 1, _MOST_RESULTS)
        start = max(end - shown, 0)
        marks = {
            (cell.column, cell.row): cell.mark[0] + str(cell.ties or "").translate(_SUPERSCRIPTS) for cell in cells
        }
        width = max([2, *map(len, marks.values())])
        return "\n".join(
            "".join(marks.get((column, row), "·").ljust(width) for column in range(start, start + shown)).rstrip()
            for row in range(ROWS)
        )

    def __str__(self) -> str:
        return "\n\n".join(f"{title}\n{self.text(road)}" for road, title in TITLES.items())

    def __repr__(self) -> str:
        return f"<Roads of {len(self.results):,} coups>"

    def plot(self) -> Any:
        """The board, as a matplotlib Figure. It needs the `plot` extra."""
        return board(self)


def roads(results: str | Coups | Iterable[str]) -> Roads:
    """The scoreboards of one shoe, from results such as "TBBPTPP" or from dealt coups."""
    letters = as_results("results", results)
    if len(letters) > _MOST_RESULTS:
        raise ValueError(f"results has {len(letters):,} coups, and a board shows at most {_MOST_RESULTS:,}")
    bead_plate = [Cell(*divmod(coup, ROWS), result) for coup, result in enumerate(letters)]
    decided = letters.replace("T", "")
    runs = [len(list(run)) for _, run in groupby(decided)]
    derived = (list(lay_out(_derived_marks(runs, back))) for back in (1, 2, 3))
    return Roads(letters, bead_plate, _big_road(letters, decided), *derived)


def _big_road(results: str, decided: str) -> list[Cell]:
    ties, marked = [0] * max(len(decided), 1), 0
    for result in results:
        if result == "T":
            ties[max(marked - 1, 0)] += 1
        else:
            marked += 1
    cells = lay_out(decided or results[:1])
    return [cell._replace(ties=count) for cell, count in zip(cells, ties, strict=False)]


def _derived_marks(runs: Sequence[int], back: int) -> Iterator[str]:
    """Red where the shoe does what it did `back` runs ago. It goes by the runs' true lengths, not the bent picture."""
    for run, length in enumerate(runs):
        if run > back:
            yield "red" if runs[run - 1] == runs[run - 1 - back] else "blue"
        if run >= back:
            yield from ("blue" if runs[run - back] == result else "red" for result in range(1, length))
