"""Which columns of a long input say when a reading was taken."""

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.codes import n_distinct
from allsorts.core.errors import InputError
from allsorts.kinds.series.excerpt import ENOUGH_ROWS, Excerpt
from allsorts.kinds.series.statistics import successive
from allsorts.parsing.clocks import STARTS_WITH_CLOCK
from allsorts.parsing.columns import Column
from allsorts.parsing.detection import holds_dates, holds_numbers, is_code, is_counter
from allsorts.parsing.long import STAGE_WORDS, called_times, find_time
from allsorts.parsing.times import fit_times, is_dated, times_of
from allsorts.parsing.units import factor, unit_key

_CALENDAR_PARTS = {"year", "month", "week", "day", "hour", "minute", "second"}
_OCCASIONS = {"visit", "wave", "step", "period", "cycle", "timepoint"}  # in order, but not spaced
_FILLED = 0.6  # of all the objects at all the times
_ASTRAY = 0.2  # of the steps forward in time; a second clock never runs back so often


def time_column(excerpt: Excerpt) -> str | None:
    """The header of the times: by its name or its dates, or else the first that only rises."""
    time = _first_time(excerpt)
    if not (time and is_dated(excerpt.columns[time])):
        return time and (_dates_behind(excerpt, time) or _schedule_behind(excerpt, time) or time)
    days = excerpt_times(excerpt, time)
    for header in (h for h, column in excerpt.columns.items() if h != time and holds_dates(column)):
        moments = excerpt_times(excerpt, header)
        if np.array_equal(np.floor(moments), days, equal_nan=True) and (moments > days).any():
            return header  # the same days, with their hours
    return time


def _dates_behind(excerpt: Excerpt, time: str) -> str | None:
    """The column of dates of which a column such as ``month`` gives only a part."""
    if (part := time.lower()) not in _CALENDAR_PARTS:
        return None
    for header in (h for h, column in excerpt.columns.items() if holds_dates(column)):
        try:
            days, numbers = excerpt_times(excerpt, header), excerpt_times(excerpt, time)
        except InputError:  # dates that cannot be read are no reason to refuse the others
            continue
        moments = pl.Series(days * 86_400e3).round().cast(pl.Int64, strict=False)
        parts = getattr(moments.cast(pl.Datetime("ms")).dt, part)().to_numpy()
        # Not all need agree, as one of the two may be in local time.
        if np.mean(parts == numbers) > 0.5 and n_distinct(days) > n_distinct(numbers):
            return header
    return None


def _schedule_behind(excerpt: Excerpt, time: str) -> str | None:
    """The times at which a column such as ``hours`` is measured, as hours worked are each year."""
    owners, codes = excerpt.owners, excerpt.codes(time)
    for header in (h for h in called_times(excerpt.columns) if h != time):
        stages = excerpt.codes(header)
        n_visits, n_stages = n_distinct(owners, stages), n_distinct(stages)
        is_kept = n_visits >= max(ENOUGH_ROWS, _FILLED * n_distinct(owners) * n_stages)
        is_read_once = n_distinct(owners, stages, codes) == n_visits
        is_numeric = holds_numbers(excerpt.columns[time]) and holds_numbers(excerpt.columns[header])
        if is_kept and is_read_once and is_numeric and n_stages < n_distinct(codes):
            values = excerpt.numbers(time)
            before, after = successive(
                values, owners, np.lexsort([excerpt.numbers(header), owners])
            )
            rises = values[after] - values[before]
            if np.count_nonzero(rises < 0) > _ASTRAY * np.count_nonzero(rises):
                return header
    return None


def _first_time(excerpt: Excerpt) -> str | None:
    columns = excerpt.columns
    time = find_time(columns)
    if time and excerpt.varies(time) and not _OCCASIONS.intersection(columns[time].header_words):
        return time
    varying = {header: column for header, column in columns.items() if excerpt.varies(header)}
    dated = (header for header, column in varying.items() if is_dated(column))
    if found := next(dated, None) or find_time(varying):
        return found
    stages = [h for h, column in varying.items() if STAGE_WORDS.intersection(column.header_words)]
    others = () if time else varying  # a date that never changes may be that of the only visit
    rising = (h for h in (*stages, *others) if len(varying) > 1 and _rises(excerpt, h))
    return next(rising, time)


def split_time(excerpt: Excerpt, time: str) -> tuple[str, str, float] | None:
    """Where a time takes two columns, as a date and a clock or a year and a month do.

    Gives the header of the coarse one and of the fine one, and the ratio of their units.
    """
    own = _unit_of(excerpt.columns[time])
    for header, column in excerpt.columns.items() if own else ():
        if header == time or (ratio := factor(_unit_of(column), own)) in (None, 1):
            continue
        assert ratio is not None
        coarse, fine, ratio = (header, time, 1 / ratio) if ratio > 1 else (time, header, ratio)
        if is_dated(excerpt.columns[fine]):
            continue
        within = excerpt_times(excerpt, fine)
        within = within[~np.isnan(within)] * ratio
        # If the coarse one is enough, "weeks" in a year are an amount, though a "week" is a date.
        needed = [fine] if fine.lower() in _CALENDAR_PARTS else [fine, coarse]
        n_moments = n_distinct(excerpt.owners, excerpt.codes(fine), excerpt.codes(coarse))
        is_cut = all(n_distinct(excerpt.owners, excerpt.codes(h)) < n_moments for h in needed)
        is_clock = excerpt.columns[fine].share(STARTS_WITH_CLOCK) > 0.5
        if len(within) and 0 <= within.min() <= within.max() <= 1.02 and (is_cut or is_clock):
            return coarse, fine, ratio
    return None


def excerpt_times(excerpt: Excerpt, header: str) -> Floats:
    """The times in one column of an excerpt. Notes on them are left to the parser."""
    column = excerpt.columns[header].quietly()
    return times_of(fit_times(column), column)[excerpt.rows]


def _unit_of(column: Column) -> str:
    """The unit that the cells or the header show, if they do."""
    if is_dated(column):
        return "day"
    if column.cells.dtype == pl.Time or column.share(STARTS_WITH_CLOCK) > 0.5:
        return "hour"
    word = unit_key(column.cells.name)
    return word if len(word) > 2 and factor(word, "day") and holds_numbers(column) else ""


def _rises(excerpt: Excerpt, header: str) -> bool:
    """Whether numbers never fall down an object's rows, and recur among the objects."""
    column = excerpt.columns[header]
    if not holds_numbers(column) or is_code(column.header_words) or is_counter(header):
        return False
    values, order = excerpt.numbers(header), np.argsort(excerpt.owners, kind="stable")
    before, after = successive(values, excerpt.owners, order)
    is_stage = bool(STAGE_WORDS.intersection(column.header_words))  # an exact age need not recur
    is_shared = is_stage or n_distinct(values) <= len(values) / 2
    return (
        len(before) >= ENOUGH_ROWS and is_shared and bool((values[after] >= values[before]).all())
    )
