"""Units that convert to each other."""

import re
import unicodedata
from collections import Counter

# The size of each unit, by what it measures.
_SIZES: tuple[dict[str, float], ...] = (
    {
        "μg": 1e-6, "mg": 1e-3, "g": 1, "kg": 1e3, "oz": 28.349523125, "lb": 453.59237,
        "st": 6350.29318,
    },
    {"mm": 1e-3, "cm": 0.01, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"ml": 1e-3, "cl": 0.01, "dl": 0.1, "l": 1},
    {
        "ms": 1e-3, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hr": 3600,
        "hour": 3600, "day": 86_400, "week": 604_800, "month": 2_629_800, "year": 31_557_600,
    },
    {"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hr": 3600},  # beside these, m is no metre
)  # fmt: skip
_PREFIXES = {
    "": 1, "k": 1e3, "d": 0.1, "c": 0.01, "m": 1e-3, "μ": 1e-6, "u": 1e-6, "mc": 1e-6, "n": 1e-9,
    "p": 1e-12, "f": 1e-15,
}  # fmt: skip
_PREFIXED = re.compile(rf"({'|'.join(_PREFIXES)})(g|l|mol|eq|iu|u|kat|pa)")
_KNOWN_BASES = {"g", "l", "m", "s", "mol", "m2"}  # below a stroke
_COUNTS = {
    "": 1, "#": 1, "cells": 1, "beats": 1, "breaths": 1, "k": 1e3, "thou": 1e3, "mill": 1e6,
    "gi": 1e9, "ti": 1e12,
}  # fmt: skip
_SPELLINGS = {
    "mm3": "ul", "cumm": "ul", "unit": "u", "kilogram": "kg", "gram": "g", "pound": "lb",
    "inch": "in", "inche": "in", "litre": "l", "liter": "l", "percent": "%",
}  # fmt: skip
_UNSIZED = {"%", "mmhg", "kpa", "bpm", "fl", "pg", "°c", "°f", "degc", "degf"}
_DEGREES = {  # the size of a degree, and the freezing point of water
    "c": (1, 0), "celsius": (1, 0), "f": (5 / 9, 32), "fahrenheit": (5 / 9, 32), "k": (1, 273.15),
}  # fmt: skip


def unit_key(unit: str) -> str:
    """What the spellings of a unit share, such as ``lbs`` and ``LB``."""
    key = unit.strip().lower()
    return key.removesuffix("s") if len(key) > 2 else key


def factor(unit: str, wanted: str) -> float | None:
    """What turns a number in one unit into the wanted one, if anything does."""
    if unit == wanted:
        return 1.0
    unit, wanted = unit.rstrip("."), wanted.rstrip(".")
    return next((s[unit] / s[wanted] for s in _SIZES if unit in s and wanted in s), None)


def is_unit(entry: str) -> bool:
    """Whether a cell of its own spells a unit, such as ``kg`` or ``10^9/L``."""
    key = unit_key(entry)
    is_listed = len(key) > 1 and any(key in sizes for sizes in _SIZES[:3])  # a month may be a plan
    return is_listed or key in _UNSIZED or _terms(entry)[1][0] in _KNOWN_BASES


def share_of_units(entries: Counter[str]) -> float:
    """How many of some cells spell a unit. Beside "out", "in" is no inch."""
    words = {"in"} if "out" in map(str.lower, entries) else set()
    units = (n for entry, n in entries.items() if entry.lower() not in words and is_unit(entry))
    return sum(units) / max(entries.total(), 1)


def conversion(unit: str, wanted: str) -> tuple[float, float] | None:
    """The factor and then the shift that turn a reading into the wanted unit, if any do.

    Mass does not convert to moles, which would take the substance's molar mass.
    """
    degrees = [_DEGREES.get(re.sub(r"deg(rees?)?|[°º ]", "", u.lower())) for u in (unit, wanted)]
    if degrees[0] and degrees[1]:
        (size, zero), (wanted_size, wanted_zero) = degrees[0], degrees[1]
        return size / wanted_size, wanted_zero - zero * size / wanted_size
    (top, bottom), (wanted_top, wanted_bottom) = _terms(unit), _terms(wanted)
    if (top[0], bottom[0]) != (wanted_top[0], wanted_bottom[0]):
        return None
    return float(f"{top[1] / bottom[1] * wanted_bottom[1] / wanted_top[1]:.12g}"), 0.0


def _terms(unit: str) -> tuple[tuple[str, float], tuple[str, float]]:
    """The base and size of what is above the stroke, and of what is below."""
    plain = re.sub(r"10(?=[⁰¹²³⁴-⁹])", "10^", unit)
    plain = unicodedata.normalize("NFKC", plain).lower().replace(" per ", "/").replace(" ", "")
    top, _, bottom = ("/min" if plain == "bpm" else plain).partition("/")
    if bottom and (
        power := re.fullmatch(r"[x*\N{MULTIPLICATION SIGN}]?10(?:\^|\*+|e)(\d\d?)", top)
    ):
        return ("", 10.0 ** int(power[1])), _term(bottom)
    return ("", _COUNTS[top]) if bottom and top in _COUNTS else _term(top), _term(bottom)


def _term(text: str) -> tuple[str, float]:
    key = unit_key(text).rstrip(".")
    key = _SPELLINGS.get(key, key)
    if found := _PREFIXED.fullmatch(key):
        return found[2].replace("iu", "u"), _PREFIXES[found[1] or ""]
    listed = ((base, s[key]) for base, s in zip("gmls", _SIZES, strict=False) if key in s)
    return next(listed, (key, 1.0))
