"""The distances that `KMedoids` can use besides the fused one."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy.spatial.distance import cdist

from allsorts.core.arrays import Floats, Ints, evenly_spaced
from allsorts.core.errors import InputError, unknown
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.pairwise import empty_matrices, fill_pairs

Metric: TypeAlias = str | Callable[[Floats, Floats], float]

# SciPy's name for each. Its metrics that learn from the batch are left out.
_VECTOR_METRICS = {"manhattan": "cityblock", "l1": "cityblock", "l2": "euclidean"} | {
    name: name
    for name in (
        *("euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine", "correlation"),
        *("canberra", "braycurtis", "hamming", "jaccard", "jensenshannon"),
    )
}
_ROUNDING = 1e-3  # of the largest distance: sums of squares in float32 can be out by about this


def check_metric(metric: Any) -> None:
    """Refuse a metric that is not known."""
    names = ["fused", "precomputed", "gower", *_VECTOR_METRICS]
    if not callable(metric) and metric not in names:
        raise unknown("metric", metric, names)


def vector_distances(metric: Metric, rows: Floats, others: Floats | None = None) -> Floats:
    """The distances from rows of numbers to others, or to each other."""
    targets = rows if others is None else others
    known = _VECTOR_METRICS[metric] if isinstance(metric, str) else metric
    [matrix] = empty_matrices(1, len(rows), len(targets))
    fill_pairs(
        [matrix],
        lambda some, columns: [cdist(rows[some], targets[columns], known)],
        2 + rows.shape[1],
        symmetric=others is None,
    )
    return matrix


def check_distances(matrix: Floats, rows: Ints | None = None, columns: Ints | None = None) -> None:
    """Refuse the first entry that is no distance. ``rows`` and ``columns`` say whose they are."""
    row_blocks = blocks(len(matrix), 8 * matrix.shape[1])  # small, to be read twice from the cache
    ends = np.array(run_each(lambda some: (matrix[some].min(), matrix[some].max()), row_blocks))
    least = -_ROUNDING * ends.max(initial=0, where=np.isfinite(ends))
    is_sound = (np.isfinite(ends) & (ends >= least)).all(axis=1)
    if is_sound.all():
        return
    some = row_blocks[is_sound.argmin()]
    row, column = np.argwhere(~(np.isfinite(matrix[some]) & (matrix[some] >= least)))[0]
    row += some.start
    value = matrix[row, column]
    pair = row if rows is None else rows[row], column if columns is None else columns[column]
    found = f"distance between objects {pair[0]} and {pair[1]} is"
    if np.isnan(value):
        raise InputError(
            f"The {found} NaN. Fill it in, leave out one of the two, or cluster the data "
            "itself with metric='fused', which allows for gaps."
        )
    lead = "Negative values in data: the" if value < 0 else "The"
    raise InputError(f"{lead} {found} {value:g}. Distances must be finite, and 0 or more.")


def check_square(matrix: Floats) -> None:
    """Refuse what is not a matrix of distances. Symmetry is tested on some rows, to be quick."""
    check_distances(matrix)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"With metric='precomputed' the matrix must be square; got shape {matrix.shape}. "
            "Give every pair's distance, or name another metric."
        )
    tested = evenly_spaced(len(matrix), 16)
    rows = matrix[tested]
    tolerance = _ROUNDING * rows.max()
    if (is_off := matrix.diagonal() > tolerance).any():
        at = is_off.argmax()
        raise InputError(
            f"The distance from object {at} to itself is {matrix[at, at]:g}, not 0. "
            "If these are similarities, turn them into distances."
        )
    if (is_off := np.abs(rows - matrix[:, tested].T) > tolerance).any():
        row, column = np.argwhere(is_off)[0]
        raise InputError(
            f"The distance between objects {tested[row]} and {column} is {rows[row, column]:g} one "
            f"way and {matrix[column, tested[row]]:g} the other. Make the matrix symmetric."
        )
