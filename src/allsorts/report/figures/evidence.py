"""The charts that say how far to trust the clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from allsorts.core.nouns import Noun
from allsorts.core.questions import clipped_header
from allsorts.core.wording import percent
from allsorts.report.appearance import MOST_DRAWN, colour_of
from allsorts.report.figures.axes import ChartAxis, Frame
from allsorts.report.figures.legends import beside, key, named
from allsorts.report.figures.rows import Row, row_chart
from allsorts.report.figures.svg import (
    BODY,
    GREY,
    INK,
    NAVY,
    WIDTH,
    Drawing,
    column,
    paragraph,
    tag,
    titled,
)

_LABELS = 0.55 * WIDTH
_INDENT = 18
_SPLITS = {
    "position": "at a gap between them",
    "crowding": "by how crowded their surroundings are",
    "count": "only to reach the number asked for",
}


def stability(summary: Mapping[str, Any]) -> Drawing:
    """Each cluster's stability, against that of data without groups."""
    clusters, null = summary["clusters"][:MOST_DRAWN], summary["null_stability"]
    rows = [
        Row(named(c, _LABELS), c["stability"], f"{c['stability']:.2f}", colour_of(c["cluster"]))
        for c in clusters
    ]
    label = replace(paragraph("Similar data without groups", _LABELS, BODY), width=_LABELS)
    rows.append(Row(label, null, f"{null:.2f}", GREY))
    axis = ChartAxis.of_numbers(0, 1, "Share found again", most=3)
    note = f"The first {MOST_DRAWN} clusters." if len(clusters) < summary["n_clusters"] else ""
    return titled("Stability of each cluster", row_chart(rows, axis, WIDTH, null), note=note)


def influence(title: str, shares: Sequence[tuple[str, float]]) -> Drawing:
    """Each field's, or part's, share in telling the clusters apart."""
    rows = [
        Row(paragraph(clipped_header(name, 70), _LABELS, BODY, INK, most=2), share, percent(share))
        for name, share in shares
    ]
    top = min(1.05 * max(share for _, share in shares), 1) or 1
    axis = ChartAxis.of_shares(0, top, "Share of the difference between the clusters", most=5)
    return titled(f"Influence {title.lower()}", row_chart(rows, axis, WIDTH))


def counts(scores: Mapping[int, float], criterion: Sequence[str], chosen: int) -> Drawing:
    """The score that decided, for each number of clusters that has one."""
    (name, meaning), (tried, values) = criterion, np.array(sorted(scores.items())).T
    across = ChartAxis.of_numbers(tried[0] - 0.5, tried[-1] + 0.5, "Number of clusters", most=16)
    across = replace(across, ticks=[tick for tick in across.ticks if tick[0].is_integer()])
    room = 0.08 * (np.ptp(values) or 1)
    frame = Frame(
        across, ChartAxis.of_numbers(min(values) - room, max(values) + room, name), WIDTH, 170
    )

    def dot(x: float, y: float, is_chosen: bool) -> str:
        return tag("circle", cx=x, cy=y, r=6 if is_chosen else 3, fill=NAVY if is_chosen else GREY)

    dots = map(dot, frame.x(tried), frame.y(values), tried == chosen)
    chart = frame.drawn(frame.path(tried, values, stroke=GREY, stroke_width=1.5), *dots)
    legend = key([(f"Chosen: {chosen}", dot(10, 8, True))], WIDTH)
    return titled(f"{name} for each number of clusters", chart, legend, note=f"{name}: {meaning}.")


def tree(summary: Mapping[str, Any]) -> Drawing:
    """The splits of the `functional` method, each part indented under its whole."""
    root, noun = summary["evidence"]["method"]["tree"], Noun(*summary["noun"])
    clusters = {each["cluster"]: each for each in summary["clusters"]}

    def branch(node: Mapping[str, Any], width: float) -> Drawing:
        is_weighted = summary["case_weight"]
        size = percent(node["size"] / root["size"]) if is_weighted else noun.counted(node["size"])
        head = paragraph(size, width / 2, BODY, INK, is_bold=True)
        room = width - head.width - 6
        if "parts" in node:
            head = beside(head, paragraph(f"split {_SPLITS[node['split']]}", room, BODY))
            parts = [branch(part, max(width - _INDENT, WIDTH * 0.7)) for part in node["parts"]]
            return _with_branches(head, parts)
        if node["cluster"] in clusters:
            head = beside(head, named(clusters[node["cluster"]], room))
        stop = f"Not split further: {noun.into(node['stopped'])}." if "stopped" in node else ""
        return column(head, paragraph(stop, width), gap=1)

    whole = branch(root, WIDTH)
    return titled("The tree of splits", replace(whole, width=max(whole.width, WIDTH)))


def _with_branches(head: Drawing, parts: Sequence[Drawing]) -> Drawing:
    marks, y = [head.marks], head.height
    for part in parts:
        elbow = f"M6 {head.height + 1:g}V{y + 17:g}H{_INDENT - 3}"
        marks += [tag("path", d=elbow, fill="none", stroke=GREY), part.at(_INDENT, y + 8)]
        y += 8 + part.height
    return Drawing(max(head.width, *(_INDENT + part.width for part in parts)), y, "".join(marks))
