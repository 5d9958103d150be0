import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from allsorts.kernels.pixels import colour_counts, edge_histograms

PIXELS = np.random.default_rng(0).integers(256, size=(3, 8, 8, 3), dtype=np.uint8)


def test_each_edge_is_shared_between_the_two_nearest_directions():
    down, across = np.gradient(PIXELS.sum(axis=3, dtype=float), axis=(1, 2))
    apart = (np.arctan2(down, across)[..., None] * 6 / np.pi - np.arange(6) + 3) % 6 - 3
    votes = np.hypot(down, across)[..., None] * (1 - np.abs(apart)).clip(0)
    expected = votes.reshape(3, 2, 4, 2, 4, 6).sum(axis=(2, 4)).reshape(3, -1)
    assert_allclose(edge_histograms(PIXELS, 2, 6), expected, rtol=1e-4, atol=1e-3)


def test_colours_are_counted_in_a_cube():
    cubes = [np.histogramdd(each.reshape(-1, 3), 4, [(0, 256)] * 3)[0].ravel() for each in PIXELS]
    assert_array_equal(colour_counts(PIXELS, 4), cubes)
