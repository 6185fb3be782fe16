"""A review's `luck` for a long shot at hundreds of different stakes, whose total is lumpy."""

import math

import numpy as np
import pytest

from puntobanco._casino.review.floor import _LUCK_POINTS, _distribution_of_the_total
from puntobanco._casino.review.running_win import CoupOdds
from puntobanco._odds.laws.terms import Terms


@pytest.mark.slow
def test_luck_is_the_simulated_chance_of_winning_so_much():
    coups, pays, chance, runs = 330, 200, 0.004, 200_000
    stakes = np.arange(100.0, 100 + coups)
    terms = Terms.of_rows(np.c_[-stakes, pays * stakes], np.tile([1 - chance, chance], (coups, 1)))
    total = _distribution_of_the_total(CoupOdds(terms, np.arange(coups)))

    random = np.random.default_rng(1)
    hits = random.binomial(coups, chance, runs)
    staked_on_hits = np.bincount(np.arange(runs).repeat(hits), random.choice(stakes, hits.sum()), runs)
    for winning_coups in [0], [100], [329], [200, 300]:
        won = -stakes
        won[winning_coups] *= -pays
        simulated = np.mean(staked_on_hits >= stakes[winning_coups].sum())
        four_errors = 4 * math.sqrt(simulated * (1 - simulated) / runs)
        assert total.at_least_as_drawn(won, _LUCK_POINTS) == pytest.approx(simulated, abs=four_errors)
