"""A report's charts, as pictures inside the page. None of them holds a user's text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._counting.count import CountStudy
from .._counting.play import Play
from .._support.estimate import Estimate
from .._support.figures import new_figure, tidy
from .findings import Findings
from .markup import embedded

_PERFECT, _COUNT, _MARK = "#1d3f72", "#c2571a", "#444444"
_WITHIN = 1.96  # standard errors, for 95%
_COMMON = 5e-4  # a true count that is rarer than this is too noisy to plot


def by_cut(found: Findings) -> str:
    """What all the bets give away in an hour, at each depth of cut."""
    series = [("Perfect play", False, _PERFECT)] * any(each.perfect for each in found.bets)
    if found.halving and found.halving.by_count:
        series.append(("Counting", True, _COUNT))
    figure = new_figure("report", 9, 2.9, layout="constrained")
    axes = figure.subplots()
    for label, by_count, colour in series:
        wins, errors = _with_bars([found.exposure(by_count, cut) for cut in found.cuts])
        axes.errorbar(found.cuts, wins, errors, label=label, color=colour, marker="o", markersize=4, capsize=3)
    if found.halving and (cut := found.halving.cut):
        axes.axvline(cut, color=_MARK, linestyle="--", linewidth=1, label=f"Halved, at {cut} cards")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.legend(frameon=False)
    tidy(axes, "What the table gives away an hour, with 95% intervals", "Cards behind the cut card", "Money an hour")
    return embedded(figure, "The take an hour at each cut. Each bet's tables below give the figures")


def by_true_count(study: CountStudy, play: Play) -> str:
    """The common true counts, and the trigger wherever it lies, with all the counts from it up as one point."""
    table, trigger = study.by_true_count(), study.best_trigger
    common = table.frequency >= min(_COMMON, table.frequency.max())
    figure = new_figure("report", 6.6, 3.7, layout="constrained")
    axes = figure.subplots()
    wins, errors = _with_bars([*map(Estimate, 100 * table.advantage[common], 100 * table.standard_error[common])])
    axes.errorbar(table.true_count[common], wins, errors, color=_COUNT, fmt="o", markersize=3, label="At each count")
    if play.bets:
        low, high = min(table.true_count[common].min(), trigger), max(table.true_count[common].max(), trigger)
        margin = max((high - low) / 15, 1)
        axes.set_xlim(low - margin, high + margin)
        axes.axvspan(trigger, high + margin, color=_PERFECT, alpha=0.07, linewidth=0)
        axes.axvline(trigger, color=_MARK, linestyle="--", linewidth=1, label=f"The trigger, {trigger:+}")
        if trigger > table.true_count[common].max():
            wins, errors = _with_bars([Estimate(100 * play.advantage.value, 100 * play.advantage.standard_error)])
            axes.errorbar([trigger], wins, errors, color=_PERFECT, fmt="s", markersize=4, label="From the trigger up")
    axes.axhline(0, color="black", linewidth=0.8)
    figure.legend(frameon=False, loc="outside lower center", ncols=3, handletextpad=0.4, columnspacing=1.2)
    tidy(axes, "Advantage by true count, with 95% intervals", "True count, rounded down", "Advantage, %")
    return embedded(figure, "The advantage at each true count" + f", with the trigger at {trigger:+}" * bool(play.bets))


def _with_bars(estimates: Sequence[Estimate]) -> tuple[Any, Any]:
    values, errors = np.array([(each.value, each.standard_error) for each in estimates]).T
    return values, np.where(np.isfinite(errors), _WITHIN * errors, np.nan)
