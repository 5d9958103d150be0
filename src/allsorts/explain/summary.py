"""A result in plain values, as ``summary.json`` holds it. Every other view is made from this."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from allsorts import __version__
from allsorts.core.arrays import Ints
from allsorts.explain.privacy import without_records

if TYPE_CHECKING:
    from allsorts.pipeline.result import Result


def overview(result: "Result") -> dict[str, Any]:
    """The summary without the clusters' profiles, in values that strict JSON can hold."""
    objects, judgement, explanation = result.objects, result.judgement, result.explanation
    everyone = explanation.sample.everyone
    sizes, confidence = everyone.totals().astype(int), everyone.means(result.confidence)[0]
    clusters = [
        {
            "cluster": number,
            "name": name,
            "size": sizes[at],
            "share": sizes[at] / len(objects),
            "confidence": confidence[at],
            "stability": judgement.stability[at],
            "outcomes": explanation.outcomes[at],
        }
        for at, (number, name) in enumerate(result.names.items())
    ]
    method = dict(result.evidence)
    if "tree" in method:
        method["tree"] = _numbered(method["tree"], result.model.numbers)
    return plain({
        "version": __version__,
        "n_objects": len(objects),
        "n_clusters": result.n_clusters,
        "n_outliers": result.outlier.sum(),
        "n_unplaced": (result.labels < 0).sum(),
        "n_moved": result.n_moved,
        "n_sampled": len(explanation.sample.rows),
        "verdict": result.verdict,
        "kinds": objects.kinds,
        "left_out": objects.left_out,
        "influence": result.influence,
        "notes": result.notes,
        "clusters": clusters,
        "null_stability": judgement.null_stability,
        "evidence": {"verdict": judgement.evidence, "method": method},
        "settings": asdict(result.spec),
    })  # fmt: skip


def summarise(result: "Result", records: bool = True) -> dict[str, Any]:
    """The overview, with each cluster's profile."""
    summary = overview(result)
    for cluster, profile in zip(summary["clusters"], result.explanation.profiles, strict=True):
        cluster |= plain(profile)
    return summary if records else without_records(summary, result.judgement.notes)


def _numbered(node: Mapping[str, Any], numbers: Ints) -> dict[str, Any]:
    """A tree of splits, with each leaf's cluster."""
    if "parts" in node:
        return {**node, "parts": [_numbered(part, numbers) for part in node["parts"]]}
    return {**node, "cluster": numbers[node["leaf"]]}


def plain(value: Any) -> Any:
    """The value in JSON's own types, with None for a number that is not finite."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else str(value)
