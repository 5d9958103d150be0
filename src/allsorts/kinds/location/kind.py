"""Places on the Earth."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.grouping import Grouping
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Wide
from allsorts.kernels.euclidean import euclidean
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.description import Description, by_columns
from allsorts.kinds.location.pairs import with_places
from allsorts.kinds.location.parser import PlaceParser, holds_places
from allsorts.parsing.columns import Column


@dataclass(frozen=True)
class Location(Composite):
    """A latitude and a longitude, as a point in space, so that no meridian or pole is an edge."""

    column_parser = PlaceParser
    needs_landmarks = False
    is_lumpy = True
    centre: Floats  # float32 keeps the streets of one town apart only when measured from nearby
    radius: float = 6371.0088  # the Earth's mean, in kilometres

    @classmethod
    def combine(cls, sheets: Mapping[int, Sheet], spec: Spec) -> tuple[Mapping[int, Sheet], Spec]:
        """Join each latitude to its longitude."""
        return with_places(sheets, spec)

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """A pair of columns that was joined."""
        if "latitude" not in column.settings:
            return None
        return "the columns {latitude!r} and {longitude!r}".format(**column.settings)

    @classmethod
    def detect(cls, column: Column) -> str | None:
        """Cells that hold both numbers."""
        return "latitudes with longitudes" if holds_places(column) else None

    @classmethod
    def fit(cls, values: Wide) -> Self:
        """Learn the middle of the places."""
        points = _points(values, cls.radius)[values.present]
        return cls(np.median(points, axis=0) if len(points) else np.zeros(3))

    def prepare(self, values: Wide) -> Batch:
        """Kilometres from the middle, along three axes."""
        points = (_points(values, self.radius) - self.centre).astype(np.float32)
        return Batch(points, values.present, points)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """The great-circle distance in kilometres."""
        chords = euclidean(batch.values, other.values)
        return 2 * self.radius * np.arcsin(np.minimum(chords / (2 * self.radius), 1))

    def describe(self, name: str, values: Wide, grouping: Grouping) -> Description:
        """The latitude and the longitude."""
        return by_columns(name, values, grouping)


def _points(values: Wide, radius: float) -> Floats:
    north, east = np.radians(values.values).T
    from_axis = np.cos(north)
    return radius * np.c_[from_axis * np.cos(east), from_axis * np.sin(east), np.sin(north)]
