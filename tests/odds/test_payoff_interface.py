"""Every bet has a `Payoff`, which answers or refuses clearly whatever the bet sees."""

import pickle
from fractions import Fraction

import numpy as np
import pytest

import puntobanco as pb
from puntobanco._odds.joint import covariance, joint_law, joint_law_without_ties
from puntobanco._odds.laws.moments import two_point_law, two_point_terms
from puntobanco._odds.listing import results_are_possible
from puntobanco._odds.opening_ranks import chance_of_no_tie, gain_from_ranks
from puntobanco._odds.payoff import Payoffs, payoff_of

RULES = pb.Rules()
SEES = ["outcome", "ranks", "opening", "suited", "cards"]


def pair(sees):
    return pb.Bet("pair", lambda c: np.where(c.player_pair, 11, -1), sees)


def payoff(name):
    return payoff_of(getattr(pb.bets, name)(), RULES)


@pytest.mark.parametrize("sees", SEES)
def test_making_a_payoff_calls_nothing(sees):
    found = payoff_of(pb.Bet("faulty", lambda c: 1 / 0, sees), RULES)
    assert found.is_priced_by_tally == (sees == "outcome")
    assert found.has_engine_form == found.has_quick_odds == (sees not in ("suited", "cards"))
    assert found.is_known_by_code == (sees in ("suited", "cards"))
    assert found.odds_may_take_minutes == (sees == "cards")
    with pytest.raises(ZeroDivisionError):
        _ = found.off_the_top


@pytest.mark.parametrize("sees", SEES)
def test_one_bet_has_the_same_answers_whatever_it_sees(sees):
    found = payoff_of(pair(sees), RULES)
    assert found.off_the_top.mean == Fraction(-43, 415)
    assert found.spread.chance == 31 / 415
    assert found.identity.startswith(f"{sees}:")
    coups = pb.deal(2, seed=1)
    assert found.on_coups(coups).tolist() == np.where(coups.player_pair, 11, -1).tolist()


def test_what_a_payoff_cannot_do_is_refused_with_the_cause():
    with pytest.raises(pb.Error, match="""'pair' has sees="suited", but this analysis follows only ranks"""):
        _ = payoff_of(pair("suited"), RULES).engine_form
    with pytest.raises(pb.Error, match="'perfect_pair' .* reads suits"):
        payoff("perfect_pair").require_only_ranks()
    assert [payoff_of(pair(sees), RULES).follows_ranks for sees in SEES] == [True, True, True, False, False]
    assert not payoff("perfect_pair").follows_ranks


def test_the_payoffs_of_one_call_are_made_once_and_can_be_pickled():
    payoffs, bet = Payoffs(RULES), pair("outcome")
    assert payoffs[bet] is payoffs[bet] is not payoff_of(bet, RULES)
    assert pickle.loads(pickle.dumps(payoffs[bet].engine_form)) == payoff("player_pair").engine_form
    del payoffs[bet]
    tie = payoffs[pb.bets.tie()]
    assert pickle.loads(pickle.dumps(payoffs))[pb.bets.tie()] == tie


def test_winners_alone_settle_only_some_bets():
    assert payoff("banker").by_winner == (-1, Fraction(19, 20), 0)
    assert payoff("dragon7").by_winner is None
    assert payoff_of(pb.bets.banker(), pb.Rules(variant="ez")).by_winner is None
    assert payoff_of(pair("cards"), RULES).by_winner is None


def test_totals_settle_what_winners_alone_do_not():
    winners, player, banker = np.array([[2, 6, 6], [2, 5, -1], [2, -1, -1], [0, -1, -1], [1, 7, 2]]).T
    np.testing.assert_equal(payoff("tiger_tie").on_results(winners, player, banker), [35, -1, np.nan, -1, np.nan])
    np.testing.assert_equal(payoff("tie").on_results(winners), [8, 8, 8, -1, -1])
    assert results_are_possible(winners, player, banker).tolist() == [True, True, True, True, False]
    assert np.isnan(payoff("tiger_pair").on_results(winners)).all()


def test_no_coup_has_a_total_above_nine():
    winners, totals = np.zeros(3, np.int8), np.array([9, 10, 77], np.int8)
    assert results_are_possible(winners, totals, None).tolist() == [True, False, False]
    np.testing.assert_equal(payoff("player").on_results(winners, totals), [1, np.nan, np.nan])


@pytest.mark.parametrize(
    "bets",
    [
        (pb.bets.banker(), pb.bets.dragon7()),
        (pb.bets.tie(), pb.bets.tiger_pair()),
        (pb.bets.player_pair(), pb.bets.perfect_pair()),
        (pb.bets.tie(), pb.Bet("nine", lambda c: np.where(c.banker_total == 9, 5, -1), "suited")),
    ],
    ids=lambda bets: bets[1].name,
)
def test_the_joint_law_has_each_bet_s_mean_and_the_covariance_of_their_sum(bets):
    payoffs = [payoff_of(bet, RULES) for bet in bets]
    payouts, chances = joint_law(payoffs)
    assert chances @ payouts == pytest.approx([float(each.off_the_top.mean) for each in payoffs], abs=1e-9)
    if payoffs[1].bet.name == "perfect_pair":  # their sum would take a long sweep
        player_is_suited, both_pair_banker_suited = 7 / 415, _player_pair_and_only_banker_suited()
        both_win = player_is_suited + both_pair_banker_suited
        expected = 12 * 26 * (both_win - 31 / 415 * payoffs[1].spread.chance)
    else:
        apart = sum(each.spread.variance for each in payoffs)
        expected = (pb.exact().std(bets[0] + bets[1]) ** 2 - apart) / 2
    assert covariance(*payoffs) == pytest.approx(expected, abs=1e-9)


def _player_pair_and_only_banker_suited():
    """The player has a pair in two suits, which leaves seven copies of two cards and eight of the other fifty."""
    return 24 / 415 * (2 * 7 * 6 + 50 * 8 * 7) / (414 * 413)


def test_without_ties_the_main_bets_are_opposed():
    payouts, chances = joint_law_without_ties([payoff("player"), payoff("banker")])
    assert sorted(payouts.tolist()) == [[-1, 0.95], [1, -1]]
    assert sorted(chances) == pytest.approx([0.493175, 0.506825], abs=1e-6)


def test_the_ranks_of_the_opening_agree_with_given_cards():
    given = pb.exact(given="9 K")
    gain = gain_from_ranks(payoff("player"), (0, 1))[8, 12]
    assert gain == pytest.approx(float(pb.exact().house_edge("player") - given.house_edge("player")))
    assert chance_of_no_tie(RULES, 2)[8, 12] == pytest.approx(float(1 - given.probability("tie")))


@pytest.mark.parametrize("moments", [(0.5, 2.0, 3.0), (-1.0, 4.0, -7.0), (0.0, 1.0, 0.0), (0.0, 1.0, 1e9), (2.0, 0, 0)])
def test_a_law_of_two_points_has_the_moments_that_it_was_given(moments):
    law = two_point_law(*moments)
    assert (law.mean, law.variance, law.third_moment) == pytest.approx(moments)
    terms = two_point_terms(*np.array([moments], float).T)
    assert (*terms.mean, *terms.variance, *terms.moment(3)) == pytest.approx(moments)
