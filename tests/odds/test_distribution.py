"""The law of an amount: its moments, Lundberg's root and Kelly's stake."""

import math
from fractions import Fraction

import numpy as np
import pytest

import puntobanco as pb
from puntobanco._odds.laws.distribution import Distribution


def at_odds(odds, advantage):
    chance = (1 + advantage) / (1 + odds)
    return Distribution([odds, -1], [chance, 1 - chance])


def test_the_moments_of_counts_are_exact():
    die = Distribution([6, 5, 4, 3, 2, 1, 7], [2, 2, 2, 2, 2, 2, 0])
    assert (die.mean, die.variance, die.third_moment) == (Fraction(7, 2), Fraction(35, 12), 0)
    assert die.kurtosis == pytest.approx(303 / 175)
    assert (die.amounts.tolist(), die.chances.tolist()) == ([1, 2, 3, 4, 5, 6], [1 / 6] * 6)


def test_the_moments_of_floats():
    coin = Distribution(np.array([0.0, 1.0, 1.0]), np.array([1.5, 0.25, 0.25]))
    assert (coin.mean, coin.variance, coin.third_moment) == pytest.approx((1 / 4, 3 / 16, 3 / 32))
    assert (coin.kurtosis, coin.chance) == pytest.approx((7 / 3, 1 / 4))


@pytest.mark.parametrize("advantage", [1e-7, 0.01, 0.9])
def test_lundbergs_root_of_an_even_bet_is_the_logarithm_of_its_odds(advantage):
    assert at_odds(1, advantage).lundberg_root() == pytest.approx(2 * math.atanh(advantage), rel=1e-7)


def test_lundbergs_root_of_the_houses_side_of_the_banker():
    rows = pb.exact().paytable("banker")
    house = Distribution([-row.payout for row in rows], [row.probability for row in rows])
    assert round(house.lundberg_root(), 6) == 0.024610


@pytest.mark.parametrize(("odds", "advantage"), [(1, 0.02), (40, 0.08), (225, 1.0), (0.5, 0.3)])
def test_kellys_stake_is_the_advantage_over_the_odds(odds, advantage):
    assert at_odds(odds, advantage).kelly() == pytest.approx(advantage / odds, rel=1e-10)


def test_a_loser_and_a_sure_winner():
    for loser in at_odds(8, -0.1), Distribution([-1, 1], [1, 1]), Distribution([0], [1]):
        assert (loser.lundberg_root(), loser.kelly()) == (0, 0)
    winner = Distribution([0, 1], [1, 1])
    assert (winner.lundberg_root(), winner.kelly()) == (math.inf, math.inf)


def test_tilting_to_a_mean():
    assert at_odds(40, -0.07).with_mean(0.2).chances == pytest.approx(at_odds(40, 0.2).chances, rel=1e-12)
    tilted = Distribution([-1, 0, 1], [1, 1, 1]).with_mean(-3 / 7)
    assert tilted.chances == pytest.approx([4 / 7, 2 / 7, 1 / 7])
    with pytest.raises(ValueError, match="cannot have a mean of 40"):
        at_odds(40, 0).with_mean(40)
