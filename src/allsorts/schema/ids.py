"""Which objects there are: the table's id column, and its ids."""

import re
import shlex
from collections.abc import Sequence

import polars as pl

from allsorts.core.errors import InputError, unknown
from allsorts.core.names import find_name, name_key
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.parsing.columns import as_strings, is_nested, row_number, words_of
from allsorts.parsing.detection import is_code
from allsorts.parsing.ids import are_no_ids, as_ids, is_key, keep_one_row, refuse_repeats
from allsorts.parsing.long import MOST_SEARCHED, find_panel, is_log, looks_long, plain_time
from allsorts.parsing.waves import names_strangers
from allsorts.schema.joining import id_columns, key_in, mostly_matches
from allsorts.schema.transposed import has_ids_as_headers

_OPTIONAL = 0.1  # of the rows; a column that so many lack is a reference, and not an id with a slip
_HINTED_ROWS = 20_000
_NUMBERED = r"^\p{L}+[-_]?\d+$|^\d{5,}$"
_PEOPLE = re.compile(
    r"(cust(omer)?|client|user|pat(ient)?|u?subj(ect)?|member|account|visitor|person|donor"
    r"|guest|rider|participant|respondent)((?P<id>id|no|nb?r|num(ber)?|key)|email|name)?"
)


def find_id(sheets: Sequence[Sheet], spec: Spec) -> str | None:
    """The table's id column: the one asked for, or else an obvious one."""
    table, sides = sheets[0], sheets[1:]
    if table.folder_of:
        return table.key
    if spec.id is not None:
        if (name := key_in(table, spec.id)) is None:
            raise unknown(f"id column in {table.origin}:", spec.id, table.frame.columns)
        return name
    taken = {name_key(str(name)) for name in (*spec.kinds, *spec.set_aside)}
    names = [name for name in table.frame.columns if name_key(name) not in taken]
    reused = [name for name in id_columns(table) if not sides and names_strangers(table, name)]
    names = [name for name in names if name not in reused]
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
        may_name = cells.dtype == pl.String and _is_unique(cells)
        if may_name and any(has_ids_as_headers(side, cells) for side in sides):
            return name
    people = [name for name in names if (found := _person(name)) and found["id"]]
    filled = (name for name in (*people, *named) if _share_blank(table.frame[name]) < _OPTIONAL)
    objects = (name for name in filled if name in people or not _is_coarser(table, name, people))
    long = next((name for name in objects if looks_long(table, name)), None)
    return long or find_panel(table, names)


def _is_coarser(table: Sheet, name: str, people: list[str]) -> bool:
    """Whether ids are fewer than the table's people, as those of their sites or tests are."""
    top = table.frame.head(_HINTED_ROWS)
    return any(as_ids(top[name]).n_unique() < as_ids(top[own]).n_unique() for own in people)


def _person(header: str) -> re.Match[str] | None:
    return _PEOPLE.fullmatch("".join(words_of(header)))


def _share_blank(cells: pl.Series) -> float:
    n_empty = (cells == "").sum() if cells.dtype == pl.String else 0
    return float(cells.null_count() + n_empty) / max(len(cells), 1)


def _is_unique(cells: pl.Series) -> bool:
    return not (is_nested(cells.dtype) or cells.has_nulls()) and is_key(cells)


def read_ids(table: Sheet, name: str | None, is_long: bool | None) -> tuple[pl.Series, bool]:
    """The ids of the objects, and whether the table has many rows for each. None finds that out.

    The rows of a long table may lack an id, and then belong to no object.
    """
    if name is None:
        return pl.int_range(table.frame.height, eager=True).alias("row"), False
    ids = typed(table.frame[name])
    if not is_long and not ids.has_nulls() and ids.n_unique() == len(ids):
        return ids, False
    if is_long is False or (is_long is None and not is_log(table, name)):
        way_out = f"{keep_one_row(table)}, or name another id with --id."
        refuse_repeats(table, ids_as_typed(table, name), way_out)
    ids = ids.unique(maintain_order=True)
    if (are_gaps := are_no_ids(ids)).all():
        raise InputError(f"No row of {table.origin} has a {name!r}. Name another with --id.")
    return ids.filter(~are_gaps), True


def typed(ids: pl.Series) -> pl.Series:
    """The cells of an id column as the user wrote them, with a null for each empty one."""
    if ids.dtype.is_float() and ((ids == ids.floor()) & (ids.abs() < 2**53)).all():
        ids = ids.cast(pl.Int64)  # a workbook holds every number as a float
    return ids if ids.dtype.is_integer() or ids.dtype.is_temporal() else as_ids(ids)


def ids_as_typed(table: Sheet, name: str) -> pl.Series:
    """The ids of a table in which every row must have one."""
    if (ids := typed(table.frame[name])).has_nulls():
        raise InputError(
            f"{table.origin}, row {row_number(table, ids.is_null().arg_true()[0])} has no "
            f"{name!r}. Give every row an id, or name another column with --id."
        )
    return ids


def repeats_notes(table: Sheet, key: str | None) -> list[str]:
    """A note, if a table whose rows are the objects looks like a log of some others."""
    time, found = plain_time(table), []
    top = table.frame[:_HINTED_ROWS, :MOST_SEARCHED]
    for cells in (cells for cells in top if cells.name not in (key, time)):
        if is_nested(cells.dtype):
            continue
        is_person = bool(_person(cells.name))
        if is_person or (time and key is None and _are_ids(cells, top.columns[0])):
            # Among some rows of a large log, few of its people come twice.
            ids, most = as_ids(cells).drop_nulls(), 0.98 if is_person else 0.5
            if max(10, len(ids) ** 0.5) <= (n_ids := ids.n_unique()) <= most * len(ids):
                found.append((not is_person, n_ids, cells.name))
    return [
        f"Each row of {table.origin} is an object, though rows repeat per {name!r}. To cluster "
        f"those by their rows instead, give --id {shlex.quote(name)} (in Python, id=)."
        for *_, name in sorted(found)[:1]
    ]


def _are_ids(cells: pl.Series, first: str) -> bool:
    """Whether a column has the header or the entries (C017) of ids, or is first and in runs."""
    if is_code(words_of(cells.name)) or as_strings(cells.head(50)).str.contains(_NUMBERED).all():
        return True
    return cells.name == first and len(cells.rle()) == cells.n_unique()
