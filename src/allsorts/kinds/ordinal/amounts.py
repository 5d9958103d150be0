"""Scales of amounts: bands such as ``18-24``, and frequencies such as ``twice a week``."""

import re
from collections.abc import Collection
from typing import TypeAlias

from allsorts.kinds.ordinal.bands import ABOVE, BELOW, OR_LESS, UNIT, first_amount, is_band
from allsorts.parsing.units import factor, unit_key

Ranks: TypeAlias = dict[str, tuple[float, int]]  # an amount, and which side of it

_POINT = re.compile(rf"[$€£]?\d[\d,]*k?{UNIT}")
_LIMIT = re.compile(r"[<>≤≥].*")
_NOTHING = re.compile(r"none|never|nothing|zero|no \w+|(i )?d(id|o)(n.?t| not) .+")
_DECIMAL = re.compile(r"\b0\.\d|\d\.(?!\d{3}\b)\d")  # as against 1.000
_MOST_POINTS = 12  # beside bands. More are numbers with an open end
_NUMBER_WORDS = {
    "once": 1, "one": 1, "twice": 2, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "few": 3,
    "several": 4, "four": 4, "five": 5, "six": 6, "seven": 7, "many": 8, "multiple": 4, "ten": 10,
}  # fmt: skip
_DAYS = {
    "hour": 1 / 24,
    "day": 1,
    "week": 7,
    "fortnight": 14,
    "month": 30,
    "quarter": 91,
    "year": 365,
}
_ADVERBS = {f"{period}ly": period for period in _DAYS} | {"daily": "day", "annually": "year"}
_COUNT, _PERIOD = "|".join([r"\d+", *_NUMBER_WORDS]), "|".join(_DAYS)
_PER = re.compile(rf"(?:\b(?:an?|per|each|every) |/ ?)({_PERIOD})\b")
_FREQUENCY = re.compile(
    rf"(?:(?:{BELOW}|{ABOVE}|less often than|about|around|almost|nearly) )?"
    rf"(?:(?P<count>{_COUNT})(?: ?(?:-|\u2013|to|or) ?(?:{_COUNT}|more)|\+)?(?: times?| days?)? ?)?"
    rf"(?:(?:an?|per|each|every) (?:(?P<every>{_COUNT}|other)(?:-\d+)? )?(?P<period>{_PERIOD})s?"
    rf"|(?P<adverb>{'|'.join(_ADVERBS)}))?(?: times)?(?: or (?:less|more)(?: often)?)?"
)
_RATES = {"never": 0, "not at all": 0, "rarely": 1e-4, "seldom": 1e-4, "less often": 1e-3}
_RATES |= {"most days": 0.8, "almost constantly": 50}


def band_ranks(keys: Collection[str]) -> Ranks | None:
    """Ranks for bands, among which a few may be single amounts, or "none"."""
    bands = [key for key in keys if is_band(key)]
    nothing = [key for key in keys if _NOTHING.fullmatch(key)]
    points = [key for key in keys if key not in bands and _POINT.fullmatch(key)]
    if not bands or len(bands) + len(points) + len(nothing) < len(keys):
        return None
    if len(points) > _MOST_POINTS or (points and all(map(_LIMIT.fullmatch, bands))):
        return None  # measurements, some of them past a limit
    ranks = numeric_ranks([*bands, *points])
    return ranks and ranks | dict.fromkeys(nothing, (0, -2))


def numeric_ranks(keys: Collection[str]) -> Ranks | None:
    """Ranks by the first number of each label, if each has its own.

    Units are converted, and so are rates such as "a week" and "a month".
    """
    ranks, first_unit = {}, None
    has_groups = any(map(is_band, keys)) and not any(map(_DECIMAL.search, keys))
    has_rates = len({period for key in keys for period in _PER.findall(key)}) > 1
    for key in sorted(keys):
        if not (amount := first_amount(key.replace(".", "") if has_groups else key)):
            return None
        number, rest = amount
        if has_rates and (per := _PER.search(rest)):
            number, rest = number / _DAYS[per[1]], rest[: per.start()]
        units = map(unit_key, re.findall(r"[a-z]{2,}", rest))
        if unit := next((u for u in units if any(factor(u, b) for b in ("day", "m", "g"))), None):
            first_unit = first_unit or unit
            number *= factor(unit, first_unit) or 1
        ranks[key] = round(number, 6), _side(key)
    return ranks if len(set(ranks.values())) == len(keys) else None


def frequency_ranks(keys: Collection[str]) -> Ranks | None:
    """Ranks by how many times a day, or else by how many times in all."""
    ranks: Ranks = {}
    are_rates = set()
    for key in keys:
        if key in _RATES:
            ranks[key] = _RATES[key], 0
            continue
        if not (found := _FREQUENCY.fullmatch(key)):
            return None
        period = found["period"] or _ADVERBS.get(found["adverb"])
        if not (period or re.search("once|twice|time", key)):
            return None
        are_rates.add(bool(period))
        days = _DAYS[period] * (_count(found["every"]) or 1) if period else 1
        ranks[key] = _count(found["count"]) / days, _side(key)
    return ranks if len(are_rates) == 1 else None


def _count(words: str | None) -> int:
    if words and words.isdigit():
        return int(words)
    return 2 if words == "other" else _NUMBER_WORDS.get(words or "", 1)


def _side(key: str) -> int:
    """Whether a label lies below its number (-1), at it (0), or goes on above it."""
    starts_below = re.match(rf"{BELOW}|less often|almost|nearly", key)
    if starts_below or re.search(OR_LESS, key):
        return -1
    if re.match(ABOVE, key):
        return 2
    return 1 if is_band(key) or " or " in key else 0
