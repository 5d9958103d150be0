"""What a method takes and gives.

A method is a function ``(space, counts, rng, *, setting=default, ...) -> Fit``. Every object in the
space has at least one part, at least ``counts.most`` of them are distinct, and outliers have been
set aside. The space has its feature weights. It may hold tens of thousands of objects, so a method
that needs all pairs takes a sample of it. The labels of a fit are whatever its assigner then says.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import Answer, run_each
from allsorts.space import Space
from allsorts.space.feature_weights import FeatureWeights

_CRITERIA = "score", "silhouette", "jump", "bic"  # by which the methods choose a count


class Assigner(Protocol):
    """Puts objects in clusters. A model file can hold those that `ModelRecord` names."""

    def memberships(self, space: Space) -> Floats:
        """Objects by clusters, each row summing to 1. No row depends on the other objects."""


@dataclass(frozen=True)
class Counts:
    """The numbers of clusters to consider."""

    least: int
    most: int
    is_given: bool = True  # False when the user left the count to the method

    @property
    def each(self) -> range:
        """Every count, from the least."""
        return range(self.least, self.most + 1)


class Search(Protocol):
    """What a method kept of the counts that it tried."""

    def at(self, count: int) -> "Fit | None":
        """What the method would give for this count alone; None if it must run again for that."""

    def partitions(self, counts: Sequence[int]) -> tuple[Space, dict[int, Ints]]:
        """The sample that was searched, and its labels at those of the counts that were tried."""


@dataclass(frozen=True)
class Fit:
    """What a method learned, and the evidence for its choices in values that JSON can hold."""

    assigner: Assigner
    evidence: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    search: Search | None = None
    feature_weights: FeatureWeights | None = None  # if it went by others than the space's
    names: tuple[str, ...] = ()  # of the assigner's first columns


Method: TypeAlias = Callable[..., Fit]


def merits_of(rows: Sequence[Mapping[str, Any]]) -> Floats:
    """From 0 to 1, how good each row of the evidence's ``counts`` is by the method's criterion."""
    criterion = next((key for key in _CRITERIA if rows and key in rows[0]), None)
    if criterion is None:
        return np.zeros(len(rows))
    merits = np.nan_to_num(np.array([row[criterion] for row in rows], float))
    merits = merits.max() - merits if criterion == "bic" else merits.clip(0)
    return merits / (merits.max() or 1)


def for_each_count(
    fit: Callable[[int, np.random.Generator], Answer], counts: range, seed: int
) -> list[Answer]:
    """Fit the counts on threads. Each has its own generator, so none depends on the others."""
    return run_each(
        lambda count: fit(count, np.random.default_rng([seed, count])),
        counts,
        "Trying numbers of clusters",
    )


def by_closeness(squared_distances: Floats) -> Floats:
    """Memberships in inverse proportion to squared distance, as in fuzzy c-means."""
    closeness = 1 / np.maximum(squared_distances, 1e-30, dtype=np.float64)
    return closeness / closeness.sum(axis=1, keepdims=True)
