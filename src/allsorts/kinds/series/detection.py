"""Whether a long input holds readings, as against things that happened."""

import re

import numpy as np

from allsorts.core.arrays import Array, Floats
from allsorts.core.codes import n_distinct
from allsorts.core.names import name_key
from allsorts.core.wording import listed
from allsorts.kinds.series.excerpt import ENOUGH_ROWS
from allsorts.kinds.series.layout import NEARLY_ALL, TIMELY, VALUE_WORDS, SeriesLayout
from allsorts.kinds.series.naming import dependence
from allsorts.kinds.series.roles import find_layout
from allsorts.kinds.series.statistics import are_whole, centred_ranks, correlation
from allsorts.parsing.base import Side
from allsorts.parsing.columns import words_of
from allsorts.parsing.detection import holds_dates, holds_numbers, may_be_day_numbers
from allsorts.parsing.ids import has_repeats
from allsorts.parsing.long import MOST_SEARCHED, VARIABLE_WORDS, find_span, find_time
from allsorts.parsing.long_numbers import are_dealt_out, find_intervals
from allsorts.parsing.times import is_dated
from allsorts.parsing.wide import header_grid

_OWN_SETTINGS = {"variable", "value", "unit", "compare", "align", "band", "steps"}
_LONG_HEADERS = ("time", "timestamp", "variable")
# What is bought, paid or dispensed: amounts that add up, and are not a state of the object.
_AMOUNT = re.compile(
    r"(price|quantity|qty|amount|dose|dosage|preis|menge|betrag)\b|^(line |sub ?|grand )?total$"
    r"|\b(amt|costs?|spend|spent|revenue|sales|paid|payment|fees?|charges?|discount|freight|tax|fare"
    r"|profit|items|units|supply|refills|usd|eur|gbp|umsatz|prix|montant|precio|importe|cantidad"
    r"|debit|credit|tip|donation)\b"
)
_TRADE = re.compile(r"\b(invoice|order|transaction|receipt|basket|purchase|product|sku|merchant)")
_USAGE = re.compile(
    r"cust|client|user|account|member|donor|guest|rider|visitor|kunde|konto|duration"
)
_MEASURED = re.compile(
    r"patient|subj|participant|\b(mrn|labs?|vitals?|readings?|sensors?|serum|plasma|blood|glucose"
    r"|crp|psa|e?gfr|alt|ast|ggt|tsh|wbc|cd4|bnp|ferritin|bilirubin|troponin|creatinine|viral)\b"
)
_FILLED = 0.6  # of all the objects at all the times, or of all the tests at each visit
_SPARSE = 0.1  # of the articles in a catalogue, an object has fewer
_FEW_VALUES = 5  # for each label: a drug's doses, or a product's prices
_MANY_LABELS = 15
_FEW_RESULTS = 3  # columns of numbers
_LEAP, _WIDE_LEAP = 0.25, 0.4  # the usual step from one value to the next, in logarithms
_LEAST_COINS = 500  # a result is seldom given to more digits, and 1.25 needs its two decimals
_HAPHAZARD = 0.5  # the waits' deviation over their mean. It is 1 for arrivals at random
_CALENDAR = 1e7  # a larger time is one such as 20240131, or a Unix time


def why_readings(side: Side) -> str | None:
    """Why an input is a series, if it is."""
    if side.key is None or _why_not_readings(side):
        return None
    layout = find_layout(side, side.settings)
    if layout and layout.labels and layout.values:
        tests, results = listed(layout.labels), listed(layout.values)
        untimed = "with no time" if header_grid(layout.values) is None else "which are the times"
        when = f"over {layout.time!r}" if layout.time else untimed
        return f"readings of each {tests} in {results}, {when}"
    return f"numbers measured over {layout.time!r}" if layout else "timed rows for each id"


def _why_not_readings(side: Side) -> str | None:
    """Why an input with ids is not a series, if it is not."""
    if _OWN_SETTINGS & side.settings.keys():
        return None
    if not has_repeats(side.owners, len(side.ids)):
        return None if "time" in side.settings or _is_one_visit(side) else "no id repeats"
    if (layout := find_layout(side, side.settings)) is None:
        return "it has no column of times"
    if not layout.values or all(np.isnan(layout.excerpt.numbers(v)).all() for v in layout.values):
        return "no column holds measurements"
    if not (layout.time or _is_one_round(layout)):
        return "it has no column of times"
    if len(layout.excerpt) >= ENOUGH_ROWS and (why := _why_no_course(layout)):
        return why
    return (
        _why_amounts(layout)
        or _why_things(layout)
        or (None if layout.labels else _why_occasions(layout, side.key or ""))
    )


def _why_no_course(layout: SeriesLayout) -> str | None:
    """Why nothing is followed over time, though there seem to be numbers and times."""
    excerpt = layout.excerpt
    if not (layout.units or _has_result(layout) or any(map(excerpt.varies, layout.values))):
        return "no number changes within an id"
    if layout.labels:
        return None
    if _is_sorted_by_codes(layout):
        return f"{layout.time!r} holds codes, by which the rows are sorted"
    if len(layout.values) == 1 and _marks_ends(layout):
        return f"{layout.values[0]!r} only marks the end of each id's follow-up"
    is_timed = excerpt.varies(layout.time)
    if is_timed and holds_dates(excerpt.columns[layout.time]):
        return None
    numeric = [h for h, column in excerpt.columns.items() if holds_numbers(column)][:MOST_SEARCHED]
    span = find_intervals(excerpt.owners, {header: excerpt.numbers(header) for header in numeric})
    if not span or (is_timed and layout.time not in span):
        return None
    graded = (h for h in layout.values if n_distinct(excerpt.codes(h)) > _MANY_LABELS)
    others = [header for header in graded if header not in span]
    spells = SeriesLayout(excerpt, span[0], excerpt.numbers(span[0]), values=others)
    return None if _persists(spells) else f"each row lasts until its {span[1]!r}"


def _marks_ends(layout: SeriesLayout) -> bool:
    """Whether the value is 1 on every row but an object's last, where it is 0."""
    values = layout.excerpt.numbers(layout.values[0])
    is_followed = np.zeros(len(values))
    is_followed[layout.steps(values)[0]] = 1
    return bool(np.mean(values == is_followed) > 0.95)


def _is_sorted_by_codes(layout: SeriesLayout) -> bool:
    """Whether what was taken for the time, only because it rises, names articles."""
    time = layout.time
    if layout.says(time, TIMELY) or find_time({time: layout.excerpt.columns[time]}):
        return False
    times = layout.times[~np.isnan(layout.times)]
    if not (are_whole(times) and _is_sparse(layout, layout.times)):
        return False
    return are_dealt_out(times) or not _persists(layout)


def _is_sparse(layout: SeriesLayout, entries: Array) -> bool:
    """Whether each object has few of the entries, and each of those once, as with films rated."""
    n_had, owners = n_distinct(layout.excerpt.owners, entries), layout.excerpt.owners
    return NEARLY_ALL * len(owners) <= n_had < _SPARSE * n_distinct(owners) * n_distinct(entries)


def _is_one_visit(side: Side) -> bool:
    rest = [column for name, column in side.columns.items() if name_key(name) not in _LONG_HEADERS]
    is_timed = any(name_key(name) in _LONG_HEADERS[:2] for name in side.columns)
    return is_timed and bool(rest) and all(map(holds_numbers, rest))


def _is_one_round(layout: SeriesLayout) -> bool:
    """Whether rows with no time are results of tests. A product that is absent was not bought."""
    if layout.units or (_names_tests(layout) and _has_result(layout)):
        return True
    n_cells = n_distinct(layout.visits, layout.variables())
    is_full = n_cells >= NEARLY_ALL * n_distinct(layout.visits) * n_distinct(layout.variables())
    return n_cells >= NEARLY_ALL * len(layout.excerpt) and (is_full or _names_tests(layout))


def _is_panel(layout: SeriesLayout) -> bool:
    """Whether most objects have one row for each variable at most of the times."""
    n_visits, n_rows = n_distinct(layout.visits), len(layout.excerpt)
    is_single = n_distinct(layout.visits, layout.variables()) >= 0.95 * n_rows
    n_cells = n_distinct(layout.excerpt.owners) * n_distinct(layout.times)
    return is_single and n_visits >= _FILLED * n_cells and _is_battery(layout)


def _is_battery(layout: SeriesLayout, *more: str) -> bool:
    """Whether most variables are read at each visit."""
    n_cells = n_distinct(layout.visits) * n_distinct(layout.variables(*more))
    return n_distinct(layout.visits, layout.variables(*more)) >= _FILLED * n_cells


def _why_amounts(layout: SeriesLayout) -> str | None:
    """Money and doses at odd times are purchases and prescriptions; each month, readings."""
    excerpt = layout.excerpt
    amounts = [header for header in layout.values if layout.says(header, _AMOUNT)]
    goods = [h for h in excerpt.columns if layout.says(h, _TRADE) and excerpt.varies(h)]
    if not (goods or 2 * len(amounts) >= len(layout.values)) or _is_panel(layout):
        return None
    if layout.labels and len(layout.values) == 1 and dependence(layout, layout.labels[0]) >= 0.5:
        is_test = not amounts and not set(goods) & {*layout.labels, *layout.values}
        if is_test or (_is_battery(layout) and not goods and not _is_listed(layout)):
            return None
    return f"{listed(amounts or goods, 3)} can be bought, paid or given, and the times are uneven"


def _has_result(layout: SeriesLayout) -> bool:
    return any(layout.is_called(header, VALUE_WORDS) for header in layout.values)


def _names_worth(layout: SeriesLayout) -> bool:
    """Whether "value" only ends longer headers, where it may be a worth: ``dollar_value``."""
    headers = (layout.excerpt.columns[header].header_words for header in layout.values)
    return not any(
        VALUE_WORDS.intersection(words[:-1] if words[1:][-1:] == ["value"] else words)
        for words in headers
    )


def _names_tests(layout: SeriesLayout) -> bool:
    words = VARIABLE_WORDS - (set() if _has_result(layout) else {"item"})
    return layout.is_called(layout.labels[0], words)


def _why_occasions(layout: SeriesLayout, key: str) -> str | None:
    """Why rows that name no test are payments, rides or sessions, whatever their headers."""
    excerpt = layout.excerpt
    if len(excerpt) < ENOUGH_ROWS or layout.units or _is_panel(layout):
        return None
    if _has_result(layout) and not (_USAGE.search(key.lower()) or _names_worth(layout)):
        return None
    if not _has_result(layout) and (span := find_span(excerpt.columns)):
        return f"each row lasts until its {span[1]!r}"
    names = [key, excerpt.columns[layout.time].sheet.name, *layout.values]
    context = " ".join(word for name in names for word in words_of(name))
    if _MEASURED.search(context) or not _is_haphazard(layout):
        return None
    sums, may_be_usage = [], _USAGE.search(context) or not _persists(layout)
    for header in layout.values:
        leap = _usual_leap(layout, sizes := np.abs(excerpt.numbers(header)))
        if (leap > _LEAP and _is_money(sizes[sizes > 0])) or (leap > _WIDE_LEAP and may_be_usage):
            sums.append(header)
    return f"{listed(sums)} follow no course" if 2 * len(sums) >= len(layout.values) else None


def _is_haphazard(layout: SeriesLayout) -> bool:
    """Whether the times are dates that keep to no schedule, or have any number of rows each."""
    if (n_rows := np.bincount(layout.visits)).std() > _HAPHAZARD * n_rows.mean():
        return True
    column = layout.excerpt.columns[layout.time]
    are_dates = is_dated(column) or may_be_day_numbers(column) or (layout.times > _CALENDAR).any()
    before, after = layout.steps(layout.times)
    waits = layout.times[after] - layout.times[before]
    if not (are_dates and waits.any()):
        return False
    is_usual = np.isclose(waits, np.median(waits), rtol=0.1)
    return bool(waits.std() > _HAPHAZARD * waits.mean() and is_usual.mean() < 0.5)


def _usual_leap(layout: SeriesLayout, sizes: Floats) -> float:
    sizes = np.where(sizes > 0, sizes, np.nan)
    before, after = layout.steps(sizes)
    return float(np.median(np.abs(np.log(sizes[after] / sizes[before])))) if len(before) else 0


def _is_money(sizes: Floats) -> bool:
    """Whether numbers are exact to the coin, or else round sums."""
    cents = (sizes * 100).round()
    coin = 1 if (cents % 10).any() else 100
    is_exact = np.allclose(sizes * 100, cents, 0) and not (cents % coin).any()
    return bool(is_exact and (np.median(cents / coin) > _LEAST_COINS or not (sizes % 5).any()))


def _is_listed(layout: SeriesLayout) -> bool:
    """Whether each label comes with a few set values."""
    variables = layout.variables()
    most = max(n_distinct(variables, layout.excerpt.numbers(value)) for value in layout.values)
    return most <= min(_FEW_VALUES * n_distinct(variables), len(variables) / 3)


def _why_things(layout: SeriesLayout) -> str | None:
    """Labels that change from row to row name things, unless numbers are measured of them."""
    if len(layout.excerpt) < ENOUGH_ROWS or _is_panel(layout):
        return None
    if layout.labels:
        label, least = layout.labels[0], 0.3 if _has_result(layout) else 0.5
        is_sized = dependence(layout, label) >= least and not _is_listed(layout)
        has_few = len(layout.values) <= _FEW_RESULTS  # of many numbers, some follow any label
        is_test = _names_tests(layout) or _is_battery(layout)
        if has_few and not is_test and not _is_sparse(layout, layout.variables()):
            is_test = is_sized or _persists(layout)
        return None if is_test else f"{label!r} names things, and not tests that have results"
    if len(layout.values) == 1 and _are_codes(layout):
        return f"{layout.values[0]!r} holds codes, which follow no course"
    if (
        not layout.others
        or len(layout.values) > _FEW_RESULTS
        or (layout.doubts and _is_battery(layout, *layout.doubts))
    ):
        return None
    label = max(layout.others, key=lambda header: n_distinct(layout.excerpt.codes(header)))
    codes = layout.excerpt.codes(label)
    is_varied = _MANY_LABELS <= n_distinct(codes) <= len(codes) / 3 and len(layout.values) == 1
    if _persists(layout) and not (is_varied and np.mean(codes > 0) > _FILLED):
        return None
    return f"{label!r} changes from row to row, and no number follows a course"


def _are_codes(layout: SeriesLayout) -> bool:
    """Whether the values are whole numbers that recur, far apart and with none between them."""
    values = layout.excerpt.numbers(layout.values[0])
    levels = np.unique(values[values == values])
    is_few = 2 < len(levels) <= len(values) / 5 and are_whole(levels)
    return (
        is_few
        and np.ptp(levels) > 20 * len(levels) * np.gcd.reduce(levels.astype(int))
        and not _persists(layout)
    )


def _persists(layout: SeriesLayout) -> bool:
    """Whether some number moves, yet stays near its last value, as a state of an object does."""
    variables = layout.variables()
    for values in map(layout.excerpt.numbers, layout.values):
        before, after = layout.steps(values)
        if len(before) < ENOUGH_ROWS / 2 or np.mean(values[before] != values[after]) < 0.3:
            continue
        ranks = centred_ranks(values, variables)
        if correlation(ranks[before], ranks[after]) > max(0.3, 3 / len(before) ** 0.5):
            return True
    return False
