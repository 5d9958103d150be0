"""Gower, DTW and k-medoids against their fastest peers, on synthetic data.

Run ``python benchmarks/standalone.py [gower] [dtw] [kmedoids]``. Every side may use every core, and
the answers are checked against each other.
"""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from timing import THREADS, Row, print_ratios, race

from allsorts import KMedoids
from allsorts.tools.dtw import dtw
from allsorts.tools.gower import gower

N_NUMBERS, N_CATEGORIES = 6, 8


def mixed_table(n_rows: int = 6000, gaps: float = 0) -> pd.DataFrame:
    """Six numbers and eight columns of text, in five overlapping groups."""
    rng = np.random.default_rng(0)
    groups = rng.integers(5, size=n_rows)
    columns = {f"x{at}": rng.normal(rng.normal(size=5)[groups]) * 10**at for at in range(N_NUMBERS)}
    for at in range(N_CATEGORIES):
        usual, noise = rng.integers(at + 2, size=5)[groups], rng.integers(at + 2, size=n_rows)
        columns[f"c{at}"] = [f"level {c}" for c in np.where(rng.random(n_rows) < 0.6, usual, noise)]
    table = pd.DataFrame(columns)
    return table.mask(rng.random(table.shape) < gaps)


def scaled_and_coded(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    numbers = np.ascontiguousarray(table.select_dtypes("number"))
    codes = [pd.factorize(cells)[0] for _, cells in table.select_dtypes(exclude="number").items()]
    return numbers / np.ptp(numbers, axis=0), np.column_stack(codes).astype(float)


def scipy_gower(table: pd.DataFrame) -> np.ndarray:
    numbers, codes = scaled_and_coded(table)
    total = pdist(codes, "hamming")
    total *= N_CATEGORIES / table.shape[1]
    total += pdist(numbers / table.shape[1], "cityblock")
    return squareform(total)


def gower_rows() -> Iterator[Row]:
    import gower_exp

    table, holed = mixed_table(), mixed_table(gaps=0.1)
    numbers, codes = scaled_and_coded(table)
    is_category = np.arange(table.shape[1]) >= N_NUMBERS
    cells = table.to_numpy(object)
    timed = race(
        {
            "ours": lambda: gower(table),
            "gaps": lambda: gower(holed),
            "scipy": lambda: scipy_gower(table),
            "bare": lambda: (pdist(numbers, "cityblock"), pdist(codes, "hamming")),
        },
        repeats=9,
    )
    timed |= race(
        {"exp": lambda: gower_exp.gower_matrix(cells, cat_features=is_category, n_jobs=THREADS)}, 1
    )
    for peer in ("scipy", "exp"):
        assert np.abs(timed["ours"].answer - timed[peer].answer).max() < 1e-5, peer
    ranges = (holed.iloc[:, :N_NUMBERS].max() - holed.iloc[:, :N_NUMBERS].min()).to_numpy()
    for row in range(0, len(holed), 500):
        gaps = (holed.isna() | holed.iloc[row].isna()).to_numpy()
        differences = (holed != holed.iloc[row]).to_numpy(float)
        values = holed.iloc[:, :N_NUMBERS].to_numpy()
        differences[:, :N_NUMBERS] = np.abs(values - values[row]) / ranges
        assert np.allclose(timed["gaps"].answer[row], differences.mean(1, where=~gaps), atol=1e-5)

    work, ours = "Gower, 6,000 x 14", timed["ours"].seconds
    yield Row(work, "SciPy `pdist`, frame to matrix", timed["scipy"].seconds, ours, 5)
    yield Row(work, "the two `pdist` calls alone", timed["bare"].seconds, ours)
    yield Row(work, "`gower_exp`", timed["exp"].seconds, ours)
    yield Row(f"{work}, 10% gaps", "SciPy, no gaps", timed["scipy"].seconds, timed["gaps"].seconds)


def dtw_rows() -> Iterator[Row]:
    from aeon.distances import dtw_pairwise_distance
    from dtaidistance.dtw import distance_matrix_fast

    series, window = np.random.default_rng(0).normal(size=(700, 150)).cumsum(axis=1), 15
    timed = race(
        {
            "ours": lambda: dtw(series, window=window),
            # Its window counts the diagonal, and aeon's is a share of the length.
            "dtaidistance": lambda: distance_matrix_fast(series, window=window + 1, parallel=True),
            "aeon": lambda: np.sqrt(dtw_pairwise_distance(series, window=0.1, n_jobs=THREADS)),
        },
        repeats=3,
    )
    ours = timed.pop("ours")
    for peer, theirs in timed.items():
        assert np.allclose(ours.answer, theirs.answer, rtol=1e-4), peer
        yield Row("DTW, 700 x 150, band 15", f"`{peer}`", theirs.seconds, ours.seconds, 10)


def kmedoids_rows() -> Iterator[Row]:
    from kmedoids import fasterpam

    matrix, seeds = gower(mixed_table()), range(5)  # the number of passes depends on the start

    def ours(count: int) -> float:
        fits = [KMedoids(count, metric="precomputed", random_state=s).fit(matrix) for s in seeds]
        return np.mean([fit.inertia_ for fit in fits])

    def theirs(count: int, threads: int) -> float:
        return np.mean(
            [fasterpam(matrix, count, random_state=s, n_cpu=threads).loss for s in seeds]
        )

    for count in (5, 20):
        peers = {str(threads): partial(theirs, count, threads) for threads in {1, THREADS}}
        timed = race({"ours": partial(ours, count), **peers}, repeats=3)
        own, peer = timed.pop("ours"), min(timed.values())
        excess = own.answer / peer.answer - 1
        assert excess < 0.005, excess
        work = f"k-medoids, 6,000, k = {count} (loss {excess:+.2%})"
        yield Row(work, "`fasterpam`", peer.seconds / len(seeds), own.seconds / len(seeds), 2)


if __name__ == "__main__":
    benchmarks = {"gower": gower_rows, "dtw": dtw_rows, "kmedoids": kmedoids_rows}
    print_ratios([row for name in sys.argv[1:] or benchmarks for row in benchmarks[name]()])
