"""How the tree sees objects: lone curves by their own semimetric, anything else fused."""

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.stored import Stored
from allsorts.kinds.semimetric import Semimetric
from allsorts.space import Space


class TreeView(Stored):
    """Distances and coordinates of objects."""

    semimetric: Semimetric | None  # set where curves are the only part

    def distances(self, space: Space, other: Space) -> Floats:
        """The semimetric, or the fused distance."""
        if self.semimetric is None:
            return space.distances(other)
        return self.semimetric.between(space.batches[0].values, other.batches[0].values)

    def rows(self, space: Space) -> Floats:
        """Coordinates, with NaN for gaps."""
        features = self.semimetric.features(space.batches[0].values) if self.semimetric else None
        return space.coordinates if features is None else np.asarray(features)


def views_of(space: Space) -> list[TreeView]:
    """The views to choose from: one, unless lone curves were given no semimetric."""
    semimetrics = space.parts[0].semimetrics() if len(space.parts) == 1 else []
    return [TreeView(each) for each in semimetrics] or [TreeView(None)]
