"""Whether the objects form clusters, a gradient or nothing."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from allsorts.algorithms.latent_classes import Estimate, Layout, Observations, refine
from allsorts.core.arrays import Floats, Ints, zero_filled
from allsorts.core.runner import run_each
from allsorts.kernels.euclidean import unit_rows
from allsorts.kernels.linalg import leading_directions
from allsorts.kernels.lloyd import lloyd
from allsorts.kernels.valleys import valley_depth
from allsorts.methods.auto.nonconvex import is_nonconvex
from allsorts.methods.auto.repair import is_clear
from allsorts.methods.base import one_hot
from allsorts.space import FeatureGroup, Space
from allsorts.space.feature_weights import FeatureWeights, by_column, learn_weights, split_columns
from allsorts.space.projection import column_means
from allsorts.space.reduction import Reduction
from allsorts.space.table import TABLE
from allsorts.validation.null_model import NullModel

Verdict: TypeAlias = Literal["clusters", "gradient", "none"]

NOISE = "Nothing here goes beyond independent noise: the segments are arbitrary."

_COUNTS = (2, 3, 5)  # tried beside the count in hand, which the user may have set wrongly
_DRAWS, _STEPS = 5, 4
_LEAST_EXCESS = 0.1  # nats an object: two equal normal groups have it when 3.5 deviations apart
_LEAST_DEVIATIONS = 3
_SHARPER = 0.5  # an even continuum also beats a normal cloud, but its slices are as blurred
_NO_DOUBT = 0.015
_MOST_AXIS_SHARE = 0.2  # a category with more of the main axis could make a valley by itself
_RELATED, _FEW_FIELDS = 10, 16  # objects times association, which chance stays below in so few
_LEAST_REPEATS = 5
_ELONGATED = 1.5  # times the largest variance that noise would give


def verdict_on(
    space: Space, labels: Ints, null_model: NullModel, rng: np.random.Generator
) -> tuple[Verdict, dict[str, Any]]:
    """The verdict, and the evidence for it, with the ``reason`` as a sentence."""
    coordinates, groups, found = space.coordinates, space.groups, space.feature_weights
    layout = Layout.fit(coordinates, groups, found)
    against_null = _against_null(coordinates, groups, found, int(labels.max()) + 1, null_model, rng)
    evidence = {
        "against_one_cloud": against_null,
        "valley_in_a_field": float(found.valleys.max()),
        "valley_on_main_axis": _main_axis_valley(coordinates * layout.scales, groups),
        "strongest_association": float(found.association.max()),
    }
    by_chance = _RELATED + 2 * np.log(max(len(groups) / _FEW_FIELDS, 1))
    are_related = found.association.max() > by_chance / len(labels)
    verdict: Verdict = "clusters"
    if any(row["is_beyond"] for row in against_null):
        reason = "The groups are more separate than one cloud with the same correlations gives."
    elif found.valleys.any():
        reason = (
            f"The values of {groups[int(found.valleys.argmax())].name!r} fall into separate humps."
        )
    elif evidence["valley_on_main_axis"]:
        reason = "Many fields agree on one axis, and the objects gather at separate places on it."
    elif labels.any() and is_clear(*_as_classes(coordinates, layout, labels)):
        reason = "Every two groups have a wide gap between them."
    elif is_nonconvex(coordinates, layout, labels):
        reason = "The groups wind around each other with empty space between them."
    elif (are_related or groups[0].part != TABLE) and _are_points(coordinates, labels):
        reason = "The members of each group are identical."
    elif (
        are_related
        or _has_elongated_part(coordinates, groups)
        or _share_a_factor(coordinates, groups)
    ):
        verdict = "gradient"
        reason = "The fields are related, but form a continuum: the segments are slices of it."
    else:
        verdict = "none"
        reason = NOISE
    return verdict, {"reason": reason, **evidence}


def _against_null(
    coordinates: Floats,
    groups: Sequence[FeatureGroup],
    found: FeatureWeights,
    count: int,
    null_model: NullModel,
    rng: np.random.Generator,
) -> list[dict[str, Any]]:
    """For several counts: how much classes improve the fit, here and in data that has none."""
    counts = [k for k in sorted({*_COUNTS, count}) if 1 < k <= len(coordinates) // 3]
    if not counts:
        return []
    coordinates = coordinates[:, by_column(null_model.is_kept, groups)]
    groups, found = null_model.groups, found.take(null_model.is_kept)
    if reduction := Reduction.fit(coordinates, groups, found):
        coordinates, groups = reduction.apply(coordinates), reduction.groups(groups)
        found = learn_weights(coordinates, groups)
    layout = Layout.fit(coordinates, groups, found)

    def measure(task: tuple[int, np.random.Generator]) -> list[tuple[float, float]]:
        is_null, own_rng = task
        rows = null_model.draw(own_rng) if is_null else coordinates
        rows = reduction.apply(rows) if reduction and is_null else rows
        data, weighted = layout.split(rows), rows * layout.scales
        alone = refine(data, np.ones((len(rows), 1)), 1).log_likelihood
        fits = [
            refine(data, one_hot(lloyd(weighted, k, own_rng, 2).labels, k), _STEPS) for k in counts
        ]
        return [(f.log_likelihood - alone, 1 - f.memberships.max(axis=1).mean()) for f in fits]

    real, *nulls = np.array(run_each(measure, list(enumerate(rng.spawn(1 + _DRAWS))), "Judging"))
    usual, spread = np.mean(nulls, axis=0), np.std(nulls, axis=0, ddof=1)
    fits_better = real[:, 0] - usual[:, 0] > np.maximum(
        _LEAST_EXCESS, _LEAST_DEVIATIONS * spread[:, 0]
    )
    is_sharper = real[:, 1] < np.maximum(_SHARPER * usual[:, 1], _NO_DOUBT)
    names = "n_clusters", "gain", "doubt", "null_gain", "null_doubt", "is_beyond"
    columns = counts, *real.T.tolist(), *usual.T.tolist(), (fits_better & is_sharper).tolist()
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _as_classes(coordinates: Floats, layout: Layout, labels: Ints) -> tuple[Observations, Estimate]:
    data = layout.split(coordinates)
    return data, refine(data, one_hot(labels, labels.max() + 1), 1)


def _main_axis_valley(weighted: Floats, groups: Sequence[FeatureGroup]) -> float:
    """Yes/no fields hide how far out an object is, so a cloud can mimic even two firm camps."""
    filled = zero_filled(weighted)
    axis = leading_directions(filled, 1)[0].sum(axis=1)
    for group, loadings in zip(groups, split_columns(axis, groups), strict=True):
        if (group.is_categorical or group.circle) and loadings @ loadings > _MOST_AXIS_SHARE:
            return 0.0
    # Objects that lack much would gather in the middle, and pass for a hump.
    is_known = ~np.isnan(weighted) @ axis**2 > 0.75
    return valley_depth(filled[is_known] @ axis, widest_only=True)


def _are_points(coordinates: Floats, labels: Ints) -> bool:
    """Whether there are several clusters, each of one object many times over."""
    _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    is_same = not (np.abs(coordinates - coordinates[firsts[places]]) > 1e-4).any()
    return is_same and 1 < len(firsts) <= len(labels) / _LEAST_REPEATS


def _has_elongated_part(coordinates: Floats, groups: Sequence[FeatureGroup]) -> bool:
    """A part's coordinates are uncorrelated, so its relations show in their variances."""
    for group, columns in zip(groups, split_columns(coordinates, groups), strict=True):
        if group.part != TABLE and group.width > 1:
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
