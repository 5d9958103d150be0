"""Correlation-preserving discretization (Mehta, Parthasarathy and Yang, 2005).

Cuts are found along the principal components, and carried back to the columns. The outline is the
paper's; the details are our reconstruction.
"""

from functools import cache
from typing import Literal, TypeAlias

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask, evenly_spaced
from allsorts.core.cuts import known_in_order
from allsorts.kernels.linalg import top_eigenpairs
from allsorts.tools.association import correlations, standardised
from allsorts.tools.itemsets import frequent_itemsets, merged_cuts

WayBack: TypeAlias = Literal["neighbours", "direct"]

_VARIANCE_KEPT = 0.95
_LEAST_LOADING = 0.5  # a column that follows no component this closely is cut by itself
_LEAST_SEEN = 0.1  # of a component's squared length, for a row with gaps to get a score
_SUPPORT = 0.1
_MOST_INTERVALS, _INTERVAL_ROWS = 20, 30
_MOST_PLACES = 256  # at which k-means may cut


def component_cuts(
    numbers: Floats,
    categories: list[Ints],
    n_bins: int,
    way_back: WayBack = "neighbours",
    n_neighbours: int = 4,
) -> list[Floats]:
    """The sorted cuts of each column of numbers. NaN, and -1 among the categories, are gaps."""
    scores, means, deviations = standardised(numbers)
    variances, vectors = top_eigenpairs(correlations(numbers), numbers.shape[1])
    kept = np.searchsorted(np.cumsum(variances), _VARIANCE_KEPT * variances.sum()) + 1
    loadings = np.abs(vectors * np.sqrt(variances))[:, :kept]
    itemsets = frequent_itemsets(categories, _SUPPORT)

    @cache
    def component(at: int) -> tuple[Floats, Floats]:
        seen = ~np.isnan(scores) @ vectors[:, at] ** 2
        along = np.nan_to_num(scores) @ vectors[:, at] / np.where(seen < _LEAST_SEEN, np.nan, seen)
        return along, _cuts_along(along, itemsets, n_bins)

    def carried_back(column: int) -> Floats:
        if loadings[column].max(initial=0) < _LEAST_LOADING:
            own = _cuts_along(scores[:, column], itemsets, n_bins)
            return means[column] + deviations[column] * own
        at = int(loadings[column].argmax())
        along, cuts = component(at)
        if way_back == "direct":
            return means[column] + deviations[column] * cuts * vectors[column, at]
        known = ~np.isnan(numbers[:, column])
        nearest = np.argsort(np.abs(along[known] - cuts[:, None]), kind="stable")[:, :n_neighbours]
        return numbers[known, column][nearest].mean(axis=1)

    return [np.unique(carried_back(column)) for column in range(numbers.shape[1])]


def _cuts_along(scores: Floats, itemsets: Mask, n_bins: int) -> Floats:
    known = ~np.isnan(scores)
    if itemsets.size and known.any():
        count = max(min(_MOST_INTERVALS, known.sum() // _INTERVAL_ROWS), n_bins)
        fine = np.unique(np.quantile(scores[known], np.arange(1, count) / count))
        if len(cuts := merged_cuts(scores[known], fine, itemsets[known], n_bins, _SUPPORT)):
            return cuts
    return k_means_cuts(known_in_order(scores), n_bins)


def k_means_cuts(ordered: Floats, n_bins: int) -> Floats:
    """Midpoints between the centres of the best k-means on a line, by dynamic programming."""
    ends = np.flatnonzero(np.diff(ordered)) + 1
    if not len(ends):
        return np.empty(0)
    ends = ends[evenly_spaced(len(ends), _MOST_PLACES)]
    ends = np.concatenate([[0], ends, [len(ordered)]])
    span = ordered[-1] - ordered[0]
    sums = np.append(0, np.cumsum((ordered - ordered[0]) / span))[ends]
    sizes = ends - ends[:, None]
    gains = np.where(sizes > 0, (sums - sums[:, None]) ** 2 / np.maximum(sizes, 1), -np.inf)
    best, starts, chosen = gains[0], [], [len(ends) - 1]
    for _ in range(min(n_bins, len(ends) - 1) - 1):
        totals = best[:, None] + gains
        best = totals.max(axis=0)
        starts.append(totals.argmax(axis=0))
    for start in reversed(starts):
        chosen.insert(0, start[chosen[0]])
    centres = np.diff(sums[[0, *chosen]]) / np.diff(ends[[0, *chosen]])
    return ordered[0] + span * (centres[:-1] + centres[1:]) / 2


def without_small_bins(cuts: Floats, ordered: Floats) -> Floats:
    """The cuts, once each bin under 1% of the values, or 2, has joined its smaller neighbour."""
    while len(cuts):
        sizes = np.diff(np.searchsorted(ordered, cuts, "right"), prepend=0, append=len(ordered))
        at = int(sizes.argmin())
        if sizes[at] >= max(2, len(ordered) / 100):
            break
        around = np.pad(sizes, 1, constant_values=len(ordered) + 1)
        cuts = np.delete(cuts, at - 1 if around[at] <= around[at + 2] else at)
    return cuts
