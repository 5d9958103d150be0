"""The column that says how many objects each row stands for."""

from typing import Self

import numpy as np

from allsorts.core.errors import InputError
from allsorts.core.values import Numbers
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import Column
from allsorts.parsing.numbers import NumberParser


class CaseWeightParser(ColumnParser, tag="case weights"):
    """Reads numbers from 0 up, and a gap as 0. No model stores it."""

    numbers: NumberParser

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn how the numbers are written."""
        if column.is_nested or column.cells.dtype.is_temporal():
            raise InputError(f"{column.title} cannot be the case weight. Name a column of numbers.")
        return cls(NumberParser.of_amounts(column))

    def parse(self, column: Column) -> Numbers:
        """The weights. One that cannot be right is refused, since it would bend every figure."""
        values, strays, *_ = self.numbers.read(column)
        if (wrong := strays | (values < 0) | np.isinf(values)).any():
            raise InputError(
                f"{column.title} is the case weight, but holds {column.example(wrong)}. Give each "
                "row a number from 0 up, or declare that entry a gap with --missing."
            )
        values = np.nan_to_num(values)
        ending = ". Such rows get a cluster, but count for nothing."
        column.note(values == 0, "giving no weight", ending)
        return Numbers(values)
