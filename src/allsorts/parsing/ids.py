"""Matching one list of ids to another."""

import shlex

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError
from allsorts.core.sheet import Sheet
from allsorts.parsing.columns import GAPS, as_strings, is_gap, row_number


def as_ids(cells: pl.Series) -> pl.Series:
    """Cells as stripped text, null where they are empty."""
    return as_strings(cells).str.strip_chars().replace("", None)


def are_no_ids(ids: pl.Series) -> pl.Series:
    """Which entries of a long input's id column mark a gap. NA among letters may be Namibia."""
    texts = as_ids(ids).fill_null("")
    has_digits = texts.head(1000).str.contains(r"\d").any()
    return is_gap(texts, [gap for gap in GAPS if has_digits or gap != "na"])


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
        if owners.min(initial=0) >= 0:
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


def keep_one_row(sheet: Sheet) -> str:
    """The ways out for an input that repeats too few ids to be taken for a long one."""
    return (
        f"Keep one row for each object or, if it is a log or a series, say so with --kind "
        f"{shlex.quote(f'{sheet.name}=events')} or =series"
    )


def is_key(cells: pl.Series) -> bool:
    """Whether no two cells are the same. The first rows mostly settle that."""
    return all(some.n_unique() == len(some) for some in (cells.head(1000), cells))


def has_repeats(owners: Ints, count: int) -> bool:
    """Whether any of so many objects owns several rows."""
    is_owned = owners >= 0
    return bool(
        np.count_nonzero(is_owned) > count or np.bincount(owners[is_owned]).max(initial=0) > 1
    )


def find_rows(side: Sheet, owners: Ints, ids: pl.Series) -> Ints:
    """The row of each object in a side input that has one at most, -1 where it has none."""
    if has_repeats(owners, len(ids)):
        refuse_repeats(side, ids.gather(positions(owners)), f"{keep_one_row(side)}.")
    rows, known = np.full(len(ids), -1), np.flatnonzero(owners >= 0)
    rows[owners[known]] = known
    return rows


def positions(rows: Ints) -> pl.Series:
    """Rows for polars to gather, with a null for -1."""
    return pl.Series(rows).replace(-1, None)
