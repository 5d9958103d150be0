"""What says which colour is which: clusters' badges and names, and other keys."""

from collections.abc import Iterable, Mapping
from typing import Any

from allsorts.report.appearance import colour_of, ink_on
from allsorts.report.figures.svg import BODY, INK, Drawing, column, flowed, paragraph, rect, text

_BADGE, _SWATCH = 18, 20


def badge(cluster: int) -> Drawing:
    """A cluster's number on its colour."""
    colour, width = colour_of(cluster), max(_BADGE, 8 + 7 * len(str(cluster)))
    style = {"fill": ink_on(colour), "font_weight": "bold", "font_size": 11}
    number = text(width / 2, 13, str(cluster), text_anchor="middle", **style)
    return Drawing(width, _BADGE, rect(0, 0, width, _BADGE, colour, rx=_BADGE / 2) + number)


def beside(first: Drawing, second: Drawing, gap: float = 6) -> Drawing:
    """Two drawings in a row, with the title of the second."""
    start, height = first.width + gap, max(first.height, second.height)
    return Drawing(start + second.width, height, first.marks + second.at(start, 0), second.title)


def named(
    cluster: Mapping[str, Any], width: float, size: float = BODY, *, is_bold: bool = False
) -> Drawing:
    """A cluster's badge and name. In the page, the name follows the reader's edits."""
    mark = badge(number := cluster["cluster"])
    room = width - mark.width - 6
    edits = {"data_name": number, "data_room": int(room / (0.55 * size))}
    return beside(
        mark, paragraph(cluster["name"], room, size, INK, is_bold=is_bold, most=3, **edits)
    )


def cluster_legend(clusters: Iterable[Mapping[str, Any]], width: float) -> Drawing:
    """A line for each cluster, so that a name has room to grow."""
    return column(*(named(each, width) for each in clusters), gap=4)


def key(swatches: Iterable[tuple[str, str]], width: float) -> Drawing:
    """Labels, each after its marks, which lie in a box 20 wide and 16 high."""
    entries = [
        beside(Drawing(_SWATCH, 16, marks), paragraph(label, width - _SWATCH - 6, most=2), 4)
        for label, marks in swatches
    ]
    return flowed(entries, width)


def patch(fill: str, **style: object) -> str:
    """The swatch of an area."""
    return rect(1, 3, _SWATCH - 2, 10, fill, **style)
