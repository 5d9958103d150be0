"""Optimal matching of every pair of sequences, beside sequenzo and RapidFuzz.

    python benchmarks/sequences.py [--objects 4000] [--peer-python PATH]

The sequences are synthetic. Every side has an insertion cost 1 and a substitution 2, divides by the
pair's total length, and uses all the cores. Beside sequenzo, a library for sequence analysis, the
whole call is timed from a frame of labels. RapidFuzz only compares strings, so it is set beside the
matching alone. sequenzo brings many packages, so give the Python of an environment made by
``pip install sequenzo==0.1.42 rapidfuzz``.
"""

import argparse
import sys
from functools import partial

import numpy as np
import polars as pl
from processes import peer_in
from timing import Row, print_ratios, race

import allsorts
from allsorts.core.runner import running
from allsorts.kernels.matching import matching_costs, pair_work
from allsorts.kernels.pairwise import empty_matrices, fill_pairs

# Steps, states, and the chance of drawing the state anew at a step.
WORKS = {"careers": (72, 6, 0.08), "clicks": (30, 20, 1.0), "diaries": (288, 12, 0.1)}

# Each peer times itself after a small warm-up, so that none pays for starting and importing.
PEERS = """
import contextlib, io, sys, time
import numpy as np, pandas as pd

def sequenzo(codes):
    from sequenzo import SequenceData, get_distance_matrix
    frame = pd.DataFrame(codes).rename(columns=str).assign(id=range(len(codes)))
    steps, states = list(frame.columns[:-1]), np.unique(codes).tolist()
    with contextlib.redirect_stdout(io.StringIO()):
        data = SequenceData(frame, time=steps, states=states, id_col="id")
        costs = get_distance_matrix(data, method="OM", sm="CONSTANT", indel=1, norm="none")
    return np.asarray(costs) / (2 * codes.shape[1])

def rapidfuzz(codes):
    from rapidfuzz import distance, process
    words = [bytes(row).decode() for row in codes + 64]
    return process.cdist(words, words, scorer=distance.Indel.normalized_distance, workers=-1)

peer, codes, seconds = globals()[sys.argv[3]], np.load(sys.argv[1]), []
peer(codes[:100])
while len(seconds) < 5 and sum(seconds) < 3:
    start = time.perf_counter()
    distances = peer(codes)
    seconds.append(time.perf_counter() - start)
np.savez(sys.argv[2], seconds=min(seconds), answer=distances)
"""


def drawn(count: int, n_steps: int, n_states: int, change: float) -> np.ndarray:
    rng = np.random.default_rng(0)
    drawn_at = np.where(rng.random((count, n_steps)) < change, np.arange(n_steps), 0)
    states = rng.integers(1, n_states + 1, (count, n_steps), dtype=np.uint8)
    return np.take_along_axis(states, np.maximum.accumulate(drawn_at, axis=1), axis=1)


def from_labels(frame: pl.DataFrame) -> np.ndarray:
    (distances,) = allsorts.distances(frame, kinds={"t*": "sequence"}).parts.values()
    return np.asarray(distances)


def from_codes(codes: np.ndarray) -> np.ndarray:
    matrices, total = empty_matrices(1, len(codes), len(codes)), np.float32(2 * codes.shape[1])

    def block(rows: slice, columns: slice) -> list[np.ndarray]:
        return [np.divide(matching_costs(codes[rows], codes[columns]), total, dtype="f")]

    with running(None):
        fill_pairs(matrices, block, pair_work(codes.shape[1]), symmetric=True)
    return matrices[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--objects", type=int, default=4000)
    parser.add_argument("--peer-python", default=sys.executable)
    options, rows = parser.parse_args(), []
    for name, (n_steps, n_states, change) in WORKS.items():
        # The work of a pair grows as the square of the steps.
        codes = drawn(options.objects * 72 // max(n_steps, 72), n_steps, n_states, change)
        frame = pl.DataFrame({f"t{at}": step for at, step in enumerate(codes.T)})
        frame = frame.select(("s" + pl.all().cast(pl.String)).name.keep())
        rivals = {"sequenzo": partial(from_labels, frame), "rapidfuzz": partial(from_codes, codes)}
        for peer, own in race(rivals).items():
            seconds, distances = peer_in(options.peer_python, PEERS, codes, peer)
            np.testing.assert_allclose(own.answer, distances, atol=1e-6)
            work = "`allsorts.distances`" if peer == "sequenzo" else "Matching alone"
            work += f": {len(codes):,} {name}, {n_steps} steps, {n_states} states"
            rows.append(Row(work, peer, seconds, own.seconds, 2))
    print_ratios(rows)
    print("All the distances are equal.")


if __name__ == "__main__":
    main()
