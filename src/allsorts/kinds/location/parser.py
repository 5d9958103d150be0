"""Latitudes and longitudes: a pair of columns, or one column that holds both."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Mask
from allsorts.core.errors import InputError, unknown
from allsorts.core.names import find_name, name_key
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Wide
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import GAPS, Column, is_gap, words_of
from allsorts.parsing.numbers import NumberParser, number_values, plain_numbers

AXES = ("latitude", "longitude")
_WORDS = ({"lat", "latitude"}, {"lon", "lng", "long", "longitude"})
_PLACE_WORDS = {"location", "coordinates", "coords", "gps", "geolocation", "latlon", "latlng"}
_LIMITS = (90, 360)  # some count longitude from 0 to 360
_ANGLE = r"([-+]?\d{1,3}(?:\.\d+)?) ?°? ?"
_PAIR = rf"(?i)^[(\[]? ?{_ANGLE}([NS]?)(?: ?[,;] ?| ){_ANGLE}([EW]?) ?[)\]]?$"
_ANY_PAIR, _PRECISE = re.compile(_PAIR), re.compile(r"\.\d{3}.*\.\d{3}")


def holds_places(column: Column) -> bool:
    """Whether cells are pairs such as ``51.507, -0.128``, with a telling header or many digits."""
    if plain_numbers(column) is not None or column.share(_ANY_PAIR) < 0.8:
        return False
    words = set(column.header_words)
    return bool(words & (_PLACE_WORDS | _WORDS[0])) or column.share(_PRECISE) >= 0.8


class PlaceParser(ColumnParser, tag="places"):
    """Reads degrees north and east. What is not on the globe is a gap, with a note."""

    accepts: ClassVar = dict.fromkeys(AXES, str)

    axes: tuple[NumberParser, ...]  # one for each column of a pair
    is_east_first: bool  # in a cell that holds both
    gaps: tuple[str, ...] = GAPS

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn how the numbers are written, or which comes first."""
        pair = column.cells.struct.unnest() if column.cells.dtype == pl.Struct else ()
        axes = tuple(NumberParser.of_notation(column.holding(cells)) for cells in pair)
        return cls(axes, is_east_first(column.header_words))

    def parse(self, column: Column) -> Wide:
        """The degrees."""
        if column.cells.dtype == pl.Struct:
            pair = zip(self.axes, column.cells.struct.unnest(), strict=True)
            degrees = np.column_stack([axis.parse(column.holding(c)).values for axis, c in pair])
            given = ~np.isnan(degrees).all(axis=1)
        else:
            entries = column.strings.str.strip_chars().fill_null("")
            parts = entries.str.extract_groups(_PAIR).struct.unnest()
            is_negative = parts[:, 1::2].select(pl.all().str.contains("(?i)[SW]").fill_null(False))
            degrees = parts[:, ::2].cast(pl.Float64).to_numpy() * np.where(is_negative, -1, 1)
            degrees = degrees[:, ::-1] if self.is_east_first else degrees
            given = ~is_gap(entries, self.gaps).to_numpy()
        is_valid: Mask = (np.abs(degrees) <= _LIMITS).all(axis=1)
        degrees = np.where(is_valid[:, None], degrees, np.nan)
        column.note_strays(given & ~is_valid, "latitudes with longitudes", degrees)
        return Wide(degrees, AXES)


def is_east_first(words: list[str]) -> bool:
    """Whether a header names the longitude, and then the latitude."""
    return [at for word in words for at in (0, 1) if word in _WORDS[at]] == [1, 0]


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
    north, east = (_by_stem(sheet, words, apart) for words in _WORDS)
    for stem in (stem for stem in north if stem in east):
        pair = [north[stem], east[stem]]
        columns = [Column(sheet.frame[header], sheet, spec, []) for header in pair]
        if not any(column.is_nested for column in columns):
            degrees = np.column_stack([number_values(column) for column in columns])
            degrees = np.abs(degrees[np.isfinite(degrees).all(axis=1)])
            if len(degrees) and (degrees <= _LIMITS).all(axis=1).mean() >= 0.9:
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
    settings = {
        **spec.settings,
        name: {**spec.settings.get(name, {})} | dict(zip(AXES, pair, strict=True)),
    }
    return replace(sheet, frame=frame), replace(
        spec, kinds=kinds, settings=settings, ignore=(*spec.ignore, *ignored)
    )
