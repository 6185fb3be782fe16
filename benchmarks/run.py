"""Times the package against its rivals, and prints ratios. It needs a C++ compiler and the `all` extra."""

import argparse
import cProfile
import dataclasses
import itertools
import platform
import pstats
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import intervals
import puntobanco as pb
import rivals
import strategies as own
from multipliers import multipliers
from odds import odds
from puntobanco._odds.bet import payoff_function
from puntobanco._studies.simulation.speed import Contestant, measure_speeds
from puntobanco._support.timing import Work, three_digits
from timing import against, duration, show

RULES = pb.Rules(cut_card=14, deal="alternate")
DRAGON_TAGS = [0, 0, 0, -1, -1, -1, -1, 2, 2, 0]
PANDA_TAGS = [1, 1, -2, -2, -2, -1, -1, -2, 4, 1]


@dataclasses.dataclass
class Bench:
    folder: Path
    textbook: Work
    turns: int
    engine: str
    chart: Path | None

    def simulating(self, rules: pb.Rules = RULES, **options: object) -> Callable[[int], object]:
        return partial(pb.simulate, rules=rules, **{"threads": 1, "engine": self.engine, "progress": False} | options)


def repeated(call: Callable[[], object], times: int) -> Work:
    return Work(lambda size: [call() for _ in range(size)], times)


def engines(bench: Bench) -> None:
    for rival in bench.textbook.call, rivals.with_numpy:  # a rival that played another game would prove nothing
        wins = rival(20_000)
        assert abs(wins[1] / sum(wins) - 0.4586) < 0.002
        assert abs(sum(wins) / 20_000 - 80.48) < 0.06
    # These rows come from the same code as `puntobanco bench`, with two rivals timed in the same turns.
    others = {"NumPy": rivals.with_numpy, "Textbook C++": bench.textbook.call}
    measured = measure_speeds([Contestant(name) for name in pb.engines()[::-1]], RULES, 1, bench.turns, others)
    assert not measured.disagreeing
    speeds = {contestant.engine: speed for contestant, speed in measured.shoes_a_second.items()}
    speeds = {"Pure-Python reference": speeds.pop("reference"), **speeds}
    baselines = ["Pure-Python reference", *others]
    rows = [
        [name, duration(1 / speed), *(three_digits(speed / speeds[baseline]) for baseline in baselines)]
        for name, speed in speeds.items()
    ]
    show("Engines", ["Program", "A shoe", "× reference", "× NumPy", "× textbook"], rows)
    if bench.chart:
        draw({name: speed / speeds["Textbook C++"] for name, speed in speeds.items()}, bench.chart)


def draw(speeds: dict[str, float], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 2.6), dpi=110, layout="constrained")
    axes, ordered = figure.subplots(), dict(sorted(speeds.items(), key=lambda item: item[1]))
    names = [f"puntobanco, {name}" if name in pb.engines() else name for name in ordered]
    bars = axes.barh(
        names, ordered.values(), color=["#1d3f72" if name in pb.engines() else "#9aa3b2" for name in ordered]
    )
    axes.bar_label(bars, [f"{speed:.2g}×" for speed in ordered.values()], padding=3)
    axes.set_xlabel("Speed on one thread, against textbook C++")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)


def rules(bench: Bench) -> None:
    changes = [
        {},
        {"decks": 1},
        {"decks": 6},
        {"decks": 12},
        {"cut_card": 208},
        {"cut_card": (14, 78)},
        {"max_coups": 20},
        {"max_coups": 1},
    ]
    rows = []
    for change in changes:
        changed = dataclasses.replace(RULES, **change)
        coups = pb.deal(2000, changed, seed=1)
        cards = (4 * len(coups) + coups.player_drew.sum() + coups.banker_drew.sum()) / 2000 + 1 + 85 / 13
        (timing,) = against(
            bench.textbook, {"": Work(bench.simulating(changed), int(2e8 / cards))}, bench.turns
        ).values()
        label = "".join(f"`{name}={value}`" for name, value in change.items()) or "None"
        rows.append(
            [
                label,
                f"{cards:.0f}",
                duration(timing.seconds),
                three_digits(timing.ratio),
                three_digits(1000 * timing.ratio / cards),
            ]
        )
    show("Rules", ["Change", "Cards used", "A shoe", "T", "T for 1,000 cards"], rows)


def shuffles(bench: Bench) -> None:
    sh, drops = pb.shuffles, [0.66, 0.26, 0.05, 0.02, 0.01]

    def house(drops: list[float] | None = None, **options: object) -> pb.shuffles.Procedure:
        zones = sh.Zones(grab=52, steps=[sh.Riffle(2, drops), sh.Strip(), sh.Riffle(1, drops)])
        return sh.Procedure([zones, sh.Cut()], **options)

    procedures = {
        "Zones of two riffles, a strip and a riffle; then a cut": house(),
        "The same, with `drops`": house(drops),
        'The same, with `pickup="hands"`': house(pickup="hands"),
        'The same, with `pickup="basket"`': house(pickup="basket"),
        "Seven riffles of the whole pack": sh.Procedure([sh.Riffle(7)]),
        "`Stepladder()`": sh.Procedure([sh.Stepladder()]),
        "`Shelf()`": sh.Procedure([sh.Shelf()]),
        "`Wash()`": sh.Procedure([sh.Wash()]),
    }
    works = {
        name: Work(bench.simulating(dataclasses.replace(RULES, shuffle=procedure)), 50_000)
        for name, procedure in procedures.items()
    }
    timings = against(bench.textbook, works, bench.turns)
    rows = [[name, duration(seconds), three_digits(ratio)] for name, (seconds, ratio) in timings.items()]
    show(f"Real shuffles: `simulate`, on {bench.engine}", ["Procedure", "A shoe", "T"], rows)

    tracked = dict(list(procedures.items())[:2]) | {"`Shelf()`": procedures["`Shelf()`"]}
    tracked |= {f"`Riffle({times})`, then a cut": sh.Procedure([sh.Riffle(times), sh.Cut()]) for times in (1, 3, 5)}
    quiet = {"threads": 1, "engine": bench.engine, "progress": False}
    works = {
        name: Work(partial(pb.track, dataclasses.replace(RULES, shuffle=procedure), **quiet), 256)
        for name, procedure in tracked.items()
    }
    timings = against(bench.textbook, works, bench.turns)
    rows = [[name, duration(seconds), three_digits(ratio)] for name, (seconds, ratio) in timings.items()]
    show("Real shuffles: `track`", ["Procedure", "A shoe", "T"], rows)


def questions(bench: Bench) -> None:
    """Against S, the time of `simulate` for a shoe under the same rules."""
    quiet = {"threads": 1, "engine": bench.engine, "rules": "las_vegas", "progress": False}

    def backtest(system: pb.systems.System) -> Work:  # in units of 80 coups
        terms = {"bankroll": 10**9, "coups": 800, "limits": (1, 500)}
        return Work(lambda size: pb.backtest(system, -(-size // 10), **terms, **quiet), 400_000)

    systems = ["Flat", "Martingale", "Paroli", "DAlembert", "Fibonacci", "Labouchere", "OscarsGrind", "OneThreeTwoSix"]
    works = {
        '`simulate`, a `"ranks"` bet': Work(partial(pb.simulate, bets=["tiger_pair"], **quiet), 400_000),
        '`simulate`, an `"opening"` bet': Work(partial(pb.simulate, bets=["perfect_pair"], **quiet), 400_000),
        "`count`, Dragon 7 at level 2": Work(partial(pb.count, "dragon7", DRAGON_TAGS, **quiet), 10**7),
        "`count`, Panda 8 at level 4": Work(partial(pb.count, "panda8", PANDA_TAGS, **quiet), 10**7),
        "`perfect_play`, Dragon 7": Work(partial(pb.perfect_play, "dragon7", **quiet), 8192),
        "`streaks`": Work(partial(pb.streaks, **quiet), 10**6),
        **{f"`backtest`, 80 coups of {name}": backtest(getattr(pb.systems, name)("banker")) for name in systems},
    }
    timings = against(Work(partial(pb.simulate, **quiet), 10**6), works, bench.turns)
    rows = [[name, duration(seconds), three_digits(ratio)] for name, (seconds, ratio) in timings.items()]
    show(f"Questions, on {bench.engine}", ["Work", "A shoe", "S"], rows)


def strategies(bench: Bench) -> None:
    quiet = {"threads": 1, "engine": bench.engine, "rules": "las_vegas", "progress": False}

    def backtest(system: pb.systems.System, size: int) -> Work:  # in units of 80 coups
        terms = {"bankroll": 10**7, "coups": 800, "limits": (1, 500)}
        return Work(lambda size: pb.backtest(system, -(-size // 10), **terms, **quiet), size)

    counter = pb.systems.Counter("dragon7", DRAGON_TAGS, {4: 1})
    against_two = {"BB": "player", "PP": "banker"}
    state = pb.systems.State
    systems = {
        **own.STRATEGIES,
        "A `Counter`": counter,
        "A Martingale of six steps, on patterns": pb.systems.Martingale(against_two, steps=6),
        "A `Sequence`, on patterns": pb.systems.Sequence([1, 3, 2, 4], against_two),
        "A `Machine`": pb.systems.Machine({"a": state("banker", 1, "b", "a"), "b": state("player", 3, "a", "a")}),
    }
    works = {name: backtest(system, 200_000) for name, system in systems.items()}
    works["The first of these with `compiled=False`"] = backtest(own.opposing(3, compiled=False), 100)
    works["The same as a `System` class"] = backtest(own.Opposing(), 300)
    timings = against(Work(partial(pb.simulate, **quiet), 10**6), works, bench.turns)
    rows = [[name, duration(seconds), three_digits(ratio)] for name, (seconds, ratio) in timings.items()]
    show(f"Strategies, on {bench.engine}", ["Work", "80 coups", "S"], rows)

    def first_trial(system: pb.systems.System) -> object:
        return pb.backtest(system, 1, bankroll=1000, coups=400, **quiet)

    fresh = itertools.count(4)
    errors = [pb.risk(counter, 10**4, seed=seed, **quiet).win_per_shoe.standard_error for seed in range(40)]
    shoes = round(10**4 * statistics.fmean(np.square(errors)) / 0.0017**2)
    works = {
        "Compiling the strategy with two sides": repeated(lambda: first_trial(own.chasing(next(fresh))), 1),
        "Starting it with new parameters": repeated(lambda: first_trial(own.chase(most=next(fresh))), 20),
        f"`risk` of the Dragon 7 counter to ±0.0017, from {shoes:,} shoes": repeated(
            partial(pb.risk, counter, shoes, **quiet), 1
        ),
    }
    timings = against(bench.textbook, works, bench.turns)
    rows = [[name, duration(seconds), three_digits(ratio)] for name, (seconds, ratio) in timings.items()]
    show("Whole runs of a system", ["Work", "Time", "T"], rows)


def analyses(bench: Bench) -> None:
    one = {"threads": 1, "engine": bench.engine}
    counts = np.random.default_rng(1).integers(4, 33, (200_000, 13))
    fresh = itertools.cycle(counts[:5000])

    def compiling(bet: pb.Bet) -> Work:  # a copy, since the catalogue's own bets are compiled only once
        return repeated(partial(pb.exact().house_edge, pb.Bet("copy", payoff_function(bet), bet.sees)), 1)

    works = {
        "`exact` and one edge, for a new composition": repeated(
            lambda: pb.exact(counts=next(fresh)).house_edge("banker"), 500
        ),
        '`exact`, a `"ranks"` bet': compiling(pb.bets.tiger_pair()),
        '`exact`, an `"opening"` bet': compiling(pb.bets.perfect_pair()),
        "`expectation`, a row": Work(lambda size: pb.expectation("dragon7", counts[:size], **one), len(counts)),
        "`expectation`, a row, for a pair bet": Work(
            lambda size: pb.expectation("either_pair", counts[:size], **one), 50_000
        ),
        "`shuffle`, a shoe": Work(partial(pb.shuffle, engine=bench.engine), 10**5),
        "`deal`, a shoe": Work(partial(pb.deal, rules=RULES, engine=bench.engine), 50_000),
    }
    timings = against(bench.textbook, works, bench.turns)
    show(
        "Analyses",
        ["Work", "Time", "T"],
        [[name, duration(seconds), three_digits(ratio)] for name, (seconds, ratio) in timings.items()],
    )


def cython(bench: Bench) -> None:
    example = Path(__file__).parents[1] / "examples" / "cython"
    for name in ("setup.py", "strategy.pyx"):
        (bench.folder / name).write_bytes((example / name).read_bytes())
    subprocess.run(
        [sys.executable, "setup.py", "build_ext", "--inplace"], cwd=bench.folder, check=True, capture_output=True
    )
    sys.path.append(str(bench.folder))
    work = Work(lambda size: __import__("strategy").after_three(size, 1, RULES), 50_000)
    (timing,) = against(bench.textbook, {"": work}, bench.turns).values()
    show(
        "Cython",
        ["Work", "Time", "T"],
        [["`examples/cython`, a shoe", duration(timing.seconds), three_digits(timing.ratio)]],
    )


def in_a_fresh_process(before: str, work: str) -> tuple[float, float]:
    """The seconds that `work` takes, and the megabytes by which it raises the peak of memory."""
    peak = "int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
    lines = "import re, time", before, f"m, t = {peak}, time.perf_counter()", work
    source = "\n".join([*lines, f"print(time.perf_counter() - t, {peak} - m)"])
    seconds, kilobytes = map(float, subprocess.check_output([sys.executable, "-c", source], text=True).split())
    return seconds, kilobytes / 1000


def overheads(bench: Bench) -> None:
    lines, rows_file = bench.folder / "lines.txt", bench.folder / "rows.csv"
    shoes = np.random.default_rng(1).choice(list("BPT"), (25_000, 80), p=[0.46, 0.45, 0.09]).tolist()
    lines.write_text("\n".join(map("".join, shoes)))
    coups = (f"\n{n},{coup},{winner}" for n, shoe in enumerate(shoes) for coup, winner in enumerate(shoe, start=1))
    rows_file.write_text("shoe,coup,winner" + "".join(coups))
    imported = "import numpy\nfrom puntobanco import simulate"
    works = {
        "`import puntobanco`, after NumPy": ("import numpy", "import puntobanco"),
        "`from puntobanco import simulate`, after NumPy": ("import numpy", "from puntobanco import simulate"),
        "`simulate(10**7)`, all threads": (imported, "simulate(10**7)"),
        "`simulate(10**8)`, all threads": (imported, "simulate(10**8, progress=False)"),
        '`exact`, an `"opening"` bet': (imported, "import puntobanco as pb; pb.exact().house_edge('perfect_pair')"),
        "`count`, 10⁶ shoes": (
            imported,
            f"import puntobanco as pb; pb.count('dragon7', {DRAGON_TAGS}, 1e6, progress=False)",
        ),
        "`count`, 10⁷ shoes": (
            imported,
            f"import puntobanco as pb; pb.count('dragon7', {DRAGON_TAGS}, 1e7, progress=False)",
        ),
        '`report("dragon7")`': (imported, "import puntobanco as pb; pb.report('dragon7', progress=False)"),
        "`report` on four bets": (
            imported,
            "import puntobanco as pb; pb.report(['banker', 'tie', 'dragon7', 'panda8'], progress=False)",
        ),
        "`read`, 25,000 shoes, a shoe a line": (imported, f"import puntobanco as pb; pb.read({str(lines)!r})"),
        "`read`, 25,000 shoes, a coup a row": (imported, f"import puntobanco as pb; pb.read({str(rows_file)!r})"),
    }
    rows = []
    for name, work in works.items():
        seconds, megabytes = map(statistics.median, zip(*(in_a_fresh_process(*work) for _ in range(3)), strict=True))
        rows.append([name, duration(seconds), f"{megabytes:.0f} MB"])
    (one_shoe,) = against(bench.textbook, {"": repeated(lambda: pb.simulate(1), 1000)}, bench.turns).values()
    show("Whole calls", ["Work", "Time", "Added memory"], [["`simulate(1)`", duration(one_shoe.seconds), "-"], *rows])


def scaling(bench: Bench) -> None:
    import distributed

    two = bench.simulating(threads=2)
    (one,) = against(Work(two, 2 * 10**6), {"": Work(bench.simulating(), 10**6)}, 8 * bench.turns).values()
    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        on_dask = Work(bench.simulating(executor=client.get_executor()), 10**8)
        (dask,) = against(Work(two, 10**8), {"": on_dask}, 3).values()

    # A checkpoint costs less than the noise between two runs, so one run is split into the core's time and the rest.
    profile = cProfile.Profile()
    profile.runcall(two, 10**8, checkpoint=bench.folder / "run.json")
    spent = pstats.Stats(profile).get_stats_profile()
    in_core = sum(entry.tottime for name, entry in spent.func_profiles.items() if "_core.tally" in name)
    rows = [
        ["Two threads' speed against one", three_digits(one.ratio)],
        ["Two Dask workers' time against two threads, on 10⁸ shoes", three_digits(dask.ratio)],
        ["A checkpointed run's time outside the engine, on 10⁸ shoes", f"{1 - in_core / spent.total_tt:.1%}"],
    ]
    show("Scaling", ["`simulate`", "Ratio"], rows)


def error_bars(bench: Bench) -> None:
    for measure in intervals.MEASURES:
        measure()


def main() -> None:
    timed = engines, rules, shuffles, questions, strategies, analyses, odds, multipliers, cython, overheads, scaling
    sections = {section.__name__: section for section in (*timed, error_bars)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; by default, all")
    parser.add_argument("--turns", type=int, default=9, help="how often each program is timed")
    parser.add_argument("--engine", choices=pb.engines(), default=pb.engines()[0])
    parser.add_argument("--chart", type=Path, help="draw the engines' speeds in this file")
    options = parser.parse_args()
    if unknown := set(options.sections) - sections.keys():
        parser.error(f"there is no section {unknown.pop()!r}")
    print(f"puntobanco {pb.__version__}, engine {options.engine}, {platform.machine()}")
    with tempfile.TemporaryDirectory() as name:
        bench = Bench(
            Path(name), Work(rivals.textbook(Path(name)), 30_000), options.turns, options.engine, options.chart
        )
        for section in options.sections or sections:
            sections[section](bench)


if __name__ == "__main__":
    main()
