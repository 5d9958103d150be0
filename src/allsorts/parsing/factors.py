"""Cells as numbers for their distinct entries, so that work on text is done once for each."""

import numpy as np
import polars as pl

from allsorts.core.arrays import Array, Ints, evenly_spread

_SAMPLED = 4000
_STIRRER = np.uint64(0x9E3779B97F4A7C15)  # Knuth's: a product's top bits depend on all the others


def factorize(cells: pl.Series) -> tuple[Ints, Ints]:
    """The row where each distinct entry first stands, in order, and each cell's place among those.

    A null is an entry like any other. Entries are told apart by 128 bits of hashes, which is up to
    five times as quick as polars' own categories.
    """
    hashes = [cells.hash(seed).to_numpy() for seed in (1, 2)]
    leaders = _leaders(*hashes)
    firsts = np.flatnonzero(leaders == np.arange(len(cells), dtype=np.uint32))
    places = np.empty(len(cells), np.uint32)
    places[firsts] = np.arange(len(firsts))
    return firsts, places.take(leaders)


def _leaders(high: Array, low: Array) -> Ints:
    """For each pair of hashes, the first row that has it."""
    n_bits = max(len(high).bit_length(), 1)
    slots = (high >> np.uint64(64 - n_bits)).view(np.int64)
    table = np.full(1 << n_bits, len(high), np.uint32)
    np.minimum.at(table, slots, np.arange(len(high), dtype=np.uint32))
    leaders = table.take(slots).astype(np.intp)
    # Those whose slot went to another entry try again among themselves.
    if len(lost := np.flatnonzero((high.take(leaders) != high) | (low.take(leaders) != low))):
        leaders[lost] = lost[_leaders(high[lost] * _STIRRER, low[lost])]
    return leaders


def may_have_few(cells: pl.Series, most: int) -> bool:
    """Whether a sample leaves it open that a column has at most so many distinct entries."""
    some = cells[evenly_spread(len(cells), _SAMPLED)]
    return most > 0 and bool(some.n_unique() <= most * -np.expm1(-len(some) / most))
