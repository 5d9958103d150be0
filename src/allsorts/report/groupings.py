"""Other counts and groupings, and where the members of the report's own clusters go in each."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import count_of
from allsorts.core.questions import basis_of
from allsorts.core.wording import clipped
from allsorts.explain.explanation import Explanation
from allsorts.report.command import as_options, is_python

_VERDICTS = {
    "clusters": "There are real groups in it.",
    "gradient": "It cuts up a continuum.",
    "none": "There are no real groups in it.",
}


class Other(NamedTuple):
    """The same objects in other clusters."""

    explanation: Explanation
    names: Mapping[int, str]
    asked: int | None  # the count that was asked for; None of another grouping

    def shown_names(self, records: bool) -> list[str]:
        """In the order of the clusters' numbers."""
        names = self.names if records else self.explanation.names_in_aggregate(self.names)
        return [clipped(name, 80) for name in names.values()]

    @property
    def title(self) -> str:
        """A few words that tell it from the others."""
        clusters = count_of(self.asked or len(self.names), "cluster")
        if self.asked:
            return clusters
        return f"{clusters} {basis_of(self.explanation.judgement.influence)}"


def letters(count: int) -> list[str]:
    """A, B and so on, so that no other cluster is taken for the one here with its number."""
    return [ascii_uppercase[at % 26] + str(at // 26 or "") for at in range(count)]


def groupings(
    explanation: Explanation, summary: Mapping[str, Any], others: Sequence[Other], records: bool
) -> dict[str, Any]:
    """What to show for each count that was tried and each other grouping, and which comes first."""
    objects, own = explanation.fitted.objects, summary["n_clusters"]
    sizes = np.array([cluster["share"] for cluster in summary["clusters"]])
    explore = "explore=True" if is_python(objects) else "--explore"
    each: dict[str, dict[str, Any]] = {}
    for count in (row["n_clusters"] for row in summary["evidence"]["method"].get("counts", ())):
        option = as_options(objects.spec.at_count(count))
        each[str(count)] = {
            "title": count_of(count, "cluster"),
            "remark": f"A report made with {explore} draws and names these.",
            "option": f"result.at({count})" if is_python(objects) else option,
        }
    for flow in summary["flows"]:
        count, shares = flow["coarse"] + flow["fine"] - own, np.array(flow["shares"])
        if own in (flow["coarse"], flow["fine"]) and str(count) in each:
            each[str(count)] |= _flowing(shares if count > own else shares.T, sizes)
            each[str(count)]["remark"] = "Roughly where the members of the clusters on the left go."
    for at, other in enumerate(sorted(others, key=lambda other: bool(other.asked))):
        shown = _flowing(_crossed(explanation, other.explanation), sizes)
        shown |= {"title": other.title, "names": other.shown_names(records)}
        shown["remark"] = "Where the members of the clusters on the left go."
        if other.asked:
            each[str(other.asked)] |= shown
            continue
        shown["remark"] += f" {_VERDICTS[other.explanation.judgement.verdict]}"
        option = as_options({"alternative": other.explanation.fitted.objects.spec.alternative})
        shown["option"] = f"result.alternatives()[{at}]" if is_python(objects) else option
        each[f"other {at}"] = shown
    each[str(own)] = {"title": count_of(own, "cluster"), "remark": "These are in this report."}
    drawn = [
        key for key in (*map(str, summary["levels"][::-1]), *each) if "shares" in each.get(key, ())
    ]
    return {"each": each, "first": next(iter(drawn), str(own))}


def _crossed(ours: Explanation, theirs: Explanation) -> Floats:
    """Our clusters by theirs, for all the objects in memory."""
    return ours.sample.held.shares(*_codes_of(theirs))[0]


def _codes_of(explanation: Explanation) -> tuple[Ints, int]:
    clusters, labels = explanation.clusters, explanation.fitted.placement.cluster
    return np.where(labels < 0, -1, np.searchsorted(clusters, labels)), len(clusters)


def map_layer(other: Other, rows: Ints, records: bool) -> dict[str, Any]:
    """A colouring of the map."""
    codes, count = _codes_of(other.explanation)
    levels = list(map("{} {}".format, letters(count), other.shown_names(records)))
    layer = {"group": "Other clusters", "name": clipped(other.title, 60)}
    return layer | {"levels": levels, "codes": codes[rows].tolist()}


def _flowing(shares: Floats, sizes: Floats) -> dict[str, Any]:
    """Each of our clusters gets its true share, which a sample gives only roughly."""
    shares = np.nan_to_num(shares)
    shares = (shares * (sizes / shares.sum(axis=1).clip(1e-30))[:, None]).round(5)
    sizes = shares.sum(axis=0)
    return {"shares": shares.tolist(), "sizes": sizes.tolist(), "letters": letters(len(sizes))}
