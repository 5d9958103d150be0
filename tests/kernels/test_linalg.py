import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from allsorts.kernels.linalg import leading_directions, top_eigenpairs, with_fixed_signs


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(40, 9), (9, 40), (650, 620)])
def test_directions_match_a_full_decomposition(shape, form):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=shape) * 0.8 ** np.arange(shape[1])
    directions, squares = leading_directions(form(matrix), 4)
    _, singular, right = np.linalg.svd(matrix, full_matrices=False)
    assert_allclose(squares, singular[:4] ** 2, rtol=1e-6)
    assert_allclose(np.abs(right[:4] @ directions), np.eye(4), atol=1e-4)


@pytest.mark.parametrize(("matrix", "rank"), [(np.ones((5, 3)), 1), (np.zeros((3, 5)), 0)])
def test_there_are_no_more_directions_than_the_rank(matrix, rank):
    directions, squares = leading_directions(matrix, 3)
    assert (directions.shape, len(squares)) == ((matrix.shape[1], rank), rank)


def test_only_positive_eigenvalues_are_kept_and_signs_are_fixed():
    values, vectors = top_eigenpairs(np.diag([1.0, -5, 3, 0]), 4)
    assert (values.tolist(), vectors.T.tolist()) == ([3, 1], [[0, 0, 1, 0], [1, 0, 0, 0]])
    assert with_fixed_signs(np.array([[1, 1], [-2, 2]])).tolist() == [[-1, 1], [2, 2]]
    assert top_eigenpairs(np.empty((0, 0)), 2)[0].size == 0
