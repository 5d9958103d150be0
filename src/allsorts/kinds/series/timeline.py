"""Putting the objects' times on one axis."""

from datetime import UTC, datetime

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.errors import InputError
from allsorts.core.values import Long

_HORIZON = 0.95  # the quantile of follow-up beyond which almost no pair has both objects


def check_dated(values: Long, was_dated: bool) -> None:
    """Refuse dates in the place of fitted numbers, and the reverse."""
    if values.dated != was_dated and len(values.times):
        then, now = ("dates", "numbers") if was_dated else ("numbers", "dates")
        raise InputError(f"The times were {then} in the fit but are {now} now.")


def bounds_of(window: tuple[float | str, float | str], takes_dates: bool) -> tuple[float, float]:
    """A window as two numbers."""
    if not takes_dates and any(isinstance(bound, str) for bound in window):
        raise InputError(
            f"The time window {list(window)} needs a series with dates, aligned by the clock. "
            "Give it as two numbers."
        )
    start, end = (_days(bound) if isinstance(bound, str) else bound for bound in window)
    if isinstance(window[1], str) and ":" not in window[1]:  # all of the last day
        end += 1 - 1 / 86_400
    if start >= end:
        raise InputError(f"A time window must end after it starts; got {list(window)}.")
    return start, end


def _days(date: str) -> float:
    try:
        moment = datetime.fromisoformat(date)
    except ValueError:
        raise InputError(f"A time window cannot hold {date!r}. Write it as 2024-01-31.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86_400


def aligned(values: Long, align: str) -> Floats:
    """Each row's time: by the clock, since its object's start, or as a share of its span."""
    if align == "clock":
        return values.times
    counts = np.diff(values.offsets)
    elapsed = values.times - np.repeat(
        values.times[values.offsets[:-1][counts > 0]], counts[counts > 0]
    )
    if align == "start":
        return elapsed
    spans = elapsed[np.repeat(values.offsets[1:] - 1, counts)]
    return elapsed / np.where(spans > 0, spans, 1)


def usual_span(values: Long, times: Floats) -> tuple[float, float]:
    """The aligned times that all but the earliest and the longest followed keep within."""
    if not len(times):
        return 0.0, 0.0
    firsts, lasts = values.offsets[:-1][values.present], values.offsets[1:][values.present] - 1
    start = np.quantile(times[firsts], 1 - _HORIZON, method="lower")
    return float(start), float(np.quantile(times[lasts], _HORIZON, method="higher"))
