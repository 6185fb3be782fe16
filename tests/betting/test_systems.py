"""Betting systems and streaks."""

import itertools
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, strategies as st

import puntobanco as pb
from helpers import ENGINES, any_rules, assert_near, coverage, first_shoes, seeds
from puntobanco.systems import (
    DAlembert,
    Fibonacci,
    Flat,
    Labouchere,
    Machine,
    Martingale,
    OneThreeTwoSix,
    OscarsGrind,
    Paroli,
    State,
    System,
)

CLASSICS = [Flat, Martingale, Paroli, DAlembert, Fibonacci, Labouchere, OscarsGrind, OneThreeTwoSix]
SHUFFLER = pb.Rules(max_coups=1)  # which makes coups independent, as the closed forms assume
WIN = pb.exact().probability("player") / (1 - pb.exact().probability("tie"))


@pytest.mark.parametrize(
    "system, results, stakes, final",
    [
        (Flat(unit=5), "PBTB", [5, 5, 5, 5], 95),
        (Martingale(), "BBTBPB", [1, 2, 4, 4, 8, 1], 100),
        (Paroli(), "PPTPPBP", [1, 2, 4, 4, 1, 2, 1], 107),
        (DAlembert(), "PBBTPPP", [1, 1, 2, 3, 3, 2, 1], 104),
        (Fibonacci(), "BBBBBPTPPP", [1, 1, 2, 3, 5, 8, 3, 3, 1, 1], 101),
        (Labouchere(), "BPTBPPP", [5, 6, 6, 6, 8, 7, 5], 115),
        (Labouchere(line=[1, 2, 3]), "PBPP", [4, 2, 4, 4], 110),
        (OscarsGrind(), "BBBPBTPPP", [1, 1, 1, 1, 2, 2, 2, 3, 1], 102),
        (OscarsGrind(), "BPPP", [1, 1, 1, 1], 102),
        (OneThreeTwoSix(), "PPTPPPPB", [1, 3, 2, 2, 6, 1, 3, 2], 114),
        (Martingale(on="banker"), "PPBB", [1, 2, 4, 1], 101.75),
        (Martingale(on="follow"), "TPBTPP", [0, 0, 1, 2, 2, 4], 101),
        (Flat(on="oppose", unit=20), "BPB", [0, 20, 20], 139),
    ],
)
def test_progressions_worked_out_on_paper(system, results, stakes, final):
    replay = system.replay(results, bankroll=100)
    assert (replay.stakes.tolist(), replay.bankroll[-1]) == (stakes, final)
    trial = pb.backtest(system, records=[results], bankroll=100)
    assert (trial.final[0], trial.staked[0], trial.length[0]) == (final, sum(stakes), len(results))
    assert system.bet(results[:-1], 100)[1] == stakes[-1]


def test_limits_ruin_and_drawdown():
    assert Martingale().replay("BBBBPP", bankroll=99, limits=(1, 5)).stakes.tolist() == [1, 2, 4, 5, 5, 1]
    trials = pb.backtest(Martingale(), records=["PPBBBBB", "BBB", "PPPP"], bankroll=7, target=10)
    assert (trials.final.tolist(), trials.drawdown.tolist(), trials.length.tolist()) == (
        [2, 0, 10],
        [7, 7, 0],
        [5, 3, 3],
    )
    assert (trials.ruin.value, trials.reached_target.value, trials.profit.value) == (2 / 3, 1 / 3, -3)


def test_a_bankroll_below_the_unit_is_ruin_with_no_bet():
    trials = pb.backtest(Flat(unit=5), 10, bankroll=3)
    assert (trials.ruin.value, trials.staked.max(), trials.length.max(), trials.final.min()) == (1, 0, 0, 3)


@given(
    st.sampled_from(CLASSICS),
    st.sampled_from(["player", "banker", "follow", "oppose", "big", "player_bonus"]),
    st.sampled_from([1, 0.1, 2.5]),
    st.sampled_from([None, (0.1, 7.25)]),
    any_rules(most_decks=3),
    seeds,
    first_shoes,
)
def test_every_engine_matches_the_reference(kind, on, unit, limits, rules, seed, first):
    options = {
        "bankroll": 50.5,
        "target": 75,
        "coups": 60,
        "limits": limits,
        "rules": rules,
        "seed": seed,
        "first_shoe": first,
    }
    expected = pb.backtest(kind(on, unit), 12, engine="reference", **options)
    for engine in ENGINES:
        found = pb.backtest(kind(on, unit), 12, engine=engine, threads=2, **options)
        assert (found, found.first_shoe) == (expected, first)
        assert found._columns.risk == pytest.approx(expected._columns.risk)


@pytest.mark.parametrize("kind", CLASSICS)
def test_no_state_leaks_between_trials(kind):
    options = {"bankroll": 200, "target": 260, "seed": 1}
    together = pb.backtest(kind("follow"), 700, threads=1, **options)
    for trial in (0, 64, 333, 699):
        alone = pb.backtest(kind("follow"), 1, first_shoe=trial, engine="reference", **options)
        assert (alone.final[0], alone.staked[0], alone.length[0]) == (
            together.final[trial],
            together.staked[trial],
            together.length[trial],
        )


def test_ruin_against_closed_forms():
    martingale = pb.backtest(Martingale(), 10**6, bankroll=63, target=64, limits=(1, 500), rules=SHUFFLER, seed=1)
    assert_near(martingale.ruin, (1 - WIN) ** 6)
    assert set(martingale.final) == {0, 64}
    odds = (1 - WIN) / WIN
    flat = pb.backtest(Flat(), 10**5, bankroll=10, target=20, rules=SHUFFLER, seed=2)
    assert_near(flat.reached_target, (1 - odds**10) / (1 - odds**20))


@pytest.mark.parametrize("kind", CLASSICS)
def test_no_progression_changes_the_loss_per_unit_staked(kind):
    trials = pb.backtest(kind("banker"), 10**5, bankroll=500, coups=300, limits=(1, 100), seed=3)
    assert_near(trials.loss_per_unit_staked, pb.exact().house_edge("banker"))
    assert trials.loss_per_unit_staked.standard_error < 0.001


@pytest.mark.slow
@pytest.mark.parametrize(
    "system, terms",
    [
        (Martingale(), {"bankroll": 255, "coups": 80}),
        (Martingale("banker"), {"bankroll": 16, "target": 17}),
        (Paroli(wins=6), {"bankroll": 10**4, "coups": 80}),
        (Flat(), {"bankroll": 5, "target": 15}),
    ],
)
def test_intervals_allow_for_what_the_trials_have_not_met(system, terms):
    runs, edge = [pb.backtest(system, 300, seed=seed, **terms) for seed in range(400)], pb.exact().house_edge(system.on)
    slack = 4 * math.sqrt(0.95 * 0.05 / len(runs))
    assert coverage([run.loss_per_unit_staked for run in runs], edge) == pytest.approx(0.95, abs=slack)
    profit = -edge * np.mean([run.staked.mean() for run in runs])
    assert coverage([run.profit for run in runs], profit) == pytest.approx(0.95, abs=slack)


@pytest.mark.parametrize("terms", [{"bankroll": 10**6, "coups": 80}, {"bankroll": 10**6, "target": 10**6 + 1}])
def test_a_martingale_that_has_not_met_its_ruin_cannot_tell_its_error(terms):
    """Nearly every run shows a profit, which is luck."""
    runs = [pb.backtest(Martingale(), 300, seed=seed, **terms) for seed in range(100)]
    assert sum(run.profit.standard_error == math.inf for run in runs) >= 98
    assert str(runs[0]).count("(cannot tell the error)") == 3  # the profit, the theoretical and the loss per unit


def test_a_martingale_that_is_cut_to_500_loses_what_its_markov_chain_says():
    """Played for ever on the player, it loses 7.1537 in 100 coups."""
    trials = pb.backtest(Martingale(), 400, bankroll=10**8, coups=10**5, limits=(1, 500), seed=1)
    assert_near(trials.theoretical / 1000, -7.1537)
    assert (trials.theoretical / 1000).standard_error < 0.03
    assert_near(trials.profit / 1000, -7.1537)


def test_a_rare_ruin_has_the_interval_of_a_share():
    odds = pb.exact()
    truth = float(odds.probability("banker") / (1 - odds.probability("tie"))) ** 6
    ruins = [pb.backtest(Martingale(), 180, bankroll=63, target=64, seed=seed).ruin for seed in range(400)]
    assert coverage(ruins, truth) == pytest.approx(0.96, abs=3 * math.sqrt(0.96 * 0.04 / 400))
    assert min(ruin.confidence_interval()[0] for ruin in ruins) == 0


def test_large_amounts_print_in_plain_digits():
    printed = str(pb.backtest(Flat(unit=10**7), 100, bankroll=10**10 + 0.5, coups=80, seed=1))
    assert "from a bankroll of 10000000000.5," in printed
    assert "e+" not in printed


def test_endings_that_were_never_seen():
    trials = pb.backtest(Flat(), 1000, bankroll=99, coups=9, seed=1)
    assert trials.ruin.confidence_interval()[1] == pytest.approx(1.96**2 / 1003.84, rel=1e-4)
    assert (trials.reached_target, "target" in str(trials)) == (pb.Estimate(0, 0), False)
    assert pb.backtest(Idle(), 9, bankroll=9, coups=9).profit == pb.Estimate(0, math.inf)
    assert pb.backtest(Flat(unit=5), 9, bankroll=3).profit == pb.Estimate(0, 0)


def test_money_does_not_drift():
    results = "B" * 20_000 + "P" * 19_000
    for engine in ("auto", "reference"):
        assert pb.backtest(Flat("banker", 0.1), records=[results], bankroll=0.3, engine=engine).final[0] == 0.3
    assert Flat(unit=0.1).replay("BBBB", bankroll=0.1 + 0.2).bankroll.tolist() == [0.2, 0.1, 0]


def test_a_unit_written_as_a_division():
    assert Flat(unit=20 / 3).replay("BBP", bankroll=20).stakes.size == 3
    options = {"bankroll": 100, "target": 101, "seed": 1}
    assert pb.backtest(Martingale(unit=100 / 63), 999, **options) == pb.backtest(
        Martingale(unit=Fraction(100, 63)), 999, **options
    )


def test_a_bankroll_below_the_tables_least_is_ruin():
    class WhatIsLeft(System):
        def bet(self, history, bankroll):
            return "player", min(10, bankroll)

    replay = WhatIsLeft().replay("BBB", bankroll=14, limits=(5, 500))
    assert (replay.bankroll.tolist(), replay.ruined) == ([4], True)


class AfterThree(System):
    def bet(self, history, bankroll):
        return ("player", 1) if history.endswith("BBB") else None


class Doubling(System):
    def __init__(self):
        self.seen = []

    def bet(self, history, bankroll):
        self.seen.append(bankroll)
        return "punto", max(self.seen) - bankroll + 1


def test_systems_of_ones_own():
    assert AfterThree().replay("BBBBPBBB", bankroll=5).stakes.tolist() == [0, 0, 0, 1, 1, 0, 0, 0]
    options = {"bankroll": 63, "coups": 200, "seed": 4}
    doubling = Doubling()
    assert pb.backtest(doubling, 40, **options) == pb.backtest(Martingale(), 40, **options)
    assert doubling.seen == []

    ladder = Machine(
        {name: State("banker", stake, win, "a") for name, stake, win in zip("abcd", (1, 3, 2, 6), "bcda", strict=True)}
    )
    assert pb.backtest(ladder, 500, **options) == pb.backtest(OneThreeTwoSix("banker"), 500, **options)
    watcher = Machine({"wait": State("banker", 0, "bet", "wait"), "bet": State("player", 2, "wait", "wait")})
    assert watcher.replay("PBTPB", bankroll=5).stakes.tolist() == [0, 0, 2, 2, 0]
    assert pb.backtest(watcher, 20, **options) == pb.backtest(watcher, 20, engine="reference", **options)


def test_systems_are_equal_if_they_play_alike():
    states = {"low": State("player", 1, "low", "high"), "high": State("player", 50, "low", "high")}
    assert len({Machine(states), Machine(states), Machine(dict(reversed(states.items())))}) == 2
    assert Machine(states) != Machine(dict(reversed(states.items())))
    for bet in pb.bets.banker(), pb.bets.lucky6((12, 23)):
        assert pickle.loads(pickle.dumps(Flat(bet))) == Flat(bet) != Flat(pb.bets.lucky6((12, 24)))


def test_a_python_system_can_stake_everything_on_any_bet():
    class AllIn(System):
        def bet(self, history, bankroll):
            return pb.bets.perfect_pair(Fraction(7, 3)), bankroll

    assert pb.backtest(AllIn(), 300, bankroll=1, coups=50, seed=1).ruin.value == 1


class Idle(System):
    def bet(self, history, bankroll):
        return None


class Proportional(System):
    def bet(self, history, bankroll):
        return "tie", bankroll / 10


STUCK = Machine({"once": State("player", 1, "never", "once"), "never": State("player", 0, "never", "never")})


@pytest.mark.parametrize(
    "system, options, cause",
    [
        (Flat(), {}, "never end"),
        (STUCK, {"target": 20}, "never end"),
        (Flat(pb.Bet("push", lambda c: 0 * c.winner)), {"target": 20}, "never end"),
        (Idle(), {"target": 20}, "never end"),
        (Proportional(), {"target": 10**6, "seed": 1}, "smaller amounts"),
        (Flat(), {"target": 10}, "above bankroll"),
        (Flat(), {"coups": 5, "limits": (5, 50)}, "below the table minimum of 5"),
        (Flat(), {"coups": 5, "limits": (50, 5)}, "minimum, maximum"),
        (Flat(unit=math.pi), {"coups": 5, "bankroll": 10**9}, "count exactly"),
        (Flat(), {"coups": 5, "bankroll": math.nan}, "bankroll"),
        (Flat(), {"coups": 5, "trials": 10**13}, "memory"),
        (Flat("dragon7"), {"records": ["BP"]}, "depends on the cards"),
        (Flat("banker"), {"records": ["BP"], "rules": pb.Rules(variant="ez")}, "depends on the cards"),
    ],
)
def test_refused_backtests(system, options, cause):
    with pytest.raises(ValueError, match=cause):
        pb.backtest(system, **{"bankroll": 10} | options)


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda: Flat(on="folow"), "follow"),
        (lambda: Flat(unit=0), "unit"),
        (lambda: Flat().replay(pb.deal(2), bankroll=9), "several shoes"),
        (lambda: Machine({"a": State("player", 1, "a", "b")}), "lose of state 'a'"),
        (lambda: Flat().replay("BPX", bankroll=1), "'X' at position 3"),
    ],
)
def test_refused_systems(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_the_summary_and_the_plot():
    trials = pb.backtest(Martingale(), 1000, bankroll=63, coups=100, seed=1)
    assert f"Ruin {100 * trials.ruin.value:.1f}%" in str(trials)
    assert [axes.patches[0].get_data().values.sum() for axes in trials.plot().axes] == pytest.approx([100, 100])


def test_streaks_against_dealt_coups():
    coups, streaks = pb.deal(200, seed=1), pb.streaks(200, seed=1)
    runs, longest = np.zeros((2, 157), int), np.zeros(157, int)
    for shoe in range(200):
        found = [
            (winner, len(list(run)))
            for winner, run in itertools.groupby(coups.winner[(coups.shoe == shoe) & (coups.winner != 2)])
        ]
        np.add.at(runs, tuple(zip(*found, strict=True)), 1)
        longest[max(length for _, length in found)] += 1
    assert np.array_equal([streaks.player, streaks.banker, streaks.longest], [*runs, longest])


class ToldDoubling(System):
    stake = 1

    def bet(self, history, bankroll):
        return "player", self.stake

    def after_coup(self, result, stake, won):
        self.stake = 1 if won > 0 else 2 * stake if won < 0 else stake


def test_a_system_is_told_every_result():
    options = {"bankroll": 500, "coups": 300, "limits": (1, 50), "seed": 1}
    assert pb.backtest(ToldDoubling(), 100, **options) == pb.backtest(Martingale(), 100, **options)


@pytest.mark.parametrize("kind", CLASSICS)
@pytest.mark.parametrize("on", ["banker", "oppose"])
def test_a_system_gives_the_same_trials_by_every_route(kind, on):
    class Passing(kind):
        def bet(self, history, bankroll):
            return super().bet(history, bankroll)

    class Holding(System):
        def __init__(self):
            self.inner = kind(on)

        def bet(self, history, bankroll):
            return self.inner.bet(history, bankroll)

    options = {"bankroll": 300, "coups": 70, "limits": (1, 9), "rules": pb.Rules(decks=2, variant="ez"), "seed": 1}
    assert pb.backtest(Passing(on), 8, **options) == pb.backtest(kind(on), 8, **options)
    assert pb.backtest(Holding(), 8, engine="reference", **options) == pb.backtest(kind(on), 8, **options)


@pytest.mark.parametrize("kind", CLASSICS)
def test_figures_are_the_same_whatever_the_bankroll(kind):
    """The deep one is also too large for doubles, and so takes the other way through the core."""
    options = {"coups": 200, "limits": (1, 30), "seed": 1}
    deep, usual = (pb.backtest(kind("banker"), 3000, bankroll=amount, **options) for amount in (1e15, 10**4))
    assert (deep.profit, deep.loss_per_unit_staked) == (usual.profit, usual.loss_per_unit_staked)
    assert np.array_equal(deep.drawdown, usual.drawdown)
    assert (
        deep.final[:9].tolist()
        == pb.backtest(kind("banker"), 9, bankroll=1e15, engine="reference", **options).final.tolist()
    )


def test_money_that_outgrows_doubles_in_mid_run():
    system, options = Flat("banker", 10**12 + 1), {"bankroll": 10**13, "coups": 500, "seed": 1}
    trials = pb.backtest(system, 20, **options)
    assert trials.staked.max() * 20 > 2**53
    assert trials == pb.backtest(system, 20, engine="reference", **options)


def test_ruin_says_what_it_is(command):
    trials = pb.backtest(Martingale(), 10**5, bankroll=200, coups=2000, seed=1)
    says = "unable to cover the next stake: 12.8% of ruined trials ended in profit"
    printed = command(
        *["backtest", "martingale", "--bankroll", "200", "--coups", "2000", "--seed", "1", "--json"]
    ).stdout
    assert [says in shown for shown in (str(trials), trials.plot().get_supxlabel(), printed)] == [True] * 3
    assert pb.backtest(Flat("banker"), 99, bankroll=1e15, coups=9).plot().axes[0].get_title("left") == "Profit"


def test_a_seed_for_records_is_ignored_with_a_warning():
    with pytest.warns(UserWarning, match="seed is ignored"):
        assert pb.backtest(Flat(), records=["PP"], bankroll=9, seed=4).final.tolist() == [11]


@pytest.mark.slow
def test_a_task_carries_only_its_own_shoes():
    sizes = []

    class Watched(ThreadPoolExecutor):
        def submit(self, *task):
            sizes.append(len(pickle.dumps(task)))
            return super().submit(*task)

    records = pb.deal(3000, seed=1)
    for system in Flat(), AfterThree():
        sizes.clear()
        with Watched(2) as pool:
            assert pb.backtest(system, records=records, bankroll=9, executor=pool) == pb.backtest(
                system, records=records, bankroll=9
            )
        assert sizes[0] < len(pickle.dumps(records)) / 20


def test_labouchere_at_the_tables_limit_keeps_no_long_line():
    """Three million losses would pass the line's limit, had they been kept one by one."""
    never = Labouchere(pb.Bet("never", lambda c: np.full(len(c), -1)))
    assert pb.backtest(never, 1, bankroll=1e15, coups=3 * 10**6, limits=(1, 9)).staked[0] == 9 * 3 * 10**6 - 10
    with pytest.raises(OverflowError, match="limit of 1,000,000 stakes"):
        pb.backtest(never, 1, bankroll=1e15, coups=3 * 10**6)
