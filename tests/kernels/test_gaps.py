import numpy as np
from numpy.testing import assert_allclose
from twins import with_gaps

from allsorts.kernels.gaps import scores_despite_gaps


def test_a_gap_counts_as_its_conditional_mean_under_probabilistic_pca():
    rng = np.random.default_rng(0)
    directions, ridges = np.linalg.qr(rng.normal(size=(20, 3)))[0], np.array([0.05, 0.2, 1])
    covariance = directions / ridges @ directions.T + np.eye(20)
    rows = with_gaps(rng.normal(size=(70, 20)), 0.3, rng)
    rows[0], rows[1] = np.nan, 1
    expected = rows.copy()
    for row in expected[1:]:
        gap = np.isnan(row)
        pulls = np.linalg.solve(covariance[~gap][:, ~gap], row[~gap])
        row[gap] = covariance[gap][:, ~gap] @ pulls
    assert_allclose(scores_despite_gaps(rows, directions, ridges), expected @ directions, atol=1e-5)
