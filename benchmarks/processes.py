"""Whole Python processes: their time, their memory and the score of the labels that they write."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score
from timing import hardware

# From the rows `X` to the labels `best`. A script that ends so imports what this calls.
KMEANS_SWEEP = """
fits = (KMeans(k, random_state=0).fit_predict(X) for k in range(2, 13))
best = max(fits, key=lambda labels: silhouette_score(X, labels, sample_size=5000, random_state=0))
"""
_SAVE = 'pd.DataFrame({"cluster": best}, index=table.index).to_csv(sys.argv[2])'
_ON_DASK = """
import sys
from distributed import LocalCluster
from allsorts.cli import main

if __name__ == "__main__":
    workers = {"n_workers": 2, "threads_per_worker": 1}
    with LocalCluster(host="127.0.0.1", dashboard_address=None, **workers) as cluster:
        main([*sys.argv[1:], "--scheduler", cluster.scheduler_address])
"""
# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def cost_of(*arguments: object) -> Cost:
    """Run Python with the arguments. It keeps its bytecode, as an installed package has it."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    settings = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=settings).stdout
    busy, peak = map(float, output.split())
    megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(time.perf_counter() - start, busy, megabytes)


def agreement(groups: np.ndarray, labels: Path) -> float:
    return adjusted_rand_score(groups, pl.read_csv(labels, columns=["cluster"])["cluster"])


def peer_in(python: str, script: str, given: np.ndarray, *words: str) -> tuple[float, np.ndarray]:
    """Run a peer that needs an environment of its own, and times itself.

    The script loads the array from its first argument, and saves ``seconds`` and ``answer`` to its
    second.
    """
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "given.npy"), Path(folder, "found.npz")
        np.save(source, given)
        subprocess.run([python, "-c", script, source, target, *words], check=True)
        with np.load(target) as found:
            return float(found["seconds"]), found["answer"]


class Job(NamedTuple):
    """One CSV file to cluster, and how the analyst would prepare it for k-means."""

    name: str  # the stem of the file
    unit: str  # what its size counts
    write: Callable[[Path, int], np.ndarray]  # writes a file of that size, and gives the groups
    preparation: str  # a script from the path `sys.argv[1]` to a pandas `table` and the rows `X`
    target: str
    options: tuple[str, ...] = ()
    score: Callable[[np.ndarray, Path], float] = agreement
    warm_up_size: int | None = None  # of the run that compiles the kernels; by default the whole


def race_script(job: Job, size: int, repeats: int, tenfold: bool, dask: bool = False) -> None:
    """Print the costs of the script and of allsorts, which take turns; then of allsorts alone."""
    with tempfile.TemporaryDirectory() as folder:
        data, theirs, ours = (Path(folder, f"{n}.csv") for n in (job.name, "script", "clusters"))
        script = "-c", job.preparation + KMEANS_SWEEP + _SAVE, data, theirs
        command = "cluster", data, *job.options, "-o", folder
        own = "-m", "allsorts", *command
        job.write(data, job.warm_up_size or size)
        cost_of(*own)
        groups = job.write(data, size)
        turns = [(cost_of(*script), cost_of(*own)) for _ in range(repeats)]
        titles = f"Work | {job.unit.title()} | Time | Processor time | Peak memory | Adjusted Rand"
        print(f"| {titles} |\n|---|--:|--:|--:|--:|--:|")
        peer = _show("pandas + KMeans", size, [t[0] for t in turns], job.score(groups, theirs))
        once = _show("allsorts", size, [t[1] for t in turns], job.score(groups, ours))
        ratios = f"{peer / once:.1f}x the script's speed (target {job.target})."
        if tenfold:
            groups = job.write(data, size := 10 * size)
            growth = _show("allsorts", size, [cost_of(*own)], job.score(groups, ours)) / once
            ratios += f" Ten times the {job.unit} take {growth:.1f} times the time (target 10)."
        if dask:
            (on_dask := Path(folder, "on_dask.py")).write_text(_ON_DASK)
            _show("allsorts on Dask", size, [cost_of(on_dask, *command)], job.score(groups, ours))
    print(f"\n{ratios}\n{hardware()}")


def _show(work: str, n_rows: int, costs: list[Cost], index: float) -> float:
    """Print a row of a Markdown table, and return the best time."""
    seconds, peak = min(cost.seconds for cost in costs), max(cost.megabytes for cost in costs)
    times = f"{seconds:.1f} s | {min(cost.processor_seconds for cost in costs):.1f} s"
    print(f"| {work} | {n_rows:,} | {times} | {peak:,.0f} MB | {index:.3f} |", flush=True)
    return seconds
