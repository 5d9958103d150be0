"""A wide table as the fields that matter and, if those are still many, as their leading components.

Hundreds of columns cost much and tell little more than a few dozen components do. With so few, a
mixture can also allow for correlations again, which it would otherwise take for further groups.
"""

from collections.abc import Sequence
from itertools import compress
from typing import Self

import numpy as np
from msgspec.structs import replace

from allsorts.core.arrays import Floats, Mask, zero_filled
from allsorts.core.runner import blocks, run_each
from allsorts.core.stored import Stored
from allsorts.kernels.gaps import scores_despite_gaps
from allsorts.kernels.linalg import leading_directions
from allsorts.space.coordinates import FeatureGroup
from allsorts.space.feature_weights import FeatureWeights, by_column
from allsorts.space.projection import typical_variance
from allsorts.space.space import Space
from allsorts.space.table import TABLE

COMPONENTS = 32
_MOST_PLAIN, _MOST_NUMBERS = 256, 100  # coordinates; up to here each field is modelled by itself
_MOST_COLUMNS = 2000  # whose covariance is taken
_MOST_OF, _NEARLY = 0.9, 0.25  # see `informative`
_MOST_IN_LEVELS = 1 / 3  # of the weight. Latent classes do better on levels than components do
_LEAST_SHARED = 0.1  # of the objects; a covariance that rests on fewer is shrunk
_LEAST_RIDGE = 1e-3
_LEAST_VARIANCE = 0.05  # of a typical column's, so that a nearly constant one is not magnified


def is_wide(groups: Sequence[FeatureGroup]) -> bool:
    """Whether the table has enough coordinates to be reduced."""
    numbers = [group for group in groups if not group.is_categorical]
    return _table_width(groups) > _MOST_PLAIN or _table_width(numbers) > _MOST_NUMBERS


def informative(
    groups: Sequence[FeatureGroup], found: FeatureWeights, most: int = _MOST_COLUMNS
) -> Mask:
    """Every side part, and the table's best supported fields, with up to ``most`` coordinates.

    Of a wide table, they are those that have most of the weighted support between them, and all
    others with nearly as much. So fields that are all equally weak are all kept.
    """
    widths = np.array([group.width * (group.part == TABLE) for group in groups])
    if not is_wide(groups):
        return np.ones(len(groups), bool)
    order = np.argsort(-found.support, kind="stable")
    shares = np.cumsum((found.weights * np.sqrt(found.support) * (widths > 0))[order])
    least = _NEARLY * found.support[order[np.searchsorted(shares, _MOST_OF * shares[-1])]]
    is_kept = widths == 0
    is_kept[order[(found.support[order] >= least) & (np.cumsum(widths[order]) <= most)]] = True
    return is_kept


def kept_columns(groups: Sequence[FeatureGroup], is_kept: Mask) -> Mask:
    """From which groups are kept, which of the table's coordinates are."""
    return by_column(is_kept, groups)[: _table_width(groups)]


class Components(Stored):
    """Principal components of weighted columns, and perhaps further directions."""

    scales: Floats
    directions: Floats
    ridges: Floats  # for each: the variance that all of them leave, against its own

    @classmethod
    def fit(cls, columns: Floats, weights: Floats) -> Self:
        """Learn from centred columns. They keep their variance, and so their standing."""
        scales = np.sqrt(weights)
        covariance = _covariance(columns * scales.astype(np.float32))
        count = int(np.clip(len(columns) // 4, 1, COMPONENTS))
        directions, squares = leading_directions(covariance, count, n_steps=2)
        explained = np.sqrt(squares)
        left = (covariance.trace() - explained.sum()) / (len(weights) - len(explained))
        scales *= np.sqrt((covariance.diagonal() / weights).sum() / explained.sum())
        return cls(scales.astype(np.float32), directions, (left / explained).clip(_LEAST_RIDGE))

    def aimed(self, columns: Floats, memberships: Floats) -> Self:
        """A copy with further directions, which part some clusters best if fields are independent.

        Where many fields each differ a little, the leading components are partly noise.
        """
        filled, members = zero_filled(columns * self.scales), memberships.T.astype(np.float32)
        counts = members @ (columns == columns) + 1e-3
        means = members @ filled / counts
        squares = np.square(filled).sum(axis=0) - (counts * means**2).sum(axis=0)
        within = np.maximum(squares / counts.sum(axis=0), 1e-12, dtype=np.float64)
        within += _LEAST_VARIANCE * typical_variance(within)
        pulls = ((means[1:] - means[0]) / within).T
        directions = np.linalg.qr(np.hstack([self.directions, pulls]))[0]
        ridges = np.append(self.ridges, np.ones(len(means) - 1))
        return replace(self, directions=directions, ridges=ridges)

    def apply(self, columns: Floats) -> Floats:
        """The scores of some rows."""
        return scores_despite_gaps(columns * self.scales, self.directions, self.ridges)


class Reduction(Stored):
    """Narrows the table's coordinates, which come first. Other parts stay as they are."""

    is_kept: Mask  # for each of the table's coordinates
    components: Components | None

    @classmethod
    def fit(
        cls, coordinates: Floats, groups: Sequence[FeatureGroup], found: FeatureWeights
    ) -> Self | None:
        """Choose the fields, and learn any components. None if nothing would change."""
        is_informative = informative(groups, found)
        is_kept, kept = kept_columns(groups, is_informative), list(compress(groups, is_informative))
        plain = cls(is_kept, None)
        if is_wide(kept):
            columns = plain._kept(coordinates)
            weights = by_column(found.weights, groups)[: len(is_kept)][is_kept]
            is_level = by_column(np.array([g.is_categorical for g in kept]), kept)[: len(weights)]
            shares = weights * np.square(zero_filled(columns)).sum(axis=0)
            if shares @ is_level < _MOST_IN_LEVELS * shares.sum():
                return cls(is_kept, Components.fit(columns, weights))
        return None if is_kept.all() else plain

    def aimed(self, coordinates: Floats, memberships: Floats) -> Self:
        """A copy whose components are `Components.aimed` at some clusters."""
        aimed = self.components and self.components.aimed(self._kept(coordinates), memberships)
        return replace(self, components=aimed)

    def groups(self, groups: Sequence[FeatureGroup]) -> list[FeatureGroup]:
        """What the reduced columns stand for."""
        fields = [group for group in groups if group.part == TABLE]
        starts = np.cumsum([0, *(group.width for group in fields[:-1])])
        kept = list(compress(fields, self.is_kept[starts]))
        if self.components:
            weight = float(np.median([group.weight for group in kept]))
            kept = [FeatureGroup(TABLE, TABLE, len(self.components.ridges), False, weight)]
        return [*kept, *groups[len(fields) :]]

    def apply(self, coordinates: Floats) -> Floats:
        """The reduced table, and then the other parts' coordinates."""
        return self._reduced(np.delete(coordinates, np.flatnonzero(~self.is_kept), axis=1))

    def coordinates(self, space: Space) -> Floats:
        """The same for a space, whose full coordinates are never held at once."""

        def reduce_block(rows: slice) -> Floats:
            return self._reduced(space.take(rows).narrowed(self.is_kept))

        pieces = blocks(len(space), len(self.is_kept), space.encoder.least_rows)
        return space.remembered(self, lambda: np.vstack(run_each(reduce_block, pieces)))

    def _reduced(self, narrowed: Floats) -> Floats:
        if not self.components:
            return narrowed
        kept, others = np.hsplit(narrowed, [np.count_nonzero(self.is_kept)])
        return np.hstack([self.components.apply(kept), others])

    def _kept(self, coordinates: Floats) -> Floats:
        return coordinates[:, np.flatnonzero(self.is_kept)]


def _table_width(groups: Sequence[FeatureGroup]) -> int:
    return sum(group.width for group in groups if group.part == TABLE)


def _covariance(centred: Floats) -> Floats:
    """Each pair's is taken over the objects that have both, or gaps would look like structure."""
    filled, known = zero_filled(centred), (centred == centred).astype(np.float32)
    shared = len(known) if known.all() else known.T @ known
    return filled.T @ filled / np.maximum(shared, np.float32(_LEAST_SHARED * len(known)))
