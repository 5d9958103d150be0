"""What a text or an image part becomes when it is given an encoder."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.values import Pictures, Texts
from allsorts.kernels.euclidean import cosine, unit_rows
from allsorts.kinds.base import Batch, Composite, product_work
from allsorts.kinds.encoders.blend import EvenBlend, TopicBlend
from allsorts.kinds.encoders.files import Pretrained


@dataclass(frozen=True)
class Encoded(Composite):
    """An encoder's vectors at unit length, alone or blended with a built-in kind's features."""

    needs_landmarks = False
    blending: ClassVar[type[TopicBlend | EvenBlend]]

    encoder: Pretrained
    width: int
    is_format1: bool = False  # see `allsorts.kinds.encoders.format1`
    built_in: Composite | None = None
    share: float = 0  # that the built-in kind has
    blend: TopicBlend | EvenBlend | None = None  # learned by `completed`

    def with_features(self, built_in: Composite, share: float) -> Self:
        """A copy that gives a share to the features of a fitted kind."""
        return replace(self, built_in=built_in, share=share) if share else self

    @abstractmethod
    def _vectors(self, values: Any, rows: Ints) -> dict[int, Floats]:
        """The encoder's vector for each of some rows that can be read."""

    def prepare(self, values: Texts | Pictures) -> Batch:
        """The rows. Until the blend is learned, vectors and features lie side by side."""
        vectors = np.zeros((len(values.present), self.width), np.float32)
        if values.present.any():  # or else the encoder need not be on this machine
            for row, vector in self._vectors(values, np.flatnonzero(values.present)).items():
                vectors[row] = vector
        rows = unit_rows(vectors)
        if self.built_in:
            features: Any = self.built_in.prepare(values).features
            rows = np.hstack([rows, features], dtype=np.float32)
        return self._blended(Batch(rows, vectors.any(axis=1), rows))

    def completed(self, batch: Batch) -> tuple[Self, Batch]:
        """Learn the blend. Here, and not in ``fit``, the objects are encoded once and in blocks."""
        if not (self.built_in and batch.present.any()):
            return self, batch
        vectors, features = np.hsplit(batch.values[batch.present], [self.width])
        kind = replace(self, blend=self.blending.fit(vectors, features, self.share))
        return kind, kind._blended(batch)

    def _blended(self, batch: Batch) -> Batch:
        if self.blend is None:
            return batch
        rows = self.blend.apply(*np.hsplit(batch.values, [self.width]))
        return Batch(rows, batch.present, rows)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """Half the squared distance, which for rows of unit length is one minus the cosine."""
        return cosine(batch.values, other.values)

    @property
    def pair_work(self) -> float:
        """A matrix product."""
        return product_work(self.width)
