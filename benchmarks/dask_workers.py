"""The default job on Dask workers, with a table larger than all their memory limits together.

The scheduler and the worker processes are on this machine. The run fails if a worker dies, or if a
row is lost or doubled.

    python benchmarks/dask_workers.py [--rows 13000000] [--workers 2] [--megabytes 600]
"""

import argparse
import os
import resource
import tempfile
from pathlib import Path

import polars as pl
from distributed import Client, LocalCluster
from million import write_table
from processes import agreement, cost_of
from timing import hardware


def main(folder: Path, n_rows: int, n_workers: int, megabytes: int) -> None:
    table = folder / "table.csv"
    os.environ["POLARS_MAX_THREADS"] = "1"  # for the workers, which have a core each
    cluster = LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        memory_limit=f"{megabytes}MB",
        host="127.0.0.1",
        dashboard_address=None,
    )
    with cluster, Client(cluster) as client:
        groups, processes = write_table(table, n_rows), client.run(os.getpid)
        job = "cluster", table, "-o", folder, "--partitioned"
        cost = cost_of("-m", "allsorts", *job, "--scheduler", cluster.scheduler_address)
        assert client.run(os.getpid) == processes, "a worker died"
        peak = max(client.run(peak_megabytes).values())
    ids = pl.read_csv(folder / "clusters/*.csv", columns=["id"])["id"]
    assert ids.equals(pl.int_range(n_rows, eager=True)), "a row is lost or doubled"
    print(
        f"{n_rows:,} rows ({table.stat().st_size / 1e6:,.0f} MB) on {n_workers} workers limited to "
        f"{megabytes} MB each: {cost.seconds:.0f} s, or {n_rows / cost.seconds / n_workers:,.0f} "
        f"rows a second for each worker.\nPeak memory: {cost.megabytes:.0f} MB in the client, "
        f"{peak:.0f} MB in a worker. Adjusted Rand index: "
        f"{agreement(groups, folder / 'clusters/*.csv'):.3f}.\n{hardware()}"
    )


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6  # on Linux


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=13_000_000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--megabytes", type=int, default=600)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), given.rows, given.workers, given.megabytes)
