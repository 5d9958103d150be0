"""A very wide table of numbers as the leading components of its weighted fields.

Hundreds of columns cost much and tell little more than a few dozen components do. With so few, a
mixture can also allow for correlations again, which it would otherwise take for further groups.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, zero_filled
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.gaps import scores_despite_gaps
from allsorts.kernels.linalg import leading_directions
from allsorts.methods.relevance import Relevance, by_column
from allsorts.space import Group, Space
from allsorts.space.table import TABLE

COMPONENTS = 32
_MOST_PLAIN, _MOST_NUMBERS = 256, 100  # coordinates; up to here each field is modelled by itself
_MOST_COLUMNS = 2000  # those with most weight
_LEAST_SHARED = 0.1  # of the objects; a covariance that rests on fewer is shrunk
_LEAST_RIDGE = 1e-3
_LEAST_VARIANCE = 0.05  # of a typical column's, so that a nearly constant one is not magnified
_LEAST_ROWS = 2048  # in a block, since each field costs a fixed time in each


def is_wide(groups: Sequence[Group]) -> bool:
    """Whether the table has enough coordinates to be condensed."""
    numbers = [group for group in groups if not group.is_categorical]
    return _table_width(groups) > _MOST_PLAIN or _table_width(numbers) > _MOST_NUMBERS


@dataclass(frozen=True, eq=False)
class Condenser:
    """Puts components in the place of the table's coordinates. Other parts stay as they are."""

    width: int  # of the table, whose coordinates come first
    columns: Ints
    scales: Floats
    directions: Floats
    ridges: Floats  # for each component: the variance that all of them leave, against its own

    @classmethod
    def fit(cls, coordinates: Floats, groups: Sequence[Group], found: Relevance) -> Self | None:
        """Learn the components, unless the table is narrow or its weight is mostly in categories.

        The components of rare levels are far from normal, and latent classes do better on them.
        """
        if not is_wide(groups):
            return None
        width = _table_width(groups)
        weights = by_column(found.weights, groups)[:width]
        variances = np.square(zero_filled(coordinates[:, :width])).mean(axis=0)
        is_level = by_column(np.array([group.is_categorical for group in groups]), groups)[:width]
        if (weights * variances) @ np.where(is_level, -1, 1) <= 0:
            return None
        columns = np.sort(np.argsort(-weights, kind="stable")[:_MOST_COLUMNS])
        scales = np.sqrt(weights[columns])
        covariance = _covariance(coordinates[:, columns] * scales.astype(np.float32))
        count = int(np.clip(len(coordinates) // 4, 1, COMPONENTS))
        directions, squares = leading_directions(covariance, count, n_steps=2)
        explained = np.sqrt(squares)
        left = (covariance.trace() - explained.sum()) / (len(columns) - len(explained))
        scales *= np.sqrt(variances.sum() / explained.sum())  # it keeps its standing among parts
        ridges = np.maximum(left / explained, _LEAST_RIDGE)
        return cls(width, columns, scales.astype(np.float32), directions, ridges)

    def aimed(self, coordinates: Floats, memberships: Floats) -> Self:
        """A copy with further directions, which part some clusters best if fields are independent.

        Where many fields each differ a little, the leading components are partly noise.
        """
        weighted = self._weighted(coordinates)
        filled, members = zero_filled(weighted), memberships.T.astype(np.float32)
        counts = members @ (weighted == weighted) + 1e-3
        means = members @ filled / counts
        squares = np.square(filled).sum(axis=0) - (counts * means**2).sum(axis=0)
        within = np.maximum(squares / counts.sum(axis=0), 1e-12, dtype=np.float64)
        within += _LEAST_VARIANCE * (within @ within) / within.sum()
        pulls = ((means[1:] - means[0]) / within).T
        directions = np.linalg.qr(np.hstack([self.directions, pulls]))[0]
        ridges = np.append(self.ridges, np.ones(len(means) - 1))
        return replace(self, directions=directions, ridges=ridges)

    def groups(self, groups: Sequence[Group]) -> list[Group]:
        """What the condensed columns stand for."""
        fields = [group for group in groups if group.part == TABLE]
        weight = float(np.median([group.weight for group in fields]))
        return [Group(TABLE, TABLE, len(self.ridges), False, weight), *groups[len(fields) :]]

    def apply(self, coordinates: Floats) -> Floats:
        """The components, and then the other parts' coordinates."""
        scores = scores_despite_gaps(self._weighted(coordinates), self.directions, self.ridges)
        return np.hstack([scores, coordinates[:, self.width :]])

    def coordinates(self, space: Space) -> Floats:
        """The same for a space, whose full coordinates are never held at once."""

        def condense(rows: slice) -> Floats:
            return self.apply(space.take(rows).coordinates)

        pieces = blocks(len(space), self.width, _LEAST_ROWS)
        return space.remembered(self, lambda: np.vstack(run_each(condense, pieces)))

    def _weighted(self, coordinates: Floats) -> Floats:
        weighted = coordinates[:, self.columns]
        weighted *= self.scales
        return weighted


def _table_width(groups: Sequence[Group]) -> int:
    return sum(group.width for group in groups if group.part == TABLE)


def _covariance(centred: Floats) -> Floats:
    """Each pair's is taken over the objects that have both, or gaps would look like structure."""
    filled, known = zero_filled(centred), (centred == centred).astype(np.float32)
    shared = len(known) if known.all() else known.T @ known
    return filled.T @ filled / np.maximum(shared, np.float32(_LEAST_SHARED * len(known)))
