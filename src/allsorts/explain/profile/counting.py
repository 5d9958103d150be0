"""Working out a profile's lines from values and their clusters.

A difference is standardised: a cluster's mean less the total's, in standard deviations of the
total. A number's is taken on its ranks, so that one wild value can neither make nor hide it.
"""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.disclosure import LEAST_GROUP, blurred, blurred_weights
from allsorts.core.grouping import Grouping
from allsorts.core.wording import spread_of
from allsorts.explain.profile.lines import Quantity, Share
from allsorts.explain.quantiles import midranks, quantiles

_QUARTILES = 0.25, 0.5, 0.75
_LEAST_KNOWN = np.array([4, 2, 4]) * LEAST_GROUP  # for each to have a few objects on either side


class Crosstab(NamedTuple):
    """Clusters by levels: how many rows have each, and their weight."""

    rows: Floats
    weights: Floats

    @classmethod
    def of(cls, codes: Ints, n_levels: int, groups: Grouping) -> Self:
        """From each object's level, which is -1 for a gap."""
        weights = groups.table(codes, n_levels).astype(float)
        rows = weights if groups.n_rows is None else groups.unweighted.table(codes, n_levels)
        return cls(rows, weights)

    def pooled(self, places: Ints) -> Self:
        """With each level added to the column at its place."""
        added = places[:, None] == np.arange(places.max() + 1)
        return type(self)(self.rows @ added, self.weights @ added)


def shares(counts: Crosstab, levels: list[str], hides_few: bool) -> list[Share]:
    """A line for each level. Without records, all is worked out from the blurred counts."""
    rows, weights = (blurred(counts.rows), blurred_weights(*counts)) if hides_few else counts
    is_few = (rows > 0) & (rows.round() <= LEAST_GROUP) & hides_few
    # The few were made up from the largest cell, which may since have fallen just behind others.
    is_largest = rows > rows.max(axis=1, keepdims=True) - LEAST_GROUP
    is_bound = is_few.any(axis=1, keepdims=True) & is_largest & (rows > 0)
    rows, weights = (np.vstack([each.sum(axis=0), each]) for each in (rows.round(), weights))
    bases = weights.sum(axis=1, keepdims=True)
    found = weights / np.where(bases > 0, bases, np.nan)
    differences = _standardised(found, np.sqrt((found[0] * (1 - found[0])).clip(0)))
    rows = np.where(bases > 0, rows, np.nan)
    is_blurred = np.vstack([(is_few | is_bound).any(axis=0), is_bound])
    is_few = np.vstack([is_few.any(axis=0) & ~(np.where(is_few, 0, rows[1:]) > 0).any(0), is_few])
    columns = zip(levels, rows.T, found.T, differences.T, is_few.T, is_blurred.T, strict=True)
    return [Share(*each) for each in columns]


def quantity(values: Floats, groups: Grouping, is_dated: bool) -> Quantity:
    """The line of a number."""
    is_known = ~np.isnan(values)
    n_known = groups.unweighted.totals(is_known).round()
    n_known[n_known < (LEAST_GROUP if groups.hides_few else 0)] = 0
    rows = np.flatnonzero(is_known & np.append(n_known > 0, False)[groups.places])
    rows = rows[np.argsort(values[rows])]
    values, places = values[rows], groups.places[rows]
    weights = None if groups.weights is None else groups.weights[rows]
    order = np.argsort(places.astype(np.min_scalar_type(groups.count)), kind="stable")
    members = np.split(order, np.bincount(places, minlength=groups.count).cumsum()[:-1])
    quartiles = np.column_stack([
        quantiles(values[own], None if weights is None else weights[own], _QUARTILES)
        for own in (np.arange(len(values)), *members)
    ])  # fmt: skip
    ordered, spread = Grouping(places, groups.count, weights), spread_of(values)
    means, deviations = _moments(_ranks(values, weights), ordered)
    line = Quantity(quartiles, None, _standardised(means, deviations[0]), spread, is_dated)
    if not groups.hides_few:
        return replace(line, moments=_moments(values, ordered))
    is_enough = np.append(n_known.sum(), n_known) >= _LEAST_KNOWN[:, None]
    return replace(line, quartiles=np.where(is_enough, _coarse(quartiles, spread), np.nan))


def _ranks(ordered: Floats, weights: Floats | None) -> Floats:
    """The weight below each value, with half of that of its equals."""
    codes = np.cumsum(np.diff(ordered, prepend=ordered[:1]) > 0)
    return midranks(np.bincount(codes, weights))[codes]


def _moments(values: Floats, groups: Grouping) -> Floats:
    """The means and the standard deviations, which allow for the effective sample size."""

    def sums(each: Floats | None) -> Floats:
        by_cluster = groups.totals(each)
        return np.append(by_cluster.sum(), by_cluster)

    with np.errstate(all="ignore"):  # a cluster may have one value, or none
        sizes, squared = sums(None), sums(groups.weights)
        means = sums(values) / sizes
        squares = sums(np.square(values - means[1:][groups.places]))
        squares[0] += np.nansum(sizes[1:] * np.square(means[1:] - means[0]))
        return np.array([means, np.sqrt(squares / (sizes - squared / sizes))])


def _standardised(means: Floats, deviation: Floats) -> Floats:
    differences = (means - means[0]) / np.where(deviation > 1e-9, deviation, np.inf)
    differences[0] = np.nan
    return differences


def _coarse(values: Floats, spread: float) -> Floats:
    """Rounded, since a quartile is often one object's value to the last digit."""
    scales = np.minimum(np.abs(values), spread) / 5
    digits = -np.floor(np.log10(np.where(scales > 0, scales, 1))).astype(int)
    return np.vectorize(round)(values.astype(object), digits.astype(object))
