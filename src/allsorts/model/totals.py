"""What is counted over placed objects. The totals of partitions add up to those of the whole."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints
from allsorts.core.case_weights import effective_size_from
from allsorts.core.names import name_key
from allsorts.core.values import Labels
from allsorts.model.drift import Tally
from allsorts.model.lifetimes import Lifetimes
from allsorts.schema.objects import Field


@dataclass
class Totals:
    """Sums by cluster, and what is to be said about the input."""

    n_numbers: int  # one more than the highest number of a cluster
    tally: Tally = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    side_rows: Counter[int] = field(default_factory=Counter)  # that were joined, by input
    order: list[int] = field(default_factory=list)  # the labels, as they first appear
    lifetimes: Lifetimes | None = None  # if survival is asked for

    def __post_init__(self) -> None:
        self.sums = _no_sums(self.n_numbers)

    @property
    def sizes(self) -> Ints:
        """How many objects each cluster has, by number, and last how many are in none."""
        return self.sums["size",].astype(int)

    @property
    def weights(self) -> Floats:
        """The same by case weight."""
        return self.sums["weight",]

    @property
    def n_objects(self) -> int:
        """How many objects were counted."""
        return int(self.sizes.sum())

    @property
    def n_outliers(self) -> int:
        """How many of them are outliers."""
        return int(self.sums["outliers",].sum())

    @property
    def effective_size(self) -> float:
        """How many objects of equal weight would be as good a sample."""
        return float(effective_size_from(self.weights.sum(), self.sums["squared weight",].sum()))

    def count(self, what: tuple[object, ...], labels: Ints, weights: Array | None = None) -> None:
        """Add some objects, or their weights, to their clusters' sums."""
        size = self.n_numbers + 1
        self.sums[what] += np.bincount(labels % size, weights, size)

    def count_outcome(self, outcome: Field, labels: Ints, weights: Floats | None) -> None:
        """Count and weigh who has an outcome, and its moments or its levels."""
        name, known, measure = outcome.name, outcome.values.present, outcome.measure
        known = known if weights is None else known & (weights > 0)
        labels, weights = labels[known], None if weights is None else weights[known]
        self.count(("known", name), labels)
        self.count(("known weight", name), labels, weights)
        self.count(("known squared weight", name), labels, None if weights is None else weights**2)
        values = measure.values if measure else None
        if isinstance(values, Labels):
            size = self.n_numbers + 1
            cells = values.codes[known].astype(np.int64) * size + labels % size
            for what, each in ("level", None), ("level weight", weights):
                table = np.bincount(cells, each, len(values.levels) * size).reshape(-1, size)
                for level, row in zip(values.levels, table, strict=True):
                    self.sums[what, name, name_key(level)] += row
        elif values is not None:
            numbers = values.values[known]
            with np.errstate(over="ignore"):
                weighted = numbers if weights is None else numbers * weights
                self.count(("sum", name), labels, weighted)
                self.count(("squares", name), labels, weighted * numbers)

    def add(self, other: Self) -> None:
        """Take in the totals of the next partition."""
        for what, sums in other.sums.items():
            self.sums[what] += sums
        self.tally.update(other.tally)
        self.side_rows.update(other.side_rows)
        self.notes += other.notes
        self.order += other.order
        if other.lifetimes:
            self.lifetimes = self.lifetimes + other.lifetimes if self.lifetimes else other.lifetimes

    def renumber(self, numbers: Ints) -> None:
        """Give each cluster a new number."""
        old, used = self.sums, np.append(np.flatnonzero(numbers >= 0), -1)
        self.n_numbers = int(numbers.max()) + 1
        self.lifetimes = self.lifetimes and self.lifetimes.renumbered(numbers)
        self.sums = _no_sums(self.n_numbers)
        for what, sums in old.items():
            self.sums[what][np.append(numbers, -1)[used]] = sums[used]


def _no_sums(n_numbers: int) -> dict[tuple[object, ...], Floats]:
    """By what is summed. Each has an entry for every number, and a last one for the label -1."""
    return defaultdict(partial(np.zeros, n_numbers + 1))
