"""The picture of bankrolls, coup by coup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from puntobanco._render.figures import tidy
from puntobanco._support.arrays import Floats, Ints
from puntobanco._support.text import printable

from .endings import ENDING_IN_WORDS

_COLOUR_BY_ENDING = {
    "coups": "#1d3f72",
    "target": "#0b8a6b",
    "stop_loss": "#c78a00",
    "left": "#8a5fb0",
    "short": "#d9541a",
    "broke": "#8f1020",
}
_MAX_SHOES_MARKED = 40


@dataclass(frozen=True)
class BankrollPath:
    """One trial's bankroll."""

    start: float
    bankroll: Floats  # after each coup
    ending: str  # a key of ENDING_IN_WORDS


def draw_paths(axes: Any, title: str, paths: Sequence[BankrollPath], target: float | None) -> None:
    """Several trials, each a line that ends in a dot."""
    for ending, words in ENDING_IN_WORDS.items():
        alike = [path for path in paths if path.ending == ending]
        lines = [_draw_bankroll(axes, path, linewidth=0.9, alpha=0.7) for path in alike]
        if lines:
            lines[0].set_label(f"{words.capitalize()} ({len(lines):,})")
    _finish(axes, title, paths[0].start, target)


def draw_replay(
    axes: Any, title: str, path: BankrollPath, target: float | None, stakes: Floats, shoe_starts: Ints
) -> None:
    """One trial. Each coup's stake hangs from the bankroll that it was taken from, on the same scale."""
    _draw_bankroll(axes, path, linewidth=1.4, alpha=1).set_label("Bankroll")
    before = np.append(path.start, path.bankroll)[:-1]
    if len(stakes):
        edges = np.arange(len(stakes) + 1)
        axes.stairs(before, edges, baseline=before - stakes, fill=True, color="#b9c7dc", label="At stake")
        axes.use_sticky_edges = False  # or the largest stake would touch the axis
    if len(shoe_starts) <= _MAX_SHOES_MARKED:
        lines = [axes.axvline(start, color="#999999", linewidth=0.7, linestyle=":") for start in shoe_starts]
        if lines:
            lines[0].set_label("New shoe")
    _finish(axes, title, path.start, target)


def _draw_bankroll(axes: Any, path: BankrollPath, **style: float) -> Any:
    amounts = np.append(path.start, path.bankroll)
    colour = _COLOUR_BY_ENDING[path.ending]
    (line,) = axes.plot(amounts, color=colour, marker="o", markersize=4, markevery=[len(amounts) - 1], **style)
    return line


def _finish(axes: Any, title: str, start: float, target: float | None) -> None:
    axes.axhline(start, color="#555555", linewidth=0.9, linestyle="--", label="Start")
    if target is not None:
        axes.axhline(target, color=_COLOUR_BY_ENDING["target"], linewidth=0.9, linestyle="--", label="Target")
    tidy(axes, "", "Coups played", "Bankroll, in units")
    axes.set_title(printable(title), loc="left", parse_math=False, wrap=True)  # A user's name is not mathematics.
    axes.locator_params(axis="x", integer=True)
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
