"""Runs a simulation on a local Dask cluster, with a checkpoint. If it is interrupted, run it again to resume."""

from distributed import Client, LocalCluster

import puntobanco as pb

if __name__ == "__main__":
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0")  # any free port
    with cluster, Client(cluster) as client:
        result = pb.simulate(10**7, seed=1, executor=client.get_executor(), checkpoint="run.json")
    print(result.wins)
