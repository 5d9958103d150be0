import tracemalloc

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata
from synthetic import Recipe, planted

import allsorts
from allsorts.space import fit_space
from allsorts.space.projection import Projection


def three_parts(first_scale=1.0, **options):
    rng = np.random.default_rng(0)
    parts = {name: rng.normal(size=(60, 3)) for name in "abc"}
    parts["a"][0] *= first_scale
    parts["b"][:10] = parts["c"][5:20] = np.nan
    settings = {name: {"standardise": False} for name in parts}
    return allsorts.read({"id": range(60)}, **parts, settings=settings, **options)


def space_of(objects):
    return fit_space(objects, np.arange(len(objects)), objects.spec)[0]


def test_fusion_is_the_weighted_mean_of_ranks_over_the_shared_parts():
    found = allsorts.distances(three_parts(weights={"a": 3}))
    own = np.array([found.parts[name][np.triu_indices(60, 1)] for name in "abc"])
    ranks = rankdata(own, axis=1, nan_policy="omit") / (~np.isnan(own)).sum(axis=1, keepdims=True)
    weights = np.array([[3], [1], [1]]) * ~np.isnan(own)
    expected = np.nansum(ranks * weights, axis=0) / weights.sum(axis=0)
    assert np.allclose(found.fused, squareform(expected), atol=0.005)
    assert np.allclose(found.disagreement, squareform(np.nanstd(ranks, axis=0)), atol=0.005)
    assert np.allclose(found.missing[np.triu_indices(60, 1)], np.isnan(own).mean(axis=0))


def test_an_outlier_flattens_max_scaling_but_not_ranks():
    def change(scaling):
        plain, wild = (allsorts.distances(three_parts(s, scaling=scaling)) for s in (1, 1e4))
        return np.abs(plain.fused - wild.fused)[1:, 1:].mean()

    assert change("rank") < 0.02
    assert change("max") > 0.1


def test_a_pair_that_shares_no_part_gets_the_mean_distance():
    found = allsorts.distances({"x": [1, 2, 9, None, None], "y": [None, None, 3, 4, 8]})
    unknown = found.missing == 1
    assert unknown[0, 3]
    assert np.allclose(found.fused[unknown], found.fused[~unknown & ~np.eye(5, dtype=bool)].mean())


def test_a_far_object_still_has_a_nearest_cluster():
    result = allsorts.cluster({"x": [1, 2, 8, 9]}, 2, method="kmedoids")
    assert result.assign({"x": [-40, 60]}).labels.tolist() == result.labels[[0, 3]].tolist()


def test_the_three_faces_agree():
    space = space_of(three_parts())
    matrix = space.distances()
    assert (space.block(slice(0, 7), slice(30, 60)).fused == matrix[:7, 30:]).all()
    np.fill_diagonal(matrix, np.inf)
    assert (space.neighbours(4)[0] == matrix.argsort(axis=1, kind="stable")[:, :4]).all()
    for part, columns in enumerate(np.split(space.coordinates, 3, axis=1)):
        present = space.present[:, part]
        assert np.isnan(columns[~present]).all()
        assert columns[present].var(axis=0).sum() == pytest.approx(1, abs=0.01)


def test_a_weight_of_zero_leaves_a_field_out():
    table = {"x": [1, 2, 8, 9], "y": [9, 1, 8, 2]}
    weighted = allsorts.distances(table, weights={"y": 0})
    assert (weighted.fused == allsorts.distances({"x": table["x"]}).fused).all()


def test_landmarks_place_new_points_at_their_true_distances():
    points = np.random.default_rng(0).normal(size=(40, 3))
    squared = squareform(pdist(points)) ** 2
    placed = Projection.classical(squared[:10, :10], 5).apply(squared[:, :10])
    assert np.allclose(pdist(placed), pdist(points), atol=1e-4)


@pytest.mark.parametrize("method", ["auto", "kmedoids"])
def test_memory_does_not_grow_as_the_square(method):
    table = planted(Recipe(30_000, skewed=0), seed=0)[0]
    objects = allsorts.read(table.with_columns(pl.selectors.float().round(2)))
    tracemalloc.start()
    allsorts.cluster(objects, 3, method=method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6  # one matrix would take 3,600 MB
