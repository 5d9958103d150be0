"""Objects with the clusters that a model gave them."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from msgspec.structs import replace as changed

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.errors import InputError, count_of
from allsorts.core.printable import PlainText, aligned
from allsorts.io.table_files import TableFile, format_of
from allsorts.model.census import DECIMALS, Census, with_names
from allsorts.model.names import ClusterNames
from allsorts.model.stages import Stages


@dataclass(frozen=True, repr=False, eq=False)
class Placed:
    """What the result of a fit and an assignment have in common."""

    census: Census
    index: Any  # of the table, if that was a pandas frame
    stages: Stages
    cluster_names: ClusterNames

    @property
    def names(self) -> dict[int, str]:
        """The name of each cluster, by number."""
        return self.cluster_names.by_number

    @cached_property
    def labels(self) -> Ints:
        """Each object's cluster, counted from 0; -1 if it has nothing to compare."""
        return self.column("cluster")

    @cached_property
    def confidence(self) -> Floats:
        """How sure each label is, from 0 to 1."""
        return self.column("confidence")

    @cached_property
    def memberships(self) -> Floats:
        """Objects by clusters, in the order of `names`: how far each belongs to each.

        A row adds up to 1, or is all 0 if the object has nothing to compare. They are worked out on
        request, so files that were streamed are read again.
        """
        found, rows = self.census.memberships(self.stages), np.flatnonzero(self.labels >= 0)
        own = found[rows, np.searchsorted(self.stages.clusters, self.labels[rows])]
        if (own < found[rows].max(axis=1)).any():
            raise InputError("The input has changed since its objects were placed. Run again.")
        return _in_shares(found, axis=1)

    @cached_property
    def emissions(self) -> Floats | None:
        """Objects by clusters: P(object | cluster), by ``markov``. A column adds up to 1.

        An object that was no node of the walk has the mean of the nodes that it would step to.
        It is None for another method, and after a merge or a split.
        """
        chain: Any = self.stages.assigner
        if getattr(chain, "emissions", None) is None:
            return None
        stages = replace(self.stages, assigner=changed(chain, of_nodes=chain.emissions))
        return _in_shares(self.census.memberships(stages), axis=0)

    @cached_property
    def outlier(self) -> Mask:
        """Which objects are far from everything fitted. They still get their nearest cluster."""
        return self.column("outlier")

    @property
    def n_objects(self) -> int:
        """How many objects were placed."""
        return self.census.totals.n_objects

    @property
    def n_outliers(self) -> int:
        """How many of them are outliers."""
        return self.census.totals.n_outliers

    def column(self, name: str) -> Any:
        """One column of `to_frame`, as an array."""
        return np.concatenate([frame[name].to_numpy() for frame in self.census.frames()])

    def as_file(self, path: Path) -> TableFile:
        """The rows of ``clusters.csv``, in the format that a name asks for."""
        return TableFile(self.named_rows, format_of(path, self.n_objects), DECIMALS)

    def named_rows(self) -> Iterator[pl.DataFrame]:
        """Those rows, a partition at a time."""
        return (with_names(frame, self.names) for frame in self.census.frames())

    def inputs(self) -> list[Path]:
        """The files that the objects were read from."""
        return self.census.files

    def to_polars(self) -> pl.DataFrame:
        """The frame of `to_frame`, in polars whatever the input was."""
        return pl.concat(self.census.frames(), how="vertical_relaxed").clone()

    def to_frame(self) -> Any:
        """The id, cluster, confidence, completeness, disagreement and outlier of each object.

        After a refit, ``previous`` is the earlier model's cluster, and ``moved`` if it differs.

        Returns
        -------
        pandas.DataFrame or polars.DataFrame
            In pandas, with the table's index, if the table was a pandas frame. Otherwise in polars.
        """
        frame, index = self.to_polars(), self.index
        if index is None:
            return frame
        if len(index) != len(frame):  # a series has many rows for each object
            index = None
        elif frame.columns[0] in index.names:
            frame = frame[:, 1:]
        return sys.modules["pandas"].DataFrame({c.name: c.to_numpy() for c in frame}, index=index)


def _in_shares(values: Floats, axis: int) -> Floats:
    totals = values.sum(axis, keepdims=True)
    return values / np.where(totals > 0, totals, 1)


@dataclass(frozen=True, repr=False, eq=False)
class Assignment(Placed):
    """New objects in the clusters of a model. Made by `Model.assign`."""

    @property
    def notes(self) -> tuple[str, ...]:
        """Unseen levels, absent parts and fields that lie far from what was fitted."""
        return tuple(self.census.notes)

    def describe(self) -> str:
        """Each cluster with its name and how many of these objects it got, as text."""
        sizes = self.census.totals.sizes
        names = {**self.names, **({-1: "nothing to compare"} if sizes[-1] else {})}
        rows = [[str(n), name, f"{sizes[n]:,}"] for n, name in names.items()]
        return PlainText("\n".join(aligned([["#", "name", "size"], *rows])))

    def __repr__(self) -> str:
        objects, outliers = self.n_objects, self.n_outliers
        return f"<{count_of(objects, 'object')} assigned; {count_of(outliers, 'outlier')}>"
