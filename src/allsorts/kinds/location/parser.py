"""Reading latitudes and longitudes: a joined pair of columns, or one column that holds both."""

import re
from typing import ClassVar, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Mask
from allsorts.core.values import Wide
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import GAPS, Column, is_gap
from allsorts.parsing.numbers import NumberParser, plain_numbers

AXES = ("latitude", "longitude")
AXIS_WORDS = ({"lat", "latitude"}, {"lon", "lng", "long", "longitude"})
_PLACE_WORDS = {"location", "coordinates", "coords", "gps", "geolocation", "latlon", "latlng"}
LIMITS = (90, 360)  # some count longitude from 0 to 360
_ANGLE = r"([-+]?\d{1,3}(?:\.\d+)?) ?°? ?"
_PAIR = rf"(?i)^[(\[]? ?{_ANGLE}([NS]?)(?: ?[,;] ?| ){_ANGLE}([EW]?) ?[)\]]?$"
_ANY_PAIR, _PRECISE = re.compile(_PAIR), re.compile(r"\.\d{3}.*\.\d{3}")


def holds_places(column: Column) -> bool:
    """Whether cells are pairs such as ``51.507, -0.128``, with a telling header or many digits."""
    if plain_numbers(column) is not None or column.share(_ANY_PAIR) < 0.8:
        return False
    words = set(column.header_words)
    return bool(words & (_PLACE_WORDS | AXIS_WORDS[0])) or column.share(_PRECISE) >= 0.8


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
        gaps = GAPS if column.is_nested else column.gaps
        return cls(axes, is_east_first(column.header_words), gaps)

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
        is_valid: Mask = (np.abs(degrees) <= LIMITS).all(axis=1)
        degrees = np.where(is_valid[:, None], degrees, np.nan)
        column.note_strays(given & ~is_valid, "latitudes with longitudes", degrees)
        return Wide(degrees, AXES)


def is_east_first(words: list[str]) -> bool:
    """Whether a header names the longitude, and then the latitude."""
    return [at for word in words for at in (0, 1) if word in AXIS_WORDS[at]] == [1, 0]
