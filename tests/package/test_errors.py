"""Whatever is raised on purpose is a `pb.Error`, and also of the built-in class that fits it."""

import ast
import builtins
import pickle
from pathlib import Path

import numpy as np
import pytest

import puntobanco as pb
from helpers import DRAGON_TAGS
from puntobanco import _core

SOURCES = sorted(Path(pb.__file__).parent.rglob("*.py"))

MISTAKES = {
    "a value out of range": (lambda: pb.simulate(0), ValueError, "shoes"),
    "a wrong type": (lambda: pb.simulate(9, seed="one"), TypeError, "seed"),
    "a rule": (lambda: pb.Rules(last_coup="never"), ValueError, "last_coup"),
    "a stake": (lambda: pb.winnings("banker", 10, stake="a lot"), TypeError, "stake"),
    "a bankroll": (lambda: pb.backtest(pb.systems.Flat(), 9, bankroll=-1), ValueError, "bankroll"),
    "overlapping runs": (lambda: pb.simulate(9, seed=1) + pb.simulate(9, seed=1), ValueError, None),
    "damaged JSON": (lambda: pb.CountStudy.from_json(pb.count("tie", DRAGON_TAGS, 9).to_json()[:-9]), ValueError, None),
    "a missing bet": (lambda: pb.bets.dragon9, AttributeError, None),
    "a refusal by the core": (lambda: _core.exact_ways(np.zeros(13, int)), ValueError, None),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_raises_both_classes_and_names_its_argument(name):
    make_it, built_in, argument = MISTAKES[name]
    with pytest.raises(built_in) as raised:
        make_it()
    assert isinstance(raised.value, pb.Error)
    assert raised.value.argument == argument


def test_an_error_keeps_its_parts_on_the_way_back_from_a_worker():
    with pytest.raises(pb.Error) as raised:
        pb.simulate(9, seed=1) + pb.simulate(9, seed=1)
    error = raised.value
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.cause, copy.remedy) == (type(error), error.cause, error.remedy)
    assert str(copy) == f"{error.cause}. {error.remedy}"


def built_in_errors_with_a_message(source):
    """A built-in error with no message is a signal to our own code, and an AssertionError is a bug of ours."""
    for node in ast.walk(ast.parse(source.read_text("utf-8"))):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.args:
            called = getattr(builtins, node.func.id, None)
            if isinstance(called, type) and issubclass(called, Exception) and called is not AssertionError:
                yield f"{source.name}:{node.lineno} {node.func.id}"


def test_no_source_makes_a_bare_built_in_error():
    others = [source for source in SOURCES if source.name != "errors.py"]
    assert len(others) > 100
    assert [place for source in others for place in built_in_errors_with_a_message(source)] == []
