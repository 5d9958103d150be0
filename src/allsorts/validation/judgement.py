"""How far to trust a clustering. Each piece is worked out when it is first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from allsorts.core.arrays import Ints, sample_rows
from allsorts.core.runner import running
from allsorts.model.fitting import Clustering
from allsorts.model.redundancy import distinct_rows
from allsorts.space import Space
from allsorts.validation.groups import RealGroups
from allsorts.validation.influence import influences, warnings_on
from allsorts.validation.points import Points
from allsorts.validation.stability import null_stability, stabilities
from allsorts.validation.verdict import REASONS, Verdict, verdict_on

Standing: TypeAlias = Literal["real", "slice", "unstable"]

_JUDGED = 2000  # objects; a valley must be deep as well as sure, so more would change little
_LEAST_MEMBERS = 10  # of every cluster, however small its share: enough to show an empty gap
_NEAR = 0.85  # of the bar, or the bar of the evidence: another sample could fall on the other side
_UNSTABLE = 0.6  # below which Hennig (2008) trusts no cluster


@dataclass(frozen=True, repr=False, eq=False)
class Judgement:
    """The verdict and what it rests on. It uses the model's own encoder and feature weights.

    Tuples have an entry for each cluster, in the order of the clusters' numbers.
    """

    clustering: Clustering

    @cached_property
    def verdict(self) -> Verdict:
        """Whether the objects form ``clusters``, a ``gradient`` or ``none``."""
        with running(self.clustering.objects.spec.jobs):
            return verdict_on(self._judged[0], self.n_real_groups)

    @property
    def n_real_groups(self) -> int:
        """How many separate groups the evidence supports, whatever count was asked; 1 if none."""
        return self._groups.finest.n_groups

    @property
    def is_near_thing(self) -> bool:
        """Whether the evidence for groups is close to the bar, on either side."""
        return _NEAR < self._groups.strength < 1 / _NEAR

    @property
    def evidence(self) -> Mapping[str, Any]:
        """The ``reason`` for the verdict, and what the test left of each partition."""
        groups = self._groups
        partitions = [
            {
                "n_pieces": joining.n_pieces,
                "n_groups": joining.n_groups,
                "strength": joining.strength,
                "is_in_hand": joining is groups.in_hand,
            }
            for joining in (groups.in_hand, *groups.others)
        ]
        return {"reason": REASONS[self.verdict], "partitions": partitions}

    @property
    def standings(self) -> tuple[Standing, ...]:
        """Whether each cluster is ``real``, a ``slice`` that comes back, or ``unstable``."""
        return tuple(map(self._standing, self._are_whole, self.stability))

    @property
    def is_real(self) -> tuple[bool, ...]:
        """Whether a valley parts each cluster from the rest, and it is stabler than a slice."""
        return tuple(standing == "real" for standing in self.standings)

    @cached_property
    def stability(self) -> tuple[float, ...]:
        """Each cluster's overlap with itself in resampled data."""
        labels, count = self._judged[1], self.clustering.stages.n_clusters
        with running(self.clustering.objects.spec.jobs):
            return tuple(stabilities(self._points.scores, labels, count, _generator()).tolist())

    @cached_property
    def null_stability(self) -> float:
        """The same for a cluster of data that has none."""
        count = self.clustering.stages.n_clusters
        with running(self.clustering.objects.spec.jobs):
            return null_stability(self._points.scores, count, _generator())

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

    def _standing(self, is_whole: bool, stability: float) -> Standing:
        if stability < _UNSTABLE:
            return "unstable"
        return "real" if is_whole and stability > self.null_stability else "slice"

    @cached_property
    def _judged(self) -> tuple[Space, Ints]:
        """A sample without outliers and copies, and the place of each one's cluster."""
        fitted, clusters = self.clustering, self.clustering.stages.clusters
        labels = np.where(fitted.placement.outlier, -1, fitted.placement.cluster)[fitted.rows]
        placed = np.flatnonzero(labels >= 0)
        rows = placed[sample_rows(len(placed), _JUDGED, _generator())]
        for cluster in clusters:
            if np.count_nonzero(labels[rows] == cluster) < _LEAST_MEMBERS:
                rows = np.union1d(rows, np.flatnonzero(labels == cluster)[:_LEAST_MEMBERS])
        space = fitted.space.take(rows)
        distinct = distinct_rows(space)
        return space.take(distinct), np.searchsorted(clusters, labels[rows[distinct]])

    @cached_property
    def _points(self) -> Points:
        space = self._judged[0]
        coordinates = self.clustering.zeros.as_gaps(space)
        recorded = space.recorded_coordinates if space.encoder.confounders else None
        return Points.of(coordinates, space.groups, space.feature_weights, recorded)

    @cached_property
    def _groups(self) -> RealGroups:
        with running(self.clustering.objects.spec.jobs):
            return RealGroups.find(self._points, self._judged[1], _generator())

    @cached_property
    def _are_whole(self) -> list[bool]:
        return self._groups.are_whole(self._judged[1], self.clustering.stages.n_clusters).tolist()


def _generator() -> np.random.Generator:
    """The same for every run, since the verdict is on the data and not on the method's seed."""
    return np.random.default_rng(0)
