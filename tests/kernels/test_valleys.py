import numpy as np
from numpy.testing import assert_array_equal
from scipy.stats import norm

from allsorts.kernels.valleys import valley_depth, valley_depths

NORMAL = norm.ppf((np.arange(5000) + 0.5) / 5000)


def test_the_depth_is_that_of_the_density():
    """Humps five deviations apart, seen through a window of a fifth of the overall deviation."""
    half = 0.1 * np.sqrt(1 + 2.5**2)
    valley, peak = (np.ptp(norm.cdf([at - half, at + half])) for at in (2.5, 0))
    assert abs(valley_depth(np.append(NORMAL, NORMAL + 5)) - (1 - 2 * valley / peak)) < 0.01


def test_a_liking_for_round_numbers_makes_no_valley():
    ages = (40 + 8 * NORMAL).round()
    assert valley_depth(np.where(np.arange(5000) % 3, 5 * (ages / 5).round(), ages)) == 0


def test_columns_are_measured_each_by_itself_whatever_their_gaps():
    two_humps = NORMAL + 9 * (np.arange(5000) % 2)
    gappy = np.where(np.arange(5000) % 5, two_humps, np.nan)
    columns = np.column_stack([two_humps, NORMAL * np.nan, NORMAL, gappy, NORMAL > 0])
    assert_array_equal(valley_depths(columns).round(2), [1, 0, 0, 1, 0])
