"""How well two partitions agree, and how far that figure can be trusted.

Labels are integers. An object with -1 in any of the labelings compared is left out.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse

from allsorts.algorithms.consensus import distinct_columns
from allsorts.core.arrays import Array, Floats, Ints
from allsorts.core.runner import blocks


class Scores(NamedTuple):
    """Five measures of agreement. Each is 1 for equal partitions."""

    rand: float  # the share of pairs that are together in both or apart in both
    adjusted_rand: float  # the same, rescaled so that chance is 0 (Hubert and Arabie, 1985)
    jaccard: float  # of the pairs that are together in either, the share together in both
    dice: float  # the same with pairs that are together in both counted twice
    nmi: float  # mutual information over the arithmetic mean of the two entropies


def contingency(first: Ints, second: Ints) -> Ints:
    """How many objects have label ``i`` in the first labeling and ``j`` in the second."""
    height, width = int(first.max(initial=0)) + 1, int(second.max(initial=0)) + 1
    cells = (first.astype(np.int64) * width + second)[(first >= 0) & (second >= 0)]
    return np.bincount(cells, minlength=height * width).reshape(height, width)


def scores(first: Ints, second: Ints) -> Scores:
    """All five scores. The order of the labelings does not matter."""
    table = contingency(first, second)
    return Scores(*_scores(table[table > 0], table.sum(axis=1), table.sum(axis=0)).tolist())


def adjusted_rand(first: Ints, second: Ints) -> float:
    """The adjusted Rand index: 1 for equal partitions, about 0 for unrelated ones."""
    table = contingency(first, second)
    margins = table.ravel(), table.sum(axis=1), table.sum(axis=0), table.sum(keepdims=True)[0]
    return float(_adjusted(*map(_pairs, margins)))


def likeness_of(labelings: Sequence[Ints]) -> Floats:
    """The `adjusted_rand` of each pair."""
    likeness = np.eye(len(labelings))
    for one, other in combinations(range(len(labelings)), 2):
        agreement = adjusted_rand(labelings[one], labelings[other])
        likeness[one, other] = likeness[other, one] = agreement
    return likeness


def bootstrap(
    classes: Ints, labelings: Sequence[Ints], rng: np.random.Generator, n_resamples: int = 1000
) -> Floats:
    """The scores of each labeling against the classes, on the same resamples of the objects.

    Returns
    -------
    array of shape (n_resamples, labelings, 5)
        The last axis is in the order of `Scores`. The resamples are paired, so `interval` of the
        difference between two labelings says whether one is really better.
    """
    stacked = np.array([classes, *labelings])
    patterns, pattern_of = distinct_columns(stacked[:, (stacked >= 0).all(axis=0)])
    counts = np.bincount(pattern_of)
    margins = [
        [_grouping(keys) for keys in (distinct_columns(pair)[1], *pair)]
        for pair in (patterns[[0, at]] for at in range(1, len(patterns)))
    ]

    def score(weights: Ints) -> Floats:
        each = [_scores(*(weights @ grouping for grouping in three)) for three in margins]
        return np.stack(each, axis=1)

    # Objects with the same labels throughout are interchangeable, so only their counts are drawn.
    total = counts.sum()
    sizes = (block.stop - block.start for block in blocks(n_resamples, len(counts)))
    draws = np.concatenate([score(rng.multinomial(total, counts / total, n)) for n in sizes])
    # An object drawn twice agrees with itself, which inflates every score. Recentring undoes that.
    return np.clip(draws - draws.mean(axis=0) + score(counts[None]), [0, -1, 0, 0, 0], 1)


def interval(draws: Floats) -> Floats:
    """The lower and the upper end of the 95% percentile interval, over the first axis."""
    return np.quantile(draws, [0.025, 0.975], axis=0)


def _grouping(keys: Ints) -> sparse.csr_array:
    """The matrix that sums the entries with equal keys."""
    groups = np.unique(keys, return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(keys)), (np.arange(len(keys)), groups)))


def _scores(cells: Array, rows: Array, columns: Array) -> Floats:
    """From the counts of a contingency table and its margins, which run along the last axis."""
    counts = cells, rows, columns, rows.sum(axis=-1, keepdims=True)
    both, first, second, pairs = map(_pairs, counts)
    joint, own, other = (_entropy(count) for count in counts[:3])
    return np.stack(
        [
            _ratio(pairs + 2 * both - first - second, pairs),
            _adjusted(both, first, second, pairs),
            _ratio(both, first + second - both),
            _ratio(2 * both, first + second),
            _ratio(2 * (own + other - joint), own + other).clip(0, 1),
        ],
        axis=-1,
    )


def _pairs(counts: Array) -> Floats:
    return np.vecdot(counts, counts - 1.0) / 2


def _adjusted(both: Floats, first: Floats, second: Floats, pairs: Floats) -> Floats:
    chance = first * _ratio(second, pairs)
    return _ratio(both - chance, (first + second) / 2 - chance)


def _entropy(counts: Array) -> Floats:
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=-1)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """A zero denominator means that there was nothing to disagree on."""
    return np.where(bottom == 0, 1, top / np.where(bottom == 0, 1, bottom))
