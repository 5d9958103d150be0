"""Labels in no order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats
from allsorts.core.names import name_key
from allsorts.core.sql import Steps, case
from allsorts.core.values import Labels
from allsorts.kinds.base import Scalar
from allsorts.kinds.description import Measure
from allsorts.parsing import detection
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import Column, is_gap
from allsorts.parsing.labels import LabelParser, holds_answers


@dataclass(frozen=True)
class Category(Scalar):
    """Unordered labels: two objects match or they do not. Levels run from the commonest."""

    column_parser = LabelParser
    why_unusable = "their levels were not seen in the fit"
    is_categorical = can_be_filled = True

    levels: tuple[str, ...]
    most_columns: int = 32  # rarer levels each hold under 3% of the objects, so they share one

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """Categories in the column's type, unless each object has its own."""
        is_declared = column.cells.dtype == pl.Categorical
        is_declared = is_declared and (len(column.cells) < detection.ENOUGH or _repeats(column))
        return "categories in its source" if is_declared else None

    @classmethod
    def detect(cls, column: Column) -> str | None:
        """Yes or no, and whatever no other kind has taken, if it repeats."""
        if detection.is_lone_label(column) and LabelParser.fit(column).is_box:
            return "yes or no, as a label or a blank"
        if reason := detection.why_binary(column):
            return reason
        if not column.sample:
            return "labels"
        if holds_answers(column.sample):
            return "yes or no"
        if reason := detection.why_codes(column):
            return reason if _repeats(column) else None
        if detection.holds_numbers(column):
            return None
        n_distinct, total = detection.variety(column)
        if total >= detection.ENOUGH and detection.is_varied(column) and not _repeats(column):
            return None
        return "labels that repeat" if n_distinct < total else "short labels"

    @classmethod
    def fit(cls, values: Labels) -> Self:
        """Learn the levels."""
        counts = np.bincount(values.codes[values.present], minlength=len(values.levels))
        return cls(tuple(values.levels[at] for at in np.argsort(-counts, kind="stable")))

    def prepare(self, values: Labels) -> Floats:
        """Level codes."""
        return positions(values, self.levels)

    def coordinates(self, column: Floats) -> Floats:
        """One indicator for each common level, and one for all the rest."""
        width = min(len(self.levels), self.most_columns) or 1
        indicators = np.minimum(column, width - 1) == np.arange(width, dtype=np.float32)[:, None]
        return (indicators + 0 * column).T  # a gap stays one

    def prepare_sql(self, steps: Steps, parser: ColumnParser, cells: Sequence[str]) -> str:
        """`prepare` in a database."""
        return parser.label_sql(steps, cells, self.levels)

    def coordinates_sql(self, score: str) -> list[str]:
        """`coordinates` in a database."""
        last = max(min(len(self.levels), self.most_columns), 1) - 1
        tests = [*(f"{score} = {at}" for at in range(last)), f"{score} >= {last}"]
        return [case([(test, 1), (f"NOT {test}", 0)]) for test in tests]

    @classmethod
    def as_measure(cls, name: str, values: Labels) -> Measure:
        """The label itself."""
        return Measure(name, name, values)


def positions(values: Labels, levels: tuple[str, ...]) -> Floats:
    """Each label's position in the fitted levels; NaN for a gap or an unseen level."""
    return _recoding(values.levels, levels)[values.codes]


@lru_cache(maxsize=256)  # every block of a large table comes with the same levels
def _recoding(found: tuple[str, ...], fitted: tuple[str, ...]) -> Floats:
    places = {name_key(level): at for at, level in enumerate(fitted)}
    return np.array([*(places.get(name_key(level), np.nan) for level in found), np.nan], np.float32)


def _repeats(column: Column) -> bool:
    counts = column.counts[~is_gap(column.distinct[0], column.gaps).to_numpy()]
    return len(counts) <= max(detection.MOST * counts.sum(), 2)
