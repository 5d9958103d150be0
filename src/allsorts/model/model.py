"""A fitted model, and the one path by which any object gets its cluster."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError, count_of
from allsorts.core.objects import Objects
from allsorts.core.runner import blocks, run_each, running, scheduled
from allsorts.inputs.arguments import Data, as_rows, as_sources, pandas_index
from allsorts.inputs.dataset import Dataset
from allsorts.io.outputs import FilePath, folder_of_parts, write_whole
from allsorts.io.sources import open_inputs
from allsorts.methods import Placer
from allsorts.model import storage, streaming
from allsorts.model.drift import Tally, drift, tally_notes, unusable
from allsorts.model.outliers import Screen
from allsorts.model.placement import Assignment, Placement
from allsorts.model.recipe import Recipe
from allsorts.reading.naming import find_name
from allsorts.space import Space

_LEAST_ROWS = 256  # in a block, so that Python's share of the time stays small


@dataclass(frozen=True, repr=False)
class Model:
    """All that placing an object needs, and nothing else. Made by `allsorts.load`."""

    placer: Placer
    screen: Screen
    numbers: Ints  # the cluster for each column of the placer's memberships; -1 if it is not used
    recipe: Recipe = field(default_factory=lambda: Recipe(None, {}, {}, ()))
    given_names: tuple[str, ...] = ()  # by cluster number; empty where there is none
    origin: str = field(default="", compare=False)  # the file that it came from; never stored

    # Its clusters.

    @property
    def clusters(self) -> list[int]:
        """The clusters' numbers, in order. Only a refit that loses a cluster skips one."""
        return sorted(set(self.numbers.tolist()) - {-1})

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return len(self.clusters)

    @property
    def names(self) -> dict[int, str]:
        """The name of each cluster, by number."""
        given = dict(enumerate(self.given_names))
        return {number: given.get(number) or f"cluster {number}" for number in self.clusters}

    @property
    def unnamed(self) -> list[int]:
        """The clusters that have only their number for a name."""
        given = dict(enumerate(self.given_names))
        return [number for number in self.clusters if not given.get(number)]

    def renamed(self, names: Mapping[int, str]) -> Self:
        """A copy in which some clusters, given by number, have new names."""
        for number in names:
            if number not in self.clusters:
                raise InputError(f"There is no cluster {number!r}. Choose from {self.clusters}.")
        given = dict(enumerate(self.given_names)) | dict(names)
        in_order = (str(given.get(number, "")) for number in range(max(given, default=-1) + 1))
        return replace(self, given_names=tuple(in_order))

    @property
    def field_kinds(self) -> dict[str, Any]:
        """The fitted kind of each field."""
        parts = self.screen.references.parts
        return {name: kind for part in parts for name, kind in part.field_kinds.items()}

    def __repr__(self) -> str:
        return f"<Model of {count_of(self.n_clusters, 'cluster')} on {', '.join(self.field_kinds)}>"

    # Placing objects.

    def assign(
        self,
        data: Data,
        *sides: Any,
        id: str | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
        date_order: str | None = None,
        n_jobs: int | None = None,
        scheduler: Any = None,
        parts: FilePath | None = None,
        **named_sides: Any,
    ) -> Assignment:
        """Put new objects in the clusters. Each gets the same answer alone as in any batch.

        Parameters
        ----------
        data : Objects, frame or path
            The table. It is read with the fitted kinds, whatever its own would be. Columns may
            come in any order, and others are passed over. One object may be a dict of its values
            or a row of a pandas frame.
        *sides, **named_sides : frames or paths
            Side inputs. Each is matched to a fitted one by its name or its columns. Objects are
            placed without a part whose input is not given.
        id, sheet, decimal, date_order : str, optional
            As for `allsorts.read`. By default, what they were in the fit.
        n_jobs : int, optional
            The number of threads. By default, every core.
        scheduler, parts : optional
            As for `allsorts.cluster`.

        Raises
        ------
        InputError
            If the table or a side input lacks a column that was fitted.
        """
        if isinstance(data, Objects):
            if sides or named_sides:
                raise InputError("These objects are read already. Give side inputs to `read`.")
            decimal, date_order = decimal or data.spec.decimal, date_order or data.spec.date_order
            id = id or self._own_id(data)
        data = as_rows(data, self.recipe.kinds)
        sources = data.sheets if isinstance(data, Objects) else [*as_sources(data), *sides]
        index = data.index if isinstance(data, Objects) else pandas_index(sources[0])
        spec = self.recipe.spec(id=id, sheet=sheet, decimal=decimal, date_order=date_order)
        with running(n_jobs), scheduled(scheduler), self._blaming_its_file():
            inputs = open_inputs(sources, named_sides, spec, skip_empty=True)
            if dataset := Dataset.of(inputs, spec, parts is not None, self.recipe.id):
                with folder_of_parts(parts, [*sources, *named_sides.values()]) as draft:
                    assigned = streaming.assign(self, dataset, spec, draft, index)
                assigned.population.move_to(parts)
                return assigned
            sheets = tuple(source.read() for source in inputs)
            objects = replace(self.recipe.read(sheets, spec), index=index)
            values = {name: field.values for name, field in objects.fields.items()}
            placement, notes = self.place_all(values, len(objects))
            return Assignment(objects, placement, (*objects.notes, *notes), self.names)

    def _own_id(self, objects: Objects) -> str | None:
        """The id that objects were read with, where the fit's is not there. It may be a guess."""
        name, fitted = objects.spec.id, self.recipe.id
        if fitted and find_name(fitted, objects.sheets[0].frame.columns):
            return None
        return None if name is None or find_name(name, self.recipe.kinds) else name

    def place(self, space: Space) -> Placement:
        """Place one block of prepared objects."""
        comparable = space.present.any(axis=1)
        labels, confidence = np.full(len(space), -1), np.zeros(len(space))
        if comparable.any():
            memberships = self.placer.memberships(space.comparable())
            memberships = np.where(self.numbers >= 0, memberships, -1)
            labels[comparable] = self.numbers[memberships.argmax(axis=1)]
            confidence[comparable] = memberships.max(axis=1).astype(np.float32)
        outlier, disagreement = self.screen.apply(space)
        return Placement(labels, confidence, space.completeness, disagreement, outlier)

    def place_all(
        self, values: Mapping[str, Any], n_objects: int, known: tuple[Ints, Space] | None = None
    ) -> tuple[Placement, list[str]]:
        """Place objects block by block, from each field's values, and note what was unusable.

        ``known`` gives the rows that were fitted, and their space. Without it the objects are new,
        and the notes also say which fields have drifted.
        """
        placement, tally = self.tallied(values, n_objects, known, is_new=known is None)
        return placement, tally_notes(tally, self.field_kinds)

    def tallied(
        self,
        values: Mapping[str, Any],
        n_objects: int,
        known: tuple[Ints, Space] | None = None,
        *,
        is_new: bool,
    ) -> tuple[Placement, Tally]:
        """As `place_all`, with counts in place of notes, so that those of batches can be added."""
        template, field_kinds = self.screen.references, self.field_kinds
        known_rows, known_space = known or (np.empty(0, int), template)
        other_rows = np.delete(np.arange(n_objects), known_rows)
        work = sum(part.kind.object_work for part in template.parts) + 32 * template.pair_work

        def place_known(block: slice) -> Placement:
            return self.place(known_space.take(block))

        def place_other(block: slice) -> tuple[Placement, Tally]:
            given = {name: values[name].take(other_rows[block]) for name in field_kinds}
            space = template.prepare(given)
            tally = unusable(space, {name: own.present for name, own in given.items()})
            if is_new:
                tally.update(drift(space, given, self.screen))
            return self.place(space), tally

        def each(task: Callable[[slice], Any], rows: Ints) -> list[Any]:
            pieces = blocks(len(rows), work / 2, max(_LEAST_ROWS, template.least_rows))
            return run_each(task, pieces, "Placing objects") if len(rows) else []

        pieces, total = each(place_known, known_rows), Tally()
        if known:
            total = unusable(known_space, {n: values[n].present[known_rows] for n in field_kinds})
        for piece, tally in each(place_other, other_rows):
            pieces.append(piece)
            total.update(tally)
        return Placement.joined(pieces, np.concatenate([known_rows, other_rows])), +total

    # Its file.

    def to_bytes(self) -> bytes:
        """The contents of the model's file."""
        return storage.packed(replace(self, origin=""))

    def save(self, path: FilePath) -> None:
        """Write the model to a file, which `allsorts.load` reads."""
        write_whole({path: self.to_bytes()})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a model's file."""
        model = replace(storage.unpacked(path, cls), origin=str(path))
        with model._blaming_its_file():
            if model.field_kinds.keys() != model.recipe.kinds.keys() or not model.names:
                raise ValueError("its fields or clusters do not add up")
        return model

    @contextmanager
    def _blaming_its_file(self) -> Iterator[None]:
        """A file can be well formed and still hold pieces that do not fit together."""
        try:
            yield
        except Exception as error:
            if isinstance(error, InputError | MemoryError) or not self.origin:
                raise
            raise storage.damaged(self.origin, error) from error
