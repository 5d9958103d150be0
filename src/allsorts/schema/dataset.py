"""A table and its side inputs as partitions. Data that fits in memory is one partition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError, count_of
from allsorts.core.names import find_name
from allsorts.core.runner import has_scheduler, run_each, spread
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.io import pieces as cutting
from allsorts.io.pieces import Piece, compact, head_of, read_in_order, stacked, taken
from allsorts.io.sources import Source
from allsorts.parsing.ids import as_ids
from allsorts.parsing.long import is_log
from allsorts.schema.inference import infer
from allsorts.schema.inputs import find_inputs
from allsorts.schema.logs import table_first
from allsorts.schema.objects import Objects
from allsorts.schema.partitions import Nearby, Partition, filled_rows
from allsorts.schema.regrouping import regrouped
from allsorts.schema.scanning import IndivisibleError, LongTableError, check_ids, scanned

STREAMED_BYTES = 110_000_000  # holding a larger table whole would take about a gigabyte
_SIDE_DISCOUNT = 3  # joining in pieces is slow, so side inputs are held for longer
_HELD_ROWS = 4096  # in a partition of a table that is in memory
_WIDEST_NUMBER = 20  # digits of an id
_MOST_READS = 8  # of a side input, on average, before one machine does better to hold it


@dataclass(frozen=True)
class Dataset:
    """Objects in partitions, which stay in their files if there are several."""

    partitions: tuple[Partition, ...]
    id: str | None = None  # the header that joins the inputs, if they were cut
    side_rows: tuple[int, ...] = ()  # how many each side input has, if it was cut
    files: tuple[Path, ...] = ()

    @classmethod
    def holding(cls, sheets: Sequence[Sheet]) -> Self:
        """Sheets that are in memory."""
        return cls((Partition(Piece(sheets[0]), tuple(map(Nearby, sheets[1:]))),))

    @classmethod
    def of(
        cls,
        sources: Sequence[Source],
        spec: Spec,
        is_forced: bool = False,
        fitted_id: str | None = None,
        n_held: int = 0,
    ) -> "Dataset":
        """The inputs, cut up if they are large or if that is forced.

        The caller will hold ``n_held`` objects anyway, so a table with few more is not cut up.
        """
        sizes = [source.n_bytes for source in sources]
        is_forced = is_forced or has_scheduler() or any(source.is_folder for source in sources)
        is_large = max(sizes[0], sum(sizes) / _SIDE_DISCOUNT) > STREAMED_BYTES
        if is_forced or (is_large and _may_have_more(sources, spec, 2 * n_held)):
            share = min(1, 8 * (sizes[0] or sum(sizes)) / max(sum(sizes), 1))  # bounds side rows
            inputs = [sources[0].pieces(max(1, int(cutting.PIECE_BYTES * share)))]
            inputs += [side.pieces(cutting.PIECE_BYTES) for side in sources[1:]]
            try:
                cut = _cut(inputs, spec, fitted_id, 0 if is_forced else n_held)
            except IndivisibleError:
                if is_forced:
                    raise
            else:
                reads = sum(len(side.pieces) for each in cut.partitions for side in each.sides)
                if is_forced or reads <= _MOST_READS * sum(map(len, inputs)):
                    return replace(cut, files=tuple(f for s in sources for f in s.files))
        return cls.holding([source.read() for source in sources])

    @property
    def n_objects(self) -> int | None:
        """How many objects there are, if they were cut up, and so counted."""
        span = self.partitions[-1].span
        return None if span is None else span.stop

    def objects(self, spec: Spec, rows: Ints | None = None) -> Objects:
        """The objects or, of those that were cut up, some in order, with a schema inferred."""
        if self.n_objects is None:
            return infer(self.partitions[0].read()[1], spec)
        rows = np.arange(self.n_objects) if rows is None else rows
        tasks = []
        for partition in self.partitions:
            span = partition.span or range(0)
            first, last = np.searchsorted(rows, [span.start, span.stop])
            if first < last:
                tasks.append((partition, rows[first:last] - span.start))
        each = run_each if self.partitions[0].is_at_hand else spread
        ids, found = zip(*each(_read, tasks, "Drawing the sample"), strict=True)
        table, *sides = map(filled_rows, zip(*found, strict=True))
        # A look-up table is whole in every partition.
        sides = [
            s if n.key else n.head for s, n in zip(sides, self.partitions[0].sides, strict=True)
        ]
        table = replace(table, origin=str(self.partitions[0].table.folder or table.origin))
        for side in sides:
            if not side.frame.height:
                raise InputError(
                    f"{side.origin} shares no id with the {count_of(len(rows), 'object')} drawn "
                    f"from {table.origin}. Write the ids alike in both, or leave it out."
                )
        objects = infer([table, *sides], replace(spec, id=self.id))
        every = pl.concat([own.to_frame() for own in ids], how="vertical_relaxed").to_series()
        return replace(objects, ids=every, spec=replace(objects.spec, id=self.id))


def _may_have_more(sources: Sequence[Source], spec: Spec, n_objects: int) -> bool:
    """Whether the table has over so many rows, or the first input is a look-up table."""
    if sources[0].estimated_rows() > n_objects:
        return True
    return bool(spec.id and not find_name(spec.id, sources[0].read().frame.columns))


def _read(task: tuple[Partition, Ints]) -> tuple[pl.Series, list[Sheet]]:
    return compact(task[0].read(task[1]))


def _cut(inputs: list[list[Piece]], spec: Spec, fitted_id: str | None, n_held: int) -> Dataset:
    """Partitions: those of the table if the inputs are in its order, or else regrouped ones."""
    heads = list(map(head_of, inputs))
    if fitted_id and not spec.id:
        headers = [header for head in heads for header in head.frame.columns]
        spec = replace(spec, id=find_name(fitted_id, headers))
    order = table_first(heads, spec)
    inputs, heads = [inputs[at] for at in order], [heads[at] for at in order]
    keys, shared, is_long = _keys(heads, spec)
    for at in (at for at in range(1, len(heads)) if not keys[at]):
        heads[at] = stacked(list(read_in_order(inputs[at])))
    if is_long and heads[0].frame[str(keys[0])].n_unique() * len(inputs[0]) <= 2 * n_held:
        raise IndivisibleError(f"{heads[0].origin} has few objects.")
    can_regroup = not any(head.folder_of for head in heads)
    if is_long and not can_regroup:
        raise IndivisibleError(f"{heads[0].origin} has many rows for each id, and no table of ids.")
    is_scattered = any(map(_is_scattered, inputs[1:], heads[1:], keys[1:]))
    if not (is_long or (is_scattered and can_regroup)):
        try:
            return _cut_as_the_table(inputs, heads, keys, shared, spec)
        except LongTableError:
            if not can_regroup:
                raise
            is_long = True
    return Dataset(regrouped(inputs, heads, keys, is_long), shared)


def _is_scattered(pieces: list[Piece], head: Sheet, key: str | None) -> bool:
    """Whether a side input is long and large, and not in the order of its ids."""
    if key is None or len(pieces) < 2:
        return False
    ids = as_ids(head.frame[key]).drop_nulls().rle().struct["value"]
    is_sorted = ids.is_sorted() or ids.str.pad_start(_WIDEST_NUMBER).is_sorted()
    return not is_sorted and is_log(head, key)


def _cut_as_the_table(
    inputs: list[list[Piece]],
    heads: list[Sheet],
    keys: list[str | None],
    shared: str | None,
    spec: Spec,
) -> Dataset:
    """A partition for each piece of the table, with the side pieces whose ids may meet its own."""
    key, pieces, rows = keys[0], inputs[0], np.arange(heads[0].frame.height)
    if not (pieces[0].load or pieces[0].folder):
        cuts = np.split(rows, rows[_HELD_ROWS::_HELD_ROWS])
        pieces = [Piece(taken(heads[0], own)) for own in cuts]
    table = list(scanned(pieces, heads[0], key, is_table=True))
    is_exact = key is not None and check_ids(table, heads, key, spec)
    columns, side_rows = [], []
    for pieces, head, own in zip(inputs[1:], heads[1:], keys[1:], strict=True):
        if own is None:
            columns.append([Nearby(head)] * len(table))
            side_rows.append(0)
            continue
        ordered_by = None if head.folder_of or heads[0].folder_of else own
        found = list(scanned(pieces, head, ordered_by, is_table=False))
        near = (tuple(other.piece for other in found if each.meets(other)) for each in table)
        empty = compact(taken(head, rows[:0]))
        columns.append([Nearby(empty, own, some) for some in near])
        side_rows.append(sum(each.count for each in found))
    partitions, start = [], 0
    for each, *sides in zip(table, *columns, strict=True):
        span = range(start, start + each.count)
        partitions.append(Partition(each.piece, tuple(sides), span, key, is_exact))
        start = span.stop
    return Dataset(tuple(partitions), shared, tuple(side_rows))


def _keys(heads: list[Sheet], spec: Spec) -> tuple[list[str | None], str | None, bool]:
    """Each input's id column, the header that they share, and whether the first is long.

    A look-up table has no id column.
    """
    try:
        inputs, _, shared = find_inputs(heads, spec)
    except InputError as error:
        find_inputs(heads[:1], spec)  # a fault of the table itself is one in any case
        raise IndivisibleError(str(error)) from None
    table = inputs[0]
    for given in inputs:
        origin = given.sheet.origin
        if given.pairs:
            raise IndivisibleError(f"{origin} is about pairs of objects, so it cannot be cut up.")
        if given.is_transposed:
            raise IndivisibleError(f"{origin} has a column for each id, so it cannot be cut up.")
        if any(link.has_many_rows for link in given.links):
            raise IndivisibleError(f"The lines of {origin} are in a file that has no ids.")
        if given is not table and not (given.key and table.key):
            raise IndivisibleError(f"{origin} shares no id column with {table.sheet.origin}.")
    keys = {given.place: given.key for given in inputs}
    return [keys.get(at) for at in range(len(heads))], shared, table.is_side
