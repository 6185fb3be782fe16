"""How fast the engines are against the pure-Python reference, and whether they give its integers."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from puntobanco._game.rules import Rules, as_fields, describe
from puntobanco._render.document import Column, DataTable, Document, Facts, Paragraph
from puntobanco._support.text import listed
from puntobanco._support.timing import Program, seconds_in_turns, three_digits, work_lasting

from .result import Result
from .simulate import simulate

CHECKED_SHOES = 200  # more than the widest engine deals at once, and not a whole number of its batches
_SECONDS_A_TIMING = 0.1


class Contestant(NamedTuple):
    """An engine, and the number of threads that it is timed on."""

    engine: str
    threads: int = 1


REFERENCE = Contestant("reference")


class Speeds(NamedTuple):
    """What `measure_speeds` finds."""

    rules: Rules
    seed: int
    shoes_a_second: dict[Contestant, float]
    disagreeing: list[Contestant]  # those whose integers are not the reference's

    def speed_up(self, contestant: Contestant) -> float:
        """How many times as fast as the reference it is."""
        return self.shoes_a_second[contestant] / self.shoes_a_second[REFERENCE]


def measure_speeds(
    contestants: Sequence[Contestant],
    rules: Rules,
    seed: int,
    turns: int,
    rivals: Mapping[str, Program] | None = None,
) -> Speeds:
    """Checks each contestant against the reference, and then times them all in turns.

    Args:
        rivals: Other programs to time in the same turns, by name. They deal other cards, so they are not checked.
    """

    def play(contestant: Contestant, shoes: int) -> Result:
        return simulate(shoes, rules, seed=seed, engine=contestant.engine, threads=contestant.threads, progress=False)

    results = {contestant: play(contestant, CHECKED_SHOES) for contestant in [*contestants, REFERENCE]}
    disagreeing = [contestant for contestant in contestants if results[contestant] != results[REFERENCE]]

    programs: dict[Contestant, Program] = {REFERENCE: partial(play, REFERENCE)}
    programs |= {Contestant(name): program for name, program in (rivals or {}).items()}
    programs |= {contestant: partial(play, contestant) for contestant in contestants}
    works = {contestant: work_lasting(_SECONDS_A_TIMING, program) for contestant, program in programs.items()}
    seconds_a_shoe = seconds_in_turns(works, turns)
    shoes_a_second = {contestant: 1 / seconds for contestant, seconds in seconds_a_shoe.items()}
    return Speeds(rules, seed, shoes_a_second, disagreeing)


_COLUMNS = [
    Column("engine", "Engine", is_label=True),
    Column("threads", "Threads"),
    Column("shoes_per_second", "Shoes a second", three_digits),
    Column("speed_up", "Speed-up", lambda ratio: f"{three_digits(ratio)}×"),
    Column("agrees", None),
]


def speeds_document(speeds: Speeds) -> Document:
    rows = []
    for contestant, shoes_a_second in speeds.shoes_a_second.items():
        agrees = contestant not in speeds.disagreeing
        rows.append([contestant.engine, contestant.threads, shoes_a_second, speeds.speed_up(contestant), agrees])
    caption = [f"Each engine against the pure-Python reference. Rules: {describe(speeds.rules)}."]
    facts = {
        "rules": as_fields(speeds.rules),
        "seed": str(speeds.seed),
        "checked_shoes": CHECKED_SHOES,
        "agree": not speeds.disagreeing,
    }
    return Document([Facts(facts), DataTable(_COLUMNS, rows, caption, key="engines"), _agreement(speeds)])


def _agreement(speeds: Speeds) -> Paragraph:
    shoes = f"{CHECKED_SHOES} shoes of seed {speeds.seed}"
    if not speeds.disagreeing:
        return Paragraph([f"Every engine gave exactly the reference's counts for {shoes}."])
    engines = list(dict.fromkeys(contestant.engine for contestant in speeds.disagreeing))
    lines = [
        f"The counts from {listed(engines)} differ from the reference's for {shoes}.",
        "That is a bug in puntobanco or in this build. Please report it, and use another engine meanwhile.",
    ]
    return Paragraph(lines, style="warning")
