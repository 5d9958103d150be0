"""An object's answer, from its raw cells on: alone, in a batch, in partitions, saved or on Dask."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image
from polars.testing import assert_frame_equal

import allsorts
from allsorts.methods import METHODS

N = 90
COMMAS = str.maketrans(",.", ".,")
# Each would be read in another way by a parser that went by the rest of its batch.
AWKWARD = {
    "weight": ["95 lb", "90 lb", "70", "3 ml", "61000 g", "80 kg"],
    "seen": ["02/11/2024", "12/25/2024", "2024-03-04", "45598", "01/02/2024", "?"],
    "dose": ["1.234", "2.5", "1,234", "7", "<0,5", "n/a"],
    "region": ["NA", "Europe", "na", "EU", "", "Asia"],
    "smokes": ["T", "sometimes", "1", "N", "no", "-"],
    "size": ["large", "vast", "small", "3", "Medium", ""],
    "woke": ["11:50 pm", "0:10", "12", "45", "noon", "6:30"],
    "likes": ["tea, jam", "tea;jam", "jam|figs", "figs", "NA", "tea"],
    "mood": ["99", "98", "3", "-999", "99.0", "2 p"],
    "owns": ["", "Bike", "no", "Car", "NA", "x"],
    "test": ["-", "+", "--", "", "?", "++"],
    "output": ["3109 p", "12 lb", ":", "90+", "2k", "7*"],
    "call": ["1:05:30", "12:30", "2h 5m", "45", "9 s", "soon"],
    "400": ["", "1.5", "n/a", "2 e", "-1", "0"],
}


def cells(rng, count):
    odd = np.arange(count) % 2
    words = ["the late trains", "no buses came"], ["roses in gardens", "wet grasses"]
    return pl.DataFrame({
        "id": [f"p{row:03}" for row in range(count)],
        "weight": [f"{x:.0f} kg" for x in rng.normal(60 + 25 * odd, 8)],
        "seen": [f"{rng.integers(1, 29)}/{2 + 8 * side}/2024" for side in odd],
        "dose": [f"{x:,.1f}".translate(COMMAS) for x in 1500 * rng.random(count) * (odd + 0.1)],
        "region": [rng.choice([["NA", "EU"], ["AS", "EU"]][side]) for side in odd],
        "smokes": [rng.choice([["yes", "Y", "no"], ["N", "no"]][side]) for side in odd],
        "size": [rng.choice([["small", "medium"], ["medium", "large"]][side]) for side in odd],
        "woke": [f"{(23 + 9 * s + rng.integers(3)) % 24}:{rng.integers(10, 60)}" for s in odd],
        "likes": ["; ".join(rng.permutation(["tea", "jam", "figs"][side:])[:2]) for side in odd],
        "story": [" ".join(rng.choice(words[side], 3)) for side in odd],
        "photo": [f"{side}.png" for side in odd],
        "lat": rng.normal(50 + odd).round(2).astype(str),
        "lon": rng.normal(4, 1, count).round(2).astype(str),
        "mood": [str(99 if rng.random() < 0.1 else rng.integers(1, 4) + 2 * s) for s in odd],
        "owns": ["x" if rng.random() < 0.2 + 0.6 * side else None for side in odd],
        "test": ["+" if rng.random() < 0.2 + 0.6 * side else "-" for side in odd],
        "output": [f"{rng.integers(900) + 900 * s}{rng.choice(['', '', ' e'])}" for s in odd],
        "call": [f"{rng.integers(30) + 25 * side}:{rng.integers(10, 60)}" for side in odd],
        **{str(at): rng.normal(at / 400 * odd).round(2).astype(str) for at in range(400, 460, 10)},
    })  # fmt: skip


@pytest.fixture
def files(small_pieces, monkeypatch):
    monkeypatch.setattr("allsorts.io.pieces.PIECE_BYTES", 1500)
    rng = np.random.default_rng(0)
    for side in (0, 1):
        Image.new("RGB", (8, 8), (200 * side, 40, 0)).save(f"{side}.png")
    table = cells(rng, N)
    table.write_csv("fitted.csv")
    rows = np.arange(0, N, 15)
    table.with_columns(table[n].clone().scatter(rows, own) for n, own in AWKWARD.items()).write_csv(
        "new.csv"
    )
    visits = (
        table[3:]
        .select("id")
        .join(pl.DataFrame({"date": ["01/02/2024", "20/02/2024"]}), how="cross")
    )
    values = [f"{x:.0f} mg" for x in rng.normal(50 + 20 * (np.arange(len(visits)) // 2 % 2), 9)]
    visits.with_columns(iron=pl.Series(values)).write_csv("labs.csv")
    spectra = {str(at): rng.normal(at * (np.arange(N) % 2)).round(2) for at in range(5)}
    table.select("id").with_columns(**spectra).write_csv("spectra.csv")
    return ["labs.csv", "spectra.csv"]


def test_declared_codes_and_chosen_columns_hold_in_partitions(files, streamed):
    options = {"use": ["mood", "o*", "test"], "missing": [5], "outcomes": "smo*"}
    whole = allsorts.cluster("fitted.csv", 2, **options)
    partitioned = streamed(allsorts.cluster, "fitted.csv", 2, **options)
    assert list(partitioned.objects.kinds) == ["mood", "owns", "test", "output"]
    assert_frame_equal(partitioned.to_frame(), whole.to_frame(), check_exact=True)


def saved_and_expected(files, method):
    result = allsorts.cluster(["fitted.csv", *files], 2, method=method)
    kinds = result.objects.kinds
    assert len(set(kinds.values())) == 11
    assert [kinds[name] for name in ("owns", "call", "curve")] == ["category", "number", "curve"]
    assert result.objects.spec.settings["mood"] == {"missing": [99]}
    assert_frame_equal(
        result.assign("fitted.csv", *files).to_frame(), result.to_frame(), check_exact=True
    )
    result.save("model.allsorts")
    return allsorts.load("model.allsorts"), result.assign("new.csv", *files).to_frame()


def test_every_way_of_placing_gives_the_same_answer(files, streamed, client):
    saved, expected = saved_and_expected(files, "auto")
    partitioned = streamed(saved.assign, "new.csv", *files)
    assert len(list(partitioned.census.frames())) > 3
    for placed in partitioned, saved.assign("new.csv", *files, scheduler=client):
        assert_frame_equal(placed.to_frame(), expected, check_exact=True)
    new = pl.read_csv("new.csv", infer_schema=False)
    for row in range(0, N, 15):
        Path("alone.csv").write_text(new[row].write_csv())
        for alone in ("alone.csv", new.row(row, named=True)):
            assert_frame_equal(
                saved.assign(alone, *files).to_frame(), expected[row], check_exact=True
            )


@pytest.mark.parametrize("method", METHODS)
def test_no_method_goes_by_the_rest_of_the_batch(files, method):
    saved, expected = saved_and_expected(files, method)
    new = pl.read_csv("new.csv", infer_schema=False)
    for rows in slice(None, None, -1), slice(15, 16), slice(30, 33):
        placed = saved.assign(new[rows], *files).to_frame()
        assert_frame_equal(placed, expected[rows], check_exact=True)
