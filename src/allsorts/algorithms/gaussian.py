"""A normal distribution fitted to rows with gaps, and what it expects in those gaps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, column_means, zero_filled
from allsorts.core.runner import blocks
from allsorts.kernels.gaps import rows_by_pattern

_STEPS = 6  # of EM; more hardly move a fill
_EM_WORK = 3e8  # for each step; it bounds the rows used when each has very many gaps


@dataclass(frozen=True)
class MultivariateNormal:
    """A mean and a covariance, for columns on about the same scale."""

    mean: Floats
    covariance: Floats

    @classmethod
    def fit(cls, rows: Floats, ridge: float) -> Self:
        """Learn by expectation and maximisation, from rows in random order. NaN is a gap."""
        gaps = np.isnan(rows).sum(axis=1)
        rows = rows[: max(np.searchsorted(np.cumsum(gaps**3), _EM_WORK), 200)]
        mean, width = column_means(rows), rows.shape[1]
        centred = zero_filled(rows - mean)
        roots = np.sqrt(np.maximum((~np.isnan(rows)).sum(axis=0), 1))
        model = cls(mean, centred.T @ centred / np.outer(roots, roots))
        groups = list(_by_gap_count(rows))
        for _ in range(_STEPS if groups else 0):
            precision = model._precision(ridge)
            filled, doubt = model._expected(rows, groups, precision), np.zeros(width * width)
            for _, columns in groups:
                cells = columns[:, :, None] * width + columns[:, None]
                inverses = np.linalg.inv(precision.take(cells))
                doubt += np.bincount(cells.ravel(), inverses.ravel(), len(doubt))
            mean = filled.mean(axis=0)
            scatter = (filled - mean).T @ (filled - mean) + doubt.reshape(width, width)
            model = cls(mean, scatter / len(rows))
        return model

    def filled(self, rows: Floats, ridge: float) -> Floats:
        """The rows, with each gap at its mean given the rest. ``ridge`` is added to variances."""
        return self._expected(rows, list(_by_gap_count(rows)), self._precision(ridge))

    def _precision(self, ridge: float) -> Floats:
        return np.linalg.inv(self.covariance + ridge * np.eye(len(self.mean)))

    def _expected(self, rows: Floats, groups: list[tuple[Ints, Ints]], precision: Floats) -> Floats:
        # Through the precision, each row needs a system only as large as its own gaps.
        centred = zero_filled(rows - self.mean)
        pulls = centred @ precision
        for members, columns in groups:
            pull = pulls[members[:, None], columns]
            if (columns == columns[0]).all():  # as where a whole part is absent: one system serves
                shifts = np.linalg.solve(precision[np.ix_(columns[0], columns[0])], pull.T).T
            else:
                within = precision[columns[:, :, None], columns[:, None]]
                shifts = np.linalg.solve(within, pull[..., None])[..., 0]
            centred[members[:, None], columns] = -shifts
        return centred + self.mean


def _by_gap_count(rows: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Blocks of rows with equally many gaps, and the columns of each row's gaps."""
    gaps = np.isnan(rows)
    gappy = rows_by_pattern(gaps)
    counts = gaps[gappy].sum(axis=1)
    for count in np.unique(counts):
        members = gappy[counts == count]
        for block in blocks(len(members), 4 * count**2):
            yield members[block], np.nonzero(gaps[members[block]])[1].reshape(-1, count)
