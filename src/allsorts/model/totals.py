"""What is counted over placed objects. The totals of partitions add up to those of the whole."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints
from allsorts.core.names import name_key
from allsorts.core.values import Labels
from allsorts.model.drift import Tally
from allsorts.schema.objects import Field


@dataclass
class Totals:
    """Sums by cluster, and what is to be said about the input."""

    n_numbers: int  # one more than the highest number of a cluster
    tally: Tally = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    side_rows: Counter[int] = field(default_factory=Counter)  # that were joined, by input
    order: list[int] = field(default_factory=list)  # the labels, as they first appear

    def __post_init__(self) -> None:
        # By what is summed. Each has an entry for every number, and a last one for the label -1.
        self.sums: dict[tuple[object, ...], Floats] = defaultdict(
            partial(np.zeros, self.n_numbers + 1)
        )

    def count(self, what: tuple[object, ...], labels: Ints, weights: Array | None = None) -> None:
        """Add some objects, or their weights, to their clusters' sums."""
        size = self.n_numbers + 1
        self.sums[what] += np.bincount(labels % size, weights, size)

    def count_outcome(self, outcome: Field, labels: Ints) -> None:
        """Count who has an outcome, and its sum or its levels."""
        known, measure = outcome.values.present, outcome.measure
        self.count(("known", outcome.name), labels[known])
        values = measure.values if measure else None
        if isinstance(values, Labels):
            counts = np.zeros((len(values.levels), self.n_numbers + 1))
            np.add.at(counts, (values.codes[known], labels[known]), 1)
            for level, row in zip(values.levels, counts, strict=True):
                self.sums["level", outcome.name, name_key(level)] += row
        elif values is not None:
            self.count(("sum", outcome.name), labels[known], values.values[known])

    def add(self, other: Self) -> None:
        """Take in the totals of the next partition."""
        for what, sums in other.sums.items():
            self.sums[what] += sums
        self.tally.update(other.tally)
        self.side_rows.update(other.side_rows)
        self.notes += other.notes
        self.order += other.order

    def renumber(self, numbers: Ints) -> None:
        """Give each cluster a new number."""
        old, used = self.sums, np.append(np.flatnonzero(numbers >= 0), -1)
        self.n_numbers = int(numbers.max()) + 1
        self.__post_init__()
        for what, sums in old.items():
            self.sums[what][np.append(numbers, -1)[used]] = sums[used]
