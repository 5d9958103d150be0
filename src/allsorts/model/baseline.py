"""What a model remembers of its own cohort, so that a second can be set against it.

Placing reads none of it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from allsorts.core.arrays import Floats
from allsorts.core.stored import Stored


class Hallmark(Stored):
    """A mean, or the share of a level, in which a cluster differed from the other objects."""

    field: str
    label: str  # of the field's measure
    level: str | None
    inside: float
    outside: float


class Baseline(Stored):
    """Each sequence has an entry for each cluster."""

    noun: str | None
    method: str
    method_settings: dict[str, bool | int | float | str]
    size: int  # the effective one
    shares: Floats
    centres: Floats
    hallmarks: tuple[tuple[Hallmark, ...], ...]


@dataclass(frozen=True, eq=False)
class DeferredBaseline:
    """A baseline that is only made when it is read. A model of format 1 has none."""

    made: Baseline | None = None
    make: Callable[[], Baseline] | None = None

    @cached_property
    def settled(self) -> Baseline | None:
        """The baseline."""
        return self.make() if self.make else self.made

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the baseline, and not the data that it comes from."""
        return type(self), (self.settled,)
