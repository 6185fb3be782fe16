"""`roads`: a shoe's five scoreboards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from puntobanco._game.coups import Coups
from puntobanco._game.results import as_results
from puntobanco._render.document import Column, DataTable, Document, Preformatted
from puntobanco._render.documented import Documented
from puntobanco._render.figures import for_pyplot, plot_on
from puntobanco._support.arguments import one_of, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.public import returned

from .board import board_figure, draw_board
from .road_cells import ROWS, TITLES, Cell, bead_plate, big_road, columns_used, derived_road, run_lengths

_MAX_RESULTS = 100_000
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_EMPTY_CELL = "·"
_CELL_COLUMNS = [Column(key, None) for key in ("road", *Cell._fields)]


@returned
@dataclass(frozen=True, repr=False)
class Roads(Documented):
    """A shoe's five scoreboards, which are called roads. `roads` returns them.

    Each road is a list of `Cell`s, in the order in which they were marked. `print` and a notebook show all five.
    `to_pandas()` has a row for each cell of each `road`.

    Attributes:
        results: The shoe's results, as a string of B, P and T.
        bead_plate: A mark for every coup, ties included, in order down each column.
        big_road: A column for each streak of one winner.
        big_eye, small, cockroach: The derived roads: big eye boy, small road and cockroach pig. A mark is red where the
            big road repeats what it did 1, 2 or 3 streaks earlier, and blue where it does not.

    >>> import puntobanco as pb
    >>> [cell.mark for cell in pb.roads("BBPPBP").big_eye]
    ['red', 'red', 'blue']
    """

    results: str
    bead_plate: list[Cell]
    big_road: list[Cell]
    big_eye: list[Cell]
    small: list[Cell]
    cockroach: list[Cell]

    def text(self, road: str = "big_road", columns: int | None = None) -> str:
        """One road as six lines of text. Superscript digits count ties, and r and b stand for red and blue.

        Args:
            road: "bead_plate", "big_road", "big_eye", "small" or "cockroach".
            columns: How many columns to show, ending with the latest. By default all are shown.

        Raises:
            TypeError, ValueError: For a wrong argument.

        >>> import puntobanco as pb
        >>> pb.roads("BBPTPB").text().splitlines()[:2]
        ['B P¹B', 'B P ·']
        """
        cells: list[Cell] = getattr(self, one_of("road", road, TITLES))
        end = max(columns_used(cells), 1)
        shown = end if columns is None else whole_number("columns", columns, 1, _MAX_RESULTS)
        start = max(end - shown, 0)
        return _as_text(cells, range(start, start + shown))

    def _document(self) -> Document:
        boards = [Preformatted(f"{title}\n{self.text(road)}") for road, title in TITLES.items()]
        rows = [(road, *cell) for road in TITLES for cell in getattr(self, road)]
        return Document(boards, frame=[DataTable(_CELL_COLUMNS, rows)])

    def __repr__(self) -> str:
        return f"<Roads of {len(self.results):,} coups>"

    def plot(self, ax: Any = None) -> Any:
        """Draws all five roads, and returns the matplotlib Figure. Pass `ax` to draw on your own Axes.

        Raises:
            ValueError: For more than 500 coups.
            ImportError: Without the `plot` extra.

        >>> import puntobanco as pb
        >>> pb.roads("BBPTPB").plot().savefig("board.png")
        """
        if ax is None:
            return for_pyplot(board_figure(self))
        return plot_on(ax, lambda axes: draw_board(self, axes), "plot")


def roads(results: str | Coups | Iterable[str]) -> Roads:
    """Builds the scoreboards of one shoe: the bead plate, the big road and the three derived roads.

    Args:
        results: Text such as "TBBPTPP", a list of letters or `Winner`s, or `Coups`.

    Returns:
        `Roads`, which can be printed or plotted.

    Raises:
        TypeError, ValueError: For a letter other than B, P and T, coups of several shoes, or over 100,000 results.

    >>> import puntobanco as pb
    >>> pb.roads(pb.deal(1, seed=1)).results[:10]
    'BBPPPPPPTP'
    """
    letters = as_results("results", results)
    if len(letters) > _MAX_RESULTS:
        raise BadValueError(
            f"results has {len(letters):,} coups, and a scoreboard's maximum is {_MAX_RESULTS:,}", argument="results"
        )
    lengths = run_lengths(letters)
    return Roads(
        results=letters,
        bead_plate=bead_plate(letters),
        big_road=big_road(letters),
        big_eye=derived_road(lengths, runs_back=1),
        small=derived_road(lengths, runs_back=2),
        cockroach=derived_road(lengths, runs_back=3),
    )


def _as_text(cells: Sequence[Cell], columns: range) -> str:
    symbols = {(cell.column, cell.row): _symbol(cell) for cell in cells}
    width = max([2, *map(len, symbols.values())])
    lines = []
    for row in range(ROWS):
        line = "".join(symbols.get((column, row), _EMPTY_CELL).ljust(width) for column in columns)
        lines.append(line.rstrip())
    return "\n".join(lines)


def _symbol(cell: Cell) -> str:
    """The mark's first letter, and the number of ties in raised digits."""
    if not cell.ties:
        return cell.mark[0]
    return cell.mark[0] + str(cell.ties).translate(_SUPERSCRIPTS)
