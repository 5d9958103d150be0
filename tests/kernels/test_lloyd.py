import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from twins import with_gaps

from allsorts.kernels.lloyd import lloyd


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("count", [1, 4, 9])
def test_the_answer_is_a_fixed_point_of_lloyds_step(count, gaps):
    rng = np.random.default_rng(0)
    rows = with_gaps(make_blobs(300, 5, centers=4, random_state=0)[0], gaps, rng)
    labels, centres, inertia = lloyd(rows, count, rng)
    squares = np.nansum((rows[:, None] - centres) ** 2, axis=2)
    assert_array_equal(labels, squares.argmin(axis=1))
    assert inertia == pytest.approx(squares.min(axis=1).sum(), rel=1e-4)
    for label in range(count):
        means = np.ma.masked_invalid(rows[labels == label]).mean(axis=0).filled(0)
        assert_allclose(centres[label], means, atol=1e-4)


def test_it_is_as_good_as_scikit_learn():
    rows = make_blobs(500, 3, centers=8, random_state=1)[0]
    theirs = KMeans(8, n_init=10, random_state=0).fit(rows).inertia_
    assert lloyd(rows, 8, np.random.default_rng(0)).inertia < 1.005 * theirs


def test_no_cluster_is_empty_among_many_duplicates():
    rows = np.c_[[0.0] * 500 + [1, 2, 3], np.ones(503)]
    for seed in range(5):
        labels, _, inertia = lloyd(rows, 4, np.random.default_rng(seed), 1)
        assert (sorted(np.bincount(labels)), inertia) == ([1, 1, 1, 500], 0)


def test_constant_rows_and_a_column_that_nobody_has():
    labels, centres, inertia = lloyd(np.array([[2, np.nan]] * 4), 1, np.random.default_rng(0))
    assert (labels.tolist(), centres[0, 0], inertia) == ([0] * 4, 2, 0)
