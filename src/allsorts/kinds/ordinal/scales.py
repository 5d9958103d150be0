"""Words that have a customary order."""

import re
from collections.abc import Collection

# Each runs from lowest to highest. A column may use any of a scale's words.
_SCALES = [
    "none, very low, low, medium low, medium, med, mid, middle, moderate, average, normal, "
    "medium high, elevated, high, very high, critical",
    "none, absent, no, minimal, slight, mild, moderate, marked, severe, very severe, extreme",
    "strongly disagree, disagree, somewhat disagree, slightly disagree, neutral, undecided, "
    "neither agree nor disagree, neither, slightly agree, somewhat agree, agree, strongly agree",
    "very dissatisfied, very unsatisfied, dissatisfied, unsatisfied, somewhat dissatisfied, "
    "neutral, neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied",
    "very unlikely, unlikely, somewhat unlikely, neutral, somewhat likely, likely, very likely",
    "very negative, negative, neutral, positive, very positive",
    "never, almost never, very rarely, rarely, seldom, occasionally, sometimes, often, frequently, "
    "very often, usually, almost always, always",
    "never, yearly, annually, quarterly, monthly, fortnightly, weekly, daily, hourly",
    "not at all, a little, slightly, somewhat, moderately, quite a bit, very, a lot, very much, "
    "extremely",
    "terrible, very poor, very bad, poor, bad, below average, fair, ok, average, above average, "
    "good, very good, great, excellent, outstanding",
    "much worse, worse, same, about the same, unchanged, better, much better",
    "tiny, very small, extra small, small, medium, large, big, extra large, very large, huge",
    "xxs, xs, s, m, l, xl, xxl, xxxl",
    "beginner, novice, intermediate, advanced, expert",
    "very easy, easy, medium, moderate, hard, difficult, very hard, very difficult",
    "bronze, silver, gold, platinum, diamond",
    "zero, none, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve",
    "first, second, third, fourth, fifth",
    "0, i, ii, iii, iv, v, vi",
]
_RANKS = [{word: rank for rank, word in enumerate(scale.split(", "))} for scale in _SCALES]
_PREFIX = re.compile(r"^(stage|grade|class|level) ")
_BAND = re.compile(
    r"(under|below|less than|up to|over|above|more than|[<>≤≥]=?) ?\D?\d[\d.,]*\D{0,8}"
    r"|\D?\d[\d.,]*k? ?(([-\N{EN DASH}]|to) ?\D?\d[\d.,]*|\+| or more| and over)\D{0,8}"
)


def scale_order(keys: Collection[str]) -> list[str] | None:
    """Labels from lowest to highest, if all are words of one scale or bands such as 18-24."""
    words = {key: _PREFIX.sub("", re.sub(r"[_-]", " ", key)) for key in keys}
    for ranks in _RANKS:
        if all(word in ranks for word in words.values()):
            return sorted(keys, key=lambda key: (ranks[words[key]], key))
    if all(map(_BAND.fullmatch, keys)) or all(map(_PREFIX.match, keys)):
        return numeric_order(keys)
    return None


def numeric_order(keys: Collection[str]) -> list[str] | None:
    """Labels in the order of the first number in each, if each has one of its own."""
    places = {}
    for key in keys:
        found = re.search(r"(^-)?\d+(\.\d+)?(k\b)?", re.sub(r",(?=\d{3})", "", key))
        if not found:
            return None
        number = float(found[0].replace("k", "e3"))
        places[key] = number, not key.startswith(("<", "≤", "under", "below", "less", "up to"))
    return sorted(keys, key=places.__getitem__) if len(set(places.values())) == len(keys) else None
