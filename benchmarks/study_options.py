"""What a case weight, an adjustment, survival and outcomes add to the job on a million rows.

Every run is a whole process. The table is that of million.py, with four synthetic columns more;
a run ignores those that its option does not read. A million rows are streamed.

    python benchmarks/study_options.py [--rows 1000000] [--repeats 3]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from million import write_table
from processes import agreement, cost_of
from timing import hardware

TARGET = 1.25
# Each run's option, and the columns that it reads.
RUNS = {
    "plain": ((), ()),
    "case weight": (("--case-weight", "wt"), ("wt",)),
    "adjust": (("--adjust", "site"), ("site",)),
    "survival": (("--survival", "months,died"), ("months", "died")),
    "outcomes": (("--outcome", "months", "--outcome", "site"), ("months", "site")),
}


def write_study(path: Path, n_rows: int) -> np.ndarray:
    """Write the table, and return each row's group."""
    groups, rng = write_table(path, n_rows), np.random.default_rng(1)
    death, loss = rng.exponential(60 / (1 + groups)), rng.uniform(0, 120, n_rows)
    table = pl.read_csv(path).with_columns(
        wt=rng.lognormal(-0.32, 0.8, n_rows),
        site=pl.Series(list("ABCDEF")).gather(rng.integers(6, size=n_rows)),
        months=np.minimum(death, loss).round(1),
        died=(death < loss).astype(int),
    )
    table.write_csv(path, float_precision=3)
    return groups


def main(folder: Path, n_rows: int, repeats: int, names: list[str]) -> None:
    table, labels = folder / "table.csv", folder / "clusters.csv"
    groups, added = write_study(table, n_rows), [c for _, read in RUNS.values() for c in read]
    costs, indices = {name: [] for name in ("plain", *names)}, {}
    for _ in range(1 + repeats):  # the first round compiles the kernels
        for name, own in costs.items():
            option, read = RUNS[name]
            ignored = [word for c in added if c not in read for word in ("--ignore", c)]
            own.append(cost_of("-m", "allsorts", "cluster", table, "-o", folder, *option, *ignored))
            indices[name] = indices.get(name) or agreement(groups, labels)
    print("| Run | Time | Processor time | Peak memory | Adjusted Rand | Time over plain |")
    print("|---|--:|--:|--:|--:|---|")
    plain = min(cost.seconds for cost in costs["plain"][1:])
    for name, (_, *own) in costs.items():
        seconds, busy = min(c.seconds for c in own), min(c.processor_seconds for c in own)
        ratio = f"{seconds / plain:.2f}: {'met' if seconds < TARGET * plain else 'MISSED'}"
        cells = f"{seconds:.1f} s | {busy:.1f} s | {max(c.megabytes for c in own):,.0f} MB"
        print(f"| {name} | {cells} | {indices[name]:.3f} | {'' if name == 'plain' else ratio} |")
    print(f"\n{n_rows:,} rows; the target is {TARGET}.\n{hardware()}")


if __name__ == "__main__":
    options = list(RUNS)[1:]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=options, default=options)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), given.rows, given.repeats, given.only)
