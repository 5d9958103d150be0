"""Pictures, by a descriptor of their edges and colours that needs no download."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.settings import Share
from allsorts.core.values import Form, Pictures
from allsorts.kernels.euclidean import euclidean, unit_rows
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.encoders import EncodedPicture
from allsorts.kinds.thumbnails import thumbnail_or_none

_SIDE = 32  # every picture is reduced to a square of this many pixels
_CELLS, _COLOUR_CELLS = 8, 4  # along each side: the grids on which edges and colours are summed
_DIRECTIONS = 8  # a power of two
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
        pixels = np.zeros((3, len(values.sources), _SIDE, _SIDE), np.uint8)
        present = values.present
        for row in np.flatnonzero(present):
            if (picture := thumbnail_or_none(values.sources[row], _SIDE)) is None:
                present[row] = False
            else:
                pixels[:, row] = np.asarray(picture).transpose(2, 0, 1)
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


def _edges(pixels: Ints) -> Floats:
    """How much edge runs in each direction in each cell. The root evens out strong and faint."""
    down, across = np.gradient(pixels.sum(axis=0, dtype=np.float32), axis=(1, 2))
    strength = np.sqrt(down**2 + across**2)
    direction = np.arctan2(down, across) * np.float32(_DIRECTIONS / np.pi)
    lower = np.floor(direction)
    cell = np.arange(_SIDE) * _CELLS // _SIDE
    first_bin = (cell[:, None] * _CELLS + cell) * _DIRECTIONS
    histograms = sum(
        _histograms(first_bin + _wrapped(nearest), _CELLS**2 * _DIRECTIONS, share)
        for nearest, share in [
            (lower, strength * (1 + lower - direction)),
            (lower + 1, strength * (direction - lower)),
        ]
    )
    return unit_rows(np.sqrt(np.maximum(histograms, 0)))


def _wrapped(directions: Floats) -> Ints:
    return directions.astype(np.int8) & (_DIRECTIONS - 1)  # as %, which is slow


def _palette(pixels: Ints) -> Floats:
    """The root of each colour's share, so that distance is Hellinger's."""
    red, green, blue = pixels // (256 // _SHADES)
    return unit_rows(np.sqrt(_histograms((red * _SHADES + green) * _SHADES + blue, _SHADES**3)))


def _layout(pixels: Ints) -> Floats:
    """Each cell's mean colour. Black is 2 from white, as far as two unit rows can be."""
    step = _SIDE // _COLOUR_CELLS
    bands = pixels.reshape(3, -1, _COLOUR_CELLS, step, _SIDE).sum(axis=3, dtype=np.uint16)
    cells = bands.reshape(3, -1, _COLOUR_CELLS**2, step).mean(axis=3) / (255 * step)
    rows = np.moveaxis(cells, 0, 2).reshape(-1, 3 * _COLOUR_CELLS**2)
    return rows * (2 / rows.shape[1] ** 0.5)


def _histograms(bins: Ints, n_bins: int, weights: Floats | None = None) -> Floats:
    places = bins + n_bins * np.arange(len(bins))[:, None, None]
    sums = np.bincount(
        places.ravel(), None if weights is None else weights.ravel(), n_bins * len(bins)
    )
    return sums.reshape(-1, n_bins).astype(np.float32)
