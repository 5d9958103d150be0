import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score

from allsorts.algorithms.centres import find_centres
from allsorts.core.runner import running
from allsorts.kernels.lloyd import lloyd, settled


def unequal_groups(size, count, width, gaps=0):
    rng, shares = np.random.default_rng(0), np.geomspace(1, 10, count)
    truth = rng.choice(count, size, p=shares / shares.sum())
    rows = 1.5 * rng.normal(size=(count, width))[truth] + rng.normal(size=(size, width))
    return np.where(rng.random(rows.shape) < gaps, np.nan, rows).astype(np.float32), truth


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_one_start_finds_many_groups_that_ten_plain_starts_miss(gaps):
    rows, truth = unequal_groups(2000, 30, 40, gaps)
    found = settled(rows, find_centres(rows, 30, np.random.default_rng(0), n_init=1))
    assert adjusted_rand_score(truth, found.labels) > 0.99
    assert found.inertia < lloyd(rows, 30, np.random.default_rng(0)).inertia


def test_threads_do_not_change_the_centres():
    rows = unequal_groups(9000, 40, 200)[0]  # more than one block of work
    found = []
    for n_jobs in (1, 3):
        with running(n_jobs):
            found.append(find_centres(rows, 40, np.random.default_rng(0), n_init=2))
    assert_array_equal(*found)


def test_each_distinct_row_may_be_a_cluster():
    rows = np.repeat(np.float32([[0], [1], [2], [50]]), [40, 1, 1, 3], axis=0)
    assert sorted(find_centres(rows, 4, np.random.default_rng(0))[:, 0]) == [0, 1, 2, 50]
