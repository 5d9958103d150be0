"""How often an object's nearest neighbour is in its own cluster, against what chance gives."""

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints
from allsorts.kernels.euclidean import squared_distances
from allsorts.validation.points import Points, centres_of

_CLOUDS = 5


def in_group_proportions(
    points: Points, labels: Ints, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Those of the clusters (Kapp and Tibshirani, 2007), and those of a normal cloud.

    The cloud is as long and wide as the data, and is cut by the same centres.
    """
    if not (scores := points.scores).size:
        return np.zeros(count), np.zeros(count)

    weights = np.ones(len(labels)) if points.case_weights is None else points.case_weights

    def kept_and_all(rows: Floats, labels: Ints) -> list[Array]:
        distances = squared_distances(rows, rows)
        np.fill_diagonal(distances, np.inf)
        is_kept = labels[distances.argmin(axis=1)] == labels
        return [np.bincount(labels, each, count) for each in (weights * is_kept, weights)]

    clusters, codes = np.unique(labels, return_inverse=True)
    centres, by_chance = centres_of(scores, codes), np.zeros((2, count))
    for _ in range(_CLOUDS):
        cloud = rng.normal(scores.mean(axis=0), scores.std(axis=0), scores.shape)
        by_chance += kept_and_all(cloud, clusters[squared_distances(cloud, centres).argmin(axis=1)])
    kept, sizes = kept_and_all(scores, labels)
    return kept / sizes.clip(1), by_chance[0] / by_chance[1].clip(1)
