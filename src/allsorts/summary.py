"""A result in plain values, as ``summary.json`` holds it, and in words."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from allsorts import __version__
from allsorts.arrays import Ints
from allsorts.errors import count_of
from allsorts.objects import Field
from allsorts.printable import aligned, printable
from allsorts.values import Labels, Numbers

if TYPE_CHECKING:
    from allsorts.result import Result

_VERDICTS = {
    "clusters": "The clusters are real groups.",
    "gradient": "The objects vary along a gradient: these clusters are slices of it.",
    "none": "No real groups were found: these clusters only divide the objects up.",
}
_MOST_LEVELS = 20  # of an outcome, in one cluster
_MOST_INFLUENCES = 5  # in the description


def summarise(result: "Result") -> dict[str, Any]:
    """All that is known of the result as a whole, in values that strict JSON can hold."""
    objects, judgement = result.objects, result.judgement
    clusters = [
        _cluster(result, number, name, stability)
        for (number, name), stability in zip(result.names.items(), judgement.stability, strict=True)
    ]
    return plain({
        "version": __version__,
        "n_objects": len(objects),
        "n_clusters": result.n_clusters,
        "n_outliers": result.outlier.sum(),
        "n_unplaced": (result.labels < 0).sum(),
        "n_moved": result.n_moved,
        "verdict": result.verdict,
        "kinds": objects.kinds,
        "left_out": objects.left_out,
        "influence": result.influence,
        "notes": result.notes,
        "clusters": clusters,
        "null_stability": judgement.null_stability,
        "evidence": {"verdict": judgement.evidence, "method": result.evidence},
        "settings": asdict(result.spec),
    })  # fmt: skip


def _cluster(result: "Result", number: int, name: str, stability: float) -> dict[str, Any]:
    rows = np.flatnonzero(result.labels == number)
    outcomes = result.objects.outcomes
    return {
        "cluster": number,
        "name": name,
        "size": len(rows),
        "share": len(rows) / len(result.labels),
        "confidence": result.confidence[rows].mean(),
        "stability": stability,
        "outcomes": {name: _outcome(field, rows) for name, field in outcomes.items()},
    }


def _outcome(field: Field, rows: Ints) -> dict[str, Any]:
    values = field.values.take(rows)
    found: dict[str, Any] = {"known": int(values.present.sum())}
    if isinstance(values, Labels) and found["known"]:
        shares = np.bincount(values.codes[values.present]) / found["known"]
        commonest = np.argsort(-shares, kind="stable")[:_MOST_LEVELS]
        found["shares"] = {values.levels[at]: shares[at] for at in commonest if shares[at]}
    elif isinstance(values, Numbers) and found["known"]:
        centres = {"mean": np.nanmean(values.values), "median": np.nanmedian(values.values)}
        for name, centre in centres.items():
            found[name] = str(np.datetime64(int(centre), "D")) if field.kind == "date" else centre
    return found


def plain(value: Any) -> Any:
    """The value in JSON's own types, with None for a number that is not finite."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)


def description(summary: Mapping[str, Any]) -> str:
    """A summary in one screen of text, without its notes."""
    counts = count_of(summary["n_objects"], "object"), count_of(summary["n_clusters"], "cluster")
    lines = [f"{counts[0]} in {counts[1]}. {_VERDICTS[summary['verdict']]}", ""]
    outcomes = list(summary["clusters"][0]["outcomes"])
    rows = [
        [
            str(cluster["cluster"]),
            cluster["name"],
            f"{cluster['size']:,} ({cluster['share']:.0%})",
            f"{cluster['confidence']:.2f}",
            *map(_outcome_text, cluster["outcomes"].values()),
        ]
        for cluster in summary["clusters"]
    ]
    lines += aligned([["cluster", "name", "size", "confidence", *outcomes], *rows])
    leading = sorted(summary["influence"].items(), key=lambda item: -(item[1] or 0))
    if shown := [f"{name} {share:.0%}" for name, share in leading[:_MOST_INFLUENCES] if share]:
        lines += ["", printable(f"Told apart by: {', '.join(shown)}.")]
    if summary["n_outliers"]:
        lines.append(f"{count_of(summary['n_outliers'], 'outlier')}, put in the nearest cluster.")
    if summary["n_unplaced"]:
        lines.append(f"{count_of(summary['n_unplaced'], 'object')} with nothing to compare: -1.")
    return "\n".join(lines)


def _outcome_text(outcome: Mapping[str, Any]) -> str:
    if "shares" in outcome:
        level, share = next(iter(outcome["shares"].items()))
        return f"{share:.0%} {level}"
    mean = outcome.get("mean")
    return (
        "" if mean is None else f"mean {mean:,.5g}" if isinstance(mean, float) else f"mean {mean}"
    )
