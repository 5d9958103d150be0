"""How much each field and part should count, judged by what the others say about it.

Groups show in several fields at once, or as humps in one. A field with neither is noise for our
purpose, and fields that repeat each other are one piece of evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from allsorts.core.arrays import Array, Floats
from allsorts.kernels.humps import valley_depth
from allsorts.space import Group
from allsorts.space.table import TABLE

_LEAST_SUPPORT = 0.001  # so that fields count equally when none has support
_HUMP_SUPPORT = 0.25  # for a clean gap: what a correlation of 0.5 with another field gives
_HUMP_COLUMNS = 3  # the leading coordinates of a part, in which its groups would show
_SUPPORTERS = 3  # a field's support is the mean of its strongest few associations, not one pair's
_COPY_SUPPORT = 0.02  # categories can agree exactly without being one column twice; numbers cannot
_ALIKE, _COPY = 4, 32  # powers of an association; they pass a half at 0.84 and at 0.98


@dataclass(frozen=True)
class Relevance:
    """One entry for each group of the coordinates."""

    weights: Floats  # on its variance
    copies: Floats  # a row for each: how far every group, itself included, is a copy of it
    association: Floats  # its strongest with another group, beyond chance
    humps: Floats  # the depth of its deepest valley


def relevance(coordinates: Floats, groups: Sequence[Group]) -> Relevance:
    """Weigh each group by the root of its support, shared among the groups that it resembles."""
    variances, observed, pairs = _associations(coordinates, groups)
    is_copy = observed**_COPY
    humps = np.array(
        [
            0
            if group.is_categorical or group.is_chance
            else max(map(valley_depth, columns.T[:_HUMP_COLUMNS]), default=0)
            for group, columns in zip(groups, split_columns(coordinates, groups), strict=True)
        ]
    )
    from_a_copy = _COPY_SUPPORT * np.array([[group.is_categorical] for group in groups])
    backing = np.sort(pairs * (1 - is_copy + from_a_copy * is_copy), axis=1)[:, -_SUPPORTERS:]
    support = np.maximum(backing.mean(axis=1), _HUMP_SUPPORT * humps) + _LEAST_SUPPORT
    # A weight that the user raised is not ours to take away.
    given = np.array([group.weight for group in groups])
    support[given > max(given.min(), 1)] = support.max()

    weights = np.sqrt(support) / (1 + (observed**_ALIKE).sum(axis=1))
    # The table counts as one part with its fields' usual support, so noise does not dilute it.
    in_table = np.array([group.part == TABLE for group in groups])
    if in_table.any():
        weighted = (weights * variances)[in_table]
        usual = np.average(support[in_table], weights=weighted)
        weights[in_table] *= np.sqrt(usual) * variances[in_table].sum() / weighted.sum()
    return Relevance(weights, is_copy + np.eye(len(groups)), pairs.max(axis=1), humps)


def split_columns(columns: Floats, groups: Sequence[Group]) -> list[Floats]:
    """The columns of each group, along the last axis."""
    return np.split(columns, np.cumsum([group.width for group in groups])[:-1], axis=-1)


def by_column(values: Array, groups: Sequence[Group]) -> Array:
    """Each group's value, repeated for each of its columns."""
    return np.repeat(values, [group.width for group in groups], axis=-1)


def _associations(coordinates: Floats, groups: Sequence[Group]) -> tuple[Floats, Floats, Floats]:
    """Each group's variance, each pair's RV coefficient, and that less what chance could give.

    For two numbers RV is the squared correlation (Robert and Escoufier, 1976).
    """
    n_objects, known = len(coordinates), ~np.isnan(coordinates)
    centred = np.where(known, coordinates, 0)
    centred -= known * (centred.sum(axis=0) / np.maximum(known.sum(axis=0), 1)).astype(np.float32)
    covariance = (centred.T @ centred).astype(np.float64) / n_objects
    places = by_column(np.arange(len(groups)), groups), np.arange(len(covariance))
    owners = sparse.csr_array((np.ones(len(covariance)), places), (len(groups), len(covariance)))
    variances = owners @ covariance.diagonal() + 1e-20
    squares = owners @ (owners @ covariance**2).T
    norms = np.sqrt(squares.diagonal()) + 1e-20
    np.fill_diagonal(squares, 0)
    observed, spreads = squares / np.outer(norms, norms), variances / norms
    # The mean under independence, and about the largest of this many chi-squares beyond it.
    chance = (np.outer(spreads, spreads) + 2 * (np.log(len(groups)) + 1)) / n_objects
    return variances, observed.clip(0, 1), (observed - chance).clip(0, 1)
