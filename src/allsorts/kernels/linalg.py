"""The leading directions of a matrix, for PCA and LSA."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from allsorts.core.arrays import Floats

_LEAST_ITERATED, _MOST_EXACT = 200, 600  # iterating pays from here, for few and many directions
_SPARE_DIRECTIONS = 16
_FLAT_DIRECTIONS = 10  # fourth moments are too noisy for more
_LEAST_VARIANCE = 1e-10  # of the leading direction's; less is rounding error


def leading_directions(matrix: Any, count: int, n_steps: int = 5) -> tuple[Floats, Floats]:
    """Up to ``count`` right singular vectors (as columns) and their squared singular values.

    The matrix is dense or sparse, and is not centred here. A large one is first cut down to its
    leading row space by ``n_steps`` of subspace iteration (Halko, Martinsson and Tropp, 2011).
    """
    matrix = matrix.astype(np.float64, copy=False)
    if min(matrix.shape) > max(min(_MOST_EXACT, _LEAST_ITERATED + 6 * count), count):
        matrix = _leading_rows(matrix, count + _SPARE_DIRECTIONS, n_steps)
    is_wide = matrix.shape[0] < matrix.shape[1]
    gram = matrix @ matrix.T if is_wide else matrix.T @ matrix
    squares, vectors = top_eigenpairs(gram.toarray() if sparse.issparse(gram) else gram, count)
    return (matrix.T @ (vectors / np.sqrt(squares)) if is_wide else vectors), squares


def _leading_rows(matrix: Any, count: int, n_steps: int) -> Floats:
    """The matrix in a basis of its leading columns. Only the shorter side is ever factorised."""
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], count))
    if matrix.shape[0] < 2 * matrix.shape[1]:
        for _ in range(n_steps):
            basis = matrix.T @ linalg.lu(matrix @ basis, permute_l=True)[0]
        return (matrix.T @ linalg.qr(matrix @ basis, mode="economic")[0]).T
    for _ in range(n_steps):
        basis = linalg.qr(matrix.T @ (matrix @ basis), mode="economic")[0]
    products = matrix.T @ (matrix @ basis)
    squares, turns = top_eigenpairs(basis.T @ products, count)
    return (products @ (turns / np.sqrt(squares))).T


def by_flatness(numbers: Floats) -> Floats:
    """The rows, stretched where they are flatter than a normal curve (after Cardoso, 1989).

    Long groups that lie side by side make such a direction, though the data is narrow in it.
    """
    axes, squares = leading_directions(numbers, _FLAT_DIRECTIONS)
    scores = numbers @ (axes * np.sqrt(len(numbers) / squares))
    scores = scores @ np.linalg.eigh((scores.T * np.vecdot(scores, scores)) @ scores)[1]
    return scores * (np.maximum(3 - (scores**4).mean(axis=0), 0) ** 2 + 0.1)


def top_eigenpairs(symmetric: Floats, count: int) -> tuple[Floats, Floats]:
    """Up to ``count`` positive eigenvalues, largest first, and their vectors as columns."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = np.flatnonzero(values > _LEAST_VARIANCE * values.max(initial=0))[::-1][:count]
    return values[kept], with_fixed_signs(vectors[:, kept])


def with_fixed_signs(vectors: Floats) -> Floats:
    """The columns, each flipped so that its largest entry is positive."""
    if not vectors.size:
        return vectors
    largest = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=0)[None], axis=0)
    return vectors * np.where(largest < 0, -1, 1)
