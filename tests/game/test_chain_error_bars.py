"""Error bars where a real shuffle links shoes in chains."""

import math

import numpy as np
import pytest

import puntobanco as pb
from helpers import DRAGON_TAGS, coverage
from puntobanco import shuffles as sh

UNSHUFFLED = pb.Rules(decks=2, shuffle=sh.Procedure([]))  # each shoe comes eight times
COUNTER = pb.systems.Counter("dragon7", DRAGON_TAGS, ramp={4: 1})


def test_a_shoe_that_is_dealt_eight_times_counts_once():
    def errors(shoes, rules):
        run = {"rules": rules, "seed": 9}
        result = pb.simulate(shoes, bets=["tiger_pair"], **run)
        trials = pb.backtest(pb.systems.Flat(), shoes, bankroll=3, target=6, coups=15, **run)
        estimates = [
            *map(result.house_edge, ["banker", "tiger_pair"]),
            result.probability("tie"),
            pb.count("dragon7", DRAGON_TAGS, shoes, **run).at(4).frequency,
            pb.perfect_play("dragon7", shoes, **run).win_per_shoe,
            pb.risk(COUNTER, shoes, **run).frequency,
            *(trials.ruin, trials.reached_target, trials.profit, trials.loss_per_unit_staked),
        ]
        return np.array([estimate.standard_error for estimate in estimates])

    # Each error from 64 groups is itself uncertain by 9%, and taking the shoe as the unit would give 0.35.
    assert errors(8 * 1024, UNSHUFFLED) / errors(1024, pb.Rules(decks=2)) == pytest.approx(np.ones(10), abs=0.45)


def test_intervals_cover_under_a_very_poor_shuffle():
    """With washed cards and no look at them, each shoe alone is uniform: so the perfect shuffle has the truth."""
    rules = pb.Rules(decks=1, shuffle=sh.Procedure([sh.Cut()], change_every=16))
    truth = pb.simulate(2 * 10**6, pb.Rules(decks=1), seed=0).probability("player_pair").value
    runs = [pb.simulate(1024, rules, seed=seed, threads=1).probability("player_pair") for seed in range(1, 201)]
    assert coverage(runs, truth) == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / 200))


@pytest.mark.slow
@pytest.mark.parametrize("chains", [2, 4, 10])
def test_intervals_cover_with_few_chains(chains):
    rules = pb.Rules(shuffle=sh.Procedure([sh.Cut()]))
    edges = [pb.simulate(8 * chains, rules, seed=seed, threads=1).house_edge("banker") for seed in range(400)]
    assert max(edge.standard_error for edge in edges) < math.inf
    share = coverage(edges, pb.exact().house_edge("banker"))
    assert share == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / 400))


def test_a_stub_of_a_chain_is_not_a_whole_batch():
    rules = pb.Rules(shuffle=sh.Procedure([sh.Cut()], change_every=20))
    assert pb.simulate(21, rules, seed=1).house_edge("player").standard_error == math.inf
    assert pb.backtest(pb.systems.Flat(), 21, bankroll=99, coups=80, rules=rules).profit.standard_error == math.inf
    edges = [pb.simulate(41, rules, seed=seed, threads=1).house_edge("player") for seed in range(300)]
    share = coverage(edges, pb.exact().house_edge("player"))
    assert share == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / 300))


def test_few_chains_are_not_trusted():
    assert pb.simulate(8, UNSHUFFLED, seed=1).house_edge("tie").standard_error == math.inf
    assert "95% interval" in str(pb.simulate(20, UNSHUFFLED, seed=1))
    assert "95% interval" not in str(pb.simulate(240, UNSHUFFLED, seed=1))
    assert pb.simulate(10**6, UNSHUFFLED, seed=1, precision=0.5).shoes == 64 * 8
