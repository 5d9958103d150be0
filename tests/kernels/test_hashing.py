import numpy as np
import pytest

from allsorts.core.codes import sorted_pairs
from allsorts.kernels.hashing import Numbering


@pytest.mark.parametrize("n_kinds", [1, 30, 400])  # the last outgrows the first table
def test_pairs_are_numbered_as_a_dict_would(n_kinds):
    pairs = np.random.default_rng(0).integers(n_kinds, size=(2, 30_000))
    seen = {}
    rows = enumerate(zip(*pairs.tolist(), strict=True))
    expected = [seen.setdefault(pair, (len(seen), row))[0] for row, pair in rows]
    numbering = Numbering()
    early, late = numbering.add(*pairs[:, :9000]), numbering.add(*pairs[:, 9000:])
    assert [*early[1], *late[1]] == expected
    assert [*early[0], *late[0] + 9000] == [row for _, row in seen.values()]


@pytest.mark.parametrize("most", [1, 1 << 16, (1 << 16) + 2, 1 << 31])
def test_pairs_are_sorted_however_wide_their_codes_are(most):
    pairs = np.random.default_rng(0).integers(max(most - 9, 0), most, (2, 200))
    assert np.transpose(sorted_pairs(*pairs)).tolist() == sorted(pairs.T.tolist())
