"""A saved study opens as it was saved, or is refused."""

import contextlib
import hashlib
import json
import pickle

import pytest

import puntobanco as pb
from helpers import DRAGON_TAGS

RULES = pb.Rules(decks=1, cut_card=(12, 16), commission=0, tie_pays=8.0)
RIFFLED = pb.Rules(decks=1, shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle(drops=[1, 0])]))
STUDIES = {
    "simulate": lambda: pb.simulate(70, RULES, bets=["big", pb.bets.dragon7(10**7)], seed=1),
    "count": lambda: pb.count("dragon7", DRAGON_TAGS, 70, RULES, seed=1),
    "perfect_play": lambda: pb.perfect_play("dragon7", 70, RULES, seed=1),
    "streaks": lambda: pb.streaks(70, RULES, seed=1),
    "risk": lambda: pb.risk(pb.systems.Counter("dragon7", DRAGON_TAGS, {2: 5}), 70, RULES, limits=(1, 9), seed=1),
    "backtest": lambda: pb.backtest(pb.systems.Martingale(), 70, bankroll=9, coups=20, seed=1),
    "track": lambda: pb.track(RIFFLED, 70, seed=1),
}


@pytest.fixture(scope="module", params=STUDIES)
def study(request):
    return STUDIES[request.param]()


def places(document):
    """The holder and the key of each plain value. Of a list, only the first two entries are taken."""
    for key, value in list(document.items() if isinstance(document, dict) else enumerate(document[:2])):
        if isinstance(value, dict | list):
            yield from places(value)
        else:
            yield document, key


def slightly_changed(value):
    if isinstance(value, bool) or value is None:
        return not value
    if isinstance(value, str):
        return value[:-1] if len(value) > 1 else value + "1"
    return value + 1


def test_any_change_to_what_is_read_is_refused(study):
    document = json.loads(study.to_json())
    document.pop("cautions", None)
    assert type(study).from_json(json.dumps(document)) == study
    for holder, key in list(places(document)):
        sound, holder[key] = holder[key], slightly_changed(holder[key])
        with pytest.raises(ValueError, match="cannot read the saved"):
            type(study).from_json(json.dumps(document))
        holder[key] = sound


def test_a_digit_cut_from_a_total_is_found_by_the_checksum():
    document = json.loads(STUDIES["simulate"]().to_json())
    document["bets"][0]["total"] = document["bets"][0]["total"][:-1]
    with pytest.raises(ValueError, match="damaged, since its checksum does not match"):
        pb.Result.from_json(json.dumps(document))


def test_another_tool_may_write_it_out_again_and_add_fields(study):
    def whole_if_it_can_be(written):
        return int(float(written)) if float(written).is_integer() else float(written)

    document = json.loads(study.to_json(), parse_float=whole_if_it_can_be, object_pairs_hook=lambda p: dict(p[::-1]))
    again = type(study).from_json(json.dumps(document | {"note": "mine"}, indent=2))
    assert (again, str(again)) == (study, str(study))


def test_it_opens_without_a_checksum(study):
    document = json.loads(study.to_json())
    del document["checksum"]
    assert type(study).from_json(json.dumps(document)) == study


@pytest.mark.slow
def test_an_absurd_number_is_a_value_error_even_without_a_checksum(study):
    document = json.loads(study.to_json())
    del document["checksum"]
    for holder, key in list(places(document)):
        sound = holder[key]
        as_text = ["9" * 199, "-" + "9" * 99, "1/" + "9" * 199, "9" * 5000, "9" * 99, "1/" + "9" * 99]
        as_numbers = [10**400, -(10**400), 1e299, 10**99, 2**63, -1, float("inf"), float("nan")]
        for absurd in as_text if isinstance(sound, str) else as_numbers:
            holder[key] = absurd
            with contextlib.suppress(ValueError):
                str(type(study).from_json(json.dumps(document)))
        holder[key] = sound


def test_a_table_of_absurd_length_is_refused():
    document = json.loads(STUDIES["backtest"]().to_json())
    document["trials"]["final"]["length"] = 10**400
    with pytest.raises(ValueError, match="its field 'length' cannot be"):
        pb.Trials.from_json(json.dumps(document))


def test_the_checksum_is_as_the_docs_describe_it(study):
    document = json.loads(study.to_json(), parse_int=float)
    covered = {name: document[name] for name in document["checksum"]["fields"]}
    written = json.dumps(covered, sort_keys=True, separators=(",", ":"))
    assert hashlib.sha256(written.encode()).hexdigest() == document["checksum"]["sha256"]


def test_a_damaged_pickle_is_refused():
    trials = STUDIES["backtest"]()
    data = bytearray(pickle.dumps(trials))
    data[data.index(trials.staked.tobytes()) + 6] ^= 1
    with pytest.raises(ValueError, match="checksum does not match"):
        pickle.loads(data)
