import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from twins import with_gaps

from allsorts.core.values import Long
from allsorts.kernels.readings import interpolated, merged, order_of, trends


def arranged(owners, times, values, count):
    rows = order_of(owners, times)
    return merged(owners[rows], times[rows].copy(), values[rows], count)


def readings(seed, is_ordered=False):
    rng = np.random.default_rng(seed)
    owners, times = rng.integers(-1, 30, 200), with_gaps(rng.integers(9, size=200) * 1.5, 0.1, rng)
    order = np.lexsort([times, owners]) if is_ordered else slice(None)
    return owners[order], times[order], with_gaps(rng.normal(size=(200, 2)), 0.3, rng)


@pytest.mark.parametrize("is_ordered", [False, True])
def test_readings_are_sorted_and_ties_averaged_as_pandas_does(is_ordered):
    owners, times, values = readings(0, is_ordered)
    means = pd.DataFrame(values).groupby([np.where(owners < 0, np.nan, owners), times]).mean()
    means = means.dropna(how="all")
    offsets, found_times, found, is_repeat = arranged(owners, times, values.copy(), 32)
    assert_array_equal(np.repeat(range(32), np.diff(offsets)), means.index.get_level_values(0))
    assert_array_equal(found_times, means.index.get_level_values(1))
    assert_allclose(found, means)
    counts = pd.DataFrame(values).groupby([np.where(owners < 0, np.nan, owners), times]).count()
    assert (
        (counts.max(axis=1) - 1).clip(0).sum()
        <= is_repeat.sum()
        <= (counts - 1).clip(0).sum().sum()
    )


def test_lines_and_interpolations_match_numpy():
    offsets, times, values, _ = arranged(*readings(1), 32)
    own = Long(offsets, times, values, ("x", "y")).variable(1)
    lines, grid = trends(own), np.linspace(-1.5, 13.5, 21)
    joined = interpolated(own, np.ones(32), grid - 1)
    for at in range(32):
        x, y = times[offsets[at] : offsets[at + 1]], values[offsets[at] : offsets[at + 1], 1]
        x, y, expected = x[y == y], y[y == y], np.full(8, np.nan)
        expected[[5, 7]] = len(x), x.var() * len(x) if len(x) else 0
        if len(x):
            expected[[0, 1, 2, 6]] = x[0], x[-1], y.mean(), x.mean()
        if len(x) > 1:
            line = np.polyval(np.polyfit(x, y, 1), x)
            expected[3:5] = line[-1] - line[0], (y - line).std() if len(x) > 2 else np.nan
        assert_allclose([each[at] for each in lines], expected, atol=1e-9)
        assert_allclose(joined[at], np.interp(grid, x, y, np.nan, np.nan) if len(x) else np.nan)
