"""Intervals and tests for shares and means. Sizes are effective ones, so they may be fractions."""

from typing import NamedTuple

import numpy as np
from scipy import special

from allsorts.algorithms.crosstabs import association_of
from allsorts.core.arrays import Floats, Ints
from allsorts.core.case_weights import effective_size_from

Z = float(special.ndtri(0.975))  # all intervals are of 95%
_LEAST_EXPECTED, _MOST_SPARSE = 5, 0.2  # Cochran's rule for trusting the chi-squared distribution
_PERMUTATIONS = 1999


class Difference(NamedTuple):
    """How much some clusters differ in an outcome."""

    test: str | None = None
    p: float | None = None
    effect: float = 0.0  # from 0 to 1, less what chance gives: Cramér's V, or epsilon for a number


def share_interval(share: float, size: float) -> tuple[float, float]:
    """Wilson's score interval, which holds near 0 and 1 too."""
    added = Z**2 / size
    centre, reach = share + added / 2, np.sqrt(added * max(share * (1 - share), 0) + added**2 / 4)
    return max((centre - reach) / (1 + added), 0), min((centre + reach) / (1 + added), 1)


def mean_interval(mean: float, variance: float, size: float) -> tuple[float, float] | None:
    """Student's interval, from the mean squared deviation. One object gives none."""
    if size < 2:
        return None
    reach = special.stdtrit(size - 1, 0.975) * np.sqrt(variance / (size - 1))
    return mean - reach, mean + reach


def difference_of_shares(counts: Floats) -> Difference:
    """Pearson's test on clusters by levels. Sparse tables get Fisher's, or a permutation test."""
    counts = _occupied(counts)
    if min(counts.shape) < 2:
        return Difference()
    total, (n_rows, n_columns) = counts.sum(), counts.shape
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / total
    statistic, freedom = _pearson(counts, expected), (n_rows - 1) * (n_columns - 1)
    effect = float(association_of(counts, total).cramers_v)
    if expected.min() >= 1 and np.mean(expected < _LEAST_EXPECTED) <= _MOST_SPARSE:
        return Difference("chi-squared", special.chdtrc(freedom, statistic), effect)
    return _of_sparse_shares(counts.round().astype(int))._replace(effect=effect)


def cramers_v(first: Ints, second: Ints, weights: Floats) -> float:
    """Cramér's V of two lists of codes, without what chance gives at the effective size."""
    table = np.zeros((first.max(initial=0) + 1, second.max(initial=0) + 1))
    np.add.at(table, (first, second), weights)
    size = float(effective_size_from(weights.sum(), float(weights @ weights)))
    return float(association_of(table, float(size)).cramers_v)


def _occupied(counts: Floats) -> Floats:
    """A table without its empty rows and columns."""
    return counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]


def _pearson(counts: Floats, expected: Floats) -> Floats:
    return (np.square(counts - expected) / expected).sum(axis=(-2, -1))


def _of_sparse_shares(counts: Floats) -> Difference:
    from scipy import stats  # takes half a second to import

    counts = _occupied(counts)
    if min(counts.shape) < 2:
        return Difference()
    if counts.shape == (2, 2):
        return Difference("Fisher's exact", stats.fisher_exact(counts).pvalue)
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0)
    by_chance = _pearson(tables.rvs(_PERMUTATIONS), tables.mean())
    n_as_large = np.count_nonzero(by_chance >= _pearson(counts, tables.mean()) * (1 - 1e-9))
    return Difference("permutation", (1 + n_as_large) / (1 + _PERMUTATIONS))


def difference_of_means(means: Floats, variances: Floats, sizes: Floats) -> Difference:
    """Welch's analysis of variance, which lets the clusters differ in spread."""
    means, variances, sizes = (each[sizes >= 2] for each in (means, variances, sizes))
    if (count := len(means)) < 2:
        return Difference()
    between = sizes @ np.square(means - np.average(means, weights=sizes))
    within = sizes @ variances
    if not within:  # each cluster has one value, so there is no spread to test against
        return Difference(effect=float(not np.allclose(means, means[0], rtol=1e-12, atol=0)))
    pooled = within / (sizes.sum() - count)
    effect = np.sqrt(max(between - (count - 1) * pooled, 0) / (between + within))
    # A cluster with one value throughout is not infinitely precise: it borrows the others' spread.
    precisions = np.where(variances > 0, sizes - 1, sizes) / np.where(variances, variances, pooled)
    apart = precisions @ np.square(means - np.average(means, weights=precisions)) / (count - 1)
    doubt = np.sum(np.square(1 - precisions / precisions.sum()) / (sizes - 1)) / (count**2 - 1)
    p = special.fdtrc(count - 1, 1 / (3 * doubt), apart / (1 + 2 * (count - 2) * doubt))
    return Difference("Welch's ANOVA", p, float(effect))
