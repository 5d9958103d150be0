"""The tables of outcomes, as plain data made from a summary."""

from collections.abc import Mapping, Sequence
from typing import Any

from allsorts.core.wording import least_percent, percent
from allsorts.explain.outcome_words import event_of, having, number
from allsorts.explain.significance import share_interval

_MOST_LEVELS = 6


def outcome_table(summary: Mapping[str, Any], name: str) -> dict[str, Any]:
    """A row for each cluster and one for all: the mean, or the shares of the main labels."""
    overall = summary["outcomes"][name]
    each = [*(cluster["outcomes"][name] for cluster in summary["clusters"]), overall]
    if "mean" in overall:
        levels, titles, rows = list[str](), ["Mean"], [[_mean_cell(own)] for own in each]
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
        "whiskers": _whiskers([row[0]["marks"] for row in rows]) if len(titles) == 1 else [],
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


def _whiskers(marks: Sequence[Sequence[float] | None]) -> list[list[float] | None]:
    """Each estimate and its two ends, on one scale from 3 to 97."""
    if not (known := [value for each in marks if each for value in each]):
        return []
    low, span = min(known), max(known) - min(known) or 1
    return [[round(3 + 94 * (x - low) / span, 1) for x in each] if each else None for each in marks]
