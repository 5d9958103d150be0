"""k-means on the coordinates, or on the rows of the fused matrix."""

from typing import Literal

import numpy as np

from allsorts.algorithms.centres import find_centres
from allsorts.core.arrays import Floats
from allsorts.core.settings import Restarts
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import squared_distances
from allsorts.methods.base import Counts, Fit, by_closeness
from allsorts.methods.silhouette import best_by_silhouette
from allsorts.space import Space

_MOST_COLUMNS = 256  # of the fused matrix: its rows are so correlated that more add nothing


class NearestCentre(Stored, tag="centres"):
    """An object belongs to the nearest centre, over the columns that it has."""

    centres: Floats
    references: Space | None  # if given, the columns are fused distances to these

    def memberships(self, space: Space) -> Floats:
        """By closeness to the centres."""
        squares = squared_distances(_rows(space, self.references), self.centres)
        return by_closeness(squares.astype(np.float32))


def kmeans(
    space: Space,
    counts: Counts,
    rng: np.random.Generator,
    *,
    on: Literal["coordinates", "distances"] = "coordinates",
    n_init: Restarts | None = None,
) -> Fit:
    """The best of ``n_init`` runs, split and merged, with the count chosen by silhouette.

    With ``on="distances"`` an object is its row of the fused matrix, as in Mojahed et al. (2015).
    """
    references = space.sample(_MOST_COLUMNS, rng) if on == "distances" else None
    rows = _rows(space, references)

    def fit(count: int, own_rng: np.random.Generator) -> Fit:
        return Fit(NearestCentre(find_centres(rows, count, own_rng, n_init), references))

    return best_by_silhouette(space, counts, fit, rng)


def _rows(space: Space, references: Space | None) -> Floats:
    return space.coordinates if references is None else space.distances(references)
