"""How confounders move and stretch some columns.

The model is ComBat's (Johnson, Li and Rabinovic, 2007): an effect on each column's location and one
on its spread, shrunk by empirical Bayes. We shrink across a column's levels, so that it serves for
a few unlike fields too, and fit several confounders by backfitting.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, Self

import numpy as np

from allsorts.core.arrays import Floats, evenly_spread, zero_filled
from allsorts.core.runner import blocks, run_each
from allsorts.core.stored import Stored
from allsorts.space.confounders import Design

_LEAST_OBJECTS, _OBJECTS_AN_EFFECT, _MOST_CELLS = 4000, 500, 2_000_000  # that are learned from
_ROUNDS = 3  # of pulling in outliers
_MOST_SWEEPS, _SETTLED = 30, 0.01  # over several confounders; the last moves by so many deviations
_OUTLYING = 4.0  # deviations; a residual beyond that counts as there (Huber, 1964)
_MOST_SHRUNK = 1.5  # standard errors, or one odd site among many would keep its effect
_MOST_STRETCHED = 10.0  # times the usual spread, or its inverse
_NOTHING_LEFT = 1e-3  # of a column's spread; less is rounding
_TINY = 1e-30


class Effects(Stored):
    """Tables with a column for each column, and the rows of a `Design`.

    A value becomes ``mean + gain * (value - mean - shift) / exp(log_spread)``.
    """

    means: Floats
    shifts: Floats
    log_spreads: Floats
    gains: Floats  # what gives a column back the spread that it had; 0 if none is left

    @classmethod
    def fit(
        cls, columns: Floats, design: Design, weights: Floats, unit: float | None = None
    ) -> Self:
        """Learn from columns with NaN for gaps. Their ``unit`` is by default their deviation."""
        return cls._by_blocks(lambda some: some.of_numbers(unit), columns, design, weights)

    @classmethod
    def of_shares(cls, indicators: Floats, design: Design, weights: Floats) -> Self:
        """The same for columns of 0 and 1, which have no outliers and no spread of their own."""
        return cls._by_blocks(_Backfitting.of_shares, indicators, design, weights)

    @classmethod
    def _by_blocks(
        cls,
        learn: Callable[["_Backfitting"], tuple[Floats, ...]],
        columns: Floats,
        design: Design,
        weights: Floats,
    ) -> Self:
        most = min(_MOST_CELLS // columns.shape[1], _OBJECTS_AN_EFFECT * design.starts[-1])
        rows = evenly_spread(len(columns), max(_LEAST_OBJECTS, int(most)))
        design, columns = design.take(rows), columns[rows]
        counts = weights[rows].astype(float)
        counts *= counts.sum() / max(counts @ counts, _TINY)  # they add up to the effective size

        def fit_some(some: slice) -> tuple[Floats, ...]:
            return learn(_Backfitting(columns[:, some], design, counts))

        pieces = run_each(fit_some, blocks(columns.shape[1], 100 * len(columns), 8), "Adjusting")
        return cls(*(np.hstack(each).astype(np.float32) for each in zip(*pieces, strict=True)))

    def expected(self, design: Design) -> Floats:
        """What the confounders foretell for each object."""
        expected = design.matrix @ self.shifts
        expected += self.means
        return expected

    def removed(self, columns: Floats, design: Design) -> Floats:
        """The columns as they would be if all objects were alike in the confounders."""
        left, stretch = self.expected(design), design.matrix @ -self.log_spreads
        np.subtract(columns, left, out=left)
        left *= np.exp(stretch, out=stretch)
        left *= self.gains
        left += self.means
        return left


class _Term:
    """Least squares on the rows of one confounder, for columns that each have their own gaps."""

    def __init__(self, matrix: Any, counts: Floats) -> None:
        self.matrix, self._counts, self._inverses = matrix, counts, None
        if matrix.nnz == matrix.shape[0]:  # levels, of which no object has two
            self.sizes = matrix.T @ counts + 1e-9
        else:
            shares, width = matrix.toarray(), matrix.shape[1]
            pairs = (shares[:, :, None] * shares[:, None, :]).reshape(len(shares), -1)
            grams = (counts.T @ pairs).reshape(-1, width, width)
            self._inverses = np.linalg.inv(grams + 1e-9 * np.eye(width))
            self.sizes = 1 / self._inverses.diagonal(axis1=1, axis2=2).T
        self._n_used = np.count_nonzero(self.sizes > 1e-6, axis=0)
        self._n_free = np.maximum(counts.sum(axis=0) - self._n_used, 1)

    def estimate(self, centred: Floats, n_spent: int = 0) -> tuple[Floats, Floats]:
        """Each row's effect, and the share of it to believe (Efron and Morris, 1972).

        ``n_spent`` objects of each row went into the fit that gave these values.
        """
        weighted = centred * self._counts
        sums = self.matrix.T @ weighted
        if self._inverses is None:
            effects = sums / self.sizes
        else:
            effects = np.einsum("cij,jc->ic", self._inverses, sums)
        between = (effects * sums).sum(axis=0)
        noise = (np.einsum("ij,ij->j", weighted, centred) - between).clip(_TINY) / self._n_free
        n_contrasts = np.maximum(self._n_used - 1, 1)
        signal = (between / n_contrasts - noise).clip(0) * self._n_used / self._n_free
        errors = noise / (self.sizes - n_spent).clip(1e-9)
        doubt = np.minimum(
            errors / (signal + errors), _MOST_SHRUNK * np.sqrt(errors / (effects**2 + _TINY))
        )
        return effects, 1 - doubt


class _Backfitting:
    """Fits each confounder in turn to what the others leave."""

    def __init__(self, columns: Floats, design: Design, counts: Floats) -> None:
        self._values = zero_filled(columns).astype(np.float64, order="C")
        self._counts = np.ascontiguousarray(counts[:, None] * (columns == columns))
        self._totals = self._counts.sum(axis=0) + _TINY
        self._matrix = design.matrix.astype(np.float64)
        self._terms = [
            (slice(*ends), _Term(self._matrix[:, slice(*ends)], self._counts))
            for ends in pairwise(design.starts)
        ]

    def of_shares(self) -> tuple[Floats, ...]:
        """The fields of `Effects`, with none on the spread."""
        means = self._mean(self._values)
        shifts = np.zeros((self._matrix.shape[1], len(means)))
        residuals = self._values - means
        whole = self._deviation(residuals)
        self._shift(residuals, shifts)
        is_left = self._deviation(residuals) > _NOTHING_LEFT * whole
        return means, shifts, np.zeros_like(shifts), is_left.astype(float)

    def of_numbers(self, unit: float | None) -> tuple[Floats, ...]:
        """The fields of `Effects`. The bound on residuals narrows as more is explained."""
        means = self._mean(self._values)
        residuals, shifts = self._values - means, np.zeros((self._matrix.shape[1], len(means)))
        bound = reach = _OUTLYING * (unit or self._deviation(residuals))
        whole = self._deviation(residuals.clip(-reach, reach))
        for _ in range(_ROUNDS):
            means += (drift := self._mean(residuals))
            self._shift(residuals - drift, shifts)
            residuals = self._values - means - self._matrix @ shifts
            bound = reach * self._deviation(residuals.clip(-bound, bound)) / whole
            residuals = residuals.clip(-bound, bound)
        log_spreads = self._log_variances(residuals**2) / 2
        left = self._deviation(residuals * np.exp(-(self._matrix @ log_spreads)))
        return means, shifts, log_spreads, np.where(left > _NOTHING_LEFT * whole, whole / left, 0)

    def _shift(self, residuals: Floats, shifts: Floats) -> None:
        """Improve the shifts and their residuals, in place."""
        for _ in range(_MOST_SWEEPS if len(self._terms) > 1 else 1):
            before = shifts.copy()
            for rows, term in self._terms:
                residuals += term.matrix @ shifts[rows]
                shifts[rows] = np.multiply(*term.estimate(residuals))
                residuals -= term.matrix @ shifts[rows]
            if (np.abs(shifts - before) < _SETTLED * self._deviation(residuals)).all():
                break

    def _log_variances(self, squares: Floats) -> Floats:
        logs, most = np.zeros((self._matrix.shape[1], squares.shape[1])), _MOST_STRETCHED**2
        for rows, term in [*self._terms, *self._terms[:-1]]:  # each sees all the others once
            logs[rows] = 0
            ratios = squares * np.exp(-(self._matrix @ logs))
            excess, trust = term.estimate(ratios / (self._mean(ratios) + _TINY) - 1, n_spent=1)
            logs[rows] = trust * np.log((1 + excess).clip(1 / most, most))
        return logs

    def _mean(self, values: Floats) -> Floats:
        return np.einsum("ij,ij->j", values, self._counts) / self._totals

    def _deviation(self, centred: Floats) -> Floats:
        return np.sqrt(self._mean(centred**2)) + _TINY
