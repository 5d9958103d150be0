"""Matching the rows of side inputs to the objects."""

from dataclasses import replace

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError, count_of
from allsorts.core.sheet import Sheet
from allsorts.parsing.columns import Column, as_strings, is_gap, row_number, words_of
from allsorts.reading.guessing import ID_WORDS
from allsorts.reading.naming import find_name

_SUBJECTS = (["patient"], ["subject"], ["participant"], ["respondent"])


def id_columns(sheet: Sheet) -> list[str]:
    """The columns whose headers say that they hold ids, the likeliest first."""
    words = {name: words_of(name) for name in sheet.frame.columns}
    named = [name for name in words if ID_WORDS & set(words[name][-1:]) or words[name] in _SUBJECTS]
    return [sheet.key, *named] if sheet.key else named


def find_key(side: Sheet, table: Sheet, id_name: str | None, ids: pl.Series) -> str | None:
    """The column that joins a side input to the table, or None if they align by position."""
    names, named = side.frame.columns, id_columns(side)
    if side.folder_of:
        return side.key
    found = find_name(id_name, names) if id_name else None
    if found and not side.frame[found].dtype.is_nested():
        return found
    has_ids = bool(id_name or table.folder_of)
    # The same ids may stand under another header. Small numbers, though, can match by chance.
    first = [name for name in names[:1] if side.frame[name].dtype == pl.String]
    for name in (named or first) if has_ids else ():
        is_telling = named or as_strings(side.frame[name]).str.contains(r"\p{L}").any()
        if is_telling and mostly_matches(ids, side.frame[name], bool(table.folder_of)):
            return name
    is_array = names == [side.name] and side.path is None
    if (has_ids and not is_array) or (named and not has_ids):
        lacks, has, name = (
            (side, table, id_name or ids.name) if has_ids else (table, side, named[0])
        )
        raise InputError(
            f"{lacks.origin} has no column {name!r} by which to join {has.origin}. "
            "Give both an id column with the same header, and name it with --id."
        )
    if side.frame.height != len(ids):
        raise InputError(
            f"{side.origin} has {count_of(side.frame.height, 'row')} and {table.origin} has "
            f"{len(ids):,}. Join them by a column named with --id, or make them match row by row."
        )
    return None


def find_owners(side: Sheet, key: str, table: Sheet, ids: pl.Series, notes: list[str]) -> Ints:
    """The object that each row of a side input belongs to, -1 where its id is not in the table."""
    theirs = side.frame[key]
    owners = match_ids(ids, theirs, bool(side.folder_of or table.folder_of))
    strangers = owners < 0
    example = as_strings(theirs.slice(int(strangers.argmax()), 1))[0] or ""
    if strangers.all():
        raise InputError(
            f"{side.origin} shares no id with {table.origin}: its {key!r} has {example!r} where "
            f"the table has {ids[0]!r}. Write the ids alike in both, or name another with --id."
        )
    if strangers.any():
        notes.append(
            f"{side.origin}: skipped {count_of(int(strangers.sum()), 'row')} whose id is not in "
            f"{table.origin} (first: {example!r})."
        )
    return owners


def mostly_matches(ids: pl.Series, theirs: pl.Series, are_files: bool) -> bool:
    """Whether most of another column's entries are among the ids."""
    return bool((match_ids(ids, theirs, are_files) >= 0).mean() > 0.5)


def as_ids(cells: pl.Series) -> pl.Series:
    """Cells as stripped text, null where they are empty."""
    return as_strings(cells).str.strip_chars().replace("", None)


def match_ids(ids: pl.Series, theirs: pl.Series, are_files: bool) -> Ints:
    """Where each of theirs is among the ids, or -1: as typed or, if beyond doubt, loosely."""
    key = pl.col("key")
    forms = [key.str.strip_chars()]
    forms.append(forms[-1].str.normalize("NFC").str.to_lowercase().str.replace(r"^(\d+)\.0$", "$1"))
    if are_files:
        forms.append(forms[-1].str.replace(r"^.*[/\\]", ""))
        forms.append(forms[-1].str.replace(r"\.[a-z]{2,4}$", ""))
    lengths, heads = as_strings(theirs).rle().struct.unnest()  # a series repeats each id many times
    ours, others = as_strings(ids).to_frame("key"), heads.to_frame("key")
    owners = np.full(len(heads), -1)
    for form in forms:
        known = ours.select(form).with_row_index("owner").filter(key.is_unique())
        joined = others.select(form).join(known, on="key", how="left", maintain_order="left")
        found = joined["owner"].cast(pl.Int64).fill_null(-1).to_numpy()
        is_free = ~np.isin(found, owners) if are_files else True  # 1.jpg must not also take 1.png
        owners = np.where((owners < 0) & is_free, found, owners)
        if owners.min() >= 0:
            break
    return np.repeat(owners.astype(np.int32), lengths.to_numpy())


def refuse_repeats(sheet: Sheet, ids: pl.Series, way_out: str) -> None:
    """Raise an error that names the first id to occur twice, and its rows."""
    first = ids.filter(ids.is_duplicated() & ids.is_not_null())[0]
    rows = [str(row_number(sheet, row)) for row in (ids == first).arg_true().head(5)]
    raise InputError(
        f"{sheet.origin} repeats the id {first!r} of column {ids.name!r}, in rows "
        f"{', '.join(rows[:-1])} and {rows[-1]}. {way_out}"
    )


def has_repeats(owners: Ints, count: int) -> bool:
    """Whether any of so many objects owns several rows."""
    is_owned = owners >= 0
    return bool(np.count_nonzero(is_owned) > count or np.bincount(owners[is_owned]).max() > 1)


def find_rows(side: Sheet, owners: Ints, ids: pl.Series) -> Ints:
    """The row of each object in a side input that has one at most, -1 where it has none."""
    if has_repeats(owners, len(ids)):
        way_out = "Keep one row for each object or, if it is a series, give it a 'time' column."
        refuse_repeats(side, ids.gather(_positions(owners)), way_out)
    rows, known = np.full(len(ids), -1), np.flatnonzero(owners >= 0)
    rows[owners[known]] = known
    return rows


def find_constant(column: Column, owners: Ints, count: int) -> Ints | None:
    """A row with each object's entry in a long input's column; None if an object has several."""
    entries, codes = column.distinct
    known = np.flatnonzero((owners >= 0) & ~is_gap(entries).to_numpy()[codes])
    rows = np.full(count, -1)
    rows[owners[known]] = known
    labels = entries.str.to_lowercase().rank("dense").to_numpy()[codes]
    return rows if (labels[known] == labels[rows[owners[known]]]).all() else None


def align(side: Sheet, rows: Ints) -> Sheet:
    """A side sheet with a row for each object: all nulls where ``rows`` has -1."""
    picks = _positions(rows)
    frame = pl.DataFrame([cells.gather(picks) for cells in side.frame])
    return replace(side, frame=frame, rows=picks if side.rows is None else side.rows.gather(picks))


def _positions(rows: Ints) -> pl.Series:
    return pl.Series(rows).replace(-1, None)
