"""Saving a run as it goes, resuming it, and stopping it at a precision."""

import errno
import json
import os
import shutil
import subprocess
import sys
import time

import pytest

import puntobanco as pb
from helpers import DATA
from puntobanco._run.checkpoint import Checkpoint


def test_a_checkpoint_resumes_and_extends(tmp_path):
    options = {"checkpoint": tmp_path / "run.json", "bets": ["tiger_pair"], "first_shoe": 5}
    first = pb.simulate(1000, **options)
    assert pb.simulate(1000, **options) == first
    seen = []
    longer = pb.simulate(2500, progress=lambda done, total: seen.append(done), **options)
    assert longer == pb.simulate(2500, seed=first.seed, bets=["tiger_pair"], first_shoe=5)
    assert min(seen) > 1000
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]


def saved_shoes(path):
    return json.loads(path.read_text())["result"]["shoes"] if path.exists() else 0


# Windows would refuse the file to another process while it is being replaced.
TELLS_WHAT_IS_SAVED = """
import json, pathlib, sys, puntobanco as pb
path = pathlib.Path(sys.argv[1])
def tell(done, total):
    print(json.loads(path.read_text())["result"]["shoes"] if path.exists() else 0, flush=True)
pb.simulate(10**12, seed=3, threads=1, checkpoint=path, progress=tell)
"""


def test_after_kill_9_the_same_call_ends_with_the_same_answer(tmp_path):
    path = tmp_path / "run.json"
    for pause in (0, 0.013, 0.9):
        before = saved_shoes(path)
        with subprocess.Popen([sys.executable, "-c", TELLS_WHAT_IS_SAVED, path], stdout=subprocess.PIPE) as run:
            while int(run.stdout.readline()) == before:
                pass
            time.sleep(pause)
            run.kill()
    shoes = saved_shoes(path) + 12345
    assert pb.simulate(shoes, checkpoint=path) == pb.simulate(shoes, seed=3)


@pytest.mark.parametrize(
    "change, damage, cause",
    [
        ({"seed": 2}, str, "seed is 1"),
        ({"rules": "macau"}, str, "rules"),
        ({"first_shoe": 1}, str, "first_shoe"),
        ({"bets": ["dragon7"]}, str, "bets"),
        ({"shoes": 10}, str, "already holds 100"),
        ({}, lambda text: text[:-20], "damaged"),
        ({}, lambda text: "", "damaged"),
        ({}, lambda text: text.replace('"seed": "1"', '"seed": "7"'), "checksum"),
        ({}, lambda text: '{"my": "notes"}', "format"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_left_alone(tmp_path, change, damage, cause):
    path = tmp_path / "run.json"
    pb.simulate(100, seed=1, checkpoint=path)
    path.write_text(content := damage(path.read_text()))
    with pytest.raises(ValueError, match=cause) as caught:
        pb.simulate(**{"shoes": 200, "checkpoint": path} | change)
    assert caught.value.argument == "checkpoint"
    assert caught.value.remedy.endswith("The file is untouched. To start a new run, name a different file.")
    assert ".." not in str(caught.value)
    assert path.read_text() == content


def test_a_full_disk_leaves_the_last_good_checkpoint(tmp_path, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "run.json"
    pb.simulate(100, seed=1, checkpoint=path)
    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(OSError, match="No space.*run.json"):
        pb.simulate(200, checkpoint=path)
    assert (saved_shoes(path), list(tmp_path.iterdir())) == (100, [path])


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX permissions")
def test_a_private_checkpoint_stays_private(tmp_path):
    pb.simulate(100, checkpoint=(path := tmp_path / "run.json"))
    path.chmod(0o600)
    pb.simulate(200, checkpoint=path)
    assert (saved_shoes(path), path.stat().st_mode & 0o777) == (200, 0o600)


def test_a_checkpoint_stored_by_format_version_1(tmp_path):
    path = shutil.copy(DATA / "checkpoint_v1.json", tmp_path)
    assert pb.simulate(3000, "macau", checkpoint=path) == pb.simulate(3000, "macau", seed=12)


@pytest.mark.parametrize("has_links", [True, False])
def test_of_two_runs_on_one_new_checkpoint_the_second_is_refused(tmp_path, monkeypatch, has_links):
    path, save_if_due = tmp_path / "run.json", Checkpoint.save_if_due

    def overtaken(self, study):
        monkeypatch.setattr(Checkpoint, "save_if_due", save_if_due)
        pb.simulate(100, seed=1, checkpoint=path)
        save_if_due(self, study)

    if not has_links:
        monkeypatch.setattr("os.link", lambda *_: open(tmp_path))  # noqa: SIM115
    monkeypatch.setattr(Checkpoint, "save_if_due", overtaken)
    with pytest.raises(ValueError, match="its seed is 1, not 2"):
        pb.simulate(500, seed=2, checkpoint=path)
    assert pb.simulate(100, checkpoint=path) == pb.simulate(100, seed=1)


def test_precision_stops_at_one_place(tmp_path):
    result = pb.simulate(10**10, seed=1, precision=1e-4)
    assert 0.99e-4 < result.house_edge("banker").standard_error <= 1e-4
    assert result == pb.simulate(result.shoes, seed=1) == pb.simulate(10**9, seed=1, precision=1e-4, threads=1)
    with pytest.warns(UserWarning, match=r"all 12,345 shoes were played.* needs about 1.[01]e\+6 shoes"):
        assert pb.simulate(12_345, seed=1, precision=1e-4, checkpoint=tmp_path / "run.json").shoes == 12_345
    for _ in range(2):
        assert pb.simulate(10**10, precision=1e-4, checkpoint=tmp_path / "run.json") == result
