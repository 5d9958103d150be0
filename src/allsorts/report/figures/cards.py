"""The charts of one cluster: its traits, and its curves and states over time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from allsorts.core.nouns import Noun
from allsorts.core.wording import clipped, figure, percent
from allsorts.explain.sentences import MARKS
from allsorts.report.charts import STATE_COLOURS, colour_of
from allsorts.report.figures.axes import Axis, Frame
from allsorts.report.figures.legends import key, named, patch
from allsorts.report.figures.rows import Row, row_chart
from allsorts.report.figures.svg import (
    BODY,
    GREY,
    INK,
    SOFT,
    TITLE,
    WIDTH,
    Drawing,
    column,
    grid,
    line,
    paragraph,
    text,
    text_width,
    titled,
)

TILE = 240  # the width of a trait or a curve
_GAP = 28
_OTHERS = {"stroke": "#7d8794", "fill_opacity": 0.15}
_LINES = ("low", "high", "mean", "median", "mode", "others")
_STATISTICS = {"change": "change", "swing": "swing", "shape": "bump"}


def card(cluster: Mapping[str, Any], summary: Mapping[str, Any]) -> Drawing:
    """All the charts of `View.card`, under the cluster's name."""
    number, noun = cluster["cluster"], Noun(*summary["noun"])
    tiles = [tile(trait, number) for trait in (*cluster["shared"], *cluster["own"])]
    curves = [chart for each in cluster["curves"] if (chart := curve(each, number))]
    n_columns = 4 if len(tiles) + len(curves) > 6 else 3
    width = n_columns * (TILE + _GAP) - _GAP
    facts = f"{noun.counted(cluster['size'])} ({percent(cluster['share'])})"
    if summary["n_clusters"] > 1:
        facts += f" · {MARKS[cluster['standing']]} · stability {cluster['stability']:.2f}"
    sides = [("this cluster", patch(colour_of(number))), (f"all other {noun.many}", patch(GREY))]
    return column(
        column(named(cluster, width, TITLE, is_bold=True), paragraph(facts, width, BODY), gap=4),
        *(states(each, width) or Drawing() for each in cluster["states"]),
        grid(tiles, n_columns, _GAP, 18),
        key(sides if tiles else [], width),
        grid(curves, n_columns, _GAP, 18),
        curve_key(cluster["curves"], number, width) if curves else Drawing(),
        gap=14,
    )


def tile(trait: Mapping[str, Any], cluster: int) -> Drawing:
    """How one measure is spread in a cluster and, in grey, outside it."""
    if "figures" not in trait:
        heading = paragraph(trait["label"], TILE, BODY, SOFT, is_bold=True)
        return replace(column(heading, paragraph("No figure for this cluster.", TILE)), width=TILE)
    effect = f"effect {abs(trait['effect']):.2f}" if trait["effect"] else ""
    ink = SOFT if abs(trait["effect"]) < 0.1 else INK
    heading = paragraph(_heading(trait), TILE - text_width(effect) - 6, BODY, ink, is_bold=True)
    heading = replace(heading, marks=heading.marks + text(TILE, BODY, effect, text_anchor="end"))
    chart = (_histogram if "histogram" in trait else _shares)(trait, colour_of(cluster))
    return column(heading, paragraph(_reading(trait), TILE, BODY, ink, most=4), chart, gap=3)


def _heading(trait: Mapping[str, Any]) -> str:
    if trait["aspect"] == "value" and "level" in trait:
        return f"{trait['label']}: {clipped(trait['level'])}"
    return trait[{"words": "label", "path": "level"}.get(trait["aspect"], "phrase")]


def _reading(trait: Mapping[str, Any]) -> str:
    """As in "mean 4.5, others 2"."""
    if trait["aspect"] in ("words", "path"):
        lead = f"has {trait['level']}:" if trait["aspect"] == "words" else "take this path:"
    elif "level" in trait:
        lead = ""
    else:
        mean = f"mean {trait['label']}" if "habit" in trait else "mean"
        lead = _STATISTICS.get(trait["aspect"], mean)
    inside, outside = (
        each if trait["exact"] or each[0] in "<>≥≤" else f"≈{each}" for each in trait["figures"]
    )
    return f"{lead} {inside}, others {outside}"


def _histogram(trait: Mapping[str, Any], colour: str) -> Drawing:
    bars = trait["histogram"]
    top = bars.get("top") or max(*bars["inside"], *bars["outside"])
    frame = Frame(Axis.between(bars["ticks"]), Axis(0, top), TILE, 46)
    return frame.drawn(
        frame.steps(bars["inside"], fill=colour, opacity=0.85),
        frame.steps(bars["outside"], fill=_OTHERS["stroke"], **_OTHERS),
    )


def _shares(trait: Mapping[str, Any], colour: str) -> Drawing:
    rows = [
        Row(
            paragraph(level, TILE * 0.55, fill=INK, most=4),
            inside,
            percent(inside),
            colour,
            outside,
        )
        for level, inside, outside in trait["shares"]
    ]
    return row_chart(rows, Axis(), TILE) if rows else Drawing(TILE, 1)


def limits(profiles: Sequence[Mapping[str, Any]]) -> tuple[float, float]:
    """The ends of a scale that holds all the lines of some profiles."""
    shown = [y for each in profiles for name in _LINES for y in each[name] or () if y is not None]
    return min(shown, default=0), max(shown, default=1)


def _line_styles(cluster: int) -> dict[str, dict[str, Any]]:
    colour = colour_of(cluster)
    return {
        "others": {"stroke": GREY, "stroke_width": 2},
        "mode": {"stroke": INK, "stroke_dasharray": "1.5 2"},
        "mean": {"stroke": colour, "stroke_width": 1.5, "stroke_dasharray": "5 3"},
        "median": {"stroke": colour, "stroke_width": 2.5},
    }


def curve(profile: Mapping[str, Any], cluster: int, width: float = TILE) -> Drawing | None:
    """The central curves of one variable, within the profile's limits. None if it is too sparse."""
    lines = {name: np.array(profile[name], float) for name in _LINES}
    if np.count_nonzero(~np.isnan(lines["median"])) < 2:
        return None
    times = np.array(profile["grid"])
    across = Axis.of_numbers(times[0], times[-1], profile["axis"])
    if profile["ticks"][0] != figure(times[0], np.ptp(times) / 5):  # dates
        across = replace(across, ticks=list(zip(times[[0, -1]], profile["ticks"], strict=True)))
    frame = Frame(across, Axis.of_numbers(*profile["limits"]), width, 40 + 0.3 * width)
    edge = np.r_[times, times[::-1]], np.r_[lines["low"], lines["high"][::-1]]
    paths = [
        frame.path(times, lines[name], stroke_linejoin="round", **style)
        for name, style in _line_styles(cluster).items()
        if len(lines[name])
    ]
    chart = frame.drawn(frame.path(*edge, colour_of(cluster), opacity=0.18), *paths)
    return titled(profile["label"], chart, size=BODY)


def curve_key(profiles: Sequence[Mapping[str, Any]], cluster: int, width: float) -> Drawing:
    """What the lines of some `curve` charts are."""
    lines = {name: line(0, 8, 20, 8, **style) for name, style in _line_styles(cluster).items()}
    entries = [
        ("median", lines["median"]),
        ("middle half", patch(colour_of(cluster), opacity=0.18)),
    ]
    entries.append(("mean", lines["mean"]))
    if any(each["mode"] for each in profiles):
        entries.append(("most typical member", lines["mode"]))
    return key([*entries, ("median of the others", lines["others"])], width)


def states(profile: Mapping[str, Any], width: float = WIDTH) -> Drawing | None:
    """A state distribution plot, with its key."""
    if not np.any(profile["shares"]):
        return None
    title = f"{clipped(profile['label'])}: the members in each state"
    return titled(title, state_layers(profile, width), state_key([profile], width), size=BODY)


def state_layers(profile: Mapping[str, Any], width: float) -> Drawing:
    """Each layer reaches down to the axis, so the highest is drawn first and no seam shows."""
    shares, up = np.array(profile["shares"], float), Axis.of_shares(0, 1, "Members", most=3)
    frame = Frame(Axis.between(profile["ticks"], profile["axis"]), up, width, 130)
    tops, shown = np.cumsum(shares, axis=0).clip(max=1), np.flatnonzero(shares.any(axis=1))
    return frame.drawn(*(frame.steps(tops[at], fill=STATE_COLOURS[at]) for at in shown[::-1]))


def state_key(profiles: Sequence[Mapping[str, Any]], width: float) -> Drawing:
    """The states that occur in some profiles of one field."""
    shares, names = np.array([each["shares"] for each in profiles], float), profiles[0]["states"]
    shown = np.flatnonzero(shares.any(axis=(0, 2)))
    entries = [(names[at], patch(STATE_COLOURS[at])) for at in shown]
    if shares.sum(axis=1).mean(axis=1).min() < 0.995:
        entries.append(("ended or unknown", patch("#fff", stroke=GREY)))
    return key(entries, width)


def states_by_cluster(clusters: Sequence[Mapping[str, Any]], at: int) -> Drawing:
    """One sequence field in each cluster, side by side."""
    shown = [each for each in clusters if np.any(each["states"][at]["shares"])]
    if not (profiles := [each["states"][at] for each in shown]):
        return Drawing()
    width, n_columns = 1.3 * TILE, 2 if len(shown) in (2, 4) else 3
    names = [named(each, width) for each in shown]
    height = max(name.height for name in names)
    panels = [
        column(replace(name, height=height), state_layers(profile, width), gap=2)
        for name, profile in zip(names, profiles, strict=True)
    ]
    charts = grid(panels, n_columns, _GAP, 16)
    title = f"{clipped(profiles[0]['label'])}: the members in each state, by cluster"
    return titled(title, charts, state_key(profiles, charts.width))
