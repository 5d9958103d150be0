"""Every function, estimator and command on a small and a large table, to find slow corners.

Functions and estimators stand beside `allsorts.read` of the same frame, and commands beside
``allsorts inspect``, which only reads. The table is synthetic.

    python benchmarks/sweep.py [functions] [estimators] [commands] [--rows N...]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from processes import cost_of
from synthetic import Recipe, planted
from timing import Row, print_ratios

import allsorts
from allsorts.estimators.base import Clusterer

Jobs = dict[str, Callable[[], Any]]  # the first is the cost of reading
_MOST_PAIRED = 3000  # rows, where the answer is a whole matrix


def table_of(n_rows: int) -> pl.DataFrame:
    return planted(Recipe(n_rows, 4, n_fields=14, n_noise=4, separation=4, gaps=0.05), 7)[0]


def functions(table: pl.DataFrame, folder: Path) -> Jobs:
    result, paired = allsorts.cluster(table), table.head(_MOST_PAIRED)
    plain = ["read", "cluster", "compare", "discretize", "impute", "embed", "rank"]
    return {name: partial(getattr(allsorts, name), table) for name in plain} | {
        "sample": lambda: allsorts.sample(table, 100),
        "distances": lambda: allsorts.distances(paired).fused,
        "gower": lambda: allsorts.gower(paired),
        "assign": lambda: result.model.assign(table),
        "report": lambda: result.report(folder / "report.html"),
    }


def fits(table: pl.DataFrame, folder: Path) -> Jobs:
    jobs: Jobs = {"read": partial(allsorts.read, table)}
    for name in allsorts.__all__:
        if isinstance(cls := getattr(allsorts, name), type) and issubclass(cls, Clusterer):
            jobs[f"{name}.fit"] = partial(cls().fit, table)
    for name in ("Discretizer", "Embedder", "Imputer"):
        jobs[f"{name}.fit_transform"] = partial(getattr(allsorts, name)().fit_transform, table)
    return jobs


def commands(table: pl.DataFrame, folder: Path) -> Jobs:
    whole, paired, out = folder / "table.csv", folder / "paired.csv", ("-o", folder / "out.csv")
    table.write_csv(whole)
    table.head(_MOST_PAIRED).write_csv(paired)
    arguments = {
        "inspect": [whole],
        "cluster": [whole, "-o", folder],
        "assign": [folder / "model.allsorts", whole, *out],
        "compare": [whole],
        "distances": [paired, *out],
        "sample": [whole, "-n", 100, *out],
        **{name: [whole, *out] for name in ("discretize", "impute", "embed", "rank")},
    }
    return {
        f"allsorts {name}": partial(cost_of, "-m", "allsorts", name, *given)
        for name, given in arguments.items()
    }


def seconds_of(job: Callable[[], Any]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


INTERFACES = {"functions": functions, "estimators": fits, "commands": commands}


def sweep(interface: str, sizes: list[int], folder: Path) -> list[Row]:
    rows = []
    for job in INTERFACES[interface](table_of(100), folder).values():
        job()  # imports and compiles
    for size in sizes:
        jobs = INTERFACES[interface](table_of(size), folder)
        (reader, reading), *others = ((name, seconds_of(job)) for name, job in jobs.items())
        rows += [Row(f"{name}, {size:,} rows", reader, reading, own) for name, own in others]
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interfaces", nargs="*", default=list(INTERFACES))
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 100_000])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        found = [sweep(each, given.rows, Path(scratch)) for each in given.interfaces]
    print_ratios([row for rows in found for row in rows])
