"""Coordinates for a part: from its features, or from distances to landmarks."""

from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, column_means, zero_filled
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import project
from allsorts.kernels.linalg import leading_directions, top_eigenpairs


class Projection(Stored):
    """An affine map to uncorrelated coordinates, largest first. A gap counts as the centre."""

    centre: Floats
    directions: Floats
    variances: Floats

    @classmethod
    def principal(cls, features: Floats, count: int) -> Self:
        """Principal components of the rows."""
        centre = column_means(features)
        directions, squares = leading_directions(zero_filled(features - centre), count)
        return cls(centre, directions, squares / max(len(features), 1))

    @classmethod
    def classical(cls, squared: Floats, count: int) -> Self:
        """Classical scaling of the landmarks' squared distances (de Silva and Tenenbaum, 2004).

        The map takes any object's squared distances to the landmarks.
        """
        centre = column_means(squared)
        inner = zero_filled(squared - centre)
        inner -= inner.mean(axis=1, keepdims=True)
        values, vectors = top_eigenpairs(-(inner + inner.T) / 4, count)
        return cls(centre, -vectors / (2 * np.sqrt(values)), values / len(squared))

    def apply(self, rows: Floats) -> Floats:
        """The coordinates of the rows."""
        return project(zero_filled(rows - self.centre), self.directions)


def typical_variance(variances: Floats, least: float = 1e-30) -> float:
    """That of the directions in which the spread lies: their mean, weighted by themselves."""
    return float(variances @ variances / max(variances.sum(), least))
