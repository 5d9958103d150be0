"""What a text or an image part becomes when it is given an encoder."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.values import Pictures, Texts
from allsorts.kernels.euclidean import cosine, unit_rows
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.encoders.files import Pretrained


@dataclass(frozen=True)
class Encoded(Composite):
    """An encoder's vectors at unit length, compared by cosine."""

    needs_landmarks = False
    encoder: Pretrained
    width: int
    is_format1: bool = False  # see `allsorts.kinds.encoders.format1`

    @abstractmethod
    def _vectors(self, values: Any, rows: Ints) -> dict[int, Floats]:
        """The encoder's vector for each of some rows that can be read."""

    def prepare(self, values: Texts | Pictures) -> Batch:
        """The vectors. Without any object to encode, the encoder is not looked for."""
        vectors = np.zeros((len(values.present), self.width), np.float32)
        if values.present.any():
            for row, vector in self._vectors(values, np.flatnonzero(values.present)).items():
                vectors[row] = vector
        vectors = unit_rows(vectors)
        return Batch(vectors, vectors.any(axis=1), vectors)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """One minus the cosine."""
        return cosine(batch.values, other.values)

    @property
    def pair_work(self) -> float:
        """A matrix product."""
        return 10 + self.width / 20
