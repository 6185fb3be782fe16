"""Counters, and systems on one bankroll."""

import math

import numpy as np
import pytest

import puntobanco as pb
from helpers import DRAGON_TAGS, ENGINES
from puntobanco.systems import Counter, Flat, Martingale, System, strategy

PANDA_TAGS = [1, 1, -2, -2, -2, -1, -1, -2, 4, 1]


@strategy(bets=["player", "banker"], memory={"losses": 0})
def chase(table, stake, memory):
    if table.won:
        memory.losses = memory.losses + 1 if table.won < 0 else 0
    if table.last == pb.Winner.BANKER and table.streak >= 3:
        stake.player = 2**memory.losses


def test_a_counter_makes_the_bets_that_count_studies():
    study = pb.count("dragon7", DRAGON_TAGS, 2000, seed=1)
    found = pb.risk(Counter("dragon7", DRAGON_TAGS, {13 / 3: 1}), 2000, seed=1)
    assert found.frequency.value == study.at(13 / 3).frequency.value
    assert found._totals.by_group.won.sum() / 2000 == pytest.approx(study.at(13 / 3).win_per_shoe.value)


def test_systems_together_win_the_sum_of_their_wins():
    class Tier(System):
        def bet(self, history, bankroll):
            return ("tie", 2) if history.endswith("T") else None

    parts = [Counter("panda8", PANDA_TAGS, {-math.inf: 1, 11: 5}), Martingale("oppose"), chase, Flat("tiger_pair")]
    run = {"trials": 8, "bankroll": 10**5, "coups": 100, "limits": (1, 64), "seed": 5}
    for team in parts, [*parts, Tier()]:
        gains = [pb.backtest(system, **run).final - 10**5 for system in (sum(team), *team)]
        assert gains[0] == pytest.approx(sum(gains[1:]))


def test_a_hedge_has_the_error_bar_of_the_whole():
    for engine in ENGINES[0], "reference":
        trials = pb.backtest(Flat("player") + Flat("banker"), 100, bankroll=99, coups=20, seed=1, engine=engine)
        assert trials.profit.standard_error == pytest.approx(trials.final.std(ddof=1) / 10)


def test_systems_are_named_in_one_picture():
    run = {"trials": 200, "bankroll": 50, "coups": 80, "seed": 1}
    odd = pb.Bet("_$x^$\x1b", lambda c: np.where(c.natural, 1.5, -1))
    first, *others = (pb.backtest(system, **run) for system in (chase, Flat(odd) + Martingale(), chase))
    figure = first.plot(*others)
    names = [text.get_text().partition(": ruin")[0].strip() for text in figure.legends[0].get_texts()]
    assert names == ["chase (1)", r"Flat on _$x^$\x1b + Martingale on player", "chase (3)"]
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(TypeError, match="compares Trials"):
        first.plot([others])


def test_refused_counters(monkeypatch):
    monkeypatch.setattr("puntobanco._betting.python_loop.MAX_IDLE_COUPS", 500)  # to say why sooner
    with pytest.raises(ValueError, match="won and lost nothing for 500 coups"):
        pb.backtest(Counter("tie", DRAGON_TAGS, {999: 1}), 1, bankroll=9, target=10)
    with pytest.raises(ValueError, match="as little as 5"):
        pb.backtest(Counter("tie", DRAGON_TAGS, {4: 5}), 1, bankroll=99, coups=1, limits=(10, 20))
    with pytest.raises(TypeError, match="ramp must be a dict"):
        Counter("tie", DRAGON_TAGS, [25, 100])
