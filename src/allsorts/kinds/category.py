"""Labels, with or without an order."""

from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.values import Form, Labels, name_key
from allsorts.kernels.clipping import tamed
from allsorts.kinds.base import Scalar

_MOST_COLUMNS = 32  # rarer levels each hold under 3% of the objects, so they share one column


@dataclass(frozen=True)
class _Labelled(Scalar):
    why_unusable: ClassVar[str] = "their levels were not seen in the fit"
    levels: tuple[str, ...]

    def _codes(self, values: Labels) -> Floats:
        """Each label's position in the fitted levels; NaN for a gap or an unseen level."""
        return _recoding(values.levels, self.levels)[values.codes]


@lru_cache(maxsize=256)  # every block of a large table comes with the same levels
def _recoding(found: tuple[str, ...], fitted: tuple[str, ...]) -> Floats:
    positions = {name_key(level): at for at, level in enumerate(fitted)}
    known = [positions.get(name_key(level), np.nan) for level in found]
    return np.array([*known, np.nan], np.float32)


@dataclass(frozen=True)
class Category(_Labelled):
    """Unordered labels: two objects match or they do not. Levels run from the commonest."""

    form: ClassVar[Form] = "labels"
    is_categorical: ClassVar[bool] = True

    @classmethod
    def fit(cls, values: Labels) -> Self:
        """Learn the levels."""
        counts = np.bincount(values.codes[values.present], minlength=len(values.levels))
        return cls(tuple(values.levels[at] for at in np.argsort(-counts, kind="stable")))

    def prepare(self, values: Labels) -> Floats:
        """Level codes."""
        return self._codes(values)

    def coordinates(self, column: Floats) -> Floats:
        """One indicator for each common level, and one for all the rest."""
        width = min(len(self.levels), _MOST_COLUMNS) or 1
        indicators = np.minimum(column, width - 1) == np.arange(width, dtype=np.float32)[:, None]
        return (indicators + 0 * column).T  # a gap stays one


@dataclass(frozen=True)
class Ordinal(_Labelled):
    """Ordered labels, one step apart."""

    form: ClassVar[Form] = "ordered labels"
    mean: float
    deviation: float

    @classmethod
    def fit(cls, values: Labels) -> Self:
        """Learn the levels and the scale of their positions."""
        codes = values.codes[values.present]
        if not len(codes):
            return cls(values.levels, 0.0, 1.0)
        return cls(values.levels, float(codes.mean()), float(codes.std()) or 1.0)

    def prepare(self, values: Labels) -> Floats:
        """Standard scores of the positions."""
        return (self._codes(values) - self.mean) / self.deviation

    def coordinates(self, column: Floats) -> Floats:
        """The scores, with those of very rare levels pulled in."""
        return tamed(column)[:, None]
