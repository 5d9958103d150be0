"""Scale each part's distances and combine them over the parts that a pair shares.

A plain table is one part, which needs no combining, and so no kernel compiled for that.
"""

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.kernels.jit import lean_kernel

_STRETCH = 512  # columns whose sums stay in the first-level cache


@lean_kernel
def look_up(distances: Floats, midpoint: np.float32, table: Floats, out: Floats) -> None:
    """Interpolate ``table``, whose entries are evenly spaced in ``d / (d + midpoint)``.

    That maps every distance into [0, 1] without a search. The table ends with one spare entry.
    """
    last = np.float32(len(table) - 2)
    for at in range(len(distances)):
        position = last * (distances[at] / (distances[at] + midpoint))
        cell = np.uint32(position if position < last else last)
        low = table[cell]
        out[at] = low + (position - np.float32(cell)) * (table[cell + np.uint32(1)] - low)


def weighted_mean(parts: Floats, weights: Floats, unknown: np.float32, out: Floats) -> None:
    """The fused distance of each column of ``parts``; ``unknown`` where it is all NaN."""
    if len(parts) == 1:
        out[:] = parts[0]
        out[np.isnan(out)] = unknown
    else:
        out[:] = 0
        _weighted_mean(parts, weights, unknown, np.zeros_like(out), out)


def uncertainties(parts: Floats, missing: Floats, disagreement: Floats) -> None:
    """For each column of ``parts``: the share that is NaN, and the deviation of the rest."""
    if len(parts) == 1:
        missing[:], disagreement[:] = np.isnan(parts[0]), 0
    else:
        _uncertainties(parts, np.empty((3, _STRETCH)), missing, disagreement)


@lean_kernel
def _weighted_mean(
    parts: Floats, weights: Floats, unknown: np.float32, shared: Floats, out: Floats
) -> None:
    zero = np.float32(0)
    for part in range(len(parts)):
        weight = weights[part]
        for at in range(len(out)):
            distance = parts[part, at]
            out[at] += weight * distance if distance == distance else zero
            shared[at] += weight if distance == distance else zero
    for at in range(len(out)):
        out[at] = out[at] / shared[at] if shared[at] > 0 else unknown


@lean_kernel
def _uncertainties(parts: Floats, sums: Floats, missing: Floats, disagreement: Floats) -> None:
    """A stretch of columns at a time, so that every inner loop vectorises."""
    counts, totals, squares = sums[0], sums[1], sums[2]
    for start in range(0, parts.shape[1], _STRETCH):
        first, size = np.uint64(start), np.uint64(min(_STRETCH, parts.shape[1] - start))
        for at in range(size):
            counts[at] = totals[at] = squares[at] = 0
        for part in range(len(parts)):
            for at in range(size):
                distance = np.float64(parts[part, first + at])
                known = distance if distance == distance else 0.0
                counts[at] += 1.0 if distance == distance else 0.0
                totals[at] += known
                squares[at] += known * known
        for at in range(size):
            missing[first + at] = 1 - counts[at] / len(parts)
            spread = counts[at] * squares[at] - totals[at] * totals[at]
            disagreement[first + at] = np.sqrt(spread) / counts[at] if spread > 0 else 0.0
