"""How fast `compare` is, how often its `luck` takes luck for an edge, and how often it finds a real one.

All three parts take about twenty minutes. Name some, as in `python benchmarks/compare.py speed`.
"""

import argparse
import itertools
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np

import puntobanco as pb
from puntobanco._support.timing import three_digits
from puntobanco.systems import Flat, Martingale, System
from timing import duration, show

VARIANTS = 200
TRIALS = 10**4
COUPS = 400
PLANTED = "BPPB"
PLANTED_EDGE = 0.15


def every_pattern(longest: int) -> Iterator[dict[str, str]]:
    """Each pattern, with each side to bet on after it."""
    for length in range(1, longest + 1):
        for letters in itertools.product("BP", repeat=length):
            for side in "player", "banker":
                yield {"".join(letters): side}


def fair_records(shoes: int, seed: int) -> list[str]:
    coups = pb.deal(shoes, seed=seed)
    letters = np.array(list("PBT"))[coups.winner]
    return ["".join(shoe) for shoe in np.split(letters, np.flatnonzero(coups.coup == 0)[1:])]


# Speed and memory


@pb.systems.strategy(bets=["player"])
def oppose(table: Any, stake: Any, memory: Any, *, run: int = 3, factor: float = 2.0) -> None:
    if table.last == pb.Winner.BANKER and table.streak >= run:
        stake.player = factor


@pb.systems.strategy(bets=["player"], memory={"losses": 0})
def chase(table: Any, stake: Any, memory: Any, *, run: int = 3, factor: float = 2.0) -> None:
    if table.won < 0:
        memory.losses += 1
    if table.won > 0 or memory.losses > 3:
        memory.losses = 0
    if table.last == pb.Winner.BANKER and table.streak >= run:
        stake.player = factor**memory.losses


def peak_memory() -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{peak / 1e6:,.0f} MB"


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def variants_of(strategy: Any, words: str) -> list[str]:
    """The bankroll is so large that every trial plays all its coups. Compiling and importing are left out."""
    variants = [strategy(run=1 + number % 8, factor=1 + number / VARIANTS) for number in range(VARIANTS)]
    pb.compare(variants[:1], 10, bankroll=10**4, coups=COUPS).to_pandas()
    reference = pb.simulate(10**4, seed=1)
    shoes = VARIANTS * TRIALS * COUPS / (reference.coups / reference.shoes)

    before = cpu_seconds(lambda: pb.simulate(10**6, threads=1))
    seconds = cpu_seconds(lambda: pb.compare(variants, TRIALS, bankroll=10**4, coups=COUPS, threads=1).to_pandas())
    after = cpu_seconds(lambda: pb.simulate(10**6, threads=1))
    seconds_a_shoe = (before + after) / 2 / 10**6
    return [
        f"{VARIANTS} variants of {words}, {TRIALS:,} trials of {COUPS} coups, apart from `luck`",
        f"{three_digits(seconds / shoes / seconds_a_shoe)} S for each variant and shoe",
        duration(seconds),
        peak_memory(),
    ]


def every_pattern_up_to_ten() -> list[str]:
    records = fair_records(1000, seed=1)

    def search() -> None:
        systems = [Flat(on) for on in every_pattern(10)]
        str(pb.compare(systems, records=records, bankroll=100, threads=2))

    start = time.perf_counter()
    seconds = cpu_seconds(search)
    return [
        "Every pattern up to ten long, on either side, on 1,000 recorded shoes, with `luck`",
        f"{duration(time.perf_counter() - start)} on two threads",
        duration(seconds),
        peak_memory(),
    ]


def speed(_: int) -> None:
    rows = []
    measures = [
        partial(variants_of, oppose, "a flat bet against a run"),
        partial(variants_of, chase, "a progression against a run"),
        every_pattern_up_to_ten,
    ]
    for measure in measures:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:  # Each has a peak of memory of its own.
            rows.append(process.submit(measure).result())
    show("Speed and memory", ["Work", "Time", "CPU time", "Peak memory"], rows)


# False alarms


def flat_bets_on_records(seed: int) -> pb.Comparison:
    return pb.compare([Flat(on) for on in every_pattern(3)], records=fair_records(100, seed), bankroll=100)


def martingales_on_records(seed: int) -> pb.Comparison:
    """They are ten losses deep, so most shoes win a little and a few lose a thousand."""
    return pb.compare([Martingale(on) for on in every_pattern(3)], records=fair_records(100, seed), bankroll=1023)


def martingales_without_ties(seed: int) -> pb.Comparison:
    records = [shoe.replace("T", "") for shoe in fair_records(100, seed)]
    systems = [Martingale(on, steps=steps) for on in every_pattern(2) for steps in (3, 7)]
    return pb.compare(systems, records=records, bankroll=200)


def martingales_on_simulated_shoes(seed: int) -> pb.Comparison:
    systems = [Martingale(on, factor=factor) for on in ("player", "banker", "follow", "tie") for factor in (2, 3)]
    return pb.compare(systems, 100, bankroll=1000, coups=80, seed=seed)


SEARCHES = {
    "28 flat pattern bets, on 100 recorded shoes": flat_bets_on_records,
    "28 deep Martingales, on 100 recorded shoes": martingales_on_records,
    "24 capped Martingales, on 100 recorded shoes with no ties": martingales_without_ties,
    "8 Martingales, on 100 simulated trials": martingales_on_simulated_shoes,
}


def false_alarms(runs: int) -> None:
    rows = []
    for name, search in SEARCHES.items():
        lucks = np.array([search(seed).luck for seed in range(runs)])
        rows.append([name, *(f"{np.mean(lucks < level):.1%}" for level in (0.01, 0.05, 0.5))])
    show(f"Luck on fair shoes, in {runs} searches", ["Search", "Under 0.01", "Under 0.05", "Under 0.5"], rows)


# A real edge


def planted_records(shoes: int, seed: int) -> list[str]:
    """Fair shoes, except that a bet on the player after the pattern has the edge. Ties stay where they were."""
    generator = np.random.default_rng(seed)
    decided = 1 - float(pb.exact().probability("tie"))
    player_wins = (1 + PLANTED_EDGE / decided) / 2
    records = []
    for fair in fair_records(shoes, seed):
        results = ""
        for result in fair:
            if result != "T" and results.replace("T", "").endswith(PLANTED):
                results += "P" if generator.random() < player_wins else "B"
            else:
                results += result
        records.append(results)
    return records


def is_planted(system: System) -> bool:
    """A shorter pattern that the planted one ends with makes all the same winning bets."""
    [(pattern, side)] = system.on.items()
    return side == "player" and PLANTED.endswith(pattern)


def power(runs: int) -> None:
    runs = max(runs // 20, 1)
    systems = [Flat(on) for on in every_pattern(6)]
    outcomes = []
    for seed in range(runs):
        found = pb.compare(systems, records=planted_records(300, seed), bankroll=100)
        outcomes.append([found.luck < 0.05, found.best == Flat({PLANTED: "player"}), is_planted(found.best)])
    row = [f"Every pattern up to six long: {len(systems)} systems", *(f"{x:.0%}" for x in np.mean(outcomes, axis=0))]
    header = ["Search", "Luck under 0.05", "The best is that pattern", "Or its ending"]
    show(f"A pattern four long, planted with an edge of 15% in 300 shoes, in {runs} searches", header, [row])


PARTS = {"speed": speed, "false_alarms": false_alarms, "power": power}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--runs", type=int, default=400)
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.runs)


if __name__ == "__main__":
    main()
