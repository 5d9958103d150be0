import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from twins import slow_gower, with_gaps

from allsorts.kernels.gower import GowerFields


def sample(n_rows, numbers, categories, yes_no, gaps, *, even=False, levels=4):
    rng = np.random.default_rng([n_rows, numbers, categories])
    rows = np.hstack(
        [
            rng.normal(size=(n_rows, numbers)),
            rng.integers(levels, size=(n_rows, categories)),
            rng.integers(2, size=(n_rows, yes_no)),
        ]
    )
    kinds = np.repeat([0, 1, 2], [numbers, categories, yes_no])
    order = rng.permutation(len(kinds))
    weights = np.ones(len(kinds)) if even else rng.choice([0.3, 1, 1, 2.7], len(kinds))
    fields = GowerFields(weights, np.where(kinds[order], 1, np.inf), kinds[order] == 2)
    return fields, with_gaps(rows[:, order], gaps, rng).astype(np.float32)


def twin(fields, rows, others):
    return slow_gower(rows, others, fields.weights, fields.caps, fields.asymmetric)


@pytest.mark.parametrize("gaps", [0, 0.02, 0.6, 1])
@pytest.mark.parametrize("shape", [(1, 0, 0), (0, 1, 0), (0, 0, 2), (6, 8, 0), (13, 3, 2)])
def test_it_matches_the_definition(shape, gaps):
    fields, rows = sample(70, *shape, gaps)
    assert_allclose(fields.distances(rows[:9], rows.T), twin(fields, rows[:9], rows), atol=1e-5)


def test_more_fields_and_levels_than_a_byte_can_count():
    fields, rows = sample(6, 1, 600, 0, 0.05, even=True, levels=100)
    assert_allclose(fields.distances(rows, rows.T), twin(fields, rows, rows), atol=1e-5)
    codes = np.array([[0], [254], [255], [256], [65_536]], np.float32)
    one = GowerFields(np.ones(1), np.ones(1), np.zeros(1, bool))
    for count in range(2, 6):
        assert_array_equal(one.distances(codes[:count], codes[:count].T), 1 - np.eye(count))


def test_a_number_can_be_capped():
    fields, rows = GowerFields(np.ones(1), np.full(1, 2.5), np.zeros(1, bool)), np.c_[[0, 2, 9.0]]
    assert_array_equal(fields.distances(rows, rows.T)[0], [0, 2, 2.5])


@pytest.mark.parametrize("even", [True, False])
def test_a_pair_has_the_same_bits_in_any_batch_and_either_way_round(even):
    fields, rows = sample(9000, 8, 5, 0, 0.0005, even=even, levels=256)
    whole = fields.distances(rows[:300], rows.T)
    assert_array_equal(whole[:, :300], whole[:, :300].T)
    for columns in (slice(1), slice(3, 70), slice(100, 1100), slice(8000, None)):
        assert_array_equal(fields.distances(rows[:300], rows[columns].T), whole[:, columns])


def test_constant_and_empty_input():
    fields, rows = sample(5, 2, 2, 0, 0)
    assert not fields.distances(rows[[0, 0]], rows[[0, 0, 0]].T).any()
    assert fields.distances(rows[:0], rows.T).shape == (0, 5)
    assert fields.distances(rows, rows[:0].T).shape == (5, 0)
