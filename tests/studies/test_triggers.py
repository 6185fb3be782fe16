"""A count's best trigger and its ramp."""

import math

import numpy as np
import pytest

import puntobanco as pb
from helpers import DRAGON_TAGS
from puntobanco import shuffles

ONE_DECK = pb.Rules(decks=1)


@pytest.mark.slow
@pytest.mark.parametrize("bet", ["banker", "dragon7"])
def test_the_win_at_the_best_trigger_is_unbiased(bet):
    """With one deck, counting beats the banker too, by far less than these runs can see."""
    tags, seeds = pb.best_tags(bet, rules=ONE_DECK), 60
    long_run = pb.count(bet, tags, 10**7, ONE_DECK, seed=seeds)
    errors = []
    for seed in range(seeds):
        study = pb.count(bet, tags, 5000, ONE_DECK, seed=seed)
        found, truth = study.at(study.best_trigger).win_per_shoe, long_run.at(study.best_trigger).win_per_shoe
        errors.append((found.value - truth.value) / found.standard_error)
    assert abs(np.mean(errors)) < 3 / math.sqrt(seeds)


@pytest.mark.parametrize("bet, level, published", [("dragon7", 2, 4), ("panda8", 4, 11)])
def test_the_best_trigger_is_the_published_one_however_short_the_run(bet, level, published):
    assert pb.count(bet, pb.best_tags(bet, level), 1, "las_vegas").best_trigger == published


@pytest.mark.slow
@pytest.mark.parametrize("bet, tags", [("banker", pb.best_tags("banker")), ("dragon7", -np.array(DRAGON_TAGS))])
def test_where_no_count_wins_none_is_named(bet, tags):
    for seed in range(4):
        study = pb.count(bet, tags, 10**4, "macau", seed=seed)
        assert "No count wins" in str(study)
        assert "(best)" not in str(study)
        assert study.at(study.best_trigger).bets == 0 < study.at(study.best_trigger - 1).bets


def test_the_best_trigger_of_a_bet_on_suits():
    def pays(coups):
        first, second = coups.player_cards[:, 0], coups.player_cards[:, 1]
        return np.where((first % 4 == second % 4) & (first // 4 < 6) & (second // 4 < 6), 17, -1)

    study = pb.count(pb.Bet("low flush", pays, "opening"), [-7] * 6 + [6] * 7, 10**6, ONE_DECK, seed=1)
    best = study.best_trigger
    below, above = (study.at(best + step) for step in (-10, 10))
    middle = study.at(best)

    def advantage(wider, narrower):
        return (wider.win_per_shoe.value - narrower.win_per_shoe.value) / (wider.bets - narrower.bets)

    assert advantage(below, middle) < 0 < advantage(middle, above)


def test_a_procedure_that_can_change_the_odds_has_no_best_trigger():
    steps = [shuffles.Riffle(2), shuffles.Cut()]
    washed, new = (
        pb.count("dragon7", DRAGON_TAGS, 80, pb.Rules(shuffle=shuffles.Procedure(steps, start=start)), seed=1)
        for start in ("washed", "new")
    )
    assert washed.best_trigger == 4
    assert "No trigger is named the best" in str(new)
    with pytest.raises(ValueError, match=r"can change the odds.*by_true_count"):
        new.best_trigger  # noqa: B018


def stakes_and_advantages(bet, counts):
    """Shares of the bankroll that a ramp stakes at some true counts; and the advantages there, by expectations."""
    rules, tags = pb.Rules(decks=2), pb.best_tags(bet)
    ramp = pb.count(bet, tags, 10**7, rules, seed=1).ramp(10**6, (1, 10**6)).ramp
    coups = pb.deal(2 * 10**4, rules, seed=2)
    by_rank = [*tags.tags, *tags.tags[-1:] * 3]
    true_counts = 52 * ((8 - coups.unseen) @ by_rank) // coups.unseen.sum(axis=1)
    advantages = [pb.expectation(bet, coups.unseen[true_counts == count], rules).mean() for count in counts]
    return [ramp[count] / 10**6 for count in counts], advantages


@pytest.mark.slow
def test_at_long_odds_kellys_stake_is_the_advantage_over_the_odds():
    stakes, advantages = stakes_and_advantages("tie_on_2", [13, 26])
    assert advantages[-1] > 1  # where the advantage over the variance is less than half of it
    odds = float(pb.exact().paytable("tie_on_2")[0].payout)
    assert stakes == pytest.approx(np.array(advantages) / odds, rel=0.25)  # the fitted cubic is only so good


def test_the_ramp_of_a_bet_with_two_prizes_maximises_the_logarithm():
    always_ahead = pb.bets.lucky6((20, 40))
    ramp = pb.count(always_ahead, [0] * 10, 10**6, pb.Rules(max_coups=10), seed=1).ramp(10**6, (1, 10**6)).ramp
    payouts, chances = np.array([(row.payout, row.probability) for row in pb.exact().paytable(always_ahead)], float).T
    shares = np.linspace(0, 0.1, 10_001)
    best = shares[(np.log1p(np.outer(shares, payouts)) @ chances).argmax()]
    assert ramp[0] / 10**6 == pytest.approx(best, rel=0.02)
