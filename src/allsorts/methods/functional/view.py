"""How the tree sees objects: lone curves by their own semimetric, anything else fused."""

from dataclasses import dataclass

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.kinds.curve import Curve
from allsorts.space import Space


@dataclass(frozen=True)
class View:
    """Distances and coordinates of objects."""

    curve: Curve | None  # set where curves are the only part

    def distances(self, space: Space, other: Space) -> Floats:
        """The semimetric, or the fused distance."""
        if self.curve is None:
            return space.distances(other)
        return self.between(space.batches[0].values, other.batches[0].values)

    def between(self, curves: Floats, others: Floats) -> Floats:
        """The semimetric between curves that need not be any object's, such as a mean."""
        assert self.curve
        return self.curve.distances(self.curve.batch(curves), self.curve.batch(others))

    def rows(self, space: Space) -> Floats:
        """Coordinates, with NaN for gaps."""
        features = self.curve.batch(space.batches[0].values).features if self.curve else None
        return space.coordinates if features is None else np.asarray(features)


def views_of(space: Space) -> list[View]:
    """The views to choose from: one, unless lone curves were given no semimetric."""
    kind = space.parts[0].kind
    if len(space.parts) > 1 or not isinstance(kind, Curve):
        return [View(None)]
    return [View(curve) for curve in [kind, *(kind.alternatives() if kind.is_chosen else [])]]
