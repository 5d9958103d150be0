"""Objects with the clusters that a model gave them."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.core.errors import count_of
from allsorts.core.objects import Objects
from allsorts.core.printable import Lines, aligned
from allsorts.io.outputs import as_csv, files_of

DECIMALS = 4  # in a file of labels


@dataclass(frozen=True)
class Placement:
    """One entry for each object."""

    labels: Ints
    confidence: Floats
    completeness: Floats
    disagreement: Floats
    outlier: Mask

    @classmethod
    def joined(cls, pieces: list[Self], rows: Ints) -> Self:
        """The pieces as one, when together they hold the given rows in that order."""
        order = np.argsort(rows, kind="stable")
        columns = ([getattr(piece, column.name) for piece in pieces] for column in fields(cls))
        return cls(*(np.concatenate(column)[order] for column in columns))


class Placed:
    """What the result of a fit and an assignment have in common."""

    objects: Objects
    placement: Placement
    notes: tuple[str, ...]

    @property
    def labels(self) -> Ints:
        """Each object's cluster, counted from 0; -1 if it has nothing to compare."""
        return self._column("cluster")

    @property
    def confidence(self) -> Floats:
        """How sure each label is, from 0 to 1."""
        return self._column("confidence")

    @property
    def outlier(self) -> Mask:
        """Which objects are far from everything fitted. They still get their nearest cluster."""
        return self._column("outlier")

    @property
    def n_objects(self) -> int:
        """How many objects were placed."""
        return len(self.objects)

    @property
    def n_outliers(self) -> int:
        """How many of them are outliers."""
        return int(self.placement.outlier.sum())

    def _sizes(self) -> dict[int, int]:
        labels, counts = np.unique(self.placement.labels, return_counts=True)
        return dict(zip(labels.tolist(), counts.tolist(), strict=True))

    def _column(self, name: str) -> Any:
        return getattr(self.placement, "labels" if name == "cluster" else name)

    def write_csv(self, file: IO[bytes]) -> None:
        """Write the rows of ``clusters.csv`` to a file that is open for bytes."""
        as_csv(self.to_polars(), DECIMALS)(file)

    def inputs(self) -> Iterator[Path]:
        """The files that the objects were read from."""
        return files_of(self.objects)

    def to_polars(self) -> pl.DataFrame:
        """The frame of `to_frame`, in polars whatever the input was."""
        placed, ids = self.placement, self.objects.ids
        columns = {
            "cluster": placed.labels,
            "confidence": placed.confidence,
            "completeness": placed.completeness,
            "disagreement": placed.disagreement,
            "outlier": placed.outlier,
        }
        return pl.DataFrame({f"{ids.name}_id" if ids.name in columns else ids.name: ids} | columns)

    def to_frame(self) -> Any:
        """The id, cluster, confidence, completeness, disagreement and outlier of each object.

        Returns
        -------
        pandas.DataFrame or polars.DataFrame
            In pandas, with the table's index, if the table was a pandas frame. Otherwise in polars.
        """
        frame, index = self.to_polars(), self.objects.index
        if index is None:
            return frame
        if len(index) != len(frame):  # a series has many rows for each object
            index = None
        elif frame.columns[0] in index.names:
            frame = frame[:, 1:]
        return sys.modules["pandas"].DataFrame({c.name: c.to_numpy() for c in frame}, index=index)


@dataclass(frozen=True, repr=False)
class Assignment(Placed):
    """New objects in the clusters of a model. Made by `Model.assign`.

    Attributes
    ----------
    notes : tuple of str
        Unseen levels, absent parts and fields that lie far from what was fitted.
    names : mapping
        The name of each of the model's clusters, by number.
    """

    objects: Objects
    placement: Placement
    notes: tuple[str, ...]
    names: Mapping[int, str]

    def describe(self) -> str:
        """Each cluster with its name and how many of these objects it got, as text."""
        sizes = self._sizes()
        names = {**self.names, **({-1: "nothing to compare"} if sizes.get(-1) else {})}
        rows = [[str(n), name, f"{sizes.get(n, 0):,}"] for n, name in names.items()]
        return Lines("\n".join(aligned([["#", "name", "size"], *rows])))

    def __repr__(self) -> str:
        objects, outliers = self.n_objects, self.n_outliers
        return f"<{count_of(objects, 'object')} assigned; {count_of(outliers, 'outlier')}>"
