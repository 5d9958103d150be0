"""Small inputs that clustering tools often get wrong, and the invariants behind them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import Recipe, planted

import allsorts
from allsorts.core import runner
from allsorts.methods import METHODS


def groups(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels)}


def halves(size):
    return {frozenset(range(size)), frozenset(range(size, 2 * size))}


def test_distances_with_gaps_are_finite_and_symmetric():
    fused = allsorts.distances({"x": [1, 2, 3], "c": [None, "u", "v"]}).fused
    assert np.isfinite(fused).all()
    assert (fused == fused.T).all()
    assert not fused.diagonal().any()


@pytest.mark.parametrize("gap", [np.nan, pd.NA, ""])
def test_every_spelling_of_a_gap_gives_the_same_distances(gap):
    def fused(gap):
        frame = pd.DataFrame(
            {"x": [1, 5, 2, 9], "c": pd.Series(["a", gap, "b", "a"], dtype=object)}
        )
        return allsorts.distances(frame).fused

    assert (fused(gap) == fused(None)).all()


def test_an_object_that_lacks_a_part_is_placed_by_the_other():
    rng, level = np.random.default_rng(0), np.repeat([0, 10], 15)
    table = {"id": range(30), "x": rng.normal(level)}
    side = pl.DataFrame({"id": range(30), "u": rng.normal(level), "v": rng.normal(level)}).head(29)
    result = allsorts.cluster(allsorts.read(pl.DataFrame(table), side), 2)
    assert groups(result.labels) == halves(15)
    assert result.to_frame()["completeness"].to_list() == [1] * 29 + [0.5]


def test_integers_and_floats_give_the_same_distances():
    as_floats = allsorts.distances({"x": [1.0, 2.0, 3.0]})
    assert (allsorts.distances({"x": [1, 2, 3]}).fused == as_floats.fused).all()


def test_a_few_ages_are_a_number():
    assert allsorts.read({"age": [20, 21, 60, 61], "c": list("aabb")}).kinds["age"] == "number"


def test_a_postcode_on_each_row_is_left_out():
    x = np.random.default_rng(0).normal(np.repeat([0, 10], 20))
    result = allsorts.cluster({"x": x, "postcode": [f"AB{at} {at % 7}CD" for at in range(40)]})
    assert groups(result.labels) == halves(20)
    assert any("postcode" in note for note in result.notes)


@pytest.mark.parametrize("method", ["auto", "kmedoids", "hk-medoids", "kmeans", "mixture"])
@pytest.mark.parametrize("unit", [1e-4, 1, 1e3])
@pytest.mark.parametrize("levels", [["ab", "ab", "ab"], ["ab", "uv", "pq"]])
def test_large_numbers_do_not_drown_categories(method, unit, levels):
    table = {f"c{at}": np.repeat(list(pair), 4) for at, pair in enumerate(levels)}
    table["x"] = np.tile([10000, 20000, 30000, 40000], 2) * unit
    assert groups(allsorts.cluster(table, 2, method=method).labels) == halves(4)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_splits_low_from_high(method):
    result = allsorts.cluster({"x": [0, 100, 200, 9000, 9100, 9200]}, 2, method=method)
    assert groups(result.labels) == halves(3)


@pytest.mark.parametrize("method", METHODS)
def test_no_cluster_is_empty_beside_an_extreme_value(method):
    result = allsorts.cluster({"x": [*range(7), 1e6], "c": list("abababab")}, 5, method=method)
    assert set(result.labels) == set(range(5))


@pytest.mark.parametrize("method", METHODS)
def test_one_cluster_can_be_asked_for(method):
    assert not allsorts.cluster({"x": [1, 2, 4, 8, 9]}, 1, method=method).labels.any()


def test_more_clusters_than_distinct_objects_is_an_error():
    with pytest.raises(allsorts.InputError, match="only 2 distinct objects"):
        allsorts.cluster({"x": [1, 1, 1, 5, 5, 5]}, 3)


def clear_table(seed):
    return planted(Recipe(150, n_fields=6, separation=14, skewed=0, categorical=0.3), seed)[0]


@settings(max_examples=8)
@given(st.integers(0, 1000), st.floats(1e-3, 1e4), st.floats(-1e5, 1e5))
def test_units_shifts_and_order_leave_clear_clusters_alone(seed, unit, shift):
    table, order = clear_table(seed), np.random.default_rng(seed).permutation(150)
    changed = table.with_columns(pl.selectors.numeric() * unit + shift)[order, ::-1]
    labels = allsorts.cluster(changed, 3).labels[np.argsort(order)]
    assert groups(labels) == groups(allsorts.cluster(table, 3).labels)


@pytest.mark.parametrize("method", METHODS)
def test_threads_and_blocks_change_nothing_and_duplicates_share_a_label(method, monkeypatch):
    table = planted(Recipe(300, separation=3, gaps=0.05), seed=1)[0]
    table = pl.concat([table, table.head(40)])
    first = allsorts.cluster(table, 3, method=method, n_jobs=1)
    monkeypatch.setattr(runner, "BLOCK_WORK", 50_000)
    second = allsorts.cluster(table, 3, method=method, n_jobs=3)
    assert first.to_frame().equals(second.to_frame())
    assert first.judgement.evidence == second.judgement.evidence
    assert first.influence == second.influence
    assert (first.labels[:40] == first.labels[300:]).all()


@settings(max_examples=25)
@given(st.data())
def test_any_tiny_table_is_clustered_or_clearly_refused(data):
    size = data.draw(st.integers(2, 9))
    numbers = st.lists(st.sampled_from([None, 0.0, 1.0, 2.5, 1e9]), min_size=size, max_size=size)
    labels = st.lists(st.sampled_from([None, "p", "q", "r"]), min_size=size, max_size=size)
    table = {"x": data.draw(numbers), "y": data.draw(numbers), "c": data.draw(labels)}
    count = data.draw(st.sampled_from([None, 2, 3]))
    try:
        result = allsorts.cluster(table, count, method=data.draw(st.sampled_from(list(METHODS))))
    except allsorts.InputError:
        return
    assert len(result.labels) == size
    assert np.isfinite(result.confidence).all()
    assert (result.assign(table).labels == result.labels).all()
