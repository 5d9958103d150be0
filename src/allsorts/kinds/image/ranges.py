"""Which values are black and white, in pictures whose pixels are not bytes."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from msgspec.structs import replace

from allsorts.core.arrays import Array, Floats
from allsorts.core.stored import Stored

_WHITES = (1, 2**8 - 1, 2**12 - 1, 2**16 - 1)  # shares, and the usual bit depths
_WILD = 8  # times the extreme of 95% of the pictures: a hot pixel, or a code for none


class PixelRanges(Stored, eq=True):
    """Black, and how far white is above it. Without a fitted range, a picture has its own."""

    whole: tuple[float, float] | None = None
    fractional: tuple[float, float] | None = None
    # A usual white is taken if the brightest pixel lies between these shares of it.
    least_fill: float = 0.25
    most_fill: float = 1.1

    @classmethod
    def fit(cls, pictures: Iterable[Array]) -> Self:
        """One range for all the pictures of whole numbers, and one for those of fractions."""
        extremes: dict[bool, list[tuple[float, float]]] = {True: [], False: []}
        for pixels in pictures:
            extremes[_is_whole(pixels)].append(_extremes(pixels))
        blank, ranges = cls(), {}
        for is_whole, name in (True, "whole"), (False, "fractional"):
            if extremes[is_whole]:
                low, high = np.array(extremes[is_whole]).T
                ranges[name] = blank._range(-_furthest(-low), _furthest(high), is_whole)
        return replace(blank, **ranges)

    def as_bytes(self, pixels: Array) -> Array:
        """The pixels from 0 to 255. Those beyond the range are clipped."""
        is_whole = _is_whole(pixels)
        fitted = self.whole if is_whole else self.fractional
        black, span = fitted or self._range(*_extremes(pixels), is_whole)
        lifted = (np.nan_to_num(pixels.astype(np.float64)) - black).clip(0, span)
        return np.rint(lifted * (255 / span)).astype(np.uint8)

    def _range(self, low: float, high: float, is_whole: bool) -> tuple[float, float]:
        span, whites = high - low, _WHITES[is_whole:]
        if is_whole or not span:  # whole numbers up to 255 are bytes, whatever their type
            span = max(span, whites[0])
        usual = (white for white in whites if self.least_fill < span / white <= self.most_fill)
        return low, float(next(usual, span))


def _is_whole(pixels: Array) -> bool:
    return pixels.dtype.kind in "iu"


def _extremes(pixels: Array) -> tuple[float, float]:
    """The least and the greatest of the finite pixels and 0."""
    values = pixels.astype(np.float64)
    values = values[np.isfinite(values)]
    return float(values.min(initial=0)), float(values.max(initial=0))


def _furthest(extremes: Floats) -> float:
    usual = np.quantile(extremes, 0.95, method="lower")
    return float(extremes[extremes <= _WILD * usual].max() if usual else extremes.max())
