"""The five fitted stages, and the one way by which any object gets its cluster."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask, joined
from allsorts.methods import Assigner
from allsorts.model.drift import Tally, drift, unusable
from allsorts.model.outliers import OutlierDetector
from allsorts.model.unknown_levels import check_confounders
from allsorts.schema.declaration import Schema
from allsorts.schema.objects import Objects
from allsorts.space.blocks import EncodedBlock, KeptSpaces, by_blocks
from allsorts.space.encoder import Encoder
from allsorts.space.feature_weights import FeatureWeights
from allsorts.space.space import Space


class Placement(NamedTuple):
    """One entry for each object."""

    cluster: Ints
    confidence: Floats
    completeness: Floats
    disagreement: Floats
    outlier: Mask


@dataclass(frozen=True, repr=False, eq=False)
class Stages:
    """All that placing an object needs. Each stage is learned once, and decides nothing again."""

    schema: Schema
    encoder: Encoder
    feature_weights: FeatureWeights
    assigner: Assigner
    outlier_detector: OutlierDetector
    numbers: Ints  # the cluster for each column of the assigner's memberships; -1 if it is unused

    @property
    def clusters(self) -> list[int]:
        """The clusters' numbers, in order. A merge, or a refit that loses one, leaves a gap."""
        return sorted(set(self.numbers.tolist()) - {-1})

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return len(self.clusters)

    def memberships(self, space: Space) -> Floats:
        """Objects by `clusters`. An object with nothing to compare has zeros."""
        comparable, memberships = space.present.any(axis=1), np.zeros((len(space), self.n_clusters))
        if comparable.any():
            columns = np.argsort(self.numbers)[-self.n_clusters :]
            memberships[comparable] = self.assigner.memberships(space.comparable())[:, columns]
        return memberships

    def place(
        self, objects: Objects, *, is_new: bool = False, known: KeptSpaces | None = None
    ) -> tuple[Placement, Tally]:
        """Place objects, and count the values that were unusable or, if new, have drifted."""

        def place_block(block: EncodedBlock) -> tuple[Placement, Tally]:
            space, given = block.space, block.given()
            tally = unusable(space, given)
            if is_new:
                tally.update(drift(space, given, self.outlier_detector))
            return self._place(space), tally

        total = check_confounders(self.encoder, objects, is_new)
        answers, order = by_blocks(place_block, self.encoder, objects.values(), known)
        pieces = [placement for placement, _ in answers]
        for _, tally in answers:
            total.update(tally)
        return Placement(*(joined(list(c))[order] for c in zip(*pieces, strict=True))), total

    def _place(self, space: Space) -> Placement:
        comparable = space.present.any(axis=1)
        labels, confidence = np.full(len(space), -1), np.zeros(len(space))
        if comparable.any():
            # In the assigner's own order, so that a tie does not turn on the clusters' numbers.
            memberships = np.where(
                self.numbers >= 0, self.assigner.memberships(space.comparable()), -1
            )
            labels[comparable] = self.numbers[memberships.argmax(axis=1)]
            confidence[comparable] = memberships.max(axis=1).astype(np.float32)
        outlier, disagreement = self.outlier_detector.apply(space)
        return Placement(labels, confidence, space.completeness, disagreement, outlier)
