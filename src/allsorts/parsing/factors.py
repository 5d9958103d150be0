"""Cells as numbers for their distinct entries, so that work on text is done once for each."""

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, evenly_spread
from allsorts.kernels.hashing import Numbering

_SAMPLED = 4000


def factorize(cells: pl.Series, known: Numbering | None = None) -> tuple[Ints, Ints]:
    """The row where each distinct entry first stands, in order, and each cell's place among those.

    A null is an entry like any other. Entries are told apart by 128 bits of hashes, which is
    several times as quick as polars' own categories. Those that are ``known`` keep their places.
    """
    return (known or Numbering()).add(cells.hash(1).to_numpy(), cells.hash(2).to_numpy())


def may_have_few(cells: pl.Series, most: int) -> bool:
    """Whether a sample leaves it open that a column has at most so many distinct entries."""
    some = cells[evenly_spread(len(cells), _SAMPLED)]
    return most > 0 and bool(some.n_unique() <= most * -np.expm1(-len(some) / most))
