"""A result in plain values, as ``summary.json`` holds it. Every other view is made from this."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, TypedDict

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.nouns import Noun
from allsorts.core.version import __version__
from allsorts.explain.confounders import Adjusted, adjusted_for
from allsorts.explain.explanation import Explanation
from allsorts.explain.levels import Flow
from allsorts.explain.outcome_figures import OutcomeFigures
from allsorts.explain.privacy import without_records
from allsorts.model.levels import levels_of
from allsorts.model.totals import Totals
from allsorts.schema.objects import Objects
from allsorts.validation.judgement import Standing
from allsorts.validation.verdict import Verdict


class ClusterOverview(TypedDict):
    """One cluster. The whole summary adds its `Explanation.profiles`."""

    cluster: int
    name: str
    size: int
    weighted_size: float  # the sum of its case weights, or else its size
    share: float  # of that
    confidence: float
    stability: float
    is_real: bool
    standing: Standing
    outcomes: dict[str, dict[str, Any]]
    survival: dict[str, Any] | None


class PlacedOverview(TypedDict):
    """What is said of any placed objects: those of a fit, or a second cohort."""

    version: str
    noun: Noun
    labels: dict[str, str]  # of the columns that have one in their file
    n_objects: int
    case_weight: str | None
    effective_size: float  # how many objects of equal weight would be as good a sample
    n_outliers: int
    n_unplaced: int
    outcomes: dict[str, dict[str, Any]]  # overall, the one that differs most first
    survival: dict[str, Any] | None


class Overview(PlacedOverview):
    """What the terminal shows."""

    n_clusters: int
    levels: tuple[int, ...]
    flows: list[Flow]
    n_moved: int | None
    verdict: Verdict
    n_real_groups: int
    is_near_thing: bool
    influence: Mapping[str, float]
    adjusted: Mapping[str, Adjusted]
    notes: list[str]
    clusters: list[ClusterOverview]


def case_weight_of(objects: Objects) -> str | None:
    """What to call the case weights, if there are any. An estimator's have no column."""
    return None if objects.case_weights is None else objects.spec.case_weight or "sample_weight"


def placed_overview(objects: Objects, totals: Totals, figures: OutcomeFigures) -> PlacedOverview:
    """From the objects in memory, and the totals and outcomes of all."""
    columns = {**objects.fields, **objects.outcomes, **objects.confounders}
    return PlacedOverview(
        version=__version__,
        noun=Noun.of(objects.spec.noun),
        labels={name: field.label for name, field in columns.items() if field.label},
        n_objects=totals.n_objects,
        case_weight=case_weight_of(objects),
        effective_size=totals.effective_size,
        n_outliers=totals.n_outliers,
        n_unplaced=int(totals.sizes[-1]),
        outcomes=figures.outcomes_in(None),
        survival=figures.survival_in(None),
    )


def overview(explanation: Explanation, names: Mapping[int, str]) -> Overview:
    """The verdict, and each cluster's name, size and outcomes."""
    fitted, judgement = explanation.fitted, explanation.judgement
    totals, figures = fitted.census.totals, explanation.outcomes
    sizes, weights = totals.sizes, totals.weights
    is_real, standings = judgement.is_real, judgement.standings
    clusters = [
        ClusterOverview(
            cluster=number,
            name=name,
            size=sizes[number],
            weighted_size=weights[number],
            share=weights[number] / weights.sum(),
            confidence=totals.sums["confidence",][number] / weights[number],
            stability=judgement.stability[at],
            is_real=is_real[at],
            standing=standings[at],
            outcomes=figures.outcomes_in(at),
            survival=figures.survival_in(at),
        )
        for at, (number, name) in enumerate(names.items())
    ]
    found = Overview(
        **placed_overview(fitted.objects, totals, figures),
        n_clusters=len(clusters),
        levels=levels_of(fitted),
        flows=explanation.flows,
        n_moved=fitted.n_moved,
        verdict=judgement.verdict,
        n_real_groups=judgement.n_real_groups,
        is_near_thing=judgement.is_near_thing,
        influence=judgement.influence,
        adjusted=adjusted_for(fitted),
        notes=[*fitted.notes, *judgement.notes],
        clusters=clusters,
    )
    return plain(found)


def summarise(explanation: Explanation, names: Mapping[int, str], records: bool) -> dict[str, Any]:
    """The overview, with how the input was read, the evidence and each cluster's profile."""
    if not records:
        explanation, names = explanation.in_aggregate, explanation.names_in_aggregate(names)
    fitted, judgement = explanation.fitted, explanation.judgement
    summary: dict[str, Any] = dict(overview(explanation, names))
    for at, cluster in enumerate(summary["clusters"]):
        cluster |= plain(explanation.profiles[at])
    method = dict(fitted.evidence)
    if "tree" in method:
        method["tree"] = _numbered(method["tree"], fitted.stages.numbers)
    reason = Noun(*summary["noun"]).into(judgement.evidence["reason"])
    given = {str(n): name for n, name in names.items() if str(n) in fitted.objects.spec.names}
    summary |= plain({
        "n_sampled": len(explanation.sample.rows),
        "kinds": fitted.objects.kinds,
        "left_out": fitted.objects.left_out,
        "null_stability": judgement.null_stability,
        "evidence": {"verdict": {**judgement.evidence, "reason": reason}, "method": method},
        "settings": asdict(fitted.objects.spec) | {"names": given},
    })  # fmt: skip
    if records:
        return summary
    return without_records(summary, judgement.notes, explanation.identifying)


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
