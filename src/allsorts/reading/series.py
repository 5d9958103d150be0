"""Long inputs: many timed rows for each object."""

from dataclasses import replace

import numpy as np
import polars as pl

from allsorts.arrays import Floats, Ints
from allsorts.errors import InputError, count_of, unknown
from allsorts.objects import Sheet
from allsorts.reading.columns import Column, words_of
from allsorts.reading.dates import DATE, parse_dates
from allsorts.reading.guessing import holds_numbers
from allsorts.reading.labels import parse_labels
from allsorts.reading.numbers import parse_numbers
from allsorts.spec import Spec
from allsorts.values import Long, name_key

# In order of preference, where a file has several.
_TIME_WORDS = [
    "time", "timestamp", "datetime", "date", "t", "charttime", "second", "minute", "hour", "day",
    "week", "month", "year", "visit", "wave", "step", "period", "cycle", "frame", "timepoint",
]  # fmt: skip
_VALUE_WORDS = {"value", "val", "valuenum", "result", "reading", "measurement"}
_VARIABLE_WORDS = {"variable", "var", "parameter", "test", "measure", "channel", "sensor", "name"}
_MOST_CELLS = 500_000_000
_CLOCK = r"^\s*(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*$"


def find_time(sheet: Sheet, id_name: str) -> str | None:
    """The column whose header says that it holds times, or else the first that holds dates."""
    names = [name for name in sheet.frame.columns if name != id_name]
    words = {name: [word.removesuffix("s") for word in words_of(name)] for name in names}
    whole = [n for word in _TIME_WORDS for n in names if words[n] == [word]]
    partly = [n for word in _TIME_WORDS if word != "t" for n in names if word in words[n]]
    if whole:
        return whole[0]
    dated = (
        name for name in names if _is_dated(Column(sheet.frame[name].head(50), sheet, Spec(), []))
    )
    return next(dated, partly[0] if partly else None)


def _is_dated(column: Column) -> bool:
    return column.cells.dtype in (pl.Date, pl.Datetime) or column.share(DATE) >= 0.6


def looks_long(sheet: Sheet, id_name: str, spec: Spec) -> bool:
    """Whether ids repeat too often for it to be a slip, beside a column of times."""
    ids = sheet.frame[id_name]
    return len(ids) >= 1.25 * ids.n_unique() and find_time(sheet, id_name) is not None


def parse_long(columns: dict[str, Column], key: Column, owners: Ints, count: int) -> Long:
    """Read ``time, var1, var2...`` or ``time, variable, value`` columns.

    ``key`` is the id column, and carries the settings of the whole input.
    """
    sheet, settings = key.sheet, key.settings
    columns = dict(columns)

    def take(role: str, guess: str | None) -> Column | None:
        name = settings.get(role, guess)
        if name is None:
            return None
        real = next((real for real in columns if name_key(real) == name_key(name)), None)
        if real is None:
            raise unknown(f"{role} column in {sheet.origin}:", name, columns)
        return columns.pop(real)

    usable = replace(sheet, frame=pl.DataFrame([column.cells for column in columns.values()]))
    time = take("time", find_time(usable, key.cells.name))
    if time is None:
        raise InputError(
            f"{sheet.origin} has no column of times. Call one 'time', or name it in the 'time' "
            f"setting of {sheet.name!r}."
        )
    times, dated = _parse_times(time)
    numeric = [name for name, column in columns.items() if holds_numbers(column)]
    variable_name, value_name = _find_pair(columns, numeric)
    variable = take("variable", variable_name)
    value = take("value", value_name or (numeric[0] if variable and numeric else None))
    if variable and value:
        variable.settings["spelling"] = "codes"  # Na is sodium
        labels = parse_labels(variable)
        names, used = list(labels.levels), []
        if len(owners) * len(names) > _MOST_CELLS:
            raise InputError(f"{variable.title} names {len(names):,} variables. Keep fewer.")
        values = np.full((len(owners), len(names)), np.nan)
        rows = np.flatnonzero(labels.present)
        values[rows, labels.codes[rows]] = parse_numbers(value).values[rows]
    else:
        chosen = {value.cells.name: value} if value else {name: columns[name] for name in numeric}
        names = used = sorted(chosen, key=name_key)
        if not names:
            raise InputError(f"{sheet.origin} has no column of readings. Add one, or ignore it.")
        values = np.column_stack([parse_numbers(chosen[name]).values for name in names])
    if unused := [repr(name) for name in columns if name not in used]:
        key.notes.append(f"{sheet.origin}: left out {', '.join(unused)}, not being readings.")
    if untimed := int((np.isnan(times) & (owners >= 0)).sum()):
        key.notes.append(f"{sheet.origin}: skipped {count_of(untimed, 'row')} without a time.")
    return Long(*_arrange(owners, times, values, count), tuple(names), dated)


def _find_pair(columns: dict[str, Column], numeric: list[str]) -> tuple[str | None, str | None]:
    """The variable and value columns, if one names what the other measures."""
    values = [name for name in columns if _VALUE_WORDS & set(words_of(name))] or numeric
    labels = [name for name in columns if name not in numeric and name not in values]
    named = [
        name for name in columns if name not in values and _VARIABLE_WORDS & set(words_of(name))
    ]
    variables = [name for name in named if name in labels or name_key(name) == "variable"]
    if not variables and len(columns) == 2:
        variables = labels
    return (variables[0], values[0]) if variables and len(values) == 1 else (None, None)


def _parse_times(column: Column) -> tuple[Floats, bool]:
    """Times as numbers, and whether they are dates. A clock's reading is in hours."""
    if _is_dated(column):
        return parse_dates(column).values, True
    if column.cells.dtype == pl.String and column.cells.head(50).str.contains(_CLOCK).any():
        parts = column.cells.str.extract_groups(_CLOCK).struct.unnest().cast(pl.Float64)
        return (parts["1"] + parts["2"] / 60 + parts["3"].fill_null(0) / 3600).to_numpy(), False
    if column.cells.dtype == pl.String and not holds_numbers(column):  # "week 4" or "V2"
        column = replace(column, cells=column.cells.str.replace(r"^\s*\p{L}+[ _]?(\d+)", "$1"))
    return parse_numbers(column).values, False


def _arrange(
    owners: Ints, times: Floats, values: Floats, count: int
) -> tuple[Ints, Floats, Floats]:
    """Sort readings by object and time, and average those that share both."""
    rows = np.flatnonzero((owners >= 0) & ~np.isnan(times) & ~np.isnan(values).all(axis=1))
    keys = pl.DataFrame({"owner": owners[rows], "time": times[rows]})
    rows = rows[keys.select(pl.arg_sort_by("owner", "time")).to_series().to_numpy()]
    owners, times, values = owners[rows], times[rows], values[rows]
    starts = np.flatnonzero((np.diff(owners, prepend=-1) != 0) | (np.diff(times, prepend=0) != 0))
    if len(starts) < len(rows):
        read = ~np.isnan(values)
        sums = np.add.reduceat(np.where(read, values, 0), starts)
        counts = np.add.reduceat(read, starts, dtype=np.int32)
        values = np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)
    return np.searchsorted(owners[starts], np.arange(count + 1)), times[starts], values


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
    return Long(*_arrange(owners, times, values, len(steps)), names)
