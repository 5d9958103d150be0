"""Outcomes and survival in words, from a summary: that of a fit, or of a second cohort."""

from collections.abc import Mapping, Sequence
from typing import Any

from allsorts.core.answers import YES
from allsorts.core.errors import count_of
from allsorts.core.questions import clipped_header
from allsorts.core.wording import clipped, figure, least_percent, listed, percent

_MOST_OUTCOMES = 2
_SIGNIFICANT = 0.05
_LEAST_AT_RISK = 10  # in every cluster, at a time by which they are compared


def title_of(summary: Mapping[str, Any], name: str) -> str:
    """A column's label if its file gave it one, and otherwise its name."""
    return summary["labels"].get(name, name)


def outcome_texts(summary: Mapping[str, Any]) -> dict[str, list[str]]:
    """Survival and the outcomes that differ most, each with a short text for every cluster."""
    clusters, texts = summary["clusters"], _survival_texts(summary)
    for name, overall in list(summary["outcomes"].items())[:_MOST_OUTCOMES]:
        texts[title_of(summary, name)] = [_with_base(c, name, event_of(overall)) for c in clusters]
    return texts


def outcome_remarks(summary: Mapping[str, Any]) -> list[str]:
    """The overall figure and the test for each of the `outcome_texts`, and what else there is."""
    lines, outcomes = [], list(summary["outcomes"].items())
    if survival := summary["survival"]:
        lines.append(f"{survival_reading(survival)}{_finding(survival['logrank_p'], 'log-rank ')}")
    for name, overall in outcomes[:_MOST_OUTCOMES]:
        if text := _outcome_text(overall, event_of(overall)):
            about = "" if overall.get("exact", True) else "about "
            base = f"{about}{text} overall, of {overall['known']:,}."
            lines.append(
                f"{clipped_header(title_of(summary, name))}: {base}{_finding(overall['p'])}"
            )
    if rest := [clipped(title_of(summary, name), 24) for name, _ in outcomes[_MOST_OUTCOMES:]]:
        verb = "differs" if len(rest) == 1 else "differ"
        lines.append(f"{count_of(len(rest), 'more outcome')} {verb} less: {listed(rest)}.")
    return lines


def survival_reading(survival: Mapping[str, Any]) -> str:
    """What was taken for the event, so that a wrong reading is seen at once."""
    labels = " or ".join(clipped(label, 24) for label in survival["event_labels"])
    time, event, events = clipped(survival["time"]), clipped(survival["event"]), survival["events"]
    if not labels:
        return f"Survival: {event} shows no event in {survival['known']:,}."
    counted = "known for" if events is None else f"{count_of(events, 'event')} in"
    return f"Survival is {time} until {event} = {labels}: {counted} {survival['known']:,}."


def event_of(overall: Mapping[str, Any]) -> str | None:
    """Of two labels, the one that every cluster shows, so that the figures can be compared."""
    if len(shares := overall.get("shares", {})) != 2:
        return None
    return min(shares, key=lambda level: (level.casefold() not in YES, shares[level]))


def p_value(p: float) -> str:
    """As journals print it."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def number(value: float | str) -> str:
    """A mean or a median, which is text already if it is a date."""
    return value if isinstance(value, str) else figure(value)


def median_survival(own: Mapping[str, Any]) -> tuple[str, str]:
    """A median and its interval, or why there is none."""
    if own["median"] is None:
        return "" if own["interval"] is None else "not reached", ""
    low, high = own["interval"]
    ends = f"at least {figure(low)}" if high is None else f"{figure(low)} to {figure(high)}"
    return figure(own["median"]), ends


def landmark(summary: Mapping[str, Any]) -> tuple[float, list[Sequence[float] | None]] | None:
    """The last round time with enough at risk, and each cluster's survival then, with its ends."""
    each = [cluster["survival"] for cluster in summary["clusters"]]
    large = [own["at_risk"] for own in each if own["curve"] and own["known"] >= 3 * _LEAST_AT_RISK]
    columns = zip(summary["survival"]["ticks"], *large, strict=True)
    times = [time for time, *counts in columns if min(counts, default=0) >= _LEAST_AT_RISK]
    if len(times) < 2:
        return None
    return times[-1], [_at(own["curve"], times[-1], summary["survival"]["exact"]) for own in each]


def _at(curve: Mapping[str, Any] | None, time: float, has_every_step: bool) -> list[float] | None:
    if not curve or time > max(curve["time"], default=-1):
        return None
    if not (has_every_step or time in curve["time"]):
        return None
    last = sum(each <= time for each in curve["time"]) - 1
    return [curve[line][last] for line in ("surviving", "low", "high")]


def _survival_texts(summary: Mapping[str, Any]) -> dict[str, list[str]]:
    if not summary["survival"]:
        return {}
    each, time = [c["survival"] for c in summary["clusters"]], summary["survival"]["time"]
    medians = map(median_survival, each)
    texts = {f"median {time}": [f"{text} ({ends})" if ends else text for text, ends in medians]}
    if any(own["curve"] and own["median"] is None for own in each) and (found := landmark(summary)):
        texts[f"no event by {figure(found[0])}"] = [percent(s[0]) if s else "" for s in found[1]]
    return texts


def _finding(p: float | None, test: str = "") -> str:
    if p is None:
        return ""
    claim = "The clusters differ" if p < _SIGNIFICANT else "The differences could be chance"
    return f" {claim} ({test}{p_value(p)})."


def _with_base(cluster: Mapping[str, Any], name: str, event: str | None) -> str:
    """A cluster's figure, saying how many it is of if that is not all."""
    text = _outcome_text(outcome := cluster["outcomes"][name], event)
    is_partial = text and outcome["known"] < cluster["size"]
    return f"{text} (of {outcome['known']:,})" if is_partial else text


def _outcome_text(outcome: Mapping[str, Any], event: str | None) -> str:
    if (bounds := outcome.get("at_least")) and event not in outcome.get("shares", {}):
        [(level, share)] = bounds.items()
        return f"≥{least_percent(share)} {having(level)}"
    if shares := outcome.get("shares"):
        is_whole = sum(shares.values()) > 1 - 1e-9  # without records, rare labels are left out
        level = event if event and (is_whole or event in shares) else next(iter(shares))
        return f"{percent(shares.get(level, 0))} {having(level)}"
    if outcome.get("mean") is None:
        return ""
    total = outcome.get("share_of_total")
    return f"mean {number(outcome['mean'])}" + (f", {percent(total)} of total" if total else "")


def having(level: str) -> str:
    """A label as it reads after a share. "34% 1" would not."""
    return f"{'are ' if level.lstrip('-')[:1].isdigit() else ''}{clipped(level, 24)}"
