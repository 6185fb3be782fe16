"""Auditing recorded shoes."""

import pickle

import numpy as np
import pytest
from scipy import stats

import puntobanco as pb
from helpers import DATA
from puntobanco._game.coups import winner_letters
from puntobanco._records.conversion import as_records
from puntobanco._records.history import shoe_bounds

HEADER = "shoe,coup,winner,player cards,banker cards,player total,banker total\n"
ORDER_TESTS = ("shared runs", "neighbours", "factory order")
CHANCES = [float(pb.exact().probability(name)) for name in ("player", "banker", "tie")]


def audit_rows(tmp_path, rows, rules=None):
    (tmp_path / "shoes.csv").write_text(HEADER + "".join(f"7,{n},{row}\n" for n, row in enumerate(rows, start=1)))
    return pb.audit(pb.read(tmp_path / "shoes.csv"), rules)


@pytest.mark.parametrize(
    "row, kind, says",
    [
        ("P,K 6 A,K 6,7,6", "third_card", "the player drew a third card on 6"),
        ("B,K 5,K 7,5,7", "third_card", "the player stood on 5"),
        ("P,K A 8,K 3 2,9,5", "third_card", "the banker drew a third card on 3 against a third card worth 8"),
        ("P,K 7,K 5,7,5", "third_card", "the banker stood on 5 after the player stood"),
        ("P,K 9,K 2 2,9,4", "third_card", "after a natural"),
        ("P,K 9,K 2,8,2", "total", "recorded as 8, but the cards make 9"),
        ("B,K 9,K 2,9,2", "winner", "recorded as banker"),
        ("P,K A 2 4,K 6,7,6", "hand_size", "4 cards"),
        ("P,9,K 6,9,6", "hand_size", "one card"),
    ],
)
def test_each_misdeal_is_one_finding(tmp_path, row, kind, says):
    found = audit_rows(tmp_path, ["P,K 9,K 2,9,2", row])
    assert [violation[:4] for violation in found.violations] == [(7, 2, 3, kind)]
    assert says in found.violations[0].message in str(found)
    assert not found.passed


@pytest.mark.parametrize(
    "rows, coup, says",
    [
        (["P,Ks 9s,Kd 2d,,", "P,Qs 8s,Ks 3d,,"], 2, "2 copies of Ks"),
        (["T,K 9,K 9,,", "T,K 8,K 8,,", "P,K 9,Q 3,,"], 3, "5 cards of rank K"),
        ([f"P,0 {8 + n % 2},0 0,," for n in range(6)], 6, "18 tens and faces"),
    ],
)
def test_more_copies_than_the_decks_hold(tmp_path, rows, coup, says):
    (violation,) = audit_rows(tmp_path, rows, pb.Rules(decks=1)).violations
    assert (violation.coup, violation.kind) == (coup, "copies")
    assert says in violation.message
    assert not audit_rows(tmp_path, rows, pb.Rules(decks=2)).violations


def as_results(winners):
    return ["".join(shoe) for shoe in np.array(list("PBT"))[winners]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "shoes, kept",
    [
        (20, "results"),
        pytest.param(20, "no ties", marks=pytest.mark.slow),
        pytest.param(2, "cards", marks=pytest.mark.slow),
        pytest.param(20, "cards", marks=pytest.mark.slow),
    ],
)
def test_about_one_honest_data_set_in_a_hundred_fails(shoes, kept):
    failed = 0
    for seed in range(800):
        coups = pb.deal(shoes, "las_vegas", seed=seed)
        coups = coups[coups.winner != pb.Winner.TIE] if kept == "no ties" else coups
        results = (winner_letters(coups[coups.shoe == shoe]) for shoe in range(shoes))
        found = pb.audit(coups if kept == "cards" else list(results))
        assert not found.violations
        failed += not found.passed
    least, most = stats.binom.interval(0.999, 800, 0.01)
    assert least <= failed <= most


def failing(found):
    return {test.name for test in found.tests if test.p_value < 1e-4}


@pytest.mark.parametrize("seed", range(3))
def test_it_catches_a_banker_who_wins_a_point_too_often(seed):
    winners = np.random.default_rng(seed).choice(3, (2000, 80), p=np.add(CHANCES, [-0.01, 0.01, 0]))
    found = pb.audit(as_results(winners))
    assert not found.passed
    assert failing(found) == {"winners"}
    assert found.detectable_bias < 0.01


@pytest.mark.parametrize("seed", range(3))
def test_it_catches_results_that_repeat_a_little_too_often(seed):
    random = np.random.default_rng(seed)
    winners = random.choice(3, (2000, 80), p=CHANCES)
    for coup in range(1, 80):
        winners[:, coup] = np.where(random.random(2000) < 0.02, winners[:, coup - 1], winners[:, coup])
    assert failing(pb.audit(as_results(winners))) == {"independence", "streaks"}


def test_it_catches_a_repeated_shoe_and_a_short_pack():
    results = as_results(np.random.default_rng(1).choice(3, (300, 80), p=CHANCES))
    assert failing(pb.audit([*results, results[17][:60]])) == {"repeated shoes"}
    coups = pb.deal(300, seed=1)
    assert not failing(pb.audit(coups))
    without_some_nines = coups[~((coups.player_ranks[:, 0] == pb.Rank.NINE) & (coups.coup % 4 == 0))]
    assert "card ranks" in failing(pb.audit(without_some_nines))


def test_shoes_without_ties_test_banker_against_player():
    coups = pb.deal(3000, seed=2)
    found = pb.audit(coups[coups.winner != pb.Winner.TIE])
    assert found.passed
    assert "no ties are recorded" in found.untested["ties"] in str(found)
    assert "card ranks" in found.untested  # ties take more than their share of sixes and sevens
    assert found.counts["winners"]["banker"] == pytest.approx(((coups.winner == 1).sum(), found.coups * 0.5068248))
    biased = as_results(np.random.default_rng(1).choice(2, (2000, 70), p=[0.483, 0.517]))
    assert failing(pb.audit(biased)) == {"winners"}


def test_it_names_the_shoes_behind_a_finding():
    results = as_results(np.random.default_rng(3).choice(3, (50, 80), p=CHANCES))
    assert pb.audit(results).shoes_behind == {}
    found = pb.audit([*results[:5], results[1]])
    assert found.shoes_behind == {"repeated shoes": [2, 6]}
    assert "repeated shoes, in shoes 2 and 6" in str(found)
    assert pb.audit([*results, *(shoe[1:] for shoe in results)]).shoes_behind["repeated shoes"] == [*range(1, 101)]
    assert pb.audit([*results, results[3][:5] + results[8][25:70]]).shoes_behind == {"repeated shoes": [9, 51]}
    assert pb.audit([*results[:4], "TTB" * 25, *results[4:9]]).shoes_behind["winners"] == [5]
    spread = as_results(np.random.default_rng(3).choice(3, (2000, 80), p=np.add(CHANCES, [-0.01, 0.01, 0])))
    assert pb.audit(spread).shoes_behind == {"winners": []}


@pytest.mark.parametrize("seed", range(20))
def test_the_longest_shared_stretch_is_that_of_a_plain_search(seed):
    random = np.random.default_rng(seed)
    results = ["".join(random.choice(list("BBPPT"), random.integers(1, 40))) for _ in range(random.integers(2, 9))]
    stretches = [{shoe[a:b] for b in range(len(shoe) + 1) for a in range(b + 1)} for shoe in results]
    longest = max(len(text) for n, these in enumerate(stretches) for those in stretches[:n] for text in these & those)
    assert f"same stretch of {longest}" in pb.audit(results).counts["repeated shoes"]


def test_it_shows_its_counts_and_what_it_did_not_test():
    found = pb.audit(["BBPT" * 20, "PPBBB" * 16])
    assert found.counts["winners"] == {
        name: (seen, pytest.approx(160 * chance))
        for name, seen, chance in zip(("player", "banker", "tie"), (52, 88, 20), CHANCES, strict=True)
    }
    assert found.counts.keys() == {test.name for test in found.tests}
    assert "banker: 88 (73.4)" in str(found)
    assert found.untested.keys() == {"the deal", "pairs", "card ranks", "card suits", *ORDER_TESTS}
    assert not pb.audit(pb.deal(9, seed=1)).untested
    assert pb.audit(["BPT"]).untested["streaks"] == "there are too few coups"


def test_a_shoe_longer_than_its_decks_allow():
    results = as_results(np.random.default_rng(1).choice(3, (3, 82), p=CHANCES))
    found = pb.audit([*results[:2], results[2][:13]], pb.Rules(decks=1))
    assert [violation[:4] for violation in found.violations] == [(n, 14, None, "shoe_length") for n in (1, 2)]
    assert pb.audit(results).passed
    undivided = pb.audit(["".join(results)])
    assert (undivided.passed, "shoe lengths" in undivided.untested) == (True, True)


def test_pickles_from_version_1_0_load_and_print():
    stored = pickle.loads((DATA / "records_1_0.pickle").read_bytes())
    reworded = {
        "Of              ": "What it measures",
        "This is too few": "There are too few",
        "is no proof of fairness": "does not prove fairness",
        "whole edge": "house edge",
    }
    for thing, text in stored:
        for then, now in reworded.items():
            text = text.replace(then, now)
        assert str(thing) == text
    records, found = stored[0][0], stored[1][0]
    assert (records.layout, found.untested, pb.audit(records).violations) == (None, {}, found.violations)


def test_records_from_misaligned_read_only_buffers():
    records, buffers = as_records(pb.deal(5, seed=1)), []
    expected = str(pb.audit(records))
    data = pickle.dumps(records, 5, buffer_callback=buffers.append)
    loaded = pickle.loads(data, buffers=[memoryview(b" " + buffer.raw().tobytes())[1:] for buffer in buffers])
    assert shoe_bounds(loaded).flags.aligned
    assert str(pb.audit(loaded)) == expected


@pytest.mark.slow
def test_the_stated_bias_is_caught_four_times_in_five():
    random = np.random.default_rng(5)
    bias = pb.audit(as_results(random.choice(3, (30, 80), p=CHANCES))).detectable_bias
    sets = random.choice(3, (500, 30, 80), p=np.add(CHANCES, [-bias, bias, 0]))
    caught = np.mean([not pb.audit(as_results(winners)).passed for winners in sets])
    assert caught == pytest.approx(0.8, abs=4 * (0.8 * 0.2 / 500) ** 0.5)


def test_a_pass_on_two_shoes_says_how_little_it_shows():
    found = pb.audit(pb.deal(2, seed=1))
    assert found.passed
    assert "a bias of 17 percentage points" in str(found)
    assert "too few coups" in str(pb.audit(["T"]))
    assert not pb.audit(["B" * 30]).passed


def test_totals_without_cards_are_checked(tmp_path):
    rows = ["7,3,B", "4,4,P", "2,9,B", "5,5,T", ",3,P", "17,3,P"]
    (tmp_path / "shoes.csv").write_text("\n".join(["player total,banker total,winner", *rows]))
    audit = pb.audit(pb.read(tmp_path / "shoes.csv"))
    assert [(found.line, found.kind) for found in audit.violations] == [(2, "winner"), (3, "winner"), (7, "total")]
    assert "recorded as banker, but the totals are player 7, banker 3" in str(audit)
