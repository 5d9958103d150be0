"""What a kind must provide.

A fitted kind is a frozen dataclass of plain values and arrays, so that a model can store it. Its
settings are the keyword-only parameters of ``fit``.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from allsorts.core.arrays import Floats, Mask, Rows
from allsorts.core.values import Form


@dataclass(frozen=True)
class Batch:
    """One part of some objects, ready to be compared. Every array has a row for each object."""

    values: Any  # a dense or sparse array that the kind's distance reads
    present: Mask
    features: Floats | None = None  # natural coordinates, where the kind has some

    def take(self, rows: Rows) -> "Batch":
        """The batch of some of the objects."""
        values = self.values[rows]
        if self.features is self.values:
            return Batch(values, self.present[rows], values)
        return Batch(
            values, self.present[rows], None if self.features is None else self.features[rows]
        )


class Kind(ABC):
    """A way to compare one column or side file."""

    form: ClassVar[Form]
    # Completes "3 objects lack 'photo' because ...": why a value that was given is not used.
    why_unusable: ClassVar[str] = "their values could not be used"
    # ``fit(values, *, setting=default, ...)``: a class method that learns scales from a sample.
    fit: ClassVar[Callable[..., "Kind"]]


class Scalar(Kind):
    """A kind with one value for each object. All scalar fields make up the part ``table``."""

    is_categorical: ClassVar[bool] = False  # values are equal or not, rather than near or far

    @abstractmethod
    def prepare(self, values: Any) -> Floats:
        """A float32 for each object, NaN for a gap: a standard score, or a category's code."""

    @abstractmethod
    def coordinates(self, column: Floats) -> Floats:
        """One or more columns for the prepared values, NaN for a gap."""


class Composite(Kind):
    """A kind that is a part by itself."""

    # Whether `Batch.features` leave out something that the distance sees. If so, the space adds
    # coordinates from distances to landmarks.
    needs_landmarks: ClassVar[bool] = True

    @abstractmethod
    def prepare(self, values: Any) -> Batch:
        """The arrays that `distances` needs. An object's row does not depend on the others."""

    @abstractmethod
    def distances(self, batch: Batch, other: Batch) -> Floats:
        """A float32 for each pair. Pairs with an absent object are discarded, whatever they get."""

    def rough_distances(self, batch: Batch, other: Batch) -> Floats:
        """The distances to landmarks, which may leave out what `Batch.features` hold."""
        return self.distances(batch, other)

    def observed_lengths(self, batch: Batch) -> Floats | None:
        """How long each object was observed, NaN if absent, for kinds in which that varies."""
        return None

    def shortened(self, batch: Batch, length: int) -> Batch:
        """The batch as if observed for no longer. A kind with `observed_lengths` defines it."""
        return batch

    @property
    def is_chance(self) -> bool:
        """Whether the kind found its data to be noise, however lumpy the coordinates look."""
        return False

    @property
    def pair_work(self) -> float:
        """Roughly how many nanoseconds one distance takes, which sets the size of blocks."""
        return 20

    @property
    def object_work(self) -> float:
        """Roughly how many nanoseconds preparing one object takes."""
        return 2000
