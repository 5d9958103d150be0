import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import table
from synthetic import Recipe, planted

import allsorts
from allsorts.algorithms.scores import adjusted_rand
from allsorts.space import FeatureGroup
from allsorts.space.association import Associations


def factor_rows(truth, width, rng):
    """Grouping in eight hidden factors, each of which many columns repeat with noise."""
    hidden = rng.normal(rng.normal(0, 2.5, (truth.max() + 1, 8))[truth])
    return rng.normal(hidden @ rng.normal(size=(8, width)), 3)


@pytest.fixture(scope="module")
def wide():
    frame, truth = planted(Recipe(500, 4, n_fields=150, n_noise=200, separation=7, gaps=0.05), 0)
    return frame, truth, allsorts.cluster(frame)


def test_many_weak_fields_among_noise(wide):
    _, truth, result = wide
    assert result.model.stages.assigner.reduction is not None
    assert adjusted_rand(truth, result.labels) > 0.9
    assert result.verdict == "clusters"
    assert sum(share for name, share in result.influence.items() if "noise" in name) < 0.05


def test_a_saved_model_places_an_object_alone_as_in_the_fit(wide, tmp_path):
    frame, _, result = wide
    result.save(tmp_path / "wide.allsorts")
    model = allsorts.load(tmp_path / "wide.allsorts")
    assert_array_equal(model.assign(frame).labels, result.labels)
    assert_array_equal(model.assign(frame[77:78]).confidence, result.confidence[77:78])


def test_the_clusters_do_not_follow_which_half_of_the_columns_is_missing():
    rng, truth = np.random.default_rng(0), np.arange(600) % 3
    rows, lacks = factor_rows(truth, 300, rng), rng.integers(3, size=600)
    rows[lacks == 0, :150] = rows[lacks == 1, 150:] = np.nan
    assert adjusted_rand(truth, allsorts.cluster(table(rows)).labels) > 0.95


def test_an_object_that_lacks_the_table_is_placed_by_its_other_part():
    rng, truth = np.random.default_rng(1), np.arange(300) % 3
    rows = factor_rows(truth, 300, rng)
    rows[:30] = np.nan
    objects = allsorts.read(table(rows), profile=rng.normal(6 * np.eye(3)[truth]))
    assert adjusted_rand(truth, allsorts.cluster(objects).labels) > 0.95


@pytest.mark.parametrize(("loading", "verdict"), [(0, "none"), (0.7, "gradient")])
def test_a_wide_table_without_groups_is_not_said_to_have_any(loading, verdict):
    rng = np.random.default_rng(2)
    rows = rng.normal(loading * rng.normal(size=(300, 1)), size=(300, 700))
    assert allsorts.cluster(table(rows), 3).verdict == verdict


def test_a_table_of_categories_keeps_its_levels():
    rng, truth = np.random.default_rng(0), np.arange(200) % 2
    ticks = rng.random((200, 150)) < rng.uniform(0.1, 0.5, (2, 150))[truth]
    result = allsorts.cluster(pl.DataFrame(ticks), 2)
    assert result.model.stages.assigner.reduction is None
    assert adjusted_rand(truth, result.labels) > 0.9


@pytest.mark.parametrize("n_groups", [1, 3, 300])
def test_associations_are_rv_coefficients_in_any_number_of_blocks(n_groups):
    rng = np.random.default_rng(0)
    widths = rng.integers(1, 4, n_groups)
    rows = rng.normal(rng.normal(size=(900, 1)), size=(900, widths.sum())).astype(np.float32)
    groups = [FeatureGroup(str(at), "table", width, False, 1) for at, width in enumerate(widths)]
    found = np.vstack(Associations(rows, groups).map(lambda _, observed, __: observed))
    own = np.split(rows - rows.mean(axis=0), np.cumsum(widths)[:-1], axis=1)
    for i, j in rng.integers(n_groups, size=(30, 2)):
        pairs = (i, j), (i, i), (j, j)
        both, first, second = (np.linalg.norm(own[a].T @ own[b]) for a, b in pairs)
        assert_allclose(found[i, j], (i != j) * both**2 / (first * second), rtol=1e-3)
