"""How much longer ``-k 200`` takes than ``-k 20``, as whole processes on synthetic mixed tables.

python benchmarks/counts.py [N_ROWS...]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from processes import cost_of
from synthetic import Recipe, planted

FEW, MANY, MOST_TIMES = 20, 200, 10


def seconds(table: Path, method: str, count: int) -> float:
    options = "-k", count, "--method", method, "-o", table.parent
    return cost_of("-m", "allsorts", "cluster", table, *options).seconds


def main(sizes: list[int]) -> None:
    print(f"| Rows | Method | `-k {FEW}` | `-k {MANY}` | Times as long | Target |")
    print("|--:|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for n_rows in sizes:
            table = Path(scratch) / "table.csv"
            planted(Recipe(n_rows, n_groups=5, n_fields=14, gaps=0.03), 0)[0].write_csv(table)
            for method in ("auto", "kmeans"):
                run = partial(seconds, table, method)
                few, many = min(run(FEW), run(FEW)), run(MANY)  # the first may have to compile
                verdict = "met" if many <= MOST_TIMES * few else "MISSED"
                times = f"{few:.1f} s | {many:.1f} s | {many / few:.1f}"
                print(f"| {n_rows:,} | `{method}` | {times} | {MOST_TIMES} at most: {verdict} |")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [3000, 100_000])
