"""A new study declares its question and its totals, and gets adding, comparing, saving and resuming from those."""

import json
import pickle
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Annotated

import numpy as np
import pytest

import puntobanco as pb
from puntobanco._render.document import Document, Figure, Figures
from puntobanco._run.forms import Counts, ExactAmounts, Largest, MayBeAbsent, Name, Ratio
from puntobanco._run.loop import run_job
from puntobanco._run.options import plan_run
from puntobanco._run.provenance import Provenance, ShoeRange
from puntobanco._run.study import Study
from puntobanco._run.totals import Question, Totals


@dataclass(frozen=True, eq=False)
class WinsQuestion(Question):
    name: Name
    stake: Ratio


@dataclass(frozen=True, eq=False)
class WinsTotals(Totals):
    wins: Annotated[np.ndarray, Counts(3)]
    staked: Annotated[np.ndarray, ExactAmounts(1)]
    naturals: Annotated[np.ndarray | None, MayBeAbsent(Counts(1))]
    longest_batch: Annotated[float, Largest()] = field(compare=False)

    def summaries(self):
        return {"coups": int(self.wins.sum())}


class Wins(Study):
    _FORMAT = "puntobanco-wins"
    _question: WinsQuestion
    _totals: WinsTotals

    def _document(self):
        return Document([Figures([Figure("ties", "Ties", self._totals.wins[2])])])


def job(question, shoes, workers):
    wins = np.zeros(3, np.int64)
    naturals = np.zeros(1, np.int64)
    if shoes.size:
        coups = pb.deal(shoes.size, shoes.rules, seed=shoes.seed, first_shoe=shoes.first)
        wins += np.bincount(coups.winner, minlength=3)
        naturals += coups.natural.sum()
    staked = np.array([int(wins.sum()) * question.stake], object)
    return Wins(Provenance.of(shoes, workers), question, WinsTotals(wins, staked, naturals, float(shoes.size)))


def wins(shoes, first_shoe=0, *, name="mine", stake=Fraction(1, 3), checkpoint=None):
    run = plan_run(shoes, None, 1, first_shoe, 1, "auto", False, None)
    return run_job(partial(job, WinsQuestion(name, stake)), run, checkpoint)


def saved_without_checksum(study):
    saved = json.loads(study.to_json())
    del saved["checksum"]
    return saved


def test_it_adds_and_compares_by_its_fields():
    total = wins(7, name="first") + wins(3, 7, name="second")
    assert total == wins(10) != wins(10, stake=Fraction(1))
    saved = json.loads(total.to_json())
    assert saved["wins"] == list(pb.simulate(10, seed=1).wins.values())
    assert (saved["name"], saved["coups"], saved["staked"], saved["longest_batch"]) == ("first", 814, ["814/3"], 7)
    with pytest.raises(pb.Error, match="cannot add results: different stake: 1/3 and 2"):
        total + wins(1, 10, stake=Fraction(2))


def test_it_saves_shows_and_resumes(tmp_path):
    study = wins(100)
    assert Wins.from_json(study.to_json()) == study == pickle.loads(pickle.dumps(study))
    assert study.to_pandas().ties.tolist() == [pb.simulate(100, seed=1).wins["tie"]]
    assert repr(study) == "<Wins: 100 shoes, seed 1>"
    wins(30, checkpoint=tmp_path / "run.json")
    assert wins(100, checkpoint=tmp_path / "run.json") == study


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"wins": [1, 2]}, "its field 'wins' should be a list of 3 counts"),
        ({"staked": [5]}, "'staked' should be a fraction"),
        ({"stake": "0"}, "'stake' should be a fraction"),
        ({"coups": 1}, "its coups should be 814"),
        ({"longest_batch": 11}, "checksum does not match"),
    ],
)
def test_damage_is_refused_with_its_cause(change, cause):
    with pytest.raises(pb.Error, match=f"cannot read the saved Wins: .*{cause}"):
        Wins.from_json(json.dumps(json.loads(wins(10).to_json()) | change))


def test_a_total_may_be_absent():
    saved = saved_without_checksum(wins(7))
    del saved["naturals"]
    without = Wins.from_json(json.dumps(saved))
    assert without == wins(7)
    assert "naturals" not in json.loads((wins(3, 7) + without).to_json())
    assert Wins.from_json(json.dumps(saved | {"naturals": [1]})) != wins(7)


def test_counts_that_would_overflow_are_refused():
    half = Wins.from_json(json.dumps(saved_without_checksum(wins(1)) | {"wins": [2**62, 0, 0], "coups": 2**62}))
    other_half = Wins(replace(half._provenance, ranges=(ShoeRange(1, 1, 1),)), half._question, half._totals)
    with pytest.raises(ValueError, match=r"2\*\*63 counts of wins"):
        half + other_half


def test_a_field_must_name_its_form():
    @dataclass(frozen=True, eq=False)
    class Careless(Totals):
        coups: int

    with pytest.raises(AssertionError, match=r"Careless\.coups names no Form"):
        Careless(1) + Careless(2)


def test_groups_and_chains_are_counted_across_ranges():
    rules = pb.Rules(decks=2, shuffle=pb.shuffles.Procedure([]))  # chains of eight shoes
    ranges = [(1, 2, 3), (1, 6, 1), (1, 8, 700), (2, 707, 9), (2, 2**64 - 5, 5)]
    study = sum(pb.streaks(shoes, rules, seed=seed, first_shoe=first) for seed, first, shoes in ranges)
    provenance = Provenance(rules, study.ranges, study.engine)
    chains = [(seed, shoe // 8) for seed, first, shoes in ranges for shoe in range(first, first + shoes)]
    assert provenance.chain_starts().tolist() == sorted(map(chains.index, set(chains)))
    assert provenance.group_sizes().tolist() == np.bincount([chain % 64 for _, chain in chains]).tolist()
