"""An order of the objects that depends on their values alone, so that a file's order cannot."""

import zlib
from pathlib import Path
from typing import Any, assert_never

import numpy as np
import polars as pl

from allsorts.core.arrays import Array, Floats, Ints, zero_filled
from allsorts.core.values import Labels, Links, Long, Numbers, Pictures, States, Texts, Values, Wide
from allsorts.schema.objects import Objects

_FEW_FIELDS = 24  # these mostly settle the order, and to sort by thousands is slow


def in_order_of_values(objects: Objects, rows: Ints) -> Ints:
    """The rows, sorted by the fields and then dealt out in a fixed shuffle.

    Sorting, unlike hashing, gives the same order in other units. Objects that tie are alike in
    every field. The shuffle makes any stretch of the rows a fair sample.
    """
    fields = [*objects.fields.values(), *objects.confounders.values()]
    rows = np.sort(rows)  # a run is taken without a copy
    if not fields:
        return rows
    for some in (fields[:_FEW_FIELDS], fields):
        keys = pl.DataFrame({str(at): _key(f.values.take(rows)) for at, f in enumerate(some)})
        if len(fields) <= _FEW_FIELDS or keys.n_unique() == len(rows):
            break
    if objects.case_weights is not None:
        keys = keys.with_columns(weight=objects.case_weights[rows])
    order = keys.with_row_index().sort(keys.columns, maintain_order=True)["index"].to_numpy()
    return rows[order][np.random.default_rng(0).permutation(len(rows))]


def _key(values: Values) -> Array | pl.Series:
    """Something to sort each object by."""
    match values:
        case Numbers():
            return values.values
        case Labels():
            return values.codes
        case Texts():
            texts = values.values
            if texts.dtype == pl.List:
                texts = texts.cast(pl.List(pl.String)).list.join(",")
            return texts.str.to_lowercase()
        case Pictures():
            return pl.Series([_picture_key(source) for source in values.sources], dtype=pl.String)
        case Wide():
            return _mixed(values.values)
        case Long():
            sums = np.zeros(len(values.present))
            readings = _mixed(values.held) * (np.pi + values.times)  # so that their order tells
            sums[values.present] = np.add.reduceat(readings, values.offsets[:-1][values.present])
            return sums
        case States():
            owners = values.owners
            places = np.arange(len(owners)) - values.offsets[owners]
            weights = np.random.default_rng(0).random(values.lengths.max(initial=0))
            return np.bincount(owners, (values.codes + 2) * weights[places], len(values.lengths))
        case Links():
            return np.append(values.ids.rank().to_numpy(), 0)[values.columns]
        case _:
            assert_never(values)


def _picture_key(source: object) -> str:
    if source is None or isinstance(source, Path):
        return str(source)
    return f"{zlib.crc32(np.asarray(source).tobytes()):08x}"


def _mixed(rows: Any) -> Floats:
    """Sums under weights that all but never give different rows the same one."""
    weights = np.random.default_rng(0).random(rows.shape[1])
    is_dense = isinstance(rows, np.ndarray)
    return np.einsum("ij,j->i", zero_filled(rows), weights) if is_dense else rows @ weights
