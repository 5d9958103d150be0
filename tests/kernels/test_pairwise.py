import numpy as np
import pytest
from numpy.testing import assert_array_equal

from allsorts.core.errors import InputError
from allsorts.core.runner import running
from allsorts.kernels.pairwise import empty_matrices, fill_pairs


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", [(150, 150), (150, 7), (7, 150), (1, 1), (0, 0)])
def test_tiles_cover_the_matrix_on_any_number_of_threads(shape, threads):
    expected = np.add.outer(np.arange(shape[0]) ** 2, np.arange(shape[1]) ** 2)
    matrices = [np.full(shape, np.nan)]
    with running(threads):
        fill_pairs(matrices, lambda *tile: [expected[tile]], 1e4, symmetric=shape[0] == shape[1])
    assert_array_equal(matrices[0], expected)


def test_a_matrix_past_the_limit_is_refused():
    with pytest.raises(InputError, match="40 GB"):
        empty_matrices(1, 100_000, 100_000)
