"""The picture of some backtests: histograms of how their trials ended, and of their drawdowns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from puntobanco._render.figures import new_figure, tidy
from puntobanco._support.arrays import Floats
from puntobanco._support.text import printable

from .trial_totals import TrialColumns

_AMOUNTS_EXAMINED = 2**16  # to tell whether a column's amounts are whole


@dataclass(frozen=True)
class PlottedRun:
    """What the picture shows of one backtest."""

    name: str
    bankroll: float
    columns: TrialColumns
    headline: str  # its main figures, in words
    cautions: Sequence[str]


def histograms(runs: Sequence[PlottedRun]) -> Any:
    """A figure with two panels, in each of which every run has an outline."""
    figure = new_figure("plot", 10, 4 + 0.22 * (len(runs) - 1), layout="constrained")
    endings_axes, drawdowns_axes = figure.subplots(1, 2)
    if _profits_are_clearer(runs):
        _draw_histograms(endings_axes, "Profit", [run.columns.gain for run in runs])
        _mark_the_start(endings_axes, 0)
    else:
        _draw_histograms(endings_axes, "Final bankroll", [run.columns.final for run in runs])
        _mark_the_start(endings_axes, runs[0].bankroll)
    outlines = _draw_histograms(drawdowns_axes, "Drawdown", [run.columns.drawdown for run in runs])
    _write_captions(figure, runs, outlines)
    return figure


def _profits_are_clearer(runs: Sequence[PlottedRun]) -> bool:
    """Final bankrolls mislead if the runs started differently, or if the axis could not tell the amounts apart."""
    first = runs[0]
    is_very_deep = first.bankroll > 10**6 * np.ptp(first.columns.final) > 0
    return bool(is_very_deep) or any(run.bankroll != first.bankroll for run in runs)


def _draw_histograms(axes: Any, title: str, columns: Sequence[Floats]) -> list[Any]:
    """Returns the outline of each column."""
    edges = _bin_edges(columns)
    style = {"linewidth": 1.5} if len(columns) > 1 else {"fill": True, "color": "#1d3f72"}
    outlines = []
    for amounts in columns:
        trials, _ = np.histogram(amounts, edges)
        outlines.append(axes.stairs(100 * trials / len(amounts), edges, **style))
    axes.set_yscale("log")  # so that a progression's rare disasters show
    axes.yaxis.set_major_formatter("{x:g}")
    tidy(axes, title, "Units", "Trials, % (log scale)")
    return outlines


def _bin_edges(columns: Sequence[Floats]) -> Floats:
    """Whole amounts get bins of a whole width, or some bins would hold one amount more than their neighbours."""
    least = min(amounts.min() for amounts in columns)
    most = max(amounts.max() for amounts in columns)
    if any((amounts[:_AMOUNTS_EXAMINED] % 1).any() for amounts in columns):
        return np.histogram_bin_edges([least, most], 64)
    width = (most - least) // 80 + 1
    return np.arange(least - 0.5, most + width, width)


def _mark_the_start(axes: Any, amount: float) -> None:
    line = axes.axvline(amount, color="#555555", linestyle="--")
    axes.legend([line], ["Start"], frameon=False)


def _write_captions(figure: Any, runs: Sequence[PlottedRun], outlines: Sequence[Any]) -> None:
    """Matplotlib must not read a user's name as mathematics, nor hide one that starts with an underscore."""
    if len(runs) == 1:
        (name,) = _distinct_names(runs)
        figure.suptitle(f"{name}: {runs[0].headline}", parse_math=False)
        notes = list(runs[0].cautions)
    else:
        labels = []
        notes = []
        for name, run in zip(_distinct_names(runs), runs, strict=True):
            labels.append(f" {name}: {run.headline}")
            notes += [f"{name}: {caution}" for caution in run.cautions]
        legend = figure.legend(outlines, labels, loc="outside upper left", frameon=False)
        for label in legend.get_texts():
            label.set_parse_math(False)
    figure.supxlabel("\n".join(map(printable, notes)), size="small", parse_math=False)


def _distinct_names(runs: Sequence[PlottedRun]) -> list[str]:
    """Runs that share a name are numbered by their places."""
    names = [printable(run.name or "Unnamed") for run in runs]
    return [f"{name} ({place})" if names.count(name) > 1 else name for place, name in enumerate(names, start=1)]
