"""Real shuffles: every engine and analysis against the reference, and a procedure as a stored value."""

import dataclasses
import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st

import puntobanco as pb
from helpers import DATA, DRAGON_TAGS, ENGINES, any_rules, first_shoes, seeds
from puntobanco import _core, reference, shuffles as sh
from puntobanco._embedding import for_cython
from puntobanco._run.engines import Shoes, Workers

DROPS = (0.66, 0.26, 0.05, 0.02, 0.01)
HOUSE = sh.Procedure([sh.Zones(grab=52, steps=[sh.Riffle(2), sh.Strip(), sh.Riffle()]), sh.Cut()])
SLOPPY = pb.Rules(
    decks=2,
    cut_card=(14, 30),
    shuffle=sh.Procedure([sh.Riffle(drops=DROPS), sh.Cut()], change_every=3, pickup="hands"),
)
UNSHUFFLED = pb.Rules(decks=2, shuffle=sh.Procedure([]))  # each shoe comes eight times
COUNTER = pb.systems.Counter("dragon7", DRAGON_TAGS, ramp={4: 1})


def steps(depth=2):
    sizes = st.integers(1, 20) | st.integers(1, 200)
    simple = (
        st.builds(
            sh.Riffle, st.integers(1, 3), st.sampled_from([None, None, DROPS, [1], [0] * 31 + [1], [0.5, 0.5, 0]])
        )
        | st.builds(sh.Strip, st.tuples(st.integers(1, 2), st.integers(2, 12)) | sizes)
        | st.builds(sh.Cut, st.integers(0, 200))
        | st.builds(sh.Shelf, st.integers(1, 100))
        | st.just(sh.Wash())
    )
    nested = [st.builds(kind, sizes, steps(depth - 1)) for kind in (sh.Zones, sh.Stepladder, sh.Slug) if depth]
    return st.lists(st.one_of(simple, *nested), max_size=3)


@st.composite
def physical_rules(draw):
    start, pickup = draw(st.sampled_from(["washed", "new"])), draw(st.sampled_from(["dealt", "hands", "basket"]))
    procedure = sh.Procedure(draw(steps()), start, draw(st.integers(1, 5)), pickup)
    try:
        return dataclasses.replace(draw(any_rules()), shuffle=procedure)
    except ValueError:
        assume(False)


# Chains


def test_the_cards_are_changed_on_time():
    perfect = pb.shuffle(24, pb.Rules(decks=2), seed=3)
    assert np.array_equal(pb.shuffle(20, UNSHUFFLED, seed=3, first_shoe=3), perfect[np.arange(3, 23) // 8 * 8])
    new = pb.shuffle(2, pb.Rules(shuffle=sh.Procedure([], start="new")), seed=3)
    assert new.tolist() == [[4 * rank + suit for suit in range(4) for rank in range(13)] * 8] * 2


@pytest.mark.parametrize("deal", ["pairs", "alternate"])
def test_cards_are_picked_up_as_the_procedure_says(deal):
    def two_shoes(pickup):
        rules = pb.Rules(deal=deal, cut_card=(60, 90), shuffle=sh.Procedure([], pickup=pickup))
        return *pb.shuffle(2, rules, seed=4).tolist(), pb.deal(1, rules, seed=4)

    first, second, coups = two_shoes("hands")
    hands = [card for card in np.hstack([coups.player_cards, coups.banker_cards]).ravel().tolist() if card < 52]
    burnt, used = int(coups.position[0]), int(coups.position[0]) + len(hands)
    assert second == first[:burnt] + hands + first[used:] != first
    first, second, _ = two_shoes("basket")
    assert (sorted(second[:used]), second[used:]) == (sorted(first[:used]), first[used:])
    assert np.mean(np.equal(first[:used], second[:used])) < 0.1


@given(physical_rules(), seeds, first_shoes, st.sampled_from([0, 0, 1, 7]))
def test_every_engine_deals_the_references_cards(rules, seed, first, turn):
    shoes = Shoes(rules, seed, first, 3, turn)
    cards = [list(reference._game.shoe_of(rules, seed, first + i, turn)) for i in range(3)]
    tally, _ = (workers := Workers("reference", 1)).backend.tally(shoes, [], workers)
    assert sorted(cards[2]) == sorted(list(range(52)) * rules.decks)
    for engine in ENGINES:
        assert _core.shuffle(shoes, Workers(engine, 1)).tolist() == cards
        assert np.array_equal(_core.tally(shoes, [], Workers(engine, 1))[0], tally)


CUT_ONLY = pb.Rules(decks=2, shuffle=sh.Procedure([sh.Cut()], change_every=3))  # which leaves the odds alone
ANALYSES = {
    "simulate": lambda shoes, **run: pb.simulate(shoes, bets=["tiger_pair", "dragon7"], **run),
    "count": lambda shoes, **run: pb.count("dragon7", DRAGON_TAGS, shoes, **run),
    "perfect_play": lambda shoes, **run: pb.perfect_play("tie", shoes, **run),
    "streaks": pb.streaks,
    "risk": lambda shoes, **run: pb.risk(COUNTER, shoes, **run),
    "counter": lambda trials, **run: pb.backtest(COUNTER, trials, bankroll=9, coups=60, **run),
    "backtest": lambda trials, **run: pb.backtest(pb.systems.Paroli("follow"), trials, bankroll=9, coups=90, **run),
    "short trials": lambda trials, **run: pb.backtest(pb.systems.Labouchere(), trials, bankroll=50, coups=3, **run),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_takes_a_procedure(name):
    rules = CUT_ONLY if name == "perfect_play" else SLOPPY
    analyse, run = ANALYSES[name], {"rules": rules, "seed": 5}
    few = analyse(4, first_shoe=2**64 - 4, engine="reference", **run)
    assert analyse(4, first_shoe=2**64 - 4, **run) == few
    whole = analyse(700, first_shoe=1, engine="scalar", threads=1, **run)
    for engine in ENGINES:
        parts = [analyse(end - start, first_shoe=start, engine=engine, **run) for start, end in pairwise([1, 200, 701])]
        assert sum(parts) == whole
    with ThreadPoolExecutor(2) as pool:
        assert str(analyse(700, first_shoe=1, executor=pool, engine="scalar", **run)) == str(whole)
    for copy in type(whole).from_json(whole.to_json()), pickle.loads(pickle.dumps(whole)):
        assert (copy, copy.rules, str(copy)) == (whole, rules, str(whole))
    assert repr(rules.shuffle) in " ".join(str(whole).split())


def test_dealing_streams_and_the_table_see_the_same_shoes():
    coups = pb.deal(7, SLOPPY, seed=6)
    assert coups.winner.tolist() == ["PBT".index(c.result) for n in range(7) for c in reference.deal(SLOPPY, 6, n)]
    assert np.array_equal(pb.play(pb.shuffle(7, SLOPPY, seed=6), SLOPPY, seed=6).player_cards, coups.player_cards)
    chunks = [chunk.player_cards for chunk in pb.stream(7, SLOPPY, seed=6, chunk_shoes=2)]
    assert np.array_equal(np.concatenate(chunks), coups.player_cards)
    table = pb.Table(SLOPPY, seed=6)
    assert [table.play().coup.winner for _ in coups.winner] == coups.winner.tolist()


def test_a_trial_starts_with_the_shoe_of_its_number():
    class Flat(pb.systems.System):
        def bet(self, history, bankroll):
            return "player", 1

    coups = pb.deal(9, SLOPPY, seed=7)
    first_five = np.where(coups.coup < 5, pb.bets.player().pays(coups), 0)
    short = pb.backtest(pb.systems.Flat("player"), 9, bankroll=500, coups=5, rules=SLOPPY, seed=7)
    assert np.array_equal(short.final - 500, np.bincount(coups.shoe, first_five))
    native, stepped = (
        pb.backtest(system, 4, bankroll=500, coups=100, rules=SLOPPY, seed=7)
        for system in (pb.systems.Flat("player"), Flat())
    )
    assert np.array_equal(native.final, stepped.final)


def test_a_checkpoint_resumes_in_the_middle_of_a_chain(tmp_path):
    path = tmp_path / "run.json"
    pb.simulate(100, SLOPPY, seed=8, checkpoint=path)
    assert pb.simulate(300, SLOPPY, checkpoint=path) == pb.simulate(300, SLOPPY, seed=8)
    other = dataclasses.replace(SLOPPY, shuffle=dataclasses.replace(SLOPPY.shuffle, change_every=4))
    with pytest.raises(ValueError, match=r"different rules: shuffle is Procedure.*change_every=4"):
        pb.simulate(400, other, checkpoint=path)


# What rests on a perfect shuffle


def test_risk_under_a_procedure_adds_up_results():
    found, coups = pb.risk(pb.systems.Flat("tie"), 50, SLOPPY, seed=1), pb.deal(50, SLOPPY, seed=1)
    assert found.win_per_shoe.value == pytest.approx(pb.bets.tie().pays(coups).sum() / 50)


def test_the_command_takes_a_procedure_from_a_file(command, tmp_path):
    (tmp_path / "own.py").write_text(
        f"from puntobanco import Rules\nfrom puntobanco.shuffles import *\nours = {SLOPPY!r}"
    )
    line = ["simulate", "--rules", "own.py:ours", "--shoes", 9, "--seed", 1, "--bet", "tie"]
    assert pb.Result.from_json(command(*line, "--json").stdout) == pb.simulate(9, SLOPPY, seed=1, bets=["tie"])
    assert "Exact" not in command(*line).stdout


def test_a_run_is_cut_again_only_if_the_cut_does_not_change_the_next_shoe():
    def study(cut, pickup):
        rules = pb.Rules(cut_card=cut, shuffle=dataclasses.replace(HOUSE, pickup=pickup))
        return pb.count("dragon7", DRAGON_TAGS, 100, rules, seed=1)

    assert study(14, "dealt").at(2, cut_card=52) == study(52, "dealt").at(2)
    with pytest.raises(ValueError, match="cannot be cut again: run it with cut_card=52"):
        study(14, "hands").at(2, cut_card=52)


def test_the_gpu_and_cython_refuse_a_procedure():
    with pytest.raises(ValueError, match="engine='cuda' deals only perfect shuffles"):
        pb.simulate(10, SLOPPY, engine="cuda")
    with pytest.raises(ValueError, match="Cython API and the GPU deal only perfect shuffles"):
        for_cython(1, SLOPPY)


# The value


@settings(max_examples=15)
@given(physical_rules())
def test_a_procedure_is_a_value_that_prints_as_its_source(rules):
    names = vars(sh) | {"Rules": pb.Rules}
    for copy in eval(repr(rules), names), pickle.loads(pickle.dumps(rules)):
        assert (copy, hash(copy)) == (rules, hash(rules))
    assert pb.Streaks.from_json(pb.streaks(1, rules).to_json()).rules == rules
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.shuffle.steps = ()


def test_a_procedure_that_was_only_loaded_pickles_by_public_names(script):
    saved = pb.streaks(1, SLOPPY).to_json()
    source = f"import pickle, puntobanco as pb; print(pickle.dumps(pb.Streaks.from_json({saved!r}).rules, 0))"
    stored = script(source)
    assert "puntobanco.shuffles" in stored
    assert "puntobanco._" not in stored


def test_a_perfect_shuffle_is_stored_and_printed_as_before():
    assert "shuffle" not in repr(pb.Rules()) + pb.simulate(1).to_json()
    assert "by_group" not in pb.simulate(1).to_json()
    assert sh.Zones() != sh.Stepladder()


def nested(depth):
    return sh.Slug(1, [nested(depth - 1)]) if depth else sh.Riffle()


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: sh.Riffle(0), ValueError, "times must be a whole number from 1 to 1000"),
        (lambda: sh.Riffle(10**9), ValueError, "times must be a whole number from 1 to 1000"),
        (lambda: sh.Riffle(drops=[0.6, 0.3]), ValueError, "adds up to 0.9"),
        (lambda: sh.Riffle(drops=[]), ValueError, "adds up to 0"),
        (lambda: sh.Riffle(drops=[66, 26, 5, 2, 1]), ValueError, "0.66 is 66%"),
        (lambda: sh.Riffle(drops=[1.5, -0.5]), ValueError, "a chance from 0 to 1"),
        (lambda: sh.Riffle(drops=[math.nan]), ValueError, "finite"),
        (lambda: sh.Riffle(drops=[1 / 33] * 33), ValueError, "more than 32 entries"),
        (lambda: sh.Riffle(drops=0.5), TypeError, "drops must be the chances"),
        (lambda: sh.Strip((6, 3)), ValueError, r"did you mean \(3, 6\)"),
        (lambda: sh.Cut(-1), ValueError, "margin must be"),
        (lambda: sh.Shelf(0), ValueError, "shelves must be"),
        (lambda: sh.Zones(0), ValueError, "grab must be"),
        (lambda: sh.Procedure(sh.Riffle()), TypeError, "a list of steps"),
        (lambda: sh.Procedure([sh.Riffle]), TypeError, r"Call it: Riffle\(\)"),
        (lambda: sh.Procedure([], start="wash"), ValueError, "Did you mean 'washed'"),
        (lambda: sh.Procedure([], pickup="any"), ValueError, "pickup must be one of"),
        (lambda: sh.Procedure([], change_every=0), ValueError, "change_every must be"),
        (lambda: sh.Procedure([sh.Riffle(600)] * 2), ValueError, "1,200 passes"),
        (lambda: sh.Procedure([sh.Stepladder(9, [sh.Riffle(500)])]), ValueError, "1,001 passes"),
        (lambda: sh.Procedure([nested(5)]), ValueError, "nested more than 4 deep"),
        (lambda: pb.Rules(shuffle=[sh.Riffle()]), TypeError, r"Procedure\(\[...\]\)"),
        (lambda: pb.Rules(shuffle=sh.Procedure([sh.Zones(417)])), ValueError, "grab=417 .* pack of 416 cards"),
        (lambda: pb.Rules(shuffle=sh.Procedure([sh.Zones(9, [sh.Slug(19)])])), ValueError, "cards=19 .* pack of 18"),
        (lambda: pb.Rules(decks=1, shuffle=sh.Procedure([sh.Slug(50, [sh.Strip()])])), ValueError, "pack of 2 cards"),
    ],
)
def test_what_cannot_be_done_is_refused(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_what_is_just_within_the_limits_is_done():
    for done, every in ([nested(4)], 2), ([sh.Riffle(1000)], 2), ([sh.Riffle(drops=[1 / 3] * 3)], 10_000):
        rules = pb.Rules(decks=12, shuffle=sh.Procedure(done, change_every=every))
        assert np.bincount(pb.shuffle(1, rules, first_shoe=every - 1)[0]).tolist() == [12] * 52
        assert pb.Streaks.from_json(pb.streaks(1, rules).to_json()).rules == rules


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda saved: saved["rules"]["shuffle"].update(version=2), "shuffle has version 2"),
        (lambda saved: saved["rules"]["shuffle"].pop("pickup"), "missing or unknown fields"),
        (lambda saved: saved["rules"]["shuffle"]["steps"][0].update(step="Faro"), "step must be one of"),
        (lambda saved: saved["rules"]["shuffle"]["steps"][0].update(times="2"), "times must be"),
        (lambda saved: saved["rules"].update(shuffle=[]), "a procedure with a version"),
        (lambda saved: saved.pop("by_group"), "'by_group' is missing"),
        (lambda saved: saved.update(by_group=json.loads(pb.simulate(1, SLOPPY).to_json())["by_group"]), "add up"),
    ],
)
def test_a_damaged_procedure_or_group_is_refused(damage, words):
    damage(saved := json.loads(pb.simulate(5, SLOPPY, seed=1).to_json()))
    with pytest.raises(ValueError, match=words):
        pb.Result.from_json(json.dumps(saved))


@pytest.mark.parametrize("engine", [*ENGINES, "reference"])
def test_the_stored_stream_of_procedures_is_still_dealt(engine):
    for line in (DATA / "shuffles_v1.json").read_text().splitlines():
        case = json.loads(line)
        saved = pb.Result.from_json(json.dumps(case["result"]))
        run = {"seed": saved.seed, "first_shoe": saved.first_shoe, "engine": engine}
        assert pb.simulate(saved.shoes, saved.rules, **run) == saved
        assert pb.shuffle(saved.shoes, saved.rules, **run)[-1].tobytes().hex() == case["last_shoe"]
        trials = pb.backtest(pb.systems.Flat("player"), 2, bankroll=1000, coups=300, rules=saved.rules, **run)
        assert trials.final.tolist() == case["flat_after_300"]
        assert pickle.loads(case["pickle"].encode()) == saved.rules
