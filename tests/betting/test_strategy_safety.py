"""No strategy crashes the process or outlives a signal, whatever state Numba is in."""

import signal
import subprocess
import sys
import time

import pytest

import puntobanco as pb
from strategy_helpers import is_compiled, strategy_from

needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")


@needs_signals
def test_ctrl_c_works_between_coups():
    """A shoe of this strategy takes minutes."""
    source = """
import math, puntobanco as pb
@pb.systems.strategy(["player"], memory={"sum": 0.0})
def slow(table, stake, memory):
    for i in range(20_000_000 * (table.played > 0)):
        memory.sum += math.sin(i)
pb.backtest(slow, 1, bankroll=9, coups=1)
print(flush=True)
pb.backtest(slow, bankroll=9, coups=1000, threads=2)
"""
    with subprocess.Popen([sys.executable, "-c", source], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(0.3)
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=120)[1]


ENDLESS = """
import os, signal, threading, puntobanco as pb

def fibonacci(n):
    return n if n < 2 else (fibonacci(n - 1) + fibonacci(n - 2)) % 1000

@pb.systems.strategy(["player"])
def endless(table, stake, memory, *, way=0):
    if table.played < 1000:  # by then, the start of the run has been checked in Python
        return
    while way == 1:
        pass
    for i in range(10**18 * (way == 2)):
        stake.player = i % 3
    stake.player = fibonacci(300 * (way == 3))

def stop(*_):
    raise SystemExit

signal.signal(signal.SIGTERM, stop)
pb.backtest(endless, 1, bankroll=9, coups=1)
for way, number, threads in (1, signal.SIGINT, 1), (1, signal.SIGTERM, 2), (2, signal.SIGINT, 2), (3, signal.SIGINT, 1):
    try:
        threading.Timer(0.3, os.kill, (os.getpid(), number)).start()
        pb.backtest(endless(way=way), 1000, bankroll=9, coups=2000, threads=threads)
    except (KeyboardInterrupt, SystemExit) as ended:
        print(type(ended).__name__)
"""


@pytest.mark.slow
@needs_signals
def test_signals_end_a_strategy_that_never_returns(script):
    assert script(ENDLESS).split() == ["KeyboardInterrupt", "SystemExit", "KeyboardInterrupt", "KeyboardInterrupt"]


def test_ctrl_c_is_held_until_compiling_ends():
    from numba.core import event

    class Interrupting(event.Listener):
        def on_start(self, _):
            signal.raise_signal(signal.SIGINT)

        def on_end(self, _):
            pass

    system = strategy_from("stake.player = 314")
    with event.install_listener("numba:llvm_lock", Interrupting()), pytest.raises(KeyboardInterrupt):
        pb.backtest(system, 1, bankroll=999, coups=1)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with event.install_recorder("numba:compile") as compilations:
        assert pb.backtest(system, 1, bankroll=999, coups=1).staked[0] == 314
    assert not compilations.buffer


def test_endless_recursion_is_an_error():
    outside = "def deeper(n): return 0 if n < 1000 else deeper(n + 1) + 1"
    with pytest.raises(RecursionError) as failure:
        pb.backtest(strategy_from("deeper(table.played)", outside), 1, bankroll=9, coups=2000)
    assert "in coup 1000 of trial 0" in failure.value.__notes__[0]


@pytest.mark.parametrize(
    "statement",
    [
        "memory.h[far] = 1",
        "memory.g[0, -far] = 1",
        "stake.player = memory.h[np.array([0, far])].sum()",
        "stake.player = memory.h[np.ones(5 + far, np.bool_)].sum()",
        "line = [1, 2]; line[far] = 1",
    ],
)
def test_indexes_are_checked_whatever_numba_is_told(statement, monkeypatch):
    import numba

    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 0)
    system = strategy_from(f"stake.player = 0\nfar = 10**6 * (table.played == 1000)\n{statement}")
    assert is_compiled(system)
    with pytest.raises(IndexError):
        pb.backtest(system, 1, bankroll=10**6, coups=2000)


WITHOUT_NUMBA = """
import warnings, puntobanco as pb

@pb.systems.strategy(["player"])
def flat(table, stake, memory):
    stake.player = 1

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print(pb.backtest(flat, 1, bankroll=1, coups=10**6, seed=1).final[0], *(each.message for each in caught))
"""


def test_it_runs_uncompiled_if_numba_is_turned_off_or_broken(script, tmp_path):
    turned_off = script('import os; os.environ["NUMBA_DISABLE_JIT"] = "1"' + WITHOUT_NUMBA)
    assert turned_off.startswith("0.0 ")
    assert "NUMBA_DISABLE_JIT" in turned_off
    (tmp_path / "numba.py").write_text('raise ImportError("Numba needs another NumPy")')
    broken = script(f"import sys; sys.path.insert(0, {str(tmp_path)!r})" + WITHOUT_NUMBA)
    assert broken.startswith("0.0 ")
    assert "Numba needs another NumPy" in broken
