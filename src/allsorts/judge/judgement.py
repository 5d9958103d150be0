"""All that is known about how far to trust a clustering."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from allsorts.arrays import Ints
from allsorts.methods.silhouette import JUDGED_OBJECTS, silhouettes
from allsorts.space import Space

Verdict: TypeAlias = Literal["clusters", "gradient", "none"]


@dataclass(frozen=True)
class Judgement:
    """The verdict and what it rests on, in values that JSON can hold."""

    verdict: Verdict
    evidence: Mapping[str, Any]
    influence: Mapping[str, float]  # each field's and part's share in telling the clusters apart
    stability: tuple[float, ...]  # for each cluster: its overlap with itself in resampled data
    null_stability: float  # the same for a cluster of data that has none
    notes: tuple[str, ...] = ()


def judge(space: Space, labels: Ints, n_clusters: int, rng: np.random.Generator) -> Judgement:
    """Judge the labels of the objects in a space, by Kaufman and Rousseeuw's silhouette scale."""
    rows = rng.permutation(len(space))[:JUDGED_OBJECTS]
    mean = float(silhouettes(space.take(rows).distances(), labels[rows]).mean())
    verdict: Verdict = "clusters" if mean > 0.5 else "gradient" if mean > 0.25 else "none"
    return Judgement(verdict, {"silhouette": mean}, {}, (0.0,) * n_clusters, 0.0)
