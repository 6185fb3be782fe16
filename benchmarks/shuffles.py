"""The tables and the picture of docs/shuffles.md. It takes about ten minutes of CPU time.

python benchmarks/shuffles.py [PICTURE]
"""

import sys
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

import puntobanco as pb
from puntobanco import shuffles as sh
from timing import show

TRACKED, DEALT, PARTS = 20_000, 10**6, 50
DEALERS = (0.66, 0.26, 0.05, 0.02, 0.01)
RIFFLES = range(1, 8)
LEAKS = {
    "Dealt in pairs": ("pairs", None),
    "Dealt alternately": ("alternate", None),
    "In pairs, with drops": ("pairs", DEALERS),
}
STARTS = {"Washed cards": "washed", "New cards": "new"}


def procedures(drops: Sequence[float] | None = None) -> dict[str, list]:
    zones = sh.Zones(52, [sh.Riffle(2, drops), sh.Strip(), sh.Riffle(1, drops)])
    riffled = {f"{times} riffle{'s' * (times > 1)}": [sh.Riffle(times, drops), sh.Cut()] for times in RIFFLES}
    return riffled | {"`house`": [zones, sh.Cut()], "Ten shelves": [sh.Shelf(), sh.Cut()], "A wash": [sh.Wash()]}


def streakiness(rules: pb.Rules) -> list[pb.Estimate]:
    """How often a winner repeats, and the share of shoes with a run of ten. Each part has whole chains."""
    size, figures = DEALT // PARTS, []
    for part in range(PARTS):
        found = pb.streaks(size, rules, seed=1, first_shoe=part * size, progress=False)
        runs = found.player + found.banker
        decided = runs @ np.arange(len(runs))
        figures.append([(decided - runs.sum()) / (decided - size), found.longest[10:].sum() / size])
    return [pb.Estimate(column.mean(), column.std(ddof=1) / PARTS**0.5) for column in np.transpose(figures)]


def draw(panels: dict[str, dict[str, list[pb.Estimate]]], perfect: float, path: str) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    leaks, streaks = figure.subplots(1, 2)
    for axes, (title, lines), level in zip((leaks, streaks), panels.items(), (0, perfect), strict=True):
        axes.axhline(level, color="0.6", linewidth=1, label="A perfect shuffle")
        for label, line in lines.items():
            values, errors = np.transpose([(each.value, 2 * each.standard_error) for each in line[: len(RIFFLES)]])
            axes.errorbar(RIFFLES, values, errors, marker="o", markersize=4, label=label)
        axes.set(title=title, xlabel="Riffles of the whole pack, then a cut")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
    leaks.set_yscale("symlog", linthresh=1)
    leaks.set_ylim(bottom=-0.1)
    leaks.yaxis.set_major_formatter("{x:g}")
    streaks.yaxis.set_major_formatter("{x:.2%}")
    figure.savefig(path, dpi=110)


def main() -> None:
    names = list(procedures())
    leaks = {
        label: [
            pb.track(pb.Rules(deal=deal, shuffle=sh.Procedure(steps)), TRACKED, seed=1, progress=False)
            for steps in procedures(drops).values()
        ]
        for label, (deal, drops) in LEAKS.items()
    }
    rows = [
        [
            name,
            f"{row[0].neighbours.value:.1%}",
            f"{row[0].guessed.value:.1%}",
            *(f"{each.win_per_shoe:.2f}" for each in row),
        ]
        for name, *row in zip(names, *leaks.values(), strict=True)
    ]
    show("A tracker's win a shoe", ["Procedure", "Neighbours kept", "Cards guessed", *leaks], rows)

    streaks = {
        label: [
            streakiness(pb.Rules(shuffle=sh.Procedure(steps, start=start, pickup="hands")))
            for steps in procedures().values()
        ]
        for label, start in STARTS.items()
    }
    rows = [
        [name, *(f"{figure:.2%}" for figures in row for figure in figures)]
        for name, *row in zip(names, *streaks.values(), strict=True)
    ]
    header = [f"{label}: {what}" for label in streaks for what in ("repeats", "run of 10")]
    show("Streaks", ["Procedure", *header], rows)

    wins = {label: [each.win_per_shoe for each in line] for label, line in leaks.items()}
    repeats = {label: [figures[0] for figures in line] for label, line in streaks.items()}
    for path in sys.argv[1:]:
        panels = {"A tracker's win, in units a shoe": wins, "How often the last winner wins again": repeats}
        draw(panels, repeats["Washed cards"][-1].value, path)


if __name__ == "__main__":
    main()
