"""A part: what is compared as a unit, with all that was learned about it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from msgspec.structs import replace as changed

from allsorts.core.arrays import Floats, Mask, sample_rows
from allsorts.core.runner import run_each, tiles
from allsorts.core.stored import Stored
from allsorts.kernels.euclidean import euclidean
from allsorts.kernels.pairwise import empty_matrices, fill_pairs
from allsorts.kinds import Batch, Composite
from allsorts.kinds.semimetric import Semimetric
from allsorts.space.adjustment import CompositeAdjustment, TableAdjustment
from allsorts.space.confounders import Design
from allsorts.space.coordinates import CompositeAxes, FeatureGroup, TableAxes
from allsorts.space.follow_up import CarriedAxes
from allsorts.space.scaling import MaxScaling, RankScaling
from allsorts.space.table import Table

_RANKED_OBJECTS = 384  # their 73,000 pairs fix a rank to within about 0.02


class Part(Stored, dict=True):
    """A fitted kind, with the scaling of its distances and the axes of its coordinates."""

    name: str
    kind: Composite
    weight: float
    scaling: RankScaling | MaxScaling
    axes: TableAxes | CompositeAxes | CarriedAxes
    adjustment: TableAdjustment | CompositeAdjustment | None = None  # it has axes of its own

    @classmethod
    def fit(
        cls, name: str, kind: Composite, batch: Batch, weight: float, scaling: str, seed: int
    ) -> Self:
        """Learn from a batch in which every object is present."""
        rng = np.random.default_rng(seed)
        fitted = _scaling(scaling, kind.distances, kind.pair_work, batch, rng)
        if isinstance(kind, Table):
            return cls(name, kind, weight, fitted, TableAxes.fit(kind, batch, rng))
        axes = CompositeAxes.fit(kind, batch, rng)
        carried = CarriedAxes.fit(axes, kind, batch, np.random.default_rng(seed))
        return cls(name, kind, weight, fitted, carried)

    def rescaled(self, batch: Batch, scaling: str, seed: int) -> Self:
        """A copy whose scaling is learned again, as it must be once the part is adjusted."""
        rng = np.random.default_rng(seed)
        return changed(
            self, scaling=_scaling(scaling, self.distances, self.kind.pair_work, batch, rng)
        )

    def adjust(self, batch: Batch, design: Design, adjustable: Batch | None = None) -> Batch:
        """The batch that its kind prepared, with the confounders' effects taken out."""
        if self.adjustment is None:
            return batch
        done = self.adjustment.apply(self.kind, adjustable or self.adjustable(batch), design)  # type: ignore[arg-type]
        return done if self.is_table else replace(batch, adjusted=done.adjusted)

    def adjustable(self, batch: Batch) -> Batch:
        """The table as it is. Of another part, its coordinates or any features that hold all of it.

        Features come first, because the leading axes may be nothing but the effect of a batch.
        """
        if isinstance(axes := self.axes, TableAxes):
            return batch
        if isinstance(axes, CarriedAxes) or axes.landmarks or batch.features is None:
            return Batch(axes.apply(self.kind, batch), batch.present)
        return Batch(np.where(batch.present[:, None], batch.features, np.nan), batch.present)

    @property
    def is_table(self) -> bool:
        """Whether it is the part of the scalar fields, whose batch has a column for each."""
        return isinstance(self.kind, Table)

    @property
    def field_kinds(self) -> Mapping[str, Any]:
        """The fitted kind of each field in the part."""
        return self.kind.fields if isinstance(self.kind, Table) else {self.name: self.kind}

    def values_in(self, values: Mapping[str, Any]) -> Any:
        """What its kind takes of the values of all the fields."""
        return values if self.is_table else values[self.name]

    @cached_property
    def groups(self) -> list[FeatureGroup]:
        """What the columns of the coordinates stand for."""
        own, axes = self.kind, (self.adjustment or self).axes
        if isinstance(own, Table) and isinstance(axes, TableAxes):
            return self._field_groups(own, axes)
        whole = FeatureGroup(self.name, self.name, sum(axes.widths), False, self.weight)
        return [replace(whole, is_chance=own.is_chance, is_lumpy=own.is_lumpy)]

    def _field_groups(self, table: Table, axes: TableAxes) -> list[FeatureGroup]:
        groups, starts = [], np.cumsum([0, *axes.widths])
        zeros = (-axes.centre * axes.scale * self.weight**0.5).astype(float)
        ones, origin = zeros + axes.scale * self.weight**0.5, zeros.tolist()
        ends = list(zip(origin, ones.tolist(), strict=True))  # where each column puts 0 and 1
        for at, (name, kind) in enumerate(table.fields.items()):
            circle = (origin[starts[at]], origin[starts[at] + 1]) if table.is_circular[at] else None
            weight = float(table.weights[at] * self.weight)
            group = FeatureGroup(
                name, self.name, axes.widths[at], kind.is_categorical, weight, False, circle
            )
            if isinstance(self.adjustment, TableAdjustment):
                shares = tuple(ends[starts[at] : starts[at + 1]]) if kind.is_categorical else ()
                group = replace(group, ties=float(self.adjustment.ties[at]), shares=shares)
            groups.append(group)
        return groups

    def distances(self, batch: Batch, other: Batch) -> Floats:
        """Its kind's own, or those of adjusted coordinates; NaN where an object lacks the part."""
        if batch.adjusted is not None and other.adjusted is not None:
            return euclidean(batch.adjusted, other.adjusted)
        distances = np.ascontiguousarray(self.kind.distances(batch, other), np.float32)
        distances[~batch.present] = np.nan
        distances[:, np.flatnonzero(~other.present)] = np.nan
        return distances

    def coordinates(self, batch: Batch, is_kept: Mask | None = None) -> Floats:
        """Coordinates whose total variance is the part's weight; NaN for gaps.

        Of the table, only the columns that are kept need be asked for.
        """
        axes: Any = self.axes
        if batch.adjusted is not None:
            coordinates = batch.adjusted if is_kept is None else batch.adjusted[:, is_kept]
        elif is_kept is None:
            coordinates = axes.apply(self.kind, batch)
        else:
            coordinates = axes.narrowed(self.kind, batch, is_kept)
        return coordinates if self.weight == 1 else coordinates * np.float32(self.weight**0.5)

    def semimetrics(self) -> list[Semimetric]:
        """Those of its kind, unless it is adjusted: they would see the curves as recorded."""
        return [] if self.adjustment else self.kind.semimetrics()


_Metric: TypeAlias = Callable[[Batch, Batch], Floats]


def _scaling(
    how: str, metric: _Metric, work: float, batch: Batch, rng: np.random.Generator
) -> RankScaling | MaxScaling:
    return _by_max(metric, work, batch) if how == "max" else _by_rank(metric, work, batch, rng)


def _by_rank(metric: _Metric, work: float, batch: Batch, rng: np.random.Generator) -> RankScaling:
    ranked = batch.take(sample_rows(len(batch.present), _RANKED_OBJECTS, rng))
    size = len(ranked.present)
    matrices = empty_matrices(1, size, size)
    fill_pairs(
        matrices,
        lambda rows, columns: [metric(ranked.take(rows), ranked.take(columns))],
        work,
        symmetric=True,
    )
    pairs = matrices[0][~np.tri(size, dtype=bool)]
    return RankScaling.fit(pairs[~np.isnan(pairs)])


def _by_max(metric: _Metric, work: float, batch: Batch) -> MaxScaling:
    def largest(tile: tuple[slice, slice]) -> float:
        distances = metric(batch.take(tile[0]), batch.take(tile[1]))
        return float(np.fmax.reduce(distances, axis=None, initial=0))

    size = len(batch.present)
    return MaxScaling(max(run_each(largest, tiles(size, size, work))))
