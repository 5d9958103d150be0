"""Matching the rows of side inputs to the objects."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, Mask
from allsorts.core.codes import within
from allsorts.core.errors import InputError, count_of
from allsorts.core.names import find_name
from allsorts.core.sheet import Sheet
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column, as_strings, is_gap, words_of
from allsorts.parsing.detection import ID_WORDS
from allsorts.parsing.ids import as_ids, match_ids, positions
from allsorts.parsing.numbers import number_values

_SUBJECTS = (["patient"], ["subject"], ["participant"], ["respondent"])


def id_columns(sheet: Sheet) -> list[str]:
    """The columns whose headers say that they hold ids, the likeliest first."""
    words = {name: words_of(name) for name in sheet.frame.columns}
    named = [name for name in words if ID_WORDS & set(words[name][-1:]) or words[name] in _SUBJECTS]
    return [sheet.key, *named] if sheet.key else named


def refers_to(header: str, sheet: Sheet) -> bool:
    """Whether a header such as ``product_id`` is a database's name for a sheet's ``id``."""
    words, name = words_of(header), "".join(words_of(sheet.name))
    stem = "".join(words[:-1]).removesuffix("y")
    return bool(stem) and words[-1] == "id" and name.startswith(stem)


def is_bare_id(header: str | None) -> bool:
    """Whether a header is just ``id``, as each table of a database may have one of its own."""
    return words_of(header or "") == ["id"]


def key_in(sheet: Sheet, name: str) -> str | None:
    """A sheet's header for some ids. In ``customers.csv``, ``customer_id`` may be ``id``."""
    headers = sheet.frame.columns
    return find_name(name, headers) or (
        find_name("id", headers) if refers_to(name, sheet) else None
    )


def key_beside(side: Sheet, table: Sheet, id_name: str | None, ids: pl.Series) -> str | None:
    """A side input's header for the table's ids, going by its name."""
    for header in side.frame.columns if is_bare_id(id_name) else ():
        if refers_to(header, table) and mostly_matches(ids, side.frame[header], False):
            return header
    return find_name(id_name, side.frame.columns) if id_name else None


def find_key(side: Sheet, table: Sheet, id_name: str | None, ids: pl.Series) -> str | None:
    """The column that joins a side input to the table, or None if they align by position."""
    names, named = side.frame.columns, id_columns(side)
    if side.folder_of:
        return side.key
    found = key_beside(side, table, id_name, ids)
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


def find_owners(side: Sheet, key: str | None, table: Sheet, ids: pl.Series) -> Ints:
    """The object that each row of a side input belongs to, -1 where its id is not in the table."""
    if key is None:
        return np.arange(len(ids))
    if (known := side.factors.get(key)) and known.entries.equals(ids):
        return known.places
    return match_ids(ids, side.frame[key], bool(side.folder_of or table.folder_of))


def note_strangers(side: Side, table: Sheet) -> None:
    """Count the rows that belong to no object, and refuse an input that has no others."""
    if not (strangers := side.owners < 0).any():
        return
    origin, theirs = side.sheet.origin, side.sheet.frame[str(side.key)].filter(strangers)
    if strangers.all():
        example = as_strings(theirs.head(1))[0] or ""
        raise InputError(
            f"{origin} shares no id with {table.origin}: its {side.key!r} has {example!r} where "
            f"the table has {side.ids[0]!r}. Write the ids alike, or name another with --id."
        )
    side.notes += Strangers().counting(theirs).notes(origin, str(side.key), table.origin)


class Strangers(NamedTuple):
    """A count of the rows that belong to no object."""

    n_blank: int = 0
    n_unknown: int = 0
    example: str = ""

    def counting(self, ids: pl.Series) -> "Strangers":
        """The count with some more, given their cells in the id column."""
        texts = as_ids(ids)
        unknown = texts.filter(~is_gap(texts.fill_null("")))
        example = self.example or (unknown[0] if len(unknown) else "")
        n_blank = self.n_blank + len(ids) - len(unknown)
        return Strangers(n_blank, self.n_unknown + len(unknown), example)

    def notes(self, origin: str, key: str, table: str) -> list[str]:
        """A sentence for those with no id, and one for those with an unknown one."""
        unknown = f"whose id is not in {table} (first: {self.example!r})"
        counts = {f"with no {key!r}": self.n_blank, unknown: self.n_unknown}
        return [f"{origin}: skipped {count_of(n, 'row')} {why}." for why, n in counts.items() if n]


def mostly_matches(ids: pl.Series, theirs: pl.Series, are_files: bool) -> bool:
    """Whether most of another column's entries are among the ids."""
    return bool((match_ids(ids, theirs, are_files) >= 0).mean() > 0.5)


def share_changing(column: Column, gaps: Mask, owners: Ints) -> float:
    """Among the objects with several entries in a long input's column, those whose differ."""
    known, labels = _known_entries(column, gaps, owners)
    owners, lasts = owners[known], np.zeros(owners.max(initial=0) + 1, labels.dtype)
    lasts[owners] = labels
    n_changing = np.count_nonzero(np.bincount(owners[labels != lasts[owners]]))
    return float(n_changing and n_changing / np.count_nonzero(np.bincount(owners) > 1))


def usual_rows(column: Column, gaps: Mask, owners: Ints, count: int) -> Ints:
    """A row with each object's commonest entry in such a column, or -1. Others get a note."""
    known, labels = _known_entries(column, gaps, owners)
    owners, places = owners[known], np.full(count, -1)
    places[owners] = np.arange(len(known))
    if (labels != labels[places[owners]]).any():
        # A tie goes to the last in the alphabet, so that the order of the rows is of no account.
        _, firsts, counts = np.unique(within(owners, labels), return_index=True, return_counts=True)
        firsts = firsts[np.argsort(counts, kind="stable")]
        places[owners[firsts]] = firsts
        is_other = np.zeros(len(column.cells), bool)
        is_other[known] = labels != labels[places[owners]]
        column.note(is_other, "unlike others of the same id", ". Each id's commonest is used.")
    return np.append(known, -1)[places]


def lowest_rows(column: Column, gaps: Mask, owners: Ints, count: int) -> Ints:
    """A row with each object's lowest number in a long input's column, or -1."""
    values, lowest = np.where(gaps, np.nan, number_values(column)), np.full(count + 1, np.inf)
    np.fmin.at(lowest, owners, values)  # the last is for the owner -1
    rows, found = np.full(count + 1, -1), np.flatnonzero(values == lowest[owners])
    rows[owners[found]] = found
    return rows[:-1]


def _known_entries(column: Column, gaps: Mask, owners: Ints) -> tuple[Ints, Ints]:
    """The rows that have an object and an entry, and each entry's place in the alphabet."""
    entries, codes = column.distinct
    known = np.flatnonzero((owners >= 0) & ~gaps)
    return known, entries.str.to_lowercase().rank("dense").to_numpy()[codes[known]]


def changes_within_ids(header: str, sheet: Sheet) -> InputError:
    """The error for a column of a long input that was to be a field, and is not constant."""
    return InputError(
        f"Column {header!r} of {sheet.origin} changes between the rows of one id, so it cannot be "
        "a field or outcome of its own. Keep one row for each id, or give it in a table that has."
    )


def align(side: Sheet, rows: Ints) -> Sheet:
    """A side sheet with a row for each object: all nulls where ``rows`` has -1."""
    picks = positions(rows)
    is_aligned = np.array_equal(rows, np.arange(side.frame.height))
    frame = side.frame if is_aligned else pl.DataFrame([c.gather(picks) for c in side.frame])
    return replace(side, frame=frame, rows=picks if side.rows is None else side.rows.gather(picks))
