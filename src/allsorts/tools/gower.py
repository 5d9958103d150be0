"""Gower's distance between the rows of tables."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.runner import blocks, run_each, running
from allsorts.kernels.gower import GowerFields
from allsorts.kernels.pairwise import empty_matrices, fill_pairs
from allsorts.tools.gower_scales import Key, Kind, Scales, as_table

_MOST_FIELDS_TWICE = 30  # up to this many, measuring a pair again is quicker than copying it
_LEAST_ROWS = 128  # in a block: the kernel lays out the columns once for each call


def gower(
    frame: Any,
    other: Any = None,
    *,
    weights: Mapping[Key, float] | Sequence[float] | None = None,
    asymmetric: Key | Collection[Key] = (),
    kinds: Mapping[Key, Kind | Sequence[Any]] | None = None,
    n_jobs: int | None = None,
) -> Floats:
    """Gower's (1971) distance between every pair of rows, as R's ``cluster::daisy`` defines it.

    It is the weighted mean, over the columns in which neither row has a gap, of the difference as
    a share of the column's range (numbers, dates and ordinals) or of a mismatch (categories).
    Every column counts, by its dtype: text, booleans and unordered categoricals are categories,
    and ordered categoricals and Enums are ordinals.

    Parameters
    ----------
    frame : pandas or polars frame, dict of columns or 2-D array
    other : the same, optional
        Rows to measure against, with the same columns in any order. Ranges are over both tables.
    weights : mapping or sequence, optional
        A weight for some columns, by name or position, or for each in turn. The default is 1.
    asymmetric : names or positions
        Yes/no columns (booleans, or 0 and 1) that do not count for a pair with two noes.
    kinds : mapping, optional
        Overrules a column's dtype: ``"number"``, ``"category"``, ``"ordinal"`` (its sorted values
        are one step apart), or an ordinal's levels from lowest to highest.
    n_jobs : int, optional
        The number of threads. The default is every core.

    Returns
    -------
    float32 array of shape (len(frame), len(other))
        From 0 to 1, and NaN for a pair that shares no column. Without ``other`` the diagonal is 0.

    Examples
    --------
    >>> gower({"age": [20, 30, 60], "sex": ["f", "m", None]})
    array([[0.   , 0.625, 1.   ],
           [0.625, 0.   , 0.75 ],
           [1.   , 0.75 , 0.   ]], dtype=float32)
    """
    with running(n_jobs):
        tables = [as_table(frame)]
        if other is not None:
            tables.append(as_table(other, like=tables[0].columns))
        scales = Scales.fit(tables, weights, asymmetric, kinds or {})
        return gower_matrix(scales.fields, *map(scales.rows, tables))


def gower_matrix(fields: GowerFields, rows: Floats, others: Floats | None = None) -> Floats:
    """The distances from scaled rows to others, or to each other."""
    by_field = np.ascontiguousarray((rows if others is None else others).T)
    n_fields, n_columns = by_field.shape
    pair_work = (10 + n_fields) / 64
    [matrix] = empty_matrices(1, len(rows), n_columns)
    if n_fields > _MOST_FIELDS_TWICE:
        fill_pairs(
            [matrix],
            lambda some, columns: [fields.distances(rows[some], by_field[:, columns])],
            pair_work,
            symmetric=others is None,
        )
    else:
        run_each(
            lambda some: fields.distances(rows[some], by_field, matrix[some]),
            blocks(len(rows), 2 * n_columns * pair_work, _LEAST_ROWS),
            "Measuring distances",
        )
    if others is None:
        np.fill_diagonal(matrix, 0)
    return matrix
