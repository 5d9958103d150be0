import numpy as np
import pytest
from numpy.testing import assert_array_equal

from allsorts.kernels.nearest import nearest


@pytest.mark.parametrize("levels", [1, 4, 1000])
@pytest.mark.parametrize("count", [0, 1, 5, 20, 40, 99])
def test_it_matches_a_stable_sort(count, levels):
    distances = np.random.default_rng(0).integers(levels, size=(12, 50)).astype(np.float32)
    columns, values = nearest(distances, count)
    assert_array_equal(columns, distances.argsort(axis=1, kind="stable")[:, :count])
    assert_array_equal(values, np.sort(distances, axis=1)[:, :count])


@pytest.mark.parametrize("n_gaps", [1, 40])
def test_a_gap_is_never_near(n_gaps):
    columns, values = nearest(np.array([[-np.nan, 2, 1] + [np.nan] * n_gaps]), 99)
    assert columns[0, :2].tolist() == [2, 1]
    assert values.tolist() == [[1, 2] + [np.inf] * (1 + n_gaps)]


def test_empty_input():
    assert nearest(np.empty((0, 4)), 2)[0].shape == (0, 2)
    assert nearest(np.empty((3, 0)), 2)[0].shape == (3, 0)


@pytest.mark.parametrize("levels", [2, 30, 10**6])
@pytest.mark.parametrize(("n_columns", "count"), [(129, 3), (1000, 17), (1000, 90), (700, 650)])
def test_long_rows_with_gaps_match_a_stable_sort(n_columns, count, levels):
    rng = np.random.default_rng(0)
    distances = rng.integers(levels, size=(8, n_columns)).astype(np.float32)
    distances[rng.random(distances.shape) < np.linspace(0, 1, 8)[:, None]] = np.nan
    distances[1].sort()
    far = np.nan_to_num(distances, nan=np.inf)
    columns, values = nearest(distances, count)
    assert_array_equal(columns, far.argsort(axis=1, kind="stable")[:, :count])
    assert_array_equal(values, np.sort(far, axis=1)[:, :count])
