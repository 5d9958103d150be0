"""A summary in words: the terminal's one screen, and the sentences that the report shares."""

import textwrap
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from allsorts.core.errors import count_of
from allsorts.core.nouns import Noun
from allsorts.core.printable import aligned, printable
from allsorts.core.questions import clipped_header
from allsorts.core.wording import clipped, percent
from allsorts.explain.levels import level_lines
from allsorts.explain.outcome_words import outcome_remarks, outcome_texts, title_of

MARKS = {"real": "real group", "slice": "slice", "unstable": "unstable"}
_MEANINGS = {
    "real": "A real group stands apart: few objects lie between it and the others.",
    "slice": "A slice is a useful segment, but shades into the next: its edge is a choice.",
    "unstable": "An unstable segment could come out differently in another sample.",
}
_FOLLOWING = [  # at the bounds of Cohen (1988)
    (0.5, "still follow it closely"),
    (0.3, "still follow it in part"),
    (0.1, "still follow it a little"),
    (0.0, "hardly follow it"),
]
_MOST_CLUSTERS, _MOST_INFLUENCES, _NAME_WIDTH = 14, 5, 56


def headline(summary: Mapping[str, Any]) -> str:
    """The verdict in plain words, which claim only what was tested."""
    objects = Noun(*summary["noun"]).counted(summary["n_objects"])
    has_groups = summary["n_real_groups"] > 1
    claim = _on_groups(summary) if has_groups else _without_groups(summary)
    if not summary["is_near_thing"]:
        return f"{objects} {claim}."
    doubt = "the groups only just pass" if has_groups else "there are faint signs of groups"
    return f"{objects} {claim}. It is a near thing: {doubt}."


def _on_groups(summary: Mapping[str, Any]) -> str:
    count, n_groups = summary["n_clusters"], summary["n_real_groups"]
    groups, n_real = f"{n_groups:,} real groups", sum(c["is_real"] for c in summary["clusters"])
    if count == 1:
        return f"are left in one cluster, though they hold {groups}"
    if n_real == count:
        joined = f", joined here into {count:,} segments" if count < n_groups else ""
        return f"fall into {groups}{joined}"
    if n_real:
        real = "is a real group" if n_real == 1 else "are real groups"
        return f"hold {groups}. {n_real:,} of these {count:,} segments {real}; {_rest(summary)}"
    if count > n_groups:
        return f"fall into {groups}, cut here into {count:,} segments"
    return f"hold {groups}, which these {count:,} segments do not follow closely"


def _rest(summary: Mapping[str, Any]) -> str:
    standings = [each["standing"] for each in summary["clusters"] if not each["is_real"]]
    if len(standings) == 1:
        return "the other is " + ("a slice" if standings == ["slice"] else "unstable")
    words = {"slice": "slices", "unstable": "unstable"}
    return "the others are " + " or ".join(word for key, word in words.items() if key in standings)


def _without_groups(summary: Mapping[str, Any]) -> str:
    if (count := summary["n_clusters"]) == 1:
        return "are left in one cluster"
    if summary["verdict"] == "gradient":
        return f"form a continuum, cut here into {count:,} slices"
    return f"show no real groups: these {count:,} clusters only divide them up"


def marks(summary: Mapping[str, Any]) -> list[str]:
    """Whether each cluster is a real group, a slice or unstable. A lone one is none of them."""
    is_marked = summary["n_clusters"] > 1
    return [MARKS[each["standing"]] if is_marked else "" for each in summary["clusters"]]


def legend(summary: Mapping[str, Any]) -> list[str]:
    """What the marks on these clusters mean."""
    standings = {each["standing"] for each in summary["clusters"]}
    is_marked, noun = summary["n_clusters"] > 1, Noun(*summary["noun"])
    return [
        noun.into(meaning) for key, meaning in _MEANINGS.items() if key in standings and is_marked
    ]


def on_confidence(summary: Mapping[str, Any]) -> str:
    """What a cluster's confidence means."""
    one = Noun(*summary["noun"]).one
    return f"Confidence, up to 1, is how clearly the average {one} is in this cluster and no other."


def _on_adjusting(name: str, found: Mapping[str, Any]) -> str:
    association = round(found["association"], 2)
    how = next(words for least, words in _FOLLOWING if association >= least)
    return (
        f"Adjusted for {clipped_header(name)} ({found['read_as']}). "
        f"The clusters {how}: Cramér's V is {association:.2f}."
    )


def remarks(summary: Mapping[str, Any]) -> list[str]:
    """What tells the clusters apart, how their outcomes differ, and who does not fit."""
    leading = list(summary["influence"].items())[:_MOST_INFLUENCES]
    shown = ", ".join(
        f"{clipped_header(title_of(summary, n))} {percent(share)}" for n, share in leading if share
    )
    lines = [f"Told apart by: {shown}."] if len(leading) > 1 and summary["n_clusters"] > 1 else []
    lines += [
        _on_adjusting(title_of(summary, n), found) for n, found in summary["adjusted"].items()
    ]
    return [*lines, *placing_remarks(summary)]


def placing_remarks(summary: Mapping[str, Any]) -> list[str]:
    """What is said of any placed objects: their outcomes, their weights, and who does not fit."""
    lines, noun = outcome_remarks(summary), Noun(*summary["noun"])
    if name := summary["case_weight"]:
        worth = noun.counted(round(summary["effective_size"]))
        lines.append(
            f"Shares and means are weighted by {clipped_header(name)}, and counts are not. "
            f"The effective sample size is {worth}."
        )
    if summary["n_outliers"]:
        lines.append(f"{count_of(summary['n_outliers'], 'outlier')}, put in the nearest cluster.")
    if summary["n_unplaced"]:
        lines.append(f"{noun.counted(summary['n_unplaced'])} with nothing to compare: -1.")
    return lines


def cluster_rows(summary: Mapping[str, Any]) -> list[list[str]]:
    """A header, then a row of text for each cluster that fits on a screen."""
    rows = (
        [
            str(cluster["cluster"]),
            clipped(cluster["name"], 160),
            f"{cluster['size']:,} ({percent(cluster['share'])})",
            standing,
            f"{cluster['confidence']:.2f}",
        ]
        for cluster, standing in zip(summary["clusters"], marks(summary), strict=True)
    )
    return on_a_screen(summary, ["#", "name", "size", "standing", "confidence"], rows)


def on_a_screen(
    summary: Mapping[str, Any], header: list[str], rows: Iterable[list[str]]
) -> list[list[str]]:
    """The header and the first clusters' rows, with their outcomes, then a count of the rest."""
    outcomes = outcome_texts(summary)
    table = [[*header, *(clipped(name, 24) for name in outcomes)]]
    for at, row in enumerate(islice(rows, _MOST_CLUSTERS)):
        table.append([*row, *(texts[at] for texts in outcomes.values())])
    if (n_more := len(summary["clusters"]) - _MOST_CLUSTERS) > 0:
        table.append(["…", f"and {n_more:,} more", *[""] * (len(table[0]) - 2)])
    return table


def _wrapped(rows: list[list[str]]) -> list[list[str]]:
    """With a long name on several lines. To cut it short would lose a question's answer."""
    wrapped = []
    for number, name, *rest in rows:
        first, *more = textwrap.wrap(name, _NAME_WIDTH, break_on_hyphens=False) or [""]
        wrapped += [[number, first, *rest], *(["", line, *[""] * len(rest)] for line in more)]
    return wrapped


def description(summary: Mapping[str, Any]) -> str:
    """One screen of text, without the notes."""
    lines = [headline(summary), "", *aligned(_wrapped(cluster_rows(summary))), ""]
    said = [*legend(summary), on_confidence(summary), *remarks(summary)]
    lines += [*map(printable, said), *level_lines(summary)]
    return "\n".join(lines).rstrip()
