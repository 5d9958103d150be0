"""Whole matrices, for the user who asks for them and for methods that work on a sample."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.runner import has_scheduler, spread
from allsorts.kernels.pairwise import empty_matrices, fill_pairs, upper_tiles
from allsorts.space.space import Space

_BLOCKS_A_TASK = 16  # a task for Dask costs milliseconds to send


@dataclass(frozen=True)
class Distances:
    """Square float32 matrices over the objects, in their order.

    Attributes
    ----------
    fused
        The weighted mean of the scaled distances of the parts that a pair shares, from 0 to 1. A
        pair that shares none gets the mean fused distance.
    missing
        UFM: the share of the parts that could not be compared.
    disagreement
        DFM: the standard deviation of the shared parts' scaled distances, from 0 to 0.5. It is 0
        for one shared part, which is no evidence of agreement.
    parts
        Each part's own distances by name, unscaled. NaN where either object lacks the part.
    """

    fused: Floats
    missing: Floats
    disagreement: Floats
    parts: Mapping[str, Floats]


def all_distances(space: Space, *, each_part: bool = True) -> Distances:
    """The fused distance of every pair, its two uncertainties and, if asked, each part's own."""
    names = [part.name for part in space.parts] if each_part else []
    matrices = empty_matrices(3 + len(names), len(space), len(space))
    if has_scheduler():
        upper = upper_tiles(len(space), space.pair_work / _BLOCKS_A_TASK)
        answers = spread(partial(_task, space, len(names)), upper, "Measuring distances")
        for (rows, columns), pieces in zip(upper, answers, strict=True):
            for matrix, piece in zip(matrices, pieces, strict=True):
                matrix[columns, rows], matrix[rows, columns] = piece.T, piece
    else:
        fill_pairs(
            matrices, partial(_tile, space, space, len(names)), space.pair_work, symmetric=True
        )
    fused, missing, disagreement, *own = matrices
    np.fill_diagonal(fused, 0)
    return Distances(fused, missing, disagreement, dict(zip(names, own, strict=True)))


def _task(space: Space, n_own: int, tile: tuple[slice, slice]) -> Any:
    some, others = map(space.take, tile)
    matrices = empty_matrices(3 + n_own, len(some), len(others))
    fill_pairs(
        matrices, partial(_tile, some, others, n_own), space.pair_work, symmetric=tile[0] == tile[1]
    )
    return matrices


def _tile(space: Space, other: Space, n_own: int, rows: slice, columns: slice) -> list[Floats]:
    own = space.take(rows).part_distances(other.take(columns))
    return [*space.fuse(own), *own[:n_own]]
