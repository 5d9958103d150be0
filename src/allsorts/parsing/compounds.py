"""Amounts written in several units at once, such as ``1:05:30``, ``2h 15m`` or ``5'8"``."""

import re
from functools import partial

import polars as pl

from allsorts.parsing.units import factor

CLOCK_UNIT = "clock"  # of 12:30, which is in hours or in minutes

_N = r"(\d+(?:\.\d+)?)"
_DAYS, _HOURS = rf"(?:{_N} ?d(?:ays?)?,? ?)?", rf"(?:{_N} ?h(?:ours?|rs?)?,? ?)?"
_MINUTES, _SECONDS = rf"(?:{_N} ?m(?:inutes?|ins?)?,? ?)?", rf"(?:{_N} ?s(?:econds?|ecs?)?)?"
_TIMES = ("day", "h", "min", "s")
# Each spelling, the units of its numbers, and the unit of their sum.
_SPELLINGS = [
    (rf"{_DAYS}(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)", _TIMES, "min"),
    (r"(\d+):([0-5]\d(?:\.\d+)?)", ("min", "s"), CLOCK_UNIT),
    (r"(\d+) ?h ?([0-5]\d)", ("h", "min"), "min"),
    (rf"p?{_DAYS}t?{_HOURS}{_MINUTES}{_SECONDS}", _TIMES, "min"),
    (rf"(\d) ?(?:'|ft\.?|feet) ?(?:{_N} ?(?:\"|''|in\.?|inches)?)?", ("ft", "in"), "in"),
    (rf"(\d+) ?st(?:one)? ?{_N} ?(?:lbs?)?", ("st", "lb"), "lb"),
    (rf"(\d+) ?lbs? ?{_N} ?oz", ("lb", "oz"), "lb"),
    (r"(\d+) ?y(?:ears?|rs?)?,? ?(\d+) ?m(?:onths?|os?)?", ("year", "month"), "year"),
]
_PATTERNS = [(re.compile(rf"(?i){p}(?= or | and |$)"), units, to) for p, units, to in _SPELLINGS]
# A lone "5 m" is metres, and is left to the reader of plain numbers.
_LIKELY = r"""(?i)^(?:pt?\d|\d[\d.]*(?::\d\d| ?[a-z]+[.,]? ?\d|[hsd]$|'(?:$| ?\d\d?(?:\D|$))))"""
_IS_LIKELY = re.compile(_LIKELY)


def in_one_unit(entry: str) -> str:
    """An entry such as ``1h 30m`` as ``90 min``. Any other stays as it is."""
    for pattern, units, wanted in _PATTERNS if _IS_LIKELY.match(entry) else ():
        if (found := pattern.match(entry)) and _is_compound(found):
            size = partial(factor, wanted=units[0] if wanted == CLOCK_UNIT else wanted)
            parts = zip(found.groups(), units, strict=True)
            total = sum(float(number) * (size(unit) or 0) for number, unit in parts if number)
            return f"{total:.9e} {wanted}{entry[found.end() :]}"  # with a power, 1.125 is no 1,125
    return entry


def _is_compound(found: re.Match[str]) -> bool:
    """Not a code such as 3D or P12, nor a decade such as 1990s."""
    n_parts = sum(map(bool, found.groups()))
    is_marked = re.fullmatch(r"PT\d.*|\d+'|[\d.]+h|\d{1,3}(\.\d+)?s", found[0])
    return n_parts > 1 or bool(n_parts and is_marked)


def each_in_one_unit(entries: pl.Series) -> pl.Series:
    """The same for many entries, few of which need it."""
    places = entries.str.contains(_LIKELY).arg_true()
    if places.is_empty():
        return entries
    return entries.clone().scatter(places, list(map(in_one_unit, entries.gather(places))))
