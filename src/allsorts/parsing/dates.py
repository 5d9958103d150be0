"""Dates and times in their usual spellings, as days since 1970-01-01."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.core.sql import Steps
from allsorts.core.values import Numbers
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import GAPS, Column, as_strings, is_gap, is_overruled
from allsorts.parsing.sql import days_in

Order: TypeAlias = Literal["day-first", "month-first"]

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
# These are dates only where one is expected.
_COMPACT, _SERIAL = r"(?P<y>\d{4})(?P<m>\d\d)?(?P<d>\d\d)?", r"^[1-9]\d{4}(\.\d+)?$"
DATE = re.compile(re.sub(r"\?P<\w+>", "?:", f"{_WEEKDAY}(?:{'|'.join(_SPELLINGS)}){_CLOCK}"))
_USUAL_YEARS = pl.datetime(1000, 1, 1), pl.datetime(3000, 1, 1)
_SERIAL_OF_1970 = 25_569  # spreadsheets count days from the end of 1899
_WAY_OUT = "Give --date-order day-first or --date-order month-first (in Python, date_order=)."


class DateParser(ColumnParser, tag="dates"):
    """Reads dates. Any other entry becomes a gap, and is counted in a note."""

    accepts: ClassVar = {"date_order": Order}

    order: Order | None = None  # of 01/02/2024. None if no fitted cell showed it
    first_year: int = 1950  # that two digits can stand for
    gaps: tuple[str, ...] = GAPS

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn the order: as told, as the column or else its sheet writes others, or by habit."""
        gaps = column.declared_gaps
        if column.spec.date_order or _plain_days(column) is not None:
            return cls(column.spec.date_order or column.settings.get("date_order"), gaps=gaps)
        parts = _day_and_month(column.distinct[0])
        proofs = _proofs(parts)
        if not proofs and _is_open(parts).any():
            proofs = _proofs(_day_and_month(pl.concat(column.neighbours() or [column.strings])))
        if len(proofs) > 1:
            raise _ambiguous(
                column, parts["d"].is_not_null(), "some dates put the day first and some the month."
            )
        return cls(next(iter(proofs), column.settings.get("date_order")), gaps=gaps)

    def settings(self) -> dict[str, Any]:
        """The order, if it is known."""
        return {"date_order": self.order} if self.order else {}

    def parse(self, column: Column) -> Numbers:
        """The days. An option ``date_order`` of the column's spec overrides the fitted order."""
        if (days := _plain_days(column)) is not None:
            if len(self.gaps) > len(GAPS):  # such as 1900-01-01
                days = np.where(self.find_gaps(column), np.nan, days)
                column.note_gaps(np.isnan(days))
            return Numbers(days)
        entries, codes = column.distinct
        tidy, order = _tidy(entries), column.spec.date_order or self.order
        is_serial = tidy.str.contains(_SERIAL).to_numpy()
        serials = tidy.cast(pl.Float64, strict=False).to_numpy() - _SERIAL_OF_1970
        is_given = ~is_gap(entries, self.gaps).to_numpy()
        days = np.where(is_serial & is_given, serials, np.nan)
        column.note_gaps(~is_given[codes])
        unread = is_given & ~is_serial
        for spelling in [*_SPELLINGS, _COMPACT]:
            if not unread.any():
                break
            pattern = _WEEKDAY + spelling + _CLOCK
            found = tidy.str.contains(pattern).to_numpy() & unread
            if not found.any():
                continue
            parts = tidy.str.extract_groups(pattern).struct.unnest()
            if spelling == _EITHER:
                parts = _in_order(parts, order, column)
            days[found] = _assemble(parts.filter(found), self.first_year)
            unread &= ~found
        wanted = f"{order} dates" if order else "dates"
        column.note_strays((np.isnan(days) & is_given)[codes], wanted, days)
        return Numbers(days[codes])

    def number_sql(self, steps: Steps, cells: Sequence[str]) -> str:
        """Dates that the database holds as such, or as text in digits."""
        codes = ["", *(gap for gap in self.gaps if gap not in GAPS)]
        return days_in(steps, cells[0], self.order == "month-first", self.first_year, codes)

    def cells(self, values: Floats, like: pl.Series) -> pl.Series:
        """Days as cells that belong in a column."""
        seconds = pl.Series((values * 86_400).round().astype(np.int64))
        moments = (seconds * 1000).cast(pl.Datetime("ms"))
        if isinstance(like.dtype, pl.Datetime):
            return moments.dt.replace_time_zone(like.dtype.time_zone, ambiguous="earliest")
        if like.dtype == pl.Date:
            return moments.dt.date()
        return moments.dt.strftime("%F %T" if (values % 1).any() else "%F")


def _plain_days(column: Column) -> Floats | None:
    """Those of a column that is typed as dates, or written as programs write them."""
    return column.remembered("days", lambda: column.by_entry(_as_days))


def _as_days(cells: pl.Series) -> Floats | None:
    moments = cells if cells.dtype in (pl.Date, pl.Datetime) else _standard(as_strings(cells))
    return None if moments is None else (moments.dt.epoch("us") / 86_400e6).to_numpy()


def _standard(cells: pl.Series) -> pl.Series | None:
    first = cells.drop_nulls().first()
    if found := re.fullmatch(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d:\d\d)?", str(first)):
        form = f"%Y-%m-%d{found[1]}%H:%M:%S" if found[1] else "%Y-%m-%d"
        moments = cells.str.to_datetime(form, strict=False)
        # Polars also takes a year with a sign, or with more or fewer digits.
        is_usual = cells.is_between(pl.lit("1"), pl.lit("3")) & moments.is_between(*_USUAL_YEARS)
        if moments.null_count() == cells.null_count() and is_usual.all():
            return moments
    return None


def _assemble(parts: pl.DataFrame, first_year: int) -> Floats:
    """Days from the pieces of dates; NaN where they name no day of the calendar."""

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64, strict=False).fill_null(0)

    year = pl.col("y")
    short = first_year + (year.cast(pl.Int32) - first_year) % 100
    year = pl.when(year.str.len_bytes() == 4).then(year).otherwise(short.cast(pl.String))
    month, day = pl.col("m").replace(_MONTHS).fill_null("1"), pl.col("d").replace("", None)
    date = pl.format("{}-{}-{}", year, month, day.fill_null("1"))
    half, hour = pl.col("half"), number("hour")
    hour = (
        pl.when(half.is_null())
        .then(hour)
        .otherwise(hour % 12 + pl.when(half == "pm").then(12).otherwise(0))
    )
    zone = number("zone") * 60 + number("zone").sign() * number("zone_minute")
    seconds = (hour * 60 + number("minute") - zone) * 60 + number("second")
    moment = date.str.to_date("%Y-%m-%d", strict=False).dt.epoch("us") + (seconds * 1e6).round()
    return (parts.select(moment).to_series() / 86_400e6).to_numpy()


def _tidy(entries: pl.Series) -> pl.Series:
    return entries.str.strip_chars().str.normalize("NFKC").str.to_lowercase()


def _day_and_month(entries: pl.Series) -> pl.DataFrame:
    """The pieces of the entries such as 01/02/2024, read with the day first."""
    return _tidy(entries).str.extract_groups(_WEEKDAY + _EITHER + _CLOCK).struct.unnest()


def _proofs(parts: pl.DataFrame) -> Counter[Order]:
    """How many of these dates prove each order."""
    first, second = (parts[name].cast(pl.Int32) > 12 for name in "dm")
    counts = int((first & ~second).sum()), int((second & ~first).sum())
    return +Counter[Order]({"day-first": counts[0], "month-first": counts[1]})


def _is_open(parts: pl.DataFrame) -> pl.Series:
    """Which dates are one day in one order, and another in the other."""
    first, second = (parts[name].cast(pl.Int32) for name in "dm")
    return ((first != second) & (first <= 12) & (second <= 12)).fill_null(False)


def _in_order(parts: pl.DataFrame, order: Order | None, column: Column) -> pl.DataFrame:
    """The pieces with day and month in their places. With no order, each date must show its own."""
    proofs = _proofs(parts)
    if order is None:
        if (is_open := _is_open(parts)).any():
            why = "no fitted date showed which comes first." if proofs else "day or month first?"
            raise _ambiguous(column, is_open, why)
        is_swapped = pl.col("m").cast(pl.Int32) > 12
    else:
        if not column.spec.date_order and is_overruled(
            proofs[order], proofs.total() - proofs[order]
        ):
            raise InputError(f"{column.title} was {order} in the fit, but is not now. {_WAY_OUT}")
        is_swapped = pl.lit(order == "month-first")
    return parts.with_columns(
        d=pl.when(is_swapped).then("m").otherwise("d"),
        m=pl.when(is_swapped).then("d").otherwise("m"),
    )


def _ambiguous(column: Column, entries: pl.Series, why: str) -> InputError:
    return InputError(f"{column.ambiguity(entries)}: {why} {_WAY_OUT}")
