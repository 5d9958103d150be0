"""Distinct entries, and the packing that rests on them."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_series_equal

from allsorts.parsing.factors import factorize
from allsorts.schema.packing import by_entries, joined, packed


@pytest.mark.parametrize("n_entries", [0, 1, 7, 5000])
def test_entries_are_numbered_as_they_first_appear(n_entries):
    numbers = np.random.default_rng(0).integers(max(n_entries, 1), size=3 * n_entries)
    cells = [None if n == 1 else "long " * (n % 5) + str(n or "") for n in numbers.tolist()]
    seen = {}
    expected = [seen.setdefault(cell, (len(seen), row))[0] for row, cell in enumerate(cells)]
    firsts, places = factorize(pl.Series(cells, dtype=pl.String))
    assert places.tolist() == expected
    assert firsts.tolist() == [row for _, row in seen.values()]


def test_pieces_join_to_their_cells_however_each_was_packed():
    few, others = pl.Series("x", ["a", None, ""] * 20), pl.Series("x", ["b", "a"] * 20)
    many = pl.int_range(70_000, eager=True).cast(pl.String).alias("x")
    assert packed(few).cells.dtype == pl.UInt16
    assert packed(many).entries is None
    for pieces, pack, n_kept in (
        ([few, others], packed, 4),
        ([few, many], packed, None),
        ([few, many[:40_000], many[40_000:]], by_entries, None),
    ):
        column = joined(list(map(pack, pieces))).bounded()
        assert_series_equal(column.unpacked(), pl.concat(pieces))
        assert (None if column.entries is None else len(column.entries)) == n_kept


def test_factors_have_only_the_entries_that_some_cells_have():
    whole = by_entries(pl.Series("x", ["a", None, "b", "c", "b"]))
    entries, places = whole._replace(cells=whole.cells[[3, 1, 3]]).factors()
    assert entries.to_list() == [None, "c"]
    assert places.tolist() == [1, 0, 1]
