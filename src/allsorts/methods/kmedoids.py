"""k-medoids on the fused distance."""

import numpy as np

from allsorts.core.arrays import Floats, Ints, one_hot, sample_rows
from allsorts.core.settings import Restarts
from allsorts.core.stored import Stored
from allsorts.kernels.pam import seed_medoids, swap_medoids
from allsorts.methods.base import Counts, Fit, by_closeness
from allsorts.methods.silhouette import best_by_silhouette
from allsorts.space import Space

MOST_EXACT = 4000  # objects; their matrix takes 64 MB
_LEAST_SERVED, _SERVED_PER_CLUSTER = 1000, 20
_RESTART_CELLS = 4_000_000  # restarts are free while they add up to one matrix of this size


class NearestMedoid(Stored, tag="medoids"):
    """An object belongs to its nearest medoid or, of several a cluster, the nearest on average."""

    medoids: Space
    labels: Ints | None = None  # the cluster of each, unless each is one

    def memberships(self, space: Space) -> Floats:
        """By closeness to the medoids."""
        distances = space.distances(self.medoids)
        if self.labels is not None:
            members = one_hot(self.labels, self.labels.max() + 1).astype(np.float64)
            distances = (distances @ members / members.sum(axis=0)).astype(np.float32)
        return by_closeness(distances.astype(np.float64) ** 2)


def kmedoids(
    space: Space, counts: Counts, rng: np.random.Generator, *, n_init: Restarts | None = None
) -> Fit:
    """FasterPAM, with the count chosen by silhouette. Memory is linear: see `candidates_of`."""
    order, served = candidates_of(np.arange(len(space)), counts.most, rng)
    matrix = space.take(order).distances(None if served is None else space.take(served))

    def fit(count: int, own_rng: np.random.Generator) -> Fit:
        return Fit(NearestMedoid(space.take(order[best_medoids(matrix, count, own_rng, n_init)])))

    return best_by_silhouette(space, counts, fit, rng)


def candidates_of(rows: Ints, count: int, rng: np.random.Generator) -> tuple[Ints, Ints | None]:
    """The objects in the rows of the matrix that the swaps work on, and those in its columns.

    Up to `MOST_EXACT` objects it is square, which None stands for. Beyond that every object is
    still a candidate, but the loss is summed over a random batch, as in OneBatchPAM (de Mathelin
    et al., 2025).
    """
    if len(rows) <= MOST_EXACT:
        return rows, None
    served = sample_rows(len(rows), max(_LEAST_SERVED, _SERVED_PER_CLUSTER * count), rng)
    return np.concatenate([rows[served], np.delete(rows, served)]), rows[served]


def best_medoids(
    matrix: Floats, count: int, rng: np.random.Generator, n_init: int | None = None
) -> Ints:
    """The rows of the best medoids from several starts: by default ten, if they are quick."""
    starts = n_init or int(np.clip(_RESTART_CELLS // matrix.size, 1, 10))
    runs = [swap_medoids(matrix, seed_medoids(matrix, count, rng)) for _ in range(starts)]
    return np.sort(min(runs, key=lambda run: run[1])[0])
