"""Means and shares inside and outside each cluster."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints, Mask, zero_filled
from allsorts.core.disclosure import LEAST_GROUP, blurred, blurred_weights


@dataclass(frozen=True)
class Grouping:
    """Objects in clusters, which sets each cluster against all the others."""

    places: Ints  # each object's cluster, as its place among the clusters; ``count`` for none
    count: int
    weights: Floats | None = None  # how many objects each stands for: in a sample, or by weight
    outlier: Mask | None = None
    hides_few: bool = False  # whether means and shares must give away no single object
    n_rows: Floats | None = None  # with case weights: how many of the rows read each stands for

    @property
    def unweighted(self) -> "Grouping":
        """The same without case weights, which counts the objects that a figure rests on."""
        return self if self.n_rows is None else replace(self, weights=self.n_rows, n_rows=None)

    @property
    def case_weights(self) -> Floats | None:
        """The weights, if they are more than a sample's."""
        return None if self.n_rows is None else self.weights

    @cached_property
    def usual(self) -> "Grouping":
        """The same without the outliers, of which one could move a mean anywhere."""
        if self.outlier is None or not self.outlier.any():
            return self
        has_others = np.append(self.totals(~self.outlier) > 0, False)
        places = np.where(self.outlier & has_others[self.places], self.count, self.places)
        return replace(self, places=places, outlier=None)

    def totals(self, values: Array | None = None) -> Floats:
        """The sum of the values in each cluster, or else its size."""
        if self.weights is not None:
            values = self.weights if values is None else values * self.weights
        return np.bincount(self.places, values, self.count + 1)[:-1].astype(float)

    def means(self, values: Array) -> tuple[Floats, Floats]:
        """The mean of the known values inside each cluster, and outside it."""
        known = ~np.isnan(values)
        if self.hides_few:  # from the outside too, or a difference would give them back
            has_enough = self.unweighted.totals(known).round() >= LEAST_GROUP
            known &= np.append(has_enough, False)[self.places]
        return _inside_and_outside(self.totals(np.where(known, values, 0)), self.totals(known))

    def centres(self, points: Floats) -> Floats:
        """Clusters by columns: the means of the known values, NaN where no member has one."""
        members = (self.places == np.arange(self.count)[:, None]).astype(np.float32)
        if self.weights is not None:
            members *= self.weights / self.weights.max()
        sizes = members @ ~np.isnan(points)
        return members @ zero_filled(points) / np.where(sizes > 0, sizes, np.nan)

    def spread_between(self, values: Floats) -> float:
        """The share of the variance that lies between the clusters, times the share known."""
        known = ~np.isnan(values)
        weights = np.ones(len(values)) if self.case_weights is None else self.case_weights
        if not known.any() or not (variance := _variance(values[known], weights[known])):
            return 0.0
        means = replace(self, hides_few=False).means(values)[0][self.places[known]]
        return _variance(means, weights[known]) / variance * float(weights @ known / weights.sum())

    def shares(self, codes: Ints, n_levels: int) -> tuple[Floats, Floats]:
        """Clusters by levels: the share of the known codes inside each cluster, and outside it."""
        counts = self.table(codes, n_levels)
        if not self.hides_few:
            return _inside_and_outside(counts, counts.sum(axis=1, keepdims=True))
        rows = self.unweighted.table(codes, n_levels)
        safe = blurred(rows)
        shown = safe if self.n_rows is None else blurred_weights(rows, counts)
        inside, outside = _inside_and_outside(shown, shown.sum(axis=1, keepdims=True))
        for shares, cells in (inside, safe), (outside, safe.sum(axis=0) - safe):
            shares[(cells > 0) & (cells.round() < LEAST_GROUP)] = 0  # only a pool's even spread
        return inside, outside

    def table(self, codes: Ints, n_levels: int) -> Array:
        """Clusters by levels: how many have each code, however few."""
        cells = self.places * (n_levels + 1) + codes + 1
        counts = np.bincount(cells, self.weights, (self.count + 1) * (n_levels + 1))
        return counts.reshape(self.count + 1, -1)[:-1, 1:]


def _variance(values: Floats, weights: Floats) -> float:
    centred = values - values[0]  # so that equal values have none at all
    return float(np.average((centred - np.average(centred, weights=weights)) ** 2, weights=weights))


def _inside_and_outside(sums: Array, sizes: Array) -> tuple[Floats, Floats]:
    rest = sizes.sum() - sizes
    inside = sums / np.where(sizes > 0, sizes, np.nan)
    return inside, (sums.sum(axis=0) - sums) / np.where(rest > 0, rest, np.nan)
