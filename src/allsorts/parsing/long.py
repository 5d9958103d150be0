"""Long inputs, which have many timed rows for each object: how to know one, and its times."""

from collections.abc import Mapping
from itertools import chain

import polars as pl

from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.parsing.columns import Column, words_of
from allsorts.parsing.detection import holds_dates

# In order of preference, where a file has several.
_TIME_WORDS = [
    "time", "timestamp", "datetime", "date", "t", "charttime", "second", "minute", "hour", "day",
    "week", "month", "year", "visit", "wave", "step", "period", "cycle", "frame", "timepoint",
]  # fmt: skip
VARIABLE_WORDS = {
    "variable", "var", "parameter", "test", "measure", "metric", "channel", "sensor", "item", "lab",
    "analyte", "signal",
}  # fmt: skip
_LEAST_PANEL = 4  # objects; fewer are more likely the levels of a category


def find_time(columns: Mapping[str, Column]) -> str | None:
    """The column that is called a time, or else holds dates, or else has a name like one."""
    words = {name: [word.removesuffix("s") for word in words_of(name)] for name in columns}
    whole = (name for word in _TIME_WORDS for name in columns if words[name] == [word])
    dated = (name for name, column in columns.items() if holds_dates(column))
    partly = (n for word in _TIME_WORDS if word != "t" for n in columns if word in words[n])
    return next(chain(whole, dated, partly), None)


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
    if not (len(words_of(time)) == 1 or holds_dates(columns[time])):
        return False
    variables = [name for name in frame.columns[1:] if VARIABLE_WORDS & set(words_of(name))]
    if frame.select(*{key, time, *variables}).n_unique() < 0.98 * frame.height:
        return False
    is_grouped = frame[key].rle_id().n_unique() == frame[key].n_unique()
    is_filled = (
        frame.select(key, time).n_unique() >= frame[key].n_unique() * frame[time].n_unique() / 2
    )
    return is_filled or (is_grouped and frame[key].n_unique() ** 2 >= frame.height)
