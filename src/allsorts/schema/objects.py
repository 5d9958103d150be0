"""Objects as they were read: ids, and one field for each column or side file."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.questions import clipped_header
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Labels, Numbers, Pictures, Texts, Values
from allsorts.kinds import KINDS, Kind
from allsorts.kinds.description import Measure
from allsorts.kinds.detecting import Guess
from allsorts.parsing.base import Parser
from allsorts.parsing.case_weights import CaseWeightParser
from allsorts.parsing.ids import positions
from allsorts.parsing.summaries import Habit
from allsorts.schema.declaration import Schema

UNUSED = "not among the columns to use"
_LONGEST_CELL = 1000


@dataclass(frozen=True)
class Field:
    """A column or a side file, parsed as its kind asks."""

    name: str
    kind: str
    reason: str  # why it has this kind
    values: Values
    parser: Parser
    settings: Mapping[str, Any] = field(default_factory=dict)  # for its kind's ``fit``
    habit: Habit | None = None  # the words for a measure of a log
    label: str | None = None  # that its file gives it, as those of SPSS, Stata and SAS may

    @property
    def title(self) -> str:
        """What people are shown. Options and the model know it by its name."""
        return self.label or self.name

    @property
    def kind_class(self) -> type[Kind]:
        """What knows how to compare and describe it."""
        return KINDS[self.kind]

    @property
    def measure(self) -> Measure | None:
        """The field as one plain number or label, if its kind has such."""
        measure = self.kind_class.as_measure(clipped_header(self.title), self.values)
        return replace(measure, habit=self.habit) if measure and self.habit else measure

    def texts(self, rows: Ints, most: int = 120) -> list[str] | None:
        """Some objects' values in up to so many letters, if its kind can put them so."""
        return self.kind_class.texts(self.values.take(rows), most)


def _cells_of(found: Field) -> pl.Series | None:
    measure, values = found.measure, found.values
    if measure and isinstance(labels := measure.values, Labels):
        levels = pl.Series(found.name, labels.levels, pl.String)
        return levels.gather(positions(labels.codes))
    if measure and isinstance(measure.values, Numbers):
        numbers = pl.Series(found.name, measure.values.values, nan_to_null=True)
        moments = (numbers * 86_400e3).round().cast(pl.Int64, strict=False).cast(pl.Datetime("ms"))
        return moments if measure.is_dated else numbers
    if isinstance(values, Texts) and values.values.dtype == pl.String:
        return values.values.alias(found.name)
    texts = found.kind_class.texts(values, _LONGEST_CELL)
    return None if texts is None else pl.Series(found.name, texts, pl.String).replace("", None)


def without_case_weights(found: Iterable[Field]) -> tuple[dict[str, Field], Floats | None]:
    """The fields by name, and apart from them the case weights, if any were read."""
    fields, weights = {}, None
    for each in found:
        if isinstance(each.parser, CaseWeightParser) and isinstance(each.values, Numbers):
            weights = each.values.values
        else:
            fields[each.name] = each
    return fields, weights


@dataclass(frozen=True, repr=False)
class Objects:
    """The things to cluster. Made by `allsorts.read`.

    Attributes
    ----------
    ids : polars.Series
        The ids as typed, named after their column. Row numbers where the table has none.
    fields : mapping
        What is compared, by name.
    outcomes : mapping
        Columns that are kept out of the fit and reported for each cluster.
    left_out : mapping
        Each column that is not used, with the reason.
    notes : tuple of str
        What the user should know about how the input was read.
    spec : Spec
        The options that it was read with. Its names are spelled as in ``fields``.
    schema : Schema
        How the fields and the outcomes were read.
    sheets : tuple of Sheet
        The unparsed input, so that a model can read it again with the kinds it was fitted on.
    index : pandas.Index or None
        The index of the table, if that was a pandas frame.
    case_weights : ndarray or None
        How many objects each stands for, if the option ``case_weight`` names a column.
    logs : mapping
        The inputs that were summed up in several fields, each with its kind and the reason.
    confounders : mapping
        Columns whose effects are taken out of the fields, as the option ``adjust`` names them.
    examples : Labels or None
        The group of each object that is an example. Those given by id are looked up by a fit.
    """

    ids: pl.Series
    fields: Mapping[str, Field]
    outcomes: Mapping[str, Field]
    left_out: Mapping[str, str]
    notes: tuple[str, ...]
    spec: Spec
    schema: Schema
    sheets: tuple[Sheet, ...]
    index: Any = None
    case_weights: Floats | None = None
    logs: Mapping[str, Guess] = field(default_factory=dict)
    confounders: Mapping[str, Field] = field(default_factory=dict)
    examples: Labels | None = None

    @property
    def is_example(self) -> Mask:
        """Which objects the user gave a group."""
        return self.examples.present if self.examples else np.zeros(len(self), bool)

    @property
    def kinds(self) -> dict[str, str]:
        """The kind of each field, and of each log."""
        logs = {name: str(guess.kind) for name, guess in self.logs.items()}
        return logs | {name: field.kind for name, field in self.fields.items()}

    def to_frame(self) -> Any:
        """A row for each object as it was read, with the measures made from its logs.

        Returns
        -------
        pandas.DataFrame or polars.DataFrame
            In pandas if the table was. It has the ids, then each field and outcome that fits in a
            cell: a series or a vector does not. A log's codes are given with their counts.
        """
        fields = {**self.fields, **self.outcomes}.values()
        columns = [cells for field in fields if (cells := _cells_of(field)) is not None]
        ids = [] if any(cells.name == self.ids.name for cells in columns) else [self.ids]
        frame = pl.DataFrame([*ids, *columns])
        if self.index is None:
            return frame
        index = self.index if len(self.index) == len(self) else None
        names = [name for name in frame.columns if index is None or name not in index.names]
        return sys.modules["pandas"].DataFrame({n: frame[n].to_numpy() for n in names}, index=index)

    @property
    def unused(self) -> set[str]:
        """The columns that the option ``use`` passed over."""
        return {name for name, reason in self.left_out.items() if reason == UNUSED}

    def values(self) -> dict[str, Values]:
        """The values of each field and confounder."""
        return {name: each.values for name, each in {**self.fields, **self.confounders}.items()}

    def values_at(self, rows: Ints) -> dict[str, Values]:
        """The `values` of some of the objects."""
        return {name: each.take(rows) for name, each in self.values().items()}

    def files(self) -> Iterator[Path]:
        """Every file that the objects were read from, pictures included."""
        for sheet in self.sheets:
            if sheet.path and sheet.folder_of:
                yield from (sheet.path / name for name in sheet.frame[:, 0])
            elif sheet.path:
                yield sheet.path
        for values in self.values().values():
            yield from values.paths() if isinstance(values, Pictures) else ()

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        kinds = ", ".join(f"{name}: {kind}" for name, kind in self.kinds.items())
        return f"<{len(self):,} objects; {kinds or 'nothing to compare'}>"
