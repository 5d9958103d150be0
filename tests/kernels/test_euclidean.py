import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from twins import with_gaps

from allsorts.kernels.euclidean import cosine, euclidean, project, squared_distances, unit_rows


def sample(gaps, shape=(30, 5)):
    rng = np.random.default_rng(0)
    return with_gaps(rng.normal(size=shape), gaps, rng).astype(np.float32)


@pytest.mark.parametrize("gaps", [0, 0.5, 1])
def test_shared_columns_are_scaled_up_to_all(gaps):
    rows = sample(gaps)
    rows[3] = np.nan
    expected = np.full((30, 30), np.nan)
    for i, j in np.ndindex(30, 30):
        if shared := [d * d for d in rows[i].astype(float) - rows[j] if not np.isnan(d)]:
            expected[i, j] = 5 * np.mean(shared)
    before = rows.copy()
    assert_allclose(squared_distances(rows, rows), expected, atol=1e-10)
    assert_array_equal(rows, before)


@pytest.mark.parametrize("gaps", [0, 0.05])
def test_duplicates_are_at_zero_and_the_batch_does_not_matter(gaps):
    rows = sample(gaps, (200, 17)) + 100
    whole = euclidean(rows, rows)
    assert not whole.diagonal().any()
    for some in (slice(1), slice(7, 50)):
        assert_array_equal(euclidean(rows[some], rows), whole[some])


def test_cosine_and_projection_match_the_textbook():
    rows, matrix = sample(0), sample(0, (5, 2))
    assert_allclose(
        cosine(unit_rows(rows), unit_rows(rows)), cdist(rows, rows, "cosine"), atol=1e-6
    )
    assert_allclose(project(rows, matrix), rows @ matrix, atol=1e-5)


def test_zero_rows_gaps_and_empty_input():
    rows = np.array([[0, 0, 0], [3, np.nan, 4]])
    assert_allclose(unit_rows(rows), [[0, 0, 0], [0.6, np.nan, 0.8]])
    assert euclidean(rows[:0], rows).shape == (0, 2)
    assert euclidean(rows, rows[:0]).shape == (2, 0)
