"""Whole distance matrices, whose tiles are measured by the workers."""

from functools import partial

from allsorts.core.arrays import Floats
from allsorts.core.runner import spread, tiles
from allsorts.kernels.pairwise import empty_matrices
from allsorts.space import Space
from allsorts.space.matrices import Distances, all_distances

_BLOCKS_A_TASK = 16  # a task costs milliseconds to send


def spread_distances(space: Space, *, each_part: bool) -> Distances:
    """What `all_distances` gives."""
    count, names = len(space), [part.name for part in space.parts] if each_part else []
    matrices = empty_matrices(3 + len(names), count, count)
    every = tiles(count, count, space.pair_work / _BLOCKS_A_TASK)
    upper = [(rows, columns) for rows, columns in every if columns.start >= rows.start]
    answers = spread(partial(_tile, space, each_part), upper, "Measuring distances")
    for (rows, columns), pieces in zip(upper, answers, strict=True):
        for matrix, piece in zip(matrices, pieces, strict=True):
            matrix[columns, rows], matrix[rows, columns] = piece.T, piece
    fused, missing, disagreement, *own = matrices
    return Distances(fused, missing, disagreement, dict(zip(names, own, strict=True)))


def _tile(space: Space, each_part: bool, tile: tuple[slice, slice]) -> list[Floats]:
    rows, columns = tile
    other = None if rows == columns else space.take(columns)
    found = all_distances(space.take(rows), other, each_part=each_part)
    return [found.fused, found.missing, found.disagreement, *found.parts.values()]
