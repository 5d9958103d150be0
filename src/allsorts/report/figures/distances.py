"""Heat maps of pairs of objects, with their clusters along both sides."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.report.appearance import colour_of, data_address, ink_on
from allsorts.report.figures.axes import ChartAxis
from allsorts.report.figures.svg import (
    BODY,
    LINE,
    Drawing,
    column,
    paragraph,
    rect,
    tag,
    text,
    titled,
)

_SIDE, _STRIP = 300, 18
_PALE, _DARK = np.array([247, 249, 251]), np.array([18, 48, 92])


def heat_map(panel: Mapping[str, Any], strips: Sequence[tuple[int, float]]) -> Drawing:
    """One of the `heat_maps`. The strips are each cluster's number and its share of the side."""
    marks, start = [], float(_STRIP)
    for cluster, share in strips:
        colour, length = colour_of(cluster), share * _SIDE
        marks += [rect(start, 0, length, _STRIP - 2, colour)]
        marks += [rect(0, start, _STRIP - 2, length, colour)]
        if length > 7 * len(number := str(cluster)) + 3:
            style = {"fill": ink_on(colour), "font_size": 11, "text_anchor": "middle"}
            marks += [text(start + length / 2, 12, number, **style)]
            marks += [text(_STRIP / 2 - 1, start + length / 2 + 4, number, **style)]
        start += length
    whole = _STRIP + _SIDE
    square = Drawing(whole, whole, "".join(marks) + _shaded(panel["depths"], _STRIP, _SIDE))
    ends = ChartAxis.between(panel["ends"]).below(_STRIP, whole, whole)
    ramp = Drawing(whole, 8, _shaded(np.linspace(0, 1, 100)[None], 0, 8))
    scale = column(ramp, ends, gap=0)
    return titled(panel["title"], square, scale, paragraph(panel["meaning"], whole), size=BODY)


def _shaded(depths: Floats, y: float, height: float) -> str:
    pixels = (_PALE + depths[..., None] * (_DARK - _PALE)).astype(np.uint8)
    box = {"x": _STRIP, "y": y, "width": _SIDE, "height": height}
    picture = {"xlink:href": data_address(pixels), "preserveAspectRatio": "none"}
    # The old name for sharp pixels is the one that every program knows.
    image = tag("image", **box, **picture, image_rendering="optimizeSpeed")
    return image + tag("rect", **box, fill="none", stroke=LINE)
