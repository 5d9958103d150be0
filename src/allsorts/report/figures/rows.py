"""Charts with a labelled row for each value: bars, or estimates with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

from allsorts.report.figures.axes import ChartAxis
from allsorts.report.figures.svg import (
    GREY,
    INK,
    NAVY,
    WASH,
    Drawing,
    line,
    rect,
    tag,
    text,
    text_width,
)

_GAP, _LEAST_HEIGHT = 8, 15


@dataclass(frozen=True)
class Row:
    """A value as a bar or, if it has an interval, as a dot. None is not drawn."""

    label: Drawing
    value: float | None
    figure: str
    colour: str = NAVY
    others: float | None = None  # a thin grey bar under its own
    interval: Sequence[float] = ()


def row_chart(
    rows: Sequence[Row], axis: ChartAxis, width: float, reference: float | None = None
) -> Drawing:
    """Labels, marks and figures in three columns, with an upright line at any reference."""
    start = max(row.label.width for row in rows) + _GAP
    end = width - max(text_width(row.figure) for row in rows) - _GAP
    marks, y = [], 0.0
    for row in rows:
        height = max(row.label.height, _LEAST_HEIGHT)
        middle = y + height / 2
        marks += [
            row.label.at(0, y),
            (_whisker if row.interval else _bar)(row, axis, start, end, middle),
            text(width, middle + 4, row.figure, text_anchor="end", fill=INK),
        ]
        y += height + 4
    if reference is not None:
        x = axis.place(reference, start, end)
        marks.append(line(x, 0, x, y, INK, stroke_dasharray="3 2"))
    if axis.ticks:
        below = axis.below(start, end, width)
        marks.append(below.at(0, y))
        y += below.height
    return Drawing(width, y, "".join(marks))


def _bar(row: Row, axis: ChartAxis, start: float, end: float, y: float) -> str:
    def length(value: float) -> float:
        return min(max(axis.place(value, 0, end - start), 0), end - start)

    if row.value is None:
        return ""
    bars = [(row.value, y - 5, 10, row.colour)]
    if row.others is not None:
        bars = [(row.value, y - 6, 7, row.colour), (row.others, y + 2, 4, GREY)]
    return "".join(
        rect(start, top, end - start, height, WASH) + rect(start, top, length(value), height, fill)
        for value, top, height, fill in bars
    )


def _whisker(row: Row, axis: ChartAxis, start: float, end: float, y: float) -> str:
    x, low, high = axis.place([row.value or 0, *row.interval], start, end)
    dot = tag("circle", cx=x, cy=y, r=4, fill=row.colour)
    return line(low, y, high, y, row.colour, stroke_width=2) + dot
