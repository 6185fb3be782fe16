"""Progressions on patterns, a Martingale's factor and steps, and `Sequence`."""

import itertools
import pickle
from fractions import Fraction

import pytest

import puntobanco as pb
from helpers import ENGINES
from puntobanco import systems
from puntobanco.systems import Flat, Martingale, OneThreeTwoSix, Sequence

AGAINST_TWO = {"BB": "player", "PP": "banker"}


@pytest.mark.parametrize(
    "system, results, stakes, final",
    [
        (Martingale(AGAINST_TWO), "BTBBPPB", [0, 0, 0, 1, 2, 0, 1], 101.95),
        (Flat({"B": "banker", "PB": "player", "BPB": "tie"}), "BBPBTPPBP", [0, 1, 1, 0, 1, 1, 0, 0, 1], 107.95),
        (Flat({"P": "follow", "BB": "oppose"}), "PPBBP", [0, 1, 1, 0, 1], 101),
        (Flat({"B" * 16: "player"}), "B" * 17 + "P", [0] * 16 + [1, 1], 100),
        (Martingale(steps=3), "BBTBBPB", [1, 2, 4, 4, 1, 2, 1], 93),
        (Martingale(factor=3, steps=1), "BBP", [1, 1, 1], 99),
        (Martingale(factor=1.5), "BBBBP", [1, 1.5, 2.25, 3.375, 5.0625], 96.9375),
        (Sequence([1, 3, 2, 4]), "PPTPPPB", [1, 3, 2, 2, 4, 1, 3], 108),
        (Sequence([1, 2.5, 7], unit=2, advance="loss"), "BBBBPB", [2, 5, 14, 2, 5, 2], 80),
    ],
)
def test_worked_out_on_paper(system, results, stakes, final):
    replay = system.replay(results, bankroll=100)
    assert (replay.stakes.tolist(), replay.bankroll[-1]) == (stakes, final)
    trials = pb.backtest(system, records=[results], bankroll=100)
    assert (trials.staked[0], trials.final[0]) == (sum(stakes), final)
    assert system.bet(results[:-1], 100)[1] == stakes[-1]


def test_a_pattern_does_not_reach_into_the_shoe_before():
    trials = pb.backtest(Flat({"B": "player", "P": "player"}), 99, bankroll=9, coups=50, rules=pb.Rules(max_coups=1))
    assert trials.staked.max() == 0


def test_a_pattern_is_followed_through_a_recorded_shoe_of_any_length():
    trials = pb.backtest(Flat({"BBP": "banker"}), records=["BBP" * 400, "P", "BBPB"], bankroll=9)
    assert trials.staked.tolist() == [399, 0, 1]


EVERY_FIVE = {"".join(key): "tie" if key.count("B") == 2 else "banker" for key in itertools.product("BP", repeat=5)}
CLASSICS = ["Flat", "Martingale", "Paroli", "DAlembert", "Fibonacci", "Labouchere", "OscarsGrind", "OneThreeTwoSix"]


@pytest.mark.parametrize(
    "system",
    [
        *(getattr(systems, name)(AGAINST_TWO | {"PBB": "big"}) for name in CLASSICS),
        Martingale(EVERY_FIVE | {"B": "player", "PPPPPP": "big"}, factor=3, steps=4),
        Martingale("follow", factor=2.1),
        Martingale(factor=Fraction(4, 3), steps=5),
        Martingale(factor=1.01),
        Sequence([1, 3, 2, 4], AGAINST_TWO),
        Sequence([2, 2, 0.5, 9], "oppose", advance="loss"),
    ],
    ids=lambda system: repr(system)[:40],
)
@pytest.mark.parametrize("limits", [None, (0.5, 7.25)])
def test_every_engine_matches_the_reference(system, limits):
    terms = {"bankroll": 300, "coups": 90, "limits": limits, "rules": pb.Rules(decks=3), "seed": 1}
    expected = pb.backtest(system, 12, engine="reference", **terms)
    assert all(pb.backtest(system, 12, engine=engine, **terms) == expected for engine in ENGINES)


@pytest.mark.parametrize("factor", [1.01, 1.3, 1.5])
@pytest.mark.parametrize("bankroll", [3, 10**6, 10**12, 10**15])
def test_a_factor_that_is_not_whole_is_exact_whatever_the_bankroll(factor, bankroll):
    terms = {"records": ["BP", "BBBP", "B" * 9 + "P", "PB" + "B" * 40], "bankroll": bankroll}
    system = Martingale(factor=factor)
    assert pb.backtest(system, **terms) == pb.backtest(system, engine="reference", **terms)


def test_a_sequence_can_be_a_classic():
    terms = {"bankroll": 200, "coups": 200, "seed": 1}
    assert pb.backtest(Sequence([1, 3, 2, 6]), 500, **terms) == pb.backtest(OneThreeTwoSix(), 500, **terms)
    doubling = Sequence([1, 2, 4, 8], advance="loss")
    assert pb.backtest(doubling, 500, **terms) == pb.backtest(Martingale(steps=4), 500, **terms)


@pytest.mark.slow
def test_risk_takes_a_flat_bet_on_patterns():
    small = pb.Rules(decks=1)
    assert pb.risk(Flat(AGAINST_TWO), 30, small, seed=1) == pb.risk(
        Flat(AGAINST_TWO), 30, small, seed=1, engine="reference"
    )
    with pytest.raises(ValueError, match="carries over from one shoe to the next"):
        pb.risk(Martingale(AGAINST_TWO), 30)


def test_they_are_values():
    given = dict(AGAINST_TWO)
    system = Martingale(given, steps=6)
    given["B"] = "tie"
    assert len({system, Martingale(AGAINST_TWO, steps=6), Martingale(AGAINST_TWO)}) == 2
    for each in system, Sequence([1, 2], AGAINST_TWO):
        assert pickle.loads(pickle.dumps(each)) == each
        assert b"puntobanco._" not in pickle.dumps(each)
    assert repr(Martingale()) == "Martingale(on='player', unit=1)"
    assert repr(Martingale(factor=3, steps=2)) == "Martingale(on='player', unit=1, factor=3, steps=2)"


@pytest.mark.parametrize(
    "one, other",
    [
        (Flat({"B": "player"}), Flat({"P": "player"})),
        (Flat({"B": "player"}), Flat({"B": "banker"})),
        (Martingale(), Martingale(factor=3)),
        (Martingale(), Martingale(steps=9)),
        (Sequence([1, 2]), Sequence([1, 2], advance="loss")),
    ],
)
def test_the_trials_of_different_ones_do_not_add(one, other):
    terms = {"bankroll": 9, "coups": 9, "seed": 1}
    with pytest.raises(ValueError, match="system"):
        pb.backtest(one, 1, **terms) + pb.backtest(other, 1, first_shoe=1, **terms)


@pytest.mark.parametrize(
    "make, argument, cause",
    [
        (lambda: Flat({}), "on", "at least one pattern"),
        (lambda: Flat({"BT": "player"}), "on", "with ties left out"),
        (lambda: Flat({"": "player"}), "on", "from 1 to 16"),
        (lambda: Flat({"B" * 17: "player"}), "on", "from 1 to 16"),
        (lambda: Flat({3: "player"}), "on", "must be text"),
        (lambda: Flat({"B": "playr"}), "on", "Did you mean 'player'"),
        (lambda: Martingale(factor=1), "factor", "from 1.01 to 1000"),
        (lambda: Martingale(steps=0), "steps", "steps"),
        (lambda: Sequence([]), "stakes", "at least one"),
        (lambda: Sequence([1], advance="lose"), "advance", "loss"),
    ],
)
def test_refusals(make, argument, cause):
    with pytest.raises(pb.Error, match=cause) as refusal:
        make()
    assert refusal.value.argument == argument
