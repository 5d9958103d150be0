"""How far to trust a clustering. Each piece is worked out when it is first asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.nouns import Noun
from allsorts.core.runner import running
from allsorts.model.fitting import Clustering
from allsorts.space import Space
from allsorts.validation.groups import Partitions, RealGroups
from allsorts.validation.influence import influences, warnings_on
from allsorts.validation.judged import Judged
from allsorts.validation.points import Points
from allsorts.validation.stability import null_stability, stabilities
from allsorts.validation.verdict import REASONS, Verdict, verdict_on

Standing: TypeAlias = Literal["real", "slice", "unstable"]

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
            return verdict_on(self._judged.as_evidence, self.n_real_groups)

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
        judged, count = self._judged, self.clustering.stages.n_clusters
        with running(self.clustering.objects.spec.jobs):
            scores, labels = self._points.scores[judged.repeated], judged.labels[judged.repeated]
            return tuple(stabilities(scores, labels, count, _generator(), judged.size).tolist())

    @cached_property
    def null_stability(self) -> float:
        """The same for a cluster of data that has none."""
        judged, count = self._judged, self.clustering.stages.n_clusters
        with running(self.clustering.objects.spec.jobs):
            scores = self._points.scores[judged.repeated]
            return null_stability(scores, count, _generator(), judged.size)

    @cached_property
    def influence(self) -> Mapping[str, float]:
        """Each field's and part's share in telling the clusters apart."""
        with running(self.clustering.objects.spec.jobs):
            return influences(*self._population)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Warnings on what the clusters rest on."""
        spec = self.clustering.objects.spec
        with running(spec.jobs):
            return tuple(warnings_on(*self._population, self.influence, Noun.of(spec.noun)))

    def _standing(self, is_whole: bool, stability: float) -> Standing:
        if stability < _UNSTABLE:
            return "unstable"
        return "real" if is_whole and stability > self.null_stability else "slice"

    @cached_property
    def _judged(self) -> Judged:
        return Judged.draw(self.clustering, _generator())

    @cached_property
    def _population(self) -> tuple[Space, Ints]:
        judged, rows = self._judged, self._judged.repeated
        return judged.space.take(rows), judged.labels[rows]

    @cached_property
    def _points(self) -> Points:
        return self._judged.points(self.clustering.zeros)

    @cached_property
    def _groups(self) -> RealGroups:
        memo = self.clustering.groundwork.memo
        with running(self.clustering.objects.spec.jobs):
            known, blurred = memo.get(Partitions), self._judged.blurred(_generator())
            is_same = blurred is self._judged
            points = self._points if is_same else blurred.points(self.clustering.zeros)
            if not (known and np.array_equal(known.points.columns, points.columns, True)):
                known = memo[Partitions] = Partitions.of(points, _generator())
            return known.beside(self._judged.labels)

    @cached_property
    def _are_whole(self) -> list[bool]:
        return self._groups.are_whole(
            self._judged.labels, self.clustering.stages.n_clusters
        ).tolist()


def _generator() -> np.random.Generator:
    """The same for every run, since the verdict is on the data and not on the method's seed."""
    return np.random.default_rng(0)
