"""Whole matrices, for the user who asks for them and for methods that work on a sample."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.kernels.pairwise import empty_matrices, fill_pairs
from allsorts.space.space import Space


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


def all_distances(space: Space, other: Space | None = None, *, each_part: bool = True) -> Distances:
    """The fused distance of every pair, its two uncertainties and, if asked, each part's own."""
    names = [part.name for part in space.parts] if each_part else []
    targets = space if other is None else other

    def tile(rows: slice, columns: slice) -> list[Floats]:
        own = space.take(rows).part_distances(targets.take(columns))
        return [*space.fuse(own), *own[: len(names)]]

    matrices = empty_matrices(3 + len(names), len(space), len(targets))
    fill_pairs(matrices, tile, space.pair_work, symmetric=other is None)
    fused, missing, disagreement, *own = matrices
    if other is None:
        np.fill_diagonal(fused, 0)
    return Distances(fused, missing, disagreement, dict(zip(names, own, strict=True)))
