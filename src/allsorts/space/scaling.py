"""Bring each part's distances into [0, 1], so that they can be averaged."""

from typing import Self

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.stored import Stored
from allsorts.kernels.fusion import look_up

_CELLS = 4096  # the table stays in the first-level cache


class RankScaling(Stored, tag="rank"):
    """A distance becomes the share of pairs that are closer, which no outlier can distort.

    Zero stays zero. Distances beyond any that were fitted still rise towards 1, so that a far
    object has a nearest cluster.
    """

    midpoint: float
    table: Floats

    @classmethod
    def fit(cls, distances: Floats) -> Self:
        """Learn from the distances of distinct pairs."""
        distinct, counts = np.unique(distances, return_counts=True)
        ranks = (np.cumsum(counts) - (counts - 1) / 2) / (len(distances) + 1)
        distinct, ranks = distinct[distinct > 0].astype(np.float64), ranks[distinct > 0]
        midpoint = (
            distinct[min(int(np.searchsorted(ranks, 0.5)), len(distinct) - 1)] if len(ranks) else 1
        )
        knots = np.concatenate([[0], distinct / (distinct + midpoint), [1]])
        table = np.interp(np.arange(_CELLS + 2) / _CELLS, knots, np.concatenate([[0], ranks, [1]]))
        return cls(float(midpoint), table.astype(np.float32))

    def apply(self, distances: Floats, out: Floats) -> None:
        """Write the scaled distances, of which there may be any shape, to contiguous ``out``."""
        look_up(distances.ravel(), np.float32(self.midpoint), self.table, out.ravel())


class MaxScaling(Stored, tag="max"):
    """Divide by the largest distance, as the fusion papers do. One outlier flattens the rest."""

    largest: float

    def apply(self, distances: Floats, out: Floats) -> None:
        """Write the scaled distances to ``out``."""
        np.minimum(distances / np.float32(self.largest or 1), 1, out=out)
