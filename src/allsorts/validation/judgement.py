"""How far to trust a clustering. Each piece is worked out when it is first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.core.runner import running
from allsorts.model.fitting import Clustering
from allsorts.space import Space
from allsorts.validation.influence import influences, warnings_on
from allsorts.validation.null_model import NullModel
from allsorts.validation.stability import stabilities
from allsorts.validation.verdict import NOISE, Verdict, verdict_on

_JUDGED = 1000  # objects; the tests ask for a size of effect, so more would change little
_LEAST_MEMBERS = 5  # of every cluster, however small, among those whose stability is measured


@dataclass(frozen=True, repr=False, eq=False)
class Judgement:
    """The verdict and what it rests on. It uses the model's own encoder and feature weights."""

    clustering: Clustering

    @property
    def verdict(self) -> Verdict:
        """Whether the objects form ``clusters``, a ``gradient`` or ``none``."""
        return self._tested[0]

    @property
    def evidence(self) -> Mapping[str, Any]:
        """The figures of the tests, with the ``reason`` for the verdict as a sentence."""
        return self._tested[1]

    @property
    def stability(self) -> tuple[float, ...]:
        """For each cluster: its overlap with itself in resampled data."""
        return tuple(self._overlaps[0].tolist())

    @property
    def null_stability(self) -> float:
        """The same for a cluster of data that has none."""
        return self._overlaps[1]

    @cached_property
    def influence(self) -> Mapping[str, float]:
        """Each field's and part's share in telling the clusters apart."""
        with running(self.clustering.objects.spec.jobs):
            return influences(*self._judged)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Warnings on what the clusters rest on."""
        with running(self.clustering.objects.spec.jobs):
            return tuple(warnings_on(*self._judged, self.influence))

    def _generator(self, purpose: int) -> np.random.Generator:
        """One for each piece, so that the order in which they are asked for changes nothing."""
        return np.random.default_rng([self.clustering.seed, purpose])

    @cached_property
    def _judged(self) -> tuple[Space, Ints]:
        """A sample without the outliers, and the place of each one's cluster."""
        fitted, clusters = self.clustering, self.clustering.stages.clusters
        labels = np.where(fitted.placement.outlier, -1, fitted.placement.cluster)[fitted.rows]
        placed = np.flatnonzero(labels >= 0)
        rows = placed[sample_rows(len(placed), _JUDGED, self._generator(0))]
        for cluster in clusters:
            if np.count_nonzero(labels[rows] == cluster) < _LEAST_MEMBERS:
                rows = np.union1d(rows, np.flatnonzero(labels == cluster)[:_LEAST_MEMBERS])
        return fitted.space.take(rows), np.searchsorted(clusters, labels[rows])

    @cached_property
    def _null_model(self) -> NullModel:
        return NullModel.fit(self._judged[0])

    @cached_property
    def _tested(self) -> tuple[Verdict, dict[str, Any]]:
        """The verdict on the parts that are not known to be noise."""
        space, labels = self._judged
        kept = [at for at, part in enumerate(space.parts) if not part.kind.is_chance]
        if not kept:
            return "none", {"reason": NOISE, "against_one_cloud": []}
        with running(self.clustering.objects.spec.jobs):
            if len(kept) == len(space.parts):
                return verdict_on(space, labels, self._null_model, self._generator(1))
            weights = space.feature_weights.take(np.array([not g.is_chance for g in space.groups]))
            space = space.only(*kept).weighted(weights)
            return verdict_on(space, labels, NullModel.fit(space), self._generator(1))

    @cached_property
    def _overlaps(self) -> tuple[Floats, float]:
        fitted, rng = self.clustering, self._generator(2)
        with running(fitted.objects.spec.jobs):
            return stabilities(
                *self._judged, fitted.stages.n_clusters, fitted.method, self._null_model, rng
            )
