"""How much of each column's variance lies between some groups."""

from typing import NamedTuple, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, column_means, zero_filled
from allsorts.kernels.lloyd import sums_of


class Anova(NamedTuple):
    """A one-way analysis of variance of each column, over the values that it has.

    Where no label has two values, ``between`` and ``within`` are 0.
    """

    between: Floats  # the sum of squares between the labels, less what chance gives
    within: Floats  # the variance within them
    total: Floats  # the sum of squares about the mean
    n_known: Floats

    @classmethod
    def of(cls, columns: Floats, labels: Ints) -> Self:
        """Objects with the label -1 are left out."""
        columns, labels = columns[labels >= 0], labels[labels >= 0]
        centred = (columns - column_means(columns)).astype(np.float32)
        sums, counts = sums_of(centred, labels, labels.max(initial=0) + 1)
        between = (np.square(sums) / counts.clip(1)).sum(axis=0)
        n_known, n_labels = counts.sum(axis=0), np.count_nonzero(counts, axis=0)
        total = np.square(zero_filled(centred)).sum(axis=0, dtype=np.float64)
        within = (total - between).clip(0) / (n_known - n_labels).clip(1)
        beyond_chance = np.where(n_known > n_labels, between - (n_labels - 1) * within, 0)
        return cls(beyond_chance, within, total, n_known)
