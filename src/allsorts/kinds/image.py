"""Pictures, by a descriptor of their edges and colours that needs no download."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from allsorts.arrays import Floats, Ints
from allsorts.kernels.euclidean import euclidean, unit_rows
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.encoders import EncodedPicture
from allsorts.kinds.thumbnails import thumbnail_or_none
from allsorts.settings import Share
from allsorts.values import Form, Pictures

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
        pixels = np.zeros((len(values.sources), _SIDE, _SIDE, 3), np.float32)
        present = values.present
        for row in np.flatnonzero(present):
            if (picture := thumbnail_or_none(values.sources[row], _SIDE)) is None:
                present[row] = False
            else:
                pixels[row] = np.asarray(picture) / np.float32(255)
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


def _edges(pixels: Floats) -> Floats:
    """How much edge runs in each direction in each cell. The root evens out strong and faint."""
    down, across = np.gradient(pixels.mean(axis=3), axis=(1, 2))
    strength = np.hypot(down, across)
    direction = np.arctan2(down, across) * np.float32(_DIRECTIONS / np.pi)
    lower = np.floor(direction)
    cell = np.arange(_SIDE) * _CELLS // _SIDE
    first_bin = (cell[:, None] * _CELLS + cell) * _DIRECTIONS
    histograms = sum(
        _histograms(first_bin + nearest.astype(int) % _DIRECTIONS, _CELLS**2 * _DIRECTIONS, share)
        for nearest, share in [
            (lower, strength * (1 + lower - direction)),
            (lower + 1, strength * (direction - lower)),
        ]
    )
    return unit_rows(np.sqrt(np.maximum(histograms, 0)))


def _palette(pixels: Floats) -> Floats:
    """The root of each colour's share, so that distance is Hellinger's."""
    shades = np.minimum((pixels * _SHADES).astype(int), _SHADES - 1)
    colours = (shades[..., 0] * _SHADES + shades[..., 1]) * _SHADES + shades[..., 2]
    return unit_rows(np.sqrt(_histograms(colours, _SHADES**3, np.ones(colours.shape))))


def _layout(pixels: Floats) -> Floats:
    """Each cell's mean colour. Black is 2 from white, as far as two unit rows can be."""
    step = _SIDE // _COLOUR_CELLS
    cells = pixels.reshape(-1, _COLOUR_CELLS, step, _COLOUR_CELLS, step, 3).mean(axis=(2, 4))
    return cells.reshape(len(pixels), 3 * _COLOUR_CELLS**2) * (2 / (3 * _COLOUR_CELLS**2) ** 0.5)


def _histograms(bins: Ints, n_bins: int, weights: Floats) -> Floats:
    places = bins + n_bins * np.arange(len(bins))[:, None, None]
    sums = np.bincount(places.ravel(), weights.ravel(), n_bins * len(bins))
    return sums.reshape(-1, n_bins).astype(np.float32)
