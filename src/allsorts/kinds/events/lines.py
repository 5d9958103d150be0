"""The lines of some of a log's objects, from which to judge what its columns are."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.codes import count_levels, within
from allsorts.parsing.base import Side
from allsorts.parsing.columns import Column, is_gap
from allsorts.parsing.detection import holds_numbers, is_code, whole_numbers, why_codes
from allsorts.parsing.long import is_classification
from allsorts.parsing.long_numbers import are_dealt_out
from allsorts.parsing.numbers import number_values

NEARLY_ALWAYS = 0.95
_MOST_LINES, _LEAST_OBJECTS = 40_000, 200
_LEAST_PAIRS = 10  # fewer may agree by luck
_NUMBERED = re.compile(
    r"no|nr|num|number|key|ref|cd|type|status|icd\d*|\w*(nummer|numero|número|code|seq|class|category)"
)
_ID_ENDING = re.compile(r"\w+(?<!pa)(?<!ac)(?<!lip)(?<!flu)(?<!liqu)id|\w+(nr|no|cd)")


@dataclass(frozen=True)
class LogSample:
    """Every line of some objects, in the file's order."""

    owners: Ints
    columns: dict[str, Column]

    @classmethod
    def of(cls, side: Side) -> Self:
        """Of a bounded number of objects, from all through the log."""
        step = max(1, min(len(side.owners) // _MOST_LINES, len(side.ids) // _LEAST_OBJECTS))
        rows = np.flatnonzero((side.owners >= 0) & (side.owners % step == 0))
        rows = rows if len(rows) else np.flatnonzero(side.owners >= 0)
        if len(rows) == len(side.owners):
            return cls(side.owners, side.quietly().columns)
        return cls(
            side.owners[rows],
            {h: c.holding(c.cells[rows]).quietly() for h, c in side.columns.items()},
        )

    @cached_property
    def n_objects(self) -> int:
        """How many objects the lines are of."""
        return count_levels(self.owners)

    def codes(self, header: str) -> Ints:
        """A number for each distinct entry of a column, and -1 for a gap."""
        column = self.columns[header]

        def find() -> Ints:
            entries, codes = column.distinct
            ranks = entries.str.to_lowercase().rank("dense").to_numpy().astype(np.int64)
            return np.where(is_gap(entries, column.gaps).to_numpy(), -1, ranks)[codes]

        return column.remembered("ranks", find)

    def numbers(self, header: str) -> Floats:
        """The values of a column of numbers."""
        return number_values(self.columns[header])

    def product(self, headers: Iterable[str]) -> Floats:
        """Each line's product of some columns of numbers."""
        return np.prod([self.numbers(header) for header in headers], axis=0)

    def is_product(self, header: str, factors: Iterable[str]) -> bool:
        """Whether a column is nearly always the product of others, but for sign and rounding."""
        own, product = np.abs(self.numbers(header)), np.abs(self.product(factors))
        is_telling = (own != 0) | (product != 0)  # two columns of discounts agree in their zeros
        is_close = np.isclose(own, product, rtol=0.005, atol=0.01)
        return bool(is_close[is_telling].sum() > 0.9 * is_telling.sum())

    def is_quantity(self, header: str) -> bool:
        """Whether a column holds numbers that measure something, and do not name it."""
        column = self.columns[header]
        if is_classification(column) or not (column.sample and holds_numbers(column)):
            return False
        if (values := whole_numbers(column)) is None:
            return True
        return not (are_dealt_out(values) or why_codes(column) or self.is_called_code(header))

    def is_had_once(self, header: str) -> bool:
        """Whether objects share entries and yet repeat none, as with the films that they rate."""
        known = (codes := self.codes(header)) >= 0
        owners, codes = self.owners[known], codes[known]
        by_chance = _n_pairs(owners) * _n_pairs(codes) / max(len(codes) ** 2 / 2, 1)
        return by_chance > 3 * _LEAST_PAIRS and _n_pairs(within(owners, codes)) < by_chance / 10

    def is_called_code(self, header: str) -> bool:
        """Whether a header ends as those of codes and serial numbers do."""
        words = self.columns[header].header_words
        is_named = bool(words) and bool(
            _NUMBERED.fullmatch(words[-1]) or _ID_ENDING.fullmatch(words[-1])
        )
        return is_named or is_code(words)

    def is_constant(self, header: str, least: float = NEARLY_ALWAYS) -> bool:
        """Whether the lines of one object nearly always agree in a column."""
        codes = self.codes(header)
        if np.isnan(found := agreement(self.owners, codes)):  # filled in on one line of each
            return bool(0.8 * self.n_objects <= np.count_nonzero(codes >= 0) < 0.8 * len(codes))
        return found >= least

    def settles(self, source: Ints, target: Ints) -> float:
        """How far the lines of different objects agree in the target, if they do in the source."""
        known = np.flatnonzero((source >= 0) & (target >= 0))
        uses = source[known] * (self.owners.max() + 1) + self.owners[known]
        rows = known[np.unique(uses, return_index=True)[1]]
        return agreement(source[rows], target[rows], _LEAST_PAIRS)

    def follows(self, source: Ints, target: Ints, least: float) -> bool:
        """Whether the source settles the target, among an object's own lines as well."""
        return self.settles(source, target) > least and agreement(source, target) > least

    def rises_with(self, times: Floats, values: Floats) -> bool:
        """Whether each object's numbers only go up as its time goes on."""
        known = np.flatnonzero(~np.isnan(times + values))
        rows = known[np.lexsort((values[known], times[known], self.owners[known]))]
        is_step = (np.diff(self.owners[rows]) == 0) & (np.diff(times[rows]) > 0)
        steps = np.diff(values[rows])[is_step]
        n_rising, n_falling = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
        return bool(n_rising >= _LEAST_PAIRS and n_rising >= NEARLY_ALWAYS * (n_rising + n_falling))


def _n_pairs(codes: Ints) -> float:
    """How many pairs of lines have the same code."""
    counts = np.unique(codes, return_counts=True)[1]
    return float(counts @ (counts - 1) / 2)


def agreement(source: Ints, target: Ints, least_pairs: int = 1) -> float:
    """Among lines with one source, how often the targets match: 0 as by chance, 1 always.

    That is Cohen's kappa over pairs of lines. It is NaN if there are too few pairs to tell.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero((source >= 0) & (target >= 0)))
    rows = rows[np.argsort(source[rows], kind="stable")]
    is_pair = np.diff(source[rows]) == 0
    if np.count_nonzero(is_pair) < least_pairs:
        return np.nan
    observed = (np.diff(target[rows]) == 0)[is_pair].mean()
    chance = np.square(np.unique(target[rows], return_counts=True)[1] / len(rows)).sum()
    return float((observed - chance) / (1 - chance)) if chance < 1 else 1.0
