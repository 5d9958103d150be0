"""Every function, estimator and command on small and large inputs, to find slow corners.

Each time stands beside that of only reading the same input: by `allsorts.read`, or for a command by
``allsorts inspect``. What a result can do is asked of one result in turn, so each step pays only
for what the earlier ones left to do. The inputs are synthetic.

    python benchmarks/sweep.py [functions] [estimators] [commands] [--rows N...]
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from logs import write_log
from processes import cost_of
from sequences import drawn
from synthetic import Recipe, planted
from timing import hardware

import allsorts
from allsorts.estimators.base import Clusterer

_MOST_PAIRED = 3000  # rows, where the answer is a whole matrix
_LONG = 10  # times as many rows as the table, in a log and in a file of states
_STEPS, _EXAMPLES = 20, 20
# For each input that has columns for an option: the option in Python and on the command line.
OPTIONS = {
    "case weight": ({"case_weight": "wt"}, ["--case-weight", "wt"]),
    "survival": ({"survival": ("months", "died")}, ["--survival", "months,died"]),
    "adjust": ({"adjust": ["site"]}, ["--adjust", "site"]),
    "examples": ({"examples": "known"}, ["--examples", "known"]),
}
LONG_INPUTS = "log", "sequences"

Inputs = dict[str, pl.DataFrame]


class Job(NamedTuple):
    name: str
    run: Callable[[], Any]
    on: str = "table"  # the input. The first job on each only reads it


def inputs_of(n_rows: int, folder: Path) -> Inputs:
    table, groups = planted(Recipe(n_rows, 4, n_fields=14, n_noise=4, separation=4, gaps=0.05), 7)
    second = planted(Recipe(n_rows, 3, n_fields=6, separation=6), 8)[0]
    rng = np.random.default_rng(0)
    death, loss = rng.exponential(60 / (1 + groups)), rng.uniform(0, 120, n_rows)
    known = [f"group {group}" for group in groups[:_EXAMPLES]] + [None] * (n_rows - _EXAMPLES)
    write_log(folder / "log.csv", _LONG * n_rows)
    return {
        "table": table,
        "case weight": table.with_columns(wt=rng.lognormal(0, 0.8, n_rows)),
        "survival": table.with_columns(months=np.minimum(death, loss), died=1 * (death < loss)),
        "adjust": table.with_columns(site=rng.choice(list("ABCDEF"), n_rows)),
        "examples": table.with_columns(known=pl.Series(known)),
        "two groupings": table.hstack(second.select(pl.all().name.prefix("second "))),
        "log": pl.read_csv(folder / "log.csv").rename({"customer": "customer_id"}),
        "sequences": states_of(groups[: _LONG * n_rows // _STEPS]),
    }


def states_of(groups: np.ndarray) -> pl.DataFrame:
    """A row for each object and month. Each group keeps to three states, and shares one of them."""
    codes = drawn(len(groups), _STEPS, 3, 0.2) + 2 * groups[:, None]
    owners, months = np.indices(codes.shape).reshape(2, -1)
    states = pl.Series(list("abcdefghij")).gather(codes.ravel())
    return pl.DataFrame({"id": owners, "month": months, "state": states})


def readings(inputs: Inputs) -> Iterator[Job]:
    for name, frame in inputs.items():
        yield Job("read", partial(allsorts.read, frame), name)


def functions(inputs: Inputs, folder: Path) -> Iterator[Job]:
    table, paired = inputs["table"], inputs["table"].head(_MOST_PAIRED)
    yield from readings(inputs)
    for name in ("cluster", "compare", "discretize", "impute", "embed", "rank"):
        yield Job(name, partial(getattr(allsorts, name), table))
    yield Job("sample", lambda: allsorts.sample(table, 100))
    yield Job("distances", lambda: allsorts.distances(paired).fused)
    yield Job("gower", lambda: allsorts.gower(paired))
    yield Job("dtw", partial(allsorts.dtw, drawn(len(paired), _STEPS, 9, 0.5)))
    yield Job("cluster(min_size)", lambda: allsorts.cluster(table, min_size=0.3))
    yield from of_a_result(allsorts.cluster(table, 4), table, folder)
    results = {}

    def fit(name: str, options: dict[str, Any]) -> None:
        results[name] = allsorts.cluster(inputs[name], **options)

    for name in (*OPTIONS, *LONG_INPUTS):
        yield Job("cluster", partial(fit, name, OPTIONS[name][0] if name in OPTIONS else {}), name)
        yield Job("report", partial(results[name].report, folder / "report.html"), name)
        yield Job("assign", partial(results[name].assign, inputs[name]), name)
    yield Job("worth_labelling", results["examples"].worth_labelling, "examples")
    yield Job(
        "alternatives", allsorts.cluster(inputs["two groupings"]).alternatives, "two groupings"
    )


def of_a_result(result: allsorts.Result, table: pl.DataFrame, folder: Path) -> Iterator[Job]:
    steps = {
        "verdict": lambda: result.verdict,
        "levels": lambda: result.levels,
        "summary": result.summary,
        "report": lambda: result.report(folder / "report.html"),
        "report(explore)": lambda: result.report(folder / "report.html", explore=True),
        "plot": lambda: result.plot("map").save(folder / "map.svg"),
        "profile": result.profile,
        "to_excel": lambda: result.to_excel(folder / "clusters.xlsx"),
        "why": lambda: result.why(0),
        "at": lambda: result.at(6),
        "merged": lambda: result.merged([2, 3]),
        "split": lambda: result.split(0),
        "assign": lambda: result.assign(table),
        "validate": lambda: result.validate(table).summary(),
        "sql": lambda: result.model.sql("objects"),
        "save": lambda: result.save(folder / "model.allsorts"),
        "load": lambda: allsorts.load(folder / "model.allsorts"),
    }
    return (Job(name, run) for name, run in steps.items())


def estimators(inputs: Inputs, folder: Path) -> Iterator[Job]:
    table, default = inputs["table"], allsorts.AutoClustering()
    yield from readings(inputs)
    for name in allsorts.__all__:
        if isinstance(cls := getattr(allsorts, name), type) and issubclass(cls, Clusterer):
            estimator = cls()
            yield Job(f"{name}.fit", partial(estimator.fit, table))
            yield Job(f"{name}.predict", partial(estimator.predict, table))
    for name in ("Discretizer", "Embedder", "Imputer"):
        yield Job(f"{name}.fit_transform", partial(getattr(allsorts, name)().fit_transform, table))
    weights = inputs["case weight"]["wt"].to_numpy()
    yield Job("AutoClustering.fit(sample_weight)", partial(default.fit, table, None, weights))
    yield Job("AutoClustering.predict_proba", partial(default.predict_proba, table))

    def fit_as_read(name: str) -> None:
        default.fit(allsorts.read(inputs[name], **OPTIONS[name][0]))

    for name in OPTIONS:
        yield Job("AutoClustering.fit", partial(fit_as_read, name), name)
    for name in LONG_INPUTS:
        yield Job("AutoClustering.fit", partial(default.fit, inputs[name]), name)
        yield Job("AutoClustering.predict", partial(default.predict, inputs[name]), name)


def commands(inputs: Inputs, folder: Path) -> Iterator[Job]:
    files = {name: folder / f"{name}.csv" for name in (*inputs, "paired")}
    for name, frame in (inputs | {"paired": inputs["table"].head(_MOST_PAIRED)}).items():
        frame.write_csv(files[name])
    table, model = files["table"], folder / "out/model.allsorts"
    to_file, to_folder = ("-o", folder / "out.csv"), ("-o", folder / "out")

    def command(name: str, *arguments: object, on: str = "table") -> Job:
        run = partial(cost_of, "-m", "allsorts", *name.split(), *arguments)
        return Job(f"allsorts {name}", run, on)

    yield command("inspect", table)
    yield command("cluster", table, *to_folder)
    yield command("assign", model, table, *to_file)
    yield command("validate", model, table, "-o", folder / "validated")
    yield command("sql", model, "--table", "objects")
    yield command("cluster -k 4 --merge 2,3 --split 0 --min-size 0.02", table, *to_folder)
    yield command("cluster --excel --explore", table, "-o", folder / "explored")
    yield command("compare", table)
    yield command("distances", files["paired"], *to_file)
    yield command("sample", table, "-n", 100, *to_file)
    for name in ("discretize", "impute", "embed", "rank"):
        yield command(name, table, *to_file)
    # These are the table with a few more columns, so reading it is their measure too.
    for name, (_, option) in OPTIONS.items():
        yield command(f"cluster {' '.join(option)}", files[name], *to_folder)
    yield command("cluster --alternative 1", files["two groupings"], *to_folder)
    for name in LONG_INPUTS:
        yield command("inspect", files[name], on=name)
        yield command("cluster", files[name], *to_folder, on=name)


def timed(run: Callable[[], Any]) -> tuple[float, float]:
    """The seconds by the clock, and those of the processor with any child processes."""

    def now() -> np.ndarray:
        used = os.times()
        busy = time.process_time() + used.children_user + used.children_system
        return np.array([time.perf_counter(), busy])

    start = now()
    run()
    return tuple(now() - start)


def sweep(interface: Callable[..., Iterator[Job]], sizes: list[int], folder: Path) -> None:
    """Print a row for each job, with its time at each size."""
    cells: dict[tuple[str, str], list[str]] = {}
    for size in sizes:
        reading: dict[str, float] = {}
        for job in interface(inputs_of(size, folder), folder):
            seconds, busy = timed(job.run)
            ratio = seconds / reading.setdefault(job.on, seconds)
            cell = f"{seconds:.2f} s | {busy:.2f} s | {ratio:.1f}"
            cells.setdefault((job.name, job.on), []).append(cell)
    titles = (f"{size:,} rows | Processor time | Over reading" for size in sizes)
    print(f"| Work | Input | {' | '.join(titles)} |\n|---|---|{'--:|' * 3 * len(sizes)}")
    for key, row in cells.items():
        print(f"| {' | '.join([*key, *row])} |")
    print(flush=True)


if __name__ == "__main__":
    interfaces = {each.__name__: each for each in (functions, estimators, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interfaces", nargs="*", default=list(interfaces))
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 100_000])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for job in functions(inputs_of(200, folder), folder):
            job.run()  # imports and compiles, also for the other interfaces
        for name in given.interfaces:
            sweep(interfaces[name], given.rows, folder)
    print(f"A log and the sequences have {_LONG} times as many rows.\n{hardware()}")
