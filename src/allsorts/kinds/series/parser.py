"""Reading series: from a long input, or from cells that are lists."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Rows
from allsorts.core.errors import InputError, count_of, unknown
from allsorts.core.names import find_name, name_key
from allsorts.core.values import Long
from allsorts.kernels.readings import merged, order_of
from allsorts.parsing.base import ColumnParser, InputParser, Side
from allsorts.parsing.clocks import in_hours
from allsorts.parsing.columns import Column
from allsorts.parsing.dates import DateParser
from allsorts.parsing.detection import holds_dates, holds_day_numbers, holds_numbers, is_code
from allsorts.parsing.labels import LabelParser
from allsorts.parsing.long import VARIABLE_WORDS, find_time
from allsorts.parsing.numbers import NumberParser, NumberParsers, plain_numbers

_VALUE_WORDS = {"value", "val", "valuenum", "result", "reading", "measurement"}
_ROLES = ("time", "variable", "value")
_MOST_CELLS = 500_000_000


class LongParser(InputParser, tag="long"):
    """Reads ``time, var1, var2...`` or ``time, variable, value``."""

    accepts: ClassVar = dict.fromkeys(_ROLES, str)
    has_many_rows = True

    roles: dict[str, str]  # the header of the time and, if there are such, the variable and value
    names: tuple[str, ...]  # of the variables
    times: DateParser | NumberParser | None  # None in a model of format 1 that did not say
    numbers: NumberParsers
    labels: LabelParser

    @classmethod
    def fit(cls, side: Side) -> Self:
        """Learn which columns hold the times and the readings, and how they are written."""
        roles, headers = _find_roles(side, side.settings)
        labels, names = LabelParser.of_codes(), tuple(headers)  # Na is sodium
        if "variable" in roles:
            names = labels.parse(side.columns[roles["variable"]]).levels
        numbers = NumberParsers.fit(side.columns[header] for header in headers)
        return cls(roles, names, _fit_times(side.columns[roles["time"]]), numbers, labels)

    def settings(self) -> dict[str, Any]:
        """Those of the times, and of most of the readings."""
        return {**(self.times.settings() if self.times else {}), **self.numbers.settings()}

    @property
    def headers(self) -> tuple[str, ...]:
        """The columns that it reads."""
        return (
            tuple(self.roles.values())
            if "value" in self.roles
            else (*self.roles.values(), *self.names)
        )

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables."""
        return self.names

    def parse(self, side: Side) -> Long:
        """Each object's readings, in order of time."""
        (roles, headers), origin = self._located(side), side.sheet.origin
        clock = side.columns[roles["time"]]
        parser = self.times or _fit_times(clock)
        is_dated = isinstance(parser, DateParser)
        times = parser.parse(clock if is_dated else _numbered(clock)).values
        if untimed := int((np.isnan(times) & (side.owners >= 0)).sum()):
            side.notes.append(f"{origin}: skipped {count_of(untimed, 'row')} without a time.")
        rows = order_of(side.owners, times)
        columns = [self.numbers.parse(n, side.columns[h])[rows] for n, h in headers.items()]
        if "variable" in roles:
            names, values = self._spread(side.columns[roles["variable"]], rows, columns[0])
        else:
            names, values = tuple(headers), np.column_stack(columns)
        side.notes += [
            f"{origin} has no {name!r}, which was fitted. It counts as never read."
            for name in self.names
            if not find_name(name, names)
        ]
        readings = merged(side.owners[rows], times[rows], values, len(side.ids))
        return Long(*readings, names, is_dated)

    def absent(self, count: int) -> Long:
        """No readings."""
        return Long(
            np.zeros(count + 1, int), np.empty(0), np.empty((0, len(self.names))), self.names
        )

    def _located(self, side: Side) -> tuple[dict[str, str], dict[str, str]]:
        """The header for each role, and for each column of readings under its fitted name."""
        found = {role: find_name(header, side.columns) for role, header in self.roles.items()}
        roles = {role: header for role, header in found.items() if header}
        wanted = [self.roles["value"]] if "value" in self.roles else self.names
        headers = {name: header for name in wanted if (header := find_name(name, side.columns))}
        if "time" in roles and roles.keys() == self.roles.keys() and headers:
            return roles, headers
        roles, others = _find_roles(side, roles)  # the same readings in another layout
        return roles, {find_name(header, self.names) or header: header for header in others}

    def _spread(
        self, column: Column, rows: Rows, numbers: Floats
    ) -> tuple[tuple[str, ...], Floats]:
        """The names of the variables, and a column for each."""
        labels = self.labels.parse(column)
        if len(labels.codes) * len(labels.levels) > _MOST_CELLS:
            raise InputError(
                f"{column.title} names {len(labels.levels):,} variables in {len(labels.codes):,} "
                f"rows. Their product may be {_MOST_CELLS:,} at most: keep those that matter."
            )
        values, codes = np.full((len(numbers), len(labels.levels)), np.nan), labels.codes[rows]
        named = np.flatnonzero(codes >= 0)
        values[named, codes[named]] = numbers[named]
        return labels.levels, values


def _find_roles(side: Side, told: Mapping[str, Any]) -> tuple[dict[str, str], list[str]]:
    """The header for each role that a column has, and the headers of the readings."""
    origin, columns, given = side.sheet.origin, side.columns, {}
    for role in told.keys() & set(_ROLES):
        if (header := find_name(told[role], columns)) is None:
            raise unknown(f"{role} column in {origin}:", told[role], columns)
        given[role] = header
    if (time := given.get("time") or find_time(columns)) is None:
        raise InputError(
            f"{origin} has no column of times. Call one 'time', or name it in the 'time' "
            f"setting of {side.sheet.name!r}."
        )
    rest = {name: column for name, column in columns.items() if name != time}
    numeric = [n for n, c in rest.items() if holds_numbers(c) and not is_code(c.header_words)]
    variable, value = _find_pair(rest, numeric, side, given.get("variable"), given.get("value"))
    if not (headers := [value] if value else sorted(numeric, key=name_key)):
        raise InputError(f"{origin} has no column of readings. Add one, or leave the file out.")
    roles = zip(_ROLES, (time, variable, value), strict=True)
    return {role: header for role, header in roles if header}, headers


def _find_pair(
    columns: Mapping[str, Column],
    numeric: list[str],
    side: Side,
    variable: str | None,
    value: str | None,
) -> tuple[str | None, str | None]:
    """The variable and value columns: as set, or where one names what the other measures."""
    words = {name: set(column.header_words) for name, column in columns.items()}
    values = [value] if value else [name for name in columns if words[name] & _VALUE_WORDS]
    values = values or [name for name in numeric if name != variable]
    labels = [
        n for n in columns if n not in values and (n not in numeric or "variable" in words[n])
    ]
    variables = [variable] if variable else [n for n in labels if words[n] & VARIABLE_WORDS]
    if not variables and len(columns) == 2 and labels:  # sex is not one: it is the same throughout
        pairs = pl.DataFrame({"owner": side.owners, "label": columns[labels[0]].strings})
        variables = labels if pairs.n_unique() > pairs["owner"].n_unique() else []
    if variables and (len(values) == 1 or (variable and values)):
        return variables[0], values[0]
    return None, value


def _fit_times(column: Column) -> DateParser | NumberParser:
    if holds_dates(column) or holds_day_numbers(column):
        return DateParser.fit(column)
    return NumberParser.of_notation(_numbered(column))


def _numbered(column: Column) -> Column:
    """Times with a clock's reading in hours, and "week 4" or "V2" as its number."""
    if column.cells.dtype != pl.String or plain_numbers(column) is not None:
        return column
    cells = in_hours(column).cells.str.replace(r"^\s*\p{L}+[ _]?(\d+)", "$1")
    return column.holding(cells)


class StepParser(ColumnParser, tag="steps"):
    """Reads a column whose cells are lists of readings, one step apart."""

    def parse(self, column: Column) -> Long:
        """The readings."""
        cells = column.cells.to_list()
        try:
            steps = [np.array([] if cell is None else cell, dtype=float) for cell in cells]
            width = max((step.shape[1] for step in steps if step.ndim > 1), default=1)
            values = np.concatenate([step.reshape(len(step), width) for step in steps])
        except (ValueError, TypeError):
            raise InputError(
                f"{column.title} does not hold lists of numbers. Give a series as a file of its "
                "own, with columns for the id, the time and the readings."
            ) from None
        owners = np.repeat(np.arange(len(steps)), [len(step) for step in steps])
        times = np.concatenate([np.arange(len(step), dtype=float) for step in steps])
        values = np.where(np.isinf(values), np.nan, values)
        names = ("value",) if width == 1 else tuple(f"x{place}" for place in range(width))
        return Long(*merged(owners, times, values, len(steps)), names)
