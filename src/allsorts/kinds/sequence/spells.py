"""Sequences as spells: unbroken runs of one state."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.values import States

_LASTING = 2  # steps in a mean spell


@dataclass(frozen=True)
class Spells:
    """The spells of some objects, by object and then in order."""

    owners: Ints
    codes: Ints
    starts: Ints  # each one's first step, from 0 in its object
    lengths: Ints  # in steps

    @classmethod
    def of(cls, values: States) -> Self:
        """Those of some sequences. Gaps are passed over, and count for no length."""
        owners = values.owners
        steps = np.arange(len(owners)) - values.offsets[owners]
        return cls(owners, values.codes, steps, np.ones_like(steps)).only(values.codes >= 0)

    def only(self, rows: Mask) -> Self:
        """Some of the spells, with those joined that then meet in one state."""
        owners, codes = self.owners[rows], self.codes[rows]
        is_first = begins(owners) | begins(codes)
        lengths = np.bincount(np.cumsum(is_first) - 1, self.lengths[rows]).astype(int)
        return type(self)(owners[is_first], codes[is_first], self.starts[rows][is_first], lengths)

    def totals(self, count: int) -> Floats:
        """The steps of each object; NaN if it has none."""
        totals = np.bincount(self.owners, self.lengths, count)
        return np.where(totals > 0, totals, np.nan)

    @property
    def are_lasting(self) -> bool:
        """Whether states are had for a time, as jobs are, and not just visited, as pages are."""
        return bool(len(self.lengths) and self.lengths.mean() >= _LASTING)


def begins(values: Ints) -> Mask:
    """Which entries differ from the one before. The first does."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def run_starts(is_first: Mask) -> Ints:
    """For each entry, the place of the last one up to it that is marked."""
    return np.maximum.accumulate(np.where(is_first, np.arange(len(is_first)), 0))


def carried_over_gaps(owners: Ints, codes: Ints) -> Ints:
    """Each gap as the state before it or, at an object's start, after it. Each ends in a state."""
    before = codes[run_starts((codes >= 0) | begins(owners))]
    return before[::-1][run_starts(before[::-1] >= 0)][::-1]
