import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import nan_euclidean_distances

import allsorts
from allsorts.algorithms.scores import adjusted_rand

ROWS = np.random.default_rng(0).normal(size=(20, 6))


@pytest.fixture
def apart(own):
    return lambda rows, **settings: own({"id": range(len(rows))}, v=rows, settings={"v": settings})


@pytest.mark.parametrize("offset", [0, 1e4, 1.7e9])
def test_raw_euclidean_distance_is_exact_at_any_offset(apart, offset):
    np.testing.assert_allclose(apart(ROWS + offset, standardise=False), cdist(ROWS, ROWS), 1e-5)


def test_by_default_no_columns_unit_matters(apart):
    np.testing.assert_allclose(apart(ROWS * 10.0 ** np.arange(6) + 5), apart(ROWS), 1e-4)


def test_gaps_are_made_up_from_the_shared_columns(apart):
    rows = np.where(np.random.default_rng(1).random(ROWS.shape) < 0.2, np.nan, ROWS)
    expected = nan_euclidean_distances(rows)
    np.testing.assert_allclose(apart(rows, standardise=False), expected, atol=1e-5)


def test_cosine_ignores_length_and_takes_zeros_as_absent(apart):
    lengths = np.r_[0, 10.0 ** np.arange(-9, 10)][:, None]
    distances = apart(ROWS * lengths, measure="cosine")
    assert np.isnan(distances[0]).all()
    np.testing.assert_allclose(distances[1:, 1:], cdist(ROWS, ROWS, "cosine")[1:, 1:], atol=1e-6)


@pytest.mark.parametrize("measure", ["euclidean", "cosine"])
def test_embeddings_that_lie_in_a_narrow_cone_are_clustered(measure):
    rng, truth = np.random.default_rng(0), np.arange(90) % 3
    rows = 9 * rng.normal(size=384) + rng.normal(size=(3, 384))[truth] + rng.normal(size=(90, 384))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    objects = allsorts.read({"id": range(90)}, v=rows, settings={"v": {"measure": measure}})
    assert adjusted_rand(truth, allsorts.cluster(objects, 3).labels) == 1


@pytest.mark.parametrize("kind", ["vector", "curve", "series", None])
def test_an_arrays_precision_and_layout_leave_no_trace(kind):
    rows = np.random.default_rng(0).normal(size=(60, 8)).astype(np.float32)
    rows[0, 0], rows[1, 1] = np.nan, np.inf

    def fused(array):
        data = allsorts.read({"id": range(60)}, x=array, kinds={"x": kind}) if kind else array
        return allsorts.distances(data).fused

    np.testing.assert_array_equal(fused(rows), fused(np.asfortranarray(rows, np.float64)))
    assert np.isinf(rows[1, 1])
