"""The return to player, and the edge per resolved bet."""

from fractions import Fraction

import pytest

import puntobanco as pb


@pytest.mark.parametrize("bet, edge", [("banker", 1.1692), ("player", 1.3650), ("tie", 14.3596)])
def test_known_edges_per_resolved_bet(bet, edge):
    assert round(100 * float(pb.exact().house_edge(bet, per="resolved")), 4) == edge


def test_an_ez_bankers_three_card_7_is_a_push():
    odds = pb.exact(pb.Rules(variant="ez"), removed="5 5 K")
    resolved = 1 - odds.probability("tie") - odds.probability("dragon7")
    assert odds.house_edge("banker", per="resolved") == odds.house_edge("banker") / resolved


def test_a_bet_that_is_never_resolved_is_refused():
    only_ties = pb.exact(remaining="K K K K K K")
    assert only_ties.house_edge("player") == 0
    with pytest.raises(pb.Error, match="'player' always pushes"):
        only_ties.house_edge("player", per="resolved")


def test_a_win_that_cancels_a_loss_is_not_taken_for_a_push():
    odds = pb.exact()
    player, banker, tie = pb.bets.player(), pb.bets.banker(), pb.bets.tie()
    for package in player + banker, player + tie:
        with pytest.raises(pb.Error, match="may break even though none of its bets pushes"):
            odds.house_edge(package, per="resolved")
    assert odds.house_edge(3 * banker + tie, per="resolved") == odds.house_edge(3 * banker + tie)
    assert odds.house_edge(banker + 2 * banker, per="resolved") == 3 * odds.house_edge(banker, per="resolved")


def test_an_unknown_basis_is_refused():
    with pytest.raises(ValueError, match="per must be one of 'coup', 'resolved'"):
        pb.exact().house_edge("player", per="hand")


def test_the_return_is_a_share_of_every_stake():
    odds = pb.exact()
    assert odds.return_to_player("player_pair") == Fraction(12 * 31, 415)
    assert odds.return_to_player(3 * pb.bets.player_pair()) == Fraction(12 * 31, 415)
    package = 3 * pb.bets.banker() + pb.bets.tie()
    assert odds.return_to_player(package) == (3 * odds.return_to_player("banker") + odds.return_to_player("tie")) / 4


def test_a_fee_is_put_down_and_is_lost_on_a_push_too():
    bet = pb.bets.Multipliers(cards=8, chances={2: 0.938, 3: 0.062}, fee=0.2).player()
    odds = pb.exact()
    assert round(100 * float(odds.return_to_player(bet)), 4) == 98.8872
    assert odds.house_edge(bet, per="resolved") == odds.house_edge(bet) / (1 - odds.probability("tie"))
