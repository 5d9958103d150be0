"""Choose the number of clusters by the silhouette (Rousseeuw, 1987) on the fused distance."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import run_each
from allsorts.methods.base import Counts, Fit, one_hot
from allsorts.space import Space

JUDGED_OBJECTS = 2000  # the mean silhouette of this many is within about 0.01


def silhouettes(distances: Floats, labels: Ints) -> Floats:
    """Each object's silhouette, from a square matrix. It is 0 for one alone in its cluster."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return np.zeros(len(labels))
    totals, everyone = distances @ one_hot(labels, len(sizes)), np.arange(len(labels))
    own = totals[everyone, labels] / np.maximum(sizes[labels] - 1, 1)
    totals[everyone, labels] = np.inf
    other = (totals / sizes).min(axis=1)
    return (sizes[labels] > 1) * (other - own) / np.maximum(np.maximum(own, other), 1e-30)


def best_by_silhouette(
    space: Space, counts: Counts, fit: Callable[[int], Fit], rng: np.random.Generator
) -> Fit:
    """Fit each count and keep the best. The fits run on threads, so they must not share `rng`."""
    if counts.least == counts.most:
        return fit(counts.least)
    fits = run_each(fit, counts.each, "Trying numbers of clusters")
    judged = space.sample(JUDGED_OBJECTS, rng)
    distances = judged.distances()
    scores = [
        float(silhouettes(distances, fit.assigner.memberships(judged).argmax(axis=1)).mean())
        for fit in fits
    ]
    best = fits[int(np.argmax(scores))]
    curve = [{"n_clusters": k, "silhouette": s} for k, s in zip(counts.each, scores, strict=True)]
    return replace(best, evidence={**best.evidence, "counts": curve})
