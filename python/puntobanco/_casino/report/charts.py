"""A report's charts. They are pictures inside the page, and none of them holds a user's text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from puntobanco._render.figures import new_figure, tidy
from puntobanco._support.statistics.estimate import Estimate, scaled

from .findings import Counted, Findings
from .markup import embedded
from .sums import Total

_PERFECT, _COUNT, _MARK = "#1d3f72", "#c2571a", "#444444"
_COMMON = 5e-4  # a true count that is rarer than this is too noisy to plot


def cut_chart(found: Findings) -> str:
    """What all the bets give away in an hour, at each depth of cut."""
    assert found.halving
    series = []
    if any(each.perfect for each in found.bets):
        series.append(("Perfect play", False, _PERFECT))
    if found.halving.by_count:
        series.append(("Counting", True, _COUNT))
    figure = new_figure("report", 9, 2.9, layout="constrained")
    axes = figure.subplots()
    for label, by_count, colour in series:
        wins, bars = with_bars([found.exposure(by_count, cut) for cut in found.cuts])
        axes.errorbar(found.cuts, wins, bars, label=label, color=colour, marker="o", markersize=4, capsize=3)
    if cut := found.halving.cut:
        axes.axvline(cut, color=_MARK, linestyle="--", linewidth=1, label=f"Halved, at {cut} cards")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.legend(frameon=False)
    title = "The take an hour, with 95% intervals where the run can tell them"
    tidy(axes, title, "Cards behind the cut card", "Money an hour")
    return embedded(figure, "The take an hour at each cut. Each bet's tables below give the figures")


def count_chart(counted: Counted) -> str:
    """The common true counts, and the trigger wherever it lies, with all the counts from it up as one point."""
    plays, description = counted.study._plays_by_true_count(), "The advantage at each true count"
    least_frequency = min(_COMMON, max(play.frequency.value for play in plays.values()))
    common = {count: play for count, play in plays.items() if play.frequency.value >= least_frequency}
    figure = new_figure("report", 6.6, 3.7, layout="constrained")
    axes = figure.subplots()
    wins, bars = with_bars([_in_percent(play.advantage) for play in common.values()])
    axes.errorbar(list(common), wins, bars, color=_COUNT, fmt="o", markersize=3, label="At each count")
    if winner := counted.winner:
        trigger = winner.trigger
        description += f", with the trigger at {trigger:+}"
        low, high = min(*common, trigger), max(*common, trigger)
        margin = max((high - low) / 15, 1)
        axes.set_xlim(low - margin, high + margin)
        axes.axvspan(trigger, high + margin, color=_PERFECT, alpha=0.07, linewidth=0)
        axes.axvline(trigger, color=_MARK, linestyle="--", linewidth=1, label=f"The trigger, {trigger:+}")
        if trigger > max(common) and winner.at(None).bets:
            wins, bars = with_bars([_in_percent(winner.at(None).advantage)])
            axes.errorbar([trigger], wins, bars, color=_PERFECT, fmt="s", markersize=4, label="From the trigger up")
    axes.axhline(0, color="black", linewidth=0.8)
    figure.legend(frameon=False, loc="outside lower center", ncols=3, handletextpad=0.4, columnspacing=1.2)
    tidy(axes, "Advantage by true count, with 95% intervals", "True count, rounded down", "Advantage, %")
    return embedded(figure, description)


def _in_percent(advantage: Estimate) -> Total:
    return Total.of([scaled(advantage, 100)])


def with_bars(totals: Sequence[Total]) -> tuple[Any, Any]:
    """The values, and how far their intervals reach down and up. One that has no end gets no bar."""
    values, lows, highs = np.array(totals, np.float64).T
    bars = np.array([values - lows, highs - values])
    return values, np.where(np.isfinite(bars).all(axis=0), bars, np.nan)
