"""Pictures in words and in small: their main colours, and thumbnails to show."""

import numpy as np

from allsorts.core.arrays import Array
from allsorts.core.grouping import Grouping
from allsorts.core.runner import run_each
from allsorts.core.values import Labels, Pictures
from allsorts.kinds.base import Kind
from allsorts.kinds.description import Description, Measure
from allsorts.kinds.image.ranges import PixelRanges
from allsorts.kinds.image.thumbnails import thumbnail_or_none

_SIDE = 56
_HUES = {  # by the angle at which each ends. After the last, red begins again
    15: "red", 45: "orange or brown", 70: "yellow", 170: "green", 260: "blue", 300: "purple",
    345: "pink",
}  # fmt: skip
_COLOURS = (*_HUES.values(), "black", "grey", "white")


class DescribedByColour(Kind):
    """What the kinds of pictures share, however they compare them."""

    why_unusable = "their pictures could not be read"
    most_described = 500
    ranges: PixelRanges

    def describe(self, name: str, values: Pictures, grouping: Grouping) -> Description:
        """The main colour of each picture, and the picture itself."""
        pieces = run_each(self._small_pixels, np.array_split(values.sources, 16))
        pictures = [pixels for piece in pieces for pixels in piece]
        colours = Measure(name, f"main colour of {name}", _main_colours(pictures), "colour")
        return Description([colours], pictures=pictures)

    def _small_pixels(self, sources: Array) -> list[Array | None]:
        pictures = (thumbnail_or_none(source, _SIDE, self.ranges) for source in sources)
        return [None if picture is None else np.asarray(picture) for picture in pictures]


def _main_colours(pictures: list[Array | None]) -> Labels:
    """The commonest named colour of each picture, leaving out the colour of its corner."""
    codes = np.full(len(pictures), -1)
    if known := [at for at, pixels in enumerate(pictures) if pixels is not None]:
        pixels = np.array([p[::4, ::4].reshape(-1, 3) for p in pictures if p is not None], float)
        red, green, blue = pixels.transpose(2, 0, 1) / 255
        across, up = red - (green + blue) / 2, (green - blue) * 0.75**0.5
        hues = np.searchsorted(list(_HUES), np.degrees(np.arctan2(up, across)) % 360) % len(_HUES)
        greys = len(_HUES) + np.searchsorted([0.27, 0.85], (red + green + blue) / 3)
        colours = np.where(np.hypot(across, up) > 0.12, hues, greys)
        votes = np.where(colours == colours[:, :1], 0.01, 1)
        tallies = [(votes * (colours == at)).sum(axis=1) for at in range(len(_COLOURS))]
        codes[known] = np.argmax(tallies, axis=0)
    return Labels(codes, _COLOURS)
