"""What the table takes of a stake, and how trials end. Each holds in both loops."""

import pytest

import puntobanco as pb
from helpers import ENGINES, assert_near
from puntobanco.systems import Fibonacci, Flat, Labouchere, Machine, Martingale, State, System, strategy

BOTH_LOOPS = pytest.mark.parametrize("engine", [ENGINES[0], "reference"])


@pytest.mark.parametrize("engine", [ENGINES[0], "reference"])
@pytest.mark.parametrize(
    "system, terms, results, final, staked, ending",
    [
        (Martingale(), {}, "BBBBB", 3, 7, "short"),
        (Martingale(), {"when_short": "all_in"}, "BBBBB", 0, 10, "broke"),
        (Martingale(), {"when_short": "all_in"}, "BBBPP", 7, 11, "coups"),
        (Martingale(unit=4), {"when_short": "all_in", "limits": (4, 50)}, "BPBBB", 0, 22, "broke"),
        (Flat(unit=4), {"when_short": "all_in", "limits": (4, 50)}, "BBB", 2, 8, "short"),
        (Martingale(), {"stop_loss": 3}, "BBBBB", 7, 3, "stop_loss"),
        (Martingale(), {"stop_loss": 3.01}, "BBBBB", 3, 7, "stop_loss"),
        (Flat(unit=5), {"stop_loss": 10}, "BBB", 0, 10, "broke"),
        (Flat(), {"target": 12}, "PPP", 12, 2, "target"),
        (Flat(unit=6) + Flat("tie", 3), {}, "BBB", 1, 9, "short"),
        (Flat(unit=6) + Flat("tie", 5), {}, "T", 10, 0, "short"),
        (Flat(unit=6) + Flat("tie", 5), {"when_short": "all_in"}, "T", 42, 10, "coups"),
    ],
)
def test_endings(engine, system, terms, results, final, staked, ending):
    trials = pb.backtest(system, records=[results], bankroll=10, engine=engine, **terms)
    assert (trials.final[0], trials.staked[0]) == (final, staked)
    assert trials.endings == dict.fromkeys(["coups", "target", "stop_loss", "short", "broke"], 0) | {ending: 1}


@pytest.mark.parametrize("kind", [Martingale, Fibonacci, Labouchere])
def test_a_stop_loss_and_going_all_in_are_the_same_by_every_route(kind):
    class InPython(kind):
        def bet(self, history, bankroll):
            return super().bet(history, bankroll)

    for terms in {"stop_loss": 12.5}, {"when_short": "all_in", "limits": (1, 20)}:
        run = {"trials": 30, "bankroll": 25, "coups": 100, "seed": 2} | terms
        trials = pb.backtest(kind("banker"), **run)
        assert trials.endings["stop_loss"] + trials.endings["broke"] + trials.endings["short"] > 5
        assert all(pb.backtest(kind("banker"), engine=engine, **run) == trials for engine in [*ENGINES, "reference"])
        if "stop_loss" in terms:
            assert pb.backtest(InPython("banker"), **run) == trials


@BOTH_LOOPS
@pytest.mark.parametrize(
    "second",
    [Martingale("banker"), Machine({"a": State("banker", 1, "a", "b"), "b": State("banker", 2, "a", "b")})],
    ids=["martingale", "machine"],
)
def test_a_part_that_got_no_stake_stays_where_it_was(engine, second):
    """The first part takes all the money and doubles it. The second would have lost, and so doubled its stake."""
    trials = pb.backtest(Flat(unit=10) + second, records=["PT"], bankroll=10, when_short="all_in", engine=engine)
    assert trials.staked[0] == 10 + (10 + 1)


def test_labouchere_appends_what_was_taken_even_after_the_tables_most():
    terms = {"bankroll": 30, "coups": 300, "limits": (1, 6), "when_short": "all_in", "seed": 1}
    system = Flat("tie", 2) + Labouchere("banker")
    assert pb.backtest(system, 100, **terms) == pb.backtest(system, 100, engine="reference", **terms)


def test_bold_play_reaches_its_target():
    """Its last stake is less than a chip. A fair game would reach the target two times in three."""

    @strategy(["banker"])
    def bold(table, stake, memory):
        stake.banker = min(table.bankroll, (150 - table.bankroll) / 0.95)

    terms = {"bankroll": 100, "target": 150, "coups": 400, "seed": 1}
    assert_near(pb.backtest(bold, 20_000, **terms).reached_target, 0.658, slack=0.005)
    assert pb.backtest(bold, 50, **terms) == pb.backtest(bold, 50, engine="reference", **terms)


@strategy(["player"], chip=2)
def constant(table, stake, memory, *, asked=1.0):
    stake.player = asked


@BOTH_LOOPS
@pytest.mark.parametrize(
    "asked, limits, taken",
    [(1e-9, None, 2), (0.0, (5, 9), 0), (1.0, (5, 9), 5), (5.9, (5, 9), 5), (7.9, (5, 9), 6), (10.0, (5, 9), 9)],
)
def test_a_strategys_stake_is_brought_within_the_limits(engine, asked, limits, taken):
    trials = pb.backtest(constant(asked=asked), records=["P"], bankroll=100, limits=limits, engine=engine)
    assert trials.staked[0] == taken


def test_a_share_of_the_bankroll_is_raised_to_the_minimum():
    @strategy(["player"])
    def twentieth(table, stake, memory):
        stake.player = 0.05 * table.bankroll

    class Twentieth(System):
        def bet(self, history, bankroll):
            return "player", bankroll / 20

    for system in twentieth, Twentieth():
        assert system.replay("BBB", bankroll=100, limits=(5, 500)).bankroll.tolist() == [95, 90, 85]
    trials = pb.backtest(twentieth, 1000, bankroll=100, coups=400, limits=(5, 500), seed=1)
    assert (trials.staked >= 5 * trials.length).all()
    assert trials.final[trials.length < 400].max() < 5


@strategy(["player"])
def leaves_after_a_tie(table, stake, memory):
    stake.player = 1
    if table.coup and table.results[-1] == pb.Winner.TIE:
        stake.leave()


@BOTH_LOOPS
def test_leaving_ends_the_trial_for_every_part_before_the_coup(engine):
    system = Flat(unit=10) + leaves_after_a_tie
    trials = pb.backtest(system, records=["PTPP", "PPT", "TB"], bankroll=100, engine=engine)
    assert (trials.length.tolist(), trials.final.tolist()) == ([2, 3, 1], [111, 122, 100])
    assert trials.endings == {"coups": 1, "target": 0, "stop_loss": 0, "short": 0, "broke": 0, "left": 2}
    assert (trials.ruin.value, "Left the table" in str(trials)) == (0, True)
    assert pb.Trials.from_json(trials.to_json()).endings == trials.endings


@BOTH_LOOPS
def test_a_strategy_that_leaves_has_no_long_run(engine):
    with pytest.raises(ValueError, match="which leaves the table. Use backtest"):
        pb.risk(leaves_after_a_tie, 200, seed=1, engine=engine)


@pytest.mark.parametrize("when_short", ["stop", "all_in"])
@pytest.mark.parametrize("bet", [2 * pb.bets.player(), -pb.bets.tie(), pb.bets.banker() + pb.bets.player_pair()])
def test_a_bet_that_can_lose_more_than_its_stake_never_takes_the_bankroll_below_zero(bet, when_short):
    system = pb.systems.Flat(bet)
    terms = {"bankroll": 11, "coups": 200, "when_short": when_short, "seed": 1}
    trials = pb.backtest(system, 30, **terms)
    assert trials.ruin.value > 0
    assert trials.final.min() >= 0
    assert trials == pb.backtest(system, 30, engine="reference", **terms)


def test_a_double_stake_is_ruined_as_often_as_exact_odds_say():
    double = 2 * pb.bets.player()
    trials = pb.backtest(pb.systems.Flat(double), 20_000, bankroll=5, coups=20, seed=1)
    assert abs(trials.ruin.value - pb.ruin(double, bankroll=5, coups=19)) < 4 * trials.ruin.standard_error
    on_winners = pb.backtest(pb.systems.Flat(double), records=["BBBB"], bankroll=5)
    assert on_winners.final.tolist() == [1]
