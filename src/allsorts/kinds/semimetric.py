"""A distance between whole curves on a shared grid."""

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import euclidean, project, squared_distances


class Semimetric(Stored):
    """All but ``shift`` are the Euclidean distance between features that a linear map gives."""

    measure: str
    order: int  # of the derivative that is compared
    is_chosen: bool  # whether the measure came from the data and not from the user
    linear_map: Floats  # a matrix or, for plain levels, its diagonal
    most_shift: float = 0.2  # of the grid

    def features(self, curves: Floats) -> Floats | None:
        """A row for each curve, unless the measure is ``shift``."""
        if self.measure == "shift":
            return None
        if self.linear_map.ndim == 1:
            return (curves * self.linear_map).astype(np.float32)
        return project(curves, self.linear_map)

    def between(self, curves: Floats, others: Floats) -> Floats:
        """The distances between curves, which need not be any object's."""
        features, other_features = self.features(curves), self.features(others)
        if features is None or other_features is None:
            return _shift_distances(curves, others, self.most_shift)
        return euclidean(features, other_features)


def level_map(grid: Floats) -> Floats:
    """The root of the integral of the squared difference, by the trapezoid rule, as a diagonal."""
    return np.sqrt(np.convolve(np.diff(grid), [0.5, 0.5]))


def _shift_distances(curves: Floats, others: Floats, most: float) -> Floats:
    """The least distance over shifts of up to a share of the grid; long ones cost more."""
    last = curves.shape[1] - 1
    least = np.full((len(curves), len(others)), np.inf)
    for lag in range(int(most * last) + 1):
        weights = level_map(np.arange(last + 1.0 - lag)) / np.sqrt(last - 2 * lag)
        early, late = slice(last + 1 - lag), slice(lag, None)
        for own, other in [(early, late), (late, early)][: 1 + bool(lag)]:
            squares = squared_distances(curves[:, own] * weights, others[:, other] * weights)
            np.minimum(least, squares, out=least)
    return np.sqrt(least).astype(np.float32)
