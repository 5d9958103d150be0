"""The third stage of a model: how much each field and part counts, by what the others say of it.

Groups show in several fields at once, or as several modes in one. A field with neither is noise
for our purpose, and fields that repeat each other are one piece of evidence.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import astuple
from scipy import sparse

from allsorts.core.arrays import Array, Floats, Mask
from allsorts.core.stored import Stored
from allsorts.kernels.valleys import valley_depths
from allsorts.space.association import Associations
from allsorts.space.coordinates import FeatureGroup
from allsorts.space.table import TABLE

LEAST_SUPPORT = 0.001  # so that fields count equally when none has support
_VALLEY_SUPPORT = 0.25  # for a clean gap: what a correlation of 0.5 with another field gives
_LUMP_SUPPORT = 0.01  # for topics or towns that nothing else bears out: a little more than noise
_HEARD = 0.1  # of the best support; a lumpy part with less fades out
_VALLEY_COLUMNS = 3  # the leading coordinates of a part, in which its groups would show
_COARSE = 0.02  # ties; once such a field is adjusted, the steps between its values pass for valleys
_SUPPORTERS = 3  # a field's support is the mean of its strongest few associations, not one pair's
_UNLIKE = 0.5  # an association whose 32nd power is as good as 0; far less would underflow, slowly
_COPY_SUPPORT = 0.02  # categories can agree exactly without being one column twice; numbers cannot


class FeatureWeights(Stored):
    """One entry for each group of the coordinates."""

    weights: Floats  # on its variance
    support: Floats  # before it is shared among those alike
    copies: Floats  # how many copies of it there are, itself included
    association: Floats  # its strongest with another group, beyond chance

    def take(self, kept: Mask) -> "FeatureWeights":
        """That of some of the groups."""
        return FeatureWeights(*(values[kept] for values in astuple(self)))


def learn_weights(
    coordinates: Floats, groups: Sequence[FeatureGroup], evidence: Floats | None = None
) -> FeatureWeights:
    """Weigh each group by the root of its support, shared among the groups that it resembles.

    Where rows repeat by their case weights, ``evidence`` has the fewer by which chance is judged.
    """
    evidence = coordinates if evidence is None else evidence
    associations, valleys = Associations(coordinates, groups), _valleys(evidence, groups)
    from_a_copy = np.float32(_COPY_SUPPORT) * np.array([[group.is_categorical] for group in groups])

    def summed_up(rows: slice, observed: Floats, chance: Floats) -> Floats:
        is_alike, is_copy = _likeness(observed)
        pairs = (observed - chance).clip(0)
        backing = pairs * (1 - is_copy + from_a_copy[rows] * is_copy)
        backing.partition(-min(_SUPPORTERS, len(groups)))
        sums = backing[:, -_SUPPORTERS:].mean(axis=1), is_alike.sum(axis=1), is_copy.sum(axis=1)
        return np.array([*sums, pairs.max(axis=1)], np.float64)

    backing, n_alike, n_copies, strongest = np.hstack(associations.map(summed_up, len(evidence)))
    is_lumpy = np.array([group.is_lumpy for group in groups])
    own = np.where(is_lumpy, _LUMP_SUPPORT, _VALLEY_SUPPORT * valleys)
    own[[group.is_chance for group in groups]] = 0
    support = np.maximum(backing, own) + LEAST_SUPPORT
    # A weight that the user raised is not ours to take away.
    given = np.array([group.weight for group in groups])
    support[given > max(given.min(), 1)] = support.max()

    weights, variances = np.sqrt(support) / (1 + n_alike), associations.variances
    # Lumps are so sharp that even a faint weight would cut every cluster by them.
    weights[is_lumpy] *= np.minimum(support[is_lumpy] / (_HEARD * support.max()), 1) ** 2
    # The table counts as one part with its fields' usual support, so noise does not dilute it.
    in_table = np.array([group.part == TABLE for group in groups])
    if in_table.any():
        weighted = (weights * variances)[in_table]
        usual = np.average(support[in_table], weights=weighted)
        weights[in_table] *= np.sqrt(usual) * variances[in_table].sum() / weighted.sum()
        # A narrow part, such as a place, counts for no more fields than it has coordinates.
        n_fields = weighted.sum() ** 2 / (weighted @ weighted)
        widths = np.array([group.width for group in groups])
        weights[~in_table] *= np.minimum(widths[~in_table] / n_fields, 1)
    return FeatureWeights(weights, support, 1 + n_copies, strongest)


def copies_among(coordinates: Floats, groups: Sequence[FeatureGroup]) -> Any:
    """A sparse row for each group: how far every group, itself included, is a copy of it."""

    def copies(_: slice, observed: Floats, __: Floats) -> Any:
        return sparse.csr_array(_likeness(observed)[1] * (observed > _UNLIKE))

    associations = Associations(coordinates, groups)
    everyone = sparse.eye_array(len(groups), format="csr")
    return sparse.vstack(associations.map(copies)) @ everyone[associations.witnesses] + everyone


def _likeness(association: Floats) -> tuple[Floats, Floats]:
    """How far groups are alike, and copies: powers that pass a half at 0.84 and at 0.98."""
    fourth = np.square(np.square(association))
    return fourth, np.square(np.square(np.square(np.maximum(fourth, _UNLIKE**4))))


def _valleys(coordinates: Floats, groups: Sequence[FeatureGroup]) -> Floats:
    """The deepest valley in each group's leading columns."""
    owners = by_column(np.arange(len(groups)), groups)
    may_have = np.array([not (g.is_categorical or g.is_chance or g.circle) for g in groups])
    may_have &= [group.ties < _COARSE for group in groups]
    places = np.arange(len(owners)) - np.searchsorted(owners, owners)
    columns = np.flatnonzero(may_have[owners] & (places < _VALLEY_COLUMNS))
    valleys = np.zeros(len(groups))
    np.maximum.at(valleys, owners[columns], valley_depths(coordinates[:, columns]))
    for at in (at for at, group in enumerate(groups) if group.circle):
        valleys[at] = valley_depths(groups[at].unrolled(coordinates[:, owners == at]))[0]
    return valleys


def split_columns(columns: Floats, groups: Sequence[FeatureGroup]) -> list[Floats]:
    """The columns of each group, along the last axis."""
    return np.split(columns, np.cumsum([group.width for group in groups])[:-1], axis=-1)


def by_column(values: Array, groups: Sequence[FeatureGroup]) -> Array:
    """Each group's value, repeated for each of its columns."""
    return np.repeat(values, [group.width for group in groups], axis=-1)
