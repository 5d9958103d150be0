"""Fill whole distance matrices tile by tile."""

from collections.abc import Callable, Sequence

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.core.runner import run_each, tiles

MOST_CELLS = 2_500_000_000  # 10 GB: one matrix for 50,000 objects


def empty_matrices(count: int, n_rows: int, n_columns: int) -> list[Floats]:
    """Room for float32 matrices, unless they are past the limit."""
    cells = count * n_rows * n_columns
    if cells > MOST_CELLS:
        raise InputError(
            f"The distances of {n_rows:,} by {n_columns:,} objects would take {cells * 4e-9:,.0f} "
            f"GB; the limit is {MOST_CELLS * 4e-9:.0f} GB. Use fewer objects, or cluster them "
            "directly, which needs no matrix."
        )
    return [np.empty((n_rows, n_columns), np.float32) for _ in range(count)]


def fill_pairs(
    matrices: Sequence[Floats],
    block: Callable[[slice, slice], Sequence[Floats]],
    pair_work: float,
    *,
    symmetric: bool,
) -> None:
    """Fill the matrices from ``block(rows, columns)``, which gives a piece of each.

    Symmetric matrices cost half: only the tiles on and above the diagonal are computed.
    """

    def fill(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        for matrix, piece in zip(matrices, block(rows, columns), strict=True):
            matrix[rows, columns] = piece
            if symmetric and rows != columns:
                matrix[columns, rows] = piece.T

    shape = matrices[0].shape
    needed = upper_tiles(shape[0], pair_work) if symmetric else tiles(shape[0], shape[1], pair_work)
    run_each(fill, needed, "Measuring distances")


def upper_tiles(size: int, pair_work: float) -> list[tuple[slice, slice]]:
    """Those of a square matrix that are on or above its diagonal."""
    return [tile for tile in tiles(size, size, pair_work) if tile[1].start >= tile[0].start]
