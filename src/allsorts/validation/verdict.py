"""Whether the objects form clusters, a gradient or nothing."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from allsorts.core.arrays import Floats, column_means, zero_filled
from allsorts.kernels.euclidean import unit_rows
from allsorts.kernels.linalg import leading_directions
from allsorts.space import FeatureGroup, Space
from allsorts.space.feature_weights import by_column, split_columns
from allsorts.space.table import TABLE

Verdict: TypeAlias = Literal["clusters", "gradient", "none"]

REASONS: dict[Verdict, str] = {
    "clusters": "Few objects lie between the groups, and no one category or count explains that.",
    "gradient": "The fields are related, but no cut falls in a sure valley: they form a continuum.",
    "none": "No cut falls in a sure valley, and the fields are no more related than by chance.",
}

_RELATED, _FEW_FIELDS = 10, 16  # objects times association, which chance stays below in so few
_ELONGATED = 1.5  # times the largest variance that noise would give


def verdict_on(space: Space, n_real_groups: int) -> Verdict:
    """Without groups, there is a gradient if anything varies together beyond chance."""
    if n_real_groups > 1:
        return "clusters"
    coordinates, groups = space.coordinates, space.groups
    is_gradient = (
        space.feature_weights.association.max() > chance_association(len(groups), len(space))
        or _has_elongated_part(coordinates, groups)
        or _share_a_factor(coordinates, groups)
    )
    return "gradient" if is_gradient else "none"


def chance_association(n_fields: int, n_objects: int) -> float:
    """What the strongest association among some unrelated fields stays below."""
    return float(_RELATED + 2 * np.log(max(n_fields / _FEW_FIELDS, 1))) / n_objects


def _has_elongated_part(coordinates: Floats, groups: Sequence[FeatureGroup]) -> bool:
    """A part's coordinates are uncorrelated, so its relations show in their variances."""
    for group, columns in zip(groups, split_columns(coordinates, groups), strict=True):
        if group.part != TABLE and group.width > 1 and not group.is_chance:
            variances = column_means(columns**2)
            if variances.max() > _long_axis(columns) * np.median(variances):
                return True
    return False


def _share_a_factor(coordinates: Floats, groups: Sequence[FeatureGroup]) -> bool:
    """Among few objects, many numbers can have a long axis though no two are surely related."""
    is_number = np.array(
        [group.part == TABLE and not (group.is_categorical or group.circle) for group in groups]
    )
    numbers = coordinates[:, by_column(is_number, groups)]
    centred = zero_filled(numbers - column_means(numbers))
    squares = leading_directions(unit_rows(centred.T).T, 1)[1]
    return bool(squares.sum() > _long_axis(numbers))


def _long_axis(columns: Floats) -> float:
    """A variance well beyond the largest that unit noise gives (Marchenko and Pastur, 1967)."""
    return _ELONGATED * (1 + np.sqrt(columns.shape[1] / len(columns))) ** 2
