import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from twins import slow_warping_cost, with_gaps

from allsorts.kernels.dtw import LANES, warping_costs


def sample(count, channels, gaps=0):
    rng = np.random.default_rng([count, channels])
    series = with_gaps(rng.normal(size=(count, 11, channels)), gaps, rng).astype(np.float32)
    return series, rng.permutation(np.arange(count) * 5 % 12)


@pytest.mark.parametrize("shared_span", [False, True])
@pytest.mark.parametrize("window", [0, 2, 50])
@pytest.mark.parametrize(("channels", "gaps"), [(1, 0), (2, 0), (3, 0.3)])
def test_it_matches_the_definition_on_unequal_and_empty_series(channels, gaps, window, shared_span):
    series, lengths = sample(13, channels, gaps)
    expected = np.empty((13, 13))
    for i, j in np.ndindex(13, 13):
        ends = [min(lengths[[i, j]])] * 2 if shared_span else lengths[[i, j]]
        expected[i, j] = slow_warping_cost(series[i, : ends[0]], series[j, : ends[1]], window)
    found = warping_costs(series, lengths, series, lengths, window, shared_span=shared_span)
    assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.parametrize("shared_span", [False, True])
def test_a_pair_has_the_same_bits_in_any_batch_and_either_way_round(shared_span):
    series, lengths = sample(2 * LANES + 3, 2)
    whole = warping_costs(series, lengths, series, lengths, 1, shared_span=shared_span)
    assert_array_equal(whole, whole.T)
    for some in (slice(1), slice(5, 9), slice(40, None)):
        part = warping_costs(
            series, lengths, series[some], lengths[some], 1, shared_span=shared_span
        )
        assert_array_equal(part, whole[:, some])


def test_constant_series_and_none_at_all():
    series, lengths = np.arange(2.0).repeat(3).reshape(2, 3, 1), np.array([3, 3])
    assert_array_equal(warping_costs(series, lengths, series, lengths, 1), [[0, 3], [3, 0]])
    assert warping_costs(series[:0], lengths[:0], series, lengths, 1).shape == (0, 2)
    assert warping_costs(series, lengths, series[:0], lengths[:0], 1).shape == (2, 0)
    assert np.isnan(warping_costs(series, lengths, series, 0 * lengths, 1)).all()
