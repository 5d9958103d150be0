"""Which columns name what a row measures, and so tell apart rows that share an id and a time."""

import re

import numpy as np

from allsorts.core.codes import grouped, n_distinct
from allsorts.kinds.series.excerpt import ENOUGH_ROWS
from allsorts.kinds.series.layout import NEARLY_ALL, RANGE, TIMELY, VALUE_WORDS, SeriesLayout
from allsorts.kinds.series.statistics import (
    are_whole,
    centred,
    centred_ranks,
    correlation,
    explained,
    successive,
)
from allsorts.parsing.detection import holds_numbers
from allsorts.parsing.long import VARIABLE_WORDS

_REPLICATE_WORDS = {"rep", "replicate", "replication", "repeat", "repetition", "duplicate"}
_SITE_WORDS = {"site", "centre", "center", "clinic", "hospital", "study", "cohort", "school"}
_FLAGS = {"h", "l", "n", "hh", "ll", "high", "low", "normal", "abnormal"}
_BOUNDS = re.compile(r"^\W*\d")
_MANY = 0.1  # of the rows; fewer that share a time are slips or repeats, not a design
_MOST_LABELS = 3  # columns that together name a variable


def find_labels(layout: SeriesLayout, headers: list[str]) -> None:
    """Add the columns that tell an object's rows apart, the most telling first."""
    excerpt = layout.excerpt
    headers = [h for h in headers if _may_name(layout, h)]
    while len(layout.labels) < _MOST_LABELS:
        ranked = {h: rank for h in headers if (rank := _rank_as_label(layout, h))}
        if not ranked:
            break
        layout.labels.append(best := max(ranked, key=ranked.__getitem__))
        headers.remove(best)
    for header in (h for h in headers if layout.labels and excerpt.varies(h)):
        if n_distinct(layout.variables(header)) == n_distinct(layout.variables()):
            layout.set_aside[header] = f"it follows from {layout.labels[0]!r}"
    words = [h for h in headers if h not in layout.values and h not in layout.set_aside]
    layout.others = list(filter(excerpt.varies, words))
    n_shared = _n_shared(layout)
    if n_shared >= min(_MANY * len(excerpt), ENOUGH_ROWS / 2) and not _agree(layout):
        least = 0.25 if n_shared >= _MANY * len(excerpt) else NEARLY_ALL
        sorts = [h for h in layout.others if n_distinct(excerpt.codes(h)) <= _most_levels(layout)]
        layout.doubts = [h for h in sorts if _told_apart(layout, h) >= least]


def find_namesakes(layout: SeriesLayout) -> tuple[str, str] | None:
    """A column of sites that each use the same ids, and a trait in which the namesakes differ."""
    excerpt = layout.excerpt
    for site in (h for h in excerpt.columns if layout.is_called(h, _SITE_WORDS)):
        sites = excerpt.codes(site)
        if n_distinct(layout.visits, sites) < (1 + _MANY) * n_distinct(layout.visits):
            continue
        n_people = n_distinct(excerpt.owners, sites)
        for trait in filter(excerpt.varies, excerpt.columns):
            codes = excerpt.codes(trait)
            is_steady = n_distinct(excerpt.owners, sites, codes) == n_people <= len(excerpt) / 2
            if is_steady and n_distinct(sites, codes) >= 1.5 * n_distinct(sites):
                return site, trait
    return None


def _most_levels(layout: SeriesLayout) -> float:
    """A column with more entries names rows, and no sort of row."""
    return max(len(layout.excerpt) / 3, ENOUGH_ROWS / 2)


def _may_name(layout: SeriesLayout, header: str) -> bool:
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
        owners = layout.excerpt.owners
        if n_distinct(owners, layout.excerpt.codes(header)) > n_distinct(owners):
            layout.set_aside[header] = "it flags results"
        return False
    elif layout.says(header, RANGE) and column.share(_BOUNDS) > 0.5:
        layout.set_aside[header] = "it is a reference range"
        return False
    return any(value != header for value in layout.values)


def _n_shared(layout: SeriesLayout, *more: str) -> int:
    """How many rows have the object, the time and the labels of an earlier one."""
    if layout.visits.max(initial=-1) + 1 == len(layout.visits):
        return 0
    return len(layout.visits) - n_distinct(layout.visits, layout.variables(*more))


def _told_apart(layout: SeriesLayout, header: str) -> float:
    """The share of those rows that another column sets apart."""
    return 1 - _n_shared(layout, header) / shared if (shared := _n_shared(layout)) else 0


def _agree(layout: SeriesLayout, *but: str) -> bool:
    """Whether readings that share a time are as close as repeats of one measurement are."""
    variables = layout.variables()
    for header in (value for value in layout.values if value not in but):
        values = layout.excerpt.numbers(header)
        known = values == values
        ranks = centred_ranks(values[known], variables[known])
        cells = grouped(layout.visits[known], variables[known])
        n_free = len(cells) - n_distinct(cells)
        allowed = 0.3 * n_free * np.square(ranks).sum() / max(len(ranks), 1)
        if np.square(centred(ranks, cells)).sum() > allowed:
            return False
    return True


def dependence(layout: SeriesLayout, header: str) -> float:
    """How far the size of some reading follows a label. A price list's follows it wholly: 0."""
    codes = layout.excerpt.codes(header)
    shares = (explained(layout.excerpt.numbers(v), codes) for v in layout.values if v != header)
    return max((share for share in shares if share < 1), default=0)


def _are_codes(layout: SeriesLayout, header: str, values: list[str]) -> bool:
    """Whether a few whole numbers could name the tests of a result: they do not rise with it."""
    codes = layout.excerpt.codes(header)
    if len(values) > _MOST_LABELS or n_distinct(codes) > len(codes) / ENOUGH_ROWS:
        return False
    results = (layout.excerpt.codes(value) for value in values)
    return any(abs(correlation(codes, result)) < NEARLY_ALL for result in results)


def _rank_as_label(layout: SeriesLayout, header: str) -> tuple[float, ...] | None:
    """How well a column names variables, or None if it does not."""
    excerpt, column = layout.excerpt, layout.excerpt.columns[header]
    is_number, is_first = holds_numbers(column), not layout.labels
    values = [value for value in layout.values if value != header]
    has_result = any(layout.is_called(value, VALUE_WORDS) for value in values)
    is_code = "variable" in column.header_words or (
        has_result and layout.is_called(header, VARIABLE_WORDS)
    )
    is_amount = is_number and header in layout.values and not is_code
    is_shared = _n_shared(layout) >= _MANY * len(excerpt)
    is_named = is_first and not is_amount and layout.is_called(header, VARIABLE_WORDS)
    is_named = is_named and (has_result or len(values) == 1)
    if not (is_first or is_shared):
        return None
    if is_amount and not is_shared and not _are_codes(layout, header, values):
        return None
    n_levels, apart = n_distinct(excerpt.codes(header)), _told_apart(layout, header)
    if not is_named and (n_levels > _most_levels(layout) or layout.says(header, TIMELY)):
        return None
    sway = dependence(layout, header) if is_first else 0
    if is_named and (apart or not is_shared):
        is_label = True
    elif not is_shared:  # each test has a time of its own, so tests take turns; stages do not
        before, after = successive(layout.times, excerpt.owners, np.argsort(layout.visits))
        turns = int((excerpt.codes(header)[before] != excerpt.codes(header)[after]).sum())
        least = 0.3 if has_result else 0.5 if len(values) == 1 else NEARLY_ALL
        least = NEARLY_ALL if is_amount else least
        is_label = sway >= least and turns > 0.4 * len(before) and len(excerpt) >= ENOUGH_ROWS
    elif is_amount:  # any measurement would tell most rows apart
        is_full = len(excerpt) >= 0.7 * n_levels * n_distinct(layout.visits, layout.variables())
        is_label = len(excerpt) >= ENOUGH_ROWS and apart > 0.98 and (is_full or sway > 0.8)
        if is_label and sway < _MANY and _agree(layout, header):
            layout.set_aside[header], layout.values = "it numbers repeated readings", values
            return None
    else:
        is_few = is_first or n_levels <= ENOUGH_ROWS / 2
        is_label = (apart >= NEARLY_ALL and is_few) or (apart >= 0.25 and sway >= 0.5)
    if not is_label:
        return None
    # Of a code and a name that go together, the name reads better.
    length = sum(map(str.isalpha, "".join(column.sample))) / max(len(column.sample), 1)
    return round(apart, 2), round(sway, 2), not is_amount, not is_number, length < 40, length
