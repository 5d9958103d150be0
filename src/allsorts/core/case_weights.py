"""Case weights as rows, so that what knows nothing of weights can follow them.

Every answer is the same if all the weights are multiplied by one number.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints

_WHOLE = 1e-6  # how near a whole number a ratio of weights must be
_BITS = 36


def normalised(weights: Floats) -> Floats:
    """The weights at a mean of 1, without the last bits, by which their scale would settle ties."""
    fractions, exponents = np.frexp(weights / weights.mean())
    return np.ldexp(np.rint(np.ldexp(fractions, _BITS)), exponents - _BITS)


def effective_size(weights: Floats) -> float:
    """How many equal objects would give a mean that is as precise (Kish, 1965)."""
    shares = weights / weights.sum()
    return float(effective_size_from(1, shares @ shares))


def effective_size_from(total: Floats | float, squares: Floats | float) -> Floats:
    """The same from sums of the weights and of their squares. It is 0 where there are none."""
    return np.square(total) / np.where(np.greater(squares, 0), squares, 1)


def as_repeated(weights: Floats, size: int) -> Ints:
    """Up to ``size`` rows in order, each as often as its weight asks.

    Whole weights that fit give exactly the repeated rows. Any others give a systematic sample, in
    which no row is a whole copy away from its due.
    """
    ratios = weights / weights[weights > 0].min()
    for times in range(1, int(size / ratios.sum() + _WHOLE) + 1):
        counts = np.rint(ratios * times)
        if np.abs(ratios * times - counts).max() < _WHOLE:
            return np.repeat(np.arange(len(weights)), counts.astype(int))
    ends = np.cumsum(ratios) * (size / ratios.sum())
    return np.searchsorted(ends, np.arange(size) + (0.5 + _WHOLE))  # so rounding settles no tie


def as_evidence(weights: Floats) -> Ints:
    """No more rows than the weights are worth, none twice, for a test that knows no weights."""
    return np.unique(as_repeated(weights, round(effective_size(weights))))


class PrioritySample(NamedTuple):
    """Rows drawn by weight, none twice (Duffield, Lund and Thorup, 2007).

    The samples of stretches of rows join to the sample of all, however the rows were cut.
    """

    rows: Ints
    priorities: Floats
    threshold: float  # a row that was drawn stands for this weight, unless its own is more

    @classmethod
    def draw(cls, weights: Floats, most: int, seed: int, start: int = 0) -> Self:
        """Up to ``most`` rows that have a weight, of a stretch that begins at ``start``."""
        # A stream of its own: synthetic data is often drawn from the plain one of the same seed.
        stream = np.random.PCG64(seed).jumped().advance(start)
        luck = 1 - np.random.Generator(stream).random(len(weights))
        rows = np.flatnonzero(weights)
        return cls(start + rows, weights[rows] / luck[rows], 0.0)._highest(most)

    @classmethod
    def joined(cls, samples: Iterable[Self], most: int) -> Self:
        """The sample of stretches that follow each other."""
        whole = cls(np.empty(0, int), np.empty(0), 0.0)
        for each in samples:
            rows = np.concatenate([whole.rows, each.rows])
            priorities = np.concatenate([whole.priorities, each.priorities])
            whole = cls(rows, priorities, max(whole.threshold, each.threshold))._highest(most)
        return whole

    def _highest(self, most: int) -> Self:
        if len(self.rows) <= most:
            return self
        bar = float(np.partition(self.priorities, -most - 1)[-most - 1])
        kept = self.priorities > bar
        return type(self)(self.rows[kept], self.priorities[kept], max(self.threshold, bar))
