"""What surrounds a run: ignored options, outside parts that fail, signals, closed streams and Python's own tools."""

import copy
import dataclasses
import errno
import inspect
import json
import os
import pickle
import signal
import subprocess
import sys
import time
import warnings
from contextlib import contextmanager

import pytest

import puntobanco as pb
from helpers import DATA, ROOT

posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals, permissions or a shell")
COMMAND = [sys.executable, "-m", "puntobanco"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: pb.Rules(variant="ez", commission=0.04),
        lambda: pb.Rules.preset("macau", variant="half_on_six", commission=0.04),
        lambda: dataclasses.replace(pb.Rules(commission=0.04), variant="ez"),
    ],
)
def test_an_ignored_commission_warns_once_where_it_is_given(make):
    with pytest.warns(UserWarning, match="commission=0.04 is ignored") as warned:
        rules = make()
    assert [(warning.filename, warning.lineno) for warning in warned] == [(__file__, make.__code__.co_firstlineno)]
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert pickle.loads(pickle.dumps(rules)) == copy.deepcopy(rules)
        assert pb.Result.from_json(pb.simulate(9, rules).to_json()).rules == rules
        pb.count("dragon7", [0] * 9 + [1], 9, rules, seed=1).at(0, cut_card=26)
        pb.Rules(variant="ez", commission=0)
    assert pb.exact(rules).house_edge("banker") == pb.exact(pb.Rules(variant=rules.variant)).house_edge("banker")
    assert "commission=0.04 (not taken)" in str(pb.exact(rules))


@pytest.mark.parametrize(
    "line, ignored",
    [
        ("simulate --shoes 9 --variant ez --commission 0.05", ["--commission"]),
        ("odds tie --decks 6 --cut-card 14 --burn 0", ["--cut-card", "--burn"]),
        (
            "table --watch 1 --seat 99 --name Ana --variant ez --commission 0.04 --commission-step 1",
            ["--commission", "commission_step", "--name", "--seat"],
        ),
    ],
)
def test_an_ignored_option_warns_and_runs(command, line, ignored):
    done = command(*line.split())
    assert done.stdout
    assert [warning.split()[2] for warning in done.stderr.splitlines()] == ignored


@pytest.mark.parametrize(
    "call, code, times",
    [pytest.param("chmod", errno.EPERM, 99, marks=posix), ("fsync", errno.EINVAL, 99), ("replace", errno.EACCES, 3)],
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


@contextmanager
def started(folder, line, until):
    """The command, once it has written to a file that matches `until`. By then it is past its imports."""
    with subprocess.Popen([*COMMAND, *line.split()], cwd=folder, stderr=subprocess.PIPE, text=True) as run:
        try:
            while not any(path.stat().st_size for path in folder.glob(until)):
                assert run.poll() is None, run.stderr.read()
                time.sleep(0.01)
            yield run
        finally:
            run.kill()


@pytest.mark.slow
@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_leaves_no_partial_file(tmp_path, name):
    with started(tmp_path, "deal --shoes 1e9 --out coups.csv", until=".*.partial") as run:
        run.send_signal(signal.Signals[name])
        assert (run.wait(), run.stderr.read()) == (128 + signal.Signals[name], "")
    assert not list(tmp_path.iterdir())


def with_simulate(folder, body, *line, **environment):
    """Runs `puntobanco simulate`, with these statements in place of the library's function."""
    source = f"""
import os, signal, puntobanco as pb
from puntobanco._cli.main import main
real = pb.simulate
class CUDAError(Exception): pass
def simulate(*arguments, **options):
    {body}
pb.simulate = simulate
main()
"""
    line = [sys.executable, "-c", source, "simulate", *line]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, env=os.environ | environment)


@posix
def test_sigterm_saves_what_is_finished(tmp_path):
    """The clock stands still, so only the first save and the last are made."""
    body = """import time; time.monotonic = lambda: 1.0; seen = []
    def watch(done, total):
        if os.path.exists("run.json") and not seen:
            seen.append(open("run.json").read())
            print(*seen)
        if done > 200_000:
            signal.raise_signal(signal.SIGTERM)
    real(*arguments, **options | {"progress": watch})"""
    done = with_simulate(tmp_path, body, "--checkpoint", "run.json", "--precision", "1e-4")
    first, last = json.loads(done.stdout), json.loads((tmp_path / "run.json").read_text())
    assert (done.returncode, done.stderr) == (143, "")
    assert last["result"]["shoes"] > first["result"]["shoes"]


def test_an_outside_error_gives_one_line_and_the_checkpoint(tmp_path):
    body = 'real(*arguments, **options); raise CUDAError("CUDA_ERROR_LAUNCH_FAILED:\\n  it failed.")'
    done = with_simulate(tmp_path, body, "--shoes", "9", "--checkpoint", "run.json")
    assert (done.returncode, done.stderr) == (
        2,
        "puntobanco: error: CUDAError: CUDA_ERROR_LAUNCH_FAILED: it failed. "
        "The same command resumes from the checkpoint 'run.json'.\n",
    )


def test_a_bug_is_told_from_a_mistake(tmp_path, command):
    bug = with_simulate(tmp_path, "pb.Estimate(None, 1).confidence_interval()")
    assert (bug.returncode, bug.stderr.count("\n")) == (2, 1)
    assert "a bug in puntobanco: TypeError" in bug.stderr
    assert "PYTHONDEVMODE=1" in bug.stderr
    assert "in simulate\n" in with_simulate(tmp_path, "len(5)", PYTHONDEVMODE="1").stderr
    assert command("table", "--limits", 5, status=2).stderr.startswith("puntobanco: error: limits must be")


# The worker is lost while it holds a task. If it held none, the run would rightly wait for another worker.
CLUSTER = """
import asyncio, distributed

async def lose_the_worker(scheduler):
    [worker] = scheduler.workers.values()
    while not worker.processing:
        await asyncio.sleep(0.001)
    await scheduler.remove_worker(worker.address, stimulus_id="test")

local = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
with distributed.LocalCluster(n_workers=1, scheduler_kwargs={"allowed_failures": 0}, **local) as cluster:
    print(cluster.scheduler_address, flush=True)
    input()
    cluster.sync(lose_the_worker, cluster.scheduler)
    input()
"""


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["lost the Dask scheduler", "KilledWorker"])
def test_a_failing_cluster_gives_one_line_and_the_checkpoint(tmp_path, cause):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], **pipes) as cluster:
        line = f"simulate --shoes 1e12 --checkpoint run.json --scheduler {cluster.stdout.readline()}"
        with started(tmp_path, line, until="run.json") as run:
            if cause == "KilledWorker":
                print(file=cluster.stdin, flush=True)
            else:
                cluster.kill()
            status, said = run.wait(), run.stderr.read()
        cluster.kill()
    assert (status, said.count("\n"), cause in said, "'run.json'" in said) == (2, 1, True, True), said


def test_an_address_that_dask_refuses_gives_one_line(command):
    said = command("simulate", "--scheduler", "tpc://127.0.0.1:1", status=2, process=True).stderr
    assert (said.count("\n"), "scheme 'tpc'" in said, "bug" in said) == (1, True, False)


@pytest.mark.slow
@posix
@pytest.mark.parametrize(
    "line, status, lines",
    [
        ("audit coups_v1.csv >&-", 2, 1),
        ("--version 1</dev/null", 2, 1),
        ("roads BPX 2>&-", 2, 0),
        ("roads BPX 2</dev/null", 2, 0),
    ],
)
def test_a_stream_that_takes_nothing(line, status, lines):
    done = subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *COMMAND], cwd=DATA, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", lines)


@posix
def test_json_stands_alone_with_standard_error_closed():
    printed = subprocess.check_output(["sh", "-c", '"$@" roads --seed 1 --json 2>&-', "sh", *COMMAND])
    assert json.loads(printed)["seed"] == "1"


@pytest.mark.parametrize("module", [pb, pb.systems])
def test_a_public_class_pickles_by_its_public_name(module):
    members = [getattr(module, name) for name in module.__all__]
    classes = [member for member in members if inspect.isclass(member)]
    assert len(classes) > 10
    for cls in classes:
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

@pytest.mark.timeout(0.2, func_only=True)
def test_hang():
    with subprocess.Popen(["sleep", "100"]) as child:
        child.wait()
""")
    line = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", sys.executable, "-m", "pytest", "-p", "pytest_timeout"]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60)
    assert "1 failed, 1 passed" in done.stdout
