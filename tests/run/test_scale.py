"""Executors, checkpoints and precision."""

import errno
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache

import distributed
import pytest

import puntobanco as pb
from helpers import DATA, DRAGON_TAGS
from puntobanco import _core


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture(scope="module", params=["dask", "processes"])
def executor(request):
    if request.param == "dask":
        yield request.getfixturevalue("client").get_executor()
    else:
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool


JOBS = {
    "simulate": lambda **how: pb.simulate(10**6 + 1, first_shoe=7, **how),
    "bets": lambda **how: pb.simulate(5000, bets=["tiger_pair", "lucky6"], **how),
    "precision": lambda **how: pb.simulate(10**10, precision=2e-4, **how),
    "count": lambda **how: pb.count("dragon7", DRAGON_TAGS, 50_000, pb.Rules(decks=2), **how),
    "perfect_play": lambda **how: pb.perfect_play("dragon7", 3000, **how),
    "backtest": lambda **how: pb.backtest(pb.systems.Labouchere(), 20_000, bankroll=99, target=150, **how),
    "records": lambda seed, **how: pb.backtest(
        pb.systems.Paroli(), records=pb.deal(3000, seed=seed), bankroll=9, **how
    ),
    "streaks": lambda **how: pb.streaks(10**5, **how),
}


@cache
def alone(job):
    return JOBS[job](seed=1, threads=1)


@pytest.mark.parametrize("job", JOBS)
def test_an_executor_gives_the_single_process_answer(executor, job):
    assert JOBS[job](seed=1, executor=executor) == alone(job)


def test_killing_a_worker_loses_nothing(client):
    victims = [min(client.run(os.getpid).values())]
    shoes = 8 * 10**6

    def kill_once(done, total):
        if victims and 10**5 < done < total:
            os.kill(victims.pop(), signal.SIGKILL)

    assert pb.simulate(shoes, seed=2, executor=client.get_executor(), progress=kill_once) == pb.simulate(shoes, seed=2)
    assert not victims
    client.wait_for_workers(2)  # so that the cluster is not closed while it restarts one


def test_the_command_takes_a_scheduler(client, command):
    printed = command(
        "simulate", "--shoes", "1e5", "--seed", 1, "--json", "--scheduler", client.scheduler.address, process=True
    ).stdout
    assert pb.Result.from_json(printed) == pb.simulate(10**5, seed=1)


def age_the_stream():
    _core.STREAM_VERSION = 0


def test_a_worker_with_another_stream_is_refused():
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=age_the_stream)
    with pool, pytest.raises(RuntimeError, match="stream version 0"):
        pb.simulate(1000, executor=pool)


def test_tasks_in_flight_are_few_and_take_one_thread(monkeypatch):
    futures, in_flight, threads, tally = [], [], set(), _core.tally
    monkeypatch.setattr(_core, "tally", lambda *arguments: threads.add(arguments[-1].threads) or tally(*arguments))

    class Watched(ThreadPoolExecutor):
        def submit(self, *task):
            in_flight.append(sum(not future.done() for future in futures))
            if len(futures) == 16:
                raise KeyboardInterrupt
            futures.append(super().submit(*task))
            return futures[-1]

    with Watched(2) as pool, pytest.raises(KeyboardInterrupt):
        pb.simulate(10**12, executor=pool)
    assert (max(in_flight) < 8, threads) == (True, {1})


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
    with pytest.raises(ValueError, match=cause):
        pb.simulate(**{"shoes": 200, "checkpoint": path} | change)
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


def test_precision_stops_at_one_place(tmp_path):
    result = pb.simulate(10**10, seed=1, precision=1e-4)
    assert 0.99e-4 < result.house_edge("banker").standard_error <= 1e-4
    assert result == pb.simulate(result.shoes, seed=1) == pb.simulate(10**9, seed=1, precision=1e-4, threads=1)
    with pytest.warns(UserWarning, match=r"all 12,345 shoes were played.* needs about 1.[01]e\+6 shoes"):
        assert pb.simulate(12_345, seed=1, precision=1e-4, checkpoint=tmp_path / "run.json").shoes == 12_345
    for _ in range(2):
        assert pb.simulate(10**10, precision=1e-4, checkpoint=tmp_path / "run.json") == result
