"""Any picture as upright RGB pixels, or as a small square of them."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin

from allsorts.core.arrays import Array
from allsorts.core.errors import InputError
from allsorts.kinds.image.ranges import PixelRanges

MOST_PIXELS = 80_000_000
MOST_JPEG_PIXELS = 250_000_000  # a JPEG is decoded at a fraction of its size
# Pillow goes by a file's contents, and would hand some other formats to outside programs.
_FORMATS = "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM", "JPEG2000"
_DAMAGED = OSError, ValueError, TypeError, SyntaxError, EOFError, struct.error  # as Pillow says it
_UPRIGHTING = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def thumbnail_or_none(source: Any, side: int, ranges: PixelRanges) -> Image.Image | None:
    """The same as `picture_or_none`, squeezed into a square."""
    picture = picture_or_none(source, side, ranges)
    return picture and picture.resize((side, side), Image.Resampling.BILINEAR, reducing_gap=3)


def picture_or_none(source: Any, side: int, ranges: PixelRanges) -> Image.Image | None:
    """A path, array or Pillow image, on white where it is clear. None if absent or damaged.

    A JPEG may be decoded at as little as twice the ``side``.
    """
    with _unless_damaged():
        if isinstance(source, Image.Image):
            return _upright(source, ranges)
        if isinstance(source, str | Path):
            with _opened(source, side) as picture:
                return _upright(picture, ranges)
        if source is not None:
            return _upright(_from_pixels(np.asarray(source), ranges), ranges)
    return None


def deep_pixels(source: Any) -> Array | None:
    """The pixels of a picture, if they need a range. No other picture is decoded."""
    with _unless_damaged():
        if isinstance(source, Image.Image):
            return np.asarray(source) if _is_deep(source) else None
        if isinstance(source, str | Path):
            with _opened(source, side=1) as picture:
                return deep_pixels(picture)
        pixels = np.asarray(source)
        return pixels if pixels.dtype.kind in "iuf" and pixels.dtype != np.uint8 else None
    return None


@contextmanager
def _unless_damaged() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGED:
        pass


@contextmanager
def _opened(path: str | Path, side: int) -> Iterator[Image.Image]:
    """The picture with only its header read, if it is within the limit."""
    picture: Image.Image
    try:  # `Image.open` would hold a JPEG to Pillow's limit on its full size
        picture, most = JpegImagePlugin.JpegImageFile(path), MOST_JPEG_PIXELS
    except SyntaxError:
        try:
            picture, most = Image.open(path, formats=_FORMATS), MOST_PIXELS
        except (Image.DecompressionBombError, Image.DecompressionBombWarning):
            raise _too_large(path, MOST_PIXELS) from None
    with picture:
        if picture.width * picture.height > most:
            raise _too_large(path, most)
        picture.draft("RGB", (2 * side, 2 * side))
        yield picture


def _too_large(path: str | Path, most: int) -> InputError:
    return InputError(f"The picture {path} has over {most:,} pixels. Save a smaller copy.")


def _is_deep(picture: Image.Image) -> bool:
    """Whether it has greys that Pillow would clip at 255."""
    return picture.mode.startswith(("I", "F"))


def _upright(picture: Image.Image, ranges: PixelRanges) -> Image.Image:
    picture.load()  # which sets a TIFF upright by itself
    with suppress(*_DAMAGED, KeyError):  # `exif_transpose` would fail on any odd tag
        picture = picture.transpose(_UPRIGHTING[picture.getexif()[ExifTags.Base.Orientation]])
    if _is_deep(picture):
        picture = _from_pixels(np.asarray(picture), ranges)
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    if not (picture.width and picture.height):
        raise ValueError("no pixels")
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _from_pixels(pixels: Array, ranges: PixelRanges) -> Image.Image:
    if not pixels.size:
        raise ValueError("no pixels")
    if pixels.ndim == 3 and pixels.shape[0] <= 4 < pixels.shape[2]:  # channels first
        pixels = np.moveaxis(pixels, 0, 2)
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[:, :, 0]
    if pixels.dtype == bool:
        pixels = np.where(pixels, 255, 0).astype(np.uint8)
    return Image.fromarray(pixels if pixels.dtype == np.uint8 else ranges.as_bytes(pixels))
