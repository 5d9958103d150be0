"""A large log in any order gives, a few objects at a time, what it gives in memory."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import allsorts
from allsorts import InputError
from allsorts.io import spool

QUICK = {"n_clusters": 2, "method": "kmeans", "id": "id", "as_of": "2025-01-01"}


@pytest.fixture
def log(small_pieces, monkeypatch):
    monkeypatch.setattr(spool, "HELD_BYTES", 100_000)  # so that some rows go to the disk
    rng = np.random.default_rng(0)
    owners = rng.permutation(np.repeat(np.arange(700), rng.poisson(1 + np.arange(700) % 2 * 6)))
    frame = pl.DataFrame(
        {
            "id": [f"p{owner}" if at % 500 else None for at, owner in enumerate(owners)],
            "date": np.datetime64("2024-01-01") + rng.integers(0, 366, len(owners)),
            "product_id": 1 + owners % 2 * 3 + rng.integers(0, 4, len(owners)),
            "amount": rng.lognormal(3, 0.5, len(owners)).round(2),
        }
    )
    frame.write_csv("log.csv")
    return frame


def test_a_lone_log_streams_with_its_look_up_table(log, streamed):
    names = ["oak", "ash", "elm", "fir", "yew", "box", "bay"]
    pl.DataFrame({"product_id": range(1, 8), "wood": names}).write_csv("woods.csv")
    files = ["woods.csv", "log.csv"]
    whole, pieces = allsorts.cluster(files, **QUICK), streamed(allsorts.cluster, files, **QUICK)
    assert len(pieces.objects) < pieces.n_objects
    assert "wood" in pieces.objects.kinds
    assert_frame_equal(pieces.to_frame(), whole.to_frame())
    assert_frame_equal(streamed(whole.assign, "log.csv").to_frame(), whole.to_frame())
    [note] = [note for note in whole.notes if "with no 'id'" in note]
    assert note in pieces.notes


def test_a_log_beside_a_table_is_regrouped_for_the_workers(log, table, client):
    whole = allsorts.cluster(["t.csv", "log.csv"], **QUICK)
    pieces = allsorts.cluster(["t.csv", "log.csv"], scheduler=client, **QUICK)
    assert_frame_equal(pieces.to_frame(), whole.to_frame())


def test_a_late_fault_in_a_log_is_named_by_its_row(log):
    Path("log.csv").write_text(f"{log.write_csv()}p1,2024-01-01,1,2.5,9\n")
    with pytest.raises(InputError, match=f"row {log.height + 2} has 5 cells"):
        allsorts.cluster("log.csv", parts="labels", **QUICK)


def test_a_gap_for_an_id_that_first_comes_late_is_no_object(log, streamed):
    pl.concat([log, log, log, log[:1].with_columns(id=pl.lit("NA"))]).write_csv("log.csv")
    result = streamed(allsorts.cluster, "log.csv", **QUICK)
    assert result.n_objects == log["id"].drop_nulls().n_unique()
