"""What each column of a long input is for: the time, the test, the result, its unit, or nothing."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import unknown
from allsorts.core.names import find_name, name_key
from allsorts.kinds.series.excerpt import (
    ENOUGH_ROWS,
    Excerpt,
    are_whole,
    centred,
    correlation,
    explained,
    grouped,
    n_distinct,
    successive,
)
from allsorts.kinds.series.times import excerpt_times, split_time, time_column
from allsorts.parsing.base import Side
from allsorts.parsing.detection import holds_dates, holds_numbers, is_code, is_counter
from allsorts.parsing.long import VARIABLE_WORDS
from allsorts.parsing.numbers import plain_numbers
from allsorts.parsing.units import is_unit

VALUE_WORDS = {"value", "val", "aval", "valuenum", "result", "reading", "measurement"}
_UNIT_WORDS = {"unit", "units", "uom", "valueuom"}
_REPLICATE_WORDS = {"rep", "replicate", "replication", "repeat", "repetition", "duplicate"}
_FLAGS = {"h", "l", "n", "hh", "ll", "high", "low", "normal", "abnormal"}
_SERIAL = re.compile(r"(seq|sequence| no| nr| number|#)$")
_TIMELY = re.compile(r"visit|time|date|day|week|month|year|wave|cycle|\bage\b|dy$")
_RANGE = re.compile(r"\b(ref|reference|range|normal|limit|[lu]ln|lower|upper|low?|hi|high)\b")
_MANY = 0.1  # of the rows; fewer that share a time are slips or repeats, not a design
_NEARLY_ALL = 0.9
_MOST_COMPARED, _GLANCE = 50, 2000  # columns and rows, in a search for copies
_MOST_LABELS = 3  # columns that together name a variable


@dataclass
class Layout:
    """The roles of the columns, as settled from an excerpt."""

    excerpt: Excerpt
    time: str
    times: Floats
    finer: tuple[str, float] | None = None  # a second column of the time, and the size of its unit
    labels: list[str] = field(default_factory=list)  # they name what a row measures
    values: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)  # the column of units, for one of values
    others: list[str] = field(default_factory=list)  # labels that change, and name no variable
    doubts: list[str] = field(default_factory=list)  # they may tell rows apart, but not plainly
    set_aside: dict[str, str] = field(default_factory=dict)  # why a column is no measurement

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
        return successive(values, *self._courses)

    @cached_property
    def _courses(self) -> tuple[Ints, Ints]:
        courses = grouped(self.excerpt.owners, self.variables())
        return courses, np.lexsort([self.visits, courses])

    def is_called(self, header: str, words: Collection[str]) -> bool:
        """Whether a header has one of some words."""
        return any(word in words for word in self.excerpt.columns[header].header_words)

    def says(self, header: str, pattern: re.Pattern[str]) -> bool:
        """Whether a pattern is found in the words of a header."""
        return bool(pattern.search(" ".join(self.excerpt.columns[header].header_words)))


def find_layout(side: Side, told: Mapping[str, Any], known: Collection[str] = ()) -> Layout | None:
    """The layout, or None without a column of times. ``known`` are the variables of a fit."""
    if not side.columns:
        return None
    first = next(iter(side.columns.values()))
    key = Layout, repr(told), *side.columns
    return first.remembered(key, lambda: _layout(side, _given(side, told), known))


def _given(side: Side, told: Mapping[str, Any]) -> dict[str, list[str]]:
    """The headers that settings give to each role."""
    given: dict[str, list[str]] = {}
    for role in ("time", "variable", "value", "unit"):
        for name in np.atleast_1d(told.get(role) or []).tolist():
            if (header := find_name(name, side.columns)) is None:
                raise unknown(f"{role} column in {side.sheet.origin}:", name, side.columns)
            given.setdefault(role, []).append(header)
    return given


def _layout(side: Side, given: Mapping[str, list[str]], known: Collection[str]) -> Layout | None:
    excerpt = Excerpt(side)
    if (time := given["time"][0] if "time" in given else time_column(excerpt)) is None:
        return None
    time, fine, ratio = split_time(excerpt, time) or (time, None, 0)
    times = excerpt_times(excerpt, time) + (ratio * excerpt_times(excerpt, fine) if fine else 0)
    layout = Layout(excerpt, time, times, (fine, ratio) if fine else None)
    taken = {time, fine, *(header for headers in given.values() for header in headers)}
    rest = [header for header in side.columns if header not in taken]
    numeric = [header for header in rest if holds_numbers(side.columns[header])]
    units = given.get("unit") or [h for h in rest if h not in numeric and _holds_units(layout, h)]

    reasons = {header: _why_bookkeeping(layout, header) for header in numeric}
    layout.set_aside = {header: reason for header, reason in reasons.items() if reason}
    amounts = [h for h in numeric if not (reasons[h] or is_code(side.columns[h].header_words))]
    labels = [h for h in rest if not (h in units or reasons.get(h) or holds_dates(side.columns[h]))]
    if not amounts and not any(map(excerpt.varies, labels)):  # a count that rises is a reading too
        amounts = [header for header in numeric if reasons[header]]
    layout.values = given.get("value") or amounts
    layout.labels = given.get("variable") or [h for h in labels if _names_any(layout, h, known)][:1]
    _find_labels(layout, [header for header in labels if header not in layout.labels])
    layout.values = [header for header in layout.values if header not in layout.labels]
    layout.units = _paired(layout, units, "unit" in given)
    if "value" not in given:
        _choose_values(layout)
    layout.units = {value: unit for value, unit in layout.units.items() if value in layout.values}
    unused = set(units) - set(layout.units.values())
    layout.set_aside |= dict.fromkeys(filter(excerpt.varies, unused), "it holds units")
    for header in layout.values:
        layout.set_aside.pop(header, None)
    return layout


def _names_any(layout: Layout, header: str, known: Collection[str]) -> bool:
    """Whether a column holds the name of a fitted variable."""
    entries = layout.excerpt.columns[header].sample if known else ()
    return not set(map(name_key, known)).isdisjoint(map(name_key, entries))


def _holds_units(layout: Layout, header: str) -> bool:
    sample = layout.excerpt.columns[header].sample
    share = sum(count for entry, count in sample.items() if is_unit(entry)) / sample.total()
    is_named = layout.is_called(header, _UNIT_WORDS)  # or else it is a hospital's ward
    return share > 0.5 or (
        is_named and (share > 0 or set(map(str.lower, sample)) <= set("cfkgmsh"))
    )


def _paired(layout: Layout, units: list[str], is_given: bool) -> dict[str, str]:
    """The column of units for each column of values: the next, or the only one."""
    order, pairs = list(layout.excerpt.columns), {}
    is_lone = len(layout.values) == 1 and any(layout.is_called(h, _UNIT_WORDS) for h in units)
    for value in layout.values:
        later = order[order.index(value) + 1 :]
        if not layout.labels:  # each column is a variable, so its unit stands right beside it
            later = later[:1]
        is_only = len(units) == 1 and (is_given or layout.labels or is_lone)
        if unit := units[0] if is_only else next((h for h in later if h in units), None):
            pairs[value] = unit
    return pairs


# Columns of numbers that measure nothing.


def _why_bookkeeping(layout: Layout, header: str) -> str | None:
    values, owners = layout.excerpt.numbers(header), layout.excerpt.owners
    before, after = layout.steps(values) if len(values) >= ENOUGH_ROWS else ((), ())
    if is_counter(header) or (len(before) >= ENOUGH_ROWS / 2 and _is_serial(values, owners)):
        return "it numbers the rows"
    is_later = layout.times[after] > layout.times[before] if len(before) else np.False_
    if np.count_nonzero(is_later) < ENOUGH_ROWS / 2:
        return None
    rises, waits = (np.subtract(a[after], a[before])[is_later] for a in (values, layout.times))
    rates, rising = rises / waits, np.mean(rises > 0)
    is_named = layout.says(header, _TIMELY) and rising > 9 * np.mean(rises < 0)
    counts = rising >= _NEARLY_ALL and np.mean(rises == 1) > 0.6 and are_whole(values)
    keeps_pace = (
        rising >= _NEARLY_ALL and np.ptp(np.quantile(rates, [0.1, 0.9])) < 0.02 * rates.mean()
    )
    return (
        f"it tells the time, as {layout.time!r} does" if is_named or counts or keeps_pace else None
    )


def _is_serial(values: Floats, owners: Ints) -> bool:
    """Whether whole numbers run on with few breaks, within each object or down the file."""
    if np.isnan(values).any() or not are_whole(values):
        return False
    for groups in (owners, 0 * owners):
        order = np.lexsort([values, groups])
        steps = np.diff(values[order])[np.diff(groups[order]) == 0]
        if steps.all() and np.mean(steps == 1) >= _NEARLY_ALL:
            return True
    steps = np.diff(values)
    return bool((steps >= 0).all() and np.count_nonzero(steps) > max(2 * owners.max(), ENOUGH_ROWS))


def _choose_values(layout: Layout) -> None:
    """Keep the columns that are measured again and again, and one of each result's copies."""
    reasons = {header: _why_unmeasured(layout, header) for header in layout.values}
    kept = [header for header, reason in reasons.items() if reason is None] or layout.values
    layout.set_aside |= {header: reason for header, reason in reasons.items() if reason}
    if layout.labels and kept:
        best = max(kept, key=lambda header: _merit(layout, header))
        for header in (header for header in kept if header != best):
            if _is_copy(layout, header, best):
                layout.set_aside[header] = f"it repeats {best!r}"
            elif layout.is_called(best, VALUE_WORDS):
                layout.set_aside[header] = f"the readings are in {best!r}"
        kept = [header for header in kept if header == best or header not in layout.set_aside]
    elif len(layout.excerpt) >= ENOUGH_ROWS and 1 < len(kept) <= _MOST_COMPARED:
        layout.set_aside |= (copies := _in_other_units(layout, kept))
        kept = [header for header in kept if header not in copies]
    layout.values = sorted(kept, key=name_key)


def _in_other_units(layout: Layout, headers: list[str]) -> dict[str, str]:
    """The columns that are an earlier one on another scale, to within rounding."""
    rows, copies = np.array([layout.excerpt.numbers(h)[:_GLANCE] for h in headers]), {}
    known = rows == rows
    for first, second in combinations(np.flatnonzero(known.sum(axis=1) >= ENOUGH_ROWS), 2):
        if (known[first] == known[second]).all() and headers[first] not in copies:
            one, other = rows[first, known[first]], rows[second, known[first]]
            sizes = sorted([one.std(), other.std()])
            if sizes[1] > 1.2 * sizes[0] and correlation(one, other) > 0.999:
                copies[headers[second]] = f"it repeats {headers[first]!r} in another unit"
    return copies


def _why_unmeasured(layout: Layout, header: str) -> str | None:
    """A reason to leave a column out, or "" for one that may be a field of the object instead."""
    values = layout.excerpt.numbers(header)
    if layout.says(header, _SERIAL) and are_whole(values):
        return "it is a serial number"
    before, after = layout.steps(values)
    is_range, changes = (
        layout.says(header, _RANGE),
        np.count_nonzero(values[before] != values[after]),
    )
    if is_range and changes <= len(before) / 20 and (len(before) or layout.labels):
        return "it is a reference range"
    if len(before) < ENOUGH_ROWS / 2:
        return None
    if not layout.labels:
        return "" if not changes and len(before) > len(values) / 3 else None
    if not layout.excerpt.varies(header):
        return ""
    if changes <= len(before) / 20:
        return f"it goes with {layout.labels[0]!r}, as a reference range does"
    known = values == values
    n_visits = n_distinct(layout.visits[known])
    is_of_visit = n_distinct(layout.visits[known], values[known]) == n_visits < known.sum() / 1.5
    return f"it is the same for every {layout.labels[0]!r} at one time" if is_of_visit else None


def _merit(layout: Layout, header: str) -> tuple[float, ...]:
    """Of copies, the best has one unit for each variable, and is most often a plain number."""
    unit, known = layout.units.get(header), ~np.isnan(layout.excerpt.numbers(header))
    n_extra = n_distinct(layout.variables(unit)) - n_distinct(layout.variables()) if unit else 0
    is_plain = plain_numbers(layout.excerpt.columns[header]) is not None
    is_named = layout.is_called(header, VALUE_WORDS)
    return known.mean() > 0.5, -n_extra, is_named, is_plain, known.sum()


def _is_copy(layout: Layout, header: str, other: str) -> bool:
    """Whether two columns rise and fall together, within each variable and unit."""
    pair = np.array([layout.excerpt.numbers(header), layout.excerpt.numbers(other)])
    known = ~np.isnan(pair).any(axis=0)
    groups = grouped(layout.variables(*set(layout.units.values()))[known])
    ranks = []
    for values in pair[:, known]:
        own = centred(grouped(groups, values).astype(float), groups)
        ranks.append(
            own / np.sqrt(np.bincount(groups, own**2) / np.bincount(groups) + 1e-9)[groups]
        )
    return correlation(*ranks) > 0.95


# Columns that name what a row measures.


def _find_labels(layout: Layout, headers: list[str]) -> None:
    """Add the columns that tell an object's rows apart, the most telling first."""
    excerpt = layout.excerpt
    headers = [h for h in headers if _may_name(layout, h)]
    while len(layout.labels) < _MOST_LABELS:
        ranked = {h: rank for h in headers if (rank := _rank_as_label(layout, h))}
        if not ranked:
            break
        layout.labels.append(best := max(ranked, key=ranked.__getitem__))
        headers.remove(best)
    vars(layout).pop("_courses", None)
    for header in (h for h in headers if layout.labels and excerpt.varies(h)):
        if n_distinct(layout.variables(header)) == n_distinct(layout.variables()):
            layout.set_aside[header] = f"it follows from {layout.labels[0]!r}"
    words = [h for h in headers if h not in layout.values and h not in layout.set_aside]
    layout.others = list(filter(excerpt.varies, words))
    n_shared = _n_shared(layout)
    if n_shared >= min(_MANY * len(excerpt), ENOUGH_ROWS / 2) and not _agree(layout):
        least = 0.25 if n_shared >= _MANY * len(excerpt) else _NEARLY_ALL
        sorts = [h for h in layout.others if n_distinct(excerpt.codes(h)) <= _most_levels(layout)]
        layout.doubts = [h for h in sorts if _told_apart(layout, h) >= least]


def _most_levels(layout: Layout) -> float:
    """A column with more entries names rows, and no sort of row."""
    return max(len(layout.excerpt) / 3, ENOUGH_ROWS / 2)


def _may_name(layout: Layout, header: str) -> bool:
    column = layout.excerpt.columns[header]
    if layout.is_called(header, _REPLICATE_WORDS):
        layout.set_aside[header] = "it numbers repeated readings"
        layout.values = [value for value in layout.values if value != header] or layout.values
        return False
    if holds_numbers(column):
        values = layout.excerpt.numbers(header)
        if np.isnan(values).mean() > 0.5 or not are_whole(values):
            return False
    elif set(map(str.lower, column.sample)) <= _FLAGS:
        return False
    return any(value != header for value in layout.values)


def _n_shared(layout: Layout, *more: str) -> int:
    """How many rows have the object, the time and the labels of an earlier one."""
    if layout.visits.max(initial=-1) + 1 == len(layout.visits):
        return 0
    return len(layout.visits) - n_distinct(layout.visits, layout.variables(*more))


def _told_apart(layout: Layout, header: str) -> float:
    """The share of those rows that another column sets apart."""
    return 1 - _n_shared(layout, header) / shared if (shared := _n_shared(layout)) else 0


def _agree(layout: Layout, *but: str) -> bool:
    """Whether readings that share a time are as close as repeats of one measurement are."""
    variables = layout.variables()
    for header in (value for value in layout.values if value not in but):
        values = layout.excerpt.numbers(header)
        known = values == values
        ranks = centred(grouped(variables[known], values[known]).astype(float), variables[known])
        cells = grouped(layout.visits[known], variables[known])
        n_free = len(cells) - n_distinct(cells)
        if np.square(centred(ranks, cells)).sum() > 0.3 * n_free * np.square(ranks).sum() / max(
            len(ranks), 1
        ):
            return False
    return True


def dependence(layout: Layout, header: str) -> float:
    """How far the size of some reading follows a label. A price list's follows it wholly: 0."""
    codes = layout.excerpt.codes(header)
    shares = (explained(layout.excerpt.numbers(v), codes) for v in layout.values if v != header)
    return max((share for share in shares if share < 1), default=0)


def _are_codes(layout: Layout, header: str, values: list[str]) -> bool:
    """Whether a few whole numbers could name the tests of a result: they do not rise with it."""
    codes = layout.excerpt.codes(header)
    if len(values) > _MOST_LABELS or n_distinct(codes) > len(codes) / ENOUGH_ROWS:
        return False
    results = (layout.excerpt.codes(value) for value in values)
    return any(abs(correlation(codes, result)) < _NEARLY_ALL for result in results)


def _rank_as_label(layout: Layout, header: str) -> tuple[float, ...] | None:
    """How well a column names variables, or None if it does not."""
    excerpt, column = layout.excerpt, layout.excerpt.columns[header]
    is_number, is_first = holds_numbers(column), not layout.labels
    is_amount = is_number and header in layout.values and "variable" not in column.header_words
    values = [value for value in layout.values if value != header]
    has_result = any(layout.is_called(value, VALUE_WORDS) for value in values)
    is_shared = _n_shared(layout) >= _MANY * len(excerpt)
    is_named = is_first and not is_amount and layout.is_called(header, VARIABLE_WORDS)
    is_named = is_named and (has_result or len(values) == 1)
    if not (is_first or is_shared):
        return None
    if is_amount and not is_shared and not _are_codes(layout, header, values):
        return None
    n_levels, apart = n_distinct(excerpt.codes(header)), _told_apart(layout, header)
    if not is_named and (n_levels > _most_levels(layout) or layout.says(header, _TIMELY)):
        return None
    sway = dependence(layout, header) if is_first else 0
    if is_named and (apart or not is_shared):
        is_label = True
    elif not is_shared:  # each test has a time of its own, so tests take turns; stages do not
        before, after = successive(layout.times, excerpt.owners, np.argsort(layout.visits))
        turns = np.count_nonzero(excerpt.codes(header)[before] != excerpt.codes(header)[after])
        least = 0.3 if has_result else 0.5 if len(values) == 1 else _NEARLY_ALL
        least = _NEARLY_ALL if is_amount else least
        is_label = sway >= least and turns > 0.4 * len(before) and len(excerpt) >= ENOUGH_ROWS
    elif is_amount:  # any measurement would tell most rows apart
        is_full = len(excerpt) >= 0.7 * n_levels * n_distinct(layout.visits, layout.variables())
        is_label = len(excerpt) >= ENOUGH_ROWS and apart > 0.98 and (is_full or sway > 0.8)
        if is_label and sway < _MANY and _agree(layout, header):
            layout.set_aside[header], layout.values = "it numbers repeated readings", values
            return None
    else:
        is_few = is_first or n_levels <= ENOUGH_ROWS / 2
        is_label = (apart >= _NEARLY_ALL and is_few) or (apart >= 0.25 and sway >= 0.5)
    if not is_label:
        return None
    # Of a code and a name that go together, the name reads better.
    length = np.mean([len(entry) for entry in column.sample or [""]])
    return round(apart, 2), round(sway, 2), not is_amount, not is_number, length < 40, length
