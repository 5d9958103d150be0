"""Objects as they were read: ids, and one field for each column or side file."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from allsorts.core.arrays import Floats, Ints
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Numbers, Pictures, Values
from allsorts.core.wording import clipped_header
from allsorts.kinds import KINDS, Kind
from allsorts.kinds.description import Measure
from allsorts.parsing.base import Parser
from allsorts.parsing.case_weights import CaseWeightParser
from allsorts.schema.declaration import Schema

UNUSED = "not among the columns to use"


@dataclass(frozen=True)
class Field:
    """A column or a side file, parsed as its kind asks."""

    name: str
    kind: str
    reason: str  # why it has this kind
    values: Values
    parser: Parser
    settings: Mapping[str, Any] = field(default_factory=dict)  # for its kind's ``fit``

    @property
    def kind_class(self) -> type[Kind]:
        """What knows how to compare and describe it."""
        return KINDS[self.kind]

    @property
    def measure(self) -> Measure | None:
        """The field as one plain number or label, if its kind has such."""
        return self.kind_class.as_measure(clipped_header(self.name), self.values)

    def texts(self, rows: Ints, most: int = 120) -> list[str] | None:
        """Some objects' values in up to so many letters, if its kind can put them so."""
        return self.kind_class.texts(self.values.take(rows), most)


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
    confounders : mapping
        Columns whose effects are taken out of the fields, as the option ``adjust`` names them.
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
    confounders: Mapping[str, Field] = field(default_factory=dict)

    @property
    def kinds(self) -> dict[str, str]:
        """The kind of each field."""
        return {name: field.kind for name, field in self.fields.items()}

    @property
    def unused(self) -> set[str]:
        """The columns that the option ``use`` passed over."""
        return {name for name, reason in self.left_out.items() if reason == UNUSED}

    def values(self) -> dict[str, Values]:
        """The values of each field and confounder."""
        return {name: each.values for name, each in {**self.fields, **self.confounders}.items()}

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
