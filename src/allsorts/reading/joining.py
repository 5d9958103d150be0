"""Finding the id, and matching the rows of side inputs to the table's."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from allsorts.arrays import Ints
from allsorts.errors import InputError, count_of, unknown
from allsorts.objects import Sheet
from allsorts.reading.columns import as_strings, row_number, words_of
from allsorts.reading.guessing import ID_WORDS
from allsorts.reading.series import looks_long
from allsorts.spec import Spec
from allsorts.values import name_key


def find_name(name: str, names: Iterable[str]) -> str | None:
    """The real spelling of a name that a user typed."""
    names = list(names)
    if name in names:
        return name
    key = name_key(str(name))
    return next((real for real in names if name_key(real) == key), None)


def find_id(sheets: Sequence[Sheet], spec: Spec) -> str | None:
    """The table's id column: the one asked for, or else an obvious one."""
    table, names = sheets[0], sheets[0].frame.columns
    if table.is_folder:
        return names[0]
    if spec.id is not None:
        if (name := find_name(spec.id, names)) is None:
            raise unknown(f"id column in {table.origin}:", spec.id, names)
        return name
    taken = {name_key(str(name)) for name in (*spec.kinds, *spec.outcomes)}
    names = [name for name in names if name_key(name) not in taken]
    if name := find_name("id", names):
        ignored = find_name(name, spec.ignore)
        return None if ignored and not _is_unique(table.frame[name]) else name
    sides = [{name_key(n) for n in side.frame.columns} for side in sheets[1:] if not side.is_folder]
    shared = [name for name in names if any(name_key(name) in side for side in sides)]
    shared.sort(key=lambda name: -sum(name_key(name) in side for side in sides))
    named = [n for n in names if n in table.kinds or ID_WORDS & set(words_of(n)[-1:])]
    for name in [*(n for n in shared if n in named), *shared, *named]:
        if _is_unique(table.frame[name]):
            return name
    for side in sheets[1:]:  # the column that names a folder's files
        for name in names if side.is_folder else ():
            if (
                _is_unique(table.frame[name])
                and (_match(table.frame[name], side.frame[:, 0], True) >= 0).mean() > 0.5
            ):
                return name
    subjects = [n for n in names[:2] if name_key(n) in ("patient", "subject", "participant")]
    return next((name for name in [*named, *subjects] if looks_long(table, name, spec)), None)


def _is_unique(cells: pl.Series) -> bool:
    if cells.dtype.is_nested() or cells.dtype == pl.Object or cells.has_nulls():
        return False
    return cells.n_unique() == len(cells)


def read_ids(sheet: Sheet, name: str) -> pl.Series:
    """The ids of a table as typed, refusing a row without one."""
    ids = sheet.frame[name]
    if ids.dtype == pl.String:
        ids = ids.str.strip_chars()
    elif (
        ids.dtype.is_float()
        and (ids.is_finite() & (ids == ids.floor()) & (ids.abs() < 2**53)).all()
    ):
        ids = ids.cast(pl.Int64)  # a workbook holds every number as a float
    absent = ids.is_null() if ids.dtype.is_integer() else as_strings(ids).fill_null("") == ""
    if absent.any():
        raise InputError(
            f"{sheet.origin}, row {row_number(sheet, absent.arg_true()[0])} has no {name!r}. "
            "Give every row an id, or name another column with --id."
        )
    return ids


def refuse_repeats(sheet: Sheet, ids: pl.Series, way_out: str) -> None:
    """Raise an error that names the first id to occur twice, if any does."""
    if ids.n_unique() < len(ids):
        first = ids.filter(ids.is_duplicated())[0]
        rows = [str(row_number(sheet, row)) for row in (ids == first).arg_true().head(5)]
        raise InputError(
            f"{sheet.origin} repeats the id {first!r} of column {ids.name!r}, in rows "
            f"{', '.join(rows[:-1])} and {rows[-1]}. {way_out}"
        )


def side_id(side: Sheet, table: Sheet, id_name: str | None, ids: pl.Series) -> str | None:
    """The column that joins a side input to the table, or None if they align by position."""
    names = side.frame.columns
    if side.is_folder:
        return names[0]
    found = find_name(id_name, names) if id_name else None
    if found and not side.frame[found].dtype.is_nested():
        return found
    named = [n for n in names if n in side.kinds or ID_WORDS & set(words_of(n)[-1:])]
    if id_name and (named or side.path):  # the same ids under another header
        for name in named or names[:1]:
            if (_match(ids, side.frame[name], table.is_folder) >= 0).mean() > 0.5 and (
                named
                or not as_strings(ids).str.contains(r"^\d+$").all()
                or find_name(name, ["column 1", "patient", "subject"])
            ):
                return name
    is_array = names == [side.name] and side.path is None
    if (id_name and not is_array) or (named and not id_name):
        lacks, has = (side, table) if id_name else (table, side)
        raise InputError(
            f"{lacks.origin} has no column {id_name or named[0]!r} by which to join {has.origin}. "
            "Give both an id column with the same header, and name it with --id."
        )
    if side.frame.height != len(ids):
        raise InputError(
            f"{side.origin} has {count_of(side.frame.height, 'row')} and {table.origin} has "
            f"{len(ids):,}. Give both an id column and name it with --id, or make them match row by row."
        )
    return None


def find_owners(side: Sheet, name: str, table: Sheet, ids: pl.Series, notes: list[str]) -> Ints:
    """The object that each row of a side input belongs to, -1 where its id is not in the table."""
    theirs = side.frame[name]
    owners = _match(ids, theirs, side.is_folder or table.is_folder)
    strangers = owners < 0
    example = as_strings(theirs.slice(int(strangers.argmax()), 1))[0]
    if strangers.all():
        raise InputError(
            f"{side.origin} shares no id with {table.origin}: its {name!r} has {example!r} where "
            f"the table has {ids[0]!r}. Write the ids alike in both, or name another with --id."
        )
    if strangers.any():
        notes.append(
            f"{side.origin}: skipped {count_of(int(strangers.sum()), 'row')} whose id is not in "
            f"{table.origin} (first: {example or ''!r})."
        )
    return owners


def _match(ids: pl.Series, theirs: pl.Series, are_files: bool) -> Ints:
    """Match ids as typed and then, where that leaves no doubt, more loosely."""
    key = pl.col("key")
    forms = [key.str.strip_chars()]
    forms.append(forms[-1].str.normalize("NFC").str.to_lowercase().str.replace(r"^(\d+)\.0$", "$1"))
    if are_files:
        forms.append(forms[-1].str.replace(r"^.*[/\\]", ""))
        forms.append(forms[-1].str.replace(r"\.[a-z]{2,4}$", ""))
    ours, others = (as_strings(cells).to_frame("key") for cells in (ids, theirs))
    owners = np.full(len(theirs), -1)
    for form in forms:
        known = ours.select(form).with_row_index("owner").filter(key.is_unique())
        found = others.select(form).join(known, on="key", how="left", maintain_order="left")
        owners = np.where(
            owners < 0, found["owner"].cast(pl.Int64).fill_null(-1).to_numpy(), owners
        )
        if owners.min() >= 0:
            break
    return owners
