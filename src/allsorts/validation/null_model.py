"""Data with no clusters, made to resemble the real data (after Hennig and Lin, 2015).

It is one normal cloud, cut and stretched so that every column has exactly its real values and gaps,
and every pair of columns its real correlation: a Gaussian copula.
"""

from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import ndtri

from allsorts.core.arrays import Floats, Ints, Mask, zero_filled
from allsorts.kernels.linalg import leading_directions
from allsorts.space import FeatureGroup, Space
from allsorts.space.feature_weights import by_column, split_columns
from allsorts.space.reduction import informative

_TERMS = 12  # of the Hermite series; enough for yes/no fields correlated up to about 0.95
_BISECTIONS = 12
_MOST_COLUMNS = 600  # of the table; a cloud costs the cube of their number


@dataclass(frozen=True)
class NullModel:
    """A source of null data sets with as many objects as the real one.

    Each variable is a column, or all the columns of a category or a circle. Of a very wide table,
    only the `informative` fields are kept.
    """

    is_kept: Mask  # for each group of the real coordinates
    groups: list[FeatureGroup]  # those that are
    values: list[Floats]  # each variable's rows that are not gaps, from the lowest
    rows: list[Ints]  # the objects that have it
    root: Floats  # of the correlation matrix of the hidden normal variables
    n_objects: int

    @classmethod
    def fit(cls, space: Space) -> Self:
        """Learn the values and the hidden correlations."""
        is_kept = informative(space.groups, space.feature_weights, _MOST_COLUMNS)
        coordinates = space.coordinates[:, by_column(is_kept, space.groups)]
        groups = list(compress(space.groups, is_kept))
        filled = zero_filled(coordinates)
        main_axis = (filled @ leading_directions(filled, 1)[0]).sum(axis=1)
        rows: list[Ints] = []
        values, scores = [], []
        for group, columns in zip(groups, split_columns(coordinates, groups), strict=True):
            for variable in (
                [columns] if group.is_categorical or group.circle else columns.T[:, :, None]
            ):
                known = np.flatnonzero(~np.isnan(variable[:, 0]))
                keys = group.unrolled(variable[known])[:, 0]
                if group.is_categorical:  # levels take the order that the data's main axis gives
                    levels = variable[known].argmax(axis=1)
                    keys = _means_by(levels, main_axis[known])
                order = np.argsort(keys, kind="stable")
                values.append(variable[known[order]])
                rows.append(known)
                scores.append(_normal_scores(keys, order))
        correlations = _hidden_correlations(scores, rows, len(coordinates))
        variances, axes = np.linalg.eigh(correlations)
        root = (axes * np.sqrt(variances.clip(0))).T
        return cls(is_kept, groups, values, rows, root, len(coordinates))

    def draw(self, rng: np.random.Generator) -> Floats:
        """Coordinates like the real ones."""
        noise = rng.standard_normal((len(self.root), self.n_objects))
        if self.n_objects > 2 * len(noise):
            # The fitted correlations hold the sample's chance already; a draw must not add more.
            noise -= noise.mean(axis=1, keepdims=True)
            noise = solve_triangular(np.linalg.cholesky(noise @ noise.T), noise, lower=True)
        hidden = self.root.T @ noise
        columns = []
        for normal, values, rows in zip(hidden, self.values, self.rows, strict=True):
            variable = np.full((self.n_objects, values.shape[1]), np.nan, np.float32)
            variable[rows[np.argsort(normal[rows])]] = values
            columns.append(variable)
        return np.hstack(columns)


def _means_by(codes: Ints, values: Floats) -> Floats:
    return (np.bincount(codes, values) / np.maximum(np.bincount(codes), 1))[codes]


def _normal_scores(keys: Floats, order: Ints) -> Floats:
    """The normal quantile of each key's rank, averaged over ties, at unit variance."""
    quantiles = np.empty(len(keys))
    quantiles[order] = ndtri((np.arange(len(keys)) + 0.5) / len(keys))
    scores = _means_by(np.unique(keys, return_inverse=True)[1], quantiles)
    deviation = np.sqrt(scores @ scores / max(len(scores), 1))
    return scores / deviation if deviation > 1e-6 else 0 * scores


def _hidden_correlations(scores: list[Floats], rows: list[Ints], n_objects: int) -> Floats:
    """The normal correlations that would give the observed ones, which ties weaken.

    If f and g have Hermite coefficients a and b, then f(X) and g(Y) have correlation
    ``sum(a[m] b[m] r**m)`` when X and Y have correlation r (Mehler's formula).
    """
    padded, known = np.zeros((2, len(scores), n_objects))
    coefficients = np.zeros((_TERMS, len(scores)))
    for at, (own, present) in enumerate(zip(scores, rows, strict=True)):
        padded[at, present], known[at, present] = own, 1
        # A step of height h at z adds h φ(z) He[m - 1](z) / sqrt(m!) to coefficient m.
        steps = np.diff(np.sort(own))
        edges = ndtri((np.flatnonzero(steps) + 1) / max(len(own), 1))
        weights = steps[steps > 0] * np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
        coefficients[:, at] = weights @ np.polynomial.hermite_e.hermevander(edges, _TERMS - 1)
    coefficients /= np.sqrt(np.cumprod(np.arange(1.0, _TERMS + 1)))[:, None]
    observed = padded @ padded.T / np.maximum(known @ known.T, 1)

    products = coefficients[:, :, None] * coefficients[:, None, :]
    hidden = np.zeros_like(observed)
    for halving in range(1, _BISECTIONS + 1):
        implied = hidden * np.polynomial.polynomial.polyval(hidden, products, tensor=False)
        hidden += np.sign(observed - implied) / 2**halving
    np.fill_diagonal(hidden, 1)
    return hidden
