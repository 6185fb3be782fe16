"""The errors of the argument checks and of files are `pb.Error`s, and are still of their built-in classes."""

import errno
import pickle

import pytest

import puntobanco as pb
from puntobanco import shuffles as sh
from puntobanco._support.arguments import argument_in
from puntobanco._support.errors import with_more_remedy
from puntobanco._support.files import write_whole


@pytest.mark.parametrize(
    "call, kind, argument, remedy",
    [
        (lambda: pb.Rules(deal="pair"), ValueError, "deal", "Did you mean 'pairs'?"),
        (lambda: pb.Rules(cut_card=8, last_coup="one_more"), ValueError, "cut_card", 'Raise cut_card or use "finish".'),
        (lambda: pb.Rules(commission=5), ValueError, "commission", None),
        (lambda: pb.Rules(shuffle=[]), TypeError, "shuffle", "Put the steps in one: Procedure([...])."),
        (lambda: sh.Riffle(drops=["1"]), TypeError, "drops", None),
        (lambda: sh.Procedure([sh.Cut]), TypeError, "steps", "Call it: Cut()."),
        (lambda: pb.coup([52] * 6), ValueError, "cards", None),
        (lambda: pb.play([[0.5] * 416]), ValueError, "cards", None),
        (lambda: pb.deal(10**15), ValueError, "shoes", "Use puntobanco.stream, which deals in bounded memory."),
        (lambda: pb.deal(1, seed=1.0), TypeError, "seed", None),
        (lambda: pb.streaks(1, engine="cuda"), ValueError, "engine", "Use engine='auto'."),
        (lambda: pb.backtest(pb.systems.Flat(), 1, bankroll=9, limits=(1, -1)), ValueError, "limits", None),
        (lambda: pb.systems.Counter("tie", [1] * 10, ramp={1: -1}), ValueError, "ramp", None),
    ],
)
def test_an_error_has_its_argument_and_its_remedy(call, kind, argument, remedy):
    with pytest.raises(kind) as caught:
        call()
    error = caught.value
    assert isinstance(error, pb.Error)
    assert (error.argument, error.remedy) == (argument, remedy)
    assert str(error) == (f"{error.cause}. {remedy}" if remedy else error.cause)


@pytest.mark.parametrize("name", ["its largest", "a bet's multiple", "the stake from Mine.bet", "win of state 'a'"])
def test_a_phrase_that_names_no_argument_gives_none(name):
    assert argument_in(name) is None


@pytest.mark.parametrize(
    "name, kind, number",
    [("missing/run.json", FileNotFoundError, errno.ENOENT), ("folder.xlsx", OSError, errno.EINVAL)],
)
def test_a_file_error_keeps_its_class_and_errno(tmp_path, name, kind, number):
    (tmp_path / "folder.xlsx").mkdir()
    path = tmp_path / name
    with pytest.raises(kind) as caught:
        write_whole(path, b"")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, pb.Error)
        assert isinstance(error, kind)
        assert (error.errno, error.filename, error.args) == (number, str(path), (number, error.strerror))
        assert str(error) == error.cause == str(OSError(number, error.strerror, str(path)))


def test_a_checkpoint_in_a_missing_folder_is_such_an_error(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        pb.simulate(1, checkpoint=tmp_path / "missing" / "run.json")
    assert isinstance(caught.value, pb.Error)


@pytest.mark.parametrize(
    "remedy, longer", [("", "Or stop."), ("Go", "Go. Or stop."), ("Go.", "Go. Or stop."), ("Go?", "Go? Or stop.")]
)
def test_more_remedy_starts_a_new_sentence(remedy, longer):
    assert str(with_more_remedy(pb.Error("it broke", remedy=remedy), "Or stop.")) == f"it broke. {longer}"
