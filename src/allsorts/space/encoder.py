"""The second stage of a model: from each field's values to the space."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from allsorts.core.stored import Stored
from allsorts.kinds import Batch, Kind
from allsorts.space.confounders import Confounder, Design
from allsorts.space.coordinates import FeatureGroup
from allsorts.space.part import Part

_MANY_FIELDS, _LEAST_WIDE_ROWS = 100, 2048


class Encoder(Stored, dict=True):
    """The fitted parts. `allsorts.space.fit_space` learns them."""

    parts: tuple[Part, ...]
    unknown_distance: float = 0.5  # for a pair that shares no part
    confounders: tuple[Confounder, ...] = ()  # what the parts are adjusted for

    def prepare(self, values: Mapping[str, Any]) -> tuple[Batch, ...]:
        """Each part of some objects, ready to be compared."""
        batches = tuple(part.kind.prepare(part.values_in(values)) for part in self.parts)
        if not self.confounders:
            return batches
        design = Design.of(self.confounders, values)
        return tuple(p.adjust(b, design) for p, b in zip(self.parts, batches, strict=True))

    def only(self, parts: Sequence[int]) -> "Encoder":
        """The encoder of some of the parts."""
        return Encoder(
            tuple(self.parts[at] for at in parts), self.unknown_distance, self.confounders
        )

    @cached_property
    def fields(self) -> dict[str, Kind]:
        """The fitted kind of each field."""
        return {name: kind for part in self.parts for name, kind in part.field_kinds.items()}

    @property
    def inputs(self) -> list[str]:
        """The names of all that it reads: the fields, and then the confounders."""
        return [*self.fields, *(confounder.name for confounder in self.confounders)]

    @property
    def groups(self) -> list[FeatureGroup]:
        """What the columns of the coordinates stand for, in order."""
        return [group for part in self.parts for group in part.groups]

    @cached_property
    def pair_work(self) -> float:
        """Roughly how many nanoseconds one fused distance takes."""
        return sum(3 + part.kind.pair_work for part in self.parts)

    @property
    def least_rows(self) -> int:
        """How many objects a block needs, if the fixed cost of each field is not to dominate."""
        return _LEAST_WIDE_ROWS if len(self.parts[0].field_kinds) > _MANY_FIELDS else 1
