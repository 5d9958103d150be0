from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine
from sklearn.impute import KNNImputer
from sklearn.preprocessing import scale

import allsorts
from allsorts.algorithms.gaussian import MultivariateNormal


def test_the_worked_example_of_the_gaussian_model():
    model = MultivariateNormal(np.array([1.0, 2]), np.array([[4.0, 2], [2, 3]]))
    rows = np.array([[3, np.nan], [np.nan, np.nan], [7, 8]])
    assert_allclose(model.filled(rows, 0), [[3, 3], [1, 2], [7, 8]])


def test_the_covariance_is_recovered_through_gaps():
    rng, covariance = np.random.default_rng(0), [[1, 0.8, 0], [0.8, 1, 0.3], [0, 0.3, 1]]
    rows = rng.multivariate_normal([0, 1, 2], covariance, 30_000)
    rows[rng.random(rows.shape) < 0.25] = np.nan
    assert_allclose(MultivariateNormal.fit(rows, 1e-6).covariance, covariance, atol=0.05)


def test_it_beats_scikit_learns_neighbours_on_wine():
    truth = scale(load_wine().data)
    gappy = np.where(np.random.default_rng(0).random(truth.shape) < 0.15, np.nan, truth)
    ours, theirs = allsorts.impute(gappy).to_numpy(), KNNImputer().fit_transform(gappy)
    assert np.linalg.norm(ours - truth) < np.linalg.norm(theirs - truth)


@pytest.mark.parametrize("method", ["auto", "gaussian", "neighbours"])
def test_text_alone_can_fill_a_table(table, method):
    gappy = table[["x", "colour", "note"]].copy()
    gappy.iloc[:30, :2] = np.nan
    filled, errors = allsorts.impute(gappy, method=method, evaluate=True, kinds={"note": "text"})
    assert filled[30:].equals(gappy[30:])
    assert filled.colour.equals(table.colour)
    assert (filled.x - table.x).abs().max() < 4
    assert (errors.error < errors.mean_or_mode / 3).all()


def test_the_default_follows_a_curve_that_the_normal_cannot():
    x = np.linspace(-3, 3, 400).round(3)
    y = np.where(np.arange(400) % 9, np.cos(2 * x), np.nan)
    filled = allsorts.impute({"x": x, "y": y})["y"].to_numpy()
    assert np.abs(filled - np.cos(2 * x))[5:-5].max() < 0.2


def test_one_wild_value_does_not_drag_the_fills(table):
    gappy = table[["x", "y", "colour"]].copy()
    gappy.iloc[:10, 0] = [1e9, *[np.nan] * 9]
    assert (allsorts.impute(gappy).x - table.x)[1:].abs().max() < 4


def test_every_pandas_type_survives():
    steps = np.arange(30)
    whole = pd.DataFrame(
        {
            "count": pd.array(steps * 2, "Int64"),
            "size": pd.Categorical(steps // 10, ordered=True),
            "flag": pd.array(steps > 14, "boolean"),
            "code": (steps > 14).astype(float),
            "day": pd.date_range("2020-01-01", periods=30),
            "moment": pd.date_range("2020-01-01", periods=30, tz="Asia/Tokyo"),
            "wait": pd.to_timedelta(steps, "D"),
            "small": steps.astype(np.float32),
        }
    )
    filled = allsorts.impute(whole.mask(np.eye(30, 8, -1, dtype=bool)))
    assert (filled.moment - whole.moment).abs().max() < pd.Timedelta(1, "D")
    pd.testing.assert_frame_equal(filled.assign(moment=filled.moment.dt.round("D")), whole)


def test_an_empty_column_stays_empty():
    columns = {"x": [1.5, None, 4], "none": [None] * 3}
    filled = allsorts.impute(columns, kinds={"none": "category"})
    assert filled.null_count().row(0) == (0, 3)


def test_a_polars_frame_keeps_its_types():
    frame = pl.DataFrame(
        {"n": [1, 2, None, 4, 8, 9, 8, 9], "up": [False] * 4 + [True] * 3 + [None]}
    )
    filled = allsorts.impute(frame)
    assert filled.schema == frame.schema
    assert not filled.null_count().sum_horizontal()[0]


def test_the_command_fills_gaps_in_the_files_own_spelling(run):
    rows = [[f"{n:03}", f"{n},50", "YN"[n > 19], f"{3 * n}.0", "", "?"] for n in range(40)]
    rows[5][1], rows[7][2], rows[9][1], rows[0][5], rows[1][5] = "NA", "", "pending", "a", "b"
    text = "".join(";".join(row) + "\n" for row in [["id", "kg", "ok", "n", "no", "died"], *rows])
    printed = run("impute t.csv -o o.csv --outcome died", t=text)
    assert Path("o.csv").read_text() == text.replace("NA", "5,5").replace("7,50;;", "7,50;Y;")
    assert "2 cells filled" in printed.out
    assert "mean or mode" in printed.out
    assert "'kg' still lacks 1 value" in printed.err
