"""A model mapped over partitions. Labels go to the disk, and only their totals stay in memory."""

import io
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import count_of
from allsorts.core.notes import Absent, summed
from allsorts.core.objects import Field, Objects
from allsorts.core.runner import spread
from allsorts.core.spec import Spec
from allsorts.core.values import Labels, Numbers, name_key
from allsorts.inputs.dataset import Batch, Dataset
from allsorts.io.outputs import FilePath, as_csv, write_whole
from allsorts.model.drift import Tally, tally_notes
from allsorts.model.placement import DECIMALS, Assignment, Placed
from allsorts.model.recipe import Recipe

if TYPE_CHECKING:
    from allsorts.model.model import Model


@dataclass(frozen=True)
class Job:
    """All that a worker needs to place any batch."""

    model: "Model"
    recipe: Recipe  # which may read outcomes as well as the model's fields
    spec: Spec
    is_new: bool  # whether to look for drift
    folder: Path | None  # where workers leave the labels; without it they send them back
    earlier: "Model | None" = None


@dataclass
class Totals:
    """What is known of some placed objects."""

    counts: Counter[Any] = field(default_factory=Counter)  # by what is counted, and label
    side_rows: Counter[int] = field(default_factory=Counter)
    tally: Tally = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    order: list[int] = field(default_factory=list)  # the labels, as they first appear


class Population:
    """Every object's row of ``clusters.csv``, kept on the disk, with their totals."""

    def __init__(self, dataset: Dataset, job: Job) -> None:
        self.files, self.folder, self.n_objects = dataset.files, job.folder, len(dataset)
        self.numbers: Ints | None = None  # the final number for each label, where they differ
        self.counts: Counter[Any] = Counter()
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 (it has no name, so none is left)
        weakref.finalize(self, self._spool.close)
        self._starts = [batch.start for batch in dataset.batches]
        self._spans: list[tuple[int, int]] = []
        tally: Tally = Counter()
        side_rows: Counter[int] = Counter()
        notes, order = [], []
        for totals, rows in spread(partial(_place, job), dataset.batches, "Placing objects"):
            self._spans.append((self._spool.tell(), self._spool.write(rows)))
            self.counts.update(totals.counts)
            side_rows.update(totals.side_rows)
            tally.update(totals.tally)
            notes += totals.notes
            order += totals.order
        self.order = list(dict.fromkeys(order))
        self.notes = [*summed(notes), *tally_notes(+tally, job.model.field_kinds)]
        for at, (origin, count) in enumerate(dataset.side_rows):
            if (strangers := count - side_rows[at]) > 0:
                skipped = count_of(strangers, "row")
                self.notes.append(f"{origin}: skipped {skipped} whose id is not in the table.")

    def frames(self) -> Iterator[pl.DataFrame]:
        """The rows in order, a partition at a time."""
        for start, (offset, length) in zip(self._starts, self._spans, strict=True):
            if self.folder:
                path = _part(self.folder, start)
                name = pl.read_csv(path, n_rows=0).columns[0]
                yield pl.read_csv(path, schema_overrides={name: pl.String})
            else:
                self._spool.seek(offset)
                yield _renumbered(pl.read_ipc(self._spool.read(length)), self.numbers)

    def write(self, file: IO[bytes]) -> None:
        """Write the rows as one CSV file."""
        for at, frame in enumerate(self.frames()):
            as_csv(frame, DECIMALS, has_header=not at)(file)

    def finish(self, numbers: Ints | None = None) -> None:
        """Give the clusters their final numbers, and have the workers write any folder of parts."""
        self.numbers = numbers
        if numbers is not None:
            final = [*numbers.tolist(), -1]
            self.counts = Counter({(what, final[n]): c for (what, n), c in self.counts.items()})
        if self.folder:
            list(spread(partial(_write_part, self.folder, numbers), self._starts, "Writing labels"))

    def move_to(self, folder: FilePath | None) -> None:
        """Follow the folder of parts from its draft to its place."""
        self.folder = None if folder is None else Path(folder).expanduser().resolve()


def _part(folder: Path, start: int) -> Path:
    return folder / f"part-{start:012}.csv"


def _write_part(folder: Path, numbers: Ints | None, start: int) -> None:
    path = _part(folder, start)
    frame = _renumbered(pl.read_ipc(path.with_suffix(".arrow").read_bytes()), numbers)
    write_whole({path: as_csv(frame, DECIMALS)})


def _renumbered(frame: pl.DataFrame, numbers: Ints | None) -> pl.DataFrame:
    if numbers is None:
        return frame
    return frame.with_columns(cluster=np.append(numbers, -1)[frame["cluster"].to_numpy()])


def _place(job: Job, batch: Batch) -> tuple[Totals, bytes]:
    """Place one batch. Doing so twice, as after a worker's death, changes nothing."""
    ids, sheets = batch.sheets()
    given = [sheet for sheet in sheets if sheet]
    objects = replace(job.recipe.read(given, job.spec), ids=ids)
    placement, tally = job.model.tallied(_values(objects), len(ids), is_new=job.is_new)
    labels = placement.labels
    counts = _by_label("size", labels)
    counts.update(_by_label("confidence", labels, placement.confidence))
    counts.update(_by_label("outliers", labels[placement.outlier]))
    side_rows = Counter({at: side.frame.height for at, side in enumerate(sheets[1:]) if side})
    for name in job.recipe.kinds.keys() - job.model.field_kinds.keys():
        counts.update(_outcome(objects.fields[name], labels))
    if job.earlier:
        values = _values(job.earlier.recipe.read(given, job.spec))
        before = job.earlier.tallied(values, len(ids), is_new=False)[0].labels
        for number in job.earlier.clusters:
            counts.update(_by_label(("earlier", number), labels[before == number]))
    notes = [n for n in objects.notes if all(sheets) or not isinstance(n, Absent)]
    totals = Totals(
        counts, side_rows, tally, notes, pl.Series(labels).unique(maintain_order=True).to_list()
    )
    rows = io.BytesIO()
    Assignment(objects, placement, (), {}).to_polars().write_ipc(rows)
    if job.folder is None:
        return totals, rows.getvalue()
    write_whole({_part(job.folder, batch.start).with_suffix(".arrow"): rows.getvalue()})
    return totals, b""


def _values(objects: Objects) -> dict[str, Any]:
    return {name: field.values for name, field in objects.fields.items()}


def _by_label(what: Any, labels: Ints, weights: Any = None) -> Counter[Any]:
    sums = np.bincount(labels + 1, weights).tolist()
    return Counter({(what, label): total for label, total in enumerate(sums, -1) if total})


def _outcome(outcome: Field, labels: Ints) -> Counter[Any]:
    values, name, known = outcome.values, outcome.name, outcome.values.present
    counts = _by_label(("known", name), labels[known])
    if isinstance(values, Numbers):
        counts.update(_by_label(("sum", name), labels[known], values.values[known]))
    elif isinstance(values, Labels):
        pairs = pl.DataFrame({"code": values.codes[known], "label": labels[known]})
        for code, label, count in pairs.group_by("code", "label").len().iter_rows():
            counts[("level", name, name_key(values.levels[code])), label] = count
    return counts


class OnDisk(Placed):
    """Placed objects whose labels are only read into memory if they are asked for."""

    population: Population

    @property
    def n_objects(self) -> int:
        """How many objects were placed."""
        return self.population.n_objects

    @property
    def n_outliers(self) -> int:
        """How many of them are outliers."""
        return sum(c for (what, _), c in self.population.counts.items() if what == "outliers")

    def _sizes(self) -> dict[int, int]:
        return {n: c for (what, n), c in self.population.counts.items() if what == "size"}

    def _column(self, name: str) -> Any:
        return np.concatenate([frame[name].to_numpy() for frame in self.population.frames()])

    def to_polars(self) -> pl.DataFrame:
        """The frame of `to_frame`, in polars whatever the input was."""
        return pl.concat(self.population.frames(), how="vertical_relaxed")

    def write_csv(self, file: IO[bytes]) -> None:
        """Write the rows of ``clusters.csv`` to an open file, a partition at a time."""
        self.population.write(file)

    def inputs(self) -> Iterator[Path]:
        """The files that the objects were read from."""
        yield from self.population.files
        yield from super().inputs()


@dataclass(frozen=True, repr=False)
class PartitionedAssignment(OnDisk, Assignment):
    """An assignment whose ``objects`` and ``placement`` are only those of the first object."""

    population: Population


def assign(
    model: "Model", dataset: Dataset, spec: Spec, folder: Path | None, index: Any
) -> PartitionedAssignment:
    """Place new objects."""
    ids, sheets = dataset.take(np.arange(1))
    first = replace(model.recipe.read(sheets, spec), ids=ids, index=index)
    population = Population(dataset, Job(model, model.recipe, spec, is_new=True, folder=folder))
    population.finish()
    placement, notes = model.place_all(_values(first), 1)[0], tuple(population.notes)
    return PartitionedAssignment(first, placement, notes, model.names, population)
