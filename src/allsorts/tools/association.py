"""How much of the association between fields survives their binning (Vang, about 2006)."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from allsorts.algorithms.crosstabs import association_of
from allsorts.core.arrays import Floats, Ints

_LEAST_SHARED = 3  # rows, for a correlation; and pairs, for a score
_MOST_KENDALL_ROWS = 2000


def correlations(columns: Floats) -> Floats:
    """Pearson's r for each pair of columns, over the rows that have both; 0 where undefined."""
    known = (~np.isnan(columns)).astype(np.float64)
    scores = np.nan_to_num(standardised(columns)[0])
    counts, sums = known.T @ known, scores.T @ known
    shared = np.maximum(counts, 1)
    squares = (scores**2).T @ known - sums**2 / shared
    is_defined = (counts >= _LEAST_SHARED) & (np.minimum(squares, squares.T) > 1e-9)
    spreads = np.sqrt(np.where(is_defined, squares * squares.T, np.inf))
    return (scores.T @ scores - sums * sums.T / shared) / spreads


def standardised(columns: Floats) -> tuple[Floats, Floats, Floats]:
    """Standard scores with their gaps, and the means and deviations that give them."""
    size = np.fmax.reduce(np.abs(columns), axis=0, initial=1e-300)  # so that squares stay finite
    counts = np.maximum((~np.isnan(columns)).sum(axis=0), 1)
    means = np.nansum(columns / size, axis=0) / counts
    centred = columns / size - means
    deviations = np.sqrt(np.nansum(centred**2, axis=0) / counts)
    deviations[deviations < 1e-14] = 1
    return centred / deviations, means * size, deviations * size


def crossed(codes: Ints, height: int, others: Ints, width: int) -> Floats:
    """The ``height x width`` table of counts of one coded column against each of some others."""
    n_others = others.shape[1]
    cells = (np.arange(n_others) * (height + 1) + codes[:, None] + 1) * (width + 1) + others + 1
    counts = np.bincount(cells.ravel(), minlength=n_others * (height + 1) * (width + 1))
    return counts.reshape(n_others, height + 1, width + 1)[:, 1:, 1:].astype(np.float64)


def binned_association(codes: Ints) -> Floats:
    """Cramér's V and the mutual information, by the pairs of coded columns. -1 is a gap."""
    width = max(int(codes.max()) + 1, 1)
    later = ((codes[:, at], codes[:, at + 1 :]) for at in range(codes.shape[1]))
    return np.hstack([association_of(crossed(own, width, rest, width)) for own, rest in later])


def side_by_side(numbers: Floats, categories: Sequence[Ints]) -> Floats:
    """The numbers and then the codes of the categories, with NaN for any gap."""
    return np.column_stack([numbers, *(np.where(c < 0, np.nan, c) for c in categories)])


def rank_correlation(first: Floats, second: Floats) -> float:
    """Spearman's correlation of two lists; NaN if they are too short, or one is constant."""
    if len(first) < _LEAST_SHARED or not (np.ptp(first) and np.ptp(second)):
        return np.nan
    return float(correlations(ranks(np.column_stack([first, second]).round(12)))[0, 1])


def ranks(columns: Floats) -> Floats:
    """Each value's mean rank in its column, with the gaps kept."""
    return np.column_stack([pl.Series(c, nan_to_null=True).rank().to_numpy() for c in columns.T])


def evaluation(
    numbers: Floats, binary: Sequence[Ints], binnings: Mapping[str, Ints]
) -> pl.DataFrame:
    """Vang's comparison of some binnings of the same numbers, beside the yes/no fields.

    A score is the rank correlation, over the pairs of fields, between the size of the association
    before and after. The last rows give the mean association after.
    """
    columns = side_by_side(numbers, binary)
    pairs = np.triu_indices(columns.shape[1], 1)
    pearson = np.abs(correlations(columns))[pairs]
    are_numbers = pairs[1] < numbers.shape[1]  # for other pairs, Pearson's r is the point-biserial
    before = {
        "Pearson": pearson,
        "Spearman": np.where(are_numbers, np.abs(correlations(ranks(columns)))[pairs], pearson),
        "Kendall": np.where(are_numbers, _kendall(columns[:_MOST_KENDALL_ROWS]), pearson),
    }
    after = {
        name: binned_association(np.column_stack([codes, *binary]))
        for name, codes in binnings.items()
    }
    rows: list[dict[str, Any]] = []
    for measure, sizes in (*before.items(), ("(mean)", None)):
        for at, kept in enumerate(("phi", "mutual information")):
            scores = {name: _score(sizes, lists[at]) for name, lists in after.items()}
            rows.append({"before": measure, "after": kept, **scores})
    return pl.DataFrame(rows)


def _score(before: Floats | None, after: Floats) -> float:
    if before is None:
        return float(after.mean()) if len(after) else np.nan
    return rank_correlation(before, after)


def _kendall(columns: Floats) -> Floats:
    from scipy.stats import kendalltau  # slow to import

    def size(first: Floats, second: Floats) -> float:
        both = ~np.isnan(first) & ~np.isnan(second)
        is_enough = both.sum() >= _LEAST_SHARED
        return abs(kendalltau(first[both], second[both]).statistic) if is_enough else 0

    return np.nan_to_num([size(*pair) for pair in combinations(columns.T, 2)])
