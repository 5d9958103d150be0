"""Names for the array types that the layers pass to each other."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_] | Any  # NumPy's stubs let a reduction by axis be a scalar
Rows: TypeAlias = Ints | slice


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges ``start, ..., start + length - 1``, one after another."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - (ends - lengths), lengths) + np.arange(lengths.sum())


def sample_rows(n_rows: int, most: int, rng: np.random.Generator) -> Ints:
    """Up to ``most`` distinct rows at random, in their order."""
    return np.arange(n_rows) if n_rows <= most else np.sort(rng.choice(n_rows, most, replace=False))
