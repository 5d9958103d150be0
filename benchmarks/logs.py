"""A shop's log beside the analyst's script, and one ten times as long by streaming and on Dask.

Every run is a whole process, timed with its peak memory. The log is synthetic: invoice lines in
order of time, so not by customer, from four planted groups that differ in how often they buy, how
lately, for how much, and what.

    python benchmarks/logs.py [--lines 5000000] [--repeats 3] [--tenfold] [--dask]
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from processes import Job, race_script
from sklearn.metrics import adjusted_rand_score

PREPARATION = """
import sys
import numpy as np, pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

log = pd.read_csv(sys.argv[1], parse_dates=["date"])
log["amount"] = log["quantity"] * log["price"]
table = log.groupby("customer").agg(
    last=("date", "max"), first=("date", "min"),
    orders=("invoice", "nunique"), spend=("amount", "sum")
)
for column in ("last", "first"):
    table[column] = (log["date"].max() - table[column]).dt.days
X = StandardScaler().fit_transform(np.log1p(table))
"""
LINES_EACH, _LINES_PER_ORDER, _PRODUCTS, _DAYS = 20, 2.5, 2000, 360
_SHARES = np.array([0.1, 0.3, 0.35, 0.25])
_RATES = np.array([8, 2.5, 0.7, 2.5])  # how often each group orders, while it is active
_LAST_DAYS = np.array([_DAYS, _DAYS, _DAYS, _DAYS // 3])
_PACKS = np.array([6, 2, 1, 2])
_BATCH_DAYS = 10


def write_log(path: Path, n_lines: int) -> np.ndarray:
    """Write about so many lines, and return each customer's group."""
    rng = np.random.default_rng(0)
    groups = rng.choice(len(_SHARES), n_lines // LINES_EACH, p=_SHARES)
    prices = rng.lognormal(1.5, 0.6, _PRODUCTS).round(2)
    daily = _RATES[groups] * n_lines / _LINES_PER_ORDER / (_RATES * _LAST_DAYS)[groups].sum()
    n_orders = 0
    with path.open("wb") as file:
        for start in range(0, _DAYS, _BATCH_DAYS):
            counts = rng.poisson(daily * _BATCH_DAYS * (start < _LAST_DAYS[groups]))
            buyers = rng.permutation(np.repeat(np.arange(len(groups)), counts))
            days = np.sort(rng.integers(start, start + _BATCH_DAYS, len(buyers)))
            orders = np.repeat(
                np.arange(len(buyers)), rng.geometric(1 / _LINES_PER_ORDER, len(buyers))
            )
            own, n = groups[buyers[orders]], len(orders)
            aisles = np.where(rng.random(n) < 0.6, own, rng.integers(0, len(_SHARES), n))
            products = aisles + len(_SHARES) * rng.integers(0, _PRODUCTS // len(_SHARES), n)
            frame = pl.DataFrame(
                {
                    "invoice": 1_000_000 + n_orders + orders,
                    "customer": "C" + pl.Series(buyers[orders]).cast(pl.String),
                    "date": np.datetime64("2024-01-01") + days[orders],
                    "product": "P" + pl.Series(products).cast(pl.String),
                    "quantity": 1 + rng.poisson(_PACKS[own]),
                    "price": prices[products],
                }
            )
            frame.write_csv(file, include_header=not start)
            n_orders += len(buyers)
    return groups


def agreement(groups: np.ndarray, labels: Path) -> float:
    found = pl.read_csv(labels, columns=["customer", "cluster"])
    return adjusted_rand_score(groups[found["customer"].str.slice(1).cast(int)], found["cluster"])


JOB = Job(
    "log",
    "lines",
    write_log,
    PREPARATION,
    target="2x, under 1.5 GB",
    options=("--id", "customer"),
    score=agreement,
    warm_up_size=20_000,
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tenfold", action="store_true")
    parser.add_argument("--dask", action="store_true")
    given = parser.parse_args()
    race_script(JOB, given.lines, given.repeats, given.tenfold, given.dask)
