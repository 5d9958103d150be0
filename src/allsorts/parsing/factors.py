"""Cells as numbers for their distinct entries, so that work on text is done once for each."""

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, evenly_spread

_GLANCED = 1000  # cells, to see whether they come in runs


def factorize(strings: pl.Series) -> tuple[Ints, Ints]:
    """The row where each distinct entry first stands, in order, and each cell's place among those.

    A null is an entry like any other.
    """
    top = strings.head(_GLANCED)
    if 2 * len(top.rle()) >= len(top):
        return _factorized(strings)
    # An id, a date or an order often stands on many lines in a row, and is looked up once.
    lengths, heads = strings.rle().struct.unnest()
    (firsts, places), counts = _factorized(heads), lengths.to_numpy().astype(np.intp)
    return (np.cumsum(counts) - counts)[firsts], np.repeat(places, counts)


def _factorized(strings: pl.Series) -> tuple[Ints, Ints]:
    labels = strings.cast(pl.Categorical(pl.Categories.random()))
    codes = (labels.to_physical() + 1).fill_null(0).to_numpy()
    # Polars' own numbers depend on how its threads ran.
    firsts = np.full(int(codes.max(initial=0)) + 1, len(codes))
    np.minimum.at(firsts, codes, np.arange(len(codes)))
    order = np.argsort(firsts, kind="stable")[: np.count_nonzero(firsts < len(codes))]
    places = np.zeros(len(firsts), np.uint32)
    places[order] = np.arange(len(order))
    return firsts[order], places.take(codes)


def may_have_few(cells: pl.Series, most: int) -> bool:
    """Whether a sample leaves it open that a column has at most so many distinct entries."""
    some = cells[evenly_spread(len(cells), most // 8)]
    return bool(some.n_unique() <= most * -np.expm1(-len(some) / most))
