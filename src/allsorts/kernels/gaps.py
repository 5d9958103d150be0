"""Integrate the missing coordinates out of a normal density, exactly."""

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.kernels.jit import summing_kernel

_CACHED_ROWS = 64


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
            is_new, n_missing = True, count
            for i in range(count):
                for j in range(i + 1):
                    factor[i, j] = precision[missing[i], missing[j]]
            log_root = _factorise(factor, count)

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


def scores_despite_gaps(rows: Floats, directions: Floats, ridges: Floats) -> Floats:
    """The rows along orthonormal directions, each gap being what the rest of its row predicts.

    The prediction is that of probabilistic PCA (Tipping and Bishop, 1999), in which ``ridges`` is
    the noise variance over each direction's. A row of gaps stays one.
    """
    directions = np.ascontiguousarray(directions, np.float64)
    scores = np.empty((len(rows), len(ridges)), np.float32)
    for start in range(0, len(rows), _CACHED_ROWS):
        own = np.ascontiguousarray(rows[start : start + _CACHED_ROWS], np.float32)
        _scores(own, directions, ridges, scores[start : start + _CACHED_ROWS])
    return scores


@summing_kernel
def _scores(rows: Floats, directions: Floats, ridges: Floats, scores: Floats) -> None:
    """With D = 1 + ridges and the directions W[m] at the gaps, s becomes D (D - W[m]ᵀ W[m])⁻¹ s."""
    width, size = directions.shape
    filled, lost, solved = np.empty(rows.shape), np.empty((width, size)), np.empty(size)
    for row in range(len(rows)):
        for column in range(width):
            value = rows[row, column]
            filled[row, column] = value if value == value else 0
    plain = np.dot(filled, directions)
    for row in range(len(rows)):
        n_gaps = 0
        for column in range(width):
            if rows[row, column] != rows[row, column]:
                for i in range(size):
                    lost[n_gaps, i] = directions[column, i]
                n_gaps += 1
        if n_gaps == 0 or n_gaps == width:
            for i in range(size):
                scores[row, i] = np.nan if n_gaps else plain[row, i]
            continue
        factor = -np.dot(lost[:n_gaps].T, lost[:n_gaps])
        for i in range(size):
            factor[i, i] += 1 + ridges[i]
        _factorise(factor, size)
        for i in range(size):
            left = plain[row, i]
            for at in range(i):
                left -= factor[i, at] * solved[at]
            solved[i] = left / factor[i, i]
        for i in range(size - 1, -1, -1):
            solved[i] /= factor[i, i]
            for at in range(i):
                solved[at] -= factor[i, at] * solved[i]
            scores[row, i] = (1 + ridges[i]) * solved[i]


@summing_kernel
def _factorise(matrix: Floats, size: int) -> float:
    """Replace the top left lower triangle by its Cholesky factor; give its log determinant."""
    log_root = 0.0
    for i in range(size):
        for j in range(i + 1):
            left = matrix[i, j]
            for at in range(j):
                left -= matrix[i, at] * matrix[j, at]
            matrix[i, j] = np.sqrt(left) if i == j else left / matrix[j, j]
        log_root += np.log(matrix[i, i])
    return log_root
