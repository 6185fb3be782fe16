"""The chart of a bettor's running win, inside the bands that hold about 95% and 99.8% of honest bettors."""

from functools import partial
from typing import Any

from puntobanco._casino.number_words import money_tick_label
from puntobanco._render.figures import new_panel, plot_panel, tidy

from .running_win import RunningWin

_WIDTH = 8
_HEIGHT = 4


def plot_running_win(running: RunningWin, ax: Any) -> Any:
    """Draws on the user's axes, or else on a new figure that `plt.show()` shows. It returns the figure."""
    return plot_panel(partial(_draw, running), ax, "Review.plot", _WIDTH, _HEIGHT)


def running_win_figure(running: RunningWin) -> Any:
    """Returns a figure for a page, which pyplot does not know of."""
    return new_panel(partial(_draw, running), "Review.save", _WIDTH, _HEIGHT)


def _draw(running: RunningWin, axes: Any) -> None:
    lowest, low, high, highest = running.quantiles([0.001, 0.025, 0.975, 0.999])
    axes.fill_between(running.coups, lowest, highest, color="#e3eaf4", linewidth=0, label="99.8% of honest bettors")
    axes.fill_between(running.coups, low, high, color="#bccde6", linewidth=0, label="95% of honest bettors")
    axes.plot(running.coups, running.mean, color="#1d3f72", linestyle="--", linewidth=1, label="Theoretical")
    axes.plot(running.coups, running.won, color="#c2571a", linewidth=1.4, label="Won")

    axes.margins(x=0)
    axes.locator_params(axis="x", integer=True)
    axes.xaxis.set_major_formatter(money_tick_label)
    axes.yaxis.set_major_formatter(money_tick_label)
    # The bands open out from the left, so the upper left corner is usually clear. Where it is not, the legend's
    # white ground keeps it legible.
    axes.legend(loc="upper left", fontsize="small", facecolor="white", edgecolor="none", framealpha=0.9)
    tidy(axes, "The bettor's cumulative win", "Coups bet on", "Win")
