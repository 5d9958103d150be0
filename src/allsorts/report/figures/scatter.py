"""The map as a still picture, from the points that the page's canvas is given."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from allsorts.core.nouns import Noun
from allsorts.core.wording import percent
from allsorts.report.appearance import MOST_DRAWN, SHAPES, colour_of
from allsorts.report.figures.axes import ChartAxis, Frame
from allsorts.report.figures.legends import badge, beside, named
from allsorts.report.figures.svg import Drawing, column, rect, tag, text, titled

_WIDTH, _HEIGHT, _LEGEND = 520, 400, 300


def map_of(summary: Mapping[str, Any], points: Mapping[str, Any]) -> Drawing:
    """A mark for each object or, without records, a square for each cell that holds several."""
    clusters, noun = summary["clusters"], Noun(*summary["noun"])
    upright = "Spread at random" if points["is_line"] else "Second direction"
    across, up = (ChartAxis(0, points["side"], (), label) for label in ("First direction", upright))
    frame = Frame(across, up, _WIDTH, _HEIGHT)
    numbers = [clusters[place]["cluster"] for place in points["place"]]
    if "counts" in points:
        marks, meaning = (
            _cells(frame, points, numbers),
            f"Each square pools five or more {noun.many}",
        )
    else:
        size = float(np.clip(62 / np.sqrt(len(numbers)), 2.2, 5))
        places = zip(frame.x(points["x"]), frame.y(points["y"]), numbers, strict=True)
        marks = "".join(_mark(x, y, size, number) for x, y, number in places)
        meaning = f"Each mark is one {noun.one}"
    if summary["n_sampled"] < summary["n_objects"] - summary["n_unplaced"]:
        meaning += f" of a sample of {summary['n_sampled']:,}"
    chart = frame.drawn(tag("g", marks, fill_opacity=0.8), _labels(frame, points, clusters))
    legend = column(*(_entry(each, "counts" not in points) for each in clusters[:MOST_DRAWN]))
    note = f"{meaning}. The axes have no units, and clusters that overlap here may be apart."
    title = f"Map of {noun.counted(summary['n_objects'])} by cluster"
    return titled(title, beside(chart, legend, 20), note=note)


def _mark(x: float, y: float, size: float, cluster: int) -> str:
    place = f"translate({x:g} {y:g}) scale({size:.1f})"
    return tag("path", d=SHAPES[cluster % len(SHAPES)], transform=place, fill=colour_of(cluster))


def _cells(frame: Frame, points: Mapping[str, Any], numbers: list[int]) -> str:
    counts, x, y = (np.array(points[name]) for name in ("counts", "x", "y"))
    halves = points["step"] * (0.35 + 0.6 * np.sqrt(counts / counts.max(initial=1))) / 2
    lefts, tops = frame.x(x - halves), frame.y(y + halves)
    widths, heights = frame.x(x + halves) - lefts, frame.y(y - halves) - tops
    return "".join(map(rect, lefts, tops, widths, heights, map(colour_of, numbers)))


def _labels(frame: Frame, points: Mapping[str, Any], clusters: list[dict[str, Any]]) -> str:
    """Each cluster's number at its middle, moved down past any that is there already."""
    marks, taken = [], list[complex]()
    for place, x, y in points["labels"]:
        spot, mark = complex(frame.x(x), frame.y(y)), badge(clusters[place]["cluster"])
        while any(abs(spot - other) < 22 for other in taken):
            spot += 3j
        taken.append(spot)
        left, top = spot.real - mark.width / 2, spot.imag - mark.height / 2
        marks += [rect(left - 2, top - 2, mark.width + 4, mark.height + 4, "#fff", rx=11)]
        marks += [mark.at(left, top)]
    return "".join(marks)


def _entry(cluster: Mapping[str, Any], has_shape: bool) -> Drawing:
    share = Drawing(34, 18, text(34, 13, percent(cluster["share"]), text_anchor="end"))
    entry = beside(share, named(cluster, _LEGEND))
    return (
        beside(Drawing(12, 18, _mark(6, 9, 4, cluster["cluster"])), entry) if has_shape else entry
    )
