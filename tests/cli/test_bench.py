"""The command `bench`. Its clock is an imitation here, so no test depends on this machine's speed."""

import json
from types import SimpleNamespace

import pytest

import puntobanco as pb
from helpers import DATA, ROOT, as_json, fields
from puntobanco._run import options
from puntobanco._studies.simulation import speed
from puntobanco._support import timing

SECONDS_A_SHOE = {"reference": 0.02, "scalar": 0.001}  # and 0.0001 for every other engine, on each thread


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Only simulating makes time pass, and the machine has two CPUs."""
    clock = SimpleNamespace(now=0.0, slowdown=1)

    def simulate(shoes, rules, *, engine, threads, **keywords):
        clock.now += clock.slowdown * shoes * SECONDS_A_SHOE.get(engine, 0.0001) / threads
        return pb.simulate(shoes, rules, engine=engine, threads=threads, **keywords)

    monkeypatch.setattr(speed, "simulate", simulate)
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    monkeypatch.setattr(options, "usable_cpus", lambda: 2)
    return clock


def test_every_engine_is_timed_and_the_best_on_every_thread_too(command):
    printed = as_json(command("bench", "--decks", 1, "--json"))
    timed = [(row["engine"], row["threads"]) for row in printed["engines"]]
    assert timed == [("reference", 1), *((engine, 1) for engine in pb.engines()[::-1]), (pb.engines()[0], 2)]
    for row in printed["engines"]:
        shoes_a_second = row["threads"] / SECONDS_A_SHOE.get(row["engine"], 0.0001)
        assert row["shoes_per_second"] == pytest.approx(shoes_a_second)
        assert row["speed_up"] == pytest.approx(shoes_a_second / 50)
        assert row["agrees"]
    assert printed["agree"]
    assert printed["rules"]["decks"] == 1


def test_the_printed_form(command):
    printed = command("bench", "--decks", 1, "--engine", "scalar", "--seed", 7).stdout
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert "reference 1 50 1×" in lines
    assert "scalar 1 1,000 20×" in lines
    assert lines[-1] == "Every engine gave exactly the reference's counts for 200 shoes of seed 7."


def test_an_option_that_is_ignored_is_not_in_the_rules(command):
    done = command("bench", "--decks", 1, "--engine", "scalar", "--tie-pays", 9)
    assert "--tie-pays is ignored" in done.stderr
    assert "tie_pays" not in done.stdout


def test_an_engine_that_deals_other_cards_is_named_and_fails_the_command(command, monkeypatch):
    honest = speed.simulate

    def faulty(shoes, rules, *, engine, seed, **keywords):
        result = honest(shoes, rules, engine=engine, seed=seed, **keywords)
        if engine == "scalar":
            result._totals = pb.simulate(shoes, rules, seed=seed + 1)._totals
        return result

    monkeypatch.setattr(speed, "simulate", faulty)
    assert "The counts from scalar differ" in command("bench", "--decks", 1, "--seed", 1, status=1).stdout
    printed = as_json(command("bench", "--decks", 1, "--seed", 1, "--json", status=1))
    assert not printed["agree"]
    assert {row["engine"] for row in printed["engines"] if not row["agrees"]} == {"scalar"}


def test_a_slow_spell_falls_on_every_program_and_is_outvoted(clock):
    slowdowns = iter([1, 1, 9, 9, 1, 1])

    def taking(seconds):
        def program(size):
            clock.now += next(slowdowns) * seconds * size

        return timing.Work(program, 10)

    assert timing.seconds_in_turns({"a": taking(2), "b": taking(3)}, turns=3) == {"a": 2, "b": 3}


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("--turns 0", "turns"),
        ("--engine avx9", "'avx9'"),
        ("--seed -1", "seed"),
        ("--engine reference", "no other engine"),
    ],
)
def test_bad_options_are_refused(command, arguments, cause):
    assert cause in command("bench", *arguments.split(), status=2).stderr


def test_json_stored_by_format_version_1(command):
    """Fields may be added. Which other rows there are depends on the CPU."""
    stored = json.loads((DATA / "bench_command_v1.json").read_text("utf-8"))
    printed = as_json(command("bench", "--decks", 1, "--engine", "scalar", "--seed", 1, "--json"))
    assert {path: fields(printed)[path] for path in fields(stored)} == pytest.approx(fields(stored))
    page = (ROOT / "docs" / "formats.md").read_text("utf-8")
    assert [name for name in [*printed, *printed["engines"][0]] if f"`{name}`" not in page] == []
