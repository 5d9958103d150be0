"""How the fitted files wrote dates and numbers, for a batch that is too small to show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import polars as pl

from allsorts.objects import Sheet
from allsorts.spec import Spec

_ROWS_SEEN, _COLUMNS_SEEN = 500, 100  # more cells than that settle the matter themselves
_OVER_12, _LEAD, _TAIL = "(1[3-9]|2[0-9]|3[01])", r"^\D{0,4}", r"\D{0,10}$"
# For each option: the cells that only one of its values can explain, and those that both can.
_PROOFS = {
    "date_order": {
        "day-first": rf"^\D{{0,12}}{_OVER_12}[-/]\d\d?[-/]\d\d",
        "month-first": rf"^\D{{0,12}}\d\d?[-/]{_OVER_12}[-/]\d\d",
    },
    "decimal": {
        ",": rf"{_LEAD}[\d.]+,(\d\d?|\d{{4,}}){_TAIL}",
        ".": rf"{_LEAD}[\d,]+\.(\d\d?|\d{{4,}}){_TAIL}",
    },
}
_DOUBTS = {
    "date_order": r"^\D{0,12}\d\d?[-/]\d\d?[-/]\d\d",
    "decimal": rf"{_LEAD}[1-9]\d{{0,2}}[.,]\d{{3}}{_TAIL}",
}


@dataclass(frozen=True)
class Habits:
    """The options that the fitted cells proved, and the separator of the table's file."""

    proven: Mapping[str, str]
    separator: str | None

    @classmethod
    def of(cls, sheets: Sequence[Sheet]) -> Self:
        """Learn from the fitted sheets."""
        cells = _cells(sheets)
        found = {option: _proven(option, cells) for option in _PROOFS}
        proven = {option: values.pop() for option, values in found.items() if len(values) == 1}
        return cls(proven, sheets[0].separator)

    def applied(self, spec: Spec, sheets: Sequence[Sheet]) -> Spec:
        """The spec, with the fit's habit wherever neither it nor the new cells decide."""
        habits: dict[str, Any] = {o: v for o, v in self.proven.items() if not getattr(spec, o)}
        if sheets[0].separator != self.separator:  # another program wrote it
            habits.pop("decimal", None)
        if not habits or sheets[0].frame.height > _ROWS_SEEN:
            return spec
        cells = _cells(sheets)
        doubtful = [option for option in habits if cells.str.contains(_DOUBTS[option]).any()]
        return replace(spec, **{o: habits[o] for o in doubtful if not _proven(o, cells)})


def _proven(option: str, cells: pl.Series) -> set[str]:
    return {value for value, proof in _PROOFS[option].items() if cells.str.contains(proof).any()}


def _cells(sheets: Sequence[Sheet]) -> pl.Series:
    """Cells of text from all down each sheet."""
    columns = [
        cells.gather_every(len(cells) // _ROWS_SEEN) if len(cells) > _ROWS_SEEN else cells
        for sheet in sheets
        for cells in sheet.frame.get_columns()[:_COLUMNS_SEEN]
        if cells.dtype == pl.String
    ]
    return pl.concat(columns or [pl.Series([""])], rechunk=True)
