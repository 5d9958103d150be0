"""What each column of a long input is for: the time, the test, the result, its unit, or nothing."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.codes import grouped
from allsorts.kinds.series.excerpt import Excerpt
from allsorts.kinds.series.statistics import successive

VALUE_WORDS = {"value", "val", "aval", "valuenum", "result", "reading", "measurement"}
TIMELY = re.compile(r"visit|time|date|day|week|month|year|wave|cycle|\bage\b|dy$")
RANGE = re.compile(r"\b(ref|reference|range|normal|limit|[lu]ln|lower|upper|low?|hi|high)\b")
NEARLY_ALL = 0.9


@dataclass
class SeriesLayout:
    """The roles of the columns, as settled from an excerpt."""

    excerpt: Excerpt
    time: str  # "" where each test was done once, and no column says when
    times: Floats
    finer: tuple[str, float] | None = None  # a second column of the time, and the size of its unit
    labels: list[str] = field(default_factory=list)  # they name what a row measures
    values: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)  # the column of units, for one of values
    others: list[str] = field(default_factory=list)  # labels that change, and name no variable
    doubts: list[str] = field(default_factory=list)  # they may tell rows apart, but not plainly
    set_aside: dict[str, str] = field(default_factory=dict)  # why a column is no measurement
    rising: list[str] = field(default_factory=list)  # of those, such as age: its start is a trait
    _courses: dict[tuple[str, ...], tuple[Ints, Ints]] = field(default_factory=dict)

    @cached_property
    def visits(self) -> Ints:
        """A number for each object and time, in their order. Rows without a time share none."""
        untimed = np.where(np.isnan(self.times), np.arange(len(self.times)), -1)
        return grouped(self.excerpt.owners, self.times, untimed)

    def variables(self, *more: str) -> Ints:
        """A number for what each row measures."""
        return grouped(0 * self.visits, *map(self.excerpt.codes, [*self.labels, *more]))

    def steps(self, values: Floats) -> tuple[Ints, Ints]:
        """Each row with a value, and the next in time of the same object and variable."""
        if (key := tuple(self.labels)) not in self._courses:
            courses = grouped(self.excerpt.owners, self.variables())
            self._courses[key] = courses, np.lexsort([self.visits, courses])
        return successive(values, *self._courses[key])

    def is_called(self, header: str, words: Collection[str]) -> bool:
        """Whether a header has one of some words."""
        return any(word in words for word in self.excerpt.columns[header].header_words)

    def says(self, header: str, pattern: re.Pattern[str]) -> bool:
        """Whether a pattern is found in the words of a header."""
        return bool(pattern.search(" ".join(self.excerpt.columns[header].header_words)))
