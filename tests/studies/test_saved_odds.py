"""Studies keep the odds of their bets, and `risk` its shoes' results, so that a saved one gives the same figures."""

import base64
import json
import pickle

import pytest

import puntobanco as pb
from helpers import DATA, DRAGON_TAGS

CUT = pb.Rules(decks=2, shuffle=pb.shuffles.Procedure([pb.shuffles.Cut()], change_every=2))
COUNTER = pb.systems.Counter("dragon7", DRAGON_TAGS, {4: 25})
RUNS = {
    "result": lambda: pb.simulate(20, bets=["tie_on_2", "tiger_pair"], seed=1, engine="scalar"),
    "trials": lambda: pb.backtest(pb.systems.Flat("dragon7"), 20, bankroll=99, coups=50, seed=1),
    "risk": lambda: pb.risk(COUNTER, 2000, seed=1),
    "risk by chain": lambda: pb.risk(pb.systems.Flat(), 500, CUT, seed=1),
    "tracking": lambda: pb.track(CUT, 40, bets=["dragon7"], seed=1),
}


def stored(name):
    return json.loads((DATA / "odds_in_studies_v1.json").read_text())[name]


@pytest.mark.parametrize("name", RUNS)
def test_a_study_stored_by_format_version_1_prints_as_a_fresh_one(name):
    fresh = RUNS[name]()
    assert str(type(fresh).from_json(json.dumps(stored(name)))) == str(fresh)


def test_a_pickled_estimate_keeps_its_interval():
    estimate, fresh = pickle.loads(base64.b64decode(stored("pickled estimate"))), RUNS["trials"]().ruin
    assert (estimate, estimate.confidence_interval()) == (fresh, fresh.confidence_interval())
    assert estimate.confidence_interval()[0] == 0
