"""FasterPAM: k-medoids by eager swaps (Schubert and Rousseeuw, 2021).

The matrix has a row for each candidate medoid and a column for each object to be served. It may
have more rows than columns, as in OneBatchPAM (de Mathelin et al., 2025); the first rows are then
the served objects themselves.
"""

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import blocks
from allsorts.kernels.jit import summing_kernel

_MOST_PASSES = 100
_LEAST_GAIN = 1e-6  # of the loss; smaller gains may be float32 rounding, and could cycle
_MOST_MASKED_SUMS = 24  # past this many medoids one scattered pass is faster than a pass for each


def seed_medoids(matrix: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Distinct starting medoids, each drawn in proportion to its distance from the earlier ones."""
    served = matrix.shape[1]
    medoids = [int(rng.integers(served))]
    nearest = np.full(served, np.inf)
    while len(medoids) < count:
        nearest = np.clip(matrix[medoids[-1]], 0, nearest)  # rounding can leave a 0 just below
        nearest[medoids] = 0
        if nearest.any():
            medoids.append(int(rng.choice(served, p=nearest / nearest.sum())))
        else:
            medoids.append(int(rng.choice(np.setdiff1d(np.arange(served), medoids))))
    return np.array(medoids)


def swap_medoids(matrix: Floats, start: Ints) -> tuple[Ints, float]:
    """Swap until no exchange of a medoid for a candidate helps; return the medoids and the loss."""
    if len(start) == 1:
        totals = matrix.sum(axis=1, dtype=np.float64)
        return totals.argmin(keepdims=True), float(totals.min())
    medoids = start.astype(np.int64)
    owners = np.empty((2, matrix.shape[1]), np.int32)  # the nearest medoid, and the second
    costs = np.empty((2, matrix.shape[1]), matrix.dtype)
    unchanged = 0
    for candidates in blocks(len(matrix), matrix.shape[1] / 4) * _MOST_PASSES:
        unchanged = _swap(
            matrix, medoids, owners, costs, candidates.start, candidates.stop, unchanged
        )
        if unchanged >= len(matrix):
            break
    return medoids, float(costs[0].sum(dtype=np.float64))


@summing_kernel
def _find_two_nearest(matrix: Floats, medoids: Ints, at: int, owners: Ints, costs: Floats) -> None:
    costs[0, at] = costs[1, at] = np.inf
    for slot in range(len(medoids)):
        _offer(matrix[medoids[slot], at], slot, at, owners, costs)


@summing_kernel
def _offer(cost: float, slot: int, at: int, owners: Ints, costs: Floats) -> None:
    if cost < costs[0, at]:
        owners[1, at], costs[1, at] = owners[0, at], costs[0, at]
        owners[0, at], costs[0, at] = slot, cost
    elif cost < costs[1, at]:
        owners[1, at], costs[1, at] = slot, cost


@summing_kernel
def _swap(
    matrix: Floats,
    medoids: Ints,
    owners: Ints,
    costs: Floats,
    start: int,
    stop: int,
    unchanged: int,
) -> int:
    """Try each candidate in turn; return how many have been tried since the last swap."""
    served, zero = matrix.shape[1], np.float32(0)
    for at in range(served):
        _find_two_nearest(matrix, medoids, at, owners, costs)
    owner, nearest, second = owners[0], costs[0], costs[1]
    orphaned = np.empty(served, np.float32)  # what an object loses if its medoid is the one to go
    losses = np.empty(len(medoids), np.float32)
    least_gain = _LEAST_GAIN * nearest.sum()

    for candidate in range(start, stop):
        if unchanged >= len(matrix):
            break
        unchanged += 1
        row, gain = matrix[candidate], zero
        for at in range(served):
            kept = row[at] if row[at] < nearest[at] else nearest[at]
            gain += np.float32(nearest[at] - kept)
            orphaned[at] = (row[at] if row[at] < second[at] else second[at]) - kept

        if len(medoids) <= _MOST_MASKED_SUMS:
            for slot in range(len(medoids)):
                loss, wanted = zero, np.int32(slot)
                for at in range(served):
                    loss += orphaned[at] * np.float32(owner[at] == wanted)
                losses[slot] = loss
        else:
            losses[:] = 0
            for at in range(served):
                losses[np.uint32(owner[at])] += orphaned[at]

        leaving = 0
        for slot in range(len(medoids)):
            leaving = slot if losses[slot] < losses[leaving] else leaving
        if gain - losses[leaving] > least_gain:
            medoids[leaving], unchanged = candidate, 0
            for at in range(served):
                if owners[0, at] == leaving or owners[1, at] == leaving:
                    _find_two_nearest(matrix, medoids, at, owners, costs)
                else:
                    _offer(row[at], leaving, at, owners, costs)
    return unchanged
