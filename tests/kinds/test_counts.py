import numpy as np
import polars as pl
import pytest

import allsorts
from allsorts import InputError
from allsorts.algorithms.scores import adjusted_rand


@pytest.fixture(scope="module")
def reads():
    """Synthetic counts in four groups, whose totals vary far more than their mixes."""
    rng, truth = np.random.default_rng(0), np.repeat(range(4), 60)
    folds = np.exp(rng.normal(size=(4, 400)) * (rng.random((4, 400)) < 0.3))
    depths = rng.lognormal(0, 0.7, (240, 1))
    return rng.poisson(rng.lognormal(-1.5, 1, 400) * folds[truth] * depths), truth


def beside_ids(counts, **settings):
    return allsorts.read({"id": range(len(counts))}, genes=counts, settings={"genes": settings})


def test_sparse_counts_are_compared_by_their_mix(reads):
    counts, truth = reads
    assert adjusted_rand(truth, allsorts.cluster(beside_ids(counts), 4).labels) > 0.95
    plain = allsorts.cluster(beside_ids(counts, measure="euclidean"), 4)
    assert adjusted_rand(truth, plain.labels) < 0.8


def test_counts_in_the_table_are_one_part_and_other_columns_stay(reads, tmp_path):
    counts, truth = reads
    table = pl.DataFrame(counts, [f"gene{at}" for at in range(400)])
    table = table.with_columns(age=np.random.default_rng(0).integers(20, 70, 240))
    result = allsorts.cluster(table)
    assert set(result.influence) == {"counts", "age"}
    assert adjusted_rand(truth, result.labels) > 0.95
    result.model.save(tmp_path / "genes.allsorts")
    deeper = table.with_columns(pl.col("^gene.*$") * 4).select(table.columns[::-1])
    placed = allsorts.load(tmp_path / "genes.allsorts").assign(deeper)
    np.testing.assert_array_equal(placed.labels, result.labels)


def test_tick_boxes_stay_fields(reads):
    assert "counts" not in allsorts.cluster((reads[0] > 0).astype(int), 2).influence


def test_negative_counts_are_refused(reads):
    with pytest.raises(InputError, match="negative"):
        allsorts.cluster(beside_ids(reads[0] - 1, measure="counts"))
