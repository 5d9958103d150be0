import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts.methods.hk_medoids import build_medoids, two_phase_medoids, uncertain_shares

PARTS = {"e1": [0, 1, 3, 8, 10, 7], "e2": [0, 2, 1, 10, 8, None], "e3": [1, 0, None, 4, 5, None]}


def worked(**options):
    ids = pl.DataFrame({"id": range(6)})
    return allsorts.read(
        ids,
        id="id",
        kinds=dict.fromkeys(PARTS, "vector"),
        settings={name: {"standardise": False} for name in PARTS},
        scaling="max",
        **{name: ids.with_columns(x=pl.Series(values)) for name, values in PARTS.items()},
        **options,
    )


def test_the_worked_fused_matrix_and_its_uncertainties():
    found = allsorts.distances(worked())
    assert found.fused[np.triu_indices(6, 1)] == pytest.approx(
        [0.1667, 0.2, 0.8, 0.8667, 0.7, 0.15, 0.7667, 0.8333, 0.6, 0.7, 0.7, 0.4, 0.2, 0.1, 0.3],
        abs=1e-4,
    )
    assert found.missing[0, 1:] == pytest.approx([0, 1 / 3, 0, 0, 2 / 3])
    assert found.disagreement[0, 1:] == pytest.approx([0.0471, 0.1, 0.1633, 0.0943, 0], abs=1e-4)


def test_the_worked_weights():
    fused = allsorts.distances(worked(weights={"e1": 2})).fused
    assert fused[0] == pytest.approx([0, 0.15, 0.2333, 0.8, 0.9, 0.7], abs=1e-4)


def test_the_worked_certainty_filter():
    found = allsorts.distances(worked())
    shares = uncertain_shares(found.missing, found.disagreement, 3, 0.5, 0.3)
    assert shares == pytest.approx([0.2] * 5 + [1])


def test_the_worked_medoids():
    fused = allsorts.distances(worked()).fused
    assert sorted(build_medoids(fused[:5, :5], 2)) == [2, 3]
    medoids = two_phase_medoids(fused, np.arange(5), 2)
    assert medoids.tolist() == [1, 3]
    assert fused[medoids].min(axis=0).sum() == pytest.approx(0.6167, abs=1e-4)


def test_uncertain_objects_pull_on_a_medoid_but_do_not_become_one():
    places = np.array([0, 1, 2, 20, 21, 22, 3, 4, 5, 6.0])
    medoids = two_phase_medoids(abs(places[:, None] - places), np.arange(6), 2)
    assert sorted(places[medoids]) == [2, 21]


@pytest.mark.parametrize("last_step", ["mean", "medoid"])
def test_the_worked_labels_and_the_note_on_few_certain_objects(last_step):
    result = allsorts.cluster(worked(), 2, method="hk-medoids", last_step=last_step)
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert any("certainty filter" in note for note in result.notes)


@pytest.mark.parametrize("last_step", ["mean", "medoid"])
@pytest.mark.parametrize(
    ("table", "k"),
    [
        ({"x": [*range(7), 1_000_000], "c": list("abababab")}, 5),
        ({"x": [1] * 50 + [2, 2, 9]}, 3),
        ({"x": [0.5] * 9000 + [1.5] * 3000 + [1.0]}, 3),
    ],
)
def test_no_cluster_is_empty(table, k, last_step):
    assert allsorts.cluster(table, k, method="hk-medoids", last_step=last_step).n_clusters == k
