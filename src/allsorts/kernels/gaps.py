"""Integrate the missing coordinates out of a normal density, exactly."""

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.kernels.jit import summing_kernel


def rows_by_pattern(gaps: Mask) -> Ints:
    """The rows that have gaps, ordered so that equal patterns of gaps are together."""
    rows = np.flatnonzero(gaps.any(axis=1))
    return rows[np.lexsort(np.packbits(gaps[rows], axis=1).T)] if len(rows) else rows


@summing_kernel
def gap_corrections(gaps: Mask, precision: Floats, pulls: Floats, centre_pulls: Floats) -> Floats:
    """What turns log densities of zero-filled rows into those of the rows' known coordinates.

    With precision P, ``pulls`` is ``x P`` and ``centre_pulls`` is ``μ P``. For the gaps m and
    ``g = ((x - μ) P)[m]``, the correction is ``(gᵀ P[m, m]⁻¹ g - log det P[m, m]) / 2``. One
    Cholesky factor serves consecutive rows with the same gaps.
    """
    width, n_centres = len(precision), len(centre_pulls)
    missing, n_missing = np.full(width, -1), 0
    factor, solved = np.empty((width, width)), np.empty((n_centres + 1, width))
    out, log_root = np.empty((len(gaps), n_centres)), 0.0
    for row in range(len(gaps)):
        count, is_new = 0, False
        for column in range(width):
            if gaps[row, column]:
                is_new |= missing[count] != column
                missing[count] = column
                count += 1
        if is_new or count != n_missing:
            is_new, n_missing, log_root = True, count, 0.0
            for i in range(count):
                for j in range(i + 1):
                    left = precision[missing[i], missing[j]]
                    for at in range(j):
                        left -= factor[i, at] * factor[j, at]
                    factor[i, j] = np.sqrt(left) if i == j else left / factor[j, j]
                log_root += np.log(factor[i, i])

        for vector in range(0 if is_new else n_centres, n_centres + 1):
            for i in range(count):
                column = missing[i]
                left = pulls[row, column] if vector == n_centres else centre_pulls[vector, column]
                for at in range(i):
                    left -= factor[i, at] * solved[vector, at]
                solved[vector, i] = left / factor[i, i]
        for centre in range(n_centres):
            squares = 0.0
            for i in range(count):
                difference = solved[n_centres, i] - solved[centre, i]
                squares += difference * difference
            out[row, centre] = squares / 2 - log_root
    return out
