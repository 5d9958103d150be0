"""Integrate the missing coordinates out of a normal density, exactly."""

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.kernels.jit import lean_kernel, subroutine, summing_kernel

_CACHED_ROWS = 64


def rows_by_pattern(gaps: Mask) -> Ints:
    """The rows that have gaps, ordered so that equal patterns of gaps are together."""
    rows = np.flatnonzero(gaps.any(axis=1))
    return rows[np.lexsort(np.packbits(gaps[rows], axis=1).T)] if len(rows) else rows


def gap_corrections(gaps: Mask, precision: Floats, pulls: Floats, centre_pulls: Floats) -> Floats:
    """What turns log densities of zero-filled rows into those of the rows' known coordinates.

    With precision P, ``pulls`` is ``x P`` and ``centre_pulls`` is ``μ P``. For the gaps m and
    ``g = ((x - μ) P)[m]``, the correction is ``(gᵀ P[m, m]⁻¹ g - log det P[m, m]) / 2``. One
    Cholesky factor serves consecutive rows with the same gaps.
    """
    width, out = len(precision), np.empty((len(gaps), len(centre_pulls)))
    room = np.full(width, -1), np.empty((width + len(centre_pulls) + 1, width))
    _correct(gaps, np.concatenate([precision, centre_pulls, pulls]), *room, out)
    return out


@lean_kernel
def _correct(gaps: Mask, stacked: Floats, missing: Ints, matrix: Floats, out: Floats) -> None:
    """``stacked`` is P, ``μ P`` and ``x P``. The matrix takes what a row's gaps need of them."""
    width, n_centres = gaps.shape[1], out.shape[1]
    n_missing, log_root = 0, 0.0
    for row in range(len(gaps)):
        count, is_new = 0, False
        for column in range(width):
            if gaps[row, column]:
                is_new |= missing[count] != column
                missing[count] = column
                count += 1
        own, is_new, n_missing = count + n_centres, is_new or count != n_missing, count
        first = 0 if is_new else own
        for i in range(first, own + 1):
            source = missing[i] if i < count else width + i - count + row * (i == own)
            for j in range(count):
                matrix[i, j] = stacked[source, missing[j]]
        log_diagonal = _eliminate(matrix, count, first, own + 1)
        log_root = log_diagonal if is_new else log_root
        for centre in range(n_centres):
            squares = 0.0
            for j in range(count):
                difference = matrix[own, j] - matrix[count + centre, j]
                squares += difference * difference
            out[row, centre] = squares / 2 - log_root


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
    filled, lost, factor = np.empty(rows.shape), np.empty((width, size)), np.empty((size + 1, size))
    solved = factor[size]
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
        overlaps = np.dot(lost[:n_gaps].T, lost[:n_gaps])
        for i in range(size):
            for j in range(i + 1):
                factor[i, j] = -overlaps[i, j]
            factor[i, i] += 1 + ridges[i]
            solved[i] = plain[row, i]
        _eliminate(factor, size, 0, size + 1)
        for i in range(size - 1, -1, -1):
            solved[i] /= factor[i, i]
            for at in range(i):
                solved[at] -= factor[i, at] * solved[i]
            scores[row, i] = (1 + ridges[i]) * solved[i]


@subroutine
def _eliminate(matrix: Floats, size: int, first: int, stop: int) -> float:
    """Cholesky's steps on some rows, which give the log determinant of their part of the factor.

    The top left lower triangle becomes the factor L, and each row v below it becomes L⁻¹ v.
    """
    log_root = 0.0
    for i in range(first, stop):
        for j in range(i + 1 if i < size else size):
            left = matrix[i, j]
            for at in range(j):
                left -= matrix[i, at] * matrix[j, at]
            matrix[i, j] = np.sqrt(left) if i == j else left / matrix[j, j]
        log_root += np.log(matrix[i, i]) if i < size else 0.0
    return log_root
