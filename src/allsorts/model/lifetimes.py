"""Who left observation when, and why: all that survival analysis needs, as a table that adds up."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints
from allsorts.core.names import name_key
from allsorts.core.values import Labels, Numbers

# More distinct times are rounded, so that the table stays small. A part never has more than the
# whole, so the outcome does not depend on the partitions.
_MOST_TIMES, _DIGITS = 50_000, 4
_KEYS = "cluster", "time", "label"


@dataclass(frozen=True)
class Lifetimes:
    """A row for each cluster, time and label, with its ``count``, ``weight`` and ``squared``."""

    rows: pl.DataFrame
    is_rounded: bool = False

    @classmethod
    def of(cls, times: Numbers, events: Labels, clusters: Ints, weights: Floats | None) -> Self:
        """Count the placed objects that have a time, a label and some weight."""
        weights = np.ones(len(clusters)) if weights is None else weights
        kept = times.present & events.present & (clusters >= 0) & (weights > 0)
        rows = pl.DataFrame({
            "cluster": clusters[kept].astype(np.int64),
            "time": times.values[kept],
            "label": events.codes[kept],
            "weight": weights[kept],
        })  # fmt: skip
        found = cls(rows.with_columns(count=1.0, squared=pl.col("weight") ** 2))._summed()
        labels = pl.Series(map(name_key, events.levels), dtype=pl.String)
        return replace(found, rows=found.rows.with_columns(label=labels[found.rows["label"]]))

    def __add__(self, other: Self) -> Self:
        rows, is_rounded = pl.concat([self.rows, other.rows]), self.is_rounded or other.is_rounded
        return replace(self, rows=rows, is_rounded=is_rounded)._summed()

    def renumbered(self, numbers: Ints) -> Self:
        """With a new number for each cluster."""
        clusters = numbers[self.rows["cluster"].to_numpy()].astype(np.int64)
        return replace(self, rows=self.rows.with_columns(cluster=clusters))

    def _summed(self) -> Self:
        rows = self.rows
        if is_rounded := self.is_rounded or rows["time"].n_unique() > _MOST_TIMES:
            rows = rows.with_columns(pl.col("time").round_sig_figs(_DIGITS))
        return replace(self, rows=rows.group_by(_KEYS).sum().sort(_KEYS), is_rounded=is_rounded)
