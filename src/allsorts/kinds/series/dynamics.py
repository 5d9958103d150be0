"""Features of how series move, which do not depend on how long they were followed.

Warping sees the course of a series but is nearly blind to its texture: small oscillations,
sharp against slow rises. These features are averages over time, so they see just that.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Mask
from allsorts.core.stored import Stored
from allsorts.kernels.changes import rises_and_falls, shares_above

_QUANTILES = (0.1, 0.35, 0.65, 0.9)
_MOST_FITTED = 200  # objects, each with many steps
_ROUNDING = 1e-4  # in standard deviations: smaller differences are float32 error


class Dynamics(Stored):
    """Two sets of features for each variable, with equal variance.

    The first has the level and the size of rises and of falls over several lags. The second has the
    share of the time that a difference is above a threshold, the idea of MiniRocket (Dempster,
    Schmidt and Webb, 2021). A single visit has a level and nothing else.
    """

    thresholds: Floats  # differences x quantiles x variables
    scales: tuple[float, float]
    lags: tuple[int, ...] = (1, 2, 4, 8, 16, 32)
    orders: int = 3  # differences for slope, bend and wiggle

    @classmethod
    def fit(cls, gridded: Floats, deviations: Floats) -> Self:
        """Learn from series on a grid, and their deviations from the typical course."""
        step = max(len(gridded) // _MOST_FITTED, 1)
        gridded, deviations = _by_step(gridded[::step]), _by_step(deviations[::step])
        changes = cls(np.empty(0), (1, 1))._differences(gridded)
        thresholds = np.array([_quantiles(change) + _ROUNDING for change in changes])
        sets = cls(thresholds, (1, 1))._sets(gridded, deviations)
        sizes, shares = (float(np.nansum(moments(features, 0)[1])) ** 0.5 for features in sets)
        return cls(thresholds, (sizes or 1.0, shares or 1.0))

    def features(self, gridded: Floats, deviations: Floats) -> Floats:
        """A row for each series; NaN where it is too short or lacks the variable."""
        sets = self._sets(_by_step(gridded), _by_step(deviations))
        return np.hstack([each / scale for each, scale in zip(sets, self.scales, strict=True)])

    def without_shares(self, features: Floats, rows: Mask) -> Floats:
        """The features, with gaps for the second set in some rows."""
        features = features.copy()
        features[rows, features.shape[1] - self.thresholds.size :] = np.nan
        return features

    def _sets(self, by_step: Floats, deviations: Floats) -> tuple[Floats, Floats]:
        sizes, shares = [mean(deviations, 0)], [np.empty((0, by_step.shape[2]), np.float32)]
        for lag in self.lags:
            if lag == 1 or 3 * lag < len(by_step):
                sizes.extend(rises_and_falls(by_step[lag:] - by_step[:-lag]))
        for change, levels in zip(self._differences(by_step), self.thresholds, strict=True):
            shares.extend(shares_above(change, np.ascontiguousarray(levels, np.float32)))
        return np.vstack(sizes).T.copy(), np.vstack(shares).T.copy()

    def _differences(self, by_step: Floats) -> Iterator[Floats]:
        for lag in self.lags:
            change = by_step
            for order in range(1, self.orders + 1):
                if 2 * order * lag < len(by_step):
                    change = change[lag:] - change[:-lag]
                    yield change


def mean(values: Floats, axis: int) -> Floats:
    """The mean of the values that are there; NaN, and no warning, where none is."""
    known = values == values
    counts = known.sum(axis, np.min_scalar_type(known.shape[axis]))
    totals = np.where(known, values, 0).sum(axis, np.float64)
    return (totals / np.where(counts, counts, np.nan)).astype(np.float32)


def moments(values: Floats, axis: int) -> tuple[Floats, Floats]:
    """The mean and the variance of the values that are there."""
    centre = mean(values, axis)
    return centre, mean((values - np.expand_dims(centre, axis)) ** 2, axis)


def _by_step(gridded: Floats) -> Floats:
    """As steps x variables x objects, so that sums over time vectorise across objects."""
    return np.ascontiguousarray(gridded.transpose(1, 2, 0), np.float32)


def _quantiles(change: Floats) -> Floats:
    ordered = np.sort(np.hstack([*change]).T, axis=0)
    last = np.maximum(np.count_nonzero(ordered == ordered, axis=0) - 1, 0)
    return np.take_along_axis(ordered, np.rint(np.outer(_QUANTILES, last)).astype(int), axis=0)
