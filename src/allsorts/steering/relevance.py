"""Feature weights that serve one grouping, and a sample as the default sees it under them."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from allsorts.algorithms.latent_classes import Layout
from allsorts.algorithms.variances import Anova
from allsorts.core.arrays import Floats, Ints, column_means, evenly_spread
from allsorts.methods.auto.sample import SearchSample
from allsorts.space import FeatureGroup, Space
from allsorts.space.feature_weights import FeatureWeights, by_column
from allsorts.space.reduction import Reduction, is_wide
from allsorts.space.table import TABLE

_REDUCED = 1500  # objects from which a wide table's components are learned
_TINY = 1e-9


def totals_by_group(values: Floats, groups: Sequence[FeatureGroup]) -> Floats:
    """The sum over each group's columns."""
    owners = by_column(np.arange(len(groups)), groups)
    return np.bincount(owners, values, len(groups)).astype(np.float64)


def explained(
    columns: Floats, labels: Ints, groups: Sequence[FeatureGroup] | None = None
) -> Floats:
    """The share of each column's or group's variance that the labels explain: omega squared."""
    anova = Anova.of(columns, labels)
    between, within = anova.between / anova.n_known.clip(1), anova.within
    if groups:
        between, within = totals_by_group(between, groups), totals_by_group(within, groups)
    return (between / (between + within + _TINY)).clip(0, 1)


def variances_of(columns: Floats, groups: Sequence[FeatureGroup]) -> Floats:
    """Each group's total variance."""
    return totals_by_group(column_means(np.square(columns - column_means(columns))), groups) + _TINY


def size_of(group: FeatureGroup) -> float:
    """How many fields it is worth: one, or for a side part the root of its width."""
    return 1.0 if group.part == TABLE else group.width**0.5


def even_weights(columns: Floats, groups: Sequence[FeatureGroup]) -> Floats:
    """Those under which a field counts as the user said, and a part by its `size_of`."""
    return [group.weight * size_of(group) for group in groups] / variances_of(columns, groups)


def serving(relevance: Floats, space: Space, support: Floats) -> FeatureWeights:
    """The space's feature weights, with each field counting by its relevance alone."""
    found = space.feature_weights
    weights = relevance * even_weights(space.coordinates, space.groups) / found.copies
    association = found.association * relevance / relevance.max()
    return replace(found, weights=weights / weights.max(), support=support, association=association)


def sample_under(weights: FeatureWeights, space: Space) -> SearchSample:
    """All the objects of a small space. Unlike the default's sample, it relearns no weight."""
    groups, reduction = space.groups, None
    if is_wide(groups):
        fitted = space.coordinates[evenly_spread(len(space), _REDUCED)]
        reduction = Reduction.fit(fitted, groups, weights)
    space, coordinates = space.weighted(weights), space.coordinates
    if reduction:
        # The components count as the field that counts most among them.
        places = {TABLE: int(np.argmax(weights.weights * [g.part == TABLE for g in groups]))}
        places |= {group.name: at for at, group in enumerate(groups)}
        groups, coordinates = reduction.groups(groups), reduction.apply(coordinates)
        weights = weights.take(np.array([places[group.name] for group in groups]))
    layout = Layout.fit(coordinates, groups, weights)
    return SearchSample(space, reduction, groups, coordinates, layout, np.arange(len(space)))
