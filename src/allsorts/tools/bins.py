"""The bins of every number in a table: learned once, and applied to any rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self, TypeAlias, get_args

import msgspec
import numpy as np
import polars as pl

from allsorts.core import cuts as single
from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import InputError
from allsorts.core.runner import run_each
from allsorts.core.values import Labels, Numbers
from allsorts.schema.objects import Objects
from allsorts.tools.association import evaluation
from allsorts.tools.components import WayBack, component_cuts, without_small_bins
from allsorts.tools.inputs import headers_of, learning_rows, refuse_long
from allsorts.tools.refining import MOST_BINS, refined

Method: TypeAlias = Literal["correlation", "frequency", "width"]
BinCount: TypeAlias = Annotated[int, msgspec.Meta(ge=2, le=50)]

_MOST_ROWS = 10_000  # they fix a correlation to within 0.02


@dataclass(frozen=True)
class Bins:
    """The cuts of each number field, in its own units."""

    cuts: Mapping[str, Floats]

    @classmethod
    def fit(
        cls,
        objects: Objects,
        *,
        n_bins: BinCount = 3,
        method: Method = "correlation",
        way_back: WayBack = "neighbours",
        refine: bool = True,
    ) -> Self:
        """Learn the cuts of the table's numbers. `allsorts.discretize` describes the settings."""
        columns = _numbers(objects)
        if method != "correlation" or (refine and n_bins > MOST_BINS):
            cut = single.equal_width if method == "width" else single.equal_frequency
            found = run_each(lambda column: cut(column, n_bins), list(columns.values()))
            return cls(dict(zip(columns, found, strict=True)))
        numbers, categories = _sampled(objects)
        ordered = [single.known_in_order(column) for column in numbers.T]
        published = component_cuts(numbers, categories, n_bins, way_back)
        cuts = [_usable(*pair, n_bins, refine) for pair in zip(published, ordered, strict=True)]
        cuts = refined(numbers, categories, cuts, n_bins) if refine else cuts
        fitted = dict(zip(columns, cuts, strict=True))
        for (name, column), seen in zip(columns.items(), ordered, strict=True):
            # A sample can miss all of a sparse column's values, or the nearest below its zeros.
            is_sparse = not len(fitted[name]) or (
                len(single.zero_cuts(seen)) and (column < 0).any()
            )
            if is_sparse and len(column) > _MOST_ROWS:
                fitted[name] = single.equal_frequency(column, n_bins)
        return cls(fitted)

    @property
    def used(self) -> list[str]:
        """The fields that new data must have."""
        return list(self.cuts)

    def labels(self, objects: Objects) -> dict[str, pl.Series]:
        """Each value's bin as an ordered label, by header; null for a gap."""
        headers, columns = headers_of(objects), _numbers(objects)

        def labelled(name: str) -> tuple[str, pl.Series]:
            labels = single.interval_labels(self.cuts[name])
            levels = pl.Series([*labels, None], dtype=pl.Enum(labels))
            return headers[name], levels.gather(single.bin_codes(columns[name], self.cuts[name]))

        return dict(run_each(labelled, list(self.cuts)))


def compared(objects: Objects, fitted: Bins, method: str, n_bins: int) -> pl.DataFrame:
    """Vang's comparison of all three methods, of which one is fitted already."""
    numbers, categories = _sampled(objects)
    binnings = {}
    for name in get_args(Method):
        bins = fitted if name == method else Bins.fit(objects, n_bins=n_bins, method=name)
        binnings[name] = np.column_stack(list(map(single.bin_codes, numbers.T, bins.cuts.values())))
    return evaluation(numbers, [codes for codes in categories if codes.max() == 1], binnings)


def _numbers(objects: Objects) -> dict[str, Floats]:
    fields = (objects.fields[name] for name in headers_of(objects))
    columns = {
        field.name: field.values.values
        for field in fields
        if field.kind_class.is_quantity and isinstance(field.values, Numbers)
    }
    if not columns:
        refuse_long(objects)
        raise InputError(
            f"{objects.sheets[0].origin} has no column of numbers to cut into bins. "
            "If one was taken for something else, give it the kind 'number'."
        )
    return columns


def _sampled(objects: Objects) -> tuple[Floats, list[Ints]]:
    """The numbers and the categories of a bounded sample of the rows."""
    rows = learning_rows(objects, _MOST_ROWS)
    labels = (f.values for f in objects.fields.values() if isinstance(f.values, Labels))
    numbers = np.column_stack([column[rows] for column in _numbers(objects).values()])
    return numbers, [values.codes[rows] for values in labels]


def _usable(cuts: Floats, ordered: Floats, n_bins: int, is_start: bool) -> Floats:
    """Published cuts without small bins and with the zeros apart, or else even ones."""
    cuts = single.readable(without_small_bins(cuts, ordered), ordered)
    even = single.equal_frequency(ordered, n_bins)
    is_short = len(cuts) < (len(even) if is_start else 1)
    return even if is_short or len(single.zero_cuts(ordered)) else cuts
