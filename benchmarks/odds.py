"""The section `odds`: exact odds given cards, rebates, winnings and ruin, and the long sums for bets on suits."""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import puntobanco as pb
from puntobanco._odds.catalogue import CATALOGUE
from puntobanco._support.timing import Work, seconds_each, three_digits
from timing import against, duration, show


def one_suit(suits: np.ndarray) -> np.ndarray:
    return (suits == suits[:, :1]).all(axis=1)


def same_cards(c: Any) -> np.ndarray:
    return (c.player_cards == c.banker_cards).all(axis=1)


EIGHTS = {
    "both suited": (
        lambda c: (c.player_total == 8) & (c.banker_total == 8) & one_suit(c.player_suits) & one_suit(c.banker_suits),
        200,
    ),
    "suited": (lambda c: (c.player_total == 8) & one_suit(c.player_suits), 25),
    "tie": (lambda c: (c.player_total == 8) & (c.banker_total == 8), 15),
    "loses": (lambda c: (c.player_total == 8) & (c.banker_total == 9), 8),
    "wins": (lambda c: c.player_total == 8, 4),
}
SUMS = {
    'A `"suited"` bet on totals and six suits': (EIGHTS, "suited"),
    'A `"suited"` bet on six ranks and suits': ({"twins": (same_cards, 1000)}, "suited"),
    'A `"cards"` bet on the player\'s suits': ({"hearts": (lambda c: (c.player_suits == 2).all(axis=1), 99)}, "cards"),
    'A `"cards"` bet on all six cards': ({"twins": (same_cards, 1000)}, "cards"),
}


def peak_megabytes() -> float:
    """Of this process, where Linux tells it, and otherwise 0."""
    status = Path("/proc/self/status")
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6 if status.exists() else 0


def summed(name: str) -> tuple[float, str]:
    """The seconds, and the peak memory."""
    start = time.perf_counter()
    pb.exact(removed="5h 5s Kd").house_edge(pb.Bet.from_events(name, *SUMS[name]))
    seconds, peak = time.perf_counter() - start, peak_megabytes()
    return seconds, f"{peak:.0f} MB" if peak else ""


def a_million_coups(question: str, bet: str) -> tuple[float, float]:
    """The CPU seconds, with all that is imported on first use, and the peak megabytes."""
    start = time.process_time()
    if question == "winnings":
        str(pb.winnings(bet, 10**6))  # nine quantiles, and the chance of being ahead
    else:
        pb.ruin(bet, 10_000, 10**6)
    return time.process_time() - start, peak_megabytes()


def over_the_catalogue() -> None:
    """Each bet from cold, in a process of its own."""
    rows = []
    for question in "winnings", "ruin":
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as processes:
            found = {bet: processes.submit(a_million_coups, question, bet).result() for bet in CATALOGUE}
        slowest = max(found, key=found.__getitem__)
        seconds, megabytes = zip(*found.values(), strict=True)
        times = duration(float(np.median(seconds))), f"{duration(max(seconds))}, {slowest}"
        rows.append([f"`{question}`", *times, f"{max(megabytes):.0f} MB"])
    show("10⁶ coups of each catalogue bet", ["Work", "Median CPU time", "Maximum", "Peak memory"], rows)


def odds(bench: Any) -> None:
    def often(call: Callable[[], object], times: int) -> Work:
        return Work(lambda size: [call() for _ in range(size)], times)

    works = {
        "`exact` given three cards, and one edge": often(lambda: pb.exact(given="K 2 5").house_edge("banker"), 500),
        "`exact` given only the fifth card, and one edge": often(
            lambda: pb.exact(given=[None] * 4 + ["6 7 8 9"]).house_edge("banker"), 500
        ),
        "`exact` given a condition, and one edge": often(
            lambda: pb.exact(given=lambda c: c.player_opening == 5).house_edge("banker"), 1
        ),
        "`known_cards`, four cards in two groups": often(lambda: pb.known_cards([1, 2, 3, 4], ["6 7 8 9"]), 20),
        "`rebate` of 20% on the banker": often(lambda: pb.rebate("banker", 0.2), 20),
        "`rebate` of 90%, after 1,000 coups": often(lambda: pb.rebate("banker", 0.9, least_coups=1000), 1),
    }
    timings = against(bench.textbook, works, bench.turns)
    rows = [[name, duration(seconds), three_digits(ratio), ""] for name, (seconds, ratio) in timings.items()]
    for name in SUMS:  # once each, from cold, in a process of its own
        before = seconds_each(bench.textbook)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            seconds, memory = process.submit(summed, name).result()
        rows.append(
            [name, duration(seconds), three_digits(2 * seconds / (before + seconds_each(bench.textbook))), memory]
        )
    show("Exact odds", ["Work", "Time", "T", "Peak memory"], rows)
    over_the_catalogue()
