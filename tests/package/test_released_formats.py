"""Whatever a release has stored still opens. The files are in tests/data, and are never rewritten."""

import base64
import json
import lzma
import math
import pickle

import numpy as np
import pytest

import puntobanco as pb
from every_study import STORED, STUDIES, stored_studies
from helpers import DATA, DRAGON_TAGS
from puntobanco._run import migrations

# Studies and pickles of version 1


def test_a_result_stored_by_format_version_1():
    stored = pb.Result.from_json((DATA / "result_v1.json").read_text())
    suited = pb.Bet("suited", lambda c: np.where(c.player_suits[:, 0] == c.player_suits[:, 2], 4, -1), "cards")
    bets = ["lucky6", "tiger_pair", "perfect_pair", suited]
    assert stored == pb.simulate(500, pb.Rules.preset("las_vegas", cut_card=(14, 26)), seed=2**63 + 1, bets=bets)
    assert stored.house_edge("tiger_pair").standard_error == pytest.approx(
        pb.exact().std("tiger_pair") / stored.coups**0.5
    )
    assert stored.house_edge("suited").standard_error == math.inf  # it was saved without its odds
    with pytest.raises(ValueError, match="an earlier release saved it.*by its name"):
        stored.house_edge(suited)


def test_studies_stored_by_format_version_1():
    saved, expected = json.loads((DATA / "studies_v1.json").read_text()), stored_studies()
    opened = [type(study).from_json(json.dumps(document)) for study, document in zip(expected, saved, strict=True)]
    assert opened == expected == pickle.loads(lzma.decompress((DATA / "study_pickles_v1.xz").read_bytes()))
    for name, study in zip(STORED, opened, strict=True):
        assert study + STUDIES[name](3, seed=7) == STUDIES[name](102, seed=7)


def test_the_first_pickles_save_again_but_cannot_vouch_for_their_question():
    stored = pickle.loads(lzma.decompress((DATA / "pickles_v1.xz").read_bytes()))
    study, perfect, streaks, trials = (stored[i] for i in (4, 6, 8, 12))
    for old in study, perfect, streaks, trials:
        assert type(old).from_json(old.to_json()) == old
    assert study == pb.count("dragon7", DRAGON_TAGS, 200, study.rules, seed=1)
    assert streaks + pb.streaks(1, seed=1, first_shoe=9) == pb.streaks(10, seed=1)
    with pytest.raises(ValueError, match="did not record its payoff"):
        study + pb.count("dragon7", DRAGON_TAGS, 9, study.rules)


def storable():
    rules = pb.Rules(decks=1, max_coups=4)
    study = pb.count("dragon7", DRAGON_TAGS, 200, rules, seed=1)
    return [
        rules,
        pb.simulate(9, seed=1, engine="scalar"),  # it prints its engine
        pb.exact(removed="5 K"),
        pb.deal(1, rules, seed=1)[2],
        study,
        study.at(0),
        pb.perfect_play("dragon7", 200, rules, seed=1),
        pb.best_tags("tie").tags,
        pb.streaks(9, seed=1),
        pb.systems.Labouchere("follow"),
        pb.systems.Flat(pb.bets.lucky6((12, 23))),
        pb.systems.Machine({"only": pb.systems.State(pb.bets.banker(), 2, "only", "only")}),
        pb.backtest(pb.systems.Flat(), 9, bankroll=5, coups=9, seed=1),
        pb.roads("TBBPTPP"),
    ]


def test_pickles_stored_by_version_1():
    stored = lzma.decompress((DATA / "pickles_v1.xz").read_bytes())
    assert b"puntobanco._" not in stored + pickle.dumps(storable())  # private modules may move
    for old, new in zip(pickle.loads(stored), storable(), strict=True):
        if isinstance(old, pb.Play):  # which keeps the error bars that it was made with
            assert (old.bets, old.coups, old.advantage.value) == (new.bets, new.coups, new.advantage.value)
            assert old.advantage.confidence_interval()[0] < old.advantage.value
        elif isinstance(old, pb.Trials):  # which was kept without its bets' odds, and so has wider intervals
            assert (old, old.profit.value) == (new, new.profit.value)
            assert str(old).splitlines()[-5:] == str(new).splitlines()[-5:]
        else:
            assert str(old) == str(new)


def test_pickled_rules_whose_procedure_release_1_1_had_loaded_from_json():
    """That release gave the steps their public module only once `pb.shuffles` had been used."""
    stored = (DATA / "loaded_rules_1_1.pickle").read_bytes()
    assert b"puntobanco._game.procedure" in stored
    sh = pb.shuffles
    once = [sh.Riffle()]
    nested = [sh.Zones(steps=once), sh.Stepladder(steps=once), sh.Slug(10, once)]
    steps = [sh.Wash(), sh.Riffle(2), sh.Strip(), sh.Shelf(), *nested, sh.Cut()]
    rules = pickle.loads(stored)
    assert rules == pb.Rules(shuffle=sh.Procedure(steps))
    assert pb.shuffle(2, rules, seed=1)[:, :4].tolist() == [[45, 6, 44, 25], [4, 27, 46, 33]]  # as that release dealt
    assert b"puntobanco._" not in pickle.dumps(rules)


def test_a_checksum_stored_by_format_version_1():
    saved = (DATA / "checksum_v1.json").read_text()
    assert pb.Streaks.from_json(saved) == pb.streaks(9, pb.Rules(decks=1), seed=1)
    with pytest.raises(ValueError, match="checksum does not match"):
        pb.Streaks.from_json(saved.replace('"scalar"', '"avx2"'))


def test_a_tracking_stored_by_format_version_1():
    """If the tracker is changed, this fails, and its version must go up."""
    rules = pb.Rules(decks=1, shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle(), pb.shuffles.Cut()], change_every=3))
    stored = pb.Tracking.from_json((DATA / "tracking_v1.json").read_text())
    assert stored == pb.track(rules, 200, seed=7, first_shoe=2) == pickle.loads(pickle.dumps(stored))
    later = json.loads(pb.track(rules, 3).to_json()) | {"tracker": 2}
    del later["checksum"]
    with pytest.raises(ValueError, match="different tracker"):
        stored + pb.Tracking.from_json(json.dumps(later))


@pytest.mark.parametrize("file", ["result_v1.json", "risk_v1.json", "tracking_v1.json", "studies_v1.json"])
def test_a_migration_changes_nothing_twice_and_leaves_its_argument_alone(file):
    loaded = json.loads((DATA / file).read_text())
    for saved in loaded if isinstance(loaded, list) else [loaded]:
        untouched = json.loads(json.dumps(saved))
        current = migrations.saved_study(saved)
        assert saved == untouched
        assert migrations.saved_study(current) == current


def test_a_pickled_result_with_no_format_is_refused():
    with pytest.raises(ValueError, match="the pickle is damaged"):
        pb.Result.__new__(pb.Result).__setstate__({"shoes": 1})


# Studies that keep the odds of their bets, so that a saved one gives the same figures

CUT = pb.Rules(decks=2, shuffle=pb.shuffles.Procedure([pb.shuffles.Cut()], change_every=2))
COUNTER = pb.systems.Counter("dragon7", DRAGON_TAGS, {4: 25})
RUNS = {
    "result": lambda: pb.simulate(20, bets=["tie_on_2", "tiger_pair"], seed=1, engine="scalar"),
    "trials": lambda: pb.backtest(pb.systems.Flat("dragon7"), 20, bankroll=99, coups=50, seed=1),
    "risk": lambda: pb.risk(COUNTER, 2000, seed=1),
    "risk by chain": lambda: pb.risk(pb.systems.Flat(), 500, CUT, seed=1),
    "tracking": lambda: pb.track(CUT, 40, bets=["dragon7"], seed=1),
}


def stored_with_odds(name):
    return json.loads((DATA / "odds_in_studies_v1.json").read_text())[name]


@pytest.mark.parametrize("name", RUNS)
def test_a_study_stored_by_format_version_1_prints_as_a_fresh_one(name):
    fresh = RUNS[name]()
    printed = str(fresh)
    if name == "trials":  # They were saved without a theoretical.
        printed = printed.replace(f", against a theoretical {fresh.theoretical}", "")
    assert str(type(fresh).from_json(json.dumps(stored_with_odds(name)))) == printed


def test_a_pickled_estimate_keeps_its_interval():
    estimate, fresh = pickle.loads(base64.b64decode(stored_with_odds("pickled estimate"))), RUNS["trials"]().ruin
    assert (estimate, estimate.confidence_interval()) == (fresh, fresh.confidence_interval())
    assert estimate.confidence_interval()[0] == 0


# Counting studies, with and without their odds

ONE_DECK = pb.Rules(decks=1)


def dragon_or_panda(coups):
    """A bet with three payouts that is not in the catalogue."""
    return 41 * (pb.bets.dragon7().pays(coups) > 0) + 11 * (pb.bets.panda8().pays(coups) > 0) - 1


OWN = pb.Bet("own", dragon_or_panda)


def saved_count(file, name):
    return pb.CountStudy.from_json(json.dumps(json.loads((DATA / file).read_text())[name]))


@pytest.fixture
def another_process(monkeypatch):
    """Forgets the bets that have been counted so far."""
    return lambda: monkeypatch.setattr("puntobanco._studies.counting.odds._counted", {})


def test_a_saved_study_of_ones_own_bet_keeps_its_trigger(another_process):
    study = pb.count(OWN, DRAGON_TAGS, 200, ONE_DECK, seed=1)
    texts = study.to_json(), pickle.dumps(study)
    another_process()
    for copy in (
        pb.CountStudy.from_json(texts[0]),
        pickle.loads(texts[1]),
        saved_count("counting_with_odds.json", "own"),
    ):
        assert (copy, str(copy), copy.at(3)) == (study, str(study), study.at(3))
        assert copy.best_trigger == study.best_trigger


def test_a_catalogue_study_that_was_saved_with_three_moments_gives_everything(another_process):
    fresh = pb.count("lucky6", DRAGON_TAGS, 200, ONE_DECK, seed=1)
    another_process()
    old = saved_count("counting_without_odds.json", "lucky6")
    assert (old, str(old), old.best_trigger) == (fresh, str(fresh), fresh.best_trigger)


def test_ones_own_study_that_was_saved_with_three_moments_gives_what_it_can(another_process):
    fresh, more = (pb.count(OWN, DRAGON_TAGS, n, ONE_DECK, seed=seed) for n, seed in [(200, 1), (1, 2)])
    another_process()
    old = saved_count("counting_without_odds.json", "own")
    assert old == fresh == pb.CountStudy.from_json(old.to_json())
    assert "saved without its bet's odds" in str(old)
    assert old.at(3).advantage.value == fresh.at(3).advantage.value
    assert old.at(3).advantage.standard_error == pytest.approx(fresh.at(3).advantage.standard_error, rel=0.05)
    for ask in lambda: old.best_trigger, lambda: old.ramp(10**5, (1, 100)):
        with pytest.raises(ValueError, match="saved without them. Run count on one more shoe"):
            ask()
    assert (old + more).best_trigger == (more + old).best_trigger == fresh.best_trigger


def test_perfect_play_under_a_procedure_that_changes_the_odds_opens_and_gives_no_win():
    saved = json.loads((DATA / "counting_without_odds.json").read_text())
    study = pb.PerfectPlay.from_json(json.dumps(saved["perfect_play_of_new_packs"]))
    assert pb.PerfectPlay.from_json(study.to_json()) == study
    assert 0 < study.frequency.value < 1
    assert "cannot say what its bets win" in str(study)
    with pytest.raises(ValueError, match="can change the odds"):
        study.win_per_shoe  # noqa: B018
