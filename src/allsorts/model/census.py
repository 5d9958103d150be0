"""Placing every object of a data set, a partition at a time.

The labels of several partitions wait on the disk, and only their totals stay in memory.
"""

import tempfile
import weakref
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import count_of
from allsorts.core.names import find_name
from allsorts.core.notes import CountedCells, summed
from allsorts.core.runner import spread
from allsorts.core.spec import Spec
from allsorts.io.cells import GUARD
from allsorts.io.outputs import FilePath, write_whole
from allsorts.io.table_files import TableFile
from allsorts.model.drift import Tally, tally_notes
from allsorts.model.lifetimes import Lifetimes
from allsorts.model.names import ClusterNames
from allsorts.model.stages import Placement, Stages
from allsorts.model.totals import Totals
from allsorts.schema.application import apply
from allsorts.schema.dataset import Dataset
from allsorts.schema.declaration import Schema
from allsorts.schema.objects import Objects
from allsorts.schema.partitions import Partition
from allsorts.schema.survival import times_and_events
from allsorts.space.blocks import by_blocks

DECIMALS = 4  # in a file of labels


@dataclass(frozen=True)
class Job:
    """All that a worker needs to place any partition."""

    stages: Stages  # whose schema may read outcomes as well as the fitted fields
    spec: Spec
    is_new: bool  # whether to look for drift
    folder: Path | None  # where workers leave the labels; without it they send them back
    earlier: Stages | None = None  # whose labels are to be compared
    aside: Schema | None = None  # reads the outcomes and case weights, where the stages do not

    @property
    def n_numbers(self) -> int:
        """One more than the highest number of a cluster."""
        return int(self.stages.numbers.max()) + 1


class Census:
    """Every object's row of ``clusters.csv``, with their totals."""

    def __init__(
        self, dataset: Dataset, job: Job, placed: tuple[Objects, Placement, Tally] | None = None
    ) -> None:
        """Place the objects, unless they are one partition that is ``placed`` already."""
        self.files, self.folder = list(dataset.files), job.folder
        self._starts = [each.span.start if each.span else 0 for each in dataset.partitions]
        self._numbers: Ints | None = None  # the final number for each label, where they differ
        self._held: pl.DataFrame | None = None
        self._job = replace(job, spec=replace(job.spec, id=dataset.id))
        self._partitions = dataset.partitions
        self._objects: Objects | None = None  # if they are one partition
        self.changes = Counter[str]()  # of cells, in writing a folder of parts
        if dataset.n_objects is None:
            placed = placed or _placed(job, dataset.partitions[0])
            self.totals, self._held = _counted(job, *placed, None)
            self._objects = placed[0]
            self.files += placed[0].files()
        else:
            self._spool = tempfile.TemporaryFile()  # noqa: SIM115 (it has no name, so none is left)
            weakref.finalize(self, self._spool.close)
            self.totals, self._ends = Totals(job.n_numbers), [0]
            task = partial(_place, self._job)
            for totals, rows in spread(task, dataset.partitions, "Placing objects"):
                self.totals.add(totals)
                self._ends.append(self._ends[-1] + self._spool.write(rows))
        self.notes = summed(self.totals.notes)
        for at, count in enumerate(dataset.side_rows):
            if (strangers := count - self.totals.side_rows[at]) > 0:
                origin = dataset.partitions[0].sides[at].head.origin
                skipped = count_of(strangers, "row")
                self.notes.append(f"{origin}: skipped {skipped} whose id is not in the table.")
        self.notes += tally_notes(self.totals.tally, job.stages.encoder.fields)

    def renumber(self, numbers: Ints) -> None:
        """Give the clusters their final numbers."""
        self.totals.renumber(numbers)
        self._numbers = numbers
        if self._held is not None:
            self._held = _renumbered(self._held, numbers)

    def write_parts(self, names: ClusterNames) -> None:
        """Have the workers write the folder of parts, if one was asked for."""
        if self.folder and self._held is None:
            task = partial(_write_part, self.folder, self._numbers, names.by_number)
            self.changes = sum(spread(task, self._starts, "Writing labels"), Counter())
            for start in self._starts:
                _part(self.folder, start).with_suffix(".arrow").unlink()

    def move_to(self, folder: FilePath | None) -> None:
        """Follow the folder of parts from its draft to its place."""
        self.folder = None if folder is None else Path(folder).expanduser().resolve()

    def frames(self) -> Iterator[pl.DataFrame]:
        """The rows in order, a partition at a time."""
        for at, start in enumerate(self._starts):
            if self._held is not None:
                yield self._held
            elif self.folder:
                path = _part(self.folder, start)
                name, *others, _ = pl.read_csv(path, n_rows=0).columns  # the last is the names
                frame = pl.read_csv(
                    path, columns=[name, *others], schema_overrides={name: pl.String}
                )
                yield frame.with_columns(frame[name].str.replace(GUARD, "$1"))
            else:
                self._spool.seek(self._ends[at])
                rows = self._spool.read(self._ends[at + 1] - self._ends[at])
                yield _renumbered(pl.read_ipc(rows), self._numbers)

    def memberships(self, stages: Stages) -> Floats:
        """Every object's `Stages.memberships`. Few want them, so the objects are encoded again."""
        if self._objects is not None:
            return _memberships(stages, self._objects)
        task = partial(_memberships_in, self._job, stages)
        return np.concatenate(list(spread(task, self._partitions, "Placing objects")))


def with_names(frame: pl.DataFrame, names: Mapping[int, str]) -> pl.DataFrame:
    """Rows of labels with a last column for their clusters' names. An id may have its header."""
    by_number = [names.get(number) for number in range(max(names) + 2)]  # the last is for -1
    header = "cluster_name" if find_name("name", frame.columns) else "name"
    texts = pl.Series(header, by_number, pl.Enum(list(dict.fromkeys(names.values()))))
    return frame.with_columns(texts.gather(frame["cluster"]))


def _memberships(stages: Stages, objects: Objects) -> Floats:
    pieces, _ = by_blocks(
        lambda block: stages.memberships(block.space), stages.encoder, objects.values()
    )
    return np.concatenate(pieces)


def _memberships_in(job: Job, stages: Stages, partition: Partition) -> Floats:
    return _memberships(stages, _read(job, partition))


def _read(job: Job, partition: Partition) -> Objects:
    ids, sheets = partition.read()
    objects = apply(job.stages.schema, sheets, job.spec, ids)
    return with_outcomes(objects, apply(job.aside, sheets, job.spec, ids)) if job.aside else objects


def _placed(job: Job, partition: Partition) -> tuple[Objects, Placement, Tally]:
    objects = _read(job, partition)
    return objects, *job.stages.place(objects, is_new=job.is_new)


def with_outcomes(objects: Objects, aside: Objects) -> Objects:
    """The objects, with the outcomes and case weights that another schema read of them."""
    notes = *objects.notes, *(n for n in aside.notes if isinstance(n, CountedCells))
    outcomes, notes = {**aside.fields, **aside.outcomes}, tuple(dict.fromkeys(notes))
    return replace(objects, outcomes=outcomes, case_weights=aside.case_weights, notes=notes)


def _counted(
    job: Job, objects: Objects, placement: Placement, tally: Tally, ids: pl.Series | None
) -> tuple[Totals, pl.DataFrame]:
    """The totals and the rows of one partition, which has ``ids`` if it is one of several."""
    labels, weights = placement.cluster, objects.case_weights
    totals = Totals(job.n_numbers, tally, [*objects.notes])
    totals.count(("size",), labels)
    totals.count(("weight",), labels, weights)
    totals.count(("squared weight",), labels, None if weights is None else weights**2)
    totals.count(("outliers",), labels[placement.outlier])
    totals.side_rows.update(dict(enumerate(side.frame.height for side in objects.sheets[1:])))
    if not job.is_new:
        totals.count(
            ("confidence",), labels, placement.confidence * (1 if weights is None else weights)
        )
        totals.order = pl.Series(labels).unique(maintain_order=True).to_list()
    read = {**objects.fields, **objects.outcomes}
    for name in job.spec.outcomes:
        if name not in job.spec.survival[:2]:
            totals.count_outcome(read[name], labels, weights)
    if job.spec.survival:
        totals.lifetimes = Lifetimes.of(*times_and_events(read, job.spec), labels, weights)
    columns: dict[str, Any] = placement._asdict()
    if job.earlier:
        before = job.earlier.place(apply(job.earlier.schema, objects.sheets, job.spec, ids))[0]
        for number in job.earlier.clusters:
            totals.count(("earlier", number), labels[before.cluster == number])
        columns |= {"previous": before.cluster, "moved": False}  # until the clusters are numbered
    name = f"{objects.ids.name}_id" if objects.ids.name in columns else objects.ids.name
    return totals, pl.DataFrame({name: objects.ids, **columns})


def _place(job: Job, partition: Partition) -> tuple[Totals, bytes]:
    """Place one of several partitions. Doing so twice, after a worker's death, changes nothing."""
    objects, placement, tally = _placed(job, partition)
    totals, frame = _counted(job, objects, placement, tally, objects.ids)
    rows = frame.write_ipc(None).getvalue()
    if job.folder is None or partition.span is None:
        return totals, rows
    write_whole({_part(job.folder, partition.span.start).with_suffix(".arrow"): rows})
    return totals, b""


def _part(folder: Path, start: int) -> Path:
    return folder / f"part-{start:012}.csv"


def _write_part(
    folder: Path, numbers: Ints | None, names: Mapping[int, str], start: int
) -> Counter[str]:
    path = _part(folder, start)
    frame = _renumbered(pl.read_ipc(path.with_suffix(".arrow").read_bytes()), numbers)
    write_whole({path: (table := TableFile.of(with_names(frame, names), path, decimals=DECIMALS))})
    return table.changes


def _renumbered(frame: pl.DataFrame, numbers: Ints | None) -> pl.DataFrame:
    if numbers is None:
        return frame
    frame = frame.with_columns(cluster=np.append(numbers, -1)[frame["cluster"].to_numpy()])
    if "moved" not in frame.columns[1:]:
        return frame
    now, before = pl.col("cluster"), pl.col("previous")
    return frame.with_columns(moved=(now != before) & (now >= 0) & (before >= 0))
