"""Where the members of the clusters go at another count, or in another grouping."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.wording import percent
from allsorts.report.appearance import colour_of
from allsorts.report.figures.svg import INK, SOFT, WIDTH, Drawing, rect, tag, text, titled

_NODE, _GAP, _LABEL = 12, 16, 62
_WHOLE = 170  # the height of all the objects


def flow(clusters: Sequence[Mapping[str, Any]], grouping: Mapping[str, Any]) -> Drawing:
    """Ribbons from these clusters to those of one of the `groupings`, as thick as their shares."""
    shares, sizes = np.array(grouping["shares"]), np.array(grouping["sizes"])
    own = np.array([each["share"] for each in clusters])
    sources = np.arange(len(own)) @ shares / sizes.clip(1e-30)
    order = np.argsort(sources, kind="stable")  # so that few ribbons cross
    height = _WHOLE + _GAP * max(shares.shape)
    lefts, rights = _stacked(own, np.arange(len(own)), height), _stacked(sizes, order, height)
    start, end = _LABEL + _NODE, WIDTH - _LABEL - _NODE
    marks, leaving, arriving = [], lefts.copy(), rights.copy()
    for at, cluster in enumerate(clusters):
        for to in order[shares[at, order] > 0]:
            thickness = _WHOLE * shares[at, to]
            outline = _ribbon(start, end, leaving[at], arriving[to], thickness)
            marks.append(tag("path", d=outline, fill=colour_of(cluster["cluster"]), opacity=0.42))
            leaving[at] += thickness
            arriving[to] += thickness
    for cluster, y, share in zip(clusters, lefts, own, strict=True):
        marks.append(_node(cluster["cluster"], share, _LABEL, y, colour_of(cluster["cluster"])))
    for letter, y, share in zip(grouping["letters"], rights, sizes, strict=True):
        marks.append(_node(letter, share, end, y, SOFT))
    title = f"From these {len(clusters)} to {grouping['title']}"
    return titled(title, Drawing(WIDTH, height, "".join(marks)))


def _stacked(shares: Floats, order: Ints, height: float) -> Floats:
    """The tops of nodes that lie one under another, evenly apart."""
    heights, tops = _WHOLE * shares[order], np.empty(len(order))
    gap = (height - heights.sum()) / len(order)
    tops[order] = np.cumsum(heights + gap) - heights - gap / 2
    return tops


def _ribbon(start: float, end: float, left: float, right: float, thickness: float) -> str:
    middle, low_left, low_right = (start + end) / 2, left + thickness, right + thickness
    top = f"M{start} {left:.1f}C{middle:g} {left:.1f} {middle:g} {right:.1f} {end} {right:.1f}"
    back = f"C{middle:g} {low_right:.1f} {middle:g} {low_left:.1f} {start} {low_left:.1f}"
    return f"{top}V{low_right:.1f}{back}Z"


def _node(name: object, share: float, x: float, y: float, colour: str) -> str:
    first, middle = (0 if x < WIDTH / 2 else x + _NODE + 6), y + _WHOLE * share / 2 + 4
    return (
        rect(x, y, _NODE, max(_WHOLE * share, 1), colour, rx=2)
        + text(first, middle, str(name), fill=INK, font_weight="bold")
        + text(first + _LABEL - 6, middle, percent(share), text_anchor="end")
    )
