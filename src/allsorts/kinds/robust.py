"""Standard scores that skew and outliers cannot distort, whatever the unit or the origin."""

from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, evenly_spaced, evenly_spread
from allsorts.core.sql import Steps, number
from allsorts.core.stored import Stored
from allsorts.kernels.valleys import valley_depth

_MILD_SKEW = 1.0  # the usual line between moderate and strong skew
_ABRUPT = 0.7  # of the short side's inner to outer width: 0.5 if normal, 1.3 if log-normal
_BENDS = 4.0 ** -np.arange(-1, 5)  # where the curve turns logarithmic, in spreads: mildest first
_MOST_SORTED = 100_000
_MOST_VALUES = 4096  # evenly spaced order statistics, which stand for any number of values


class RobustScale(Stored):
    """For each column: straighten a long tail, then centre and scale by the bulk of the values.

    The straightening is ``asinh((x - origin) / bend)``, which is linear near the short end of the
    distribution and logarithmic along the tail. A column without strong skew is not bent.
    """

    origin: Floats
    bend: Floats  # 0 for none
    mean: Floats
    deviation: Floats

    @classmethod
    def fit(cls, columns: Floats) -> Self:
        """Learn each column's scale from its values that are not NaN."""
        learned = [_learn(_in_order(column)) for column in columns.T]
        return cls(*np.array(learned, dtype=np.float64).reshape(-1, 4).T)

    def scores(self, columns: Floats) -> Floats:
        """Float32 standard scores. They are not bounded: see `SoftClip`."""
        scores = columns - self.origin
        if len(bent := np.flatnonzero(self.bend)):
            scores[:, bent] = np.arcsinh(scores[:, bent] / self.bend[bent])
        scores -= self.mean
        scores /= self.deviation
        return scores.clip(-1e30, 1e30, out=scores).astype(np.float32)

    def sql(self, steps: Steps, value: str) -> str:
        """The first column's score, as SQL."""
        score = f"({value} - {number(self.origin[0])})"
        if self.bend[0]:
            x = steps.let(f"{score} / {number(self.bend[0])}")
            score = f"SIGN({x}) * LN(ABS({x}) + SQRT({x} * {x} + 1))"
        return steps.let(f"({score} - {number(self.mean[0])}) / {number(self.deviation[0])}")


def _in_order(column: Floats) -> Floats:
    """The values that are not NaN, or a fair sample of very many, from the lowest."""
    some = column[evenly_spread(len(column), _MOST_SORTED)]
    is_sparse = len(some) < len(column) and np.count_nonzero(some == some) < _MOST_VALUES / 4
    ordered = np.sort(column[~np.isnan(column)] if is_sparse else some)
    return ordered[: ordered.searchsorted(np.nan)]


def _learn(ordered: Floats) -> tuple[float, float, float, float]:
    if not len(ordered) or ordered[0] == ordered[-1]:
        return (ordered[0] if len(ordered) else 0.0), 0.0, 0.0, 1.0
    trimmed = _trimmed(ordered)
    origin, bend = trimmed[len(trimmed) // 2], 0.0
    straight = trimmed - origin
    skew = _skew(straight)
    if abs(skew) > _MILD_SKEW and _is_a_tail(np.sign(skew) * straight):
        origin = trimmed[0] if skew > 0 else trimmed[-1]
        for bend in _BENDS * np.abs(trimmed - origin).mean():
            straight = np.arcsinh((trimmed - origin) / bend)
            if np.sign(skew) * _skew(straight) < _MILD_SKEW / 2:
                break
    size = np.abs(straight).max()  # squares of raw values could overflow or vanish
    return origin, bend, straight.mean(), size * (straight / size).std()


def _is_a_tail(values: Floats) -> bool:
    """Whether the skew is not that of two values, nor of a round hump with smaller ones beyond."""
    if np.count_nonzero(np.diff(values)) < 2:
        return False
    low, quartile, median = np.quantile(values, [0.02, 0.25, 0.5])
    is_abrupt = median - quartile >= _ABRUPT * (quartile - low)
    return bool(is_abrupt or not valley_depth(values / np.abs(values).max()))


def _trimmed(ordered: Floats) -> Floats:
    """The values with the outermost 1% at each end, and at least one, pulled in to the rest."""
    count = len(ordered)
    cut = max(count // 100, int(count > 4))
    if ordered[cut] < ordered[-1 - cut]:
        ordered = np.clip(ordered, ordered[cut], ordered[-1 - cut])
    return ordered[evenly_spaced(count, _MOST_VALUES)]


def _skew(values: Floats) -> float:
    centred = values - values.mean()
    centred /= np.abs(centred).max()
    squares = centred * centred
    return float((squares * centred).mean() / squares.mean() ** 1.5)
