"""How strongly each pair of fields and parts goes together, a few rows of pairs at a time."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from scipy import sparse

from allsorts.core.arrays import Floats, zero_filled
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.linalg import leading_directions
from allsorts.space.coordinates import FeatureGroup

Answer = TypeVar("Answer")

_MOST_PAIRED = 2000  # groups; all pairs of more would take seconds
_WITNESSES, _AXES = 1000, 16
_LEAST_GROUPS = 128  # in a block, which keeps the matrix product at full speed


class Associations:
    """RV coefficients (Robert and Escoufier, 1976). For two numbers, the squared correlation.

    Attributes
    ----------
    variances : array
        The total variance of each group of the coordinates.
    witnesses : array
        The groups that each is set against: all, or of very many those with most share in the
        leading axes, where the related ones are.
    """

    def __init__(self, coordinates: Floats, groups: Sequence[FeatureGroup]) -> None:
        known, widths = ~np.isnan(coordinates), [group.width for group in groups]
        centred = zero_filled(coordinates).astype(np.float32, copy=False)
        centred -= known * (centred.sum(axis=0) / known.sum(axis=0).clip(1)).astype(np.float32)
        self._columns = np.ascontiguousarray(centred.T) / np.float32(len(centred) ** 0.5)
        self._starts, width = np.cumsum([0, *widths]), len(self._columns)
        members = np.ones(width, np.float32), np.arange(width), self._starts
        self._owners = sparse.csr_array(members, (len(groups), width))
        squares = np.vecdot(self._columns, self._columns).astype(np.float64)
        self.variances = self._owners @ squares + 1e-20
        self._norms = self.variances.copy()
        for at in np.flatnonzero(np.array(widths) > 1):
            own = self._columns[self._starts[at] : self._starts[at + 1]]
            self._norms[at] = np.linalg.norm(own @ own.T) + 1e-20
        # At unit norm, float32 holds the squares of any weight's covariances.
        self._columns *= np.repeat(self._norms**-0.5, widths).astype(np.float32)[:, None]
        self.witnesses = np.arange(len(groups))
        if len(groups) > _MOST_PAIRED:
            axes, squares = leading_directions(self._columns.T, _AXES)
            shares = self._owners @ (axes**2 @ squares)
            self.witnesses = np.sort(np.argsort(-shares, kind="stable")[:_WITNESSES])

    def map(
        self, reduce: Callable[[slice, Floats, Floats], Answer], n_effective: int | None = None
    ) -> list[Answer]:
        """Reduce each block of groups, from their coefficients with the witnesses and by chance.

        A group's coefficient with itself is 0. Memory is linear in the number of groups.
        """
        count, size = len(self.variances), n_effective or self._columns.shape[1]
        spreads = (self.variances / self._norms / size**0.5).astype(np.float32)
        # Beyond the mean under independence: about the largest of this many chi-squares.
        beyond = np.float32(2 * (np.log(count) + 1) / size)
        kept = self._owners[self.witnesses].indices
        others, owners = self._columns[kept], self._owners[self.witnesses][:, kept]

        def block(rows: slice) -> Answer:
            columns = slice(self._starts[rows.start], self._starts[rows.stop])
            squares = np.square(others @ self._columns[columns].T)
            observed = self._owners[rows, columns] @ (owners @ squares).T
            observed[np.arange(count)[rows, None] == self.witnesses] = 0
            chance = np.outer(spreads[rows], spreads[self.witnesses]) + beyond
            return reduce(rows, observed.clip(0, 1), chance)

        return run_each(block, blocks(count, others.size / 16, _LEAST_GROUPS))
