"""What a small job costs before any real work: imports, and on first use compiling.

The unit is the time of ``python -c "import sklearn.cluster"``. Also checks that two threads speed
up the kernels, and that ``--jobs 1`` keeps to one core. Run ``python benchmarks/startup.py``.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from synthetic import Recipe, planted
from timing import Row, print_ratios, race

import allsorts


def python(folder: Path, *arguments: object, **variables: str) -> None:
    """Run Python with its bytecode kept, as it is after an ordinary installation."""
    kept = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | kept | variables)


def cluster_command(folder: Path, n_rows: int) -> list[object]:
    table = folder / f"{n_rows}.csv"
    planted(Recipe(n_rows, n_fields=12, n_noise=2, gaps=0.03), 0)[0].write_csv(table)
    return ["-m", "allsorts", "cluster", table, "-o", folder]


def first_use(folder: Path) -> None:
    run, job = partial(python, folder), cluster_command(folder, 300)
    timed = race(
        {
            "unit": lambda: run("-c", "import sklearn.cluster"),
            "help": lambda: run("-m", "allsorts", "--help"),
            "warm": lambda: run(*job),
            "first": lambda: run(*job, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder)),
        },
        repeats=2,
    )
    unit = timed["unit"].seconds
    print("| Work | Time | Units | Target |\n|---|--:|--:|---|")
    for name, work, most, target in [
        ("help", "`--help`", 0.2, "0.2 s"),
        ("warm", "300 rows", 3 * unit, "3 units"),
        ("first", "300 rows, compiling included", 4 * unit, "4 units"),
    ]:
        seconds = timed[name].seconds
        verdict = "met" if seconds <= most else "MISSED"
        print(f"| {work} | {seconds:.2f} s | {seconds / unit:.1f} | {target}: {verdict} |")


def cores_used(folder: Path) -> float:
    job = cluster_command(folder, 200_000)
    start, before = time.perf_counter(), os.times()
    python(folder, *job, "--jobs", 1)
    after = os.times()
    busy = after.children_user + after.children_system
    return (busy - before.children_user - before.children_system) / (time.perf_counter() - start)


def thread_rows() -> list[Row]:
    table = planted(Recipe(8000, n_fields=40, gaps=0.03), 0)[0]
    series = np.random.default_rng(0).normal(size=(2000, 128))
    kernels = {
        "Gower, 8,000 x 40": partial(allsorts.gower, table),
        "DTW, 2,000 x 128": partial(allsorts.dtw, series, window=12),
    }
    rows = []
    for work, kernel in kernels.items():
        timed = race({str(jobs): partial(kernel, n_jobs=jobs) for jobs in (1, 2)})
        rows.append(Row(f"{work}, two threads", "one", timed["1"].seconds, timed["2"].seconds, 1.7))
    return rows


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        first_use(Path(scratch))
        print(f"\n`--jobs 1` keeps {cores_used(Path(scratch)):.2f} cores busy.\n")
    print_ratios(thread_rows())
