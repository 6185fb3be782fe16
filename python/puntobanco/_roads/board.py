"""Drawing the roads as a casino's screen shows them."""

from collections.abc import Sequence
from typing import Any

from .._support.extras import require
from .._support.figures import new_figure
from .cells import ROWS, TITLES, Cell

_RED, _BLUE, _GREEN, _FRAME, _GOLD = "#d3202a", "#1652c4", "#168a3d", "#141a26", "#e8c874"
_COLOURS = {"B": _RED, "P": _BLUE, "T": _GREEN, "red": _RED, "blue": _BLUE}
_MOST_COUPS = 500
_POINTS = 20  # across a big road's cell, which is the unit of length here
_GAP, _HEADING = 0.5, 0.9


def board(roads: Any) -> Any:
    """A matplotlib Figure of some `Roads`."""
    if len(roads.results) > _MOST_COUPS:
        raise ValueError(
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
