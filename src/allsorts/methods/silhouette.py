"""Choose the number of clusters by the silhouette (Rousseeuw, 1987) on the fused distance."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from allsorts.core.arrays import Array, Floats, Ints, one_hot, rows_where
from allsorts.methods.base import Counts, Fit, for_each_count
from allsorts.space import Space

JUDGED_OBJECTS = 2000  # the mean silhouette of this many is within about 0.01
_FAR = 1e30


def silhouettes(distances: Floats, labels: Ints) -> Floats:
    """Each object's silhouette, from a square matrix. It is 0 for one alone in its cluster."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return np.zeros(len(labels))
    return silhouettes_from(distances @ one_hot(labels, len(sizes)), sizes, labels)


def silhouettes_from(totals: Floats, sizes: Array, labels: Ints) -> Floats:
    """The same, from some objects' summed distances to each cluster, which may be empty."""
    own = np.arange(len(labels)), labels
    inner = totals[own] / np.maximum(sizes[labels] - 1, 1)
    means = np.where(sizes > 0, totals / sizes.clip(1), _FAR)
    means[own] = _FAR
    outer = means.min(axis=1)
    return np.where(sizes[labels] > 1, outer - inner, 0) / np.maximum(inner, outer).clip(1 / _FAR)


def mean_silhouettes(distances: Floats, labelings: Iterable[Ints]) -> list[float]:
    """The mean silhouette of each labeling, over the objects that it does not give -1."""
    means = []
    for labels in labelings:
        kept = rows_where(labels >= 0)
        each = silhouettes(distances[kept][:, kept], labels[kept])
        means.append(float(each.mean()) if len(each) else 0.0)
    return means


def best_by_silhouette(
    space: Space, counts: Counts, fit: Callable[[int, Generator], Fit], rng: Generator
) -> Fit:
    """Fit each count and keep the best."""
    fits = for_each_count(fit, counts.each, int(rng.integers(2**32)))
    if len(fits) == 1:
        return fits[0]
    judged = space.sample(JUDGED_OBJECTS, rng)
    labelings = (fit.assigner.memberships(judged).argmax(axis=1) for fit in fits)
    scores = mean_silhouettes(judged.distances(), labelings)
    best = fits[int(np.argmax(scores))]
    curve = [{"n_clusters": k, "silhouette": s} for k, s in zip(counts.each, scores, strict=True)]
    return replace(best, evidence={**best.evidence, "counts": curve})
