"""What a kind is: it detects, parses, encodes, measures and describes itself.

A fitted kind is a frozen dataclass of plain values and arrays, so that a model can store it. Its
settings are the keyword-only parameters of ``fit``.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from allsorts.core.arrays import Floats, Mask, Rows
from allsorts.core.grouping import Grouping
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.sql import NotInSqlError, Steps
from allsorts.core.values import Long
from allsorts.kinds.description import Description, Measure
from allsorts.kinds.semimetric import Semimetric
from allsorts.parsing.base import ColumnParser, InputParser, Side
from allsorts.parsing.columns import Column


@dataclass(frozen=True)
class Batch:
    """One part of some objects, ready to be compared. Every array has a row for each object."""

    values: Any  # a dense or sparse array that the kind's distance reads
    present: Mask
    features: Floats | None = None  # natural coordinates, where the kind has some
    adjusted: Floats | None = None  # coordinates free of confounders, which the space adds

    def take(self, rows: Rows) -> "Batch":
        """The batch of some of the objects."""
        values, adjusted = self.values[rows], None if self.adjusted is None else self.adjusted[rows]
        if self.features is self.values:
            return Batch(values, self.present[rows], values, adjusted)
        features = None if self.features is None else self.features[rows]
        return Batch(values, self.present[rows], features, adjusted)


class Kind(ABC):
    """A way to compare one column or side file. All but ``fit`` has a default that does nothing."""

    # Detecting. Each gives the reason for taking what it is shown, or None to pass.

    @classmethod
    def declared(cls, column: Column) -> str | None:
        """Whether the column's type or settings call for this kind. This is asked first."""
        return None

    @classmethod
    def detect(cls, column: Column) -> str | None:
        """Whether the header and the cells look like this kind."""
        return None

    @classmethod
    def detect_input(cls, side: Side) -> str | None:
        """Whether a whole input looks like this kind."""
        return None

    @classmethod
    def combine(cls, sheets: Mapping[int, Sheet], spec: Spec) -> tuple[Mapping[int, Sheet], Spec]:
        """The sheets with columns that make one value joined in a struct, and the spec to match."""
        return sheets, spec

    # Whether columns that are given this kind are joined in a struct, as the steps of one value.
    spans_columns: ClassVar[bool] = False
    # Whether its values differ by whole steps, each of which the default takes for a cluster.
    comes_in_steps: ClassVar[bool] = False
    # The setting that names the column of those steps in a long input.
    column_setting: ClassVar[str | None] = None

    @classmethod
    def is_step(cls, column: Column) -> bool:
        """Whether a column could be one of those steps, as against holding whole values."""
        return not column.is_nested

    # Parsing. A kind with no parser of its own borrows those of its ``form``.

    form: ClassVar[str]
    column_parser: ClassVar[type[ColumnParser] | None] = None
    input_parser: ClassVar[type[InputParser] | None] = None

    # Encoding and measuring: see the two subclasses.

    # ``fit(values, *, setting=default, ...)``: a class method that learns scales from a sample.
    fit: ClassVar[Callable[..., "Kind"]]
    variants: ClassVar[Mapping[str, type["Kind"]]] = {}  # other classes that ``fit`` may give
    # Completes "3 objects lack 'photo' because ...": why a value that was given is not used.
    why_unusable: ClassVar[str] = "their values could not be used"

    # Describing.

    most_described: ClassVar[int] = 3000  # objects

    @classmethod
    def as_measure(cls, name: str, values: Any) -> Measure | None:
        """The field as one plain number or label, if means and shares of that are true of it."""
        return None

    def describe(self, name: str, values: Any, grouping: Grouping) -> Description | None:
        """What can be said of some objects in clusters. With None, it is `as_measure`."""
        return None

    @classmethod
    def texts(cls, values: Any, most: int) -> list[str] | None:
        """Each object's value in up to so many letters, empty for a gap."""
        measure = cls.as_measure("", values)
        return measure.texts() if measure else None

    # What the preparation tools may do with it.

    is_quantity: ClassVar[bool] = False  # it can be cut into bins
    can_be_filled: ClassVar[bool] = False  # a number or a level can be guessed for a gap
    has_terms: ClassVar[bool] = False  # its features are topics

    @classmethod
    def as_readings(cls, values: Any) -> Long | None:
        """The values as readings along an axis, if they are such."""
        return None


class Scalar(Kind):
    """A kind with one value for each object. All scalar fields make up the part ``table``."""

    is_categorical: ClassVar[bool] = False  # values are equal or not, rather than near or far

    @property
    def circumference(self) -> float:
        """If finite, scores lie on a circle so long, and `coordinates` are a cosine and a sine."""
        return math.inf

    @abstractmethod
    def prepare(self, values: Any) -> Floats:
        """A float32 for each object, NaN for a gap: a standard score, or a category's code."""

    @abstractmethod
    def coordinates(self, column: Floats) -> Floats:
        """One or more columns for the prepared values, NaN for a gap."""

    def prepare_sql(self, steps: Steps, parser: ColumnParser, cells: Sequence[str]) -> str:
        """`prepare` as SQL, on the cells that the parser reads. It names one of the steps."""
        raise NotInSqlError

    def coordinates_sql(self, score: str) -> list[str]:
        """`coordinates` as SQL. A kind with `prepare_sql` defines it."""
        raise NotInSqlError


class Composite(Kind):
    """A kind that is a part by itself."""

    # Whether `Batch.features` leave out something that the distance sees. If so, the space adds
    # coordinates from distances to landmarks.
    needs_landmarks: ClassVar[bool] = True
    # Whether its values fall into lumps in any data, as places do in towns and texts by a word.
    is_lumpy: ClassVar[bool] = False

    @abstractmethod
    def prepare(self, values: Any) -> Batch:
        """The arrays that `distances` needs. An object's row does not depend on the others."""

    @abstractmethod
    def distances(self, batch: Batch, other: Batch) -> Floats:
        """A float32 for each pair. Pairs with an absent object are discarded, whatever they get."""

    def completed(self, batch: Batch) -> tuple["Composite", Batch]:
        """The kind and its batch, once it has learned what it only can from prepared objects."""
        return self, batch

    def notes(self, name: str, values: Any) -> list[str]:
        """What the user should know of how the values that it was fitted on are compared."""
        return []

    def rough_distances(self, batch: Batch, other: Batch) -> Floats:
        """The distances to landmarks, which may leave out what `Batch.features` hold."""
        return self.distances(batch, other)

    def drift_scores(self, name: str, values: Any, batch: Batch) -> Iterator[tuple[str, Floats]]:
        """A title and each object's standard score, for what would move if units changed."""
        yield from ()

    def semimetrics(self) -> list[Semimetric]:
        """If `Batch.values` are whole curves: their semimetric, then others worth trying."""
        return []

    def observed_lengths(self, batch: Batch) -> Floats | None:
        """How long each object was observed, NaN if absent, for kinds in which that varies."""
        return None

    def shortened(self, batch: Batch, length: int) -> Batch:
        """The batch as if observed for no longer. A kind with `observed_lengths` defines it."""
        return batch

    def is_coarse(self, batch: Batch) -> bool:
        """Whether the values are so coarsely recorded that objects may agree in all by chance."""
        return False

    def blurred(self, batch: Batch, rng: np.random.Generator) -> Batch:
        """For the verdict, the batch without gaps that only come of how coarsely it is recorded."""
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


def product_work(width: int) -> float:
    """The `Composite.pair_work` of rows so wide, whose distances are a matrix product."""
    return 10 + width / 20
