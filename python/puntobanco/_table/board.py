"""A shoe's roads as a picture, laid out as a casino's screen shows them.

Lengths are in cells of the big road, measured right and down from the top left corner.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from puntobanco._render.figures import new_figure
from puntobanco._support.errors import BadValueError
from puntobanco._support.extras import require

from .road_cells import ROWS, TITLES, Cell, columns_used

_MAX_COUPS = 500
_DERIVED_ROADS = ("big_eye", "small", "cockroach")

_RED = "#d3202a"
_BLUE = "#1652c4"
_GREEN = "#168a3d"
_GOLD = "#e8c874"
_BACKGROUND = "#141a26"
_MARK_COLOURS = {"B": _RED, "P": _BLUE, "T": _GREEN, "red": _RED, "blue": _BLUE}

_POINTS_PER_CELL = 20  # The sizes of text and lines below suit this scale.
_POINTS_PER_INCH = 72
_MARGIN = 0.5
_BANNER = 1.6  # the height of the strip at the top
_HEADING = 0.9  # the height of a road's title
_DERIVED_CELL = 0.5
_DERIVED_HEIGHT = _HEADING + ROWS * _DERIVED_CELL
_HEIGHT = _BANNER + (_HEADING + ROWS) + len(_DERIVED_ROADS) * _DERIVED_HEIGHT + _MARGIN


class Scoreboards(Protocol):
    """What the picture needs of `Roads`. It also reads each road by its name in TITLES."""

    @property
    def results(self) -> str: ...


def board_figure(roads: Scoreboards) -> Any:
    """The board on a figure of its own size, which pyplot does not know of."""
    inches_per_cell = _POINTS_PER_CELL / _POINTS_PER_INCH
    width = _width(roads) + 2 * _MARGIN
    figure = new_figure("plot", width * inches_per_cell, _HEIGHT * inches_per_cell, facecolor=_BACKGROUND, dpi=130)
    draw_board(roads, figure.add_axes((0, 0, 1, 1)))
    return figure


def draw_board(roads: Scoreboards, axes: Any) -> None:
    """Draws the board as large as the axes allow."""
    width = _width(roads)
    canvas = _blank_canvas(axes, width)
    canvas.write(0, 0.9, "PUNTO Y BANCA", 16, color=_GOLD, weight="bold", va="center")
    canvas.write(width, 0.9, f"{len(roads.results)} coups", 11, color="white", ha="right", va="center")

    top = _BANNER + _HEADING
    _Panel(canvas, "big_road", left=0, top=top, cell_size=1).draw(_cells(roads, "big_road"), width)

    # Below the big road, the bead plate and the totals are on the left, and the derived roads are on the right.
    top += ROWS + _HEADING
    beads_width = _bead_plate_width(roads)
    _Panel(canvas, "bead_plate", left=0, top=top, cell_size=1).draw(_cells(roads, "bead_plate"), beads_width)
    _draw_totals(canvas, roads.results, top + ROWS)
    left = beads_width + 1
    for place, road in enumerate(_DERIVED_ROADS):
        panel = _Panel(canvas, road, left, top + place * _DERIVED_HEIGHT, _DERIVED_CELL)
        panel.draw(_cells(roads, road), width - left)


def _cells(roads: Scoreboards, road: str) -> Sequence[Cell]:
    cells: Sequence[Cell] = getattr(roads, road)
    return cells


def _bead_plate_width(roads: Scoreboards) -> int:
    return max(columns_used(_cells(roads, "bead_plate")), 14)


def _width(roads: Scoreboards) -> int:
    """Enough for every road, with a column to spare. It leaves out the margins."""
    if len(roads.results) > _MAX_COUPS:
        raise BadValueError(
            f"a picture shows at most {_MAX_COUPS} coups, not {len(roads.results):,}",
            remedy="Plot one shoe at a time.",
        )
    derived_columns = max(columns_used(_cells(roads, road)) for road in _DERIVED_ROADS)
    beside_the_beads = max(2 + int(derived_columns * _DERIVED_CELL), 24)
    return max(columns_used(_cells(roads, "big_road")) + 1, _bead_plate_width(roads) + beside_the_beads)


@dataclass(frozen=True)
class _Canvas:
    """The axes that hold the board. Text and lines are sized in points, so they are multiplied by `scale`."""

    axes: Any
    scale: float

    def write(self, x: float, y: float, words: str, size: float, **style: Any) -> None:
        self.axes.text(x, y, words, size=size * self.scale, **style)

    def add_shape(self, kind: str, *place: Any, **style: Any) -> None:
        """Adds one of Matplotlib's patches, such as "Circle"."""
        shape = getattr(require("matplotlib.patches", "plot", "plot"), kind)
        self.axes.add_patch(shape(*place, **style))


def _blank_canvas(axes: Any, width: int) -> _Canvas:
    full_width = width + 2 * _MARGIN
    pixels_per_cell = min(axes.bbox.width / full_width, axes.bbox.height / _HEIGHT)
    points_per_cell = pixels_per_cell / axes.figure.dpi * _POINTS_PER_INCH
    axes.set(xlim=(-_MARGIN, width + _MARGIN), ylim=(_HEIGHT, 0), aspect="equal")
    axes.set_axis_off()
    canvas = _Canvas(axes, scale=points_per_cell / _POINTS_PER_CELL)
    canvas.add_shape("Rectangle", (-_MARGIN, 0), full_width, _HEIGHT, facecolor=_BACKGROUND, zorder=-1)
    return canvas


def _draw_totals(canvas: _Canvas, results: str, top: float) -> None:
    """A line for each winner: its bead, its name and how often it came."""
    for line, (mark, name) in enumerate([("B", "Banker"), ("P", "Player"), ("T", "Tie")]):
        middle = top + 1.2 + 1.35 * line
        _Panel(canvas, "bead_plate", left=0, top=middle - 0.55, cell_size=1.1).draw_mark(Cell(0, 0, mark))
        canvas.write(1.6, middle, name, 13, color="white", va="center")
        canvas.write(7, middle, str(results.count(mark)), 14, color=_GOLD, weight="bold", ha="right", va="center")


@dataclass(frozen=True)
class _Panel:
    """One road's place on the board: a ruled white rectangle, six cells deep."""

    canvas: _Canvas
    road: str
    left: float
    top: float
    cell_size: float

    def draw(self, cells: Sequence[Cell], width: int) -> None:
        self.canvas.write(self.left, self.top - 0.22, TITLES[self.road].upper(), 7.5, color="#aab3c5", weight="bold")
        self._draw_grid(width)
        for cell in cells:
            self.draw_mark(cell)

    def _draw_grid(self, width: int) -> None:
        """The lines are a big road's cell apart, so each square of a derived road holds four marks."""
        depth = round(ROWS * self.cell_size)
        self.canvas.add_shape("Rectangle", (self.left, self.top), width, depth, facecolor="white", zorder=0)
        style = {"colors": "#c9ced8", "linewidths": 0.5 * self.canvas.scale, "zorder": 1}
        axes = self.canvas.axes
        axes.vlines([self.left + line for line in range(width + 1)], self.top, self.top + depth, **style)
        axes.hlines([self.top + line for line in range(depth + 1)], self.left, self.left + width, **style)

    def draw_mark(self, cell: Cell) -> None:
        """The cockroach pig has slashes, the bead plate and the small road have discs, and the others have rings."""
        canvas = self.canvas
        colour = _MARK_COLOURS[cell.mark]
        x = self.left + (cell.column + 0.5) * self.cell_size
        y = self.top + (cell.row + 0.5) * self.cell_size
        if self.road == "cockroach":
            self._draw_slash(x, y, colour)
        elif self.road in ("bead_plate", "small"):
            canvas.add_shape("Circle", (x, y), 0.43 * self.cell_size, facecolor=colour, zorder=2)
        elif cell.mark != "T":
            ring = {"fill": False, "edgecolor": colour, "linewidth": 2.7 * self.cell_size * canvas.scale, "zorder": 2}
            canvas.add_shape("Circle", (x, y), 0.36 * self.cell_size, **ring)

        centred = {"weight": "bold", "ha": "center", "va": "center_baseline", "zorder": 4}
        if self.road == "bead_plate":
            canvas.write(x, y, cell.mark, 10 * self.cell_size, color="white", **centred)
        if cell.ties:
            self._draw_slash(x, y, _GREEN)
        if cell.ties > 1:
            backing = {"boxstyle": "circle,pad=0.05", "facecolor": "white", "linewidth": 0}
            canvas.write(x, y, str(cell.ties), 8, color=_GREEN, bbox=backing, **centred)

    def _draw_slash(self, x: float, y: float, colour: str) -> None:
        reach = 0.33 * self.cell_size
        thickness = (1 + 1.4 * self.cell_size) * self.canvas.scale
        style = {"color": colour, "linewidth": thickness, "solid_capstyle": "round", "zorder": 3}
        self.canvas.axes.plot([x - reach, x + reach], [y + reach, y - reach], **style)
