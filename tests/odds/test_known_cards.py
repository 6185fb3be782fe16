"""What a glimpse of the next cards is worth."""

import pickle
from fractions import Fraction

import pytest

import puntobanco as pb


@pytest.mark.parametrize(
    "cards, groups, edge",
    [([1], None, 6.7647), ([3], None, 6.7647), (1, ["6 7 8 9"], 6.7647), ([2], None, 6.4057), ([4], None, 6.4057)],
)
def test_one_known_card(cards, groups, edge):
    """Eliot Jacobson's figures, as are the next."""
    assert round(100 * float(pb.known_cards(cards, groups, rules="macau").edge), 4) == edge


def test_a_rank_is_not_taken_for_a_code():
    high = [pb.Rank.SIX, pb.Rank.SEVEN, pb.Rank.EIGHT, pb.Rank.NINE]
    assert pb.exact(given=[high, pb.Rank.KING]).total == pb.exact(given=["6 7 8 9", "K"]).total
    assert pb.exact(removed=high).counts == pb.exact(removed="6 7 8 9").counts
    assert pb.known_cards(groups=[high]).edge == pb.known_cards(groups=["6 7 8 9"]).edge
    with pytest.raises(TypeError, match="a value, a rank or a code"):
        pb.known_cards(groups=[[6, 7, 8, 9]])


def test_edge_sorting():
    known = pickle.loads(pickle.dumps(pb.known_cards([1, 2, 3, 4], ["6 7 8 9"], rules="macau")))
    assert [round(100 * float(share), 3) for share in (known.edge, 1 - known.frequency)] == [20.928, 22.824]
    table = known.table
    assert (table.chance.sum(), table.chance @ table.advantage) == pytest.approx((1, known.edge))
    assert (table.seen[0], table.bet[0], table.bet[-1]) == (", ".join(["6 7 8 9"] * 4), "tie", "")
    assert "20.9281%" in str(known)


def test_known_cards_with_side_bets_and_sights_that_cannot_be():
    rules = pb.Rules(decks=1)
    known = pb.known_cards([2, 1], ["As"], ["player_pair", "perfect_pair"], rules)
    assert len(known.table.seen) == 3
    assert known.edge == 0
    pairs = pb.known_cards([1, 2], ["As", "Ah"], ["player_pair"], rules)
    assert (pairs.edge, pairs.frequency) == (Fraction(22, 52 * 51), Fraction(2, 52 * 51))


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"cards": [0]}, "from 1 to 6"),
        ({"cards": [1, 1]}, "twice"),
        ({"groups": ["6 7", "7 8"]}, "7 in more than one"),
        ({"bets": []}, "at least one"),
        ({"cards": range(1, 7), "groups": list("A23456789TJQK")}, "4,826,809 combinations"),
    ],
)
def test_what_known_cards_refuses(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        pb.known_cards(**arguments)
