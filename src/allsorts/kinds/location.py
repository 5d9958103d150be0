"""Places on the Earth."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.values import Form, Wide
from allsorts.kernels.euclidean import euclidean
from allsorts.kinds.base import Batch, Composite

_RADIUS = 6371.0088  # the Earth's mean, in kilometres


@dataclass(frozen=True)
class Location(Composite):
    """A latitude and a longitude, as a point in space, so that no meridian or pole is an edge."""

    form: ClassVar[Form] = "places"
    needs_landmarks: ClassVar[bool] = False
    centre: Floats  # float32 keeps the streets of one town apart only when measured from nearby

    @classmethod
    def fit(cls, values: Wide) -> Self:
        """Learn the middle of the places."""
        points = _points(values)[values.present]
        return cls(np.median(points, axis=0) if len(points) else np.zeros(3))

    def prepare(self, values: Wide) -> Batch:
        """Kilometres from the middle, along three axes."""
        points = (_points(values) - self.centre).astype(np.float32)
        return Batch(points, values.present, points)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """The great-circle distance in kilometres."""
        chords = euclidean(batch.values, other.values)
        return 2 * _RADIUS * np.arcsin(np.minimum(chords / (2 * _RADIUS), 1))


def _points(values: Wide) -> Floats:
    north, east = np.radians(values.values).T
    from_axis = np.cos(north)
    return _RADIUS * np.c_[from_axis * np.cos(east), from_axis * np.sin(east), np.sin(north)]
