"""Bets made of events, and of other bets."""

import copy
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import puntobanco as pb
from helpers import DATA
from puntobanco import bets
from puntobanco._odds.payoff import payoff_of

COUPS = pb.deal(200, seed=1)


def eight(c):
    return c.player_total == 8


def test_a_sum_has_the_variance_of_the_whole():
    odds, package = pb.exact(), bets.dragon7() + 0.5 * bets.panda8()
    dragon, panda = odds.probability("dragon7"), odds.probability("panda8")
    chances = {Fraction(79, 2): dragon, Fraction(23, 2): panda, Fraction(-3, 2): 1 - dragon - panda}
    assert {row.payout: row.probability for row in odds.paytable(package)} == chances
    assert odds.house_edge(package) == odds.house_edge("dragon7") + odds.house_edge("panda8") / 2
    variance = sum(pay**2 * chance for pay, chance in chances.items()) - odds.house_edge(package) ** 2
    assert odds.std(package) == math.sqrt(variance)
    assert odds.std(bets.tie() + np.float64(-1) * bets.tie()) == 0
    assert odds.house_edge(sum([bets.banker() * Fraction(1, 3)] * 3)) == odds.house_edge("banker")


def test_bets_subtract_and_negate():
    odds, difference = pb.exact(), bets.banker() - bets.player()
    assert np.array_equal(difference.pays(COUPS), bets.banker().pays(COUPS) - bets.player().pays(COUPS))
    assert odds.house_edge(difference) == odds.house_edge("banker") - odds.house_edge("player")
    assert odds.house_edge(-bets.tie()) == -odds.house_edge("tie")
    assert odds.std(bets.tie() - bets.tie()) == 0
    assert pickle.loads(pickle.dumps(difference)).name == "banker + -1 * player"
    with pytest.raises(TypeError):
        bets.tie() - 1


def opening(column, value):
    return pb.Bet(column, lambda c: np.where(getattr(c, column)[:, :2].sum(axis=1) == value, 5, -1), "opening")


@pytest.mark.slow
@pytest.mark.parametrize(
    "other, sees",
    [
        (bets.player(), "outcome"),
        (bets.tiger_pair(), "ranks"),
        (opening("player_ranks", 5), "ranks"),
        (bets.perfect_pair(), "suited"),
        (opening("banker_suits", 4), "cards"),
    ],
)
def test_a_sum_sees_what_its_parts_need(other, sees):
    both, odds = bets.tie() + 2 * other, pb.exact(remaining="Ah Ah 5h 5s 5s 9d Kc Qh 2h")
    assert both.sees == sees
    assert np.array_equal(both.pays(COUPS), bets.tie().pays(COUPS) + 2 * other.pays(COUPS))
    assert odds.house_edge(both) == odds.house_edge("tie") + 2 * odds.house_edge(other)


def test_a_payoff_may_call_bets_that_see_no_more():
    twice = pb.Bet("own", lambda c: 2 * bets.tie().pays(c))
    assert pb.exact().house_edge(twice) == 2 * pb.exact().house_edge("tie")
    all_three = pb.Bet("three", lambda c: c.player_ranks.sum(axis=1), "ranks")
    for inner, sees, remedy in [
        (bets.tiger_pair(), "outcome", "ranks"),
        (opening("player_suits", 4), "suited", "cards"),  # which would be shown renamed suits
        (all_three, "opening", "ranks"),  # which would be shown two cards
    ]:
        with pytest.raises(ValueError, match=f"'outer'.*sees=\"{remedy}\""):
            pb.Bet("outer", inner.pays, sees).pays(COUPS)


def test_a_random_part_is_still_refused():
    draw = np.random.default_rng(1).random
    lottery = pb.Bet.from_events("lottery", {"luck": (lambda c: draw(len(c)) < 0.5, 1)})
    for use in pb.exact().events, pb.par_sheet, lambda bet: pb.exact().std(bet + bets.tie()):
        with pytest.raises(ValueError, match="random numbers"):
            use(lottery)


def test_sums_go_wherever_a_bet_does():
    halves = 0.5 * bets.player() + 0.5 * bets.tiger_pair()
    paid = halves.pays(COUPS)
    assert pb.simulate(200, seed=1, bets=[halves]).house_edge(halves).value == pytest.approx(-paid.mean())

    class Always(pb.systems.System):
        def bet(self, history, bankroll):
            return halves, 1

    assert Always().replay(COUPS[:50], 1000).bankroll[-1] == 1000 + paid[:50].sum()
    table = pb.Table(bets=[halves], seed=1)
    table.sit("Ana", 1, 100)
    table.bet("Ana", copy.copy(halves), 10)
    assert table.play()
    assert table.chips("Ana") == 100 + 10 * paid[0]
    with pytest.raises(ValueError, match="more than its stake"):
        pb.Table(bets=[bets.player() + bets.tie()])


def test_the_first_event_that_holds_is_paid():
    events = {"tie": (lambda c: eight(c) & (c.banker_total == 8), 0), "eight": (eight, 4), "hidden": (eight, 9)}
    bet, odds = pb.Bet.from_events("eights", events), pb.exact()
    assert [bet.pays(pb.coup(cards)) for cards in ("K 8 K 8", "K 8 K 9", "K 9 K 8")] == [0, 4, -1]
    ties, eights = odds.ways[8, 8].sum(), odds.ways[8].sum()
    assert [row[:3] for row in odds.events(bet)] == [
        ("tie", 0, ties),
        ("eight", 4, eights - ties),
        ("hidden", 9, 0),
        ("anything else", -1, odds.total - eights),
    ]
    assert [row.label for row in odds.events(2 * bets.banker())] == ["1.9", "0", "-2"]


def test_event_rows_that_an_earlier_release_pickled():
    assert pickle.loads((DATA / "event_rows_1_1.pickle").read_bytes()) == pb.exact().events("tie")


def test_made_bets_pickle_under_public_names():
    bet = pb.Bet.from_events("eights", {"eight": (eight, 4)}) + 2 * bets.lucky6((12, 23))
    assert b"puntobanco._" not in (stored := pickle.dumps(bet))
    assert np.array_equal(pickle.loads(stored).pays(COUPS), bet.pays(COUPS))


@pytest.mark.parametrize(
    "events, error, cause",
    [
        ([("a", eight, 1)], TypeError, "dict"),
        ({}, ValueError, "at least one"),
        ({"a": (4, eight)}, TypeError, "condition of event 'a'"),
        ({"a": (eight, math.nan)}, ValueError, "odds of event 'a'"),
        ({"a": (eight, 1e13)}, ValueError, r"10\*\*12"),
        ({" ": (eight, 1)}, ValueError, "blank"),
        ({"a": (lambda c: c.player_total, 1)}, TypeError, "event 'a' must be True or False"),
        ({"a": (lambda c: c.player_ranks == 0, 1)}, ValueError, "event 'a' must be one True or False"),
    ],
)
def test_faulty_events(events, error, cause):
    with pytest.raises(error, match=cause):
        pb.Bet.from_events("mine", events, "ranks").pays(COUPS)


@pytest.mark.parametrize("variant", ["standard", "ez", "half_on_six"])
def test_every_row_of_the_catalogue_has_a_label(variant):
    odds = pb.exact(pb.Rules(variant=variant))
    for name in bets.names() if variant == "standard" else ["banker"]:
        rows = odds.events(name)
        assert all(row.label[0].isalpha() and row.combinations for row in rows)
        assert sum(row.combinations for row in rows) == odds.total
        assert sum(row.expected_return for row in rows) == -odds.house_edge(name)


@pytest.mark.parametrize(
    "name, fingerprint",
    [
        ("banker", "outcome:96ed96f0ecdcedaaf468a115e5c4f37d"),
        ("player_bonus", "outcome:a59dd899337c15762e5f2e69c4fbfb6e"),
        ("tiger_pair", "ranks:54824f8ec67229073d2a9b60a470b856"),
        ("perfect_pair", "opening:7e7f0b7e4f52484c73140f8a61c9b20b"),
    ],
)
def test_fingerprints_of_version_1(name, fingerprint):
    assert payoff_of(getattr(bets, name)(), pb.Rules()).identity == fingerprint
