import numpy as np
import pytest
from numpy.testing import assert_array_equal

import allsorts
from allsorts.space import Space, fit_space
from allsorts.space.blocks import KeptSpaces, by_blocks


@pytest.mark.parametrize("n_objects", [0, 700])
def test_blocks_are_the_objects_asked_for_and_kept_ones_are_not_encoded_again(
    n_objects, monkeypatch
):
    rng = np.random.default_rng(0)
    objects = allsorts.read({"x": rng.normal(size=700)}, rng.normal(size=(700, 3)))
    some, asked = rng.permutation(700)[:300], rng.permutation(700)[:500]
    space = fit_space(objects, some, objects.spec)[0]
    whole, known = Space.of(space.encoder, objects.values()), KeptSpaces(some, space, n_objects)
    made, encode = [], Space.of
    monkeypatch.setattr(Space, "of", lambda *a: made.append(own := encode(*a)) or own)
    for rows in (np.arange(700), asked):
        pieces, order = by_blocks(
            lambda block: block.space.coordinates, space.encoder, objects.values(), known, rows
        )
        assert_array_equal(np.vstack(pieces)[order], whole.coordinates[rows])
    assert sum(map(len, made)) == 400 + (0 if n_objects else len(np.setdiff1d(asked, some)))
