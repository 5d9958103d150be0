"""What each column of a log is for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints
from allsorts.core.codes import as_codes, count_levels, within
from allsorts.kinds.events.amounts import find_amount, find_order, is_called_amount
from allsorts.kinds.events.clock import are_dates, are_near, find_clock, find_day_numbers, times_in
from allsorts.kinds.events.codes import choose_codes, why_no_mix
from allsorts.kinds.events.lines import NEARLY_ALWAYS, LogSample, agreement
from allsorts.kinds.text import Text
from allsorts.parsing.clocks import STARTS_WITH_CLOCK
from allsorts.parsing.columns import Column
from allsorts.parsing.dates import DATE
from allsorts.parsing.detection import (
    holds_dates,
    holds_numbers,
    is_counter,
    mean_words,
    whole_numbers,
)
from allsorts.parsing.long import find_span
from allsorts.parsing.long_numbers import find_intervals

_NOTE_WORDS = {"note", "notes", "text", "comment", "comments", "review", "message"}
_SERIAL = "it numbers the lines"
_FEW_CODES = 10


@dataclass
class Roles:
    """The headers of a log, by what is made of them."""

    time: str | None = None
    span: tuple[str, str] | None = None  # when each event starts and ends
    order: str | None = None
    orders: Ints | None = None  # of the sample's lines
    amount: list[str] = field(default_factory=list)  # its factors
    means: list[str] = field(default_factory=list)
    mixes: dict[str, str] = field(default_factory=dict)  # the codes, by their names
    notes: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)  # of the object, and not of its events
    witness: str | None = None  # a row that is empty there is no event
    left_out: dict[str, str] = field(default_factory=dict)


def find_roles(
    lines: LogSample, told: Mapping[str, str], kinds: Mapping[str, str], apart: Collection[str]
) -> Roles:
    """Give each column a role. The settings have ``told`` some, and options speak of others."""
    roles = Roles(amount=[told[role] for role in ("amount", "quantity", "price") if role in told])
    free = _set_apart(roles, lines, [h for h in lines.columns if h not in told.values()], apart)
    unclaimed = [header for header in free if kinds.get(header) in (None, "number", "date")]

    dates = _find_times(roles, lines, unclaimed, told.get("time"), kinds)
    unclaimed = [h for h in unclaimed if h not in (roles.time, *(roles.span or ()), *dates)]
    clocks = [
        times_in(lines, header) for header in (roles.time, *(roles.span or ()), *dates) if header
    ]
    days = as_codes(np.floor(clocks[0])) if roles.time else None
    roles.order = told.get("order_id") or find_order(lines, unclaimed, days)
    _group_lines(roles, lines, clocks)

    unclaimed = [header for header in unclaimed if header != roles.order]
    sure = {header for header in unclaimed if header in kinds or is_called_amount(lines, header)}
    counters = {
        h: why for h in unclaimed if h not in sure and (why := _why_counter(lines, h, clocks))
    }
    numeric = (h for h in unclaimed if h not in counters and holds_numbers(lines.columns[h]))
    numbers = [
        h for h in numeric if h in sure or (lines.is_quantity(h) and not lines.is_had_once(h))
    ]
    articles = [header for header in unclaimed if header not in (*numbers, *counters)]
    wholes = (h for h in numbers if h not in sure and whole_numbers(lines.columns[h]) is not None)
    spelled = {h: why for h in wholes if (why := _why_calendar(lines, h, roles.time, days, {}))}
    numbers = [header for header in numbers if header not in spelled]
    roles.amount = roles.amount or find_amount(lines, numbers, articles)

    reasons = counters | spelled | dict.fromkeys(dates, "it is another time of each event")
    labels = []
    taken = roles.time, roles.order, *roles.amount, *(roles.span or ())
    for header in (header for header in free if header not in taken):
        kind = kinds.get(header)
        if kind != "events" and lines.is_constant(header):
            roles.attributes.append(header)
        elif header in reasons:
            roles.left_out[header] = reasons[header]
        elif kind == "text" or (kind is None and _holds_notes(lines, header)):
            roles.notes.append(header)
        elif kind == "number" or header in numbers:
            roles.means.append(header)
        elif kind is None and (
            why := why_no_mix(lines, header)
            or _why_calendar(lines, header, roles.time, days, counters)
        ):
            roles.left_out[header] = why
        else:
            labels.append(header)
    _sort_codes(roles, lines, labels, kinds)
    roles.witness = _find_witness(roles, lines)
    return roles


def _set_apart(
    roles: Roles, lines: LogSample, headers: list[str], apart: Collection[str]
) -> list[str]:
    """Deal with the columns that can say nothing of the events, and give the others."""
    for header in headers:
        if header in apart and agreement(lines.owners, lines.codes(header)) < NEARLY_ALWAYS:
            roles.left_out[header] = "it changes between an id's rows"
        elif header in apart:
            roles.attributes.append(header)
        elif lines.columns[header].is_nested:
            roles.left_out[header] = "its cells are lists"
        elif not lines.columns[header].sample:
            roles.left_out[header] = "it is empty"
    return [header for header in headers if header not in (*roles.left_out, *apart)]


def _find_times(
    roles: Roles, lines: LogSample, headers: list[str], time: str | None, kinds: Mapping[str, str]
) -> list[str]:
    """Settle the time and the span, and give the other columns of times."""
    vague = [h for h in headers if kinds.get(h) != "number" and not is_called_amount(lines, h)]
    day_numbers = find_day_numbers(lines, vague)
    roles.time = time or find_clock(lines, headers, day_numbers)
    near = [h for h in day_numbers if roles.time and are_near(lines, h, roles.time)]
    dates = [h for h in headers if h in near or _is_timelike(lines.columns[h])]
    roles.span = _find_span(lines, [h for h in lines.columns if h in (roles.time, *dates)])
    if not (roles.span or (roles.time and holds_dates(lines.columns[roles.time]))):
        numeric = (h for h in (roles.time, *vague) if h and holds_numbers(lines.columns[h]))
        span = find_intervals(lines.owners, {header: lines.numbers(header) for header in numeric})
        if span and roles.time in (None, *span):
            roles.time, roles.span = roles.time or span[0], span
    return [header for header in dates if header not in (roles.time, *(roles.span or ()))]


def _find_span(lines: LogSample, dates: list[str]) -> tuple[str, str] | None:
    """The start and the end of events, if most have both, and in that order."""
    if not (span := find_span({h: lines.columns[h] for h in dates if not lines.is_constant(h)})):
        return None
    lengths = times_in(lines, span[1]) - times_in(lines, span[0])
    return span if np.mean(lengths >= 0) > 0.5 else None


def _find_witness(roles: Roles, lines: LogSample) -> str | None:
    """A column that every event fills. A joined export gives objects with none an empty row."""
    headers = [roles.time, *roles.mixes.values(), *roles.notes, *roles.means, *roles.amount]
    filled = {header: lines.codes(header) >= 0 for header in headers if header}
    is_event = np.any(list(filled.values()), axis=0)
    return next((header for header, own in filled.items() if (own == is_event).all()), None)


def _group_lines(roles: Roles, lines: LogSample, clocks: list[Floats]) -> None:
    """By their orders or, if there are none and many lines share a time, by that."""
    if roles.order:
        roles.orders = within(lines.owners, lines.codes(roles.order))
    elif roles.time:
        moments = within(lines.owners, as_codes(clocks[0]))
        if count_levels(moments) < 0.8 * np.count_nonzero(moments >= 0):
            roles.order, roles.orders = roles.time, moments


def _sort_codes(
    roles: Roles, lines: LogSample, labels: list[str], kinds: Mapping[str, str]
) -> None:
    """Choose the mixes, and drop the numbers that only repeat them or the amount."""
    roles.mixes, left_out = choose_codes(lines, labels, kinds)
    roles.left_out |= left_out
    for header in [header for header in roles.means if header not in kinds]:
        codes = lines.codes(header)
        sources = (s for s in roles.mixes.values() if lines.follows(lines.codes(s), codes, 0.99))
        if source := next(sources, None):
            roles.left_out[header] = f"it follows from {source!r}"
        elif roles.amount and lines.is_product(header, roles.amount):
            roles.left_out[header] = "it repeats the amount"
    roles.means = [header for header in roles.means if header not in roles.left_out]


def _is_timelike(column: Column) -> bool:
    """Whether a column holds times, if only in part, as where some dates are just a year."""
    return are_dates(column) or max(column.share(DATE), column.share(STARTS_WITH_CLOCK)) > 0.2


def _why_counter(lines: LogSample, header: str, clocks: list[Floats]) -> str | None:
    """Why a column only says where a line stands among the others, if it does."""
    column = lines.columns[header]
    if is_counter(header):
        return _SERIAL
    if column.sample.keys() <= {"0", "1"}:  # a flag such as "died" rises too
        return None
    if holds_numbers(column):
        values = lines.numbers(header)
    elif lines.is_called_code(header):  # such as E01
        digits = column.strings.str.extract(r"^\D*(\d+)$").cast(pl.Float64, strict=False)
        return _SERIAL if _counts_up(lines, digits.to_numpy(), may_repeat=True) else None
    else:
        return None
    ways = {False, lines.is_called_code(header)} if whole_numbers(column) is not None else ()
    if any(_counts_up(lines, values, may_repeat) for may_repeat in ways):
        return _SERIAL
    if any(lines.rises_with(times, values) for times in clocks):
        return "it goes up with the time"
    rows = np.arange(len(values), dtype=float)
    is_distinct = count_levels(lines.codes(header)) > NEARLY_ALWAYS * len(rows)
    return _SERIAL if is_distinct and lines.rises_with(rows, values) else None


def _counts_up(lines: LogSample, values: Floats, may_repeat: bool) -> bool:
    """Whether most objects' entries are 1, 2, 3 and so on."""
    frame = pl.DataFrame({"owner": lines.owners, "value": values}, nan_to_null=True).drop_nulls()
    value = pl.col("value")
    runs = frame.group_by("owner").agg(
        n=value.n_unique(), low=value.min(), high=value.max(), size=pl.len()
    )
    runs = runs.filter(pl.col("n" if may_repeat else "size") > 1)
    if may_repeat:  # an object with most of a few codes has a run of them too
        n_levels, rows = frame["value"].n_unique(), np.arange(len(values), dtype=float)
        if n_levels <= _FEW_CODES and not lines.rises_with(rows, values):
            return False
        runs = runs.filter(2 * pl.col("n") <= n_levels + 2)
        is_run = runs["high"] <= 1.25 * runs["n"] + 1
    else:
        is_run = (runs["high"] - runs["low"] + 1 == runs["size"]) & (runs["n"] == runs["size"])
        is_run &= runs["low"] <= 1
    return runs.height >= 3 and is_run.sum() >= 0.8 * runs.height


def _holds_notes(lines: LogSample, header: str) -> bool:
    """Whether a column is prose. The description of a product recurs, and is its name."""
    column = lines.columns[header]
    if holds_numbers(column):
        return False
    is_called = _NOTE_WORDS.intersection(column.header_words) and mean_words(column) >= 2
    is_varied = 2 * count_levels(codes := lines.codes(header)) > np.count_nonzero(codes >= 0)
    return bool(is_called or (Text.detect(column) and is_varied and mean_words(column) >= 3))


def _why_calendar(
    lines: LogSample, header: str, time: str | None, days: Ints | None, counters: Mapping[str, str]
) -> str | None:
    """Why a column only spells a time, as a weekday or the name of a visit does, if it does."""
    sources = {name: lines.codes(name) for name in counters}
    sources |= {time: days} if time and days is not None else {}
    codes = lines.codes(header)
    found = (name for name, own in sources.items() if lines.follows(own, codes, 0.98))
    return next((f"it follows from {name!r}" for name in found), None)
