"""Dates and times in their usual spellings, as days since 1970-01-01."""

import re

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.core.values import Numbers
from allsorts.parsing.columns import Column, is_gap
from allsorts.parsing.numbers import plain_numbers, report_strays

_MONTHS = {
    name: f"{number:02}"
    for number, names in enumerate(
        [
            "jan january januar janvier janv enero ene",
            "feb february februar février févr febrero",
            "mar march märz mär mrz mars marzo",
            "apr april avril avr abril abr",
            "may mai mayo",
            "jun june juni juin junio",
            "jul july juli juillet juil julio",
            "aug august août agosto ago",
            "sep sept september septembre septiembre",
            "oct october oktober okt octobre octubre",
            "nov november novembre noviembre",
            "dec december dezember dez décembre déc diciembre dic",
        ],
        start=1,
    )
    for name in names.split()
}
_MONTH = "(?:" + "|".join(_MONTHS) + ")"
_TO_31, _TO_12 = "0?[1-9]|[12][0-9]|3[01]", "0?[1-9]|1[0-2]"
_DAY, _YEAR = f"(?P<d>{_TO_31})(?:st|nd|rd|th)?", r"(?P<y>[12]\d{3}|\d\d)"
_BREAK = "(?:[-/., ]+| de )"
_WEEKDAY = r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt|(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?)?$"
)
_EITHER = rf"(?P<d>{_TO_31})[-/](?P<m>{_TO_31})[-/]{_YEAR}"
_SPELLINGS = [
    rf"(?P<y>[12]\d{{3}})[-/.年] ?(?P<m>{_TO_12})[-/.月] ?(?P<d>{_TO_31})日?",
    _EITHER,
    rf"(?P<d>{_TO_31})\. ?(?P<m>{_TO_12})\. ?(?P<y>[12]\d{{3}})",
    r"(?P<d>[0-3]\d)\.(?P<m>0[1-9]|1[0-2])\.(?P<y>\d\d)",  # in full, or 1.2.10 would be one
    rf"{_DAY}{_BREAK}?(?P<m>{_MONTH}){_BREAK}?{_YEAR}",
    rf"(?P<m>{_MONTH}){_BREAK}{_DAY}{_BREAK}{_YEAR}",
    rf"(?P<m>{_MONTH}){_BREAK}(?P<y>\d{{4}})(?P<d>)",
    r"(?P<y>(?:19|20)\d\d)[-/](?P<m>0[1-9]|1[0-2])(?P<d>)",
    r"(?P<m>0?[1-9]|1[0-2])/(?P<y>(?:19|20)\d\d)(?P<d>)",
]
_COMPACT = r"(?P<y>\d{4})(?P<m>\d\d)?(?P<d>\d\d)?"  # a date only where one is expected
DATE = re.compile(re.sub(r"\?P<\w+>", "?:", f"{_WEEKDAY}(?:{'|'.join(_SPELLINGS)}){_CLOCK}"))
_SERIAL_OF_1970 = 25_569  # spreadsheets count days from the end of 1899


def parse_dates(column: Column) -> Numbers:
    """Read a column as dates. Any other entry becomes a gap, and is counted in a note."""
    if column.cells.dtype in (pl.Date, pl.Datetime):
        return Numbers(_days(column.cells))
    numbers = plain_numbers(column)
    if numbers is not None and not ((numbers < 10_000) | (numbers >= 100_000)).any():
        return Numbers(numbers - _SERIAL_OF_1970)
    if numbers is None and (moments := _standard(column.strings)) is not None:
        return Numbers(_days(moments))
    entries, codes = column.distinct
    tidy = entries.str.normalize("NFKC").str.to_lowercase()
    days = np.full(len(entries), np.nan)
    unread = ~is_gap(entries).to_numpy()
    for spelling in [*_SPELLINGS, _COMPACT]:
        if not unread.any():
            break
        pattern = _WEEKDAY + spelling + _CLOCK
        found = tidy.str.contains(pattern).to_numpy() & unread
        if not found.any():
            continue
        parts = tidy.str.extract_groups(pattern).struct.unnest()
        if spelling == _EITHER and _is_month_first(column, parts):
            parts = parts.rename({"d": "m", "m": "d"})
        days[found] = _assemble(parts.filter(found))
        unread &= ~found
    strays = np.isnan(days) & ~is_gap(entries).to_numpy()
    report_strays(column, strays[codes], days, "dates")
    return Numbers(days[codes])


def _standard(cells: pl.Series) -> pl.Series | None:
    """The moments in a column that holds nothing but one of the spellings that programs write."""
    first = cells.drop_nulls().first()
    if found := re.fullmatch(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d:\d\d)?", str(first)):
        form = f"%Y-%m-%d{found[1]}%H:%M:%S" if found[1] else "%Y-%m-%d"
        moments = cells.str.to_datetime(form, strict=False)
        if moments.null_count() == cells.null_count() and cells.str.contains(r"^[12]\d{3}").all():
            return moments
    return None


def _days(moments: pl.Series) -> Floats:
    return (moments.dt.epoch("us") / 86_400e6).to_numpy()


def _assemble(parts: pl.DataFrame) -> Floats:
    """Days from the pieces of dates; NaN where they name no day of the calendar."""

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64, strict=False).fill_null(0)

    year = pl.col("y")
    century = pl.when(year < "50").then(pl.lit("20")).otherwise(pl.lit("19"))
    year = pl.when(year.str.len_bytes() == 4).then(year).otherwise(century + year)
    month, day = pl.col("m").replace(_MONTHS).fill_null("1"), pl.col("d").replace("", None)
    date = pl.format("{}-{}-{}", year, month, day.fill_null("1"))
    half, hour = pl.col("half"), number("hour")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    zone = number("zone") * 60 + number("zone").sign() * number("zone_minute")
    seconds = (hour * 60 + number("minute") - zone) * 60 + number("second")
    moment = date.str.to_date("%Y-%m-%d", strict=False).dt.epoch("us") + (seconds * 1e6).round()
    return (parts.select(moment).to_series() / 86_400e6).to_numpy()


def _orders(parts: pl.DataFrame) -> set[str]:
    """The orders of day and month that some of these dates prove."""
    days, months = (parts[name].cast(pl.Int32, strict=False) for name in "dm")
    proofs = {
        "day-first": (days > 12) & (months <= 12),
        "month-first": (months > 12) & (days <= 12),
    }
    return {order for order, proof in proofs.items() if proof.any()}


def _is_month_first(column: Column, parts: pl.DataFrame) -> bool:
    """How to read 01/02/2024: as told, as the column or its sheet writes others, or by habit."""
    if column.spec.date_order:
        return column.spec.date_order == "month-first"
    orders = _orders(parts)
    unsure = (parts["d"].str.zfill(2) != parts["m"].str.zfill(2)).fill_null(False).to_numpy()
    if not orders and unsure.any():
        others = pl.concat(column.neighbours() or [column.strings]).str.strip_chars()
        orders = _orders(others.str.extract_groups(_WEEKDAY + _EITHER + _CLOCK).struct.unnest())
    if len(orders) == 1:
        column.habits["date_order"] = orders.pop()
    if not unsure.any() or (not orders and "date_order" in column.habits):
        return column.habits.get("date_order") == "month-first"
    doubt = "some dates put the day first and some the month." if orders else "day or month first?"
    raise InputError(
        f"{column.title} is ambiguous ({column.example(unsure[column.distinct[1]])}): {doubt} "
        "Give --date-order day-first or --date-order month-first (in Python, date_order=)."
    )
