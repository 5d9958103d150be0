"""Which columns of numbers are measured, and which count, bound or repeat others."""

import re
from itertools import combinations

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.codes import grouped, n_distinct
from allsorts.core.names import name_key
from allsorts.kinds.series.excerpt import ENOUGH_ROWS
from allsorts.kinds.series.layout import NEARLY_ALL, RANGE, TIMELY, VALUE_WORDS, SeriesLayout
from allsorts.kinds.series.statistics import are_whole, centred_ranks, correlation
from allsorts.parsing.detection import is_code, is_counter
from allsorts.parsing.numbers import plain_numbers

_SERIAL = re.compile(r"(seq|sequence| no| nr| number|#)$")
_MOST_COMPARED, _GLANCE = 50, 2000  # columns and rows, in a search for copies
_LEAST_ALIKE = 4  # objects at each time; fewer may agree by chance


def why_bookkeeping(layout: SeriesLayout, header: str) -> str | None:
    """Why a column only counts rows or tells the time again, if it does."""
    values, owners = layout.excerpt.numbers(header), layout.excerpt.owners
    before, after = layout.steps(values) if len(values) >= ENOUGH_ROWS else ((), ())
    if is_counter(header) or (len(before) >= ENOUGH_ROWS / 2 and _is_serial(values, owners)):
        return "it numbers the rows"
    is_later = layout.times[after] > layout.times[before] if len(before) else np.False_
    if np.count_nonzero(is_later) < ENOUGH_ROWS / 2:
        return None
    rises, waits = (np.subtract(a[after], a[before])[is_later] for a in (values, layout.times))
    rates, rising = rises / waits, np.mean(rises > 0)
    is_named = layout.says(header, TIMELY) and rising > 9 * np.mean(rises < 0)
    counts = rising >= NEARLY_ALL and np.mean(rises == 1) > 0.6 and are_whole(values)
    keeps_pace = (
        rising >= NEARLY_ALL and np.ptp(np.quantile(rates, [0.1, 0.9])) < 0.02 * rates.mean()
    )
    return (
        f"it tells the time, as {layout.time!r} does" if is_named or counts or keeps_pace else None
    )


def starts_apart(layout: SeriesLayout, header: str) -> bool:
    """Whether a column that tells the time also tells the objects apart, as their age does."""
    excerpt, words = layout.excerpt, layout.excerpt.columns[header].header_words
    is_clock = layout.says(header, TIMELY) and "age" not in words
    if is_clock or is_counter(header) or is_code(words) or layout.says(header, _SERIAL):
        return False
    values = excerpt.numbers(header)
    values, owners = values[values == values], excerpt.owners[values == values]
    if are_whole(values) and n_distinct(values) > NEARLY_ALL * n_distinct(owners, values):
        return False  # a number of each row or visit
    order = np.lexsort([values, owners])
    firsts = np.flatnonzero(np.diff(owners[order], prepend=-1))
    starts, ends = values[order][firsts], np.maximum.reduceat(values[order], firsts)
    return bool(np.ptp(np.quantile(starts, [0.1, 0.9])) > np.quantile(ends - starts, 0.9) / 4)


def _is_serial(values: Floats, owners: Ints) -> bool:
    """Whether whole numbers run on with few breaks, within each object or down the file."""
    if np.isnan(values).any() or not are_whole(values):
        return False
    for groups in (owners, 0 * owners):
        order = np.lexsort([values, groups])
        steps = np.diff(values[order])[np.diff(groups[order]) == 0]
        if steps.all() and np.mean(steps == 1) >= NEARLY_ALL:
            return True
    steps = np.diff(values)
    return bool((steps >= 0).all() and np.count_nonzero(steps) > max(2 * owners.max(), ENOUGH_ROWS))


def choose_values(layout: SeriesLayout) -> None:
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


def _in_other_units(layout: SeriesLayout, headers: list[str]) -> dict[str, str]:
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


def _why_unmeasured(layout: SeriesLayout, header: str) -> str | None:
    """A reason to leave a column out, or "" for one that may be a field of the object instead."""
    values = layout.excerpt.numbers(header)
    if layout.says(header, _SERIAL) and are_whole(values):
        return "it is a serial number"
    before, after = layout.steps(values)
    changes = np.count_nonzero(values[before] != values[after])
    is_steady = changes <= len(before) / 20
    if is_steady and layout.says(header, RANGE) and (len(before) or layout.labels):
        return "it is a reference range"
    if layout.labels and len(values) >= ENOUGH_ROWS and not layout.excerpt.varies(header):
        return ""
    if len(before) < ENOUGH_ROWS / 2:
        return None
    if changes and _follows_from_time(layout, values):
        return f"it is the same for every id at one {layout.time!r}"
    if not layout.labels:
        return "" if not changes and len(before) > len(values) / 3 else None
    if is_steady:
        return f"it goes with {layout.labels[0]!r}, as a reference range does"
    known = values == values
    n_visits = n_distinct(layout.visits[known])
    is_of_visit = n_distinct(layout.visits[known], values[known]) == n_visits < known.sum() / 1.5
    return f"it is the same for every {layout.labels[0]!r} at one time" if is_of_visit else None


def _follows_from_time(layout: SeriesLayout, values: Floats) -> bool:
    """Whether objects never differ at one time, as in a year's dummy or a national rate."""
    known = ~np.isnan(values + layout.times)
    n_times = n_distinct(layout.times[known])
    is_shared = n_distinct(layout.visits[known]) >= _LEAST_ALIKE * n_times
    return is_shared and n_distinct(layout.times[known], values[known]) == n_times


def _merit(layout: SeriesLayout, header: str) -> tuple[float, ...]:
    """Of copies, the best has one unit for each variable, and is most often a plain number."""
    unit, known = layout.units.get(header), ~np.isnan(layout.excerpt.numbers(header))
    n_extra = n_distinct(layout.variables(unit)) - n_distinct(layout.variables()) if unit else 0
    is_plain = plain_numbers(layout.excerpt.columns[header]) is not None
    is_named = layout.is_called(header, VALUE_WORDS)
    return known.mean() > 0.5, -n_extra, is_named, is_plain, known.sum()


def _is_copy(layout: SeriesLayout, header: str, other: str) -> bool:
    """Whether two columns rise and fall together, within each variable and unit."""
    pair = np.array([layout.excerpt.numbers(header), layout.excerpt.numbers(other)])
    known = ~np.isnan(pair).any(axis=0)
    groups = grouped(layout.variables(*set(layout.units.values()))[known])
    ranks = []
    for values in pair[:, known]:
        own = centred_ranks(values, groups)
        ranks.append(
            own / np.sqrt(np.bincount(groups, own**2) / np.bincount(groups) + 1e-9)[groups]
        )
    return correlation(*ranks) > 0.95
