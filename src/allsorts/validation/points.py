"""The objects as validation sees them: weighted coordinates, with each field's columns known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask, zero_filled
from allsorts.kernels.linalg import leading_directions
from allsorts.space import FeatureGroup
from allsorts.space.feature_weights import FeatureWeights, by_column
from allsorts.space.reduction import Reduction
from allsorts.space.table import TABLE

_MOST_COLUMNS = 32  # further directions add more noise to a discriminant than they add signal


@dataclass(frozen=True)
class Points:
    """A row for each object."""

    columns: Floats  # weighted, NaN for a gap
    fields: Ints  # the field or part of each column
    is_level: Mask  # the columns of categories
    is_scalar: Mask  # and of all the table's own fields, whose values may tie

    @classmethod
    def of(cls, coordinates: Floats, groups: Sequence[FeatureGroup], found: FeatureWeights) -> Self:
        """Under the model's feature weights. Parts that are known to be noise count for nothing."""
        weights = np.where([group.is_chance for group in groups], 0, found.weights)
        columns = coordinates * by_column(np.sqrt(weights), groups)
        is_level = by_column(np.array([group.is_categorical for group in groups]), groups)
        is_scalar = by_column(np.array([group.part == TABLE for group in groups]), groups)
        return cls(columns, by_column(np.arange(len(groups)), groups), is_level, is_scalar)

    @cached_property
    def axes(self) -> Floats:
        """The leading directions, as columns."""
        return leading_directions(zero_filled(self.columns), _MOST_COLUMNS, n_steps=2)[0]

    @cached_property
    def scores(self) -> Floats:
        """Each object's place on the axes."""
        return zero_filled(self.columns) @ self.axes
