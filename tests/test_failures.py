"""What surrounds a run: ignored options, outside parts that fail, signals, closed streams and Python's own tools."""

import errno
import inspect
import json
import os
import pickle
import subprocess
import sys
import time

import pytest

import puntobanco as pb
from support import ROOT

posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals and a shell")
COMMAND = [sys.executable, "-m", "puntobanco"]


@pytest.mark.parametrize(
    "call, code, times",
    [("chmod", errno.EPERM, 99), ("fsync", errno.EINVAL, 99), ("replace", errno.EACCES, 3)],
)
def test_a_fussy_file_system_does_not_end_a_run(tmp_path, monkeypatch, call, code, times):
    pb.simulate(10, seed=1, checkpoint=tmp_path / "run.json")
    real, refused = getattr(os, call), []

    def fussy(*arguments, **options):
        if len(refused) == times:
            return real(*arguments, **options)
        refused.append(arguments)
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, call, fussy)
    pb.simulate(20, checkpoint=tmp_path / "run.json")
    assert refused
    assert [json.loads(path.read_text())["result"]["shoes"] for path in tmp_path.iterdir()] == [20]


def test_a_file_that_stays_locked_is_an_error(tmp_path, monkeypatch):
    def locked(source, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(source))

    monkeypatch.setattr(os, "replace", locked)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with pytest.raises(PermissionError, match=r"run\.json'"):
        pb.simulate(10, checkpoint=tmp_path / "run.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("module", [pb, pb.systems])
def test_a_public_class_has_its_source_and_pickles_by_its_public_name(module):
    classes = [member for name in module.__all__ if inspect.isclass(member := getattr(module, name))]
    assert len(classes) > 10
    for cls in classes:
        assert f"class {cls.__name__}" in inspect.getsource(cls)
        assert pickle.dumps(cls, 0).split()[:2] == [f"c{module.__name__}".encode(), cls.__name__.encode()]
        assert b"puntobanco._" not in pickle.dumps(cls)
        assert pickle.loads(pickle.dumps(cls)) is cls


@posix
def test_the_suite_takes_ctrl_c_and_outlives_a_child_that_hangs(tmp_path):
    (tmp_path / "conftest.py").write_text((ROOT / "tests" / "conftest.py").read_text())
    (tmp_path / "test_it.py").write_text("""
import signal, subprocess, pytest

def test_ctrl_c():
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)

@pytest.mark.timeout(0.2)
def test_hang():
    with subprocess.Popen(["sleep", "100"]) as child:
        child.wait()
""")
    line = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", sys.executable, "-m", "pytest", "-p", "pytest_timeout"]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60)
    assert "1 failed, 1 passed" in done.stdout
