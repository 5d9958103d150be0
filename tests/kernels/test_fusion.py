import numpy as np
import pytest
from numpy.testing import assert_allclose
from twins import with_gaps

from allsorts.kernels.fusion import look_up, uncertainties, weighted_mean


@pytest.mark.parametrize("gaps", [0, 0.6, 1])
@pytest.mark.parametrize("shape", [(1, 5), (4, 70), (2, 600), (2, 0)])
def test_only_the_parts_that_are_there_count(shape, gaps):
    rng = np.random.default_rng(0)
    parts = with_gaps(rng.random(shape), gaps, rng).astype(np.float32)
    weights = rng.uniform(0.5, 2, len(parts)).astype(np.float32)
    fused, missing, disagreement = np.empty((3, shape[1]), np.float32)
    weighted_mean(parts, weights, np.float32(0.4), fused)
    uncertainties(parts, missing, disagreement)
    for at, column in enumerate(parts.T):
        seen, expected = ~np.isnan(column), (0.4, 1, 0)
        if seen.any():
            mean = np.average(column[seen], weights=weights[seen])
            expected = mean, 1 - seen.mean(), column[seen].std()
        assert_allclose((fused[at], missing[at], disagreement[at]), expected, atol=1e-6)


def test_equal_parts_do_not_disagree():
    missing, disagreement = np.empty((2, 4), np.float32)
    uncertainties(np.full((7, 4), 0.3, np.float32), missing, disagreement)
    assert_allclose(disagreement, 0, atol=1e-7)


def test_looking_up_interpolates_and_keeps_gaps():
    table = np.array([0, 0.1, 0.5, 0.6, 1, 1], np.float32)
    distances = np.array([0, 0.01, 1, 2, 7, 1e30, np.nan], np.float32)
    found = np.empty_like(distances)
    look_up(distances, np.float32(2), table, found)
    expected = np.interp(distances / (distances + 2), np.linspace(0, 1, 5), table[:-1])
    assert_allclose(found, expected, atol=1e-6)
