"""Objects with their parts fused: all that a method sees.

The fusion is Similarity Matrix Fusion (Mojahed and de la Iglesia, 2014). The design is theirs; the
formulas are our reconstruction of it.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from allsorts.core.arrays import Array, Floats, Ints, Mask, Rows, joined, sample_rows
from allsorts.core.runner import blocks, run_each
from allsorts.kernels.fusion import uncertainties, weighted_mean
from allsorts.kernels.nearest import nearest
from allsorts.kernels.pairwise import empty_matrices, fill_pairs
from allsorts.kinds import Batch
from allsorts.space.coordinates import FeatureGroup
from allsorts.space.encoder import Encoder
from allsorts.space.feature_weights import FeatureWeights

_LEAST_ROWS = 64  # in a block: kernels lay out their columns once for each call


class Block(NamedTuple):
    """Distances between two sets of objects, and how far they can be trusted."""

    fused: Floats  # the weighted mean of the scaled distances of the shared parts
    missing: Floats  # UFM: the share of the parts that could not be compared
    disagreement: Floats  # DFM: the standard deviation of the shared parts' scaled distances


def can_disagree(missing: Floats, n_parts: int) -> Mask:
    """Which pairs share at least two parts, from their UFM. The half allows for rounding."""
    return missing < 1 - 1.5 / n_parts


def _uncertainties(scaled: Floats) -> tuple[Floats, Floats]:
    missing, disagreement = np.empty_like(scaled[0]), np.empty_like(scaled[0])
    uncertainties(scaled.reshape(len(scaled), -1), missing.ravel(), disagreement.ravel())
    return missing, disagreement


class Space:
    """Some objects, as an encoder prepared them.

    It has three faces: fused distances (`block`, `distances`), `neighbours` and `coordinates`.
    Every answer for an object is the same whichever other objects are in the space.
    """

    def __init__(
        self, encoder: Encoder, batches: tuple[Batch, ...], weights: FeatureWeights | None = None
    ) -> None:
        self.encoder, self.parts, self.batches = encoder, encoder.parts, batches
        self._weights, self._cache = weights, dict[Any, Array]()

    @classmethod
    def of(cls, encoder: Encoder, values: Mapping[str, Any]) -> "Space":
        """The space of some objects, from each field's parsed values."""
        return cls(encoder, encoder.prepare(values))

    def __len__(self) -> int:
        return len(self.batches[0].present)

    @property
    def n_bytes(self) -> int:
        """About how much memory it takes, with all that it remembers."""
        arrays = [a for b in self.batches for a in (b.values, b.features, b.adjusted)]
        held = {id(a): getattr(a, "data", a) for a in (*arrays, *self._cache.copy().values())}
        return sum(getattr(each, "nbytes", 0) for each in held.values())

    @property
    def feature_weights(self) -> FeatureWeights:
        """How much each of the `groups` counts. The space that a method is given has them."""
        assert self._weights is not None
        return self._weights

    def weighted(self, weights: FeatureWeights) -> "Space":
        """The same objects, with feature weights."""
        weighted = Space(self.encoder, self.batches, weights)
        weighted._cache = self._cache
        return weighted

    def take(self, rows: Rows) -> "Space":
        """The space of some of the objects."""
        taken = Space(self.encoder, tuple(b.take(rows) for b in self.batches), self._weights)
        known = self._cache.copy()  # another thread may be adding to it
        taken._cache.update({name: cached[rows] for name, cached in known.items()})
        return taken

    def remembered(self, key: Hashable, work: Callable[[], Array]) -> Array:
        """An array with a row for each object, worked out once. What is `take`n inherits it."""
        if key not in self._cache:
            self._cache[key] = work()
        return self._cache[key]

    def repeated(self, rows: Ints) -> "Space":
        """The space of rows that repeat by their case weights, which knows its copies."""
        taken = self.take(rows)
        taken._cache["originals"] = rows
        return taken

    @property
    def is_copy(self) -> Mask:
        """Which objects only stand for more of an earlier one, in a space that was `repeated`."""
        originals = self._cache.get("originals", np.arange(len(self)))
        is_copy = np.ones(len(self), bool)
        is_copy[np.unique(originals, return_index=True)[1]] = False
        return is_copy

    def sample(self, most: int, rng: np.random.Generator) -> "Space":
        """The space of up to ``most`` of the objects, drawn at random."""
        return self if len(self) <= most else self.take(sample_rows(len(self), most, rng))

    def only(self, *parts: int) -> "Space":
        """The same objects, seen through some of the parts."""
        return Space(self.encoder.only(parts), tuple(self.batches[at] for at in parts))

    def comparable(self) -> "Space":
        """The space of the objects that have at least one part."""
        has_part = self.present.any(axis=1)
        return self if has_part.all() else self.take(np.flatnonzero(has_part))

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
        return self.encoder.pair_work

    def part_distances(self, other: "Space") -> list[Floats]:
        """Each part's own distances to other objects, unscaled. For one block of work."""
        triples = zip(self.parts, self.batches, other.batches, strict=True)
        return [part.distances(batch, others) for part, batch, others in triples]

    def fuse(self, part_distances: list[Floats]) -> Block:
        """Scale and combine the parts' own distances."""
        scaled = self._scaled(part_distances)
        return Block(self._mean(scaled), *_uncertainties(scaled))

    def disagreement(self, part_distances: list[Floats]) -> Floats:
        """Each object's mean DFM with those of the others with which it shares several parts."""
        missing, disagreement = _uncertainties(self._scaled(part_distances))
        n_compared = np.count_nonzero(can_disagree(missing, len(self.parts)), axis=1)
        return disagreement.sum(axis=1, dtype=np.float64) / np.maximum(n_compared, 1)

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
        fused, unknown = np.empty_like(scaled[0]), np.float32(self.encoder.unknown_distance)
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
    def groups(self) -> list[FeatureGroup]:
        """What the columns of `coordinates` stand for, in order."""
        return self.encoder.groups

    @property
    def coordinates(self) -> Floats:
        """A centred float32 row for each object, NaN for gaps. Each part has equal variance."""

        def locate(rows: slice) -> Floats:
            pairs = zip(self.parts, self.batches, strict=True)
            return joined([part.coordinates(batch.take(rows)) for part, batch in pairs], axis=1)

        row_blocks = blocks(
            len(self), 32 * self.pair_work, max(_LEAST_ROWS, self.encoder.least_rows)
        )
        return self.remembered(
            "coordinates", lambda: joined(run_each(locate, row_blocks, "Finding coordinates"))
        )

    def narrowed(self, is_kept: Mask) -> Floats:
        """The `coordinates` with only some of the table's, so that the rest cost nothing."""
        if is_kept.all():
            return self.coordinates
        if "coordinates" in self._cache:
            return np.delete(self.coordinates, np.flatnonzero(~is_kept), axis=1)
        (table, batch), *others = zip(self.parts, self.batches, strict=True)
        rest = (part.coordinates(own) for part, own in others)
        return joined([table.coordinates(batch, is_kept), *rest], axis=1)

    @property
    def recorded_coordinates(self) -> Floats:
        """The columns of the table's `coordinates` as they were before any adjustment."""
        part, batch = self.parts[0], replace(self.batches[0], adjusted=None)
        return part.coordinates(batch) if part.is_table else np.empty((len(self), 0), np.float32)
