"""The objects as the default sees them: all within a bound, and a sample for the search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from allsorts.algorithms.latent_classes import Layout, Observations
from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.space import FeatureGroup, Space
from allsorts.space.feature_weights import learn_weights
from allsorts.space.reduction import Reduction, is_wide

_SAMPLED = 1500  # objects; the trees take time in proportion to their square
_PER_CLUSTER, MOST_SAMPLED = 40, 4000  # where many clusters are asked for
_MOST_CELLS = 5_000_000  # coordinates in the final steps, which hold them several times over


@dataclass(frozen=True)
class SearchSample:
    """Coordinates, reduced if the table is wide, and the rows of them that the ensemble sees."""

    space: Space
    reduction: Reduction | None
    groups: Sequence[FeatureGroup]
    coordinates: Floats
    layout: Layout
    rows: Ints

    @classmethod
    def draw(cls, space: Space, most: int, rng: np.random.Generator) -> Self:
        """One that is large enough for up to ``most`` clusters."""
        groups, weights, reduction = space.groups, space.feature_weights, None
        if is_wide(groups):
            reduction = Reduction.fit(space.sample(_SAMPLED, rng).coordinates, groups, weights)
            groups = reduction.groups(groups) if reduction else groups
        size = size_for(most)
        space = bounded(space, groups, size, rng)
        coordinates = reduction.coordinates(space) if reduction else space.coordinates
        rows = sample_rows(len(space), size, rng)
        weights = learn_weights(coordinates[rows], groups) if reduction else weights
        layout = Layout.fit(coordinates[rows], groups, weights)
        return cls(space, reduction, groups, coordinates, layout, rows)

    @cached_property
    def data(self) -> Observations:
        """The sample, for the mixture."""
        return self.layout.split(self.coordinates[self.rows])

    @cached_property
    def everyone(self) -> Observations:
        """All the objects, likewise."""
        return self.data if self.is_whole else self.layout.split(self.coordinates)

    @property
    def is_whole(self) -> bool:
        """Whether the sample is all the objects."""
        return len(self.rows) == len(self.coordinates)

    def weighted(self, rows: Ints) -> Floats:
        """Some objects' coordinates, scaled by the feature weights."""
        return (self.coordinates[rows] * self.layout.scales).astype(np.float32)


def size_for(most: int) -> int:
    """How many objects a search for up to ``most`` clusters takes."""
    return min(max(_SAMPLED, _PER_CLUSTER * most), MOST_SAMPLED)


def bounded(
    space: Space, groups: Sequence[FeatureGroup], least: int, rng: np.random.Generator
) -> Space:
    """As many of the objects as can be held with these groups' coordinates."""
    width = sum(group.width for group in groups)
    return space.sample(max(least, _MOST_CELLS // max(width, 1)), rng)
