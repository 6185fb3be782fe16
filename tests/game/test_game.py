"""The coup, the shoe and the rules."""

import dataclasses
import itertools
import pickle
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import puntobanco as pb
from helpers import DRAGON_TAGS, ENGINES, MIN_CUT, any_rules, first_shoes, seeds, stacked
from puntobanco import _core, reference

# By the banker's total, then the value of the player's third card; the last column is for a player who stood.
BANKER_DRAWS = """
    DDDDDDDDDD D
    DDDDDDDDDD D
    DDDDDDDDDD D
    DDDDDDDD.D D
    ..DDDDDD.. D
    ....DDDD.. D
    ......DD.. .
    .......... .
""".replace(" ", "").split()


def test_the_tableau_in_every_case():
    for player, banker, fifth in itertools.product(range(10), repeat=3):
        natural = player > 7 or banker > 7
        player_draws = not natural and player < 6
        banker_draws = not natural and BANKER_DRAWS[banker][fifth if player_draws else 10] == "D"
        banker_third = banker_draws * (1 if player_draws else fifth)
        expected = ((player + fifth * player_draws) % 10, (banker + banker_third) % 10, player_draws, banker_draws)

        cards = [4 * ((value - 1) % 10) for value in (player, 0, banker, 0, fifth, 1)]
        assert reference.play_coup(cards).outcome[:4] == expected
        coup = pb.coup(cards)
        assert (coup.player_total, coup.banker_total, coup.player_drew, coup.banker_drew) == expected
        assert coup.natural == natural


def test_a_third_card_worth_nothing_is_still_a_third_card():
    coup = pb.coup("2 K 3 3 Q 4", rules="las_vegas")
    assert (coup.player_total, coup.banker_total, coup.winner) == (5, 7, pb.Winner.BANKER)
    assert coup.player_values == (2, 3, 0)
    assert coup.banker_ranks == (pb.Rank.KING, pb.Rank.THREE, pb.Rank.FOUR)


def test_cards_as_text():
    coup = pb.coup("as, 8H  Th K♠")
    assert (coup.player_cards, coup.banker_cards) == ((3, 30, 255), (38, 51, 255))
    assert coup.banker_suits == (pb.Suit.HEARTS, pb.Suit.SPADES, -1)
    assert coup == pb.coup(["A♠️", "8h", "10h", 51]) != pb.coup("As 8h Th Kd")
    assert not pb.coup("J Q 4 4").player_pair
    assert pb.coup("J Q 4 4").banker_pair


@pytest.mark.parametrize("column", ["player_suits", "player_cards"])
def test_an_unknown_suit_is_not_a_missing_card(column):
    with pytest.raises(ValueError, match="suits that are unknown"):
        getattr(pb.coup("9 Ks 2s 3s"), column)


@pytest.mark.parametrize(
    "cards, cause", [("2 2 2 2 2", "runs out"), ("", "runs out"), ("9 K 1x 3", "'1x'"), ([52] * 6, "52")]
)
def test_cards_that_make_no_coup(cards, cause):
    with pytest.raises(ValueError, match=cause):
        pb.coup(cards)


# Each of these coups takes four cards, so they start at 0, 4, 8 ...
NATURALS = "9 K 2 2  9 K 2 2  9 K 3 3  9 K 3 3  8 Q 4 4"


@pytest.mark.parametrize(
    "in_front, coups",
    [
        (7, {"finish": 2, "stop": 2, "one_more": 3, "always_one_more": 3}),
        (8, {"finish": 3, "stop": 2, "one_more": 3, "always_one_more": 4}),
        (9, {"finish": 3, "stop": 3, "one_more": 4, "always_one_more": 4}),
    ],
)
def test_each_ending_around_the_cut_card(in_front, coups):
    for ending, expected in coups.items():
        rules = pb.Rules(decks=1, burn=0, cut_card=52 - in_front, last_coup=ending)
        assert len(pb.play(stacked(NATURALS), rules)) == expected
        assert len(list(reference.play_shoe(rules, stacked(NATURALS)[0].tolist(), rules.cut_card))) == expected


@pytest.mark.parametrize("first, gone", [("A", 2), ("9", 10), ("10", 11), ("K", 11)])
def test_the_first_card_sets_the_burn(first, gone):
    cards = stacked(first)
    assert pb.play(cards, pb.Rules(decks=1))[0].player_cards[:2] == tuple(cards[0, gone : gone + 2])


@given(any_rules(), seeds, first_shoes, st.integers(1, 70))
def test_every_engine_gives_the_references_integers(rules, seed, first, shoes):
    options = {"seed": seed, "first_shoe": first}
    tally = pb.simulate(shoes, rules, engine="reference", **options)
    cards = pb.shuffle(shoes, rules, engine="reference", **options)
    coups = pb.deal(shoes, rules, engine="reference", **options)
    for engine in ENGINES:
        assert pb.simulate(shoes, rules, engine=engine, **options) == tally
        assert np.array_equal(pb.shuffle(shoes, rules, engine=engine, **options), cards)
        for dealt in pb.deal(shoes, rules, engine=engine, **options), pb.play(cards, rules, **options):
            for column in ("shoe", "coup", "player_cards", "banker_cards", "_cells", "position", "unseen"):
                assert np.array_equal(getattr(dealt, column), getattr(coups, column))


@pytest.mark.parametrize("ending", MIN_CUT)
@pytest.mark.parametrize("burn", [0, 1, 2, 3, 4, "first_card"])
def test_cut_cards_at_both_extremes(ending, burn):
    least, most = MIN_CUT[ending], 52 - (11 if burn == "first_card" else burn) - (ending == "stop")
    for cut in least, least + 1, most - 1, most, (least, most), (most - 1, most):
        rules = pb.Rules(decks=1, cut_card=cut, last_coup=ending, burn=burn)
        for job in pb.simulate, lambda *run, **how: pb.count("tie", DRAGON_TAGS, *run, **how):
            expected = job(40, rules, seed=1, engine="reference")
            assert all(job(40, rules, seed=1, engine=engine) == expected for engine in ENGINES)
        assert len(pb.deal(40, rules, seed=1)) == expected.at(0).coups >= 40


@given(any_rules(), seeds, st.integers(1, 20_000), st.integers(1, 20_000), st.integers(1, 5))
def test_any_split_and_any_threads_give_the_same(rules, seed, some, more, threads):
    parts = pb.simulate(some, rules, seed=seed, threads=threads, engine=ENGINES[max(len(ENGINES) - 2, 0)])
    parts += pb.simulate(more, rules, seed=seed, first_shoe=some, threads=1)
    assert parts == pb.simulate(some + more, rules, seed=seed, threads=3)


@pytest.mark.slow
@pytest.mark.parametrize("decks, max_coups, shoes", [(8, 65, 10**6), (1, 1, 3 * 10**7), (12, 95, 10**6)])
def test_the_whole_tally_against_exact_odds(decks, max_coups, shoes):
    ways = np.zeros((10, 10, 2, 2, 2, 2))
    for outcome, count in reference.exact_ways([4 * decks] * 13).items():
        ways[tuple(map(int, outcome))] = count
    tally = pb.simulate(shoes, pb.Rules(decks=decks, max_coups=max_coups), seed=5).tally
    assert tally.sum() == shoes * max_coups
    assert not tally[ways == 0].any()
    assert stats.chisquare(tally[ways > 0], ways[ways > 0] / ways.sum() * tally.sum()).pvalue > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize(
    "behind, ending, eight, six",
    [
        (7, "finish", 81.898, 60.849),
        (7, "stop", 81.696, 60.647),
        (14, "one_more", 81.279, 60.229),
        (14, "always_one_more", 81.480, 60.432),
    ],
)
def test_coups_in_a_shoe(behind, ending, eight, six):
    shoes, spread = 2 * 10**6, 1.7  # the standard deviation of a shoe's coups is below this
    for decks, expected in (8, eight), (6, six):
        result = pb.simulate(shoes, pb.Rules(decks=decks, cut_card=behind, last_coup=ending), seed=6)
        assert result.coups / shoes == pytest.approx(expected, abs=0.005 + 4 * spread / shoes**0.5)


def test_presets():
    assert pb.Rules.preset("spain") == pb.Rules()
    assert dataclasses.astuple(pb.Rules()) == (8, 7, "finish", "first_card", "pairs", None, "standard", 0.05, 8, None)
    assert pb.Rules.preset("las_vegas", decks=6) == pb.Rules(
        decks=6, cut_card=14, last_coup="one_more", deal="alternate"
    )
    assert pb.Rules.preset("macau") == pb.Rules(cut_card=12, deal="alternate")
    assert pb.Rules.preset("online") == pb.Rules(cut_card=52, deal="alternate")


def test_rules_are_values():
    rules = pb.Rules(decks=np.int8(6), cut_card=[10, 20.0])
    assert {rules} == {pb.Rules(decks=6, cut_card=(10, 20)), pickle.loads(pickle.dumps(rules))}
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.decks = 8


@pytest.mark.parametrize(
    "fields, error",
    [
        ({"decks": 0}, ValueError),
        ({"decks": 13}, ValueError),
        ({"decks": True}, TypeError),
        ({"decks": "8"}, TypeError),
        ({"cut_card": 5}, ValueError),
        ({"cut_card": 10, "last_coup": "one_more"}, ValueError),
        ({"cut_card": 11, "last_coup": "always_one_more"}, ValueError),
        ({"cut_card": 406}, ValueError),
        ({"cut_card": (20, 10)}, ValueError),
        ({"cut_card": (7, 8, 9)}, ValueError),
        ({"cut_card": None}, TypeError),
        ({"burn": -1}, ValueError),
        ({"burn": "first"}, ValueError),
        ({"burn": 410}, ValueError),
        ({"deal": "pair"}, ValueError),
        ({"max_coups": 0}, ValueError),
        ({"variant": "EZ"}, ValueError),
        ({"commission": 5}, ValueError),
        ({"commission": float("nan")}, ValueError),
        ({"tie_pays": 0}, ValueError),
    ],
)
def test_bad_rules_name_their_field(fields, error):
    with pytest.raises(error, match=next(iter(fields))):
        pb.Rules(**fields)


def test_python_and_the_core_refuse_the_same_rules():
    def accepts(make):
        try:
            make()
        except ValueError:
            return False
        return True

    for ending, cut, burn in itertools.product(MIN_CUT, range(54), ["first_card", 0, 1, 20, 40, 46]):
        fields = {"decks": 1, "cut_card": cut, "last_coup": ending, "burn": burn}
        unchecked = SimpleNamespace(shuffle=None, deal="pairs", max_coups=None, **fields)
        assert accepts(partial(pb.Rules, **fields)) == accepts(partial(_core.rule_fields, unchecked))
