"""A review's `luck` for a long shot at hundreds of different stakes, whose total is lumpy."""

import math

import numpy as np
import pytest

import puntobanco as pb

pd = pytest.importorskip("pandas")


def test_luck_is_the_simulated_chance_of_winning_so_much():
    coups = pb.deal(5, seed=3)[:330]
    long_shot = pb.Bet("long", lambda c: np.where((c.player_total == 1) & (c.banker_total == 1), 200, -1))
    hits = long_shot.pays(coups) > 0
    stakes = np.arange(100, 430)
    winners = np.array(list("PBT"))[coups.winner]
    log = {"shoe": coups.shoe, "coup": coups.coup, "winner": winners, "bet": "long", "stake": stakes}
    totals = {"player total": coups.player_total, "banker total": coups.banker_total}
    review = pb.review(pd.DataFrame(log | totals), bets={"long": long_shot})
    assert hits.sum() == 2

    runs = 200_000
    random = np.random.default_rng(1)
    hit_counts = random.binomial(len(stakes), float(pb.exact().probability(long_shot)), runs)
    staked_on_hits = np.bincount(np.arange(runs).repeat(hit_counts), random.choice(stakes, hit_counts.sum()), runs)
    simulated = np.mean(staked_on_hits >= stakes[hits].sum())
    assert review.luck == pytest.approx(simulated, abs=4 * math.sqrt(simulated * (1 - simulated) / runs))
