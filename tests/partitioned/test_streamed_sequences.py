"""Sequences that are read a piece at a time."""

import numpy as np
import polars as pl
import pytest

import allsorts

COUNT, STEPS = 500, 8


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_streamed_sequences_get_the_labels_that_their_model_gives_in_memory(streamed, layout):
    rng, ids = np.random.default_rng(0), np.arange(COUNT)
    is_ill = (np.arange(STEPS) < rng.integers(3, 6, (COUNT, 1))) == (ids[:, None] % 2 == 0)
    states = np.where(is_ill, "ill", "well")
    states[-1, -1] = "abroad"  # which most pieces lack
    table, files, kinds = pl.DataFrame({"id": ids}), ["people.csv"], {}
    if layout == "wide":
        table, kinds = table.hstack(pl.DataFrame(states)), {"column*": "sequence"}
    else:
        rows = {
            "id": ids.repeat(STEPS),
            "week": np.tile(range(STEPS), COUNT),
            "state": states.flat[:],
        }
        pl.DataFrame(rows).write_csv("course.csv")
        files.append("course.csv")
    table.write_csv("people.csv")
    result = streamed(allsorts.cluster, files, 2, kinds=kinds)
    assert len(set(result.labels[::2])) == len(set(result.labels[1::2])) == 1
    assert result.labels.tolist() == result.model.assign(*files).labels.tolist()
    assert sorted(result.names.values()) == ["ill → well", "well → ill"]
