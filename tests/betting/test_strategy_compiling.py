"""Compiled code gives Python's trials."""

import gc
import random
import types
import weakref

import numba
import numpy as np
import pytest

import puntobanco as pb
from puntobanco._betting.jit import numpy_loops
from puntobanco.systems import strategy
from strategy_helpers import BANKER, CHASE, TIE, function_of, is_compiled, strategy_from

LIMITS = types.ModuleType("limits")


def test_numpy_and_helpers_mean_the_same_compiled(monkeypatch):
    monkeypatch.setattr(LIMITS, "size", lambda run: run + 1, raising=False)

    @strategy(["player"], memory={"line": [1, 2]})
    def votes(table, stake, memory):
        past = table.results
        if len(past) >= 3 and (past[-1] == BANKER) + (past[-2] == BANKER) + (past.sum() > 9) >= 2:
            stake.player = np.sum(past[-9:] == pb.Winner.BANKER) + (table.last is BANKER) + TIE.value
        squares, at = [entry**2 for entry in memory.line], 0
        while at < 2:
            side = squares[at] if table.won > 0 else 0
            stake.player, at = stake.player + side, at + 1
        for entry in memory.line:
            stake.player += (entry > 0) + (entry > 0) + LIMITS.size(table.streak) + (1 << entry)

    runs = [pb.backtest(votes, 2, bankroll=9999, coups=99, seed=1, engine=engine) for engine in ("auto", "reference")]
    assert runs[0] == runs[1]
    assert is_compiled(votes)


def trials_of(system):
    """Far more coups than the start of a run that is checked anyway."""
    trials = pb.backtest(system, 10, bankroll=10**6 + 0.5, coups=150, seed=1)
    return trials.final.tolist(), trials.staked.tolist()


ORDINARY = [
    "1024 >> table.played",
    "round(table.bankroll * 0.01, 2) + round(table.played * 0.005, 2) + round(table.played * 2.5, -1)",
    "round(table.played, -1) + round(table.played / 2) + math.ceil(table.true_count.count)",
    "int(1000 * 1.2**table.streak) + factor**-table.coup + 1.01 ** (3 * table.played) + table.bankroll**0.5",
    "run**table.streak + table.running_count.count**3 + (-1) ** table.played + (1 << table.coup % 60)",
    "table.bankroll % 0.3 + table.won // -0.1 + table.running_count.count // 7 + table.played % -run",
    "max(1, table.won, table.streak) + min(table.bankroll, 5) - (table.won > 0) * (table.streak > 1)",
    "math.log(table.bankroll) + math.tanh(table.won) + math.sqrt(table.played)",
    "(1, 3, 2, 6)[table.streak % 4] + table.unseen[table.last] + (table.last in (PLAYER, BANKER))",
    "(table.unseen / 7).sum() * 2**46 % 64 + np.mean(table.unseen * 0.1) * 2**50 % 64",
    "sum([winner == BANKER for winner in table.results[-5:]]) + len(table.results[table.results != TIE])",
    # The numbers are too big for the shortcuts that vectors take.
    "memory.n = (memory.n * 2654435761 + table.last + 1) % (2**31 + 11)\nstake.player = memory.n / 2**31",
    "memory.h[0] = table.last\nmemory.h[1:] += memory.h[:-1]\nmemory.h[:] %= 97\nstake.player = memory.h[4]",
    "side = pick(table)\nif side == BANKER:\n    stake.banker = fibonacci(table.streak)",
    "((memory.h + 1) * bump(memory.h)).sum()",
    "stake.player = (memory.f / memory.x > 0).sum()\nmemory.x = -0.0 if table.coup % 2 else 1.0",
    'table.ends_with("B" * run) + 2 * table.ends_with("PB" * (1 + table.streak % 3))',
    # The last bits of these are staked.
    "np.exp(table.played / 97) * 2**50 % 64 + np.log(table.bankroll) * 2**48 % 64 + np.tanh(table.coup) * 2**52 % 64",
    "np.exp(memory.f * table.played / 301)[table.coup % 11] * 2**50 % 64 + np.log1p(table.unseen)[3] * 2**50 % 64",
    "np.dot(table.results * 0.37, table.results - 0.1) * 2**46 % 64 + memory.f @ (memory.f / table.bankroll) * 2e19",
    "int(SMALL[table.last]) * 2 + SMALL[table.coup % 3] * 1.5 + (SMALL[table.last] > 99) + (table.unseen * TAGS).sum()",
    "for rank in range(13):\n    memory.n += TAGS[rank] * table.unseen[rank]\nstake.player = memory.n % 99",
]
HELPERS = """
def pick(table):
    return table.last if table.streak > 1 else None
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
def bump(array):
    array[0] += 1
    return 2
SMALL = np.array([200, 100, 7], np.uint8)
TAGS = np.arange(-6, 7, dtype=np.int32)
"""


@pytest.mark.slow
@pytest.mark.parametrize("body", ORDINARY)
@pytest.mark.filterwarnings("ignore:divide by zero")
def test_ordinary_functions_are_compiled_and_agree(body, capfd):
    system = strategy_from(body, HELPERS)
    assert is_compiled(system)
    assert trials_of(system) == trials_of(strategy_from(body, HELPERS, compiled=False))
    assert not capfd.readouterr().err  # where LLVM would remark on a loop that it cannot vectorise


@pytest.mark.parametrize(
    "body, about",
    [
        ("(np.sqrt(table.played) > 3) + (np.sqrt(table.coup) > 3)", "NumPy scalars"),
        ("round(np.sqrt(table.played), 2)", "NumPy scalars"),
        ("(SMALL * 2)[table.last] / 1", "uint8"),
        ("float(np.sqrt(SMALL[table.last]))", "uint8"),
        ("int(fibonacci(SMALL[2]))", "uint8"),
        ("(2 if table.streak > 5 else table.coup > 3) + (np.sqrt(table.coup) > 3)", "NumPy scalars"),
        ("np.arctan(table.streak)", r"arctan\(int\)"),
        ("np.exp(memory.f[::-1])[0]", r"exp\(array of float\)"),
        ("try:\n    stake.player = 2**table.played % 7\nexcept Exception:\n    stake.player = 0", "try"),
    ],
)
def test_what_is_not_known_to_agree_is_played_in_python(body, about):
    system = strategy_from(body, HELPERS)
    assert trials_of(system) == trials_of(strategy_from(body, HELPERS, compiled=False))
    with pytest.warns(UserWarning, match=f"runs uncompiled.*{about}.*\n.*line"):
        pb.backtest(system, 1, bankroll=1, target=1.5, coups=10**6, seed=1)


@pytest.mark.parametrize("body", ["int(SMALL[table.last] * 2)", "int(SMALL[table.last] - 101)"])
@pytest.mark.filterwarnings("ignore:overflow encountered")
@pytest.mark.skipif(np.__version__.startswith("1."), reason="NumPy 1 widens a small int beside Python's")
def test_a_small_int_that_would_wrap_round_ends_the_run(body):
    with pytest.raises(RuntimeError, match="cannot wrap round.*int64"):
        trials_of(strategy_from(body, HELPERS))


def test_numpys_own_loops_are_called_to_the_last_bit():
    @numba.njit
    def apply(address, row):
        return numpy_loops.of_a_row(address, row), [numpy_loops.of_a_number(address, number) for number in row]

    numbers = np.random.default_rng(1).lognormal(0, 1.5, 2000)
    for ufunc in np.exp, np.expm1, np.log, np.log2, np.log10, np.log1p, np.sin, np.cos, np.tanh:
        together, singly = apply(numpy_loops.address_of_loop(ufunc), numbers)
        assert together.tolist() == ufunc(numbers).tolist()
        assert singly == [ufunc(number) for number in numbers.tolist()]

    dot = numba.njit(lambda address, left, right: numpy_loops.dot(address, left, right))
    for length in range(200):
        left, right = numbers[length : 2 * length], numbers[1000 : 1000 + length] - 2
        assert dot(numpy_loops.address_of_loop(np.matmul), left, right) == np.dot(left, right) == left @ right


def test_a_large_global_array_lives_as_long_as_the_code_that_reads_it():
    """Numba refers to such an array by its address, and a later run reuses the machine code."""
    system = strategy_from("LARGE[table.played * 1000]", "LARGE = np.arange(300_000) % 7 + 1")
    function = function_of(system)
    assert function.compile(coups=0)
    array = weakref.ref(function._snapshot.__globals__["LARGE"])
    del function
    for _ in range(200):  # Numba itself keeps its latest functions alive.
        numba.njit(lambda: None)
    gc.collect()
    assert array() is not None
    assert trials_of(system)[1] == [sum(coup * 1000 % 7 + 1 for coup in range(150))] * 10


def test_an_error_in_math_is_not_passed_over():
    with pytest.raises(ValueError, match="domain|positive") as failure:
        pb.backtest(strategy_from("stake.player = math.log(1000 - table.played) > 0"), 1, bankroll=999, coups=2000)
    assert "in coup 1000 of trial 0" in failure.value.__notes__[0]


def test_straight_code_is_vectorised():
    for system in CHASE, strategy_from("factor**table.streak + table.played // run + int(table.won * 1.5)"):
        code = function_of(system)._machine_code.library.get_llvm_str()
        assert "vector.body" in code
        assert "scatter" not in code


class Generator:
    """Writes random functions of arithmetic, `if`, loops and memory."""

    INTS = ("table.played", "table.streak", "table.last", "table.running_count.count", "memory.n", "run", "2", "-7")
    FLOATS = ("table.won", "table.bankroll", "table.true_count.count", "memory.x", "factor", "0.1", "-2.5")

    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, templates, depth):
        """In a template, I, F and C stand for an int, a float and a condition."""
        parts = {"I": self.whole, "F": self.real, "C": self.condition}
        return "".join(
            parts[letter](depth - 1) if letter in parts else letter for letter in self.random.choice(templates)
        )

    def whole(self, depth):
        if depth <= 0:
            return self.random.choice(self.INTS)
        templates = ["(I + I)", "(I - C)", "(I * I)", "(I // (I or 3))", "(I % (I or -5))", "(I >> abs(I))"]
        templates += ["(I << I % 9)", "(I) ** (I % 4)", "3 ** (I % 9)", "(I & I ^ ~I)", "min(I, I)", "(I if C else -I)"]
        templates += ["int(F)", "round(F)", "math.floor(F)", "round(I, -1)", "(5, 1, 8)[I % 3]"]
        return self.fill(templates, depth)

    def real(self, depth):
        if depth <= 0:
            return self.random.choice(self.FLOATS)
        templates = ["(F + I)", "(F - F)", "(F * F)", "(I / (I or 7))", "(F / (F or 0.3))", "(F // (F or 0.7))"]
        templates += ["(F % (F or -0.7))", "1.01 ** (I % 300)", "abs(F) ** 0.3", "round(F, 2)", "max(F, I)"]
        templates += ["(F if C else I)", "math.sqrt(abs(F))", "math.log(1 + abs(F))"]
        return self.fill(templates, depth)

    def condition(self, depth):
        if depth <= 0:
            return self.random.choice(("memory.flag", "table.previous.natural", 'table.ends_with("BP")'))
        return self.fill(
            ["(I < F)", "(I == I)", "(F >= F)", "(C and C)", "(not C)", "(I in (1, 2))", "(C != C)"], depth
        )

    def statement(self):
        templates = ["memory.n = I % 1000", "memory.x = F % 100", "memory.flag = C", "stake.player += abs(F) % 10"]
        return self.fill([*templates, "stake.banker += I % 10"], 4)

    def body(self):
        lines = ["stake.player = 0"]
        for _ in range(3):
            lines += [self.statement(), f"if {self.condition(2)}:", f"    {self.statement()}"]
        if self.random.random() < 0.3:
            lines += [f"for _ in range({self.whole(1)} % 3):", f"    {self.statement()}"]
        return "\n".join([*lines, "stake.player += memory.x % 1 + memory.flag", "stake.banker += memory.n"])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_generated_functions_agree(seed, capfd):
    body = Generator(seed).body()
    system = strategy_from(body)
    assert is_compiled(system)
    assert trials_of(system) == trials_of(strategy_from(body, compiled=False)), body
    assert not capfd.readouterr().err
