"""The objects as validation sees them: the model's weighted coordinates, and their leading axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, one_hot, zero_filled
from allsorts.kernels.linalg import leading_directions
from allsorts.space import FeatureGroup
from allsorts.space.feature_weights import FeatureWeights, by_column
from allsorts.space.projection import typical_variance
from allsorts.space.reduction import informative

_MOST_COLUMNS = 600  # of a wide table, the best supported
_MOST_AXES = 32  # further ones add more noise to a discriminant than signal
_RIDGE = 0.1  # of a typical variance; without it, whitening magnifies noise


@dataclass(frozen=True)
class Points:
    """A row for each object."""

    columns: Floats  # NaN for a gap
    groups: list[FeatureGroup]  # what they stand for
    axes: Floats  # columns by leading directions
    scores: Floats  # each object's place on those
    recorded: Floats  # the table's columns before any adjustment, in which equal values are equal
    case_weights: Floats | None = None

    @classmethod
    def of(
        cls,
        coordinates: Floats,
        groups: Sequence[FeatureGroup],
        found: FeatureWeights,
        recorded: Floats | None = None,
    ) -> Self:
        """Without the parts that their kinds found to be noise."""
        is_kept = informative(groups, found, _MOST_COLUMNS) & [not g.is_chance for g in groups]
        weighted = coordinates * by_column(np.sqrt(found.weights), groups)
        columns = weighted[:, by_column(is_kept, groups)]
        filled = zero_filled(columns)
        axes = leading_directions(filled - filled.mean(axis=0), _MOST_AXES, n_steps=2)[0]
        if recorded is None:
            recorded = columns
        else:
            recorded = recorded[:, by_column(is_kept, groups)[: recorded.shape[1]]]
            recorded[np.isnan(columns[:, : recorded.shape[1]])] = np.nan
        return cls(columns, list(compress(groups, is_kept)), axes, filled @ axes, recorded)


def centres_of(rows: Floats, labels: Ints) -> Floats:
    """The mean of each cluster, from 0 to the highest label."""
    members = one_hot(labels, labels.max() + 1)
    return members.T @ rows / np.maximum(members.sum(axis=0), 1)[:, None]


def whitened(rows: Floats, labels: Ints) -> Floats:
    """The rows, stretched so that the clusters are round on average."""
    residuals = rows - centres_of(rows, labels)[labels]
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(rows))
    return rows @ (axes / np.sqrt(variances + _RIDGE * ridge_unit(variances, rows)))


def ridge_unit(variances: Floats, rows: Floats) -> float:
    """The `typical_variance`, which is kept positive even if there is no spread."""
    least = 1e-6 * float(np.square(rows).mean()) + 1e-30
    return max(typical_variance(variances, least), least)
