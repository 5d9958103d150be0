"""Reading series that stand in the table: as cells that are lists, or as a column for each time."""

import calendar
import re
from collections.abc import Sequence
from datetime import date
from typing import Self

import numpy as np
import polars as pl
from msgspec import field

from allsorts.core.errors import InputError
from allsorts.core.values import Long
from allsorts.core.wording import listed
from allsorts.kernels.readings import merged
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import Column, fitted_columns, words_of
from allsorts.parsing.numbers import NumberParsers
from allsorts.parsing.units import factor, unit_key

_LONE = "value"  # the name of a variable that has none
_NUMBER = re.compile(r"(?:(?<![^\s_(])-)?\d+(?:\.\d+)?")
_DATE = re.compile(r"(\d{4})[-_/.](\d\d?)(?:[-_/.](\d\d?))?(?!\d)")
_BASELINE = re.compile(r"(?i)(?<![a-z])(baseline|base|bl|pre)(?![a-z])")
_MONTHS = {name.lower() for name in (*calendar.month_abbr[1:], *calendar.month_name[1:])}
_UNITS = {
    "d": "day", "w": "week", "wk": "week", "m": "month", "mo": "month", "y": "year", "yr": "year",
}  # fmt: skip
_OCCASIONS = {"t", "v", "x", "time", "visit", "wave", "at"}


class StepParser(ColumnParser, tag="steps"):
    """Reads lists of readings that are one step apart, or columns that were joined in a struct."""

    # Each joined column's variable and time.
    places: dict[str, tuple[str, float]] = field(default_factory=dict)
    dated: bool = False
    numbers: NumberParsers | None = None

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn the times and the variables of joined columns from their headers."""
        if column.cells.dtype != pl.Struct:
            return cls()
        headers = column.cells.struct.fields
        dated = _by_dates(headers)
        places = dated or _by_numbers(headers) or [(_LONE, float(at)) for at in range(len(headers))]
        numbers = NumberParsers.fit(map(column.holding, column.cells.struct.unnest()))
        names, times = (sorted(set(each)) for each in zip(*places, strict=True))
        shown = listed([f"{time:g}" for time in times]).replace("'", "")
        when = "their dates" if dated else f"the times {shown}"
        column.notes.append(f"The columns {listed(headers, 3)} are {listed(names)} at {when}.")
        return cls(dict(zip(headers, places, strict=True)), bool(dated), numbers)

    @property
    def reads_lists(self) -> bool:
        """Unless columns were joined."""
        return not self.places

    def parse(self, column: Column) -> Long:
        """The readings."""
        if self.numbers:
            return self._of_columns(column, self.numbers)
        cells = column.cells.to_list()
        try:
            steps = [np.array([] if cell is None else cell, dtype=float) for cell in cells]
            width = max((step.shape[1] for step in steps if step.ndim > 1), default=1)
            values = np.concatenate([step.reshape(len(step), width) for step in steps])
        except (ValueError, TypeError):
            raise InputError(
                f"{column.title} does not hold lists of numbers. Name all the columns of a series "
                "at once, as in 'week*', or give it as a file of ids, times and readings."
            ) from None
        owners = np.repeat(np.arange(len(steps)), [len(step) for step in steps])
        times = np.concatenate([np.arange(len(step), dtype=float) for step in steps])
        values = np.where(np.isinf(values), np.nan, values)
        names = (_LONE,) if width == 1 else tuple(f"x{place}" for place in range(width))
        return Long(*merged(owners, times, values, len(steps))[:3], names)

    def _of_columns(self, column: Column, numbers: NumberParsers) -> Long:
        names, times = (sorted(set(each)) for each in zip(*self.places.values(), strict=True))
        count = len(column.cells)
        values = np.full((count, len(times), len(names)), np.nan)
        if column.cells.dtype == pl.Struct:  # or else the objects lack the input
            frame = column.cells.struct.unnest()
            headers = fitted_columns(self.places, frame.columns, column.sheet)
            for (fitted, (name, time)), header in zip(self.places.items(), headers, strict=True):
                own = numbers.parse(fitted, column.holding(frame[header]))
                values[:, times.index(time), names.index(name)] = own
        owners, rows = np.repeat(np.arange(count), len(times)), values.reshape(-1, len(names))
        readings = merged(owners, np.tile(times, count), rows, count)
        return Long(*readings[:3], tuple(names), self.dated)


def _by_dates(headers: Sequence[str]) -> list[tuple[str, float]] | None:
    """The variable and day of each header, if all have a date such as 2024-01 or 2024-01-31."""
    places = []
    for header in headers:
        if not (found := _DATE.search(header)):
            return None
        try:
            day = date(int(found[1]), int(found[2]), int(found[3] or 1))
        except ValueError:
            return None
        places.append((_stem(header, found)[0], float((day - date(1970, 1, 1)).days)))
    return places if _are_repeated(places) else None


def _by_numbers(headers: Sequence[str]) -> list[tuple[str, float]] | None:
    """The same for headers such as ``hb_week4``. Of two numbers, the time varies more."""
    if all(_MONTHS.intersection(words_of(re.sub(r"\d", " ", header))) for header in headers):
        return None
    numbers = [list(_NUMBER.finditer(header)) for header in headers]
    end = max((-1, 0), key=lambda at: len({own[at][0] for own in numbers if own}))
    read = []
    for header, own in zip(headers, numbers, strict=True):
        if baseline := _BASELINE.search(header):
            read.append((*_stem(header, baseline), 0.0))
        elif own:
            read.append((*_stem(header, own[end]), float(own[end][0])))
        else:
            return None
    least = min(
        (unit for _, unit, _ in read if unit), key=lambda u: factor(u, "s") or 0, default=""
    )
    places = [(stem, time * (factor(unit, least) or 1)) for stem, unit, time in read]
    return places if _are_repeated(places) else None


def _stem(header: str, time: re.Match[str]) -> tuple[str, str]:
    """What is left of a header without its time, and the time's unit if a word beside it is one."""
    before, after = (
        re.findall(r"[^\W_]+", s) for s in (header[: time.start()], header[time.end() :])
    )
    unit = ""
    for words, at in (before, -1), (after, 0):
        key = _UNITS.get(words[at].lower(), unit_key(words[at])) if words else ""
        if not unit and (factor(key, "day") or key in _OCCASIONS):
            unit = key if factor(key, "day") else ""
            del words[at]
    return " ".join(before + after) or _LONE, unit


def _are_repeated(places: list[tuple[str, float]]) -> bool:
    """Whether the places differ, and the variables come at several times each."""
    return len(set(places)) == len(places) >= 2 * len({name for name, _ in places})
