"""Any picture as a small upright square of RGB pixels."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from allsorts.core.arrays import Array
from allsorts.core.errors import InputError

MOST_PIXELS = 80_000_000
_WHITES = (1, 2**8 - 1, 2**12 - 1, 2**16 - 1)  # shares, and the usual bit depths


def thumbnail_or_none(source: Any, side: int) -> Image.Image | None:
    """The `thumbnail`, or None for a picture that is absent or damaged."""
    try:
        return None if source is None else thumbnail(source, side)
    except InputError:
        raise
    except (OSError, ValueError, TypeError, SyntaxError):  # Pillow's ways to say "damaged"
        return None


def thumbnail(source: Any, side: int) -> Image.Image:
    """A path, pixel array or Pillow image as an upright RGB square, on white where it is clear."""
    if isinstance(source, Image.Image):
        return _reduced(source.copy(), side)
    if not isinstance(source, str | Path):
        return _reduced(Image.fromarray(_as_bytes(np.asarray(source))), side)
    too_large = f"The picture {source} has over {MOST_PIXELS:,} pixels. Save a smaller copy."
    try:
        picture = Image.open(source)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(too_large) from None
    with picture:
        if picture.width * picture.height > MOST_PIXELS:
            raise InputError(too_large)
        picture.draft("RGB", (2 * side, 2 * side))  # a JPEG can decode at a fraction of its size
        return _reduced(picture, side)


def _reduced(picture: Image.Image, side: int) -> Image.Image:
    """The picture is used up."""
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith(("I", "F")):  # Pillow would clip these deep greys at 255
        picture = Image.fromarray(_as_bytes(np.asarray(picture)))
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    picture = picture if picture.mode == "RGB" else picture.convert("RGB")
    return picture.resize((side, side), Image.Resampling.BILINEAR, reducing_gap=3)


def _as_bytes(pixels: Array) -> Array:
    """Pixels from 0 to 255. White is that of the least depth which holds them."""
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[:, :, 0]
    if pixels.ndim == 3 and pixels.shape[0] <= 4 < pixels.shape[2]:  # channels first
        return _as_bytes(np.moveaxis(pixels, 0, 2))
    if pixels.dtype == np.uint8:
        return pixels
    is_whole = pixels.dtype.kind in "iu"
    pixels = np.nan_to_num(pixels.astype(np.float64))
    pixels -= min(pixels.min(), 0)
    brightest = pixels.max()
    full = next((white for white in _WHITES[is_whole:] if brightest <= white), brightest)
    return np.rint(pixels * (255 / full)).astype(np.uint8)
