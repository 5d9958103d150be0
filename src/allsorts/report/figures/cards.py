"""The charts of one cluster: its traits, and its curves and states over time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from allsorts.core.nouns import Noun
from allsorts.core.wording import clipped, figure, percent
from allsorts.explain.phrases import answered
from allsorts.explain.sentences import MARKS
from allsorts.explain.traits import LEAST_EFFECT
from allsorts.report.appearance import STATE_COLOURS, about, colour_of
from allsorts.report.figures.axes import ChartAxis, Frame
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
_ASPECTS = {"change": "change", "swing": "swing", "shape": "bump"}


def card(cluster: Mapping[str, Any], summary: Mapping[str, Any]) -> Drawing:
    """All the charts of `View.card`, under the cluster's name."""
    number, noun = cluster["cluster"], Noun(*summary["noun"])
    tiles = [tile(trait, number) for trait in (*cluster["shared"], *cluster["own"])]
    courses = curves(cluster)
    n_columns = 4 if len(tiles) + len(courses) > 6 else 3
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
        grid(courses, n_columns, _GAP, 18),
        gap=14,
    )


def tile(trait: Mapping[str, Any], cluster: int) -> Drawing:
    """How one measure is spread in a cluster and, in grey, outside it."""
    if "figures" not in trait:
        heading = paragraph(trait["label"], TILE, BODY, SOFT, is_bold=True)
        return replace(column(heading, paragraph("No figure for this cluster.", TILE)), width=TILE)
    effect = f"effect {abs(trait['effect']):.2f}" if trait["effect"] else ""
    ink = SOFT if abs(trait["effect"]) < LEAST_EFFECT else INK
    room = 0.82 * (TILE - text_width(effect))  # without Arial, a bold font is up to a fifth wider
    heading = paragraph(_heading(trait), room, BODY, ink, most=6, is_bold=True)
    heading = replace(heading, marks=heading.marks + text(TILE, BODY, effect, text_anchor="end"))
    chart = (_histogram if "histogram" in trait else _shares)(trait, colour_of(cluster))
    return column(heading, paragraph(_reading(trait), TILE, BODY, ink, most=4), chart, gap=3)


def _heading(trait: Mapping[str, Any]) -> str:
    if trait["aspect"] == "value" and "level" in trait:
        return answered(trait["label"], clipped(trait["level"], 80))
    return trait[{"words": "label", "path": "level"}.get(trait["aspect"], "phrase")]


def _reading(trait: Mapping[str, Any]) -> str:
    """As in "mean 4.5, others 2". A share comes with its base."""
    subject, figures = trait["label"] if "habit" in trait else "", trait["figures"]
    is_exact = trait.get("middle", trait)["exact"]
    if middle := trait.get("middle"):
        lead = f"{subject} from {' to '.join(middle['ends'])}:"
        figures = percent(middle["inside"]), percent(middle["outside"])
    elif "level" in trait:
        leads = {"words": f"has {trait['level']}:", "path": "take this path:"}
        lead = leads.get(trait["aspect"], "")
    else:
        lead = f"{trait['statistic']} {_ASPECTS.get(trait['aspect'], subject)}"
    figures = [about(each, is_exact) for each in figures]
    if middle or "level" in trait:
        figures = [f"{each} of {n:,}" for each, n in zip(figures, trait["known"], strict=True)]
    return f"{lead} {figures[0]}, others {figures[1]}"


def _histogram(trait: Mapping[str, Any], colour: str) -> Drawing:
    bars = trait["histogram"]
    top = bars.get("top") or max(*bars["inside"], *bars["outside"])
    frame = Frame(ChartAxis.between(bars["ticks"]), ChartAxis(0, top), TILE, 46)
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
    return row_chart(rows, ChartAxis(), TILE) if rows else Drawing(TILE, 1)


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


def curves(cluster: Mapping[str, Any]) -> list[Drawing]:
    """A chart of the central curves of each variable that is not too sparse, with its key."""
    return [chart for each in cluster["curves"] if (chart := _curve(each, cluster["cluster"]))]


def _curve(profile: Mapping[str, Any], cluster: int) -> Drawing | None:
    lines = {name: np.array(profile[name], float) for name in _LINES}
    if np.count_nonzero(~np.isnan(lines["median"])) < 2:
        return None
    times = np.array(profile["grid"])
    across = ChartAxis.of_numbers(times[0], times[-1], profile["axis"])
    if profile["ticks"][0] != figure(times[0], np.ptp(times) / 5):  # dates
        across = replace(across, ticks=list(zip(times[[0, -1]], profile["ticks"], strict=True)))
    frame = Frame(across, ChartAxis.of_numbers(*profile["limits"]), TILE, 120)
    edge = np.r_[times, times[::-1]], np.r_[lines["low"], lines["high"][::-1]]
    paths = [
        frame.path(times, lines[name], stroke_linejoin="round", **style)
        for name, style in _line_styles(cluster).items()
        if len(lines[name])
    ]
    chart = frame.drawn(frame.path(*edge, colour_of(cluster), opacity=0.18), *paths)
    return titled(profile["label"], chart, _curve_key(cluster, bool(profile["mode"])), size=BODY)


def _curve_key(cluster: int, has_mode: bool) -> Drawing:
    lines = {name: line(0, 8, 20, 8, **style) for name, style in _line_styles(cluster).items()}
    entries = [(name, lines[name]) for name in ("median", "mean", "others")]
    entries.append(("middle half", patch(colour_of(cluster), opacity=0.18)))
    return key([*entries, ("typical member", lines["mode"])] if has_mode else entries, TILE)


def states(profile: Mapping[str, Any], width: float = WIDTH) -> Drawing | None:
    """A state distribution plot, with its key."""
    if not np.any(profile["shares"]):
        return None
    title = f"{clipped(profile['label'])}: the members in each state"
    return titled(title, _state_layers(profile, width), _state_key([profile], width), size=BODY)


def _state_layers(profile: Mapping[str, Any], width: float) -> Drawing:
    """Each layer reaches down to the axis, so the highest is drawn first and no seam shows."""
    shares, up = np.array(profile["shares"], float), ChartAxis.of_shares(0, 1, "Members", most=3)
    frame = Frame(ChartAxis.between(profile["ticks"], profile["axis"]), up, width, 130)
    tops, shown = np.cumsum(shares, axis=0).clip(max=1), np.flatnonzero(shares.any(axis=1))
    return frame.drawn(*(frame.steps(tops[at], fill=STATE_COLOURS[at]) for at in shown[::-1]))


def _state_key(profiles: Sequence[Mapping[str, Any]], width: float) -> Drawing:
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
        column(replace(name, height=height), _state_layers(profile, width), gap=2)
        for name, profile in zip(names, profiles, strict=True)
    ]
    charts = grid(panels, n_columns, _GAP, 16)
    title = f"{clipped(profiles[0]['label'])}: the members in each state, by cluster"
    return titled(title, charts, _state_key(profiles, charts.width))
