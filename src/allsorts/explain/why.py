"""Why one object is in its cluster and not the next."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from allsorts.core.errors import InputError, count_of
from allsorts.core.printable import aligned, printable
from allsorts.core.questions import clipped_header
from allsorts.core.values import Labels
from allsorts.core.wording import clipped, percent
from allsorts.explain.explanation import Explanation
from allsorts.explain.reasons import Cue, reasons_for

_MOST_REASONS, _MOST_KEPT = 6, 10_000
_ON_CONFIDENCE = "Confidence, up to 1, is how clearly it is in this cluster and no other."


@dataclass(frozen=True)
class Reason:
    """What one measure says. Values are text, and empty where a kind has no short one."""

    field: str
    measure: str  # the field itself, or what is measured of it, as in "change in weight"
    pull: float  # its share in drawing the object to its cluster; negative if to the next
    value: str
    usual: str  # the mean or commonest value in the object's cluster
    usual_in_next: str


@dataclass(frozen=True, repr=False)
class Why:
    """One object's cluster, the next most likely one, and the measures that decide between them.

    The reasons compare the object with the two clusters' centres. They describe the choice, and
    are not the method's own arithmetic.
    """

    id: Any
    cluster: int
    confidence: float
    next_cluster: int | None
    reasons: tuple[Reason, ...]  # the strongest first, whichever way it pulls
    names: Mapping[int, str]
    title: str  # what the text calls the object

    def __repr__(self) -> str:
        if self.cluster < 0:
            return printable(f"{self.title} has nothing to compare, so it is in no cluster.")
        ours, theirs = self.cluster, self.next_cluster
        head = f"{self.title} is in cluster {ours} ({self.names[ours]}), "
        lines = [printable(f"{head}with confidence {self.confidence:.2f}.")]
        if theirs is None:
            return lines[0]
        lines += [printable(f"Next comes cluster {theirs} ({self.names[theirs]})."), ""]
        rows = [["measure", "favours", "its value", f"usual in {ours}", f"usual in {theirs}"]]
        for reason in self.reasons[:_MOST_REASONS]:
            favours = f"{ours if reason.pull > 0 else theirs} ({percent(abs(reason.pull))})"
            shown = reason.value, reason.usual, reason.usual_in_next
            rows.append(
                [clipped_header(reason.measure), favours, *(clipped(text, 28) for text in shown)]
            )
        return "\n".join([*lines, *aligned(rows), "", _ON_CONFIDENCE])


def why(explanation: Explanation, id: Any, names: Mapping[int, str]) -> Why:
    """Explain the object with that id."""
    objects, placement = explanation.fitted.objects, explanation.fitted.placement
    clusters = list(names)
    rows = (objects.ids.cast(str) == str(id)).arg_true().to_numpy().astype(int)[:1]
    if not (len(rows) or explanation.sample.holds_all):
        raise InputError(
            f"The id {id!r} is not among the {count_of(len(objects), 'object')} held in memory. "
            "Choose one of `result.objects.ids`, or cluster what `allsorts.read` gives."
        )
    if not len(rows):
        raise InputError(
            f"No object has the id {id!r}. Give one from the first column of the result."
        )
    cluster, confidence = int(placement.cluster[rows[0]]), float(placement.confidence[rows[0]])
    title = f"Row {id}" if objects.spec.id is None and objects.ids.name == "row" else str(id)
    if title != str(id) and objects.index is not None:
        title += f" (index {objects.index[rows[0]]})"  # they differ once a frame is filtered
    if cluster < 0 or len(clusters) == 1:
        return Why(id, cluster, confidence, None, (), names, title)
    found, reasons = reasons_for(explanation, rows, _MOST_KEPT), []
    sides = clusters.index(cluster), int(found.others[0])
    for at, pull in zip(found.chosen[0].tolist(), found.pulls[0].tolist(), strict=True):
        if pull:
            cue, field = found.cues[at], objects.fields[found.cues[at].field]
            texts = cue.measure.texts() if cue.measure and not field.measure else field.texts(rows)
            value = texts[0] if texts else ""
            reasons.append(Reason(cue.field, cue.label, pull, value, *_usual(cue, sides)))
    return Why(id, cluster, confidence, clusters[sides[1]], tuple(reasons), names, title)


def _usual(cue: Cue, sides: tuple[int, int]) -> list[str]:
    """Where one label is commonest in both clusters, the shares with the object's own say more."""
    usual = [cue.usual[place] if cue.usual else "" for place in sides]
    if cue.measure and cue.shares is not None and usual[0] == usual[1]:
        assert isinstance(cue.measure.values, Labels)
        shares = cue.shares[:, cue.measure.values.codes[0]]
        return [f"true of {percent(shares[place])}" for place in sides]
    return usual
