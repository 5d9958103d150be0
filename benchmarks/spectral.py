"""`spectral` against scikit-learn's SpectralClustering, from a frame to labels.

    python benchmarks/spectral.py [N_OBJECTS]

The data are synthetic. allsorts' time includes reading the frame and judging the clusters.
"""

import sys
import warnings

import numpy as np
import polars as pl
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from synthetic import Recipe, planted
from timing import Row, print_ratios, race

import allsorts

CORNERS = np.array([(0, 0), (4, 0), (2, 3.5), (6, 3.5)])  # four deviations from their neighbours


def rings(n_objects):
    rng = np.random.default_rng(0)
    groups = rng.choice(3, n_objects, p=[1 / 6, 2 / 6, 3 / 6])
    angles, radii = rng.uniform(0, 2 * np.pi, n_objects), rng.normal(groups + 1, 0.08)
    return pl.DataFrame({"x": radii * np.cos(angles), "y": radii * np.sin(angles)}), groups


def in_a_plane(points, groups):
    return pl.DataFrame(points, ["x", "y"], orient="row"), groups


def peer(frame, count):
    numbers = frame.select(pl.selectors.numeric())
    columns = [numbers.select((pl.all() - pl.all().mean()) / pl.all().std()).to_numpy()]
    if numbers.width < frame.width:
        columns.append(frame.drop(numbers.columns).to_dummies().to_numpy())
    model = SpectralClustering(count, affinity="nearest_neighbors", random_state=0, n_jobs=-1)
    with warnings.catch_warnings(action="ignore"):  # that the graph is not connected
        return model.fit_predict(np.hstack(columns))


def compare(work, frame, groups):
    count = len(set(groups))
    rivals = {
        "scikit-learn": lambda: peer(frame, count),
        "allsorts": lambda: allsorts.cluster(frame, count, method="spectral").labels,
    }
    timed = race(rivals, repeats=2)
    target = 2 if frame.width == 2 else 3  # in a plane, the peer finds neighbours with a tree
    scores = (f"{name} {adjusted_rand_score(groups, timed[name].answer):.3f}" for name in rivals)
    print(f"Adjusted Rand index on {work}: {', '.join(scores)}")
    return Row(work, "SpectralClustering", *(timed[name].seconds for name in rivals), target=target)


def main(n_objects=10_000):
    tables = {
        "14 mixed fields": planted(Recipe(n_objects, n_groups=5, n_fields=14), seed=0),
        "14 numbers": planted(Recipe(n_objects, n_groups=5, n_fields=14, categorical=0), seed=0),
        "three rings": rings(n_objects),
        "two moons": in_a_plane(*make_moons(n_objects, noise=0.07, random_state=0)),
        "four blobs apart": in_a_plane(*make_blobs(n_objects, centers=3 * CORNERS, random_state=0)),
        "four that touch": in_a_plane(*make_blobs(n_objects, centers=CORNERS, random_state=0)),
    }
    print_ratios([compare(f"{n_objects:,} objects, {name}", *t) for name, t in tables.items()])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
