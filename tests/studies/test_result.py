"""`simulate`'s arguments and its result."""

import json
import math
import pickle

import numpy as np
import pytest

import puntobanco as pb
from helpers import assert_near, coverage


@pytest.fixture(scope="module")
def result():
    return pb.simulate(10**6, seed=1)


def test_its_fields(result):
    assert (result.shoes, result.seed, result.rules, result.engine) == (10**6, 1, pb.Rules(), pb.engines()[0])
    assert result.ranges == ((1, 0, 10**6),)
    assert (result.tally.shape, result.tally.dtype) == ((10, 10, 2, 2, 2, 2), np.int64)
    assert result.wins["tie"] == sum(result.tally[total, total].sum() for total in range(10))
    assert result.wins["banker"] > result.wins["player"]
    assert sum(result.wins.values()) == result.coups
    with pytest.raises(ValueError, match="read-only"):
        result.tally[0, 0, 0, 0, 0, 0] = 1
    assert pb.engines()[-1] == "scalar"


@pytest.mark.slow
@pytest.mark.parametrize(
    "fields, bet, edge",
    [
        ({}, "banca", 0.010579),
        ({}, "punto", 0.012351),
        ({}, "empate", 0.143596),
        ({"tie_pays": 9}, "tie", 0.048440),
        ({"commission": 0.04}, "banker", 0.005993),
        ({"variant": "ez"}, "banker", 0.010183),
        ({"variant": "half_on_six"}, "banker", 0.014581),
    ],
)
def test_house_edges(fields, bet, edge):
    assert_near(pb.simulate(3 * 10**6, pb.Rules(**fields), seed=2).house_edge(bet), edge)


def test_a_push_is_not_a_win():
    result = pb.simulate(1000, pb.Rules(variant="ez"), seed=1)
    expected = result.wins["banker"] / result.coups - result.probability("dragon7").value
    assert result.probability("banker").value == pytest.approx(expected, rel=1e-12)


@pytest.mark.slow
def test_intervals_cover_the_truth_from_100_shoes():
    runs, odds = [pb.simulate(100, seed=seed) for seed in range(3000)], pb.exact()
    for bet in ("player", "banker", "tie", "dragon7"):
        assert 0.93 <= coverage([run.house_edge(bet) for run in runs], odds.house_edge(bet)) <= 0.97
        assert 0.93 <= coverage([run.probability(bet) for run in runs], odds.probability(bet)) <= 0.97


def test_a_top_prize_that_a_short_run_has_not_met_is_in_its_error_bar():
    prize = pb.Bet(
        "prize",
        lambda c: np.where(c.player_pair & c.banker_pair & (c.winner == 2), 1 + 4999 * (c.player_total == 9), -1),
    )
    result = pb.simulate(100, seed=1)
    assert result.house_edge(prize).standard_error == pytest.approx(pb.exact().std(prize) / result.coups**0.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    "sees, jackpot",
    [
        ("outcome", lambda c: c.player_pair & c.banker_pair & (c.winner == 2) & (c.player_total == 9)),
        ("ranks", lambda c: (c.player_ranks == 6).all(axis=1) & (c.banker_ranks[:, :2] == 6).all(axis=1)),
        ("opening", lambda c: (c.player_cards == 0).all(axis=1) & c.banker_pair),
    ],
)
def test_the_top_prize_counts_however_the_bet_is_found(sees, jackpot):
    bet = pb.Bet("prize", lambda c: np.where(jackpot(c), 5000, np.where(c.player_pair, 1, -1)), sees)
    result = pb.simulate(50, seed=1, bets=[bet]) + pb.simulate(50, seed=2, bets=[bet])
    edge = result.house_edge(bet)
    assert edge.standard_error == pytest.approx(pb.exact().std(bet) / result.coups**0.5)
    assert edge == result.house_edge("prize") == pb.Result.from_json(result.to_json()).house_edge("prize")
    low, high = edge.confidence_interval()
    assert low < pb.exact().house_edge(bet) < high
    assert "95% interval" in str(result).splitlines()[-1]


def test_one_coup_still_has_an_error_bar():
    result = pb.simulate(1, pb.Rules(max_coups=1), seed=1)
    assert result.house_edge("banker").standard_error == pytest.approx(0.9274, abs=1e-4)
    assert "1 shoe, 1 coup." in str(result)


def test_an_estimate():
    estimate = pb.Estimate(0.5, 0.01)
    assert estimate.confidence_interval(0.99) == pytest.approx((0.474242, 0.525758), abs=1e-6)
    assert (float(estimate), str(estimate), f"{estimate:.1%}") == (0.5, "0.500 ± 0.010", "50.0% ± 1.0%")
    with pytest.raises(ValueError, match="confidence_level"):
        estimate.confidence_interval(95)


def test_it_prints(result):
    for shown in str(result), result._repr_html_():
        assert f"{result.wins['banker']:,}" in shown
        assert "Seed 1" in shown
    assert "<table>" in result._repr_html_()


def test_seeds():
    fresh = pb.simulate(10)
    assert pb.simulate(10, seed=fresh.seed) == fresh != pb.simulate(10)
    for make in np.random.SeedSequence, np.random.default_rng:
        assert pb.simulate(10, seed=make(7)) == pb.simulate(1e1, seed=make(7)) != pb.simulate(10, seed=make(8))
    assert pb.simulate(np.uint8(10), seed=np.uint64(2**64 - 1)).seed == 2**64 - 1


def test_adding():
    a, b, c = (pb.simulate(10, seed=1, first_shoe=first) for first in (0, 10, 20))
    assert (c + a).ranges == ((1, 0, 10), (1, 20, 10))
    assert sum([c, a, b]) == pb.simulate(30, seed=1)
    assert (a + pb.simulate(10, seed=2)).seed is None
    with pytest.raises(ValueError, match="shoe 29 of seed 1 would be counted twice"):
        a + c + pb.simulate(5, seed=1, first_shoe=29)
    with pytest.raises(ValueError, match="decks is 8 and 6"):
        a + pb.simulate(10, pb.Rules(decks=6), seed=2)


def test_json_and_pickle():
    rules = pb.Rules(cut_card=(9, 30), commission=0.04)
    result = pb.simulate(5, rules, seed=2**64 - 1, first_shoe=2**64 - 5, bets=["tiger_pair"])
    assert pb.Result.from_json(result.to_json()) == result == pickle.loads(pickle.dumps(result))
    assert json.loads(result.to_json())["seed"] == "18446744073709551615"


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda saved: saved.update(version=2), "version 2"),
        (lambda saved: saved.update(stream_version=2), "stream version"),
        (lambda saved: saved.update(seed="2"), "seed"),
        (lambda saved: saved.update(ranges=[]), "ranges"),
        (lambda saved: saved.pop("tally"), "'tally' is missing"),
        (lambda saved: saved["tally"].pop(), "tally"),
        (lambda saved: saved["tally"].__setitem__(0, 1), "tableau"),
        (lambda saved: saved["tally"].__setitem__(12, 0.5), "tally"),
        (lambda saved: saved["tally"].__setitem__(12, 99), "coups"),
        (lambda saved: saved["rules"].update(decks="8"), "decks"),
        (lambda saved: saved["rules"].pop("deal"), "deal"),
        (lambda saved: saved["ranges"][0].update(shoes=-1), "range"),
        (lambda saved: saved["bets"][0]["exact"].update(variance=-1), "variance"),
        (lambda saved: saved["bets"][0]["exact"].update(chance=2), "odds of its bets"),
    ],
)
def test_damaged_json(damage, cause):
    saved = json.loads(pb.simulate(10, seed=1, bets=["big"]).to_json())
    damage(saved)
    with pytest.raises(ValueError, match=cause):
        pb.Result.from_json(json.dumps(saved))


@pytest.mark.parametrize("text", ["", "{", "[]", "null", "[" * 10**5, b"\xff\xfe\xfd"], ids=range(6))
def test_what_is_not_json(text):
    with pytest.raises(ValueError, match="JSON"):
        pb.Result.from_json(text)


@pytest.mark.parametrize(
    "name, value, error",
    [
        *(("shoes", value, ValueError) for value in (0, -1, 1.5, math.nan, math.inf, 1e30, 2**63)),
        *(("shoes", value, TypeError) for value in (True, np.True_, "10", None)),
        ("seed", -1, ValueError),
        ("seed", 2**64, ValueError),
        ("seed", 1.5, TypeError),
        ("seed", "1", TypeError),
        ("first_shoe", 2**64 - 5, ValueError),
        ("threads", 0, ValueError),
        ("threads", 10**6, ValueError),
        ("rules", "vegas", ValueError),
        ("rules", 8, TypeError),
        ("engine", "avx", ValueError),
        ("engine", "sse4" if "neon" in pb.engines() else "neon", ValueError),
        ("engine", None, TypeError),
        ("progress", "yes", TypeError),
        ("bets", ["dragon"], ValueError),
        ("bets", [pb.bets.dragon7], TypeError),
        ("executor", 4, TypeError),
        ("precision", 0, ValueError),
        ("checkpoint", 3, TypeError),
    ],
)
def test_bad_arguments_are_named(name, value, error):
    with pytest.raises(error, match=name):
        pb.simulate(**{"shoes": 10, name: value})


@pytest.mark.parametrize("function", [pb.shuffle, pb.deal])
def test_more_than_memory_is_refused(function):
    with pytest.raises(ValueError, match="GiB of memory"):
        function(10**13)


def test_a_bet_that_is_called_on_the_coups_is_grouped_by_chain_too():
    rules = pb.Rules(decks=2, shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle()], change_every=3, pickup="hands"))
    called = pb.Bet("called", lambda c: np.where(c.winner == pb.Winner.TIE, 8, -1), sees="cards")
    result = pb.simulate(300, rules, seed=1, first_shoe=2, bets=[called])
    assert result.house_edge("called") == result.house_edge("tie")
    assert result.house_edge("tie").standard_error < math.inf


def test_a_run_too_short_to_tell_its_precision_warns_and_returns():
    rules = pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Cut()]))
    with pytest.warns(UserWarning, match="all 5 shoes were played, and they are too few to tell") as caught:
        result = pb.simulate(5, rules, seed=1, precision=0.001)
    assert result == pb.simulate(5, rules, seed=1)
    assert caught[0].filename == __file__


def test_a_refusal_keeps_its_remedy_as_data():
    with pytest.raises(pb.Error) as caught:
        pb.simulate(2, seed=1) + pb.simulate(1, seed=1)
    assert caught.value.cause == "cannot add results: they overlap: shoe 0 of seed 1 would be counted twice"
    assert caught.value.remedy == "Give each run its own first_shoe or seed."
