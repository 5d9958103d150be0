"""Which objects there are: the table's id column, and its ids."""

from collections.abc import Sequence

import polars as pl

from allsorts.core.errors import InputError, unknown
from allsorts.core.names import find_name, name_key
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.parsing.columns import as_strings, row_number
from allsorts.parsing.ids import refuse_repeats
from allsorts.parsing.long import is_panel, looks_long
from allsorts.schema.joining import id_columns, mostly_matches
from allsorts.schema.transposed import has_ids_as_headers

_OPTIONAL = 0.1  # of the rows; a column that so many lack is a reference, and not an id with a slip


def find_id(sheets: Sequence[Sheet], spec: Spec) -> str | None:
    """The table's id column: the one asked for, or else an obvious one."""
    table, sides = sheets[0], sheets[1:]
    if table.folder_of:
        return table.key
    if spec.id is not None:
        if (name := find_name(spec.id, table.frame.columns)) is None:
            raise unknown(f"id column in {table.origin}:", spec.id, table.frame.columns)
        return name
    taken = {name_key(str(name)) for name in (*spec.kinds, *spec.set_aside)}
    names = [name for name in table.frame.columns if name_key(name) not in taken]
    named = [name for name in id_columns(table) if name in names]
    headers = [set(map(name_key, side.frame.columns)) for side in sides if not side.folder_of]
    uses = {name: sum(name_key(name) in side for side in headers) for name in names}
    shared = sorted(filter(uses.get, names), key=lambda name: (name not in named, -uses[name]))
    # These are ids even where they repeat, which is then an error.
    sure = shared[0] if shared and shared[0] in named else find_name("id", names)
    if sure and not find_name(sure, spec.ignore):
        return sure
    for name in [*shared, *named]:
        if _is_unique(table.frame[name]):
            return name
    for files in (side.frame[:, 0] for side in sides if side.folder_of):
        for name in names:
            if _is_unique(table.frame[name]) and mostly_matches(table.frame[name], files, True):
                return name
    for name in names if sides else ():
        cells = table.frame[name]
        may_name = cells.dtype == pl.String and _is_unique(cells.head(1000)) and _is_unique(cells)
        if may_name and any(has_ids_as_headers(side, cells) for side in sides):
            return name
    first = [name for name in table.frame.columns[:1] if name in names and is_panel(table, name)]
    filled = [name for name in [*named, *first] if _share_blank(table.frame[name]) < _OPTIONAL]
    return next((name for name in filled if looks_long(table, name)), None)


def _share_blank(cells: pl.Series) -> float:
    n_empty = (cells == "").sum() if cells.dtype == pl.String else 0
    return float(cells.null_count() + n_empty) / max(len(cells), 1)


def _is_unique(cells: pl.Series) -> bool:
    if cells.dtype.is_nested() or cells.dtype == pl.Object or cells.has_nulls():
        return False
    return cells.n_unique() == len(cells)


def read_ids(table: Sheet, name: str | None, is_long: bool | None) -> tuple[pl.Series, bool]:
    """The ids of the objects, and whether the table has many rows for each. None finds that out."""
    if name is None:
        return pl.int_range(table.frame.height, eager=True).alias("row"), False
    ids = ids_as_typed(table, name)
    if not is_long and ids.n_unique() == len(ids):
        return ids, False
    if is_long is False or (is_long is None and not looks_long(table, name)):
        refuse_repeats(table, ids, "Keep one row for each object, or name another id with --id.")
    return ids.unique(maintain_order=True), True


def ids_as_typed(table: Sheet, name: str) -> pl.Series:
    """The cells of the id column, as the user wrote them."""
    ids = table.frame[name]
    if ids.dtype.is_float() and ((ids == ids.floor()) & (ids.abs() < 2**53)).all():
        ids = ids.cast(pl.Int64)  # a workbook holds every number as a float
    if not (ids.dtype.is_integer() or ids.dtype.is_temporal()):
        ids = as_strings(ids).str.strip_chars()
    absent = ids.fill_null("") == "" if ids.dtype == pl.String else ids.is_null()
    if absent.any():
        raise InputError(
            f"{table.origin}, row {row_number(table, absent.arg_true()[0])} has no {name!r}. "
            "Give every row an id, or name another column with --id."
        )
    return ids
