"""Labels in an order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Annotated, Any, ClassVar, Self

import msgspec
import numpy as np
import polars as pl
from msgspec.structs import replace

from allsorts.core.arrays import Floats, Mask
from allsorts.core.errors import InputError
from allsorts.core.sql import Steps, number
from allsorts.core.values import Labels
from allsorts.kernels.clipping import CLIP, SoftClip
from allsorts.kinds.base import Scalar
from allsorts.kinds.category import Category, positions
from allsorts.kinds.description import Measure
from allsorts.kinds.ordinal.bands import bands_of
from allsorts.kinds.ordinal.scales import numeric_order, scale_order
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import Column
from allsorts.parsing.gaps import is_no_answer
from allsorts.parsing.labels import LabelParser, label_key
from allsorts.parsing.numbers import plain_numbers

_MOST_SPELLINGS = 60  # of the levels of a scale
_LONGEST = 100  # letters of one


class OrderParser(ColumnParser, tag="ordered labels"):
    """Reads ordered labels. One that is not in the order becomes a gap, with a note."""

    accepts: ClassVar = {"order": Annotated[list[Any], msgspec.Meta(min_length=1)]}

    labels: LabelParser
    order: tuple[str, ...]  # lowest first

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Take the order from the settings, the column's type or a customary scale."""
        labels = LabelParser.fit(column)
        if labels.is_box:  # one level of a scale, beside gaps
            labels = LabelParser({}, column.gaps)
        declared = column.settings.get("order") or ()
        if kept := {label_key(str(level)) for level in declared}.intersection(labels.gaps) - {""}:
            labels = replace(labels, gaps=tuple(gap for gap in labels.gaps if gap not in kept))
        order = tuple(map(str, column.settings.get("order") or _find_order(column, labels)))
        if len(set(map(labels.key, order))) < len(order):
            raise InputError(f"The order of {column.cells.name!r} repeats a level. List each once.")
        return cls(labels, order)

    def settings(self) -> dict[str, Any]:
        """The order."""
        return {**self.labels.settings(), "order": list(self.order)} if self.order else {}

    def find_gaps(self, column: Column) -> Mask:
        """Not "don't know", which has no place in the order but is an answer."""
        return self.labels.find_gaps(column)

    def parse(self, column: Column) -> Labels:
        """The labels, with the order as their levels."""
        found = self.labels.parse(column)
        ranks = {self.labels.key(level): rank for rank, level in enumerate(self.order)}
        places = np.array([*(ranks.get(self.labels.key(n), -1) for n in found.levels), -1])
        codes = places[found.codes]
        if (places[:-1] < 0).any():
            numbers = pl.Series([*found.levels, None], dtype=pl.String).cast(float, strict=False)
            bands = bands_of(numbers.to_numpy(), self.order)[found.codes]
            column.note((codes < 0) & (bands >= 0), "giving a number", ", put in its fitted band.")
            codes = np.where(codes < 0, bands, codes)
        column.note_strays(found.present & (codes < 0), "the levels of its order")
        return Labels(codes, self.order)

    def label_sql(self, steps: Steps, cells: Sequence[str], levels: Sequence[str]) -> str:
        """As for any labels."""
        return self.labels.label_sql(steps, cells, levels)


def _find_order(column: Column, parser: LabelParser) -> list[str]:
    if isinstance(column.cells.dtype, pl.Enum):
        levels = {label_key(level): level for level in column.cells.dtype.categories}
        keys = [key for key in levels if key not in parser.gaps]
        while keys and is_no_answer(keys[-1]):  # files list "refused" after the scale, or before
            keys.pop()
        return [levels[key] for key in dropwhile(is_no_answer, keys)]
    found = parser.parse(column.quietly())
    levels = {label_key(level): level for level in found.levels}
    keys = [key for key in levels if not is_no_answer(key)]
    order = (scale_order(keys) if keys else None) or numeric_order(keys)
    if order is None and len(keys) > 2:
        raise InputError(
            f"{column.title} has levels in no known order ({', '.join([*levels.values()][:6])}). "
            "List them, lowest first, as its 'order' setting, or give it the kind 'category'."
        )
    return [levels.get(key, key) for key in order or keys]


def _scale_among(labels: Iterable[str]) -> list[str] | None:
    keys = {key for key in map(label_key, labels) if not is_no_answer(key)}
    return scale_order(keys) if len(keys) > 2 and max(map(len, keys)) <= _LONGEST else None


@dataclass(frozen=True)
class Ordinal(Scalar):
    """Ordered labels, one step apart."""

    column_parser = OrderParser
    why_unusable = Category.why_unusable
    can_be_filled = True

    levels: tuple[str, ...]
    mean: float
    deviation: float
    clip: SoftClip = CLIP

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """An order among the settings, or in the column's type."""
        if "order" in column.settings:
            return "its order was given"
        if column.cells.dtype == pl.Categorical:  # which is the default, and denies no order
            return cls.detect(column)
        return "ordered categories" if column.cells.dtype == pl.Enum else None

    @classmethod
    def detect(cls, column: Column) -> str | None:
        """Three or more points of one scale, apart from answers such as "don't know"."""
        if plain_numbers(column) is not None or len(column.sample) > _MOST_SPELLINGS:
            return None
        if _scale_among(column.sample) is None:
            return None
        gaps = column.gaps  # a rare label that the sample missed may fit no scale
        order = _scale_among(cell for cell in column.distinct[0] if cell.lower() not in gaps)
        return f"a scale from {order[0]!r} to {order[-1]!r}" if order else None

    @classmethod
    def fit(cls, values: Labels) -> Self:
        """Learn the levels and the scale of their positions."""
        codes = values.codes[values.present]
        if not len(codes):
            return cls(values.levels, 0.0, 1.0)
        return cls(values.levels, float(codes.mean()), float(codes.std()) or 1.0)

    def prepare(self, values: Labels) -> Floats:
        """Standard scores of the positions."""
        return (positions(values, self.levels) - self.mean) / self.deviation

    def coordinates(self, column: Floats) -> Floats:
        """The scores, with those of very rare levels pulled in."""
        return self.clip.apply(column)[:, None]

    def prepare_sql(self, steps: Steps, parser: ColumnParser, cells: Sequence[str]) -> str:
        """`prepare` in a database."""
        position = parser.label_sql(steps, cells, self.levels)
        return steps.let(f"({position} - {number(self.mean)}) / {number(self.deviation)}")

    def coordinates_sql(self, score: str) -> list[str]:
        """`coordinates` in a database."""
        return [self.clip.sql(score)]

    @classmethod
    def as_measure(cls, name: str, values: Labels) -> Measure:
        """The label itself."""
        return Measure(name, name, values, is_ordered=True)
