import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import squareform
from twins import slow_gower, with_gaps

from allsorts import InputError, gower

LEVELS = list("abcdef")
COLUMNS = {
    "age": [20, 35, None, 60, 41],
    "colour": ["r", "g", "r", None, "b"],
    "grade": ["b", "e", "c", None, "b"],
    "rare": [0, 0, 1, None, 1],
    "flat": [7, 7, 7, 7, None],
    "ok": [True, False, False, True, None],
}
PANDAS = pd.DataFrame(COLUMNS).astype({"grade": pd.CategoricalDtype(LEVELS, ordered=True)})
POLARS = pl.DataFrame(COLUMNS, schema_overrides={"grade": pl.Enum(LEVELS)})

# From R's cluster 2.1.8: daisy(d, "gower", type = list(symm = 6)), and then with asymm = 4 and
# weights = c(2, 1, .5, 3, 1, 0); then with no type, which makes the logical column asymmetric.
PLAIN = [0.5625, 0.466667, 0.333333, 0.63125, 0.533333, 0.541667, 0.7875, 0.5, 0.444444, 0.475]
WEIGHTED = [0.5, 0.575758, 0.666667, 0.776923, 0.787879, 0.416667, 0.738462, 0, 0.259259, 0.475]
LOGICAL = [0.5625, 0.466667, 0.333333, 0.63125, 0.666667, 0.541667, 0.7875, 0.5, 0.444444, 0.475]


def assert_pairs(matrix, expected):
    assert_allclose(matrix, squareform(expected), atol=1e-6)


@pytest.mark.parametrize(
    "frame",
    [PANDAS, PANDAS.convert_dtypes(), PANDAS.rename_axis("id"), POLARS, POLARS.lazy()],
    ids=["pandas", "nullable", "named index", "polars", "lazy"],
)
def test_it_gives_the_answers_of_daisy(frame):
    assert_pairs(gower(frame), PLAIN)
    assert_pairs(gower(frame, weights=[2, 1, 0.5, 3, 1, 0], asymmetric=["rare"]), WEIGHTED)
    assert_pairs(gower(frame, weights={"age": 2, 2: 0.5, 3: 3, -1: 0}, asymmetric=3), WEIGHTED)
    assert_pairs(gower(frame, asymmetric="ok"), LOGICAL)


def test_an_order_can_be_given_for_dicts_and_arrays():
    assert_pairs(gower(COLUMNS, kinds={"grade": LEVELS}), PLAIN)
    assert_pairs(gower(PANDAS.to_numpy(object), kinds={2: LEVELS}), PLAIN)


def test_a_pair_that_shares_nothing_is_nan_but_the_diagonal_is_zero():
    found = gower(POLARS["age", "rare"], asymmetric="rare")
    assert_pairs(found, [0.375, 1, 1, 0.7625, 1, 0.625, 0.575, np.nan, 0, 0.475])  # daisy's
    assert_pairs(gower({"x": [None, 1, 2], "empty": [None] * 3}), [np.nan, np.nan, 1])


def test_gaps_leave_a_column_out_of_that_pair_alone():
    assert gower([(0, "p", None), (0, "q", 1), (1, "p", 2)])[0, 1] == 0.5
    assert_pairs(gower({"x": [1, 2, 3], "c": [None, "u", "v"]}), [0.5, 1, 0.75])


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, ""])
@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_every_spelling_of_a_gap_is_a_gap(gap, dtype):
    frame = pd.DataFrame({"x": 1, "c": pd.Series(["a", gap, "b", "a"], dtype=dtype)})
    assert_pairs(gower(frame), [0, 0.5, 0, 0, 0, 0.5])


def test_dtypes_decide_and_kinds_overrule_them():
    values = [1, 2, 11]
    assert_pairs(gower({"x": values}), [0.1, 1, 0.9])
    assert_pairs(gower(pd.Series(values, dtype="category")), [1, 1, 1])
    assert_pairs(gower({"x": list(map(str, values))}), [1, 1, 1])
    assert_pairs(gower({"x": list(map(str, values))}, kinds={"x": "number"}), [0.1, 1, 0.9])
    assert_pairs(gower({"x": values}, kinds={"x": "category"}), [1, 1, 1])
    assert_pairs(gower({"x": values}, kinds={"x": "ordinal"}), [0.5, 1, 0.5])
    assert_pairs(gower({"x": values}, kinds={"x": [2.0, 1.0, 11.0]}), [0.5, 0.5, 1])


@pytest.mark.parametrize(
    "start", [1e12, Decimal("0.5"), date(2020, 1, 1), datetime(2020, 1, 1), timedelta(9)]
)
def test_offsets_cost_no_precision_and_times_are_numbers(start):
    step = 1 if isinstance(start, float | Decimal) else timedelta(1)
    cells = [start, start + step, start + 10 * step]
    columns = {"x": cells}
    for frame in (columns, pl.DataFrame(columns), pd.DataFrame(columns), np.c_[cells]):
        assert_pairs(gower(frame), [0.1, 1, 0.9])


def test_ranges_and_levels_are_over_both_tables():
    expected = squareform(PLAIN)[:2, 2:]
    assert_allclose(gower(PANDAS[:2], POLARS[2:, ::-1]), expected, atol=1e-6)
    assert_array_equal(gower({"x": [1, 2]}, {"x": [2.0]}, kinds={"x": "category"}), [[1], [0]])
    assert gower(POLARS[:0], POLARS).shape == (0, 5)
    assert gower(PANDAS, PANDAS[:0]).shape == (5, 0)


@pytest.mark.parametrize("shape", [(4000, 5), (1500, 70)])
def test_large_tables_match_the_definition_on_any_number_of_threads(shape):
    rng = np.random.default_rng(0)
    rows = with_gaps(rng.normal(size=shape), 0.05, rng)
    found, ones = gower(rows, n_jobs=3), np.ones(shape[1])
    scaled = rows[::251] / (np.nanmax(rows, axis=0) - np.nanmin(rows, axis=0))
    assert_allclose(
        found[::251, ::251], slow_gower(scaled, scaled, ones, ones, 0 * ones), atol=1e-6
    )
    assert np.array_equal(found, gower(rows, n_jobs=1), equal_nan=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": {"agee": 2}}, "Did you mean 'age'"),
        ({"weights": [1, 2]}, "6 columns"),
        ({"weights": {"age": -1}}, "weight of 'age'"),
        ({"asymmetric": [False, True]}, "Unknown column False"),
        ({"weights": [0] * 6}, "Every weight is 0"),
        ({"asymmetric": "colour"}, "'colour' is named as asymmetric but holds 'b'"),
        ({"kinds": {"colour": "ordinal"}}, "Text has no order"),
        ({"kinds": {"colour": "number"}}, "'r' in row 0"),
        ({"kinds": {"colour": ["r", "g"]}}, "holds 'b'"),
        ({"kinds": {"colour": ["r", "g", "b", "r"]}}, "each level once"),
        ({"kinds": {"age": "nominal"}}, "Unknown kind"),
        ({"other": POLARS.drop("flat")}, "'flat' is only in the first"),
        ({"other": POLARS.cast({"age": pl.String})}, "'age' is Int64 in one table and String"),
        ({"other": POLARS.cast({"grade": pl.Enum(LEVELS[::-1])})}, "order the levels"),
        ({"other": POLARS.with_columns(age=np.inf)}, "inf in row 0"),
        ({"other": POLARS.with_columns(age=[1, 2])}, "single values"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        gower(POLARS, **options)


def test_it_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import allsorts, pandas
frame = pandas.DataFrame({"a": ["x", "y", None], "b": pandas.Categorical([1, 1, 2])})
assert allsorts.gower(frame)[0].tolist() == [0, 0.5, 1]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
