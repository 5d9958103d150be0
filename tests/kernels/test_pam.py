import numpy as np
import pytest
from scipy.spatial.distance import cdist

from allsorts.kernels.pam import seed_medoids, swap_medoids


def loss_of(matrix, medoids):
    return matrix[medoids].min(axis=0).sum(dtype=float)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("served", "count"), [(60, 1), (60, 2), (60, 7), (60, 30), (25, 4)])
def test_no_single_swap_improves_the_answer(served, count, dtype):
    rng = np.random.default_rng(count)
    points = rng.normal(size=(60, 3))
    matrix = cdist(points, points[:served]).astype(dtype)
    medoids, loss = swap_medoids(matrix, seed_medoids(matrix, count, rng))
    assert len(set(medoids)) == count
    assert loss == pytest.approx(loss_of(matrix, medoids))
    for slot, candidate in np.ndindex(count, len(matrix)):
        assert loss_of(matrix, [*np.delete(medoids, slot), candidate]) > loss * (1 - 1e-5)


def test_it_leaves_a_bad_start_and_does_not_change_it():
    points, start = np.c_[[0, 1, 2, 50, 51, 52, 90, 91, 92]], np.arange(3)
    medoids, loss = swap_medoids(cdist(points, points), start)
    assert (sorted(medoids), loss, start.tolist()) == ([1, 4, 7], 6, [0, 1, 2])


@pytest.mark.parametrize("count", [1, 3, 5])
def test_identical_objects_still_give_distinct_medoids(count):
    matrix = np.zeros((5, 5), np.float32)
    medoids, loss = swap_medoids(matrix, seed_medoids(matrix, count, np.random.default_rng(0)))
    assert (len(set(medoids)), loss) == (count, 0)


def test_starts_avoid_duplicates_while_distinct_objects_remain():
    points = np.c_[[0] * 40 + [1, 2]]
    for seed in range(10):
        start = seed_medoids(cdist(points, points), 3, np.random.default_rng(seed))
        assert sorted(points[start, 0]) == [0, 1, 2]
