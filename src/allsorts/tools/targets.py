"""A field whose gaps can be filled: its values as numbers, and numbers as its cells again."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints
from allsorts.core.values import Labels, Numbers
from allsorts.kinds.category import positions
from allsorts.schema.objects import Field
from allsorts.tools.association import standardised

_MOST_INDICATORS = 16  # only neighbours can vote for a rarer level
_WILD = 6  # robust standard scores; a value further out would drag every fill towards it
_MOST_DECIMALS = 10
_SPELLED = 50  # cells of a level, whose commonest spelling a fill takes


@dataclass(frozen=True)
class Target:
    """One scalar field. Its plain value is its number, or its level's place; NaN for a gap."""

    kind: Any  # as fitted in the space
    mean: float
    deviation: float
    limits: tuple[float, float]
    decimals: int
    spellings: tuple[Any, ...] = ()  # a cell of each level, as typed
    parser: Any = None  # which writes numbers and dates as it read them

    @classmethod
    def fit(cls, kind: Any, field: Field, rows: Ints, cells: pl.Series | None) -> Self:
        """Learn from some rows of a field, and of its cells if it is a column of the table."""
        values = field.values.take(rows)
        plain = _plain(values, kind)
        usual = plain[np.abs(kind.prepare(values)) < (np.inf if kind.is_categorical else _WILD)]
        limits = (usual.min(), usual.max()) if len(usual) else (np.nan, np.nan)
        _, means, deviations = standardised(np.clip(plain, *limits)[:, None])
        spellings: list[Any] = list(getattr(kind, "levels", ()))
        if cells is not None and spellings:
            for level in np.unique(plain[~np.isnan(plain)]):
                spellings[int(level)] = _commonest(cells.gather(rows[plain == level][:_SPELLED]))
        scale = float(means[0]), float(deviations[0])
        return cls(kind, *scale, limits, _decimals(usual, scale[1]), tuple(spellings), field.parser)

    @property
    def width(self) -> int:
        """The number of its `columns`."""
        return min(len(self.kind.levels), _MOST_INDICATORS) if self.kind.is_categorical else 1

    def plain(self, values: Any) -> Floats:
        """The plain values. A level that was not fitted is a gap."""
        return _plain(values, self.kind)

    def parsed(self, plain: Floats) -> Numbers | Labels:
        """Plain values in the form that reading gives."""
        if not hasattr(self.kind, "levels"):
            return Numbers(plain)
        return Labels(np.nan_to_num(plain, nan=-1).round().astype(int), self.kind.levels)

    def columns(self, plain: Floats) -> Floats:
        """A standard score, or an indicator for each common level."""
        if not self.kind.is_categorical:
            return (np.clip(plain, *self.limits)[:, None] - self.mean) / self.deviation
        return np.where(np.isnan(plain)[:, None], np.nan, plain[:, None] == np.arange(self.width))

    def averaged(self, plain: Floats, weights: Floats) -> Floats:
        """The weighted mean of each row of values, as a score or as a share for every level."""
        if not self.kind.is_categorical:
            scores = self.columns(plain.ravel()).reshape(plain.shape)
            return (scores * weights).sum(axis=1, keepdims=True)
        votes = np.zeros((len(plain), len(self.kind.levels)))
        np.add.at(votes, (np.arange(len(plain))[:, None], plain.astype(int)), weights)
        return votes

    def decided(self, guesses: Floats) -> Floats:
        """The plain values for guessed columns: in the known range, and no finer than the known."""
        if self.kind.is_categorical:
            return guesses.argmax(axis=1).astype(np.float64)
        plain = np.clip(guesses[:, 0] * self.deviation + self.mean, *self.limits)
        return plain.round(self.decimals) + 0.0

    def cells(self, plain: Floats, column: pl.Series) -> pl.Series:
        """Plain values as cells that belong in a column."""
        if self.spellings:
            return pl.Series(self.spellings, strict=False).gather(plain.astype(int))
        return self.parser.cells(plain, column)


def _plain(values: Any, kind: Any) -> Floats:
    if isinstance(values, Numbers):
        return values.values
    return positions(values, kind.levels).astype(np.float64)


def _commonest(cells: pl.Series) -> Any:
    typed = cells.to_list()
    return max(typed, key=typed.count)


def _decimals(known: Floats, deviation: float) -> int:
    """As many as the known values have, but none that is a millionth of their spread."""
    most = max(6 - int(np.floor(np.log10(deviation))), 0)
    exact = (d for d in range(min(most, _MOST_DECIMALS)) if (known.round(d) == known).all())
    return next(exact, min(most, 300))
