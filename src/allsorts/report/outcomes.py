"""The tables and charts of outcomes and survival, as plain data made from a summary."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from allsorts.core.wording import clipped, figure, least_percent, percent
from allsorts.explain.outcome_words import event_of, having, number
from allsorts.explain.significance import share_interval
from allsorts.report.charts import PALETTE

_MOST_LEVELS = 6
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM, _LINE = 560, 64, 540, 12, 262, 18  # of the survival chart
_MOST_CURVES = 10
_MOST_BANDS = 4  # more intervals would hide the curves


def outcome_table(summary: Mapping[str, Any], name: str) -> dict[str, Any]:
    """A row for each cluster and one for all: the mean, or the shares of the main labels."""
    overall = summary["outcomes"][name]
    each = [*(cluster["outcomes"][name] for cluster in summary["clusters"]), overall]
    if "mean" in overall:
        levels, titles, rows = [], ["Mean"], [[_mean_cell(own)] for own in each]
    else:
        event = event_of(overall)
        levels = [event] if event else list(overall.get("shares", {}))[:_MOST_LEVELS]
        levels = sorted(levels, key=int) if all(map(str.isdecimal, levels)) else levels
        titles = list(map(having, levels))
        rows = [[_share_cell(own, level) for level in levels] for own in each]
    return {
        "levels": levels,
        "titles": titles,
        "rows": list(zip(each, rows, strict=True)),
        "whiskers": whiskers([row[0]["marks"] for row in rows]) if len(titles) == 1 else [],
        "has_totals": any("share_of_total" in own for own in each),
    }


def _cell(text: str = "", ends: Sequence[str] = (), marks: Any = None) -> dict[str, Any]:
    return {"text": text, "interval": " to ".join(ends), "marks": marks}


def _mean_cell(own: Mapping[str, Any]) -> dict[str, Any]:
    if (mean := own.get("mean")) is None:
        return _cell()
    ends = own["interval"] or ()
    is_drawn = ends and not isinstance(mean, str)
    return _cell(number(mean), list(map(number, ends)), (mean, *ends) if is_drawn else None)


def _share_cell(own: Mapping[str, Any], level: str) -> dict[str, Any]:
    shares = own.get("shares", {})
    if level in own.get("at_least", {}):
        return _cell(f"≥{least_percent(own['at_least'][level])}")
    if level not in shares and sum(shares.values()) < 1 - 1e-9:  # it is rare, or withheld
        return _cell()
    share = shares.get(level, 0)
    ends = own["intervals"].get(level) or share_interval(0, own.get("effective_size", own["known"]))
    text = ("" if own.get("exact", True) else "≈") + percent(share)
    return _cell(text, list(map(percent, ends)), (share, *ends))


def whiskers(marks: Sequence[Sequence[float] | None]) -> list[list[float] | None]:
    """Each estimate and its two ends, on one scale from 3 to 97."""
    if not (known := [value for each in marks if each for value in each]):
        return []
    low, span = min(known), max(known) - min(known) or 1
    return [[round(3 + 94 * (x - low) / span, 1) for x in each] if each else None for each in marks]


def survival_chart(summary: Mapping[str, Any]) -> dict[str, Any] | None:
    """The Kaplan-Meier curves of the first clusters, above their numbers at risk."""
    survival, clusters = summary["survival"], summary["clusters"][:_MOST_CURVES]
    drawn = [(c["cluster"], c["survival"]) for c in clusters if c["survival"]["curve"]]
    drawn = [(number, own) for number, own in drawn if len(own["curve"]["time"]) > 1]
    if not drawn:
        return None
    last = max(survival["ticks"][-1], *(own["curve"]["time"][-1] for _, own in drawn))

    def across(times: Any) -> Any:
        return np.round(_LEFT + (_RIGHT - _LEFT) * np.asarray(times) / last, 1)

    def points(curve: Mapping[str, Any], line: str) -> list[str]:
        """In steps, unless only some points are known."""
        x, y = across(curve["time"]), _up(curve[line])
        if survival["exact"]:
            x, y = np.repeat(x, 2), np.r_[_TOP, np.repeat(y, 2)[:-1]]
        return list(dict.fromkeys(f"{a:g},{b:g}" for a, b in zip(x, y, strict=True)))

    lines = []
    for at, (cluster, own) in enumerate(drawn):
        curve = own["curve"]
        outline = [*points(curve, "high"), *points(curve, "low")[::-1]]
        lines.append({
            "cluster": cluster,
            "colour": PALETTE[cluster % len(PALETTE)],
            "line": " ".join(points(curve, "surviving")),
            "band": " ".join(outline) if len(drawn) <= _MOST_BANDS else "",
            "end": (across(curve["time"][-1]), _up(curve["surviving"][-1])),
            "y": _BOTTOM + (4 + at) * _LINE,
            "at_risk": own["at_risk"],
        })  # fmt: skip
    return {
        "width": _WIDTH, "height": lines[-1]["y"] + _LINE // 2,
        "left": _LEFT, "right": _RIGHT, "bottom": _BOTTOM, "spacing": _LINE,
        "times": [(across(tick), figure(tick)) for tick in survival["ticks"]],
        "shares": [(_up(share), percent(share)) for share in np.linspace(0, 1, 5)],
        "axis": clipped(survival["time"]),
        "lines": lines,
    }  # fmt: skip


def _up(shares: Any) -> Any:
    return np.round(_BOTTOM - (_BOTTOM - _TOP) * np.asarray(shares), 1)
