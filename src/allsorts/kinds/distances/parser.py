"""Matrices of distances, with ids as headers or as a bare array."""

from typing import Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import InputError, count_of
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Links
from allsorts.kinds.roster import PairParser
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column, as_strings, row_number, words_of
from allsorts.parsing.detection import ID_WORDS, holds_numbers
from allsorts.parsing.ids import as_ids, match_ids, refuse_repeats
from allsorts.parsing.numbers import NumberParser
from allsorts.parsing.wide import RowParser

ROUNDING = 1e-3  # of a distance: more than a file's few digits or float32 can explain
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


def _row_labels(sheet: Sheet) -> pl.Series | None:
    """The first column or, in a square that has none, the headers. None for an array."""
    if _has_label_column(sheet):
        labels = as_ids(sheet.frame[:, 0])
        return labels.alias("id") if labels.name == "column 1" else labels
    return None if _is_array(sheet) else pl.Series("id", sheet.frame.columns)


class MatrixParser(PairParser, tag="matrix"):
    """Reads distances. Columns keep their own order, and may be other objects than the rows."""

    @classmethod
    def fit(cls, side: Side) -> Self:
        """Learn how the numbers are written, from a corner of them."""
        corner = _cells(side.sheet)[:_CORNER, :_CORNER]
        if pl.String not in corner.dtypes:
            return cls(NumberParser())
        return cls(NumberParser.of_notation(side.column(pl.concat(map(as_strings, corner)))))

    @classmethod
    def own_ids(cls, sheet: Sheet) -> pl.Series:
        """The labels of the rows, or else their numbers."""
        labels = _row_labels(sheet)
        return (
            pl.int_range(sheet.frame.height, eager=True).alias("row") if labels is None else labels
        )

    def links(self, side: Side) -> Links:
        """The distances."""
        return _linked(side, self.matrix(side, _cells(side.sheet)))

    def matrix(self, side: Side, frame: pl.DataFrame) -> Floats:
        """The numbers in some of the cells."""
        columns = list(map(side.column, frame))
        if columns[0].is_nested:
            return RowParser(self.numbers).parse(columns[0]).values.astype(np.float32)
        return np.column_stack([self.numbers.parse(c).values.astype(np.float32) for c in columns])


def _cells(sheet: Sheet) -> pl.DataFrame:
    return sheet.frame[:, 1:] if _has_label_column(sheet) else sheet.frame


def is_matrix(side: Side) -> bool:
    """Whether the numbers are square and symmetric, with zeros on the diagonal."""
    sheet, frame, size = side.sheet, side.sheet.frame, side.sheet.frame.height
    if size < 3 or (frame.width - size not in (0, 1) and not _is_array(sheet)):
        return False
    if _has_label_column(sheet):
        places = match_ids(pl.Series(frame.columns[1:]), frame[:, 0], False)
        if (places < 0).any() or len(np.unique(places)) < size:
            return False
        frame = frame[:, (places + 1).tolist()]
    try:
        corner = MatrixParser.fit(side).matrix(side, frame[:_CORNER, :_CORNER])
    except InputError:
        return False
    if (corner.shape[1] if frame.width == 1 else frame.width) != size:
        return False
    corner = corner[:, : len(corner)]
    is_even = not (np.abs(corner - corner.T) > ROUNDING * np.abs(corner)).any()
    return is_even and not (np.abs(corner.diagonal()) > 1e-6).any() and bool((corner > 0).any())


def _linked(side: Side, matrix: Floats) -> Links:
    sheet, ids, labels = side.sheet, side.ids, _row_labels(side.sheet)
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
        names = pl.Series(_cells(sheet).columns)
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
