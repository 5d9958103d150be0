"""The user's own distances."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import InputError
from allsorts.core.values import Links
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.distances.parser import ROUNDING, MatrixParser, is_matrix
from allsorts.kinds.roster import Roster
from allsorts.parsing.base import Side

_WAY_OUT = "Give the matrix a row for each new object, and a column for each fitted one."


@dataclass(frozen=True)
class GivenDistances(Composite):
    """A prepared row has an object's distance to each fitted one, then its own place among them."""

    input_parser = MatrixParser
    why_unusable = "their rows hold no distance"
    roster: Roster

    @classmethod
    def detect_input(cls, side: Side) -> str | None:
        """A matrix of distances."""
        return "a square matrix with zeros on its diagonal" if is_matrix(side) else None

    @classmethod
    def fit(cls, values: Links) -> Self:
        """Check the matrix, and note which objects it has."""
        known = values.take(np.flatnonzero(values.present))
        if (known.columns < 0).any():
            raise InputError(
                "A matrix of distances needs a column for each object that has a row. Add the "
                "columns, or give it the kind 'vector'."
            )
        for at, (row, column) in enumerate(zip(known.rows, known.columns, strict=True)):
            there, back = known.matrix[row, known.columns], known.matrix[known.rows, column]
            slack = ROUNDING * np.fmax.reduce(there, initial=0)
            back[at] = 0
            if (wrong := np.abs(there - back) > slack).any():
                other = int(wrong.argmax())
                raise InputError(
                    f"The distance from {known.ids[int(column)]!r} to "
                    f"{known.ids[int(known.columns[other])]!r} is {there[other]:g}, not "
                    f"{back[other]:g}. Distances must be the same both ways, and 0 on the "
                    "diagonal. If these are similarities, subtract them from their largest."
                )
        return cls(Roster.of(values.ids))

    def prepare(self, values: Links) -> Batch:
        """The rows, with their columns in the fitted order."""
        rows = np.full((len(values.rows), self.roster.count + 1), np.nan, np.float32)
        if (present := values.present).any():
            fitted = self.roster.columns_in(values, _WAY_OUT)
            places = np.full(len(values.ids) + 1, np.nan)
            places[fitted] = np.arange(len(fitted))
            rows[present, :-1] = values.matrix[np.ix_(values.rows[present], fitted)]
            rows[:, -1] = places[values.columns]
        return Batch(rows, ~np.isnan(rows[:, :-1]).all(axis=1))

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """As given. Between two objects that were not fitted, they are not known."""
        found = np.full((len(batch.present), len(other.present)), np.nan, np.float32)
        fitted, places = _places(other)
        found[:, fitted] = batch.values[:, places]
        if len(new := np.delete(np.arange(len(other.present)), fitted)):
            fitted, places = _places(batch)
            found[np.ix_(fitted, new)] = other.values[np.ix_(new, places)].T
        return found

    @property
    def object_work(self) -> float:
        """Copying a row."""
        return 100 + 5 * self.roster.count


def _places(batch: Batch) -> tuple[Ints, Ints]:
    """Which objects were fitted, and their places."""
    fitted = np.flatnonzero(~np.isnan(batch.values[:, -1]))
    return fitted, batch.values[fitted, -1].astype(int)
