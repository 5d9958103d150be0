import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import allsorts
from allsorts import InputError, KMedoids

POINTS = np.c_[[50.0, 51, 53, 0, 1, 2, 3, 4]]
MATRIX = cdist(POINTS, POINTS)


def peak_bytes(run):
    run()  # compiling is not what is measured
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("form", [np.float32, np.asfortranarray, np.int64, pd.DataFrame])
def test_a_given_matrix(form):
    fitted = KMedoids(n_clusters=2, metric="precomputed").fit(form(MATRIX))
    assert fitted.labels_.tolist() == [1, 1, 1, 0, 0, 0, 0, 0]
    assert (fitted.medoid_indices_.tolist(), fitted.inertia_) == ([5, 1], 9)
    assert fitted.predict(form(cdist([[40], [7]], POINTS))).tolist() == [1, 0]


@pytest.mark.parametrize(
    "metric", ["euclidean", "manhattan", "cosine", lambda a, b: max(abs(a - b))]
)
def test_it_finds_the_best_medoids_of_a_small_set(metric):
    rows = np.random.default_rng(0).normal(size=(16, 3))
    matrix = cdist(rows, rows, "cityblock" if metric == "manhattan" else metric)
    best = min(matrix[list(some)].min(axis=0).sum() for some in combinations(range(16), 3))
    fitted = KMedoids(3, metric=metric).fit(rows)
    assert fitted.inertia_ == pytest.approx(best, rel=1e-5)
    assert_array_equal(fitted.cluster_centers_, rows[fitted.medoid_indices_])
    assert_array_equal(fitted.predict(rows), fitted.labels_)


@pytest.mark.parametrize("metric", ["gower", "fused"])
def test_on_a_frame_the_medoids_and_the_loss_are_those_of_the_matrix(metric):
    rows, groups = make_blobs([30, 20, 10], centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    frame = pd.DataFrame({"x": rows[:, 0], "y": rows[:, 1], "c": np.array(list("pqr"))[groups]})
    frame.loc[::7, "x"] = np.nan
    matrix = allsorts.gower(frame) if metric == "gower" else allsorts.distances(frame).fused
    fitted = KMedoids(3, metric=metric).fit(frame)
    assert_array_equal(fitted.labels_, groups)
    assert fitted.labels_[fitted.medoid_indices_].tolist() == [0, 1, 2]
    assert fitted.inertia_ == pytest.approx(matrix[fitted.medoid_indices_].min(axis=0).sum(), 1e-4)
    assert fitted.predict(pd.DataFrame({"c": ["new"], "y": [0], "x": [9]})).tolist() == [1]


def test_the_count_is_chosen_by_silhouette():
    rows = make_blobs(90, centers=[[0, 0], [20, 0], [0, 20], [20, 20]], random_state=0)[0]
    assert KMedoids(metric="euclidean").fit(rows).n_clusters_ == 4
    assert KMedoids((2, 6), metric="precomputed").fit(cdist(rows, rows)).n_clusters_ == 4


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_matrix_is_not_copied(dtype):
    rows = np.random.default_rng(0).normal(size=(1500, 2))
    matrix = cdist(rows, rows).astype(dtype)
    assert peak_bytes(lambda: KMedoids(4, metric="precomputed").fit(matrix)) < matrix.nbytes / 8


def test_many_objects_need_no_square_matrix_and_threads_change_nothing():
    rows, groups = make_blobs(25_000, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    alone, shared = (KMedoids(3, metric="euclidean", n_jobs=jobs) for jobs in (1, 3))
    assert peak_bytes(lambda: shared.fit(rows)) < 150e6  # the square would take 2.5 GB
    assert_array_equal(alone.fit(rows).medoid_indices_, shared.medoid_indices_)
    assert adjusted_rand_score(groups, alone.labels_) == 1


def test_rare_objects_that_the_batch_missed_still_get_their_clusters():
    rows = np.c_[[0.0] * 5000 + [1, 2]]
    assert np.bincount(KMedoids(3, metric="euclidean").fit_predict(rows)).tolist() == [5000, 1, 1]


def test_rounding_errors_in_a_matrix_are_no_obstacle():
    noise = np.random.default_rng(0).normal(0, 1e-12, (16, 16))
    fitted = KMedoids(2, metric="precomputed").fit(np.tile(MATRIX, (2, 2)) + noise)
    assert fitted.inertia_ == pytest.approx(18)


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        (([2, 5, 3], [5, 2, 7]), np.nan, "between objects 2 and 5 is NaN"),
        ((1, 2), np.inf, "between objects 1 and 2 is inf"),
        ((1, 2), -3, "between objects 1 and 2 is -3"),
        ((4, 4), 1, "object 4 to itself is 1"),
        ((0, 1), 9, "9 one way and 1 the other"),
    ],
)
def test_a_bad_entry_is_named(cell, value, message):
    matrix = MATRIX.copy()
    matrix[cell] = value
    with pytest.raises(InputError, match=message):
        KMedoids(2, metric="precomputed").fit(matrix)


@pytest.mark.parametrize(
    ("estimator", "data", "message"),
    [
        (KMedoids(2, metric="precomputed"), MATRIX[:3], "must be square"),
        (KMedoids(9, metric="precomputed"), MATRIX, "only 8 samples"),
        (KMedoids(3, metric="euclidean"), np.c_[[1, 1, 1, 5, 5, 5]], "only 2 distinct objects"),
        (KMedoids(0, metric="euclidean"), POINTS, "number of clusters"),
        (KMedoids(2, metric="euclidian"), POINTS, "Did you mean 'euclidean'"),
        (KMedoids(2, metric="gower"), [[1, None], [None, 2], [3, 4]], "objects 0 and 1 is NaN"),
    ],
)
def test_bad_input_is_named(estimator, data, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(data)


@pytest.mark.parametrize("metric", ["manhattan", "precomputed"])
def test_weighted_medoids_are_the_best_pair(metric):
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(size=(25, 2)), rng.integers(0, 4, 25) ** 3
    matrix = np.abs(rows[:, None] - rows).sum(axis=2)
    losses = np.minimum(matrix[:, None], matrix)[np.ix_(weights > 0, weights > 0)] @ weights
    given = matrix if metric == "precomputed" else rows
    fitted = KMedoids(2, metric=metric).fit(given, sample_weight=weights)
    assert fitted.inertia_ == pytest.approx(losses.min())
