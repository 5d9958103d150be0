"""Matrices of distances, with ids as headers or as a bare array."""

from dataclasses import replace

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import InputError, count_of
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Links
from allsorts.parsing.columns import Column, row_number, words_of
from allsorts.parsing.numbers import parse_numbers
from allsorts.reading.guessing import ID_WORDS, holds_numbers
from allsorts.reading.joining import as_ids, match_ids, refuse_repeats
from allsorts.reading.wide import parse_wide_cells

_CORNER = 50  # rows and columns from which a matrix is recognised


def _is_array(sheet: Sheet) -> bool:
    """Whether the columns have places and no ids."""
    headers = sheet.frame.columns
    is_nested = len(headers) == 1 and sheet.frame.dtypes[0].is_nested()
    return is_nested or (headers[0] == "x0" and headers[-1] == f"x{len(headers) - 1}")


def _has_label_column(sheet: Sheet) -> bool:
    return (
        not _is_array(sheet)
        and sheet.frame.width > 1
        and (
            sheet.frame.width != sheet.frame.height
            or not holds_numbers(Column(sheet.frame[:, 0], sheet, Spec(), []))
            or bool(ID_WORDS.intersection(words_of(sheet.frame.columns[0])))
        )
    )


def row_labels(sheet: Sheet) -> pl.Series | None:
    """The first column or, in a square that has none, the headers. None for an array."""
    if _has_label_column(sheet):
        labels = as_ids(sheet.frame[:, 0])
        return labels.alias("id") if labels.name == "column 1" else labels
    return None if _is_array(sheet) else pl.Series("id", sheet.frame.columns)


def _numbers(whole: Column, frame: pl.DataFrame) -> Floats:
    columns = [replace(whole, cells=cells, memo={}) for cells in frame]
    if columns[0].is_nested:
        return parse_wide_cells(columns[0]).values.astype(np.float32)
    return np.column_stack([parse_numbers(c).values.astype(np.float32) for c in columns])


def is_matrix(sheet: Sheet, spec: Spec) -> bool:
    """Whether the numbers are square and symmetric, with zeros on the diagonal."""
    frame, size = sheet.frame, sheet.frame.height
    if size < 3 or (frame.width - size not in (0, 1) and not _is_array(sheet)):
        return False
    if _has_label_column(sheet):
        places = match_ids(pl.Series(frame.columns[1:]), frame[:, 0], False)
        if (places < 0).any() or len(np.unique(places)) < size:
            return False
        frame = frame[:, (places + 1).tolist()]
    try:
        corner = _numbers(Column(frame[:, 0], sheet, spec, []), frame[:_CORNER, :_CORNER])
    except InputError:
        return False
    if (corner.shape[1] if frame.width == 1 else frame.width) != size:
        return False
    corner = corner[:, : len(corner)]
    is_even = not (np.abs(corner - corner.T) > 1e-3 * np.abs(corner)).any()
    return is_even and not (np.abs(corner.diagonal()) > 1e-6).any() and bool((corner > 0).any())


def parse_matrix(whole: Column, ids: pl.Series) -> Links:
    """Read distances. Columns keep their own order, and may be other objects than the rows."""
    sheet, labels = whole.sheet, row_labels(whole.sheet)
    frame = sheet.frame[:, 1:] if _has_label_column(sheet) else sheet.frame
    matrix = _numbers(whole, frame)
    is_square = matrix.shape[0] == matrix.shape[1]
    rows: Ints
    columns: Ints
    mirror: Ints | None  # the column of each row's own object
    if labels is None:
        if len(matrix) != len(ids):
            raise InputError(
                f"{sheet.origin} has {count_of(len(matrix), 'row')} and the table has "
                f"{len(ids):,}. Make them match row by row, or give it ids as headers."
            )
        names, rows = pl.int_range(matrix.shape[1], eager=True).cast(pl.String), np.arange(len(ids))
        columns = rows if is_square else np.full(len(ids), -1)
        mirror = rows if is_square else None
    else:
        if labels.drop_nulls().is_duplicated().any():
            refuse_repeats(sheet, labels, "Keep one row for each object.")
        names = pl.Series(frame.columns)
        rows, columns = match_ids(labels, ids, False), match_ids(names, ids, False)
        mirror = match_ids(names, labels, False)
    if (negative := matrix < -1e-6 * np.fmax.reduce(matrix, axis=None)).any():
        row = row_number(sheet, int(negative.any(axis=1).argmax()))
        raise InputError(f"{sheet.origin}, row {row} has a negative distance. Give 0 or more.")
    np.maximum(matrix, 0, out=matrix)
    if is_square and mirror is not None and (mirror >= 0).all() and np.isnan(matrix).any():
        square = matrix[:, mirror]  # one triangle is enough
        np.fill_diagonal(square, np.nan_to_num(square.diagonal()))
        matrix[:, mirror] = np.where(np.isnan(square), square.T, square)
    return Links.of(matrix, names, rows, columns)
