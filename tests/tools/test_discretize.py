from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.metrics import mutual_info_score

import allsorts
from allsorts.core import cuts as single
from allsorts.tools import association, components, itemsets

PAIR = np.array([[1, 2, 3, 4, 10, 12], [12, 10, 16, 14, 30, 38]], float).T
METHODS = ["correlation", "frequency", "width"]


@pytest.mark.parametrize(
    ("signs", "way_back", "count", "cuts"),
    [
        (1, "direct", 4, [6.7448, 23.5128]),
        ([1, -1], "direct", 4, [6.7448, -23.5128]),
        (1, "neighbours", 2, [7, 22]),
        (1, "neighbours", 4, [4.75, 17.5]),
    ],
)
def test_the_worked_example_of_component_cuts(signs, way_back, count, cuts):
    found = components.component_cuts(PAIR * signs, [], 2, way_back, count)
    assert_allclose(np.ravel(found), cuts, atol=1e-4)


def test_the_worked_example_of_itemsets():
    rows = ["ax", "ax", "ax", "by", "ax", "ax", "ay", "by", "by", "by", "by", "bx"]
    fields = [np.array([int(row[at] in "by") for row in rows]) for at in (0, 1)]
    sets = itemsets.frequent_itemsets(fields, 0.25)
    first, second, third = sets.reshape(3, 4, 6).mean(axis=1)
    pairs = (first, second), (second, third), ((first + second) / 2, third)
    assert_allclose([itemsets.likeness(*pair, 0.25) for pair in pairs], [0.875, 0.375, 1 / 3])
    assert itemsets.merged_cuts(np.arange(12.0), np.array([3.5, 7.5]), sets, 3, 0.25) == [7.5]


def test_the_worked_example_of_association():
    codes = np.array([[0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1]]).T
    assert_allclose(association.binned_association(codes)[:, 0], [0.7071, 0.3183], 1e-3)
    biserial = association.correlations(np.column_stack([codes[:, 0], PAIR[:, 0]]))[0, 1]
    assert biserial == pytest.approx(0.9655, abs=1e-4)


def vangs_score(numbers, cuts, size=abs):
    codes = np.column_stack(list(map(single.bin_codes, numbers.T, cuts)))
    pairs = np.triu_indices(len(cuts), 1)
    after = association.binned_association(codes)[0]
    return stats.spearmanr(size(np.corrcoef(numbers.T))[pairs], after).statistic


@pytest.mark.parametrize(
    ("load", "size", "scores"),
    [
        (load_wine, abs, [0.83, 0.84, 0.83, 0.82]),
        (load_wine, np.positive, [0.31, 0.27, 0.24, 0.29]),
        (load_breast_cancer, abs, [0.97, 0.97, 0.87, 0.95]),
    ],
)
def test_the_published_methods_reach_their_acceptance_values(load, size, scores):
    numbers = load().data
    cuts = [components.component_cuts(numbers, [], 3, way) for way in ("direct", "neighbours")]
    cuts += [[cut(c, 3) for c in numbers.T] for cut in (single.equal_width, single.equal_frequency)]
    assert_allclose([vangs_score(numbers, one, size) for one in cuts], scores, atol=0.03)


def test_the_default_keeps_more_than_both_baselines():
    scores = allsorts.discretize(load_wine().data, evaluate=True)[1]
    assert (scores["correlation"] > scores.select(pl.max_horizontal(METHODS[1:]))[:, 0]).all()


def test_the_evaluation_agrees_with_scipy_where_there_are_gaps(table):
    table = table[["x", "y", "noise", "coin"]].mask(np.random.default_rng(0).random((240, 4)) < 0.1)
    binned, scores = allsorts.discretize(table, method="width", evaluate=True)
    plain = table.assign(coin=table.coin.map({"heads": 0, "tails": 1}))
    before, after = [], []
    for pair in map(list, combinations(table, 2)):
        measure = stats.pointbiserialr if "coin" in pair else stats.kendalltau
        before.append(abs(measure(*plain[pair].dropna().T.to_numpy()).statistic))
        after.append(mutual_info_score(*binned[pair].dropna().T.to_numpy()))
    found = scores.set_index(["before", "after"])["width"][:, "mutual information"]
    assert found["Kendall"] == pytest.approx(stats.spearmanr(before, after).statistic)
    assert found["(mean)"] == pytest.approx(np.mean(after))


def test_k_means_on_a_line_is_the_best_of_all_splits():
    ordered = np.sort(np.random.default_rng(0).lognormal(size=20))
    splits = (np.split(ordered, ends) for ends in combinations(range(1, 20), 2))
    best = min(splits, key=lambda pieces: sum(piece.var() * len(piece) for piece in pieces))
    centres = np.array([piece.mean() for piece in best])
    assert_allclose(components.k_means_cuts(ordered, 3), (centres[1:] + centres[:-1]) / 2)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sign", [1, -1, np.tile([1, -1], 150)])
def test_a_mostly_zero_column_keeps_its_zeros_apart(method, sign):
    rng = np.random.default_rng(0)
    spend = np.where(rng.random(300) < 0.7, 0, rng.lognormal(0, 2, 300)) * sign
    binned = allsorts.discretize({"spend": spend, "other": rng.random(300)}, method=method)["spend"]
    assert binned.n_unique() == 3
    assert set(binned.filter(spend == 0)).isdisjoint(binned.filter(spend != 0))


@given(st.lists(st.floats(-1e300, 1e300) | st.just(np.nan), min_size=1), st.integers(2, 6))
def test_any_column_gets_ordered_bins_that_are_not_empty(values, n_bins):
    column = np.array(values)
    cuts = single.equal_frequency(column, n_bins)
    assert len(cuts) < n_bins
    assert len(set(single.interval_labels(cuts))) == len(cuts) + 1
    assert np.bincount(single.bin_codes(column, cuts)[~np.isnan(column)]).all()


def test_a_pandas_table_keeps_its_index_and_other_columns(table):
    table.loc["o3", "x"] = np.nan
    binned = allsorts.discretize(table, ignore="noise", outcomes="y")
    assert binned.drop(columns="x").equals(table.drop(columns="x"))
    assert binned.x.cat.ordered
    assert binned.x.isna().equals(table.x.isna())
    assert binned.x.cat.codes[table.x.dropna().sort_values().index].is_monotonic_increasing


def test_the_command_changes_only_the_numbers(run):
    text = "id;kg;code;note\n007;1,50;01.0;=A1\n08;2,5;2;x\n9;n/a;3;y\n10;30,5;4;y\n11;40;5;x\n"
    printed = run(
        "discretize t.csv -o o.csv --bins 2 --method width --ignore code --evaluate", t=text
    )
    assert Path("o.csv").read_text() == (
        "id;kg;code;note\n007;up to 20;01.0;'=A1\n08;up to 20;2;x\n9;;3;y\n"
        "10;over 20;4;y\n11;over 20;5;x\n"
    )
    assert "Kendall" in printed.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o t.csv", "would overwrite"),
        ("-o o.xls", "End its name with"),
        ("-o o.csv --bins 1", "n_bins"),
        ("-o o.csv --method widht", "Did you mean 'width'"),
        ("-o o.csv --ignore x", "no column of numbers"),
    ],
)
def test_bad_options_are_refused(run, options, message):
    assert message in run(f"discretize t.csv {options}", 2, t="x,c\n1.5,a\n2,b\n9,a\n").err
