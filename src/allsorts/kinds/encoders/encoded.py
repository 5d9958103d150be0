"""What a text or an image part becomes when it is given an encoder."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.values import Pictures, Texts
from allsorts.kernels.euclidean import cosine, unit_rows
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.encoders.cache import VectorCache
from allsorts.kinds.encoders.files import Pretrained
from allsorts.kinds.encoders.networks import PictureNetwork, TextNetwork, network_in


@dataclass(frozen=True)
class Encoded(Composite):
    """An encoder's vectors at unit length, compared by cosine."""

    needs_landmarks = False
    default: ClassVar[str]
    network: ClassVar[type[TextNetwork | PictureNetwork]]
    encoder: Pretrained
    width: int

    @classmethod
    def of(cls, name: str | bool) -> Self:
        """With the encoder in a folder or on the hub; True stands for the default."""
        encoder = Pretrained.fetch(name if isinstance(name, str) else cls.default)
        network = network_in(encoder.folder, encoder.fingerprint, cls.network)
        with VectorCache(encoder.fingerprint, network.encode) as cache:
            return cls(encoder, len(cache.vector(network.blank)))

    @abstractmethod
    def _content(self, values: Any, row: int, network: Any) -> bytes | None:
        """All that the network sees of one object, or None if it cannot be read."""

    def prepare(self, values: Texts | Pictures) -> Batch:
        """The vectors. Each object runs alone, so that no padding or batch can change its own."""
        rows, present = np.zeros((len(values.present), self.width), np.float32), values.present
        if present.any():
            network = network_in(self.encoder.folder, self.encoder.fingerprint, self.network)
            with VectorCache(self.encoder.fingerprint, network.encode) as cache:
                for row in np.flatnonzero(present).tolist():
                    if content := self._content(values, row, network):
                        rows[row] = cache.vector(content)
        rows = unit_rows(rows)
        return Batch(rows, rows.any(axis=1), rows)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """One minus the cosine."""
        return cosine(batch.values, other.values)

    @property
    def pair_work(self) -> float:
        """A matrix product."""
        return 10 + self.width / 20

    @property
    def object_work(self) -> float:
        """Far more in truth, but each block also opens the cache."""
        return 500_000
