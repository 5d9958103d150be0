"""Objects as they were read: ids, and one field for each column or side file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.core.values import Values


@dataclass(frozen=True)
class Field:
    """A column or a side file, parsed as its kind asks."""

    name: str
    kind: str
    reason: str  # why it has this kind
    values: Values
    settings: Mapping[str, Any] = field(default_factory=dict)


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
    sheets : tuple of Sheet
        The unparsed input, so that a model can read it again with the kinds it was fitted on.
    index : pandas.Index or None
        The index of the table, if that was a pandas frame.
    """

    ids: pl.Series
    fields: Mapping[str, Field]
    outcomes: Mapping[str, Field]
    left_out: Mapping[str, str]
    notes: tuple[str, ...]
    spec: Spec
    sheets: tuple[Sheet, ...]
    index: Any = None

    @property
    def kinds(self) -> dict[str, str]:
        """The kind of each field."""
        return {name: field.kind for name, field in self.fields.items()}

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        kinds = ", ".join(f"{name}: {kind}" for name, kind in self.kinds.items())
        return f"<{len(self):,} objects; {kinds or 'nothing to compare'}>"
