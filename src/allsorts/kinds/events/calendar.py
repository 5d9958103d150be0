"""A log's dates, where the year, the month and perhaps the day have a column each."""

from collections.abc import Collection, Mapping
from typing import Self

import numpy as np
import polars as pl

from allsorts.core.stored import Stored
from allsorts.kinds.events.clock import are_dates
from allsorts.kinds.events.lines import NEARLY_ALWAYS, LogSample
from allsorts.parsing.columns import Column
from allsorts.parsing.detection import whole_numbers
from allsorts.parsing.numbers import NumberParser

_RANGES = {"year": (1800, 2200), "month": (1, 12), "day": (1, 31)}


class Calendar(Stored):
    """The columns that make up a date, from the year down."""

    parts: dict[str, NumberParser]

    @classmethod
    def find(cls, lines: LogSample, taken: Collection[str]) -> Self | None:
        """Those such as ``sale_year`` and ``sale_month``, if no one column dates the lines."""
        columns = {h: c for h, c in lines.columns.items() if not (h in taken or c.is_nested)}
        headers = {tuple(c.header_words): h for h, c in columns.items() if _is_part(c)}
        for stem in (words[:-1] for words in headers if words[-1] == "year"):
            parts = [headers[*stem, unit] for unit in _RANGES if (*stem, unit) in headers]
            if (*stem, "month") not in headers or all(map(lines.is_constant, parts)):
                continue
            dated = (h for h, column in columns.items() if column.sample and are_dates(column))
            if all(map(lines.is_constant, dated)):
                return cls({header: NumberParser.of_notation(columns[header]) for header in parts})
        return None

    @property
    def header(self) -> str:
        """What the column of dates is called."""
        return "/".join(self.parts)

    def joined(self, columns: Mapping[str, Column]) -> dict[str, Column]:
        """The columns, with one of dates in place of the parts. A month alone is its first day."""
        first = columns[next(iter(self.parts))]
        numbers = np.ones((len(_RANGES), len(first.cells)))
        for at, (header, parser) in enumerate(self.parts.items()):
            numbers[at] = parser.parse(columns[header]).values
        bounds = np.array(list(_RANGES.values()))
        is_known = ((bounds[:, :1] <= numbers) & (numbers <= bounds[:, 1:])).all(axis=0)
        years, months, days = np.where(is_known, numbers, 1).astype(int)
        firsts = (12 * (years - 1970) + months - 1).astype("datetime64[M]").astype("datetime64[D]")
        dates = pl.Series(self.header, np.where(is_known, firsts + days - 1, np.datetime64("NaT")))
        others = {header: own for header, own in columns.items() if header not in self.parts}
        return {self.header: first.holding(dates)} | others


def _is_part(column: Column) -> bool:
    bounds = _RANGES.get("".join(column.header_words[-1:]))
    if not bounds or (values := whole_numbers(column)) is None:
        return False
    return bool(np.mean((bounds[0] <= values) & (values <= bounds[1])) >= NEARLY_ALWAYS)
