"""Threads, signals, forks and progress, and what the core does with nonsense."""

import _thread
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import puntobanco as pb
from helpers import DRAGON_TAGS
from puntobanco import _core
from puntobanco._betting.native_lineup import (
    NativeBet,
    NativeCounter,
    NativeLineup,
    NativePattern,
    NativeProgression,
    NativeState,
    NativeTerms,
    Watched,
)
from puntobanco._run.drawn import DrawnTable, DrawOdds
from puntobanco._run.engines import Choice, PayTable, Recorded, Shoes, Workers
from puntobanco._run.progress import Meter
from puntobanco._support import machine

# Each would run for hours, so a test of one ends only if it is stopped.
ENDLESS = {
    "simulate": lambda **how: pb.simulate(10**13, **how),
    "reference": lambda **how: pb.simulate(10**13, engine="reference", **how),
    "bets": lambda **how: pb.simulate(10**13, bets=["tiger_pair"], **how),
    "count": lambda **how: pb.count("dragon7", DRAGON_TAGS, 10**12, **how),
    "perfect_play": lambda **how: pb.perfect_play("player_pair", 10**10, **how),
    "streaks": lambda **how: pb.streaks(10**13, **how),
    "backtest": lambda **how: pb.backtest(pb.systems.Flat(), 10**4, bankroll=10**12, coups=10**9, **how),
}


@pytest.mark.parametrize("job", ENDLESS)
def test_ctrl_c_ends_a_run_and_leaves_python_usable(job, monkeypatch):
    """It comes once the run is set up, since an import may swallow it. No callback gives Python a turn."""
    timer = threading.Timer(0.1, _thread.interrupt_main)  # which also shows that the GIL is released
    with monkeypatch.context() as patch:
        patch.setattr(Meter, "counting_from", lambda *_: timer.start())
        with pytest.raises(KeyboardInterrupt):
            ENDLESS[job](threads=2)
    timer.join()
    assert pb.simulate(1000, seed=1).coups == 81849


@pytest.mark.parametrize("job", ENDLESS)
def test_an_error_in_progress_ends_a_run(job):
    with pytest.raises(ZeroDivisionError):
        ENDLESS[job](progress=lambda done, total: 1 / 0)


def test_progress_rises_to_the_total():
    seen = []
    pb.simulate(4 * 10**6, threads=1, progress=lambda *report: seen.append(report))
    assert seen == sorted(seen)
    assert seen[-1] == (4 * 10**6, 4 * 10**6)


def test_a_bar_only_when_asked_or_watched(capsys):
    pb.simulate(1000)
    pb.simulate(1000, progress=False)
    assert capsys.readouterr() == ("", "")
    pb.simulate(1000, progress=True)
    assert "1,000 of 1,000 shoes" in capsys.readouterr().err


def test_calls_from_several_threads():
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda part: pb.simulate(10**5, seed=1, first_shoe=part * 10**5), range(12)))
    assert sum(results) == pb.simulate(12 * 10**5, seed=1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_after_a_fork(script):
    source = """
import os, puntobanco as pb
before = pb.simulate(10**5, seed=1, threads=2)
if os.fork() == 0:
    os._exit(7 if pb.simulate(10**5, seed=1, threads=2) == before else 1)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert script(source) == "7"


def test_python_exits_cleanly_under_a_daemon_threads_run(script):
    source = """
import sys, threading, time, puntobanco as pb
class Slow:
    def __del__(self, sleep=time.sleep): sleep(0.3)
sys.slow = Slow()
started = threading.Event()
threading.Thread(target=pb.simulate, args=[10**13], kwargs={"progress": lambda *_: started.set()}, daemon=True).start()
print(started.wait())
"""
    assert script(source) == "True"


@pytest.mark.parametrize(
    "groups, files, cpus",
    [
        ("0::/a/b", {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"}, 2),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("3:cpu,cpuacct:/docker/x", {"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_a_containers_cpu_quota(tmp_path, groups, files, cpus):
    for name, text in {
        "proc/self/cgroup": groups,
        **{f"sys/fs/cgroup/{name}": text for name, text in files.items()},
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert machine.cpu_quota(str(tmp_path)) == cpus


RULES, WORKERS = pb.Rules(decks=1), Workers(pb.engines()[0], 2)
SHUFFLED = Shoes(RULES, 1, 0, 5)
GIVEN = Shoes(RULES, 1, 0, 1, cards=np.arange(52, dtype=np.uint8)[None])
RECORDED = Shoes(RULES, 1, 0, 2, recorded=Recorded(np.zeros(4, np.uint16), np.array([0, 2, 4])))
TABLE = PayTable(True, 2, *np.zeros((2, 52**2), np.uint32), np.eye(2, dtype=np.uint32))
TERMS = NativeTerms(100, 0, 200, 0, 50, 0, 50, 1000)
RIFFLED = pb.Rules(decks=1, shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle()]))
HANDS = np.array([[0, 1, 255, 2, 3, 255]], np.uint8)
DRAWN = DrawnTable(
    DrawOdds(7, (8,), (1,), (1,)),
    2,
    np.zeros(1600, np.uint8),
    np.full(1600, 3, np.uint8),
    np.array([[0, 1], [1, 1]], np.uint8),
)
POLYNOMIAL = _core.polynomial(10, HANDS, np.ones(1))


def lineup_of(progression, on=0):
    member = NativeProgression(progression, [NativeState(on, 1)], patterns=[NativePattern(2, 1, 1)], line=[1, 2])
    bets = [NativeBet(np.array([1.0, -1.0] * 800)), NativeBet(np.zeros(1600), by_winner=[1, -1, 0])]
    return NativeLineup([member], TERMS, bets, [1.0] * 4, Watched(recent=True))


TEAM = lineup_of("machine")._replace(
    members=[*lineup_of("machine", -1).members, NativeCounter(1, 0, [(0.5, 2)])],
    bets=[
        NativeBet(np.array([1.0, -1.0]), TABLE),
        NativeBet(np.array([1.0, -1.0] * 800), polynomial=POLYNOMIAL, by_expectation=True),
    ],
    watched=Watched(*[True] * 9, counts=[(1, -1) * 6 + (0,)]),
)


SOUND_CALLS = [
    ("rule_fields", RULES),
    ("is_natural", 8),
    ("cards_behind", RULES, 0, 0),
    ("drawn_kinds", DRAWN, 1, 0, np.zeros(1, np.uint64), np.zeros(1, np.uint32), np.zeros(1, np.uint16), HANDS),
    ("first_false_shoe", 1, np.zeros((2, 52), np.uint8)),
    ("one_coup", [0] * 6, False),
    ("exact_ways", [4] * 13),
    ("exact_ways", [4] * 13, [5] * 6),
    ("every_coup", 2),
    ("ways_by_coup", HANDS, [1] * 52, [2**51 - 1] * 6),
    ("ways_by_payout", HANDS, np.array([[1.0, 2.0]]), np.arange(4096, dtype=np.uint16) % 2, [8] * 52, [2**51 - 1] * 6),
    ("ways_by_kind", HANDS, np.zeros(1, np.uint32), 1, [4] * 13),
    ("shuffle", SHUFFLED, WORKERS),
    ("deal", GIVEN, WORKERS),
    ("tally", SHUFFLED, [TABLE], WORKERS),
    ("tally", SHUFFLED, [DRAWN], WORKERS),
    ("count", SHUFFLED, [1, -1] * 6 + [0], np.ones(1600, np.int64), None, WORKERS),
    ("count", GIVEN, [1, -1] * 6 + [0], np.ones(2, np.int64), TABLE, WORKERS),
    ("polynomial", 10, HANDS, np.ones(1)),
    ("expectations", POLYNOMIAL, np.ones((3, 13), np.int64), WORKERS),
    ("perfect_play", SHUFFLED, POLYNOMIAL, 1e6, WORKERS),
    ("streaks", RECORDED, WORKERS),
    ("code_rows", [(1, ["B", "x"]), (2, ["P"]), (3, [])], [(0, {"B": 0}), (1, {"x": 1})], 2, lambda row: [4, 5]),
    ("total_until_exit", np.array([0.5, 0.1, 0.4]), 1, np.ones((4, 2))),
    ("rehearse", RIFFLED, 2, WORKERS),
    (
        "track",
        Shoes(RIFFLED, 1, 0, 3),
        np.array([[0, 0, 0, 1, 0, 999]], np.int32),
        [Choice(np.ones(1600), 0, None)],
        WORKERS,
    ),
    ("trials", SHUFFLED, lineup_of("labouchere"), WORKERS),
    ("trials", RECORDED, lineup_of("oscars_grind", -3), WORKERS),
    ("trials", SHUFFLED, TEAM, WORKERS),
    ("trials_of_each", SHUFFLED, [TEAM, lineup_of("martingale")], WORKERS),
    ("risk", GIVEN, TEAM, True, WORKERS),
]
NONSENSE = [
    -(2**63),
    -(2**31),
    -2,
    -1,
    0,
    1,
    3,
    13,
    255,
    625,
    2**31 - 1,
    2**61,
    2**63 - 1,
    2**64,
    np.nan,
    None,
    "",
    [],
    _core.API,
]


def spoilt(value, data):
    """The value, with one part of it replaced by nonsense."""
    if (hasattr(value, "_asdict") or value is RULES) and data.draw(st.integers(0, 9)):
        fields = dict(vars(value)) if value is RULES else value._asdict()
        name = data.draw(st.sampled_from(list(fields)))
        return SimpleNamespace(**fields | {name: spoilt(fields[name], data)})
    if isinstance(value, list | tuple) and value and data.draw(st.integers(0, 9)):
        at = data.draw(st.integers(0, len(value) - 1))
        return [*value[:at], spoilt(value[at], data), *value[at + 1 :]]
    if isinstance(value, np.ndarray) and data.draw(st.booleans()):
        unaligned = np.frombuffer(bytes(value.nbytes + 1), value.dtype, offset=1).reshape(value.shape)
        return data.draw(
            st.sampled_from([np.full_like(value, 200), value[..., :-1], value[None], value[:0], unaligned])
        )
    return data.draw(st.sampled_from(NONSENSE))


def stop(done):
    raise InterruptedError


@pytest.mark.parametrize("call", SOUND_CALLS, ids=lambda call: call[0])
@settings(max_examples=150)
@given(data=st.data())
def test_nonsense_cannot_crash_the_core(call, data):
    """A crash would end the whole test run. Whatever is raised must be an ordinary error."""
    function, sound = getattr(_core, call[0]), call[1:]
    arguments = [WORKERS._replace(progress=stop) if argument is WORKERS else argument for argument in sound]
    try:
        assert function(*spoilt(arguments, data) or []) is not None
    except (ValueError, TypeError, AttributeError, OverflowError, MemoryError, RuntimeError, InterruptedError):
        assert function(*sound) is not None


def test_the_nonsense_reaches_every_function():
    functions = {name for name in dir(_core) if not name.isupper() and name[0] != "_"}
    assert functions == {"engines", "Failed", "CarriesOver", *(call[0] for call in SOUND_CALLS)}


def test_every_function_runs_on_a_small_stack(script):
    """musl gives a thread 128 KiB."""
    source = f"""
import threading, puntobanco as pb
from puntobanco.systems import Fibonacci, Labouchere
def everything(how):
    pb.simulate(99, bets=["tiger_pair", "perfect_pair"], **how), pb.streaks(99, **how), pb.perfect_play("tie", 9, **how)
    pb.count("tie", {DRAGON_TAGS}, 99, **how), pb.expectation("either_pair", [[4] * 13], **how)
    pb.play(pb.shuffle(99, pb.Rules(decks=12), **how), pb.Rules(decks=12)), pb.deal(99, **how), pb.exact(removed="5")
    for system in Fibonacci(), Labouchere():
        pb.backtest(system, 99, bankroll=99, coups=99, **how), system.replay("BPT", 99)
    print(how["engine"])
everything({{"engine": "auto"}})  # Python's own imports need more
threading.stack_size(64 * 1024)
for engine in pb.engines():
    thread = threading.Thread(target=everything, args=[{{"engine": engine}}])
    thread.start()
    thread.join()
"""
    assert script(source).split() == ["auto", *pb.engines()]
