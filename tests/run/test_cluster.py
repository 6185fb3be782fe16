"""A Dask cluster that fails, or differs from the client. Every cluster here is the test's own, on the loopback."""

import os
import subprocess
import sys
from contextlib import contextmanager

import distributed
import pytest

import puntobanco as pb
from puntobanco._run import cluster
from puntobanco._support.identity import parcel

LOCAL = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}

# A scheduler that meets its fate when it is asked for results, once the run has begun to write its checkpoint.
DOOMED_CLUSTER = f"""
import asyncio, os, sys, distributed

async def die():
    os._exit(1)

async def shut_down():
    asyncio.ensure_future(cluster.scheduler.close())
    await asyncio.Event().wait()

async def gather(keys, serializers=None):
    if fates and os.path.exists(sys.argv[2]):
        await fates.pop()()
    return await cluster.scheduler.gather(keys, serializers)

fates = [globals()[sys.argv[1]]]
cluster = distributed.LocalCluster(n_workers=1, **{LOCAL})
cluster.scheduler.handlers["gather"] = gather
print(cluster.scheduler_address, flush=True)
input()
"""


@contextmanager
def doomed_cluster(fate, checkpoint):
    """Yields the address of its scheduler."""
    line = [sys.executable, "-c", DOOMED_CLUSTER, fate, checkpoint]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.fixture(scope="module")
def client():
    local = distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL)
    with local, distributed.Client(local, set_as_default=False) as client:
        yield client


@pytest.mark.slow
@pytest.mark.parametrize("fate", ["die", "shut_down"])
def test_the_command_gives_one_line_when_the_scheduler_goes_during_a_fetch(command, tmp_path, fate):
    with doomed_cluster(fate, tmp_path / "run.json") as address:
        line = f"simulate --shoes 1e12 --checkpoint run.json --scheduler {address}"
        said = command(*line.split(), status=2, process=True).stderr
    assert (said.count("\n"), "lost the Dask scheduler" in said, "'run.json'" in said) == (1, True, True), said


def test_a_function_raises_when_the_scheduler_dies_with_its_last_result(tmp_path):
    """One task holds the whole run, so no other is left for Dask to cancel."""
    with (
        doomed_cluster("die", tmp_path) as address,
        distributed.Client(address, set_as_default=False) as client,
        pytest.raises(ConnectionError, match=f"lost the Dask scheduler at {address}"),
    ):
        pb.simulate(1, executor=client.get_executor())


def test_a_result_that_is_lost_as_it_is_fetched_is_made_again(client, monkeypatch):
    scheduler = client.cluster.scheduler
    lost = []

    async def gather(keys, serializers=None):
        if not lost:
            [holder] = scheduler.tasks[keys[0]].who_has
            lost.append(holder.address)
            await scheduler.remove_worker(holder.address, stimulus_id="test")
        return await scheduler.gather(keys, serializers)

    monkeypatch.setitem(scheduler.handlers, "gather", gather)
    assert pb.simulate(10**4, seed=1, executor=client.get_executor()) == pb.simulate(10**4, seed=1)
    assert lost


def test_the_executors_options_reach_dask(client, monkeypatch):
    submit, options = client.submit, []

    def watched(*call, **given):
        options.append(given)
        return submit(*call, **given)

    monkeypatch.setattr(client, "submit", watched)
    pb.simulate(1, executor=client.get_executor(retries=2))
    assert options == [{"retries": 2, "pure": False}]


def test_a_tasks_own_os_error_is_not_taken_for_a_lost_scheduler(client, tmp_path):
    task = cluster.Cluster(client.get_executor()).submit(os.stat, tmp_path / "nothing")
    assert isinstance(task.exception(), FileNotFoundError)


def test_a_closed_client_is_refused(client):
    with distributed.Client(client.scheduler.address, set_as_default=False) as other:
        executor = other.get_executor()
    with pytest.raises(ConnectionError, match="client is closed"):
        pb.simulate(1, executor=executor)


def test_a_users_code_is_not_run_by_another_python(client, monkeypatch):
    class Steady(pb.systems.System):
        def bet(self, history, bankroll):
            return "player", 1

    options = {"bankroll": 9, "coups": 5, "seed": 1}
    assert pb.backtest(Steady(), 3, executor=client.get_executor(), **options) == pb.backtest(Steady(), 3, **options)
    sealed = parcel._Sealed.__init__
    monkeypatch.setattr(  # the workers are in this process, so only the job's label can be made to differ
        parcel._Sealed, "__init__", lambda self, data, python, imports: sealed(self, data, python and "3.99", imports)
    )
    with pytest.raises(RuntimeError, match=rf"3\.99.*3\.{sys.version_info.minor}"):
        pb.backtest(Steady(), 3, executor=client.get_executor(), **options)
    assert pb.simulate(99, seed=1, executor=client.get_executor()) == pb.simulate(99, seed=1)  # which sends no code
