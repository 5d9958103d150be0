import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import allsorts
from allsorts.core.errors import InputError

QUICK = {"n_clusters": 3, "method": "kmeans", "case_weight": "w"}


@pytest.fixture
def weights(table):
    weights = np.random.default_rng(2).lognormal(size=len(table)).round(3)
    weights[[400, 900]], weights[:50] = 300, 0
    table.with_columns(w=weights).write_csv("t.csv")
    return weights


def test_streamed_and_on_dask_is_as_in_memory(weights, streamed, client):
    whole = allsorts.cluster("t.csv", **QUICK)
    shares = np.bincount(whole.labels, weights) / weights.sum()
    for result in (
        streamed(allsorts.cluster, "t.csv", **QUICK),
        allsorts.cluster("t.csv", **QUICK, scheduler=client),
    ):
        assert len(result.objects) == 300
        assert {"p400", "p900"} < set(result.objects.ids)
        assert_frame_equal(result.to_frame(), whole.to_frame())
        assert [each["share"] for each in result.summary()["clusters"]] == pytest.approx(shares)


def test_weights_may_come_in_a_side_file(table, streamed):
    weights = table.select("id", w=pl.when(pl.col("colour") == "red").then(5).otherwise(1))
    weights.write_csv("weights.csv")
    result = streamed(allsorts.cluster, ["t.csv", "weights.csv"], **QUICK)
    totals = [each["weighted_size"] for each in result.summary()["clusters"]]
    assert totals == np.bincount(result.labels, weights["w"]).tolist()


def test_a_bad_weight_far_down_a_file_is_refused(table, streamed):
    table.with_columns(w=np.where(np.arange(len(table)) == 1400, -2, 1)).write_csv("t.csv")
    with pytest.raises(InputError, match="is the case weight, but holds '-2', row"):
        streamed(allsorts.cluster, "t.csv", **QUICK)
