"""Facets: sets of fields that go together, each of which may hold a grouping of its own."""

from collections.abc import Iterator
from itertools import compress

import numpy as np
from msgspec.structs import replace

from allsorts.core.arrays import Floats, Ints, zero_filled
from allsorts.kernels.lloyd import lloyd
from allsorts.model.redundancy import unrepeated_rows
from allsorts.space import FeatureGroup, Space
from allsorts.space.feature_weights import LEAST_SUPPORT, FeatureWeights, split_columns
from allsorts.space.table import TABLE
from allsorts.steering.relevance import explained, serving, size_of

_MOST_FACETS = 4
_CELLS = 6  # into which a field is cut, to see what it says of the others
_CHANCE = 3  # standard errors of omega squared
_UNRELATED = 1e-6  # the weight of a field outside the facet: so little that no view magnifies it
_CLAIMED = 0.5  # of its variance; as an anchor, such a field would give the same facet again
_MOST_ASKED = 30  # fields, on what each says of an anchor


def facets_of(space: Space, columns: Floats, rng: np.random.Generator) -> Iterator[FeatureWeights]:
    """Feature weights for each. Its anchor is the best supported field that no other explains."""
    groups, found = space.groups, space.feature_weights
    by_group, sizes = split_columns(columns, groups), [size_of(group) for group in groups]
    unclaimed = np.where(found.support > 2 * LEAST_SUPPORT, np.sqrt(found.support) * sizes, 0)
    asked = np.argsort(-found.support, kind="stable")[:_MOST_ASKED]
    cells = {at: _cells(by_group[at], groups[at], rng) for at in asked}
    for _ in range(_MOST_FACETS if len(groups) > 1 else 0):
        if not unclaimed[anchor := int(unclaimed.argmax())]:
            return
        own = cells[anchor] if anchor in cells else _cells(by_group[anchor], groups[anchor], rng)
        shares = explained(columns, own, groups)
        # With three groups in a triangle, x explains y, though y does not explain x.
        for at, theirs in cells.items():
            shares[at] = max(shares[at], *explained(by_group[anchor], theirs, [groups[anchor]]))
        shares = (shares - _CHANCE * np.sqrt(2 * _CELLS) / len(columns)).clip(0)
        shares[anchor] = 1
        unclaimed *= np.where(shares < _CLAIMED, np.square(1 - np.sqrt(shares)), 0)
        relevance = shares + _UNRELATED
        yield serving(relevance, space, relevance * np.maximum(found.support, shares**2))


def numbers_of(space: Space) -> Iterator[FeatureWeights]:
    """The weights without the categories, whose sharp levels can hide what the rest holds."""
    found, is_level = space.feature_weights, np.array([g.is_categorical for g in space.groups])
    if is_level.any() and not is_level.all():
        yield replace(found, weights=found.weights * np.where(is_level, _UNRELATED, 1))


def distinct_in(weights: FeatureWeights, space: Space) -> Ints:
    """The rows, without those that only repeat a text or the like that the facet consists of."""
    counted = weights.weights > _UNRELATED**0.5 * weights.weights.max()
    names = {group.part for group in compress(space.groups, counted)}
    if TABLE in names:
        return np.arange(len(space))
    return unrepeated_rows(space.only(*(n for n, p in enumerate(space.parts) if p.name in names)))


def _cells(columns: Floats, group: FeatureGroup, rng: np.random.Generator) -> Ints:
    """A category's levels, or a few k-means cells; -1 for a gap."""
    is_known, cells = ~np.isnan(columns).all(axis=1), np.full(len(columns), -1)
    known = zero_filled(columns[is_known])
    if group.is_categorical:
        cells[is_known] = known.argmax(axis=1)
    elif count := min(_CELLS, len(np.unique(known[:, 0]))):
        cells[is_known] = lloyd(known, count, rng, n_init=1).labels
    return cells
