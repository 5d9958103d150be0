import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from twins import slow_warping_cost

from allsorts import InputError, dtw
from allsorts.core.runner import running


def slow_dtw(series, others, window):
    return np.sqrt([[slow_warping_cost(a, b, window) for b in others] for a in series])


def test_worked_examples():
    assert dtw([[0, 0, 0], [1, 1, 1]], window=1)[0, 1] == pytest.approx(3**0.5)
    assert dtw([[0, 1, 2, 3]], [[0, 2, 2, 4, 3]])[0, 0] == pytest.approx(2**0.5)
    assert dtw([[5]]).tolist() == [[0]]


@pytest.mark.parametrize("window", [0, 3, None])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_it_matches_the_definition_on_unequal_lengths(channels, window):
    rng = np.random.default_rng(0)
    series = [rng.normal(size=(length, *channels)) for length in (9, 1, 14, 14, 6, 13)]
    expected = slow_dtw(series, series, 99 if window is None else window)
    assert_allclose(dtw(series, window=window), expected, rtol=1e-5)
    assert_allclose(dtw(series[:2], series[2:], window), expected[:2, 2:], rtol=1e-5)
    assert_allclose(dtw(series[2:], series[:2], window), expected[2:, :2], rtol=1e-5)


def test_frames_and_arrays_hold_a_series_in_each_row():
    rows = np.random.default_rng(0).normal(size=(4, 7))
    expected = dtw(rows.tolist())
    for same in (rows, rows[..., None], pd.DataFrame(rows), pl.DataFrame(rows), pl.Series(rows)):
        assert_array_equal(dtw(same), expected)
    assert_array_equal(dtw(pd.Series(list(rows))), expected)


def test_many_series_land_in_their_own_cells_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    series = [rng.normal(size=length) for length in rng.integers(5, 60, 200)]
    found = dtw(series, n_jobs=3)
    assert_array_equal(found, dtw(series, series, n_jobs=1))
    assert_allclose(found[::50, ::50], slow_dtw(series[::50], series[::50], 12), rtol=1e-5)


def test_gaps_are_dropped_at_the_ends_and_interpolated_within():
    gap = np.nan
    assert not dtw([[gap, 0, None, 4, gap, gap], [0, 2, 4]], window=0).any()
    assert not dtw([[[0, gap], [gap, 5], [2, 7]], [[0, 5], [1, 5], [2, 7]]], window=0).any()
    assert not dtw(np.ma.masked_equal([[1, -9, 3], [1, 2, 3]], -9)).any()
    assert dtw([[1, gap, 1], [9, 9, 9]])[0, 1] == pytest.approx(8 * 3**0.5)


@pytest.mark.parametrize(("unit", "offset"), [(1, 1e9), (1, -1e9), (1e25, 0), (1e-25, 0)])
def test_units_and_offsets_cost_no_precision(unit, offset):
    rows = np.random.default_rng(0).normal(size=(4, 20))
    assert_allclose(dtw(rows * unit + offset), dtw(rows) * np.float32(unit), rtol=1e-5)


def test_series_at_far_apart_levels_keep_their_shapes():
    rows = np.random.default_rng(0).normal(size=(4, 20)) + np.c_[[0, 0, 1e8, 1e8]]
    assert_allclose(dtw(rows), slow_dtw(rows, rows, 12), rtol=1e-5)


def test_long_series_are_taken_one_at_a_time_and_can_be_interrupted():
    totals = []

    def interrupt(label, done, total):
        totals.append(total)
        raise KeyboardInterrupt

    with running(progress=interrupt), pytest.raises(KeyboardInterrupt):
        dtw(np.arange(64 * 1000).reshape(64, 1000), window=None)
    assert totals == [64]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3],), r"dtw\(\[a\], \[b\]\)"),
        (([],), "series is empty"),
        ((7,), "array or a list"),
        (([[1], []],), r"series\[1\].* has no values"),
        (([[1]], [[np.nan]]), r"other\[0\].* has no values"),
        (([[1, np.inf]],), "infinite"),
        (([["a"]],), "only numbers"),
        (([[1], [[1, 2]]],), "2 channels"),
        ((np.ones((2, 3, 2)), np.ones((2, 3))), "2 channels and other has 1"),
        (([[1]], None, -1), "window"),
        (([[1]], None, 0.1), "window"),
        ((np.ones((2, 100_001)),), "100,000 steps"),
        ((np.ones((2, 20_000)), None, None), "narrow the window"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        dtw(*arguments)
