"""Distances between rows of numbers, by matrix products.

The products are taken in float64 and rounded to float32 afterwards. BLAS sums in an order that
depends on the shape of the batch, and the rounding removes the trace of that.
"""

import numpy as np

from allsorts.core.arrays import Floats

_CANCELLATION = 1e-13  # a squared distance below this share of the squared norms is rounding error


def squared_distances(rows: Floats, others: Floats) -> Floats:
    """Squared Euclidean distances, in float64.

    With gaps, the sum over the columns that a pair shares is scaled up to all the columns. A pair
    that shares none gets NaN.
    """
    rows, others = rows.astype(np.float64), others.astype(np.float64)
    row_gaps, other_gaps = np.isnan(rows), np.isnan(others)
    if _all_or_nothing(row_gaps) and _all_or_nothing(other_gaps):
        norms = np.einsum("ij,ij->i", rows, rows)[:, None] + np.einsum("ij,ij->i", others, others)
        return _expanded(norms, rows, others)
    rows[row_gaps], others[other_gaps] = 0, 0
    seen, other_seen = 1.0 - row_gaps, 1.0 - other_gaps
    squares = _expanded(rows**2 @ other_seen.T + seen @ others.T**2, rows, others)
    with np.errstate(invalid="ignore", divide="ignore"):
        return squares * (rows.shape[1] / (seen @ other_seen.T))


def euclidean(rows: Floats, others: Floats) -> Floats:
    """Euclidean distances in float32, with gaps as in `squared_distances`."""
    return np.sqrt(squared_distances(rows, others)).astype(np.float32)


def cosine(rows: Floats, others: Floats) -> Floats:
    """One minus the cosine, for rows of unit length."""
    return (squared_distances(rows, others) / 2).astype(np.float32)


def unit_rows(rows: Floats) -> Floats:
    """The rows at unit length. Gaps stay gaps, and a row of zeros stays as it is."""
    norms = np.sqrt(np.nansum(np.square(rows), axis=1, keepdims=True))
    return rows / np.where(norms > 0, norms, 1)


def project(rows: Floats, matrix: Floats) -> Floats:
    """``rows @ matrix`` in float32, the same for a row in any batch."""
    return (rows.astype(np.float64, copy=False) @ matrix.astype(np.float64)).astype(np.float32)


def _all_or_nothing(gaps: np.ndarray) -> bool:
    return bool((gaps == gaps[:, :1]).all())


def _expanded(norms: Floats, rows: Floats, others: Floats) -> Floats:
    squares = (-2 * rows) @ others.T
    squares += norms
    norms *= _CANCELLATION
    squares[squares <= norms] = 0
    return squares
