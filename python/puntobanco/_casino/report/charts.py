"""A report's charts. They are pictures inside the page, and none of them holds a user's text."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from puntobanco._render.document import Picture
from puntobanco._render.figures import new_panel, tidy
from puntobanco._studies.counting.play import Play
from puntobanco._studies.counting.study import plays_by_true_count
from puntobanco._support.arrays import Floats

from .findings import OWN_CUT, Attack, CountFindings, Findings, Halving, WinningCount
from .total import Total

_BLUE = "#1d3f72"
_ORANGE = "#c2571a"
_MARKER_LINE = {"color": "#444444", "linestyle": "--", "linewidth": 1}
_MIN_FREQUENCY = 5e-4  # A true count that is rarer than this is too noisy to plot.


def cut_chart(findings: Findings, halving: Halving) -> Picture:
    """What all the bets give away in an hour, at each depth of cut."""
    draw = partial(_draw_takes, findings, halving)
    description = "What advantage players take an hour at each penetration. Each bet's tables give the figures"
    return Picture(lambda: new_panel(draw, "report", width=9, height=2.9), description)


def _draw_takes(findings: Findings, halving: Halving, axes: Any) -> None:
    colours = {}
    if findings.has_perfect_play:
        colours[Attack.PERFECT_PLAY] = _BLUE
    if halving.attack is Attack.COUNTING:  # Otherwise the counts' results are too noisy to plot.
        colours[Attack.COUNTING] = _ORANGE
    cuts = findings.cuts_shown
    for attack, colour in colours.items():
        takes, bars = with_bars([findings.hourly_take(attack, cut) for cut in cuts])
        label = attack.value.capitalize()
        axes.errorbar(cuts, takes, bars, label=label, color=colour, marker="o", markersize=4, capsize=3)
    if halving.cut:
        axes.axvline(halving.cut, label=f"Halved, at {halving.cut} cards", **_MARKER_LINE)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.legend(frameon=False)
    title = "What advantage players take, with 95% intervals where they could be measured"
    tidy(axes, title, "Cards behind the cut card", "Money an hour")


def count_chart(count: CountFindings) -> Picture:
    """The advantage at each common true count, and the trigger."""
    description = "The advantage at each true count"
    if count.winning:
        description += f", with the trigger at {count.winning.trigger:+}"
    draw = partial(_draw_advantages, count)
    return Picture(lambda: new_panel(draw, "report", width=6.6, height=3.7), description)


def _draw_advantages(count: CountFindings, axes: Any) -> None:
    plays = plays_by_true_count(count.study)
    min_frequency = min(_MIN_FREQUENCY, max(play.frequency.value for play in plays.values()))
    common = [true_count for true_count, play in plays.items() if play.frequency.value >= min_frequency]
    advantages, bars = with_bars([_advantage_in_percent(plays[true_count]) for true_count in common])
    axes.errorbar(common, advantages, bars, color=_ORANGE, fmt="o", markersize=3, label="At each count")
    if count.winning:
        _draw_trigger(count.winning, common, axes)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.figure.legend(frameon=False, loc="outside lower center", ncols=3, handletextpad=0.4, columnspacing=1.2)
    tidy(axes, "Advantage by true count, with 95% intervals", "True count, rounded down", "Advantage, %")


def _draw_trigger(winning: WinningCount, common: Sequence[int], axes: Any) -> None:
    """Shades the counts from the trigger up. If all of those are rare, they are drawn together as one point."""
    trigger = winning.trigger
    lowest = min(*common, trigger)
    highest = max(*common, trigger)
    margin = max((highest - lowest) / 15, 1)
    axes.set_xlim(lowest - margin, highest + margin)
    axes.axvspan(trigger, highest + margin, color=_BLUE, alpha=0.07, linewidth=0)
    axes.axvline(trigger, label=f"The trigger, {trigger:+}", **_MARKER_LINE)
    if trigger > max(common) and winning.play_at(OWN_CUT).bets:
        advantage, bar = with_bars([_advantage_in_percent(winning.play_at(OWN_CUT))])
        axes.errorbar([trigger], advantage, bar, color=_BLUE, fmt="s", markersize=4, label="From the trigger up")


def _advantage_in_percent(play: Play) -> Total:
    return Total.of([play.advantage * 100])


def with_bars(totals: Sequence[Total]) -> tuple[Floats, Floats]:
    """The values, and how far their intervals reach down and up. An interval that has no end gets no bar."""
    values, lows, highs = np.array(totals, np.float64).T
    bars = np.array([values - lows, highs - values])
    return values, np.where(np.isfinite(bars).all(axis=0), bars, np.nan)
