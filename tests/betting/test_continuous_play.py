"""`risk` is the long run of continuous play, or it refuses."""

import math
from concurrent.futures import ProcessPoolExecutor

import pytest

import puntobanco as pb
from helpers import assert_near
from puntobanco import systems
from puntobanco.systems import Flat, Machine, State, System, strategy

SMALL = pb.Rules(decks=1, cut_card=12)
BOTH_ROUTES = pytest.mark.parametrize("engine", ["auto", "reference"])


@pytest.mark.parametrize(
    "system",
    [
        systems.DAlembert(),
        systems.Martingale(),
        systems.Paroli(),
        systems.OscarsGrind(),
        Flat("follow"),
        Flat() + systems.Fibonacci("banker"),
        Machine({"a": State("banker", 1, "b", "a"), "b": State("banker", 3, "a", "a")}),
    ],
    ids=repr,
)
@pytest.mark.parametrize("rules", [None, pb.Rules(max_coups=1)])
def test_a_progression_is_refused(system, rules):
    with pytest.raises(ValueError, match="carries over from one shoe to the next. Use backtest"):
        pb.risk(system, 10**9, rules, limits=(1, 100))


def test_a_table_of_states_that_bets_flat_is_taken():
    machine = Machine({"a": State("banker", 2, "b", "a"), "b": State("banker", 2, "a", "a")})
    assert pb.risk(machine, 9, SMALL, seed=1) == pb.risk(Flat("banker", 2), 9, SMALL, seed=1)


def doubles(table, stake, memory):
    if table.won:
        memory.losses = memory.losses + 1 if table.won < 0 else 0
    stake.player = 2.0**memory.losses


def presses_a_win(table, stake, memory):
    stake.player = 2 if table.won > 0 else 1


def stops_at_a_distant_loss(table, stake, memory):
    memory.losses += table.won < 0
    stake.player = memory.losses < 10**9


def remembers_the_third_coup(table, stake, memory):
    if table.coup == 3:
        stake.player = 1 + memory.losses
        memory.losses = table.streak


@pytest.mark.slow
@BOTH_ROUTES
@pytest.mark.parametrize("function", [doubles, presses_a_win, stops_at_a_distant_loss, remembers_the_third_coup])
def test_a_strategy_that_carries_over_is_refused(function, engine):
    system = strategy(["player"], memory={"losses": 0})(function)
    with pytest.raises(ValueError, match="depend on the previous shoe.*Use backtest"):
        pb.risk(Flat("tie") + system, 40, SMALL, limits=(1, 500), seed=1, engine=engine, threads=1)


def test_the_refusal_comes_back_from_a_worker():
    with ProcessPoolExecutor(1) as pool, pytest.raises(ValueError, match="Use backtest"):
        pb.risk(strategy(["player"])(presses_a_win), 4000, SMALL, seed=1, executor=pool)


@strategy(["player"], memory={"losses": 0, "last_streak": 0})
def doubles_within_a_shoe(table, stake, memory):
    if table.streak >= 3:
        memory.last_streak = table.streak  # which some shoes leave as it was, and which no stake depends on
    if table.coup == 0:
        memory.losses = 0
    elif table.won:
        memory.losses = memory.losses + 1 if table.won < 0 else 0
    stake.player = 2.0**memory.losses


def test_a_strategy_that_starts_afresh_has_the_win_of_a_long_backtest():
    terms = {"rules": SMALL, "limits": (1, 8)}
    found = pb.risk(doubles_within_a_shoe, 20_000, seed=1, **terms)
    trials = pb.backtest(doubles_within_a_shoe, 400, bankroll=10**6, coups=10**4, seed=2, **terms)
    assert_near(trials.profit, 100 * found.win_per_100.value)
    assert trials.staked.mean() == pytest.approx(100 * found.win_per_100.value / found.advantage.value, rel=0.01)
    few = [pb.risk(doubles_within_a_shoe, 9, seed=1, engine=engine, **terms) for engine in ("auto", "reference")]
    assert few[0] == few[1]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_stakes_with_no_bound_are_refused(seed):
    with pytest.raises(ValueError, match="no maximum. Give the table's limits=, or use backtest"):
        pb.risk(doubles_within_a_shoe, 3000, seed=seed)
    out_of_reach = pb.risk(doubles_within_a_shoe, 3000, limits=(1, 10**9), seed=seed)
    assert "cannot tell the error" in str(out_of_reach.win_per_shoe)


def hundredth(table):
    return table.bankroll // 100


@BOTH_ROUTES
def test_a_strategy_that_reads_its_bankroll_is_refused(engine):
    @strategy(["banker"])
    def share(table, stake, memory):
        stake.banker = min(500, hundredth(table))

    with pytest.raises(ValueError, match="share, which reads its bankroll. Use backtest"):
        pb.risk(share, 9, engine=engine)


def test_a_strategy_that_counts_the_coups_of_all_its_shoes_is_refused():
    @strategy(["banker"])
    def warms_up(table, stake, memory):
        stake.banker = 1 if table.played < 10**9 else 5

    with pytest.raises(ValueError, match="reads table.played"):
        pb.risk(warms_up, 9)


@pytest.mark.slow
def test_stakes_that_grow_slowly_without_end_leave_the_error_untold():
    @strategy(["player"], memory={"stake": 1.0})
    def half_as_much_again(table, stake, memory):
        if table.coup == 0 or table.won > 0:
            memory.stake = 1.0
        elif table.won < 0:
            memory.stake *= 1.5
        stake.player = memory.stake

    runs = [pb.risk(half_as_much_again, 100, limits=(1, 10**9), seed=seed) for seed in range(100)]
    assert sum(run.win_per_100.standard_error < math.inf for run in runs) <= 5


class Staking(System):
    def __init__(self, stake):
        self.stake, self.start = stake, None

    def bet(self, history, bankroll):
        if not history:
            self.start = bankroll
        return "banker", self.stake(bankroll, self.start)


@pytest.mark.parametrize(
    "stake",
    [
        lambda bankroll, start: min(500, bankroll // 100),
        lambda bankroll, start: 2 if bankroll > start else 1,
        lambda bankroll, start: 2 if bankroll - start > 5 else 1,
        lambda bankroll, start: bankroll,
        lambda bankroll, start: 100 if bankroll > 5000 else 10,
        lambda bankroll, start: 0 if bankroll >= 2000 else 10,
        lambda bankroll, start: min(500, math.sqrt(bankroll)),
    ],
)
def test_a_class_that_goes_by_its_bankroll_is_refused(stake):
    with pytest.raises(ValueError, match="on its bankroll.*Use backtest"):
        pb.risk(Staking(stake), 9, SMALL)


def test_a_class_may_ask_whether_its_stake_is_covered():
    class Careful(System):
        def __init__(self):
            self.sides = {"main": ["banker"]}

        def bet(self, history, bankroll):
            return self.sides["main"][0], min(bankroll, 7)

    assert pb.risk(Careful(), 50, SMALL, seed=1) == pb.risk(Flat("banker", 7), 50, SMALL, seed=1)


def test_a_class_that_carries_over_is_refused():
    class Cautious(systems.Martingale):
        def bet(self, history, bankroll):
            return super().bet(history, bankroll)

    with pytest.raises(ValueError, match="depend on the previous shoe"):
        pb.risk(Cautious(), 20, SMALL, seed=1)
