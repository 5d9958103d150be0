"""Finding the layout of a long input, from its settings and an excerpt of its rows."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.names import find_name, name_key
from allsorts.kinds.series.excerpt import Excerpt
from allsorts.kinds.series.layout import SeriesLayout
from allsorts.kinds.series.naming import find_labels
from allsorts.kinds.series.pressures import holds_pressures, with_upper_only
from allsorts.kinds.series.results import choose_values, starts_apart, why_bookkeeping
from allsorts.kinds.series.times import excerpt_times, split_time, time_column
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column
from allsorts.parsing.detection import holds_dates, holds_numbers, is_code
from allsorts.parsing.long import is_classification
from allsorts.parsing.units import share_of_units
from allsorts.parsing.wide import POINT

_UNIT_WORDS = {"unit", "units", "uom", "valueuom"}


def find_layout(
    side: Side, told: Mapping[str, Any], known: Collection[str] = ()
) -> SeriesLayout | None:
    """The layout, or None with neither times nor tests. ``known`` are the variables of a fit."""
    if not side.columns:
        return None
    first = next(iter(side.columns.values()))
    key = SeriesLayout, repr(told), *side.columns
    return first.remembered(key, lambda: _layout(side, _given(side, told), known))


def _given(side: Side, told: Mapping[str, Any]) -> dict[str, list[str]]:
    """The headers that settings give to each role."""
    given: dict[str, list[str]] = {}
    for role in ("time", "variable", "value", "unit"):
        names = told.get(role) or []
        if role == "variable" and isinstance(names, str) and not find_name(names, side.columns):
            names = [name.strip() for name in names.split(",")]  # as the command line gives several
        for name in np.atleast_1d(names).tolist():
            given.setdefault(role, []).append(side.header_for(role, name))
    return given


def _layout(
    side: Side, given: Mapping[str, list[str]], known: Collection[str]
) -> SeriesLayout | None:
    pairs = {h: with_upper_only(own) for h, own in side.columns.items() if holds_pressures(own)}
    excerpt = Excerpt(side := replace(side, columns=side.columns | pairs))
    time = given["time"][0] if "time" in given else time_column(excerpt) or ""
    fine, ratio = "", 0.0
    times: Floats = np.zeros(len(excerpt))
    if time:
        time, fine, ratio = split_time(excerpt, time) or (time, fine, ratio)
        times = excerpt_times(excerpt, time) + (ratio * excerpt_times(excerpt, fine) if fine else 0)
    layout = SeriesLayout(excerpt, time, times, (fine, ratio) if fine else None)
    taken = {time, fine, *(header for headers in given.values() for header in headers)}
    rest = [header for header in side.columns if header not in taken]
    numeric = [header for header in rest if _holds_amounts(side.columns[header])]
    units = given.get("unit") or [h for h in rest if h not in numeric and _holds_units(layout, h)]

    reasons = {header: why_bookkeeping(layout, header) for header in numeric}
    layout.set_aside = {header: reason for header, reason in reasons.items() if reason}
    amounts = [h for h in numeric if not (reasons[h] or is_code(side.columns[h].header_words))]
    labels = [h for h in rest if not (h in units or reasons.get(h) or holds_dates(side.columns[h]))]
    if not amounts and not any(map(excerpt.varies, labels)):  # a count that rises is a reading too
        amounts = [header for header in numeric if reasons[header]]
    layout.values = given.get("value") or amounts
    layout.labels = given.get("variable") or [h for h in labels if _names_any(layout, h, known)][:1]
    find_labels(layout, [header for header in labels if header not in layout.labels])
    if not (time or layout.labels):
        return None
    layout.values = [header for header in layout.values if header not in layout.labels]
    layout.units = _paired(layout, units, "unit" in given)
    across = [] if time else list(filter(POINT.fullmatch, layout.values))
    if len(across) > 2:  # a row for each test, and a column for each time
        layout.values = across
    elif "value" not in given:
        choose_values(layout)
    layout.units = {value: unit for value, unit in layout.units.items() if value in layout.values}
    unused = set(units) - set(layout.units.values())
    layout.set_aside |= dict.fromkeys(filter(excerpt.varies, unused), "it holds units")
    for header in layout.values:
        layout.set_aside.pop(header, None)
    clocks = (header for header in layout.set_aside if reasons.get(header))
    layout.rising = [header for header in clocks if starts_apart(layout, header)]
    return layout


def _holds_amounts(column: Column) -> bool:
    return holds_numbers(column) and not is_classification(column)


def _names_any(layout: SeriesLayout, header: str, known: Collection[str]) -> bool:
    """Whether a column holds the name of a fitted variable."""
    entries = layout.excerpt.columns[header].sample if known else ()
    return not set(map(name_key, known)).isdisjoint(map(name_key, entries))


def _holds_units(layout: SeriesLayout, header: str) -> bool:
    sample = layout.excerpt.columns[header].sample
    share = share_of_units(sample)
    is_named = layout.is_called(header, _UNIT_WORDS)  # or else it is a hospital's ward
    return share > 0.5 or (
        is_named and (share > 0 or set(map(str.lower, sample)) <= set("cfkgmsh"))
    )


def _paired(layout: SeriesLayout, units: list[str], is_given: bool) -> dict[str, str]:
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
