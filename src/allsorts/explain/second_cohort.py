"""What became of a model's clusters in a second cohort: in plain values, and in words."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from allsorts.core.nouns import Noun
from allsorts.core.printable import aligned, printable
from allsorts.core.wording import clipped, percent
from allsorts.explain.hallmarks import compared_hallmarks
from allsorts.explain.outcome_figures import OutcomeFigures
from allsorts.explain.privacy import notes_in_aggregate
from allsorts.explain.sentences import on_a_screen, placing_remarks
from allsorts.explain.summary import placed_overview, plain
from allsorts.validation.recurrence import LEAST_MEMBERS, Retrial

_MARKS = {"group": "as a group", "slice": "as a slice", "no": "no", "untested": "untested"}
_MEANINGS = {
    "group": "As a group: clustering afresh finds it again, and few objects lie between it and the "
    "others.",
    "slice": "As a slice: clustering afresh makes the same cut, but it shades into the next.",
    "no": "No: the model may put objects there, but clustering afresh does not bear it out.",
    "untested": f"Untested: that takes two clusters of {LEAST_MEMBERS} here, and the fields that "
    "set it apart.",
}


def summary_of(retrial: Retrial, names: Mapping[int, str], records: bool) -> dict[str, Any]:
    """The contents of ``validation.json``.

    Without records there are no names, hallmarks or notes, as any of them may quote a cell.
    """
    cohort, first = retrial.cohort, retrial.baseline
    totals, clusters = cohort.census.totals, cohort.stages.clusters
    sizes, weights = totals.sizes, totals.weights
    figures = OutcomeFigures.of(cohort.objects, cohort.placement.cluster, totals, clusters, records)
    hallmarks = compared_hallmarks(retrial) if records else None
    notes = [*cohort.notes] if records else notes_in_aggregate(cohort.notes)
    if first is None:
        notes.append("This model kept no profiles. Cluster again, to compare them too.")
    return plain({
        **placed_overview(cohort.objects, totals, figures),
        "n_sampled": len(retrial.rows),
        "notes": notes,
        "clusters": [
            {
                "cluster": number,
                "name": names[number] if records else f"cluster {number}",
                "size": sizes[number],
                "share": weights[number] / weights.sum(),
                "first_share": first and first.shares[at],
                **retrial.recurrences[at]._asdict(),
                "hallmarks": hallmarks[at] if hallmarks else [],
                "outcomes": figures.outcomes_in(at),
                "survival": figures.survival_in(at),
            }
            for at, number in enumerate(clusters)
        ],
    })  # fmt: skip


def headline(summary: Mapping[str, Any]) -> str:
    """How many clusters come back, and as what."""
    counts = Counter(each["comes_back"] for each in summary["clusters"])
    objects = Noun(*summary["noun"]).counted(summary["n_objects"])
    among, total = f"Among these {objects}", counts.total()
    n_back, n_tested = counts["group"] + counts["slice"], total - counts["untested"]
    if not n_tested:
        return f"{among}, the clusters could not be tested."
    tested = " that could be tested" if n_tested < total else ""
    clusters = f"{n_tested:,} clusters{tested}"
    whole = {1: f"the one cluster{tested}", 2: f"both clusters{tested}"}.get(n_tested)
    if not n_back:
        verdict = f"{whole} does not come" if n_tested == 1 else f"none of the {clusters} comes"
        return f"{among}, {verdict} back."
    which = f"{n_back:,} of the {clusters}" if n_back < n_tested else whole or f"all {clusters}"
    forms = {"group": ("a real group", "real groups"), "slice": ("a slice", "slices")}
    hows = [
        (counts[key], f"as {form[counts[key] > 1]}") for key, form in forms.items() if counts[key]
    ]
    how = ": " + " and ".join(f"{count:,} {words}" for count, words in hows)
    how = how if len(hows) > 1 else f", {hows[0][1]}"
    return f"{among}, {which} come{'s' if n_back == 1 else ''} back{how}."


def legend(summary: Mapping[str, Any]) -> list[str]:
    """What the marks on these clusters mean."""
    marks = {each["comes_back"] for each in summary["clusters"]}
    return [
        Noun(*summary["noun"]).into(meaning) for word, meaning in _MEANINGS.items() if word in marks
    ]


def cluster_rows(summary: Mapping[str, Any]) -> list[list[str]]:
    """A header, then a row of text for each cluster that fits on a screen."""
    header = ["#", "name", "size", "at first", "comes back", "overlap", "profile"]
    rows = (
        [
            str(each["cluster"]),
            clipped(each["name"], 40),
            f"{each['size']:,} ({percent(each['share'])})",
            "" if each["first_share"] is None else percent(each["first_share"]),
            mark(each),
            score(each["overlap"]),
            score(each["profile_agreement"]),
        ]
        for each in summary["clusters"]
    )
    return on_a_screen(summary, header, rows)


def mark(cluster: Mapping[str, Any]) -> str:
    """Whether a cluster comes back, and if not, why."""
    return ": ".join(filter(None, [_MARKS[cluster["comes_back"]], cluster["why_not"]]))


def score(value: float | None) -> str:
    """To two places, or nothing."""
    return "" if value is None else f"{value:.2f}"


def description(summary: Mapping[str, Any]) -> str:
    """One screen of text, without the notes."""
    lines = [headline(summary), "", *aligned(cluster_rows(summary)), ""]
    return "\n".join([*lines, *legend(summary), *map(printable, placing_remarks(summary))])
