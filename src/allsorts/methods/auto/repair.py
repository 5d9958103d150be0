"""Mend a partition that cuts one group in two while it leaves two others as one.

Every member starts from the bulk of the data, so all of them can miss a small group. Once the
groups are clearly apart there is no doubt which partition is right, and no vote is needed.
"""

import numpy as np

from allsorts.algorithms.latent_classes import Estimate, Observations, refine
from allsorts.core.arrays import Floats, Ints
from allsorts.kernels.lloyd import lloyd
from allsorts.methods.base import one_hot

CLEAR = 5.0  # deviations between two centres: under 1% of their members are on the wrong side
_LEAST_MEMBERS = 5
_STEPS = 5
_FEW_COLUMNS = 10


def separations(data: Observations, estimate: Estimate) -> Floats:
    """For each pair of clusters, how many of their deviations lie between the centres.

    Only the numbers count, and no tighter than their grain: any split on a level or on a repeated
    value would look perfectly clear. So would one on a stock phrase, so a side part does not count.
    With many columns some slanted direction separates anything, so the measure is then taken along
    the line between the centres, less what the members' own noise adds to its length.
    """
    labels, centres, precision = estimate.labels, estimate.classes.means, estimate.classes.precision
    precision = precision if centres.shape[1] <= _FEW_COLUMNS else None
    axes = np.where(data.layout.is_side, 0, centres if precision is None else centres @ precision)
    members = one_hot(labels, len(centres)).astype(np.float64)
    sizes = members.sum(axis=0)
    residuals = np.where(data.gaps | data.layout.is_side, 0, data.numbers - centres[labels])
    along = residuals @ axes.T
    along -= along[np.arange(len(labels)), labels, None]  # towards each other centre
    squares, directions = members.T @ along**2, axes[:, None] - axes
    pooled = (squares + squares.T) / np.maximum(sizes + sizes[:, None], 1)
    variances = np.maximum(squares / np.maximum(sizes, 1)[:, None], pooled)
    deviations = np.sqrt(variances + directions**2 @ data.layout.grains + 1e-30)
    lengths = np.vecdot(directions, centres[:, None] - centres)
    if precision is None:
        noise = members.T @ np.vecdot(residuals, residuals) / np.maximum(sizes * (sizes - 1), 1)
        lengths -= noise + noise[:, None]
    apart = 2 * lengths / (deviations + deviations.T)
    apart[sizes < _LEAST_MEMBERS] = apart[:, sizes < _LEAST_MEMBERS] = 0
    np.fill_diagonal(apart, np.inf)
    return apart


def is_clear(data: Observations, estimate: Estimate) -> bool:
    """Whether every pair of clusters is clearly apart."""
    return bool(separations(data, estimate).min() >= CLEAR)


def repaired(
    data: Observations,
    estimate: Estimate,
    rng: np.random.Generator,
    flattened: Floats | None = None,
) -> Estimate:
    """A likelier estimate with clearer gaps, if there is one.

    It is sought in the rows from `by_flatness`, and then by merging the two closest clusters and
    splitting another, for as long as that finds a clear gap.
    """
    count = estimate.memberships.shape[1]
    if data.layout.is_side.all() or is_clear(data, estimate):
        return estimate
    if flattened is not None and flattened.size:
        trial = refine(data, one_hot(lloyd(flattened, count, rng, 2).labels, count), 2 * _STEPS)
        if trial.log_likelihood > estimate.log_likelihood and is_clear(data, trial):
            return trial
    for _ in range(count):
        apart = separations(data, estimate)
        kept, freed = np.unravel_index(apart.argmin(), apart.shape)
        if apart[kept, freed] >= CLEAR:
            break
        merged = np.where(estimate.labels == freed, kept, estimate.labels)
        leavers = _clearest_split(data, merged, rng)
        if leavers is None:
            break
        merged[leavers] = freed
        trial = refine(data, one_hot(merged, count), _STEPS)
        is_apart = separations(data, trial)[freed].min() >= CLEAR
        if not (is_apart and trial.log_likelihood > estimate.log_likelihood):
            break
        estimate = trial
    return estimate


def _clearest_split(data: Observations, labels: Ints, rng: np.random.Generator) -> Ints | None:
    """The objects that would leave their cluster across the widest gap, if it is clear."""
    best, widest = None, CLEAR
    for cluster in np.flatnonzero(np.bincount(labels) >= 2 * _LEAST_MEMBERS):
        rows = np.flatnonzero(labels == cluster)
        own = data.numbers[rows]
        centre = own.sum(axis=0) / np.maximum(data.known[rows].sum(axis=0), 1)
        own = np.where(data.gaps[rows], 0, own - centre)
        halves = lloyd(own, 2, rng, 1).centres
        remote = np.argsort(-np.vecdot(own, own))[:_LEAST_MEMBERS]
        for direction in (halves[0] - halves[1], own[remote[-1]], own[remote[0]]):
            gap, side = _best_cut(own, direction, data.layout.grains)
            if gap > widest:
                best, widest = rows[side], gap
    return best


def _best_cut(rows: Floats, direction: Floats, grains: Floats) -> tuple[float, Ints]:
    """The cut across a direction with the most deviations between its sides, and the upper side."""
    along = rows @ direction
    order = np.argsort(along)
    sums, squares = np.cumsum(along[order]), np.cumsum(along[order] ** 2)
    lower = np.arange(_LEAST_MEMBERS, len(rows) - _LEAST_MEMBERS + 1)
    sizes = np.array([lower, len(rows) - lower])
    means = np.array([sums[lower - 1], sums[-1] - sums[lower - 1]]) / sizes
    variances = np.array([squares[lower - 1], squares[-1] - squares[lower - 1]]) / sizes - means**2
    # The tail of one cloud is narrow and far out, so neither side counts as tighter than both.
    pooled = (sizes * variances).sum(axis=0) / len(rows)
    deviations = np.sqrt(np.maximum(variances, pooled) + direction**2 @ grains + 1e-30)
    gaps = 2 * (means[1] - means[0]) / deviations.sum(axis=0)
    return float(gaps.max()), order[lower[gaps.argmax()] :]
