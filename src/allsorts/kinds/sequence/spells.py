"""Sequences as spells: unbroken runs of one state."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from allsorts.core.arrays import Ints, Mask


@dataclass(frozen=True)
class Spells:
    """The spells of some objects, by object and then in order."""

    owners: Ints
    codes: Ints
    lengths: Ints  # in steps

    @classmethod
    def of(cls, owners: Ints, codes: Ints) -> Self:
        """From the owner and the state of each step."""
        starts = np.flatnonzero(begins(owners) | begins(codes))
        return cls(owners[starts], codes[starts], np.diff(starts, append=len(codes)))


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
