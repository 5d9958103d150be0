"""Side inputs with a column for each object, such as a matrix with genes in its rows."""

from dataclasses import replace

import polars as pl

from allsorts.core.errors import count_of
from allsorts.core.sheet import Sheet
from allsorts.io.layout import distinct_names
from allsorts.parsing.columns import as_strings, is_nested
from allsorts.parsing.ids import match_ids

_LEAST_SHARED = 3


def has_ids_as_headers(side: Sheet, ids: pl.Series) -> bool:
    """Whether most headers are ids or most ids are headers, and no column may hold the ids."""
    frame = side.frame
    if side.folder_of or frame.width <= _LEAST_SHARED or not frame.height:
        return False
    if any(map(is_nested, frame.dtypes)):
        return False
    if ids.name in frame.columns[1:] or (match_ids(ids, frame[:100, 0], False) >= 0).mean() > 0.5:
        return False
    n_shared = len(headers_among(side, ids))
    return n_shared >= _LEAST_SHARED and 2 * n_shared > min(frame.width - 1, len(ids))


def headers_among(side: Sheet, ids: pl.Series) -> list[str]:
    """The headers that are ids."""
    headers = pl.Series(side.frame.columns)
    return headers.filter(match_ids(ids, headers, False) >= 0).to_list()


def transposed(side: Sheet, ids: pl.Series, key: str, notes: list[str]) -> Sheet:
    """A row for each header that is an id, under ``key``. The first column names the others."""
    frame, headers = side.frame, headers_among(side, ids)
    has_names = frame.columns[0] not in headers
    labels = frame[:, 0] if has_names else "x" + pl.int_range(frame.height, eager=True).cast(str)
    names = distinct_names([key, *as_strings(labels).fill_null("")])[1:]
    taken = set(headers)
    if others := [name for name in frame.columns[1:] if name not in taken]:
        skipped = count_of(len(others), "column")
        notes.append(
            f"{side.origin}: skipped {skipped} whose header is no id (first: {others[0]!r})."
        )
    if not headers:
        return replace(side, frame=pl.DataFrame(), rows=None)
    turned = frame[headers].transpose(include_header=True, header_name=key, column_names=names)
    return replace(side, frame=turned, rows=None, key=key)
