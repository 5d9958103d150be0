"""How well each cluster comes back when the method sees other objects (Hennig, 2007)."""

from collections.abc import Sequence

import numpy as np

from allsorts.algorithms.distinct import count_distinct
from allsorts.algorithms.scores import contingency
from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.core.runner import run_each
from allsorts.kernels.euclidean import euclidean
from allsorts.kinds import Batch, Composite
from allsorts.methods import Counts, Method
from allsorts.space import FeatureGroup, Space
from allsorts.space.encoder import Encoder
from allsorts.space.feature_weights import learn_weights
from allsorts.space.part import Part
from allsorts.space.scaling import RankScaling
from allsorts.validation.null_model import NullModel

_REFITS, _NULL_REFITS = 4, 2
_SHARE = 0.632  # of the objects, as many as a bootstrap sample holds
_REFITTED, _REFITTED_PER_CLUSTER = 300, 25
_RANKED = 100


def stabilities(
    space: Space,
    labels: Ints,
    count: int,
    method: Method,
    null_model: NullModel,
    rng: np.random.Generator,
) -> tuple[Floats, float]:
    """Each cluster's mean Jaccard overlap with its best match in refits, and that for null data."""
    null = _space_of(null_model.draw(rng), null_model.groups)
    most = max(_REFITTED, _REFITTED_PER_CLUSTER * count)

    def refit(task: tuple[Space, float, np.random.Generator]) -> Ints | None:
        whole, share, own_rng = task
        sample = whole.take(
            sample_rows(len(whole), min(max(int(share * len(whole)), count, 2), most), own_rng)
        )
        if count_distinct(sample, count) < count:
            return None
        return (
            method(sample, Counts(count, count), own_rng).assigner.memberships(whole).argmax(axis=1)
        )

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

    def prepare(self, values: Floats) -> Batch:
        return Batch(values, ~np.isnan(values).all(axis=1))

    def distances(self, batch: Batch, other: Batch) -> Floats:
        return euclidean(batch.values, other.values)


class _NullPart(Part):
    """A part whose ``axes`` are the real data's groups."""

    @property
    def groups(self) -> list[FeatureGroup]:
        return self.axes  # type: ignore[return-value]

    def coordinates(self, batch: Batch) -> Floats:
        return batch.values


def _space_of(coordinates: Floats, groups: Sequence[FeatureGroup]) -> Space:
    """A space around made-up coordinates, so that any method can cluster them."""
    kind, ranked = _Points(), coordinates[:_RANKED]
    pairs = euclidean(ranked, ranked)[np.triu_indices(len(ranked), 1)]
    part = _NullPart("null", kind, 1.0, RankScaling.fit(pairs[~np.isnan(pairs)]), list(groups))  # type: ignore[arg-type]
    return Space(Encoder((part,)), (kind.prepare(coordinates),), learn_weights(coordinates, groups))
