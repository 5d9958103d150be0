import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from twins import with_gaps

from allsorts.kernels.gridding import lengths_of, on_steps, pooled


def slow_on_steps(positions, values, n_steps):
    out, steps = np.full((n_steps, values.shape[1]), np.nan), np.floor(positions + 0.5)
    length = int(min(steps.max(initial=-1) + 1, n_steps))
    for channel, readings in enumerate(values.T):
        groups = [(steps == step) & ~np.isnan(readings) for step in range(n_steps)]
        if knots := [(positions[at].mean(), readings[at].mean()) for at in groups if at.any()]:
            out[:length, channel] = np.interp(range(length), *zip(*knots, strict=True))
    return out


@pytest.mark.parametrize("gaps", [0, 0.5, 1])
def test_it_matches_binning_and_interpolating(gaps):
    rng, lengths = np.random.default_rng(0), [0, 1, 1, 1, 2, 2, 3, 0, 5, 8, 40]
    positions = [np.sort(rng.uniform(-3, 13, length)) for length in lengths]
    values = [with_gaps(rng.normal(size=(length, 2)), gaps, rng) for length in lengths]
    found = on_steps(np.cumsum([0, *lengths]), np.concatenate(positions), np.vstack(values), 10)
    expected = [slow_on_steps(*one, 10) for one in zip(positions, values, strict=True)]
    assert_allclose(found, expected, atol=1e-5)


def test_constant_readings_and_no_objects():
    found = on_steps(np.array([0, 2]), np.array([1.2, 2.9]), np.full((2, 1), 7), 5)
    assert_array_equal(found.ravel(), [7, 7, 7, 7, np.nan])
    assert on_steps(np.array([0]), np.empty(0), np.empty((0, 2)), 5).shape == (0, 5, 2)


def test_lengths_and_pools_stop_at_the_padding():
    gridded = np.full((3, 5, 2), np.nan, np.float32)
    gridded[0, :, 0], gridded[1, :3, 1] = [1, 3, 5, 7, 9], [2, 4, 8]
    assert lengths_of(gridded).tolist() == [5, 3, 0]
    assert_allclose(pooled(gridded, 2)[[0, 1], :, [0, 1]], [[2, 6, 9], [3, 8, np.nan]])
