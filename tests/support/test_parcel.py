"""A worker runs the code that it was sent, or says why it cannot."""

import importlib
import pickle
import sys

import pytest

import puntobanco as pb
from puntobanco._support.identity import parcel
from puntobanco._support.identity.parcel import Parcel


def on_another_python(monkeypatch):
    monkeypatch.setattr(parcel, "PYTHON", "CPython 3.99")


def tie(table, stake, memory):
    stake.tie = 1


def test_a_strategy_from_another_python_names_both_versions(monkeypatch):
    here, sent = parcel.PYTHON, pickle.dumps(pb.systems.strategy(["tie"])(tie))
    on_another_python(monkeypatch)
    with pytest.raises(RuntimeError, match=f"by {here}, and this process runs CPython 3.99"):
        pickle.loads(sent)


def test_only_a_job_that_holds_bytecode_needs_the_same_python(monkeypatch):
    here = parcel.PYTHON
    bet = pb.Bet("natural", lambda c: c.natural * 2 - 1)
    with_code, without = (pickle.dumps(Parcel(each.pays)) for each in (bet, pb.bets.tie()))
    assert pickle.loads(with_code)(pb.coup("9 K 2 3")) == 1
    on_another_python(monkeypatch)
    assert pickle.loads(without)(pb.coup("9 K 2 3")) == -1
    passed_on = pickle.loads(pickle.dumps(pickle.loads(with_code)))  # as a scheduler does
    with pytest.raises(RuntimeError, match=f"by {here}, and this process runs CPython 3.99"):
        passed_on(pb.coup("9 K 2 3"))


@pytest.fixture
def house(tmp_path, monkeypatch):
    (tmp_path / "house_rules.py").write_text("UNIT = 1\nclass Sizer:\n def __call__(self): return UNIT\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(parcel, "_found_the_same", set())
    yield importlib.import_module("house_rules")
    del sys.modules["house_rules"]


@pytest.mark.parametrize("job", [lambda house: house.Sizer(), lambda house: lambda: house.UNIT])
def test_a_worker_that_imports_other_code_is_refused(house, job):
    house.UNIT = 5
    sent = pickle.dumps(Parcel(job(house)))
    house.UNIT = 1  # as a worker finds it in the file
    with pytest.raises(RuntimeError, match="a worker imports house_rules.* is different there"):
        pickle.loads(sent)()
    house.UNIT = 5
    assert pickle.loads(sent)() == 5
