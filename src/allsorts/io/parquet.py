"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import polars as pl

from allsorts.core.errors import InputError
from allsorts.core.sheet import Sheet
from allsorts.io.arrow import declared
from allsorts.io.pieces import Piece, bytes_of, size_of, widened

_CELL_BYTES = 8  # about what a cell takes in a delimited file


def parquet_pieces(sheet: Sheet, size: int | None) -> list[Piece]:
    """A Parquet file in pieces that would each take about ``size`` bytes as text."""
    height, width, n_bytes = parquet_extent(sheet)
    step = height * widened(size, width) // n_bytes if size else height
    starts = range(0, max(height, 1), max(step, 1))
    return [Piece(sheet, partial(_load, start, starts.step)) for start in starts]


def parquet_extent(sheet: Sheet) -> tuple[int, int, int]:
    """The rows and columns of a Parquet file, and about how many bytes it would take as text."""
    with _scanned(sheet) as scan:
        height, width = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
    return height, width, max(size_of(sheet), _CELL_BYTES * height * width)


def _load(start: int, count: int, sheet: Sheet, before: int) -> tuple[Sheet, int]:
    with _scanned(sheet) as scan, sheet.file.open("rb") as file:
        frame = scan.slice(start, count).collect()
        pandas = pl.read_parquet_metadata(file).get("pandas")
    frame, key = declared(frame, pandas, partial(_levels, sheet), sheet.origin, start)
    rows = pl.int_range(start, start + frame.height, eager=True)
    return replace(sheet, frame=frame, rows=rows, key=key), frame.height


def _levels(sheet: Sheet, name: str) -> pl.Series:
    """The levels of a categorical column in their stored order, which polars does not keep."""
    from arro3.core import DataType, dictionary_dictionary
    from arro3.io import read_parquet

    with sheet.file.open("rb") as file:
        cells = read_parquet(file, batch_size=1).read_next_batch().column(name)
    levels = pl.Series(dictionary_dictionary(cells) if DataType.is_dictionary(cells.type) else [])
    if levels.dtype == pl.String:
        return levels
    with _scanned(sheet) as scan:  # only text is stored with its order
        return scan.select(pl.col(name).unique().sort()).collect().to_series()


@contextmanager
def _scanned(sheet: Sheet) -> Iterator[pl.LazyFrame]:
    bytes_of(sheet, 0, 0)  # says so if the file is missing
    try:
        yield pl.scan_parquet(sheet.file, glob=False, hive_partitioning=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{sheet.origin} is not a whole Parquet file. Export it again.") from error
