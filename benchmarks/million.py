"""The whole default job on a million rows beside a tight script, and on ten million by streaming.

Every run is a whole process, timed with its peak memory. The table is synthetic: six numbers and
eight categories in five planted groups, with 3% gaps.

    python benchmarks/million.py [--rows 1000000] [--repeats 3] [--tenfold]
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from processes import Job, race_script

PREPARATION = """
import sys
import numpy as np, pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

table = pd.read_csv(sys.argv[1], index_col="id")
numbers = table.select_dtypes("number").astype("float32")
numbers = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
levels = pd.get_dummies(table.select_dtypes(exclude="number"), dtype="float32")
X = np.hstack([numbers.to_numpy("float32"), levels.to_numpy()])
"""
_SHARES = [0.35, 0.25, 0.2, 0.12, 0.08]
_BATCH = 250_000


def write_table(path: Path, n_rows: int) -> np.ndarray:
    """Write the table, and return each row's group."""
    rng, k = np.random.default_rng(0), len(_SHARES)
    centres = rng.normal(scale=2, size=(6, k))
    favourites = [rng.integers(n_levels, size=k) for n_levels in range(3, 11)]
    groups = rng.choice(k, n_rows, p=_SHARES)
    with path.open("wb") as file:
        for start in range(0, n_rows, _BATCH):
            own = groups[start : start + _BATCH]
            n = len(own)
            cells = [pl.Series(centre[own] + rng.normal(size=n)) for centre in centres]
            for n_levels, favourite in enumerate(favourites, 3):
                codes = np.where(rng.random(n) < 0.7, favourite[own], rng.integers(0, n_levels, n))
                cells.append(pl.Series([f"type_{c}" for c in "pqrstuvwyz"]).gather(codes))
            gaps = (np.flatnonzero(rng.random(n) < 0.03) for _ in cells)
            fields = {f"field{at}": c.scatter(next(gaps), None) for at, c in enumerate(cells)}
            frame = pl.DataFrame({"id": np.arange(start, start + n), **fields})
            frame.write_csv(file, include_header=not start, float_precision=3)
    return groups


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tenfold", action="store_true", help="also run ten times the rows")
    given = parser.parse_args()
    job = Job("table", "rows", write_table, PREPARATION, target="2x")
    race_script(job, given.rows, given.repeats, given.tenfold)
