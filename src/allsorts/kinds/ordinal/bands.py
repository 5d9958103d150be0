"""Bands of amounts, such as ``18-24`` or ``under $15k``, and the numbers that each holds."""

import math
import re
from collections.abc import Sequence

import numpy as np

from allsorts.core.arrays import Floats, Ints

_AT_MOST, _UNDER = r"up to|<=|≤=?", r"under|below|less than|fewer than|younger than|before|<"
_AT_LEAST, _OVER = r"at least|>=|≥=?", r"over|above|more than|greater than|older than|after|>"
BELOW, ABOVE = f"{_AT_MOST}|{_UNDER}", f"{_AT_LEAST}|{_OVER}"
OR_LESS = r"(?:or|and|&) (?:less|fewer|under|below|younger|earlier)"
_OR_MORE = r"(?:or|and|&) (?:more|over|above|older|up|higher|greater|longer|later)"
UNIT = r"(?:[ /]?[^\W\d]+\.?| ?[%€£$]){0,3}"
_AMOUNT = r"\D?\d[\d.,]*[km]?%?"
_LOW, _HIGH = f"(?P<low>{_AMOUNT})", f"(?P<high>{_AMOUNT})"
_UP_TO = rf"(?:{_AT_MOST}|(?P<under>{_UNDER})) ?"
_FORMS = [  # the groups "over", "under" and "short" say that an edge is outside the band
    re.compile(rf"{_UP_TO}{_HIGH}{UNIT}"),
    re.compile(rf"(?:{_AT_LEAST}|(?P<over>{_OVER})) ?{_LOW}{UNIT}"),
    re.compile(
        rf"(?:between |from |aged? )?(?:\[|(?P<over>\())?{_LOW}{UNIT} ?"
        rf"(?:[-\u2013\u2014]|to|and|, ) ?(?:{_UP_TO})?{_HIGH}(?:\]|(?P<short>\)))?{UNIT}"
    ),
    re.compile(rf"{_HIGH}{UNIT} {OR_LESS}{UNIT}"),
    re.compile(rf"{_LOW}{UNIT}(?: ?\+| {_OR_MORE}){UNIT}"),
]
_SCALES = {"k": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
_SCALE = re.compile(  # after a number, or after the high edge alone, as in 15-30k
    rf"(?: ?(?:-|\u2013|to) ?\D?(?P<high>\d+(?:\.\d+)?))? ?(?P<word>{'|'.join(_SCALES)})\b"
)
# A mark may be a decimal's or a thousand's, and beside 20k a bare 30 may be in thousands too.
_UNSURE = re.compile(rf"\d,\d|\d\.\d{{3}}\b|\d ?(?:{'|'.join(_SCALES)})\b")


def is_band(key: str) -> bool:
    """Whether a label is a range of amounts, perhaps with an open end."""
    return _match(_plain(key)) is not None


def first_amount(key: str) -> tuple[float, str] | None:
    """The first number in a label, with any thousands or millions, and the text after it."""
    text = _plain(key)
    if not (found := re.search(r"(?:^[(\[]?(-))?(\d+(?:\.\d+)?)", text)):
        return None
    number, rest = float((found[1] or "") + found[2]), text[found.end() :]
    scale = _SCALE.match(rest)
    if scale and number <= float(scale["high"] or number):
        is_unit = scale["word"] in ("m", "b") and not re.search("[$€£]", text)
        number *= 1 if is_unit else _SCALES[scale["word"]]
    return number, rest


def bands_of(numbers: Floats, order: Sequence[str]) -> Ints:
    """Each number's place in the order, or -1. All are -1 unless the levels are rising bands.

    A number on an edge that two bands share goes in the upper one, unless the lower is as ``<=20``.
    """
    places, limits = np.full(len(numbers), -1), [_limits(level) for level in order]
    bands = [each for each in limits if each]
    if len(bands) < len(order) or bands != sorted(bands):
        return places
    for at, (low, high) in enumerate(bands):
        is_taken = (places == 0) & (bands[0][0] == -math.inf)
        places[(low <= numbers) & (numbers <= high) & ~is_taken] = at
    return places


def _limits(level: str) -> tuple[float, float] | None:
    """The least and the greatest number in a band, unless it is open what a bare number means."""
    text = _plain(level.casefold())
    if _UNSURE.search(text) or not (found := _match(text)):
        return None
    said = {name for name, words in found.groupdict().items() if words}
    edges = {"low": -math.inf, "high": math.inf}
    for edge in said.intersection(edges):
        if amount := first_amount(text[found.start(edge) :]):
            edges[edge] = amount[0]
    low = math.nextafter(edges["low"], math.inf) if "over" in said else edges["low"]
    high = math.nextafter(edges["high"], -math.inf) if said & {"under", "short"} else edges["high"]
    return (low, high) if low <= high else None


def _match(text: str) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)


def _plain(key: str) -> str:
    """With 1 for the "an" of "under an hour", and no comma or space in a whole number."""
    text = re.sub(r"^([(\[][^,]+),(?=[^, ]+[)\]]$)", r"\1, ", key)  # as R writes (0,100]
    text = re.sub(rf"^({BELOW}|{ABOVE}) an?\b", r"\1 1", text)
    return re.sub(r"(?<=\d)[, ](?=\d{3})", "", text)
