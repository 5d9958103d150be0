import numpy as np
import polars as pl
import pytest
from synthetic import Recipe, planted

import allsorts
from allsorts.methods import METHODS


def structureless(count=150):
    """Every sort of value, and no groups to steady the answer."""
    rng, words = np.random.default_rng(0), [f"word{letter}" for letter in "abcdefghijklmnopqrst"]
    table = pl.DataFrame(
        {
            "id": range(count),
            "level": rng.choice(list("pqr"), count),
            "note": [" ".join(rng.choice(words, 8)) for _ in range(count)],
        }
    )
    vectors = pl.DataFrame(rng.normal(size=(count, 4))).with_columns(id=table["id"])
    readings = pl.DataFrame(
        {
            "id": np.repeat(range(count), 6),
            "time": np.tile(range(6), count),
            "value": rng.normal(size=6 * count),
        }
    )
    return table, vectors, readings


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_the_rows_changes_nothing(method):
    table, vectors, readings = structureless()
    first, second = (
        allsorts.cluster(allsorts.read(rows, vectors, readings), 4, method=method).to_frame()
        for rows in (table, table.sample(fraction=1, shuffle=True, seed=0))
    )
    second = second.sort(pl.col("id").cast(int))
    assert first.select("cluster").with_columns(other=second["cluster"]).n_unique() == 4
    np.testing.assert_allclose(first["confidence"], second["confidence"], atol=1e-5)


@pytest.mark.parametrize("part", [1, 2])
def test_nor_does_it_where_a_side_input_is_all_there_is(part):
    inputs = structureless()
    ids = inputs[0].select("id")
    first, second = (
        allsorts.cluster(allsorts.read(rows, inputs[part]), 4, method="kmeans").labels
        for rows in (ids, ids.reverse())
    )
    assert len(set(zip(first, second[::-1], strict=True))) == 4


def test_nor_does_it_where_the_search_takes_a_sample():
    frame, _ = planted(Recipe(2500, 6, separation=2.5, gaps=0.05), seed=0)
    first, second = allsorts.cluster(frame), allsorts.cluster(frame.reverse())
    assert len(set(zip(first.labels, second.labels[::-1], strict=True))) == first.n_clusters
