"""A strategy's parameters, when its machine code is reused, and how it travels."""

import pickle
import types

import numpy as np
import pytest

import puntobanco as pb
from puntobanco.systems import strategy
from strategy_helpers import BANKER, CHASE, PLAYER, both_ways, function_of


@strategy(["player"], memory={"losses": 0})
def climb(table, stake, memory, *, run=3, factor=2.0, follows=False, note="not a parameter"):
    if table.won:
        memory.losses = min(memory.losses + 1, 5) if table.won < 0 else 0
    if table.streak >= run and table.last == (PLAYER if follows else BANKER):
        stake.player = factor**memory.losses


TERMS = {"bankroll": 500, "coups": 90, "seed": 1}


def test_parameters_name_the_system_and_change_its_bets():
    other = climb(factor=1.5)(run=np.int64(2))
    assert (climb.__name__, other.__name__) == ("climb", "climb(run=2, factor=1.5)")
    assert other.replay("BBBBBP", 10).stakes.tolist() == [0, 0, 1, 1.5, 2.25, 3.37]
    assert climb.replay("BBBBBP", 10).stakes.tolist() == [0, 0, 0, 1, 2, 4]


def test_parameters_share_machine_code_and_agree_with_python():
    systems = [climb, climb(run=1), climb(run=2, factor=3), climb(factor=1.1, follows=True)]
    assert len({function_of(system).address for system in systems}) == 1
    runs = [pb.backtest(system, 20, **TERMS) for system in [*systems, climb(run=1.5)]]
    assert runs == [pb.backtest(system, 20, engine="reference", **TERMS) for system in [*systems, climb(run=1.5)]]
    assert len({run.staked.sum() for run in runs}) == 5


def test_parameters_are_part_of_a_studys_identity():
    first = pb.backtest(climb(run=2), 5, **TERMS)
    sent = pickle.loads(pickle.dumps(climb(run=2)))
    assert first + pb.backtest(sent, 5, first_shoe=5, **TERMS) == pb.backtest(climb(run=2), 10, **TERMS)
    with pytest.raises(ValueError, match="system"):
        first + pb.backtest(climb(run=1), 5, first_shoe=5, **TERMS)
    assert function_of(climb(run=2)).identity != function_of(climb(run=1)).identity
    assert function_of(climb(run=3, factor=2)).identity == function_of(climb).identity


def test_bad_parameters():
    for given, words in [
        ({"rnu": 4}, "no parameter 'rnu'. It has run, factor, follows"),
        ({"note": 4}, "no parameter 'note'"),
        ({"run": "4"}, "run must be an int, a float or a bool"),
        ({"run": 2**63}, "64 bits"),
    ]:
        with pytest.raises(pb.Error, match=words):
            climb(**given)
    with pytest.raises(TypeError, match="only sets its parameters"):
        climb(4)


def test_a_parameter_needs_no_default():
    @strategy(["player"])
    def flat(table, stake, memory, extra=1, *, unit):
        stake.player = unit + extra

    assert pb.backtest(flat(unit=4), 1, bankroll=99, coups=2).staked[0] == 10
    with pytest.raises(TypeError, match=r"'unit' of flat has no value.*flat\(unit=1\)"):
        pb.backtest(flat, 1, bankroll=99, coups=2)


@both_ways
def test_keyword_only_defaults_are_kept(compiled):
    def size(streak, *, step=2):
        return streak * step

    def keyed(table, stake, memory, *, unit=3):
        stake.player = unit + size(1)

    system = strategy(["player"], compiled=compiled)(keyed)
    assert pb.backtest(system, 1, bankroll=99, coups=2, seed=1).staked[0] == 10
    keyed.__kwdefaults__["unit"] = 4
    assert pb.backtest(system, 1, bankroll=99, coups=2, seed=1).staked[0] == 12


LIMITS = types.ModuleType("limits")
LIMITS.most = 5
UNIT = np.array([1])


def unit():
    return min(UNIT[0], LIMITS.most)


def test_changed_globals_are_not_frozen(monkeypatch):
    @strategy(["player"])
    def flat(table, stake, memory):
        stake.player = unit()

    def staked():
        return pb.backtest(flat, 1, bankroll=99, coups=1).staked[0]

    monkeypatch.setitem(globals(), "UNIT", np.array([1]))
    assert staked() == 1
    UNIT[0] = 7
    assert staked() == 5
    monkeypatch.setattr(LIMITS, "most", 6)
    assert staked() == 6


def test_a_redefined_ufunc_is_not_stale():
    import numba

    for times in 1, 5:
        scale = numba.vectorize(eval(f"lambda n: n * {times}"))

        @strategy(["player"])
        def scaled(table, stake, memory):
            stake.player = scale(1.0)  # noqa: B023

        assert pb.backtest(scaled, 1, bankroll=9, coups=1).staked[0] == times


def test_strategies_from_one_factory_keep_their_own_machine_code():
    def staked(first, second, third):
        @strategy(["player"])
        def summed(table, stake, memory):
            stake.player = first() + second() + third()

        return pb.backtest(summed, 1, bankroll=10**4, coups=100, seed=1).staked[0]

    one, five = (lambda: 1), (lambda: 5)
    assert (staked(one, five, one), staked(one, five, five)) == (700, 1100)


def test_machine_code_is_shared_only_by_what_is_known_to_be_the_same():
    @strategy(["player"])
    def draws(table, stake, memory):
        stake.player = np.random.random()  # noqa: NPY002  # Numba has no other kind

    assert function_of(CHASE).address == function_of(CHASE).address
    run, another = function_of(draws), function_of(draws)
    assert run.address == pickle.loads(pickle.dumps(run)).address != another.address
    assert 450 < pb.backtest(draws, 10, bankroll=999, coups=100).staked.sum() < 550


DEFINED_HERE = """
import puntobanco as pb
RUN = 3
def long(table, less): return table.streak >= RUN - less
@pb.systems.strategy({"own": pb.Bet("own", lambda c: 1 - 2 * (c.winner != 0))})
def oppose(table, stake, memory, *, less=0):
    if long(table, less): stake.own = 1
def run(trials=500, **how): return pb.backtest(oppose(less=1), trials, bankroll=20, coups=80, seed=1, **how)
"""


@pytest.mark.slow
def test_a_strategy_from_a_notebook_runs_on_processes_and_on_dask(script):
    """As in a notebook, it has no file that a worker could import."""
    source = """
import distributed, multiprocessing, concurrent.futures as futures
with futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
    print(run(executor=pool) == run())
local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
with distributed.Client(n_workers=1, processes=False, **local) as client:
    print(run(executor=client.get_executor()) == run(), run().final.sum())
"""
    *same, total = script(DEFINED_HERE + source).split()
    assert same == ["True", "True"]
    without_numba = """
import sys, warnings
sys.modules["numba"] = None
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print(run().final.sum(), len(caught))
    pb.backtest(oppose, 1, bankroll=1, coups=10**6, seed=1)
    print(len(caught), "install 'numba" in str(caught[0].message))
"""
    assert script(DEFINED_HERE + without_numba).split() == [total, "0", "1", "True"]
