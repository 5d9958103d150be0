"""Long inputs: many timed rows for each object."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints, Rows
from allsorts.core.errors import InputError, count_of, unknown
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Long, name_key
from allsorts.kernels.readings import merged, order_of
from allsorts.parsing.columns import Column, words_of
from allsorts.parsing.dates import DATE, parse_dates
from allsorts.parsing.labels import parse_labels
from allsorts.parsing.numbers import parse_numbers, plain_numbers
from allsorts.reading.guessing import guess_kind, holds_numbers, is_code
from allsorts.reading.naming import find_name

# In order of preference, where a file has several.
_TIME_WORDS = [
    "time", "timestamp", "datetime", "date", "t", "charttime", "second", "minute", "hour", "day",
    "week", "month", "year", "visit", "wave", "step", "period", "cycle", "frame", "timepoint",
]  # fmt: skip
_VALUE_WORDS = {"value", "val", "valuenum", "result", "reading", "measurement"}
_VARIABLE_WORDS = {
    "variable", "var", "parameter", "test", "measure", "metric", "channel", "sensor", "item", "lab",
    "analyte", "signal",
}  # fmt: skip
_LONG_HEADERS = ("time", "timestamp", "variable")
_LEAST_PANEL = 4  # objects; fewer are more likely the levels of a category
_MOST_CELLS = 500_000_000
_CLOCK = r"^\s*(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*$"


def find_time(columns: Mapping[str, Column]) -> str | None:
    """The column that is called a time, or else holds dates, or else has a name like one."""
    words = {name: [word.removesuffix("s") for word in words_of(name)] for name in columns}
    whole = (name for word in _TIME_WORDS for name in columns if words[name] == [word])
    dated = (name for name, column in columns.items() if _is_dated(column))
    partly = (n for word in _TIME_WORDS if word != "t" for n in columns if word in words[n])
    return next(chain(whole, dated, partly), None)


def _is_dated(column: Column) -> bool:
    if column.cells.dtype in (pl.Date, pl.Datetime):
        return True
    return plain_numbers(column) is None and column.share(DATE) >= 0.6


def looks_long(sheet: Sheet, key: str) -> bool:
    """Whether a table's ids come at several times too often for that to be a slip."""
    others = [cells for cells in sheet.frame if cells.name != key and cells.dtype != pl.Object]
    time = find_time({cells.name: Column(cells, sheet, Spec(), []) for cells in others})
    ids = sheet.frame[key]
    return bool(time) and sheet.frame.select(key, time).n_unique() >= 1.4 * ids.n_unique()


def is_panel(sheet: Sheet, key: str) -> bool:
    """Whether a column, whatever its header, names objects that are each read at several times.

    A category beside a date also repeats. But its few levels have many rows each, often at the same
    time, and the times of its rows are neither shared nor in order.
    """
    frame = sheet.frame
    if any(t.is_nested() or t == pl.Object for t in frame.dtypes) or frame[key].dtype.is_float():
        return False
    columns = {cells.name: Column(cells, sheet, Spec(), []) for cells in frame[:, 1:3]}
    time = find_time(columns)
    if not time or frame[key].has_nulls() or frame[key].n_unique() < _LEAST_PANEL:
        return False
    if not (len(words_of(time)) == 1 or _is_dated(columns[time])):
        return False
    variables = [name for name in frame.columns[1:] if _VARIABLE_WORDS & set(words_of(name))]
    if frame.select(*{key, time, *variables}).n_unique() < 0.98 * frame.height:
        return False
    is_grouped = frame[key].rle_id().n_unique() == frame[key].n_unique()
    is_filled = (
        frame.select(key, time).n_unique() >= frame[key].n_unique() * frame[time].n_unique() / 2
    )
    return is_filled or (is_grouped and frame[key].n_unique() ** 2 >= frame.height)


def is_series(columns: Mapping[str, Column], key: Column, repeats: bool) -> bool:
    """Whether a side input holds timed readings. ``repeats`` says if an id has several rows."""
    if "time" in key.settings:
        return True
    if repeats:
        time = find_time(columns)
        is_plain = time is not None and len(words_of(time)) == 1
        return is_plain or looks_long(key.sheet, key.cells.name)
    rest = [column for name, column in columns.items() if name_key(name) not in _LONG_HEADERS]
    is_timed = any(name_key(name) in _LONG_HEADERS[:2] for name in columns)
    return is_timed and bool(rest) and all(map(holds_numbers, rest))


def parse_long(
    columns: Mapping[str, Column], key: Column, owners: Ints, count: int
) -> tuple[Long, list[str]]:
    """Read ``time, var1, var2...`` or ``time, variable, value``; and list the columns used.

    ``key`` is the id column, and carries the settings and notes of the whole input.
    """
    origin = key.sheet.origin
    time = _chosen("time", key, columns) or find_time(columns)
    if time is None:
        raise InputError(
            f"{origin} has no column of times. Call one 'time', or name it in the 'time' "
            f"setting of {key.sheet.name!r}."
        )
    times, dated = _parse_times(columns[time])
    if untimed := int((np.isnan(times) & (owners >= 0)).sum()):
        key.notes.append(f"{origin}: skipped {count_of(untimed, 'row')} without a time.")
    rest = {name: column for name, column in columns.items() if name != time}
    numeric = [n for n, c in rest.items() if holds_numbers(c) and not is_code(c.header_words)]
    variable, value = _find_pair(rest, numeric, key)
    rows = order_of(owners, times)
    if variable and value:
        used = [variable, value]
        names, values = _spread(rest[variable], rest[value], rows)
    else:
        names = used = [value] if value else sorted(numeric, key=name_key)
        if not names:
            raise InputError(f"{origin} has no column of readings. Add one, or leave the file out.")
        values = np.column_stack([parse_numbers(rest[name]).values[rows] for name in names])
    readings = merged(owners[rows], times[rows], values, count)
    return Long(*readings, tuple(names), dated), [time, *used]


def _chosen(role: str, key: Column, columns: Mapping[str, Column]) -> str | None:
    """The column that a setting names, if it is set."""
    if role not in key.settings:
        return None
    if (name := find_name(key.settings[role], columns)) is None:
        raise unknown(f"{role} column in {key.sheet.origin}:", key.settings[role], columns)
    return name


def _spread(variable: Column, value: Column, rows: Rows) -> tuple[list[str], Floats]:
    """The names of the variables, and a column for each, with the rows in the given order."""
    variable.settings["spelling"] = "codes"  # Na is sodium
    labels = parse_labels(variable)
    if len(labels.codes) * len(labels.levels) > _MOST_CELLS:
        raise InputError(
            f"{variable.title} names {len(labels.levels):,} variables in {len(labels.codes):,} "
            f"rows. Their product may be {_MOST_CELLS:,} at most: keep the variables that matter."
        )
    values = np.full((len(labels.codes), len(labels.levels)), np.nan)
    codes, numbers = labels.codes[rows], parse_numbers(value).values[rows]
    named = np.flatnonzero(codes >= 0)
    values[named, codes[named]] = numbers[named]
    return list(labels.levels), values


def _find_pair(
    columns: Mapping[str, Column], numeric: list[str], key: Column
) -> tuple[str | None, str | None]:
    """The variable and value columns: as set, or where one names what the other measures."""
    variable, value = _chosen("variable", key, columns), _chosen("value", key, columns)
    words = {name: set(column.header_words) for name, column in columns.items()}
    values = [value] if value else [name for name in columns if words[name] & _VALUE_WORDS]
    values = values or [name for name in numeric if name != variable]
    labels = [
        n for n in columns if n not in values and (n not in numeric or "variable" in words[n])
    ]
    variables = [variable] if variable else [n for n in labels if words[n] & _VARIABLE_WORDS]
    if not variables and len(columns) == 2 and labels:  # sex is not one: it is the same throughout
        pairs = pl.DataFrame([key.cells, columns[labels[0]].strings])
        variables = labels if pairs.n_unique() > key.cells.n_unique() else []
    if variables and (len(values) == 1 or (variable and values)):
        return variables[0], values[0]
    return None, value


def _parse_times(column: Column) -> tuple[Floats, bool]:
    """Times as numbers, and whether they are dates. A clock's reading is in hours."""
    is_serial = "date" in column.header_words and guess_kind(column).kind == "date"
    if is_serial or _is_dated(column):
        return parse_dates(column).values, True
    if column.cells.dtype == pl.String and column.cells.head(50).str.contains(_CLOCK).any():
        parts = column.cells.str.extract_groups(_CLOCK).struct.unnest().cast(pl.Float64)
        return (parts["1"] + parts["2"] / 60 + parts["3"].fill_null(0) / 3600).to_numpy(), False
    if column.cells.dtype == pl.String and not holds_numbers(column):  # "week 4" or "V2"
        numbered = column.cells.str.replace(r"^\s*\p{L}+[ _]?(\d+)", "$1")
        column = replace(column, cells=numbered, memo={})
    return parse_numbers(column).values, False


def parse_long_cells(column: Column) -> Long:
    """Read a column whose cells are lists of readings, one step apart."""
    cells = column.cells.to_list()
    try:
        steps = [np.array([] if cell is None else cell, dtype=float) for cell in cells]
        width = max((step.shape[1] for step in steps if step.ndim > 1), default=1)
        values = np.concatenate([step.reshape(len(step), width) for step in steps])
    except (ValueError, TypeError):
        raise InputError(
            f"{column.title} does not hold lists of numbers. Give a series as a file of its own, "
            "with columns for the id, the time and the readings."
        ) from None
    owners = np.repeat(np.arange(len(steps)), [len(step) for step in steps])
    times = np.concatenate([np.arange(len(step), dtype=float) for step in steps])
    values = np.where(np.isinf(values), np.nan, values)
    names = ("value",) if width == 1 else tuple(f"x{place}" for place in range(width))
    return Long(*merged(owners, times, values, len(steps)), names)
