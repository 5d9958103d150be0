"""Survival curves, and each cluster's outcomes with their intervals."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from allsorts.core.wording import clipped, figure
from allsorts.explain.outcome_words import p_value, survival_reading, title_of
from allsorts.report.appearance import MOST_DRAWN, PALETTE, colour_of
from allsorts.report.figures.axes import ChartAxis, Frame
from allsorts.report.figures.legends import badge, beside, cluster_legend
from allsorts.report.figures.rows import Row, row_chart
from allsorts.report.figures.svg import (
    BODY,
    INK,
    NAVY,
    WIDTH,
    Drawing,
    column,
    paragraph,
    tag,
    text,
    text_width,
    titled,
)
from allsorts.report.outcomes import outcome_table

_MOST_BANDS = 4  # more intervals would hide the curves
_ROW, _LEGEND = 20, 320


def survival(summary: Mapping[str, Any], *, is_wide: bool = False) -> Drawing | None:
    """The Kaplan-Meier curves of the first clusters, above their numbers at risk.

    A wide chart has its legend at the side, which suits a slide.
    """
    overall = summary["survival"]
    drawn = [c for c in summary["clusters"][: len(PALETTE)] if c["survival"]["curve"]]
    if not (drawn := [c for c in drawn if len(c["survival"]["curve"]["time"]) > 1]):
        return None
    curves = {each["cluster"]: each["survival"]["curve"] for each in drawn}
    last = max(overall["ticks"][-1], *(curve["time"][-1] for curve in curves.values()))
    widest = text_width(f"{max(each['survival']['at_risk'][0] for each in drawn):,}")
    ticks = [(tick, figure(tick)) for tick in overall["ticks"]]
    frame = Frame(
        ChartAxis(0, last, ticks, title_of(summary, overall["time"])),
        ChartAxis.of_shares(0, 1, "Share without the event"),
        WIDTH,
        230,
        least_left=30 + widest / 2,
        right_margin=22,
    )

    def points(curve: Mapping[str, Any], line: str) -> Any:
        """In steps, unless only some points are known."""
        if not overall["exact"]:
            return np.array([curve["time"], curve[line]], float)
        return np.array([np.repeat(curve["time"], 2), [1, *np.repeat(curve[line], 2)[:-1]]], float)

    bands, lines = [], []
    for cluster, curve in curves.items():
        colour = colour_of(cluster)
        if len(drawn) <= _MOST_BANDS:
            xs, ys = np.hstack([points(curve, "high"), points(curve, "low")[:, ::-1]])
            bands.append(frame.path(xs, ys, colour, opacity=0.13))
        xs, ys = points(curve, "surviving")
        lines.append(frame.path(xs, ys, stroke=colour, stroke_width=2, stroke_linejoin="round"))
    chart = frame.drawn(*bands, *lines, _end_labels(frame, curves))
    chart = column(chart, _at_risk(frame, drawn, overall["ticks"]))
    legend = cluster_legend(drawn, _LEGEND if is_wide else WIDTH)
    whole = beside(chart, legend, 16) if is_wide else column(chart, legend)
    return titled("Survival by cluster", whole, note=_survival_note(summary, len(drawn)))


def _end_labels(frame: Frame, curves: Mapping[int, Mapping[str, Any]]) -> str:
    """Each cluster's number where its curve ends, moved up past any that is there already."""
    marks, taken = [], list[complex]()
    for cluster, curve in sorted(curves.items(), key=lambda each: each[1]["surviving"][-1]):
        spot = complex(frame.x(curve["time"][-1]) + 3, frame.y(curve["surviving"][-1]) + 3)
        while any(abs(spot - other) < 13 for other in taken):
            spot += -1j if spot.imag > 10 else -1
        taken.append(spot)
        marks.append(text(spot.real, spot.imag, str(cluster), font_weight="bold"))
    numbers = "".join(marks)
    return tag("g", numbers, stroke="#fff", stroke_width=3) + tag("g", numbers, fill=INK)


def _at_risk(frame: Frame, clusters: Sequence[Mapping[str, Any]], times: list[float]) -> Drawing:
    marks = [text(0, 12, "Number at risk", font_weight="bold")]
    for row, cluster in enumerate(clusters, 1):
        marks.append(badge(cluster["cluster"]).at(0, row * _ROW))
        for x, count in zip(frame.x(times), cluster["survival"]["at_risk"], strict=True):
            marks.append(text(x, row * _ROW + 13, f"{count:,}", text_anchor="middle", fill=INK))
    return Drawing(WIDTH, (len(clusters) + 1) * _ROW + 4, "".join(marks))


def _survival_note(summary: Mapping[str, Any], n_drawn: int) -> str:
    overall = summary["survival"]
    note = f"{survival_reading(overall)} Kaplan-Meier curves"
    note += " with 95% bands" if n_drawn <= _MOST_BANDS else ""
    note += f", of {n_drawn} of the clusters" if n_drawn < len(summary["clusters"]) else ""
    note += ", weighted" if summary["case_weight"] else ""
    note += "." if overall["logrank_p"] is None else f"; log-rank {p_value(overall['logrank_p'])}."
    if not overall["exact"]:
        note += " They join points with five or more events between them, and the numbers at risk"
        note += " are rounded down to fives."
    return note


def estimates(summary: Mapping[str, Any], name: str) -> list[Drawing]:
    """A chart of an outcome's mean, or one for each main label's share."""
    table, overall, charts = outcome_table(summary, name), summary["outcomes"][name], []
    numbers = [each["cluster"] for each in summary["clusters"]]
    labels = [(badge(number), colour_of(number)) for number in numbers]
    labels.append((paragraph("All", WIDTH, BODY, INK), NAVY))
    note = "" if overall["p"] is None else f"{overall['test']} {p_value(overall['p'])}"
    for at, level in enumerate(table["levels"] or [None] * len(table["titles"])):
        cells, rows = [row[at] for _, row in table["rows"]], []
        if not (ends := [end for cell in cells for end in cell["marks"] or ()]):
            continue
        room = (max(ends) - min(ends)) / 20 or 0.05
        low, high = min(ends) - room, max(ends) + room
        for (label, colour), cell in zip(labels, cells, strict=True):
            value, *interval = cell["marks"] or [None]
            shown = figure(value, high - low) if interval and level is None else cell["text"]
            rows.append(Row(label, value, shown, colour, interval=interval))
        title = clipped(title_of(summary, name), 80)
        axis = ChartAxis.of_numbers(low, high, "Mean, with 95% interval")
        if level is not None:
            title += f": {clipped(level)}"
            axis = ChartAxis.of_shares(max(low, 0), min(high, 1), "Share, with 95% interval")
        chart = row_chart([*rows[:-1][:MOST_DRAWN], rows[-1]], axis, WIDTH, rows[-1].value)
        charts.append(titled(title, chart, note=note))
    return charts
