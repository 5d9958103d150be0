"""k-means for any count: a few starts on a sample, and then moves that Lloyd's steps cannot make.

Among many groups, every start leaves some with two centres and others sharing one. So instead of
more starts, the cheapest pairs are merged and the widest clusters split (Ball and Hall, 1967).
"""

from itertools import chain
from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.euclidean import squared_distances
from allsorts.kernels.lloyd import Centroids, lloyd, means_of, settled

_TRIED, _TRIED_PER_CLUSTER = 3000, 40  # rows on which starts are compared
_MOST_STARTS = 10
_WORK_OF_STARTS = 20_000_000  # products in one step of them all
_MOST_ROUNDS = 3
_POWER_STEPS = 2  # from the farthest member towards the principal axis
_LEAST_GAIN = 0.02  # of the mean inertia of a cluster, for a move to be worth making


class _Cluster(NamedTuple):
    members: Ints
    centre: Floats
    cut: int  # where the members are best split
    gain: float  # and by how much that lowers the inertia


def find_centres(
    rows: Floats, count: int, rng: np.random.Generator, n_init: int | None = None
) -> Floats:
    """The centres of ``count`` clusters. By default there are up to ten starts, as work allows."""
    tried = rows[sample_rows(len(rows), max(_TRIED, _TRIED_PER_CLUSTER * count), rng)]
    n_init = n_init or int(np.clip(_WORK_OF_STARTS // max(tried.size * count, 1), 1, _MOST_STARTS))
    found = _improved(tried, lloyd(tried, count, rng, n_init))
    if len(tried) < len(rows):
        found = _improved(rows, settled(rows, found.centres))
    return found.centres


def _improved(rows: Floats, found: Centroids) -> Centroids:
    for _ in range(_MOST_ROUNDS if len(found.centres) > 2 else 0):
        centres = _moved(rows, found)
        trial = found if centres is None else settled(rows, centres)
        if trial.inertia >= found.inertia:  # with gaps, a move's gain is only an estimate
            break
        found = trial
    return found


def _moved(rows: Floats, found: Centroids) -> Floats | None:
    """The centres once no split gains more than the cheapest merge costs; None if none did."""
    count = len(found.centres)

    def describe(block: slice) -> list[_Cluster]:
        return [_cluster(rows, np.flatnonzero(found.labels == at)) for at in range(count)[block]]

    clusters = list(chain(*run_each(describe, blocks(count, 4 * rows.size / count))))
    centres = np.array([cluster.centre for cluster in clusters])
    sizes = np.array([len(cluster.members) for cluster in clusters]).clip(1)
    costs, changed, n_moves = np.empty((count, count)), list(range(count)), 0
    while n_moves < count:
        squares = squared_distances(centres[changed], centres)
        costs[changed] = squares / np.add.outer(1 / sizes[changed], 1 / sizes)
        costs[:, changed], costs[changed, changed] = costs[changed].T, np.inf
        split = max(range(count), key=lambda at: clusters[at].gain)
        allowed = costs.copy()
        allowed[split] = allowed[:, split] = np.inf
        kept, freed = divmod(int(allowed.argmin()), count)
        if clusters[split].gain - costs[kept, freed] <= _LEAST_GAIN * found.inertia / count:
            break
        merged = np.concatenate([clusters[kept].members, clusters[freed].members])
        halves = np.split(clusters[split].members, [clusters[split].cut])
        changed, n_moves = [kept, freed, split], n_moves + 1
        for at, members in zip(changed, [merged, *halves], strict=True):
            clusters[at] = _cluster(rows, members)
            centres[at], sizes[at] = clusters[at].centre, max(len(members), 1)
    return centres if n_moves else None


def _cluster(rows: Floats, members: Ints) -> _Cluster:
    """Some rows, with the best cut across the direction in which they stray most."""
    own, size = rows[members], len(members)
    centre = means_of(own, np.zeros(size, int), 1)[0]
    if size < 2:
        return _Cluster(members, centre, 0, 0)
    own -= centre
    own[np.isnan(own)] = 0
    along = own @ own[np.vecdot(own, own).argmax()]
    for _ in range(_POWER_STEPS):
        along = own @ (along / (np.abs(along).max() or 1) @ own)
    order, lower = np.argsort(along, kind="stable"), np.arange(1, size)
    sums = np.cumsum(along[order], dtype=np.float64)[:-1]
    cut = int(np.argmax(sums**2 / (lower * (size - lower)))) + 1
    total = own[order[:cut]].sum(axis=0)  # the other half's is its negative
    return _Cluster(members[order], centre, cut, float(total @ total) * size / (cut * (size - cut)))
