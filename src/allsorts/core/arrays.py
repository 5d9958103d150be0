"""The array types that the layers pass to each other, and small operations on them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_] | Any  # NumPy's stubs let a reduction by axis be a scalar
Rows: TypeAlias = Ints | slice

_GOLDEN = 0.6180339887


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges ``start, ..., start + length - 1``, one after another."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - (ends - lengths), lengths) + np.arange(lengths.sum())


def sample_rows(n_rows: int, most: int, rng: np.random.Generator) -> Ints:
    """Up to ``most`` distinct rows at random, in their order."""
    return np.arange(n_rows) if n_rows <= most else np.sort(rng.choice(n_rows, most, replace=False))


def evenly_spread(n_rows: int, most: int) -> Rows:
    """Up to ``most`` rows. Steps of the golden ratio cannot fall in with a pattern that repeats."""
    return slice(None) if n_rows <= most else (np.arange(most) * _GOLDEN % 1 * n_rows).astype(int)


def evenly_spaced(n_rows: int, most: int) -> Ints:
    """Up to ``most`` rows at equal steps, from the first to the last."""
    return np.linspace(0, n_rows - 1, min(n_rows, most)).astype(int)


def zero_filled(values: Floats) -> Floats:
    """A copy with 0 for each gap."""
    return np.where(values == values, values, 0)


def column_means(rows: Floats) -> Floats:
    """The float64 mean of each column's values; 0 for a column of gaps."""
    counts = np.count_nonzero(~np.isnan(rows), axis=0)
    return zero_filled(rows).sum(axis=0, dtype=np.float64) / np.maximum(counts, 1)


def one_hot(labels: Ints, count: int) -> Floats:
    """A float32 indicator row for each label; zeros for -1."""
    return (labels[:, None] == np.arange(count)).astype(np.float32)


def rows_where(mask: Mask) -> Rows:
    """The rows that are marked. If all are, taking them copies nothing."""
    return slice(None) if mask.all() else np.flatnonzero(mask)


def joined(pieces: list[Array], axis: int = 0) -> Array:
    """The pieces as one array. A lone piece is not copied."""
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis)
