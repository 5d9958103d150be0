"""A summary in words: the terminal's one screen, and the sentences that the report shares."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from allsorts.core.errors import count_of
from allsorts.core.printable import aligned, printable
from allsorts.core.wording import YES, clipped, clipped_header, figure, least_percent, percent

_VERDICTS = {
    "clusters": "{objects} fall into {count} real groups.",
    "gradient": "{objects} form a continuum, cut here into {count} slices.",
    "none": "{objects} show no real groups: these {count} clusters only divide them up.",
}
_MOST_CLUSTERS, _MOST_OUTCOMES, _MOST_INFLUENCES = 14, 2, 5


def headline(summary: Mapping[str, Any]) -> str:
    """The verdict in a plain sentence."""
    objects, count = count_of(summary["n_objects"], "object"), summary["n_clusters"]
    if count == 1:
        hint = ", though they show signs of groups" if summary["verdict"] == "clusters" else ""
        return f"{objects} are left in one cluster{hint}."
    return _VERDICTS[summary["verdict"]].format(objects=objects, count=f"{count:,}")


def remarks(summary: Mapping[str, Any]) -> list[str]:
    """What tells the clusters apart, and who does not fit."""
    leading = list(summary["influence"].items())[:_MOST_INFLUENCES]
    shown = ", ".join(
        f"{clipped_header(name)} {percent(share)}" for name, share in leading if share
    )
    lines = [f"Told apart by: {shown}."] if len(leading) > 1 < summary["n_clusters"] else []
    if summary["n_outliers"]:
        lines.append(f"{count_of(summary['n_outliers'], 'outlier')}, put in the nearest cluster.")
    if summary["n_unplaced"]:
        lines.append(f"{count_of(summary['n_unplaced'], 'object')} with nothing to compare: -1.")
    return lines


def outcome_texts(summary: Mapping[str, Any]) -> dict[str, list[str]]:
    """The first outcomes, each with a short text for every cluster."""
    clusters, texts = summary["clusters"], {}
    for name in list(clusters[0]["outcomes"])[:_MOST_OUTCOMES]:
        outcomes = [cluster["outcomes"][name] for cluster in clusters]
        counts: Counter[str] = Counter()
        for outcome in outcomes:
            counts.update({k: s * outcome["known"] for k, s in outcome.get("shares", {}).items()})
        # Of two labels, every cluster shows the same, so that the figures can be compared.
        event = None
        if len(counts) == 2:
            event = min(counts, key=lambda level: (level.casefold() not in YES, counts[level]))
        texts[name] = [_outcome_text(outcome, event) for outcome in outcomes]
    return texts


def _outcome_text(outcome: Mapping[str, Any], event: str | None) -> str:
    if (bounds := outcome.get("at_least")) and event not in outcome.get("shares", {}):
        [(level, share)] = bounds.items()
        return f"≥{least_percent(share)} {clipped(level, 24)}"
    if shares := outcome.get("shares"):
        is_whole = sum(shares.values()) > 1 - 1e-9  # without records, rare labels are left out
        level = event if event and (is_whole or event in shares) else next(iter(shares))
        return f"{percent(shares.get(level, 0))} {clipped(level, 24)}"
    mean = outcome.get("mean")
    return "" if mean is None else f"mean {mean if isinstance(mean, str) else figure(mean)}"


def cluster_rows(summary: Mapping[str, Any]) -> list[list[str]]:
    """A header, then a row of text for each cluster that fits on a screen."""
    outcomes = outcome_texts(summary)
    rows = [
        [
            str(cluster["cluster"]),
            clipped(cluster["name"], 64),
            f"{cluster['size']:,} ({percent(cluster['share'])})",
            f"{cluster['confidence']:.2f}",
            *(texts[at] for texts in outcomes.values()),
        ]
        for at, cluster in enumerate(summary["clusters"][:_MOST_CLUSTERS])
    ]
    if (n_more := summary["n_clusters"] - len(rows)) > 0:
        rows.append(["…", f"and {n_more:,} more", *[""] * (2 + len(outcomes))])
    return [["#", "name", "size", "confidence", *(clipped(name, 24) for name in outcomes)], *rows]


def description(summary: Mapping[str, Any]) -> str:
    """One screen of text, without the notes."""
    lines = [headline(summary), "", *aligned(cluster_rows(summary)), ""]
    return "\n".join([*lines, *map(printable, remarks(summary))]).rstrip()
