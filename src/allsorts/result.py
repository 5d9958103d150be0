"""What a clustering gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from allsorts.arrays import Floats, Ints
from allsorts.judge.judgement import Judgement
from allsorts.model import Model, Placement
from allsorts.objects import Objects
from allsorts.spec import Spec


@dataclass(frozen=True, repr=False)
class Result:
    """A clustering of some objects. Made by `allsorts.cluster`."""

    objects: Objects
    spec: Spec
    model: Model
    placement: Placement
    evidence: Mapping[str, Any]
    judgement: Judgement
    notes: tuple[str, ...]

    @property
    def labels(self) -> Ints:
        """Each object's cluster, counted from 0, largest first; -1 if it has nothing to compare."""
        return self.placement.labels

    @property
    def confidence(self) -> Floats:
        """How sure each label is, from 0 to 1."""
        return self.placement.confidence

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return int(self.model.numbers.max()) + 1

    def to_frame(self) -> pl.DataFrame:
        """The id, cluster, confidence, completeness, disagreement and outlier of each object."""
        placed = self.placement
        return self.objects.ids.to_frame().with_columns(
            cluster=placed.labels,
            confidence=placed.confidence,
            completeness=placed.completeness,
            disagreement=placed.disagreement,
            outlier=placed.outlier,
        )
