"""Finding each column of latitudes with its longitudes, and joining the two."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from allsorts.core.errors import InputError, unknown
from allsorts.core.names import find_name, name_key
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.kinds.location.parser import AXES, AXIS_WORDS, LIMITS
from allsorts.parsing.columns import Column, words_of
from allsorts.parsing.numbers import number_values


def with_places(sheets: Mapping[int, Sheet], spec: Spec) -> tuple[dict[int, Sheet], Spec]:
    """The sheets with each pair of columns as one, and the spec with the pairs' headers."""
    merged = dict(sheets)
    for name, settings in spec.settings.items():
        if isinstance(settings, Mapping) and settings.keys() & set(AXES):
            at, pair = _given_pair(name, settings, merged)
            merged[at], spec = _merged(merged[at], name, pair, spec)
    for at, sheet in list(merged.items()):
        for stem, pair in _pairs(sheet, spec):
            taken = [header for each in merged.values() for header in each.frame.columns]
            names = (
                " ".join(filter(None, [owner, stem, "location"])) for owner in ("", sheet.name)
            )
            name = next((n for n in names if not find_name(n, taken)), " and ".join(pair))
            merged[at], spec = _merged(merged[at], name, pair, spec)
    return merged, spec


def _given_pair(
    name: str, settings: Mapping[str, str], sheets: Mapping[int, Sheet]
) -> tuple[int, list[str]]:
    if not settings.keys() >= set(AXES):
        raise InputError(f"Give {name!r} both a 'latitude' and a 'longitude' setting.")
    for at, sheet in sheets.items():
        pair = [find_name(settings[axis], sheet.frame.columns) for axis in AXES]
        if pair[0] and pair[1] and pair[0] != pair[1]:
            return at, [pair[0], pair[1]]
    headers = [header for sheet in sheets.values() for header in sheet.frame.columns]
    absent = next((a for a in AXES if not find_name(settings[a], headers)), AXES[1])
    raise unknown(f"{absent} column of {name!r}:", settings[absent], headers)


def _pairs(sheet: Sheet, spec: Spec) -> Iterator[tuple[str, list[str]]]:
    """Headers such as ``home_lat`` and ``home_lon`` over degrees, with their other words."""
    others = [name for name, kind in spec.kinds.items() if name_key(str(kind)) != "location"]
    apart = [*others, *spec.ignore, *spec.outcomes, *spec.weights, sheet.key or ""]
    north, east = (_by_stem(sheet, words, apart) for words in AXIS_WORDS)
    for stem in (stem for stem in north if stem in east):
        pair = [north[stem], east[stem]]
        columns = [Column(sheet.frame[header], sheet, spec, []) for header in pair]
        if not any(column.is_nested for column in columns):
            degrees = np.column_stack([number_values(column) for column in columns])
            degrees = np.abs(degrees[np.isfinite(degrees).all(axis=1)])
            if len(degrees) and (degrees <= LIMITS).all(axis=1).mean() >= 0.9:
                yield stem, pair


def _by_stem(sheet: Sheet, wanted: set[str], apart: Collection[str]) -> dict[str, str]:
    headers = {header: words_of(header) for header in sheet.frame.columns}
    return {
        " ".join(word for word in words if word not in wanted): header
        for header, words in headers.items()
        if wanted.intersection(words) and not find_name(header, apart)
    }


def _merged(sheet: Sheet, name: str, pair: list[str], spec: Spec) -> tuple[Sheet, Spec]:
    """The pair's own columns stay only where an option still speaks of them."""
    kinds = {
        key: kind
        for key, kind in spec.kinds.items()
        if not (find_name(key, pair) and name_key(str(kind)) == "location")
    }
    named = [*kinds, *spec.ignore, *spec.outcomes, *spec.weights]
    frame = sheet.frame.with_columns(pl.struct(pair).alias(name))
    frame = frame.drop(h for h in pair if h != name and not find_name(h, named))
    ignored = [name] if any(find_name(header, spec.ignore) for header in pair) else []
    own = {**spec.settings.get(name, {}), **dict(zip(AXES, pair, strict=True))}
    settings, ignore = {**spec.settings, name: own}, (*spec.ignore, *ignored)
    return replace(sheet, frame=frame), replace(spec, kinds=kinds, settings=settings, ignore=ignore)
