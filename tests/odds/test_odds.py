"""Exact odds."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import puntobanco as pb
from helpers import ENGINES
from puntobanco import reference


@pytest.mark.parametrize(
    "decks, banker, player, tie, total",
    [
        (8, 2292252566437888, 2230518282592256, 475627426473216, 4998398275503360),
        (6, 403095751234560, 392220492728832, 83552962932288, 878869206895680),
        (1, 6737232640, 6548674432, 1372227328, 14658134400),
    ],
)
def test_six_card_draws(decks, banker, player, tie, total):
    odds = pb.exact(pb.Rules(decks=decks))
    assert odds.total == odds.ways.sum() == total
    assert [odds.probability(bet) * total for bet in ("banker", "player", "tie")] == [banker, player, tie]


def test_coups_by_their_cards():
    by_draws = pb.exact().ways.sum(axis=(0, 1, 4, 5))
    assert [by_draws[0, 0], by_draws[0, 1] + by_draws[1, 0], by_draws[1, 1]] == [
        1893735611458560,
        1516734808780800,
        1587927855264000,
    ]
    assert np.count_nonzero(pb.exact().ways) == 673


@pytest.mark.parametrize(
    "bet, fields, edge",
    [
        ("banker", {}, 1.0579),
        ("player", {}, 1.2351),
        ("tie", {}, 14.3596),
        ("tie", {"tie_pays": 9}, 4.8440),
        (pb.bets.tie(pays=9), {}, 4.8440),
        ("banker", {"commission": 0.04}, 0.5993),
        (pb.bets.banker(pays=0.96), {}, 0.5993),
        ("banker", {"variant": "ez"}, 1.0183),
        ("banker", {"variant": "half_on_six"}, 1.4581),
        ("player_pair", {}, 10.3614),
        ("banker_pair", {}, 10.3614),
        ("either_pair", {}, 13.7099),
        ("perfect_pair", {}, 13.0294),
        ("dragon7", {}, 7.6113),
        ("panda8", {}, 10.1876),
        ("player_bonus", {}, 2.6517),
        ("banker_bonus", {}, 9.3731),
        ("lucky6", {}, 16.6836),
        (pb.bets.lucky6(pays=(12, 23)), {}, 11.6985),
        ("small_tiger", {}, 14.3325),
        ("tiger_tie", {}, 30.7354),
        (pb.bets.tiger_tie(pays=45), {}, 11.4952),
        ("small", {}, 5.2829),
        ("big", {}, 4.3457),
        ("tie_on_0", {}, 12.4527),
        ("tie_on_9", {}, 10.6348),
        ("super_lucky7", {}, 14.8343),
        ("ox6", {}, 10.3376),
    ],
)
def test_house_edges(bet, fields, edge):
    assert round(100 * float(pb.exact(pb.Rules(**fields)).house_edge(bet)), 4) == edge


def test_standard_deviations():
    assert [round(pb.exact().std(bet), 4) for bet in ("banker", "player", "tie", "dragon7")] == [
        0.9274,
        0.9512,
        2.6409,
        6.0849,
    ]


@pytest.mark.parametrize(
    "bet, effects",
    [
        ("banker", [440, 522, 649, 1157, -827, -1132, -827, -502, -231, 188]),
        ("tie", [1293, -2392, -2141, -2924, -2644, -11595, -10914, 6543, 4260, 5129]),
    ],
)
def test_effects_of_removal(bet, effects):
    assert [round(effect * 1e7) for effect in pb.exact().effects_of_removal(bet)] == effects + effects[-1:] * 3


def test_effects_of_removal_for_a_suited_bet_and_a_missing_rank():
    odds = pb.exact(remaining="As As Ah 2c 2c 9d Kd Kd Ks")
    without = [
        pb.exact(remaining=f"{aces} 2c 2c 9d Kd Kd Ks").house_edge("perfect_pair")
        for aces in ("As Ah", "As Ah", "As As")
    ]
    effects = odds.effects_of_removal("perfect_pair")
    assert effects[0] == float(odds.house_edge("perfect_pair") - sum(without) / 3)
    assert math.isnan(effects[2])


def test_tiger_pair_in_closed_form():
    first, twins, two = Fraction(31, 415), Fraction(30 * 29, 414 * 413), Fraction(384 * 31, 414 * 413)
    expected = {100: first * twins, 20: first * two, 4: 2 * first * (1 - twins - two)}
    assert {row.payout: row.probability for row in pb.exact().paytable("tiger_pair")[:3]} == expected


def test_payouts_are_read_as_fractions():
    assert [row.payout for row in pb.exact().paytable("banker")] == [Fraction(19, 20), 0, -1]
    for payout, fraction in (
        (1 - 0.07, Fraction(93, 100)),
        (7 / 6, Fraction(7, 6)),
        (np.float32(0.95), Fraction(19, 20)),
    ):
        assert pb.exact().house_edge(pb.Bet("flat", lambda c, payout=payout: np.full(len(c), payout))) == -fraction
    assert sum(row.expected_return for row in pb.exact().paytable("player_bonus")) == -pb.exact().house_edge(
        "player_bonus"
    )


def cells_of(ways):
    return {cell: int(ways[cell]) for cell in map(tuple, np.argwhere(ways).tolist())}


SAME_THIRDS = pb.Bet("thirds", lambda c: np.where(c.player_ranks[:, 2] == c.banker_ranks[:, 2], 2.5, -1), "ranks")


@settings(max_examples=6)
@given(st.lists(st.sampled_from([0, 1, 4, 8, 12, 20, 24, 28, 32, 36, 36, 40, 41, 48]), min_size=6, max_size=7))
def test_small_shoes_against_every_order(cards):
    coups = [reference.play_coup(order) for order in itertools.permutations(cards, 6)]
    odds = pb.exact(remaining=cards)
    assert cells_of(odds.ways) == Counter(coup.outcome for coup in coups)
    same = sum([card // 4 for card in coup.player[2:]] == [card // 4 for card in coup.banker[2:]] for coup in coups)
    assert odds.probability(SAME_THIRDS) == Fraction(same, len(coups))
    perfect = sum(coup.player[0] == coup.player[1] or coup.banker[0] == coup.banker[1] for coup in coups)
    assert odds.probability("perfect_pair") == Fraction(perfect, len(coups))


@pytest.mark.slow
@pytest.mark.parametrize("counts", [[48] * 13, [0, 1, 2, 48, 0, 7, 1, 30, 5, 0, 1, 44, 3], [0] * 12 + [6]])
def test_any_shoe_against_the_references_enumerator(counts):
    assert cells_of(pb.exact(pb.Rules(decks=12), counts=counts).ways) == reference.exact_ways(counts)


def test_three_ways_to_name_a_shoe():
    counts = np.full(52, 8)
    counts[[18, 19, 51]] -= 1
    shoes = [
        pb.exact(removed="5 5 K"),
        pb.exact(removed=[18, 19, 51]),
        pb.exact(counts=counts),
        pb.exact(counts=counts.reshape(13, 4).sum(axis=1)),
        pb.exact(remaining=np.repeat(np.arange(52), counts)),
    ]
    assert len({odds.house_edge("tie") for odds in shoes} - {pb.exact().house_edge("tie")}) == 1
    with pytest.raises(ValueError, match="'perfect_pair' needs suits"):
        shoes[0].house_edge("perfect_pair")
    aces = pb.Bet("aces", lambda c: np.where(c.player_ranks[:, 0] == pb.Rank.ACE, 11, -1), "opening")
    assert shoes[0].probability(aces) == Fraction(32, 413)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"removed": "5 " * 33}, "33 of rank 5"),
        ({"removed": "5h " * 9}, "9 of 5h"),
        ({"remaining": "A 2 3 4 5"}, "5 cards"),
        ({"counts": [1] * 10}, "13 numbers"),
        ({"counts": [-1] + [4] * 12}, r"counts\[0\] is -1"),
        ({"counts": [4.5] * 13}, "4.5"),
        ({"removed": "5", "counts": [4] * 13}, "not both"),
    ],
)
def test_shoes_that_cannot_be(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        pb.exact(**arguments)


@pytest.mark.slow
@pytest.mark.parametrize("bet", ["banker", "dragon7", "either_pair", "tiger_pair"])
def test_expectation_is_the_exact_one(bet):
    rows = np.random.default_rng(1).integers(0, 49, (1003, 13))
    rows[:4] = [[48] * 13, [0] * 12 + [6], [1] * 6 + [0] * 7, [0, 1] * 6 + [2]]
    rules = pb.Rules(decks=12)
    values = pb.expectation(bet, rows, rules)
    for row in (0, 1, 2, 3, 300, 1002):
        assert values[row] == pytest.approx(-pb.exact(rules, counts=rows[row]).house_edge(bet), abs=1e-13)
    for engine in ENGINES:
        assert np.array_equal(pb.expectation(bet, rows, rules, engine=engine, threads=3), values)
    assert pb.expectation(bet, rows[:2], rules, engine="reference") == pytest.approx(values[:2], abs=1e-13)


def test_what_expectation_refuses():
    assert pb.expectation("tie", np.empty((0, 13))).shape == (0,)
    for counts, cause in ([[4] * 13, [0] * 13], r"counts\[1\] leaves 0"), ([4] * 13, "shape"), ([[33] * 13], "decks=8"):
        with pytest.raises(ValueError, match=cause):
            pb.expectation("tie", counts)
    with pytest.raises(ValueError, match="reads suits"):
        pb.expectation("perfect_pair", [[4] * 13])
