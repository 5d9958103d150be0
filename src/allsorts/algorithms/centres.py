"""k-means for any count: a few starts on a sample, and then moves that Lloyd's steps cannot make.

Among many groups, every start leaves some with two centres and others sharing one. So instead of
more starts, the cheapest pairs are merged and the widest clusters split (Ball and Hall, 1967).
"""

from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, sample_rows, zero_filled
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.euclidean import squared_distances
from allsorts.kernels.lloyd import Centroids, lloyd, settled

_TRIED, _TRIED_PER_CLUSTER = 3000, 40  # rows on which starts are compared
_MOST_STARTS = 10
_WORK_OF_STARTS = 20_000_000  # products in one step of them all
_MOST_ROUNDS = 8
_LEAST_GAIN = 0.002  # of the inertia, for a round to be worth its steps


class _Halves(NamedTuple):
    gain: float  # in inertia
    centres: Floats


def find_centres(
    rows: Floats, count: int, rng: np.random.Generator, n_init: int | None = None
) -> Floats:
    """The centres of ``count`` clusters. By default there are up to ten starts, as work allows."""
    tried = rows[sample_rows(len(rows), max(_TRIED, _TRIED_PER_CLUSTER * count), rng)]
    n_init = n_init or int(np.clip(_WORK_OF_STARTS // max(tried.size * count, 1), 1, _MOST_STARTS))
    found = _improved(tried, lloyd(tried, count, rng, n_init))
    if len(tried) < len(rows):
        found = _improved(rows, settled(rows, found.centres))
    return found.centres


def _improved(rows: Floats, found: Centroids) -> Centroids:
    for _ in range(_MOST_ROUNDS if len(found.centres) > 2 else 0):
        centres, gain = _moved(rows, found)
        if gain <= _LEAST_GAIN * found.inertia:
            break
        trial = settled(rows, centres)
        if trial.inertia >= found.inertia:  # with gaps, the gain is only an estimate
            break
        found = trial
    return found


def _moved(rows: Floats, found: Centroids) -> tuple[Floats, float]:
    """The centres after each merge that costs less than some split gains, and the net gain."""
    centres, halves = found.centres.copy(), _halves_of_each(rows, found)
    sizes = np.bincount(found.labels, minlength=len(centres)).clip(1)
    costs = squared_distances(centres, centres) / np.add.outer(1 / sizes, 1 / sizes)
    np.fill_diagonal(costs, np.inf)
    is_moved, gain = np.zeros(len(centres), bool), 0.0
    for split in np.argsort([-each.gain for each in halves], kind="stable"):
        if is_moved[split]:
            continue
        costs[split] = costs[:, split] = np.inf
        pair = list(np.unravel_index(costs.argmin(), costs.shape))
        if costs[*pair] >= halves[split].gain:
            break
        gain += halves[split].gain - costs[*pair]
        centres[pair[0]] = np.average(centres[pair], axis=0, weights=sizes[pair])
        centres[[split, pair[1]]] = halves[split].centres
        is_moved[pair], costs[pair], costs[:, pair] = True, np.inf, np.inf
    return centres, gain


def _halves_of_each(rows: Floats, found: Centroids) -> list[_Halves]:
    count = len(found.centres)

    def halve(block: slice) -> list[_Halves]:
        return [_halves(rows[found.labels == at], found.centres[at]) for at in range(count)[block]]

    return [each for some in run_each(halve, blocks(count, 4 * rows.size / count)) for each in some]


def _halves(members: Floats, centre: Floats) -> _Halves:
    """The best cut across the direction in which the members stray most."""
    own, size = zero_filled(members - centre), len(members)
    if size < 2:
        return _Halves(0, np.array([centre, centre]))
    along = own @ own[np.vecdot(own, own).argmax()]
    for _ in range(2):  # steps towards the principal axis
        along = own @ (along / (np.abs(along).max() or 1) @ own)
    order, lower = np.argsort(along, kind="stable"), np.arange(1, size)
    sums = np.cumsum(along[order] - along.mean(), dtype=np.float64)[:-1]
    cut = int(np.argmax(sums**2 / (lower * (size - lower)))) + 1
    means = np.array([own[side].mean(axis=0) for side in np.split(order, [cut])])
    apart = float(np.square(means[0] - means[1]).sum())
    return _Halves(apart * cut * (size - cut) / size, centre + means)
