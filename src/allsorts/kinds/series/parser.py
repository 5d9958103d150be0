"""Reading series from a long input."""

import dataclasses
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from allsorts.core.arrays import Floats, Ints, Mask, Rows
from allsorts.core.errors import InputError
from allsorts.core.names import find_name
from allsorts.core.values import Long
from allsorts.core.wording import listed
from allsorts.kernels.readings import merged, order_of
from allsorts.kinds.series.excerpt import ENOUGH_ROWS
from allsorts.kinds.series.layout import VALUE_WORDS, SeriesLayout
from allsorts.kinds.series.naming import dependence, find_namesakes
from allsorts.kinds.series.pressures import LOWER, holds_pressures, lower_numbers, with_upper_only
from allsorts.kinds.series.roles import find_layout
from allsorts.kinds.series.unit_table import in_fitted_units, usual_units
from allsorts.parsing.base import InputParser, Side
from allsorts.parsing.dates import DateParser
from allsorts.parsing.labels import LabelParser
from allsorts.parsing.long import VARIABLE_WORDS, find_time
from allsorts.parsing.numbers import NumberParser, NumberParsers
from allsorts.parsing.times import day_of, fit_times, note_untimed, times_of, too_late
from allsorts.parsing.wide import header_grid

_MOST_VARIABLES = 5000


class _Readings(NamedTuple):
    """One column of numbers, with the variable of each: -1 where there is no reading."""

    header: str
    numbers: Floats
    codes: Ints
    names: list[str]


class LongParser(InputParser, tag="long"):
    """Reads ``time, var1, var2...``, ``time, variable, value`` or ``variable, 2001, 2002...``."""

    accepts: ClassVar = {"time": str, "variable": str | list[str], "value": str, "unit": str}
    has_many_rows = True

    time: str | None  # the header, or "". None in a model of format 1 that did not say
    times: DateParser | NumberParser | None
    finer: tuple[str, float] | None  # a second column of the time, and the size of its unit
    naming: tuple[str, ...]  # the columns that name a row's variable, if any do
    labels: LabelParser
    prefix: str  # what goes before a label that alone would say nothing, such as "left" or "7"
    results: tuple[str, ...]  # the columns of readings
    numbers: NumberParsers
    unit_columns: dict[str, str]  # for those of them that have one
    names: tuple[str, ...]  # of the variables
    units: dict[str, str]  # for those of them that have one
    pressures: tuple[str, ...] = ()  # the columns of readings that hold such as 120/80
    until: float | None = None  # the fit's ``as_of``

    @classmethod
    def fit(cls, side: Side) -> Self:
        """Learn which columns hold the times and the readings, and how they are written."""
        layout = _usable(find_layout(side, side.settings), side)
        side.set_aside.update(layout.set_aside)
        side.rising.update(layout.rising)
        draft = cls(
            time=layout.time,
            times=fit_times(side.columns[layout.time]) if layout.time else None,
            finer=layout.finer,
            naming=tuple(layout.labels),
            labels=LabelParser.of_codes(),  # Na is sodium
            prefix=_prefix(layout),
            results=tuple(layout.values),
            numbers=NumberParsers.fit(layout.excerpt.columns[header] for header in layout.values),
            pressures=tuple(h for h in layout.values if holds_pressures(side.columns[h])),
            unit_columns=layout.units,
            names=tuple(layout.values),
            units={},
            until=day_of(side.spec.as_of),
        )
        if not (draft.naming or draft.unit_columns or draft.pressures):
            return draft
        names: dict[str, None] = {}
        units: dict[str, str] = {}
        for found in draft._readings(side.quietly()):
            names |= dict.fromkeys(found.names)
            if header := draft.unit_columns.get(found.header):
                units |= usual_units(side.columns[header], found.codes, found.names)
        if len(names) > _MOST_VARIABLES:
            raise InputError(
                f"{listed(draft.naming)} of {side.sheet.origin} names {len(names):,} variables, "
                f"and a series may have {_MOST_VARIABLES:,}. Keep those that matter."
            )
        return replace(draft, names=tuple(names), units=units)

    def settings(self) -> dict[str, Any]:
        """Those of the times, and of most of the readings."""
        return {**(self.times.settings() if self.times else {}), **self.numbers.settings()}

    @property
    def headers(self) -> tuple[str, ...]:
        """The columns that it reads."""
        times = filter(None, [self.time, self.finer and self.finer[0]])
        return (*times, *self.naming, *self.results, *dict.fromkeys(self.unit_columns.values()))

    @property
    def is_dated(self) -> bool:
        """Whether it has dates."""
        return isinstance(self.times, DateParser)

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables or, where those are made up of several, the headers."""
        is_made_up = self.naming and (self.prefix or len(self.naming) + len(self.results) > 2)
        return self.headers if is_made_up else self.names

    @property
    def _header_times(self) -> Floats | None:
        """The times, if the columns of readings are headed by them."""
        return None if self.time or self.pressures else header_grid(self.results)

    def parse(self, side: Side) -> Long:
        """Each object's readings, in order of time."""
        return self._located(side)._parse(side)

    def absent(self, count: int) -> Long:
        """No readings."""
        return Long(
            np.zeros(count + 1, int), np.empty(0), np.empty((0, len(self.names))), self.names
        )

    def _located(self, side: Side) -> Self:
        """The parser with the headers that this input has, in any spelling or another layout."""

        def real(*headers: str) -> tuple[str, ...]:
            return tuple(filter(None, (find_name(header, side.columns) for header in headers)))

        time = find_time(side.columns) if self.time is None else self.time
        time = time and find_name(time, side.columns)
        naming, results = real(*self.naming), real(*self.results)
        pairs = (real(*pair) for pair in self.unit_columns.items())
        units = {pair[0]: pair[1] for pair in pairs if len(pair) == 2}
        finer = self.finer and next(((h, self.finer[1]) for h in real(self.finer[0])), None)
        if not (time is not None and results and len(naming) == len(self.naming)):
            told = {"time": time, "variable": naming}
            found = find_layout(side, told, self.names)
            layout = _usable(found if found and (found.time or self.time == "") else None, side)
            time, finer, units = layout.time, layout.finer, layout.units
            wide = () if naming else real(*self.names)
            naming, results = ((), wide) if wide else (tuple(layout.labels), tuple(layout.values))
        if self.units and not units:
            side.notes.append(f"{side.sheet.origin} gives no units, so they count as those fitted.")
        fitted = self.numbers.others
        others = {h: fitted[name] for h in results if (name := find_name(h, fitted))}
        headers = {"time": time, "finer": finer, "naming": naming, "results": results}
        return replace(
            self, **headers, unit_columns=units, numbers=replace(self.numbers, others=others)
        )

    def _parse(self, side: Side) -> Long:
        clock, origin = side.columns[self.time or self.naming[0]], side.sheet.origin
        parser = (self.times or fit_times(clock)) if self.time else None
        times = times_of(parser, clock) if parser else np.zeros(len(side.owners))
        if self.finer:
            fine = side.columns[self.finer[0]]
            times = times + self.finer[1] * np.nan_to_num(times_of(fit_times(fine), fine))
        note_untimed(side, times)
        if self.is_dated:
            times = np.where(too_late(clock, times, self.until), np.nan, times)
        columns = [self._converted(side, found) for found in self._readings(side)]
        if (across := self._header_times) is not None:
            side, times, columns = _stacked(side, across, columns)
        names = tuple(name for column in columns for name in column.names)
        side.notes += [
            f"{origin} has no {name!r}, which was fitted. It counts as never read."
            for name in self.names
            if not find_name(name, names)
        ]
        rows, is_repeat = order_of(side.owners, times), np.zeros(len(times), bool)
        gather = _by_entries if self.naming else _by_rows
        offsets, times, held, is_repeat[rows] = gather(side, rows, times, columns)
        ending = ". Nothing tells their readings apart, so they are averaged as replicates."
        if across is not None:
            is_repeat = is_repeat.reshape(len(across), -1).sum(axis=0) > 0
        clock.note(is_repeat, "at which a reading is repeated", ending)
        return Long(offsets, times, held, names, isinstance(parser, DateParser))

    def _readings(self, side: Side) -> Iterator[_Readings]:
        """Each column of readings, in the units in which it is written."""
        codes, levels = self._named(side)
        has_several = len(self.results) > 1 and self._header_times is None
        for header in self.results:
            column, has_pairs = side.columns[header], find_name(header, self.pressures)
            numbers = self.numbers.parse(header, with_upper_only(column) if has_pairs else column)
            names = [find_name(header, self.names) or header]
            if self.naming:
                names = [
                    f"{header if has_several else self.prefix} {level}".strip() for level in levels
                ]
            is_read = (numbers == numbers) & (side.owners >= 0)
            yield _Readings(header, numbers, np.where(is_read, codes, -1), names)
            if has_pairs:
                lower = lower_numbers(column)
                is_read &= (lower == lower) & (codes >= 0)
                paired = np.unique(codes[is_read]) if self.naming else np.zeros(1, int)
                places = np.where(is_read, np.searchsorted(paired, codes), -1)
                yield _Readings(header, lower, places, [f"{names[at]} {LOWER}" for at in paired])

    def _named(self, side: Side) -> tuple[Ints, list[str]]:
        """Each row's code among the labels that occur together, and their names."""
        if not self.naming:
            return np.zeros(len(side.owners), np.int8), []
        first, *others = (self.labels.parse(side.columns[header]) for header in self.naming)
        codes, names = first.codes.astype(np.int64), list(first.levels)
        for labels in others:
            levels, is_named = ("", *labels.levels), codes >= 0
            keys = codes[is_named] * len(levels) + labels.codes[is_named] + 1
            pairs, codes[is_named] = np.unique(keys, return_inverse=True)
            names = [f"{names[k // len(levels)]} {levels[k % len(levels)]}".strip() for k in pairs]
        return codes, names

    def _converted(self, side: Side, found: _Readings) -> _Readings:
        if found.header not in self.unit_columns:
            return found
        column = side.columns[self.unit_columns[found.header]]
        numbers = in_fitted_units(found.numbers, column, found.codes, found.names, self.units)
        return found._replace(numbers=numbers)


def _prefix(layout: SeriesLayout) -> str:
    """The header of the results, where their labels only say which side, item or place."""
    if not layout.labels or len(layout.excerpt) < ENOUGH_ROWS or len(layout.values) > 1:
        return ""
    label, result = layout.labels[0], layout.values[0]
    is_named = layout.is_called(label, VARIABLE_WORDS) or layout.is_called(result, VALUE_WORDS)
    return "" if is_named or dependence(layout, label) >= 0.3 else result


def _usable(layout: SeriesLayout | None, side: Side) -> SeriesLayout:
    """The layout, if it leaves no doubt about any reading."""
    origin, part = side.sheet.origin, side.sheet.name
    if layout is None:
        raise InputError(
            f"{origin} has no column of times. Call one 'time', or name it in the 'time' "
            f"setting of {part!r}."
        )
    if not layout.values:
        raise InputError(f"{origin} has no column of readings. Add one, or leave the file out.")
    if "variable" not in side.settings and (namesakes := find_namesakes(layout)):
        site, trait = namesakes
        raise InputError(
            f"One {side.key!r} of {origin} is in more than one {site!r} at a time, with another "
            f"{trait!r} in each. If the ids start again in each {site!r}, join the two columns "
            f"into one id. If not, give --set '{part}.variable={site}'."
        )
    if layout.doubts:
        raise InputError(
            f"Rows of {origin} share an id and a {layout.time or layout.labels[0]!r}, but their "
            f"readings differ, as may follow from {listed(layout.doubts)}. Name what tells them "
            "apart, as in --set "
            f"'{part}.variable={','.join([*layout.labels, *layout.doubts])}', or ignore those "
            "columns to have the rows averaged."
        )
    return layout


def _stacked(
    side: Side, times: Floats, columns: list[_Readings]
) -> tuple[Side, Floats, list[_Readings]]:
    """The owners, the times and the readings, with the column of each time under the last."""
    one = columns[0]._replace(
        numbers=np.concatenate([column.numbers for column in columns]),
        codes=np.concatenate([column.codes for column in columns]),
    )
    owners = np.tile(side.owners, len(times))
    return dataclasses.replace(side, owners=owners), np.repeat(times, len(side.owners)), [one]


def _by_rows(
    side: Side, rows: Rows, times: Floats, columns: list[_Readings]
) -> tuple[Ints, Floats, Any, Mask]:
    """As `merged`, where each column is a variable."""
    values = np.column_stack([column.numbers[rows] for column in columns])
    return merged(side.owners[rows], times[rows], values, len(side.ids))


def _by_entries(
    side: Side, rows: Rows, times: Floats, columns: list[_Readings]
) -> tuple[Ints, Floats, Any, Mask]:
    """The same with sparse values, where each row names its variable."""
    owners, times = side.owners[rows], times[rows]
    codes = np.column_stack([column.codes[rows] for column in columns])
    origins, places = np.nonzero((codes >= 0) & ~np.isnan(times)[:, None])
    numbers = np.column_stack([column.numbers[rows] for column in columns])[origins, places]
    *starts, width = np.cumsum([0, *(len(column.names) for column in columns)])
    owners, times = owners[origins], times[origins]
    is_new = (np.diff(owners, prepend=-1) != 0) | (np.diff(times, prepend=np.nan) != 0)
    cells = (np.cumsum(is_new) - 1) * width + codes[origins, places] + np.take(starts, places)
    cells, firsts, shared = np.unique(cells, return_index=True, return_inverse=True)
    means = np.bincount(shared, numbers) / np.bincount(shared)
    held = sparse.csr_array((means, np.divmod(cells, width)), shape=(is_new.sum(), width))
    is_repeat = np.zeros(len(codes), bool)
    is_repeat[np.delete(origins, firsts)] = True
    offsets = np.searchsorted(owners[is_new], np.arange(len(side.ids) + 1))
    return offsets, times[is_new], held, is_repeat
