"""Fusing parts: quality as parts go missing, and speed beside snfpy.

    python benchmarks/fusion.py [--draws 30] [--snf-python PATH]

The synthetic objects are in three equal classes and have three parts. Each part is a 5-D unit
normal with 2.5 added on the class's own axis. snfpy needs an older scikit-learn than allsorts does,
so give the Python of an environment made by ``pip install snfpy==0.2.2 "scikit-learn==1.5.*"``.
"""

import argparse

import numpy as np
import polars as pl
from processes import peer_in
from timing import Row, print_ratios, race

import allsorts
from allsorts.algorithms.scores import adjusted_rand

PARTS = "first", "second", "third"
COLUMNS = {
    "one part, PAM": {"method": "kmedoids", "weights": {"second": 0, "third": 0}},
    "PAM": {"method": "kmedoids"},
    "Hk-medoids, to medoids": {"method": "hk-medoids", "last_step": "medoid"},
    "Hk-medoids": {"method": "hk-medoids"},
    "k-means on rows": {"method": "kmeans", "on": "distances"},
    "late fusion": {"method": "late-fusion"},
    "default": {},
}

# It times itself after a small warm-up, so that neither side pays for starting and importing.
SNF = """
import sys, time
import numpy as np, snf
from sklearn.cluster import spectral_clustering

def cluster(parts):
    fused = snf.snf(snf.make_affinity(list(parts), K=20, mu=0.5), K=20)
    return spectral_clustering(fused, n_clusters=3, random_state=0)

parts = np.load(sys.argv[1])
cluster(parts[:, ::20])
start = time.perf_counter()
labels = cluster(parts)
np.savez(sys.argv[2], seconds=time.perf_counter() - start, answer=labels)
"""


def draw(n_objects: int, missing: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Parts by objects by columns, and the classes. Every object keeps at least one part."""
    rng, classes = np.random.default_rng(seed), np.arange(n_objects) % 3
    parts = rng.normal(size=(3, n_objects, 5)) + 2.5 * np.eye(5)[classes]
    absent = rng.random((3, n_objects)) < missing
    bare = np.flatnonzero(absent.all(axis=0))
    absent[rng.integers(3, size=len(bare)), bare] = False
    parts[absent] = np.nan
    return parts, classes


def labels_of(parts: np.ndarray, standardise: bool = True, **options: object) -> np.ndarray:
    """From the arrays to the labels, reading included."""
    ids = pl.DataFrame({"id": np.arange(parts.shape[1])})
    sides = {name: ids.hstack(pl.DataFrame(part)) for name, part in zip(PARTS, parts, strict=True)}
    kinds, settings = dict.fromkeys(PARTS, "vector"), {"standardise": standardise}
    objects = allsorts.read(
        ids, id="id", kinds=kinds, settings=dict.fromkeys(PARTS, settings), **sides
    )
    return allsorts.cluster(objects, 3, **options).labels


def missing_parts(n_draws: int) -> None:
    print(f"Mean adjusted Rand index of {n_draws} draws of 150 objects, on Euclidean distances:\n")
    print(f"| Share missing | {' | '.join(COLUMNS)} |\n|--:|{'--:|' * len(COLUMNS)}")
    for missing in (0, 0.1, 0.3):
        draws = [draw(150, missing, seed) for seed in range(n_draws)]
        means = [
            np.mean([adjusted_rand(labels_of(x, False, **options), y) for x, y in draws])
            for options in COLUMNS.values()
        ]
        print(f"| {missing} | {' | '.join(f'{mean:.2f}' for mean in means)} |", flush=True)


def beside_snf(python: str) -> None:
    parts, classes = draw(2000, 0, seed=0)
    seconds, labels = peer_in(python, SNF, parts)
    quality = adjusted_rand(labels, classes)
    methods = "auto", "kmeans", "hk-medoids", "late-fusion"
    timed = race({name: lambda name=name: labels_of(parts, method=name) for name in methods})
    rows = [
        Row(
            f"2,000 objects by `{name}` (index {adjusted_rand(own.answer, classes):.3f})",
            f"snfpy (index {quality:.3f})",
            seconds,
            own.seconds,
            target=20,
        )
        for name, own in timed.items()
    ]
    print_ratios(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=30, help="for the table; 0 leaves it out")
    parser.add_argument("--snf-python", help="the Python of an environment that has snfpy")
    arguments = parser.parse_args()
    if arguments.draws:
        missing_parts(arguments.draws)
    if arguments.snf_python:
        print()
        beside_snf(arguments.snf_python)
