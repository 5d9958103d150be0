"""How well each cluster comes back among other draws of the objects (Hennig, 2007).

A hundred refits of the method itself would cost a hundred times the run. So k-means stands in for
it: started from the clusters, and on axes on which they are round, it settles where a draw leads.
"""

import numpy as np

from allsorts.algorithms.scores import contingency
from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.lloyd import Centroids, lloyd, settled
from allsorts.validation.points import whitened

_RESAMPLES = 100  # as Hennig takes; a mean overlap is then good to about 0.01
_DRAWN, _DRAWN_PER_CLUSTER = 300, 25  # among many more, even arbitrary cuts stay where they are
_CELLS = 1, 2, 4, 8  # centres for each cluster; a ring needs several
_REDRAWN = 0.85  # of the objects, that the centres must put in their own cluster
_CLOUDS = 4  # which share the resamples, since some clouds cut more stably than others


def stabilities(
    scores: Floats,
    labels: Ints,
    count: int,
    rng: np.random.Generator,
    n_effective: int | None = None,
    times: int = _RESAMPLES,
) -> Floats:
    """Each cluster's mean Jaccard overlap with its best match, over bootstrap samples.

    Where rows are repeated by their weights, a sample is no larger than ``n_effective``.
    """
    if not scores.size:
        return np.zeros(count)
    rows, cells, owners = _as_cells(scores, labels, rng)
    size = min(n_effective or len(rows), max(_DRAWN, _DRAWN_PER_CLUSTER * count))
    totals, n_met = np.zeros((2, count))
    for drawn in rng.integers(len(rows), size=(times, size)):
        again = settled(rows[drawn], cells.centres).labels
        both = contingency(owners[cells.labels[drawn]], owners[again])
        either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
        totals[: len(both)] += (both / np.maximum(either, 1)).max(axis=1)
        n_met[: len(both)] += both.any(axis=1)
    return totals / np.maximum(n_met, 1)


def null_stability(
    scores: Floats, count: int, rng: np.random.Generator, n_effective: int | None = None
) -> float:
    """The same for slices of one normal cloud, as long and wide as the data."""
    if not scores.size:
        return 0.0
    means = []
    for _ in range(_CLOUDS):
        cloud = rng.normal(0, scores.std(axis=0), (n_effective or len(scores), scores.shape[1]))
        labels = lloyd(cloud, min(count, len(cloud)), rng, n_init=1).labels
        means.append(stabilities(cloud, labels, count, rng, times=_RESAMPLES // _CLOUDS).mean())
    return float(np.mean(means))


def _as_cells(
    scores: Floats, labels: Ints, rng: np.random.Generator
) -> tuple[Floats, Centroids, Ints]:
    """Whitened rows, the fewest centres that redraw the clusters, and each centre's cluster."""
    clusters, labels = np.unique(labels, return_inverse=True)
    rows = whitened(scores, labels).astype(np.float32)
    members = [rows[labels == at] for at in range(len(clusters))]
    for n_cells in _CELLS:
        centres = [lloyd(own, min(n_cells, len(own)), rng, n_init=1).centres for own in members]
        owners = np.repeat(np.arange(len(clusters)), [len(own) for own in centres])
        cells = settled(rows, np.vstack(centres))
        if np.mean(owners[cells.labels] == labels) >= _REDRAWN:
            break
    return rows, cells, clusters[owners]
