"""Pictures, by a descriptor of their edges and colours that needs no download."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from allsorts.core.arrays import Array, Floats
from allsorts.core.settings import Share
from allsorts.core.values import Form, Pictures
from allsorts.kernels.euclidean import euclidean, unit_rows
from allsorts.kernels.pixels import colour_counts, edge_histograms
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.encoders import EncodedPicture
from allsorts.kinds.thumbnails import thumbnail_or_none

_SIDE = 32  # every picture is reduced to a square of this many pixels
_CELLS, _COLOUR_CELLS = 8, 4  # along each side: the grids on which edges and colours are summed
_DIRECTIONS = 8
_SHADES = 4  # of each of red, green and blue


@dataclass(frozen=True)
class Picture(Composite):
    """Gradient histograms (after Dalal and Triggs, 2005), with the colours and where they lie."""

    form: ClassVar[Form] = "pictures"
    needs_landmarks: ClassVar[bool] = False
    why_unusable: ClassVar[str] = "their pictures could not be read"
    colour: float

    @classmethod
    def fit(
        cls, values: Pictures, *, colour: Share = 0.35, encoder: str | bool = False
    ) -> Self | EncodedPicture:
        """There is nothing to learn. ``colour`` is the share that colour has beside shape.

        A pretrained ``encoder`` takes the descriptor's place: a hub name, a folder or True.
        """
        return cls(colour) if encoder is False else EncodedPicture.of(encoder)

    def prepare(self, values: Pictures) -> Batch:
        """The descriptors. A picture that cannot be read is absent."""
        pixels = np.zeros((len(values.sources), _SIDE, _SIDE, 3), np.uint8)
        present = values.present
        for row in np.flatnonzero(present):
            if (picture := thumbnail_or_none(values.sources[row], _SIDE)) is None:
                present[row] = False
            else:
                pixels[row] = np.asarray(picture)
        descriptors = np.hstack(
            [
                (1 - self.colour) ** 0.5 * _edges(pixels),
                (self.colour / 2) ** 0.5 * _palette(pixels),
                (self.colour / 2) ** 0.5 * _layout(pixels),
            ],
            dtype=np.float32,
        )
        return Batch(descriptors, present, descriptors)

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """Euclidean distance between the descriptors."""
        return euclidean(batch.values, other.values)

    @property
    def object_work(self) -> float:
        """Decoding dominates."""
        return 100_000


def _edges(pixels: Array) -> Floats:
    """The root evens out strong and faint edges."""
    return unit_rows(np.sqrt(edge_histograms(pixels, _CELLS, _DIRECTIONS)))


def _palette(pixels: Array) -> Floats:
    """The root of each colour's share, so that distance is Hellinger's."""
    return unit_rows(np.sqrt(colour_counts(pixels, _SHADES)))


def _layout(pixels: Array) -> Floats:
    """Each cell's mean colour. Black is 2 from white, as far as two unit rows can be."""
    step = _SIDE // _COLOUR_CELLS
    bands = pixels.reshape(-1, _COLOUR_CELLS, step, 3 * _SIDE).sum(axis=2, dtype=np.uint16)
    cells = bands.reshape(-1, _COLOUR_CELLS**2, step, 3).mean(axis=2) / (255 * step)
    rows = cells.reshape(-1, 3 * _COLOUR_CELLS**2)
    return rows * (2 / rows.shape[1] ** 0.5)
