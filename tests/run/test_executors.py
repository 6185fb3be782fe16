"""Runs on pools of threads and processes, and on Dask."""

import json
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache

import distributed
import pytest

import puntobanco as pb
from helpers import DRAGON_TAGS
from puntobanco import _core
from puntobanco._run import executors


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


@pytest.mark.slow
@pytest.mark.parametrize("job", JOBS)
def test_an_executor_gives_the_single_process_answer(executor, job):
    assert JOBS[job](seed=1, executor=executor) == alone(job)


@pytest.mark.slow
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


def test_a_failed_task_loses_none_of_the_others(tmp_path, monkeypatch):
    path, perform, others = tmp_path / "run.json", executors.perform, threading.Semaphore(0)

    def failing(version, job, shoes, *rest):
        if shoes.first == 64:
            assert all(others.acquire(timeout=60) for _ in range(3))
            raise ConnectionError
        return perform(version, job, shoes, *rest)

    class Pool(ThreadPoolExecutor):
        def submit(self, *task):
            future = super().submit(*task)
            future.add_done_callback(lambda _: others.release())
            return future

    with monkeypatch.context() as patch, Pool(4) as pool:
        patch.setattr(executors, "perform", failing)
        with pytest.raises(ConnectionError):
            pb.streaks(5000, seed=1, checkpoint=path, executor=pool)
    ranges = json.loads(path.read_text())["result"]["ranges"]
    assert [part["first_shoe"] for part in ranges[:2]] == ["0", "128"]
    assert pb.streaks(5000, checkpoint=path) == pb.streaks(5000, seed=1)


def test_cancelled_tasks_end_the_run(monkeypatch):
    busy, wait = threading.Event(), executors.wait
    with ThreadPoolExecutor(1) as pool:

        def shut_down_first(*tasks, **how):
            pool.shutdown(wait=False, cancel_futures=True)
            return wait(*tasks, **how)

        pool.submit(busy.wait)
        monkeypatch.setattr(executors, "wait", shut_down_first)
        try:
            with pytest.raises(RuntimeError, match="cancelled"):
                pb.simulate(10**9, executor=pool)
        finally:
            busy.set()
