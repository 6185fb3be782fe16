"""The bead plate, the big road and the three derived roads: as cells, as text, and as a casino's screen shows them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from puntobanco._game.coups import Coups, as_results
from puntobanco._render.figures import new_figure
from puntobanco._support.arguments import one_of, whole_number
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require
from puntobanco._support.public import returned

ROWS = 6
TITLES = {
    "bead_plate": "Bead plate",
    "big_road": "Big road",
    "big_eye": "Big eye boy",
    "small": "Small road",
    "cockroach": "Cockroach pig",
}
_MOST_RESULTS = 100_000
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_RED, _BLUE, _GREEN, _FRAME, _GOLD = "#d3202a", "#1652c4", "#168a3d", "#141a26", "#e8c874"
_COLOURS = {"B": _RED, "P": _BLUE, "T": _GREEN, "red": _RED, "blue": _BLUE}
_MOST_COUPS = 500
_POINTS = 20  # across a big road's cell, which is the unit of length here
_GAP, _HEADING = 0.5, 0.9


@returned
class Cell(NamedTuple):
    """A place on one of the `Roads`.

    Attributes:
        column, row: Counted from 0. A road is six rows deep.
        mark: "B", "P" or "T"; or "red" or "blue" on a derived road.
        ties: Those that are marked on it, on the big road.

    >>> import puntobanco as pb
    >>> pb.roads("BTTP").big_road[0]
    Cell(column=0, row=0, mark='B', ties=2)
    """

    column: int
    row: int
    mark: str
    ties: int = 0


def _lay_out(marks: Iterable[str]) -> Iterator[Cell]:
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


@returned
@dataclass(frozen=True, repr=False)
class Roads:
    """A shoe's five scoreboards, each a list of `Cell`s in the order they were marked. `roads` makes them.

    Attributes:
        results: The shoe, as letters.
        bead_plate: Every coup in turn.
        big_road: A column for each run of one winner.
        big_eye, small, cockroach: Red where the big road repeats what it did 1, 2 or 3 runs ago, and otherwise blue.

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
        """One road as six lines of text. Raised digits count ties, and r and b are colours.

        Args:
            road: "bead_plate", "big_road", "big_eye", "small" or "cockroach".
            columns: How many of the latest to show. By default, all.

        Raises:
            TypeError, ValueError: For a wrong argument.

        >>> import puntobanco as pb
        >>> pb.roads("BBPTPB").text().splitlines()[:2]
        ['B P¹B', 'B P ·']
        """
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
        """The board, as a matplotlib Figure.

        Raises:
            ValueError: For more than 500 coups.
            ImportError: Without the `plot` extra.

        >>> import puntobanco as pb
        >>> pb.roads("BBPTPB").plot().savefig("board.png")
        """
        return _board(self)


def roads(results: str | Coups | Iterable[str]) -> Roads:
    """The scoreboards of one shoe.

    Args:
        results: Text such as "TBBPTPP", a list of letters or `Winner`s, or `Coups`.

    Returns:
        `Roads`, which print.

    Raises:
        TypeError, ValueError: For a letter but B, P and T, coups of several shoes, or more than 100,000 results.

    >>> import puntobanco as pb
    >>> pb.roads(pb.deal(1, seed=1)).results[:10]
    'BBPPPPPPTP'
    """
    letters = as_results("results", results)
    if len(letters) > _MOST_RESULTS:
        raise BadValueError(f"results has {len(letters):,} coups, and a board shows at most {_MOST_RESULTS:,}")
    bead_plate = [Cell(*divmod(coup, ROWS), result) for coup, result in enumerate(letters)]
    decided = letters.replace("T", "")
    runs = [len(list(run)) for _, run in groupby(decided)]
    derived = (list(_lay_out(_derived_marks(runs, back))) for back in (1, 2, 3))
    return Roads(letters, bead_plate, _big_road(letters, decided), *derived)


def _big_road(results: str, decided: str) -> list[Cell]:
    ties, marked = [0] * max(len(decided), 1), 0
    for result in results:
        if result == "T":
            ties[max(marked - 1, 0)] += 1
        else:
            marked += 1
    cells = _lay_out(decided or results[:1])
    return [cell._replace(ties=count) for cell, count in zip(cells, ties, strict=False)]


def _derived_marks(runs: Sequence[int], back: int) -> Iterator[str]:
    """Red where the shoe does what it did `back` runs ago. It goes by the runs' true lengths, not the bent picture."""
    for run, length in enumerate(runs):
        if run > back:
            yield "red" if runs[run - 1] == runs[run - 1 - back] else "blue"
        if run >= back:
            yield from ("blue" if runs[run - back] == result else "red" for result in range(1, length))


def _board(roads: Roads) -> Any:
    if len(roads.results) > _MOST_COUPS:
        raise BadValueError(
            f"a picture shows at most {_MOST_COUPS} coups, not {len(roads.results):,}. Plot a shoe at a time."
        )
    beads = max(_columns(roads.bead_plate), 14)
    width = max(
        _columns(roads.big_road) + 1,
        beads + 24,
        *(beads + 2 + _columns(cells) // 2 for cells in (roads.big_eye, roads.small, roads.cockroach)),
    )
    height = 1.6 + (ROWS + _HEADING) + 3 * (ROWS / 2 + _HEADING) + _GAP
    figure = new_figure("plot", (width + 2 * _GAP) * _POINTS / 72, height * _POINTS / 72, facecolor=_FRAME, dpi=130)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-_GAP, width + _GAP), ylim=(height, 0))
    axes.set_axis_off()

    axes.text(0, 0.9, "PUNTO Y BANCA", color=_GOLD, size=16, weight="bold", va="center")
    axes.text(width, 0.9, f"{len(roads.results)} coups", color="white", size=11, ha="right", va="center")
    top = 1.6 + _HEADING
    _Panel(axes, 0, top, 1, width).show("big_road", roads.big_road)
    top += ROWS + _HEADING
    _Panel(axes, 0, top, 1, beads).show("bead_plate", roads.bead_plate)
    for line, (mark, name) in enumerate([("B", "Banker"), ("P", "Player"), ("T", "Tie")]):
        middle = top + ROWS + 1.2 + 1.35 * line
        _Panel(axes, 0, middle - 0.55, 1.1, 1).draw("bead_plate", Cell(0, 0, mark))
        axes.text(1.6, middle, name, color="white", size=13, va="center")
        axes.text(
            7, middle, str(roads.results.count(mark)), color=_GOLD, size=14, weight="bold", ha="right", va="center"
        )
    for line, road in enumerate(("big_eye", "small", "cockroach")):
        panel = _Panel(axes, beads + 1, top + line * (ROWS / 2 + _HEADING), 0.5, 2 * (width - beads - 1))
        panel.show(road, getattr(roads, road))
    return figure


def _columns(cells: Sequence[Cell]) -> int:
    return max((cell.column + 1 for cell in cells), default=0)


class _Panel:
    """A ruled white rectangle, six cells deep."""

    def __init__(self, axes: Any, left: float, top: float, size: float, columns: int) -> None:
        self._axes, self._left, self._top, self._size, self._columns = axes, left, top, size, columns
        self._patches = require("matplotlib.patches", "plot", "plot")

    def show(self, road: str, cells: Sequence[Cell]) -> None:
        left, top, width, depth = self._left, self._top, self._columns * self._size, ROWS * self._size
        self._axes.text(left, top - 0.22, TITLES[road].upper(), color="#aab3c5", size=7.5, weight="bold")
        self._axes.add_patch(self._patches.Rectangle((left, top), width, depth, facecolor="white", zorder=0))
        rules = {"colors": "#c9ced8", "linewidths": 0.5, "zorder": 1}
        self._axes.vlines([left + line for line in range(round(width) + 1)], top, top + depth, **rules)
        self._axes.hlines([top + line for line in range(round(depth) + 1)], left, left + width, **rules)
        for cell in cells:
            self.draw(road, cell)

    def draw(self, road: str, cell: Cell) -> None:
        size, colour = self._size, _COLOURS[cell.mark]
        x, y = self._left + (cell.column + 0.5) * size, self._top + (cell.row + 0.5) * size
        if road == "cockroach":
            self._slash(x, y, colour)
        elif road in ("bead_plate", "small"):
            self._axes.add_patch(self._patches.Circle((x, y), 0.43 * size, facecolor=colour, zorder=2))
        elif cell.mark != "T":
            ring = {"fill": False, "edgecolor": colour, "linewidth": 2.7 * size, "zorder": 2}
            self._axes.add_patch(self._patches.Circle((x, y), 0.36 * size, **ring))
        centred = {"weight": "bold", "ha": "center", "va": "center_baseline", "zorder": 4}
        if road == "bead_plate":
            self._axes.text(x, y, cell.mark, color="white", size=10 * size, **centred)
        if cell.ties:
            self._slash(x, y, _GREEN)
        if cell.ties > 1:
            backing = {"boxstyle": "circle,pad=0.05", "facecolor": "white", "linewidth": 0}
            self._axes.text(x, y, str(cell.ties), color=_GREEN, size=8, bbox=backing, **centred)

    def _slash(self, x: float, y: float, colour: str) -> None:
        reach = 0.33 * self._size
        line = {"color": colour, "linewidth": 1 + 1.4 * self._size, "solid_capstyle": "round", "zorder": 3}
        self._axes.plot([x - reach, x + reach], [y + reach, y - reach], **line)
