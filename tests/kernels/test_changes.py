import numpy as np
from numpy.testing import assert_allclose
from twins import with_gaps

from allsorts.kernels.changes import rises_and_falls, shares_above


def test_averages_over_time_skip_the_gaps():
    rng = np.random.default_rng(0)
    changes = with_gaps(rng.normal(size=(9, 2, 40)), 0.3, rng).astype(np.float32)
    changes[:, 0, 0] = np.nan
    known, levels = np.ma.masked_invalid(changes), np.float32([[-1, 0], [0.5, 2]])
    sizes = [(side(known, 0) ** 2).mean(axis=0).filled(np.nan) for side in (np.maximum, np.minimum)]
    shares = [(known > level[:, None]).mean(axis=0).filled(np.nan) for level in levels]
    assert_allclose(rises_and_falls(changes), np.sqrt(sizes), rtol=1e-5)
    assert_allclose(shares_above(changes, levels), shares, rtol=1e-5)
