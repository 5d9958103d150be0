"""Putting a measured number in the band that holds it, where a column was fitted as bands."""

import math
import re
from collections.abc import Sequence

import numpy as np

from allsorts.core.arrays import Floats, Ints

_NUMBER = r"(\d+(?:\.\d+)?)"
_UNIT = r"(?: ?(?!k\b|m\b|mil|or\b|and\b|to\b)[^\W\d]+| ?%)?"  # but for those that multiply
_FORMS = {  # with the sides that the numbers give, and whether each belongs to the band
    rf"{_NUMBER}{_UNIT} ?(?:[-\u2013\u2014]|to) ?{_NUMBER}{_UNIT}": "[]",
    rf"\[{_NUMBER}, ?{_NUMBER}\)": "[)",
    rf"\({_NUMBER}, ?{_NUMBER}\]": "(]",
    rf"(?:<=|≤|up to) ?{_NUMBER}{_UNIT}": "]",
    rf"{_NUMBER}{_UNIT} (?:or|and) (?:less|fewer|under|below|younger)": "]",
    rf"(?:<|under|below|less than|fewer than) ?{_NUMBER}{_UNIT}": ")",
    rf"(?:>=|≥|at least) ?{_NUMBER}{_UNIT}": "[",
    rf"{_NUMBER}{_UNIT}(?: ?\+| (?:or|and) (?:more|over|above|older|up)){_UNIT}": "[",
    rf"(?:>|over|above|more than) ?{_NUMBER}{_UNIT}": "(",
}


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
    """The least and the greatest number in a band."""
    for form, sides in _FORMS.items():
        if found := re.fullmatch(form, level.casefold()):
            low, high = -math.inf, math.inf
            for side, number in zip(sides, map(float, found.groups()), strict=True):
                if side in "[(":
                    low = number if side == "[" else math.nextafter(number, math.inf)
                else:
                    high = number if side == "]" else math.nextafter(number, -math.inf)
            return low, high
    return None
