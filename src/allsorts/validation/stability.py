"""How well each cluster comes back when the method sees other objects (Hennig, 2007)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np

from allsorts.algorithms.scores import contingency
from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.core.runner import run_each, running, threads_allowed
from allsorts.kernels.euclidean import euclidean
from allsorts.kinds import Batch, Composite
from allsorts.space import Group, Space
from allsorts.space.part import Part
from allsorts.space.scaling import RankScaling
from allsorts.validation.null_model import Cloud

# Fits the method to the first space and labels the second; None if it has too few distinct objects.
Recluster: TypeAlias = Callable[[Space, Space, np.random.Generator], Ints | None]

_REFITS, _NULL_REFITS = 4, 2
_SHARE = 0.632  # of the objects, as many as a bootstrap sample holds
_REFITTED, _REFITTED_PER_CLUSTER = 300, 25
_RANKED = 100


@dataclass(eq=False)
class Refits:
    """The method on subsamples. They take longer than the fit, so they wait until they are read."""

    space: Space
    labels: Ints
    cloud: Cloud
    count: int
    recluster: Recluster
    seed: int
    threads: int = field(default_factory=threads_allowed)

    @cached_property
    def overlaps(self) -> tuple[Floats, float]:
        """Each cluster's mean Jaccard overlap with its best match, and that for null data."""
        rng = np.random.default_rng(self.seed)
        null = _space_of(self.cloud.draw(rng), self.cloud.groups)
        with running(self.threads):
            return _stabilities(self.space, self.labels, null, self.count, self.recluster, rng)


def _stabilities(
    space: Space,
    labels: Ints,
    null: Space,
    count: int,
    recluster: Recluster,
    rng: np.random.Generator,
) -> tuple[Floats, float]:
    most = max(_REFITTED, _REFITTED_PER_CLUSTER * count)

    def refit(task: tuple[Space, float, np.random.Generator]) -> Ints | None:
        whole, share, own_rng = task
        size = min(max(int(share * len(whole)), count, 2), most)
        return recluster(whole.take(sample_rows(len(whole), size, own_rng)), whole, own_rng)

    plans = [(null, 1.0)] + [(null, _SHARE)] * _NULL_REFITS + [(space, _SHARE)] * _REFITS
    tasks = [(*plan, own) for plan, own in zip(plans, rng.spawn(len(plans)), strict=True)]
    null_labels, *refits = run_each(refit, tasks, "Checking stability")
    real = _overlaps(labels, refits[_NULL_REFITS:], count)
    if null_labels is None:
        return real, 0.0
    null_labels = np.unique(null_labels, return_inverse=True)[1]
    return real, float(_overlaps(null_labels, refits[:_NULL_REFITS], null_labels.max() + 1).mean())


def _overlaps(labels: Ints, refits: Sequence[Ints | None], count: int) -> Floats:
    """A refit that could not be made has lost every cluster."""
    total = np.zeros(count)
    for other in refits:
        if other is not None:
            both = contingency(labels, other)
            either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
            total[: len(both)] += (both / np.maximum(either, 1)).max(axis=1)
    return total / len(refits)


class _Points(Composite):
    """Rows that are coordinates already."""

    needs_landmarks: ClassVar[bool] = False

    def prepare(self, values: Floats) -> Batch:
        return Batch(values, ~np.isnan(values).all(axis=1))

    def distances(self, batch: Batch, other: Batch) -> Floats:
        return euclidean(batch.values, other.values)


@dataclass(frozen=True)
class _NullPart(Part):
    """A part whose ``axes`` are the real data's groups."""

    @property
    def groups(self) -> list[Group]:
        return self.axes

    def coordinates(self, batch: Batch) -> Floats:
        return batch.values


def _space_of(coordinates: Floats, groups: Sequence[Group]) -> Space:
    """A space around made-up coordinates, so that any method can cluster them."""
    kind, ranked = _Points(), coordinates[:_RANKED]
    pairs = euclidean(ranked, ranked)[np.triu_indices(len(ranked), 1)]
    part = _NullPart("null", kind, 1.0, RankScaling.fit(pairs[~np.isnan(pairs)]), list(groups))
    return Space((part,), (kind.prepare(coordinates),))
