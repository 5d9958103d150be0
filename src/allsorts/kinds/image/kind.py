"""Pictures, by a descriptor of their edges and colours that needs no download."""

import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import polars as pl
from PIL import Image

from allsorts.core.arrays import Array, Floats, Ints, evenly_spread
from allsorts.core.runner import BLOCK_WORK, blocks, run_each
from allsorts.core.settings import Share
from allsorts.core.sheet import PICTURE_SUFFIXES
from allsorts.core.values import Pictures
from allsorts.kernels.euclidean import euclidean, unit_rows
from allsorts.kernels.pixels import colour_counts, edge_histograms
from allsorts.kinds.base import Batch, Composite
from allsorts.kinds.encoders.blend import EvenBlend
from allsorts.kinds.encoders.encoded import Encoded
from allsorts.kinds.encoders.files import Pretrained
from allsorts.kinds.encoders.format1 import Format1PictureNetwork
from allsorts.kinds.encoders.hub import PICTURE_DEFAULT
from allsorts.kinds.encoders.pictures import PictureNetwork
from allsorts.kinds.image.colours import DescribedByColour
from allsorts.kinds.image.ranges import PixelRanges
from allsorts.kinds.image.thumbnails import deep_pixels, picture_or_none, thumbnail_or_none
from allsorts.parsing.base import ColumnParser
from allsorts.parsing.columns import GAPS, Column
from allsorts.parsing.detection import URL
from allsorts.parsing.gaps import spelled

_PATH = re.compile("(" + "|".join(map(re.escape, PICTURE_SUFFIXES)) + ")$", re.IGNORECASE)
_RANGED = 500  # pictures from which the range of their pixels is learned
_ENCODED_AT_ONCE = 8


class PictureParser(ColumnParser, tag="pictures"):
    """Reads pictures, and opens none. An address becomes a gap, with a note."""

    gaps: tuple[str, ...] = GAPS

    @classmethod
    def fit(cls, column: Column) -> Self:
        """Learn which entries are gaps."""
        return cls((*GAPS, *map(spelled, column.declared_codes)))

    def parse(self, column: Column) -> Pictures:
        """Paths, which start from the folder of the column's file, or pixels."""
        folder, cells = column.sheet.path.parent if column.sheet.path else Path.cwd(), column.cells
        sources, remote = np.full(len(cells), None, dtype=object), np.zeros(len(cells), dtype=bool)
        for row, cell in enumerate(cells if cells.dtype.is_nested() else cells.to_list()):
            if isinstance(cell, pl.Series | list):
                sources[row] = np.array(cell.to_list() if isinstance(cell, pl.Series) else cell)
            elif isinstance(cell, np.ndarray) or hasattr(cell, "getpixel"):
                sources[row] = cell
            elif cell is not None and (name := str(cell).strip()).lower() not in self.gaps:
                remote[row] = bool(URL.match(name))
                sources[row] = None if remote[row] else folder / name.replace("\\", "/")
        column.note_strays(remote, "local files")
        return Pictures(sources)


@dataclass(frozen=True)
class EncodedPicture(DescribedByColour, Encoded):
    """Pictures, by a vision model and the built-in descriptor together."""

    blending = EvenBlend

    ranges: PixelRanges = field(default_factory=PixelRanges)
    side: int = 256  # a JPEG is decoded at no less than twice this many pixels

    @classmethod
    def of(cls, name: str | bool, ranges: PixelRanges) -> Self:
        """With the encoder in a folder or on the hub. True stands for the default."""
        encoder = Pretrained.fetch(name if isinstance(name, str) else PICTURE_DEFAULT)
        (tried,) = PictureNetwork.of(encoder).vectors([Image.new("RGB", (cls.side, cls.side))])
        return cls(encoder, len(tried), ranges=ranges)

    def _vectors(self, values: Pictures, rows: Ints) -> dict[int, Floats]:
        network = PictureNetwork.of(self.encoder)
        read = partial(picture_or_none, side=self.side)
        if self.is_format1:
            network = Format1PictureNetwork.of(self.encoder)
            read = partial(thumbnail_or_none, side=network.side)

        def encode(block: slice) -> dict[int, Floats]:
            tried = {row: read(values.sources[row], ranges=self.ranges) for row in rows[block]}
            found = {row: picture for row, picture in tried.items() if picture is not None}
            return dict(zip(found, network.vectors(list(found.values())), strict=True))

        answers = run_each(encode, blocks(len(rows), self.object_work))
        return {row: vector for answer in answers for row, vector in answer.items()}

    @property
    def object_work(self) -> float:
        """Far more in truth, but a block is one batch."""
        return BLOCK_WORK / _ENCODED_AT_ONCE


@dataclass(frozen=True)
class Picture(DescribedByColour, Composite):
    """Gradient histograms (after Dalal and Triggs, 2005), with the colours and where they lie."""

    column_parser = PictureParser
    variants: ClassVar = {"encoder": EncodedPicture}
    needs_landmarks = False

    colour: float
    ranges: PixelRanges = field(default_factory=PixelRanges)
    side: int = 32  # every picture is reduced to a square of this many pixels
    edge_cells: int = 8  # along each side of the grid on which edges are summed
    colour_cells: int = 4
    directions: int = 8
    shades: int = 4  # of each of red, green and blue

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """The files of a folder of pictures, or cells that are grids of pixels."""
        if column.sheet.folder_of == "image":
            return "the files of a folder"
        dtype = column.cells.dtype
        is_grid = isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_nested()
        return "pictures" if is_grid or dtype == pl.Object else None

    @classmethod
    def detect(cls, column: Column) -> str | None:
        """Names that end as a picture's does."""
        return "paths of pictures" if column.share(_PATH) >= 0.5 else None

    @classmethod
    def fit(
        cls,
        values: Pictures,
        *,
        colour: Share = 0.35,
        encoder: str | bool = False,
        descriptor: Share = 0.5,
    ) -> Self | EncodedPicture:
        """Learn the pixels' range. ``colour`` is the share that colour has beside shape.

        A pretrained ``encoder`` adds what the pictures show: a hub name, a folder or True. The
        built-in ``descriptor`` then keeps that share.
        """
        sources = values.sources[values.present]
        deep = map(deep_pixels, sources[evenly_spread(len(sources), _RANGED)])
        ranges = PixelRanges.fit(pixels for pixels in deep if pixels is not None)
        if encoder is False:
            return cls(colour, ranges)
        return EncodedPicture.of(encoder, ranges).with_features(cls(colour, ranges), descriptor)

    def prepare(self, values: Pictures) -> Batch:
        """The descriptors. A picture that cannot be read is absent."""
        pixels = np.zeros((len(values.sources), self.side, self.side, 3), np.uint8)
        present = values.present
        for row in np.flatnonzero(present):
            if (picture := thumbnail_or_none(values.sources[row], self.side, self.ranges)) is None:
                present[row] = False
            else:
                pixels[row] = np.asarray(picture)
        descriptors = np.hstack(
            [
                (1 - self.colour) ** 0.5 * _edges(pixels, self.edge_cells, self.directions),
                (self.colour / 2) ** 0.5 * _palette(pixels, self.shades),
                (self.colour / 2) ** 0.5 * _layout(pixels, self.colour_cells),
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


def _edges(pixels: Array, cells: int, directions: int) -> Floats:
    """The root evens out strong and faint edges."""
    return unit_rows(np.sqrt(edge_histograms(pixels, cells, directions)))


def _palette(pixels: Array, shades: int) -> Floats:
    """The root of each colour's share, so that distance is Hellinger's."""
    return unit_rows(np.sqrt(colour_counts(pixels, shades)))


def _layout(pixels: Array, count: int) -> Floats:
    """Each cell's mean colour. Black is 2 from white, as far as two unit rows can be."""
    side = pixels.shape[1]
    step = side // count
    bands = pixels.reshape(-1, count, step, 3 * side).sum(axis=2, dtype=np.uint16)
    cells = bands.reshape(-1, count**2, step, 3).mean(axis=2) / (255 * step)
    rows = cells.reshape(-1, 3 * count**2)
    return rows * (2 / rows.shape[1] ** 0.5)
