"""Objects with their parts fused: all that a method sees.

The fusion is Similarity Matrix Fusion (Mojahed and de la Iglesia, 2014). The design is theirs; the
formulas are our reconstruction of it.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints, Mask, Rows, joined, rows_where, sample_rows
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.fusion import uncertainties, weighted_mean
from allsorts.kernels.nearest import nearest
from allsorts.kernels.pairwise import empty_matrices, fill_pairs
from allsorts.kinds import Batch
from allsorts.space.coordinates import Group
from allsorts.space.part import Part

_LEAST_ROWS = 64  # in a block: kernels lay out their columns once for each call
_MANY_FIELDS, _LEAST_WIDE_ROWS = 100, 2048


class Block(NamedTuple):
    """Distances between two sets of objects, and how far they can be trusted."""

    fused: Floats  # the weighted mean of the scaled distances of the shared parts
    missing: Floats  # UFM: the share of the parts that could not be compared
    disagreement: Floats  # DFM: the standard deviation of the shared parts' scaled distances


def can_disagree(missing: Floats, n_parts: int) -> Mask:
    """Which pairs share at least two parts, from their UFM. The half allows for rounding."""
    return missing < 1 - 1.5 / n_parts


@dataclass(frozen=True)
class Space:
    """Some objects, prepared by fitted parts.

    It has three faces: fused distances (`block`, `distances`), `neighbours` and `coordinates`.
    Every answer for an object is the same whichever other objects are in the space.
    """

    parts: tuple[Part, ...]
    batches: tuple[Batch, ...]
    unknown_distance: float = 0.5  # for a pair that shares no part
    _cache: dict[Any, Array] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.batches[0].present)

    # Other objects, and other parts.

    def prepare(self, values: Mapping[str, Any]) -> "Space":
        """The space of other objects, from each field's parsed values."""
        batches = tuple(
            part.kind.prepare(values if part.is_table else values[part.name]) for part in self.parts
        )
        return replace(self, batches=batches)

    def take(self, rows: Rows) -> "Space":
        """The space of some of the objects."""
        taken = replace(self, batches=tuple(batch.take(rows) for batch in self.batches))
        known = self._cache.copy()  # another thread may be adding to it
        taken._cache.update({name: cached[rows] for name, cached in known.items()})
        return taken

    def remembered(self, key: Hashable, work: Callable[[], Array]) -> Array:
        """An array with a row for each object, worked out once. What is `take`n inherits it."""
        if key not in self._cache:
            self._cache[key] = work()
        return self._cache[key]

    def sample(self, most: int, rng: np.random.Generator) -> "Space":
        """The space of up to ``most`` of the objects, drawn at random."""
        return self if len(self) <= most else self.take(sample_rows(len(self), most, rng))

    def only(self, part: int) -> "Space":
        """The same objects, seen through one part."""
        return replace(self, parts=(self.parts[part],), batches=(self.batches[part],))

    def comparable(self) -> "Space":
        """The space of the objects that have at least one part."""
        return self.take(rows_where(self.present.any(axis=1)))

    @property
    def least_rows(self) -> int:
        """How many objects a block needs, if the fixed cost of each field is not to dominate."""
        return _LEAST_WIDE_ROWS if len(self.parts[0].field_kinds) > _MANY_FIELDS else 1

    # What each object has.

    @property
    def present(self) -> Mask:
        """Objects by parts: who has which."""
        return np.stack([batch.present for batch in self.batches], axis=1)

    @property
    def completeness(self) -> Floats:
        """The share of the parts that each object has. The table counts by its fields."""
        shares = [
            1 - np.isnan(batch.values).mean(axis=1) if part.is_table else batch.present
            for part, batch in zip(self.parts, self.batches, strict=True)
        ]
        return np.mean(shares, axis=0)

    # Fused distances.

    @property
    def pair_work(self) -> float:
        """Roughly how many nanoseconds one fused distance takes."""
        return sum(3 + part.kind.pair_work for part in self.parts)

    def part_distances(self, other: "Space") -> list[Floats]:
        """Each part's own distances to other objects, unscaled. For one block of work."""
        triples = zip(self.parts, self.batches, other.batches, strict=True)
        return [part.distances(batch, others) for part, batch, others in triples]

    def fuse(self, part_distances: list[Floats]) -> Block:
        """Scale and combine the parts' own distances."""
        scaled = self._scaled(part_distances)
        missing, disagreement = np.empty_like(scaled[0]), np.empty_like(scaled[0])
        uncertainties(scaled.reshape(len(scaled), -1), missing.ravel(), disagreement.ravel())
        return Block(self._mean(scaled), missing, disagreement)

    def block(self, rows: Rows, columns: Rows) -> Block:
        """The fused distances between some of the objects, with their uncertainties."""
        return self.fuse(self.take(rows).part_distances(self.take(columns)))

    def distances(self, other: "Space | None" = None) -> Floats:
        """The fused distances to other objects, or to each other. The caller bounds the size."""
        targets = self if other is None else other

        def tile(rows: slice, columns: slice) -> list[Floats]:
            return [self._mean(self._scaled(self.take(rows).part_distances(targets.take(columns))))]

        matrices = empty_matrices(1, len(self), len(targets))
        fill_pairs(matrices, tile, self.pair_work, symmetric=other is None)
        if other is None:
            np.fill_diagonal(matrices[0], 0)
        return matrices[0]

    def _scaled(self, part_distances: list[Floats]) -> Floats:
        scaled = np.empty((len(self.parts), *part_distances[0].shape), np.float32)
        for part, distances, out in zip(self.parts, part_distances, scaled, strict=True):
            part.scaling.apply(distances, out)
        return scaled

    def _mean(self, scaled: Floats) -> Floats:
        weights = np.array([part.weight for part in self.parts], np.float32)
        fused, unknown = np.empty_like(scaled[0]), np.float32(self.unknown_distance)
        weighted_mean(scaled.reshape(len(scaled), -1), weights, unknown, fused.ravel())
        return fused

    # The neighbour graph.

    def neighbours(self, count: int, other: "Space | None" = None) -> tuple[Ints, Floats]:
        """Each object's nearest other objects by fused distance, and those distances, in order.

        Without ``other`` they are found in this space, and an object is not its own neighbour.
        Ties go to the lower index. Memory is linear.
        """
        targets = self if other is None else other

        def search(rows: slice) -> tuple[Ints, Floats]:
            distances = self.take(rows).distances(targets)
            if other is None:
                np.fill_diagonal(distances[:, rows], np.inf)
            return nearest(distances, min(count, len(targets) - (other is None)))

        row_blocks = blocks(len(self), len(targets) * self.pair_work, _LEAST_ROWS)
        indices, distances = zip(*run_each(search, row_blocks, "Finding neighbours"), strict=True)
        return np.vstack(indices), np.vstack(distances)

    # Coordinates.

    @property
    def groups(self) -> list[Group]:
        """What the columns of `coordinates` stand for, in order."""
        return [group for part in self.parts for group in part.groups]

    @property
    def coordinates(self) -> Floats:
        """A centred float32 row for each object, NaN for gaps. Each part has equal variance."""

        def locate(rows: slice) -> Floats:
            pairs = zip(self.parts, self.batches, strict=True)
            return joined([part.coordinates(batch.take(rows)) for part, batch in pairs], axis=1)

        row_blocks = blocks(len(self), 32 * self.pair_work, max(_LEAST_ROWS, self.least_rows))
        return self.remembered(
            "coordinates", lambda: joined(run_each(locate, row_blocks, "Finding coordinates"))
        )
