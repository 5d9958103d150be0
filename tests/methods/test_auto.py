import numpy as np
import polars as pl
import pytest
from default import five_groups_in_noise
from shapes import blobs, rings, table
from sklearn.metrics import roc_auc_score
from synthetic import Recipe, many_groups, one_factor, parallel_groups, planted

import allsorts
from allsorts.algorithms.scores import adjusted_rand, contingency


def apart(seed, sizes, width=4, separation=8):
    rng, truth = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    centres = rng.normal(size=(len(sizes), width))
    between = np.linalg.norm(centres[:, None] - centres, axis=2)
    return table(rng.normal(centres[truth] * separation / between[between > 0].min())), truth


def test_noise_fields_random_text_and_a_wild_row_change_nothing():
    frame, truth = five_groups_in_noise(seed=0)
    result = allsorts.cluster(frame)
    assert result.n_clusters == 5
    assert adjusted_rand(truth, result.labels) > 0.95
    assert np.flatnonzero(result.to_frame()["outlier"]).tolist() == [0]
    assert sum(share for name, share in result.influence.items() if "noise" in name) < 0.02
    assert sum(result.influence.values()) == pytest.approx(1)


@pytest.mark.parametrize("values", [["yes", "no"], np.linspace(0, 1, 99)])
def test_repeating_a_column_buys_it_nothing(values):
    frame, truth = apart(0, [150] * 3, width=3, separation=6)
    noise = np.random.default_rng(1).choice(values, len(truth))
    result = allsorts.cluster(frame.with_columns(**{f"copy{at}": noise for at in range(6)}))
    assert adjusted_rand(truth, result.labels) > 0.95


def test_near_copies_of_a_field_share_its_influence():
    frame, _ = apart(2, [100] * 3)
    alone = allsorts.cluster(frame, 3).influence["x0"]
    near = {"a": pl.col("x0") + pl.col("x1") / 1e3, "b": pl.col("x0") * 2.54 + pl.col("x2") / 1e3}
    shares = allsorts.cluster(frame.with_columns(**near), 3).influence
    assert shares["x0"] + shares["a"] + shares["b"] == pytest.approx(alone, abs=0.05)


def test_a_yes_no_field_does_not_capture_the_split_unless_it_is_weighted():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], 200)
    answers = rng.integers(2, size=400)
    frame = table(rng.normal(2 * truth[:, None], size=(400, 4))).with_columns(smokes=answers == 1)
    assert adjusted_rand(truth, allsorts.cluster(frame).labels) > 0.8
    weighted = allsorts.cluster(frame, 2, weights={"smokes": 30})
    assert adjusted_rand(answers, weighted.labels) == 1
    assert any("really one field: 'smokes'" in note for note in weighted.notes)


def test_the_count_goes_past_twelve_unless_a_range_is_given():
    frame, _ = apart(0, [30] * 15, width=6)
    assert allsorts.cluster(frame).n_clusters == 15
    limited = allsorts.cluster(frame, (3, 5))
    assert [row["n_clusters"] for row in limited.evidence["counts"]] == [3, 4, 5]


@pytest.mark.parametrize(("size", "count", "width"), [(480, 60, 5), (6000, 150, 12)])
def test_many_groups_are_counted(size, count, width):
    rows, truth = many_groups(size, count, width, separation=14, seed=0)
    result = allsorts.cluster(rows)
    assert result.n_clusters == pytest.approx(count, rel=0.1)
    assert adjusted_rand(truth, result.labels) > 0.93


def test_a_continuum_is_not_cut_into_many_groups():
    rng = np.random.default_rng(0)
    turns = rng.uniform(0, 9, 2000)
    spiral = np.c_[turns * np.cos(turns), turns * np.sin(turns)] + rng.normal(0, 0.3, (2000, 2))
    for data in (spiral, rng.random((2000, 3)), one_factor(Recipe(2000, categorical=0.7), 0)):
        assert allsorts.cluster(data).n_clusters <= 12


def test_another_seed_gives_the_same_partition_of_overlapping_groups():
    frame, _ = planted(Recipe(400, 5, separation=3), seed=0)
    first, second = (allsorts.cluster(frame, random_state=seed).labels for seed in (0, 1))
    assert adjusted_rand(first, second) > 0.99


def test_groups_of_very_unequal_size():
    frame, truth = apart(1, [420, 120, 42, 18])
    assert adjusted_rand(truth, allsorts.cluster(frame).labels) > 0.99


def test_a_group_too_small_for_the_committees_sample_is_found():
    frame, truth = apart(0, [8000, 6000, 5960, 40], width=6)
    both = contingency(truth, allsorts.cluster(frame, 4).labels)
    assert both[3, 3] / (both[3].sum() + both[:3, 3].sum()) > 0.8


def test_long_parallel_groups():
    rows, truth = parallel_groups(0)
    result = allsorts.cluster(rows)
    assert adjusted_rand(truth, result.labels) > 0.95
    assert result.verdict == "clusters"


@pytest.mark.parametrize("shape", [rings, blobs])
def test_shapes_in_the_plane(shape):
    frame, truth = shape(0)
    result = allsorts.cluster(frame)
    assert adjusted_rand(truth, result.labels) > 0.95
    assert result.verdict == "clusters"


def test_confidence_foretells_mistakes():
    frame, truth = planted(Recipe(900, separation=3.5, gaps=0.1), seed=0)
    result = allsorts.cluster(frame, 3)
    is_right = contingency(result.labels, truth).argmax(axis=1)[result.labels] == truth
    assert roc_auc_score(is_right, result.confidence) > 0.75
    assert result.confidence.mean() == pytest.approx(is_right.mean(), abs=0.1)


@pytest.mark.parametrize(("n_numbers", "n_categories"), [(6, 8), (0, 14)])
def test_a_rare_group_that_differs_in_categories_is_found(n_numbers, n_categories):
    rng = np.random.default_rng(3)
    truth = np.repeat(range(4), [9000, 6000, 4960, 40])
    columns = {f"x{at}": rng.normal(rng.normal(0, 1.5, 4)[truth]) for at in range(n_numbers)}
    for at in range(n_categories):
        levels = np.where(rng.random(len(truth)) < 0.8, truth, rng.integers(4, size=len(truth)))
        columns[f"c{at}"] = rng.permutation(list("pqrs"))[levels]
    both = contingency(truth, allsorts.cluster(columns, 4).labels)
    assert both[3, 3] / (both[3].sum() + both[:3, 3].sum()) > 0.8


def test_a_rare_group_does_not_take_the_place_of_two_that_overlap():
    rng, truth = np.random.default_rng(0), np.repeat(range(4), [4000, 4000, 3970, 30])
    centres = np.array([[0, 0, 0, 0], [1.5, 1.5, 1.5, 1.5], [8, -6, 8, -6], [-4, 5, 4, -4]])
    labels = allsorts.cluster(table(rng.normal(centres[truth])), 3).labels
    assert np.bincount(labels).min() > 3500
