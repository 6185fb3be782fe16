"""What every study shares: adding, saving, resuming, and any source of shoes."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import puntobanco as pb
from every_study import EVERY_STUDY, RULES, STUDIES, stored_studies
from helpers import DRAGON_TAGS, ENGINES
from puntobanco._game import rules as rules_module
from puntobanco._odds.payoff import payoff_of
from puntobanco._run.engines import Shoes, Workers

RESUMABLE = [name for name in STUDIES if name != "backtest"]
every_study = pytest.mark.parametrize("study", EVERY_STUDY.values(), ids=EVERY_STUDY)


@every_study
def test_studies_add_in_any_order(study):
    a, b, c = (study(n, seed=1, first_shoe=first) for first, n in [(5, 70), (75, 1), (76, 200)])
    whole = study(271, seed=1, first_shoe=5)
    assert (a + c).ranges == ((1, 5, 70), (1, 76, 200))
    assert str(c + a) != str(sum([c, a, b])) == str(whole)
    assert (c + a) + b == whole != a + b
    assert (a + study(70, seed=2)).seed is None
    with pytest.raises(ValueError, match="shoe 75 of seed 1 would be counted twice"):
        whole + b


@pytest.mark.parametrize(
    "name, other, cause",
    [
        ("count", lambda: pb.count("panda8", DRAGON_TAGS, 9, RULES), "different payoff"),
        ("count", lambda: pb.count("dragon7", [0] * 10, 9, RULES), "different tags"),
        ("perfect_play", lambda: pb.perfect_play(pb.bets.dragon7(41), 9, RULES), "different payoff"),
        ("streaks", lambda: pb.streaks(9), "decks is 1 and 8"),
        ("backtest", lambda: pb.backtest(pb.systems.Martingale(), 9, bankroll=9, coups=20), "different system"),
        ("backtest", lambda: pb.backtest(pb.systems.Martingale("banker"), 9, bankroll=9, coups=21), "different terms"),
        ("backtest", lambda: pb.backtest(pb.systems.Martingale("banker"), records=["B"], bankroll=9), "recorded"),
    ],
)
def test_studies_of_different_things_do_not_add(name, other, cause):
    with pytest.raises(ValueError, match=cause):
        STUDIES[name](9) + other()


@every_study
def test_json_and_pickles_hold_the_whole_study(study):
    found = study(90, seed=2**64 - 1) + study(9, seed=3, first_shoe=2**64 - 9)
    for same in type(found).from_json(found.to_json()), pickle.loads(pickle.dumps(found)):
        assert (same, str(same), same._repr_html_()) == (found, str(found), found._repr_html_())
        assert same + study(5, seed=4) == found + study(5, seed=4)


def leaves(document):
    for key, value in document.items() if isinstance(document, dict) else list(enumerate(document))[:2]:
        yield document, key
        if isinstance(value, dict | list):
            yield from leaves(value)


@pytest.mark.slow
@every_study
def test_damaged_json_is_refused_or_harmless(study):
    """Without a checksum, only a field that no total depends on, such as a name, may be spoilt without an error."""
    found = study(70, seed=1)
    document = json.loads(found.to_json())
    del document["checksum"]
    refused = 0
    for holder, key in list(leaves(document)):
        sound = holder[key]
        for holder[key] in (None, -1, "x", [], {}, sound[:-6] if isinstance(sound, str) else 2**70):
            try:
                str(type(found).from_json(json.dumps(document)))
            except ValueError:
                refused += 1
            else:
                assert key not in ("zlib", "length", "shoes", "format", "tally") or holder[key] == sound
        holder[key] = sound
    assert refused > 100
    with pytest.raises(ValueError, match='does not say "format"'):
        type(found).from_json((pb.simulate(1) if isinstance(found, pb.Streaks) else pb.streaks(1)).to_json())


def test_rules_can_gain_a_field(monkeypatch):
    monkeypatch.setattr(rules_module, "_FIRST_FIELDS", rules_module._FIRST_FIELDS - {"max_coups"})
    for rules in pb.Rules(), pb.Rules(max_coups=5):
        saved = pb.streaks(3, rules).to_json()
        assert ("max_coups" in saved, pb.Streaks.from_json(saved).rules) == (rules.max_coups == 5, rules)
    with pytest.raises(ValueError, match="unknown fields.*most_coups"):
        pb.Streaks.from_json(saved.replace("max_coups", "most_coups"))


@pytest.mark.parametrize("name", RESUMABLE)
@pytest.mark.parametrize("on_executor", [False, True])
def test_a_resumed_run_counts_each_shoe_once(tmp_path, name, on_executor):
    study, path = STUDIES[name], tmp_path / "run.json"
    with ThreadPoolExecutor(2) as pool:
        how = {"checkpoint": path, "first_shoe": 7, "executor": pool if on_executor else None}
        first = study(100, **how)
        assert study(100, **how) == first
        assert study(700, **how) == study(700, seed=first.seed, first_shoe=7)
    content = path.read_bytes()
    for other in set(RESUMABLE) - {name}:
        with pytest.raises(ValueError, match='does not say "format".*untouched'):
            STUDIES[other](900, checkpoint=path)
    with pytest.raises(ValueError, match="cannot resume"):
        pb.count("dragon7", [1] * 10, 900, RULES, checkpoint=path, first_shoe=7)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (content, [path])


@pytest.mark.parametrize("engine", [*ENGINES, "reference"])
def test_every_accumulator_runs_on_given_cards(engine):
    size, workers = 3 if engine == "reference" else 70, Workers(engine, 2)
    backend, shuffled = workers.backend, Shoes(RULES, 5, 9, size)
    given = shuffled._replace(cards=pb.shuffle(size, RULES, seed=5, first_shoe=9))
    dragon = payoff_of(pb.bets.dragon7(), RULES).engine_form
    pair = payoff_of(pb.bets.perfect_pair(), RULES).engine_form
    for run in (
        lambda shoes: backend.tally(shoes, [pair.table], workers),
        lambda shoes: backend.count(shoes, [*DRAGON_TAGS, 0, 0, 0], pair.scaled(1), pair.table, workers),
        lambda shoes: backend.perfect_play(shoes, dragon.polynomial(backend), 1e6, workers),
        lambda shoes: backend.streaks(shoes, workers),
        lambda shoes: backend.deal(shoes, workers),
    ):
        np.testing.assert_equal(run(given), run(shuffled))


def awkward(array):
    """The same numbers: byte-swapped, misaligned, strided and read-only."""
    swapped = np.repeat(array, 2, axis=-1).astype(array.dtype.newbyteorder(">"))
    return np.frombuffer(b"x" + swapped.tobytes(), swapped.dtype, offset=1).reshape(swapped.shape)[..., ::2]


class AwkwardPickler(pickle.Pickler):
    def persistent_id(self, value):
        return value.dumps() if type(value) is np.ndarray else None


class AwkwardUnpickler(pickle.Unpickler):
    def persistent_load(self, dumped):
        return awkward(pickle.loads(dumped))


def test_arrays_from_outside(tmp_path):
    def through_a_pickle(value):
        with (tmp_path / "pickle").open("w+b") as file:
            AwkwardPickler(file).dump(value)
            file.seek(0)
            return AwkwardUnpickler(file).load()

    for study in stored_studies():
        assert through_a_pickle(study).to_json() == study.to_json()
    coups = pb.deal(20, seed=1)
    same = through_a_pickle(coups)
    assert same.to_pandas().astype(str).equals(coups.to_pandas().astype(str))
    assert np.array_equal(same[5:].unseen, coups.unseen[5:])
    for system in pb.systems.Flat("dragon7"), pb.systems.Labouchere():
        assert pb.backtest(system, records=same, bankroll=99) == pb.backtest(system, records=coups, bankroll=99)
    cards, counts = pb.shuffle(2, seed=1).astype(np.int32), np.arange(26).reshape(2, 13)
    assert np.array_equal(pb.play(awkward(cards)).winner, pb.play(cards).winner)
    assert np.array_equal(pb.expectation("tie", awkward(counts)), pb.expectation("tie", counts))
    assert pb.exact(counts=awkward(counts[1])).house_edge("tie") == pb.exact(counts=counts[1]).house_edge("tie")
