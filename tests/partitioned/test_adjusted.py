import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import allsorts


@pytest.fixture
def sites(table):
    """The table at two sites, one of which reads high, and twenty that have one object each."""
    rows = np.arange(len(table))
    site = np.where(rows % 75 == 0, rows.astype(str), np.where(rows % 2, "north", "south"))
    table.with_columns(x=table["x"] + 20 * (site == "north"), site=site).write_csv("t.csv")


def test_an_adjusted_fit_is_the_same_streamed_and_on_dask(sites, streamed, client):
    options = {"adjust": "site", "ignore": "died", "method": "kmeans"}
    whole = allsorts.cluster("t.csv", 3, **options)
    for result in (
        streamed(allsorts.cluster, "t.csv", 3, **options),
        allsorts.cluster("t.csv", 3, scheduler=client, **options),
    ):
        assert_frame_equal(result.to_frame(), whole.to_frame())
        assert np.allclose(result.memberships, whole.memberships)
        # Most of the lone sites were not in the sample, and still are no strangers.
        assert np.array_equal(result.assign("t.csv").labels, whole.labels)


def test_a_folder_of_parts_has_names_and_says_who_moved(table):
    before = allsorts.cluster("t.csv", 2, method="kmeans")
    result = allsorts.cluster("t.csv", 3, method="kmeans", previous=before, parts="parts")
    written = pl.read_csv("parts/*")
    assert written.columns == [*result.to_frame().columns, "name"]
    assert written["name"].to_list() == [result.names[label] for label in result.labels]
    assert written["moved"].sum() == result.n_moved
