"""A fitted model, and the one path by which any object gets its cluster."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from allsorts.arrays import Floats, Ints, Mask
from allsorts.errors import count_of
from allsorts.judge.screen import Screen
from allsorts.methods import Placer
from allsorts.runner import blocks, run_each
from allsorts.space import Space
from allsorts.space.table import Table

_LEAST_ROWS = 256  # in a block, so that Python's share of the time stays small


@dataclass(frozen=True)
class Placement:
    """One entry for each object."""

    labels: Ints
    confidence: Floats
    completeness: Floats
    disagreement: Floats
    outlier: Mask

    @classmethod
    def joined(cls, pieces: list[Self], rows: Ints) -> Self:
        """The pieces as one, when together they hold the given rows in that order."""
        order = np.argsort(rows, kind="stable")
        columns = ([getattr(piece, column.name) for piece in pieces] for column in fields(cls))
        return cls(*(np.concatenate(column)[order] for column in columns))


@dataclass(frozen=True)
class Model:
    """All that placing an object needs, and nothing else."""

    placer: Placer
    screen: Screen
    numbers: Ints  # the cluster for each column of the placer's memberships; -1 if it is not used

    def place(self, space: Space) -> Placement:
        """Place one block of prepared objects."""
        comparable = space.present.any(axis=1)
        labels, confidence = np.full(len(space), -1), np.zeros(len(space))
        if comparable.any():
            placed = space if comparable.all() else space.take(np.flatnonzero(comparable))
            memberships = np.where(self.numbers >= 0, self.placer.memberships(placed), -1)
            labels[comparable] = self.numbers[memberships.argmax(axis=1)]
            confidence[comparable] = memberships.max(axis=1).astype(np.float32)
        outlier, disagreement = self.screen.apply(space)
        return Placement(labels, confidence, space.completeness, disagreement, outlier)

    def place_all(
        self, values: Mapping[str, Any], n_objects: int, known: tuple[Ints, Space] | None = None
    ) -> tuple[Placement, list[str]]:
        """Place objects block by block, from each field's values, and note what was unusable.

        ``known`` gives rows that are prepared already, and their space.
        """
        template = self.screen.references
        known_rows, known_space = known or (np.empty(0, int), template)
        other_rows = np.setdiff1d(np.arange(n_objects), known_rows, assume_unique=True)
        work = sum(part.kind.object_work for part in template.parts) + 32 * template.pair_work

        def place(task: tuple[Ints, slice]) -> tuple[Placement, Counter[str]]:
            rows, block = task
            given = {name: values[name].take(rows[block]) for name in self.field_kinds}
            space = known_space.take(block) if rows is known_rows else template.prepare(given)
            return self.place(space), _unusable(space, given)

        tasks = [
            (rows, block)
            for rows in (known_rows, other_rows)
            if len(rows)
            for block in blocks(len(rows), work / 2, _LEAST_ROWS)
        ]
        pieces, counts = zip(*run_each(place, tasks, "Placing objects"), strict=True)
        notes = [
            f"{name!r} is a gap for {count_of(count, 'object')}, because "
            f"{self.field_kinds[name].why_unusable}."
            for name, count in sum(counts, Counter()).items()
        ]
        return Placement.joined(list(pieces), np.concatenate([known_rows, other_rows])), notes

    @property
    def field_kinds(self) -> dict[str, Any]:
        """The fitted kind of each field."""
        parts = self.screen.references.parts
        return {name: kind for part in parts for name, kind in part.field_kinds.items()}


def _unusable(space: Space, given: Mapping[str, Any]) -> Counter[str]:
    """For each field, how many objects gave a value that preparing turned into a gap."""
    counts: Counter[str] = Counter()
    for part, batch in zip(space.parts, space.batches, strict=True):
        usable = ~np.isnan(batch.values.T) if isinstance(part.kind, Table) else [batch.present]
        for name, is_usable in zip(part.field_kinds, usable, strict=True):
            counts[name] = int(np.count_nonzero(given[name].present & ~is_usable))
    return counts
