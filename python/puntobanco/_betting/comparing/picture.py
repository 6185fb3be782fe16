"""The picture of a comparison: the best few profits, beside what luck alone gives the best."""

import math
from typing import Any

import numpy as np

from puntobanco._render.figures import tidy
from puntobanco._support.statistics.estimate import Estimate
from puntobanco._support.text import counted, printable

from .wording import Findings, chance_in_words

_LONGEST_LABEL = 44  # letters


def size_for(findings: Findings) -> tuple[float, float]:
    """The figure's width and height, in inches."""
    return 9, 2.6 + 0.26 * len(findings.leaders)


def draw(axes: Any, findings: Findings) -> None:
    """Each system has a line, from the best down. Above them is the best one's line on fresh shoes."""
    leaders = findings.leaders
    lines = range(1, len(leaders) + 1)
    title = counted(len(findings.search.names), "system")
    if findings.luck is not None:
        low, high = np.quantile(findings.luck.fair_bests, [0.05, 0.95])
        axes.axvspan(low, high, color="#e9e2cf", label="The best on fair shoes, 90% of the time")
        title += f": luck alone does as well {chance_in_words(findings.luck.chance)} of the time"
    axes.axvline(0, color="#777777", linewidth=0.8)

    _draw_estimate(axes, 0, findings.fresh.profit, "C1")
    for line, row in zip(lines, leaders, strict=True):
        _draw_estimate(axes, line, row.profit, "C0")
    _label_the_points(axes, [findings.fresh.profit, *(row.profit for row in leaders)])
    theoreticals = [math.nan if row.theoretical is None else row.theoretical.value for row in leaders]
    if not np.isnan(theoreticals).all():
        axes.plot(theoreticals, lines, "|", color="black", markersize=11, markeredgewidth=1.5, label="Theoretical")

    labels = ["The best, on fresh shoes", *(_label(row.name) for row in leaders)]
    axes.set_yticks([0, *lines], labels, parse_math=False)
    axes.set_ylim(len(leaders) + 0.7, -0.7)
    tidy(axes, title, "Profit per trial", "")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4, ncols=2, frameon=False, fontsize="small")


def _draw_estimate(axes: Any, line: int, estimate: Estimate, colour: str) -> None:
    """An estimate with an unknown error is a hollow point with no bar."""
    has_a_bar = _has_a_bar(estimate)
    if has_a_bar:
        axes.plot(estimate.confidence_interval(), [line, line], color=colour)
    axes.plot(estimate.value, line, "o", color=colour, markerfacecolor=colour if has_a_bar else "white")


def _has_a_bar(estimate: Estimate) -> bool:
    return all(math.isfinite(end) for end in estimate.confidence_interval())


def _label_the_points(axes: Any, profits: list[Estimate]) -> None:
    """Gives the legend an entry for each kind of point that was drawn."""
    have_bars = [_has_a_bar(profit) for profit in profits]
    if any(have_bars):
        axes.plot([], [], "o-", color="C0", label="Profit, with its 95% confidence interval")
    if not all(have_bars):
        axes.plot([], [], "o", color="C0", markerfacecolor="white", label="Profit, with an unknown error")


def _label(name: str) -> str:
    """A long name loses its middle, since names often differ only at the end."""
    name = printable(name)
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"
