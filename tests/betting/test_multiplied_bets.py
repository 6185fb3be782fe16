"""Backtests and `risk` draw the multipliers, and a bankroll must cover a stake with its fee."""

import numpy as np
import pytest

import puntobanco as pb
from puntobanco import systems

TREE = pb.bets.Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2)
MANY = pb.bets.Multipliers({5: 0.5, 30: 0.5}, {1.5: 0.7, 3: 0.3}, fee=0.35)
PROCEDURE = pb.shuffles.Procedure([pb.shuffles.Riffle()] * 2, change_every=3)
COLUMNS = ("final", "staked", "drawdown", "length")


class Steady(systems.System):
    def __init__(self, on):
        self.on = on

    def bet(self, history, bankroll):
        return self.on, 1


def columns_of(trials):
    return {name: getattr(trials, name).tolist() for name in COLUMNS}


@pytest.mark.parametrize("rules", [pb.Rules(decks=1, deal="alternate"), pb.Rules(decks=1, shuffle=PROCEDURE)])
@pytest.mark.parametrize(
    "system, when_short",
    [
        (systems.Flat(on=MANY.player()), "stop"),
        (systems.Martingale(on=TREE.banker()), "all_in"),
        (systems.Flat(on=MANY.tie()) + systems.Flat(on="banker", unit=2) + systems.Flat(on=MANY.banker()), "all_in"),
        (systems.Flat(on=TREE.player_pair()) + systems.Flat(on=-1 * MANY.player(), unit=0.125), "stop"),
    ],
)
def test_every_engine_plays_as_the_reference_does(system, when_short, rules):
    def played(engine):
        terms = {"bankroll": 9, "coups": 40, "when_short": when_short}
        return pb.backtest(system, 12, rules=rules, seed=8, engine=engine, **terms)

    expected = columns_of(played("reference"))
    assert max(expected["length"]) > 15  # Some trial goes on into later shoes.
    for engine in pb.engines():
        assert columns_of(played(engine)) == expected


def test_a_trial_starts_with_the_seeds_shoe_and_later_shoes_have_draws_of_their_own():
    bet = MANY.player()
    trials = pb.backtest(systems.Flat(on=bet), 3, bankroll=1000, coups=30, seed=4)
    coups = pb.deal(3, seed=4)
    assert trials.final.tolist() == pytest.approx(1000 + bet.pays(coups[coups.coup < 30]).reshape(3, 30).sum(axis=1))

    # Every card is drawn with the multiplier 2 or 1000, so a win shows the draw, and each coup is a new shoe's first.
    class Recorder(Steady):
        def after_coup(self, result, stake, won):
            if won > 0:
                wins.append(won)

    wins = []
    pair = pb.bets.Multipliers(52, {2: 0.5, 1000: 0.5}).player_pair()
    pb.backtest(Recorder(pair), 1, bankroll=1e4, coups=300, rules=pb.Rules(max_coups=1), seed=1)
    assert set(wins) == {40, 20_000, 10**7}


def test_a_class_and_a_sum_are_played_in_python_on_the_same_draws():
    terms = {"bankroll": 20, "coups": 200, "seed": 6}
    native = pb.backtest(systems.Flat(on=TREE.player()), 5, **terms)
    assert columns_of(pb.backtest(Steady(TREE.player()), 5, **terms)) == columns_of(native)
    halves = 0.5 * TREE.player() + 0.5 * TREE.player()
    assert columns_of(pb.backtest(systems.Flat(on=halves), 5, **terms)) == columns_of(native)


def test_a_compiled_strategy():
    pytest.importorskip("numba")

    @systems.strategy(bets={"tree": TREE.banker()})
    def steady(table, stake, memory):
        stake.tree = 1

    terms = {"bankroll": 20, "coups": 200, "seed": 6}
    flat = systems.Flat(on=TREE.banker())
    assert columns_of(pb.backtest(steady, 50, **terms)) == columns_of(pb.backtest(flat, 50, **terms))


@pytest.mark.parametrize("engine", ["auto", "reference"])
def test_the_bankroll_must_cover_the_fee(engine):
    def first_coup(bankroll, when_short="stop"):
        system = systems.Flat(on=TREE.player(), unit=10)
        return pb.backtest(system, 20, bankroll=bankroll, coups=1, when_short=when_short, seed=1, engine=engine)

    assert not first_coup(11.99).length.any()
    assert set(first_coup(12).staked) == {10}
    assert first_coup(12).final.min() == 0
    assert set(first_coup(6, "all_in").staked) == {5}
    assert first_coup(6, "all_in").final.min() == 0


def test_a_backtest_agrees_with_the_exact_ruin_and_sd():
    bet = TREE.player()
    rules = pb.Rules(max_coups=1)  # Every coup is then off the top.
    trials = pb.backtest(systems.Flat(on=bet), 20_000, bankroll=6, coups=20, rules=rules, seed=1)
    ruined = np.mean(trials.final < 1.2 - 1e-9)
    assert ruined == pytest.approx(pb.ruin(bet, bankroll=6, coups=20), abs=4 * 0.5 / 20_000**0.5)
    rich = pb.backtest(systems.Flat(on=bet), 20_000, bankroll=1000, coups=25, seed=1)
    assert rich.final.std() == pytest.approx(5 * 1.2870, rel=0.03)


def test_risk_is_the_same_in_both_loops_and_wins_what_the_coups_pay():
    system = systems.Flat(on=MANY.banker())
    native = pb.risk(system, 40, seed=3)
    in_python = pb.risk(system, 40, seed=3, engine="reference")
    assert native.win_per_shoe.value == pytest.approx(MANY.banker().pays(pb.deal(40, seed=3)).sum() / 40)
    assert native.win_per_shoe.value == in_python.win_per_shoe.value
    assert native._totals.shoe_results == in_python._totals.shoe_results  # which hold the bankroll that each needed


@pytest.mark.parametrize("kind", [lambda bet: systems.Flat(on=bet), Steady], ids=["built in", "class"])
def test_only_trials_of_one_game_add(kind):
    def trials(game, seed):
        return pb.backtest(kind(game.player()), 2, bankroll=10, coups=5, seed=seed)

    assert len(trials(TREE, 1) + trials(pb.bets.Multipliers(8, {2: 0.938, 3: 0.062}, 0.2), 2)) == 4
    with pytest.raises(ValueError, match="different system"):
        trials(TREE, 1) + trials(MANY, 2)


def test_records_and_advantages_are_refused():
    system = systems.Flat(on=TREE.player())
    with pytest.raises(ValueError, match="multipliers"):
        pb.backtest(system, bankroll=10, records=pb.play(pb.shuffle(2, seed=1)))
    with pytest.raises(ValueError, match="depends on the cards"):
        system.replay("BPT", 10)

    @systems.strategy(bets={"tree": TREE.banker()}, advantage=True, compiled=False)
    def informed(table, stake, memory):
        stake.tree = table.advantage.tree > 0

    with pytest.raises(ValueError, match="random multipliers, which advantage=True"):
        pb.backtest(informed, 1, bankroll=10, coups=5)
