"""A table and its side inputs in partitions: counted, checked, and joined by id."""

import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl

from allsorts.core.arrays import Array, Ints
from allsorts.core.errors import InputError
from allsorts.core.runner import has_scheduler, spread
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.io import pieces as cutting
from allsorts.io.pieces import Piece, stacked, taken
from allsorts.io.sources import Source
from allsorts.kinds import KINDS
from allsorts.reading.ids import find_id, ids_as_typed, read_ids
from allsorts.reading.joining import as_ids, find_key, match_ids
from allsorts.reading.links import guess_links
from allsorts.reading.naming import find_name

STREAMED_BYTES = 110_000_000  # holding a larger table whole would take about a gigabyte
_SIDE_DISCOUNT = 3  # joining in pieces is slow, so side inputs are held for longer
_HELD_ROWS = 4096  # in a partition of a table that is in memory
_MOST_READS = 8  # of a side input, on average, before one machine does better to hold it

Extent: TypeAlias = tuple[tuple[int, str], tuple[int, str]]  # the least id and the greatest


class IndivisibleError(InputError):
    """The objects cannot be read a few at a time."""

    def __init__(self, why: str) -> None:
        super().__init__(f"{why} Give such an input as one file, and with no scheduler or parts.")


@dataclass(frozen=True)
class Surveyed:
    """A partition, with what one reading of it showed."""

    partition: Piece
    count: int
    extent: Extent | None
    may_repeat: bool

    def meets(self, other: Self) -> bool:
        """Whether the two may share an id."""
        a, b = self.extent, other.extent
        return not (a and b) or (a[0] <= b[1] and b[0] <= a[1])


@dataclass(frozen=True)
class Batch:
    """The objects of one partition of the table, and where their side rows may be."""

    table: Piece
    start: int  # how many objects come before
    count: int
    sides: tuple[tuple[str, str, tuple[Piece, ...]], ...]  # each one's name, key and partitions
    id: str | None
    is_exact: bool  # whether some ids differ only in case or spelling

    def sheets(self, rows: Ints | None = None) -> tuple[pl.Series, list[Sheet | None]]:
        """The ids of some or all of its objects, and their rows of each input. None for no rows."""
        table = self.table.read()[0]
        if table.frame.height != self.count:
            raise InputError(f"{table.origin} changed while it was being read. Run again.")
        if rows is None:
            rows = np.arange(self.count)
        else:
            table = taken(table, rows)
        ids = ids_as_typed(table, self.id) if self.id else pl.Series("row", self.start + rows)
        sheets: list[Sheet | None] = [table]
        for name, key, partitions in self.sides:
            own = [self._rows_of(each.read()[0], key, ids, table) for each in partitions]
            own = [sheet for sheet in own if sheet.frame.height]
            sheets.append(replace(stacked(own), name=name) if own else None)
        return ids, sheets

    def _rows_of(self, side: Sheet, key: str, ids: pl.Series, table: Sheet) -> Sheet:
        are_files = bool(side.folder_of or table.folder_of)
        if self.is_exact and not are_files:
            is_own = (
                as_ids(side.frame[key]).is_in(as_ids(ids).implode()).fill_null(False).to_numpy()
            )
        else:
            is_own = match_ids(ids, side.frame[key], are_files) >= 0
        return _compact(taken(side, np.flatnonzero(is_own)))


@dataclass(frozen=True)
class Dataset:
    """Objects that stay in their files. Made by `Dataset.of`."""

    batches: tuple[Batch, ...]
    side_rows: tuple[tuple[str, int], ...]  # each side input's origin, and its number of rows
    files: tuple[Path, ...]

    def __len__(self) -> int:
        return sum(batch.count for batch in self.batches)

    @classmethod
    def of(
        cls,
        sources: Sequence[Source],
        spec: Spec,
        is_forced: bool = False,
        fitted_id: str | None = None,
        n_held: int = 0,
    ) -> Self | None:
        """The inputs in partitions, or None where they are better read whole.

        The caller will hold ``n_held`` objects anyway, so a table with few more is not cut up.
        """
        sizes = [source.n_bytes for source in sources]
        is_forced = is_forced or has_scheduler() or any(source.is_folder for source in sources)
        is_large = sizes and max(sizes[0], sum(sizes) / _SIDE_DISCOUNT) > STREAMED_BYTES
        is_large = is_large and sources[0].estimated_rows() > 2 * n_held
        if not (is_forced or is_large):
            return None
        share = min(1, 8 * (sizes[0] or sum(sizes)) / max(sum(sizes), 1))  # bounds the side rows
        inputs = [sources[0].pieces(max(1, int(cutting.PIECE_BYTES * share)))]
        inputs += [side.pieces(cutting.PIECE_BYTES) for side in sources[1:]]
        try:
            batches, side_rows = _joined(inputs, spec, fitted_id)
        except IndivisibleError:
            if is_forced:
                raise
            return None
        reads = sum(len(partitions) for batch in batches for *_, partitions in batch.sides)
        if not is_forced and reads > _MOST_READS * sum(map(len, inputs)):
            return None
        return cls(batches, side_rows, tuple(f for source in sources for f in source.files))

    def take(self, rows: Ints) -> tuple[pl.Series, list[Sheet]]:
        """The ids of some objects, given in order, and their rows of each input that has any."""
        groups = np.split(rows, np.searchsorted(rows, [b.start for b in self.batches[1:]]))
        tasks = [
            (b, own - b.start) for b, own in zip(self.batches, groups, strict=True) if len(own)
        ]
        ids, found = zip(*spread(_take, tasks, "Drawing the sample"), strict=True)
        sheets = [
            stacked(own) for each in zip(*found, strict=True) if (own := [*filter(None, each)])
        ]
        if folder := self.batches[0].table.folder:
            sheets[0] = replace(sheets[0], origin=str(folder))
        return pl.concat([i.to_frame() for i in ids], how="vertical_relaxed").to_series(), sheets


def _take(task: tuple[Batch, Ints]) -> tuple[pl.Series, list[Sheet | None]]:
    return _compact(task[0].sheets(task[1]))


def _compact(value: Any) -> Any:
    """A copy, since a few rows of text would otherwise keep their whole partition in memory."""
    return pickle.loads(pickle.dumps(value))


def _joined(
    inputs: list[list[Piece]], spec: Spec, fitted_id: str | None
) -> tuple[tuple[Batch, ...], tuple[tuple[str, int], ...]]:
    heads = [cutting.head_of(partitions) for partitions in inputs]
    if fitted_id and not spec.id:
        spec = replace(spec, id=find_name(fitted_id, heads[0].frame.columns))
    id_name, keys = _keys(heads, spec)
    are_files = [bool(head.folder_of or heads[0].folder_of) for head in heads]
    if not (piece := inputs[0][0]).load and not piece.folder:
        rows = np.arange(piece.sheet.frame.height)
        cuts = np.split(rows, rows[_HELD_ROWS::_HELD_ROWS])
        inputs[0] = [Piece(taken(piece.sheet, own)) for own in cuts]
    table = list(_surveyed(inputs[0], heads[0], id_name, is_table=True))
    is_exact = id_name is not None and _check_ids(table, heads, id_name, spec)
    sides = [
        list(_surveyed(partitions, head, None if files else key, is_table=False))
        for partitions, head, key, files in zip(
            inputs[1:], heads[1:], keys, are_files[1:], strict=True
        )
    ]
    names, batches, start = [head.name for head in heads[1:]], [], 0
    for own in table:
        near = [tuple(other.partition for other in side if own.meets(other)) for side in sides]
        joins = tuple(zip(names, keys, near, strict=True))
        batches.append(Batch(own.partition, start, own.count, joins, id_name, is_exact))
        start += own.count
    counts = (sum(each.count for each in side) for side in sides)
    return tuple(batches), tuple(zip((head.origin for head in heads[1:]), counts, strict=True))


def _keys(heads: list[Sheet], spec: Spec) -> tuple[str | None, list[str]]:
    """The table's id column, and the column by which each side input joins it."""
    (table, *sides), forms = heads, {name: kind.form for name, kind in KINDS.items()}
    if guess_links(table, None, spec, forms, True, sides):
        raise IndivisibleError(f"{table.origin} is about pairs of objects, so it cannot be cut up.")
    name = find_id(heads, spec)
    ids, is_long = read_ids(heads, name, spec, forms)
    if is_long:
        raise IndivisibleError(f"{table.origin} has many rows for each id, and no table of ids.")
    keys = []
    for side in sides:
        if guess_links(side, ids, spec, forms, True):
            raise IndivisibleError(
                f"{side.origin} is about pairs of objects, so it cannot be cut up."
            )
        try:
            key = find_key(side, table, spec.id if table.folder_of else name, ids)
        except InputError:
            key = None
        if key is None or name is None:
            raise IndivisibleError(f"{side.origin} shares no id column with {table.origin}.")
        keys.append(key)
    return name, keys


def _surveyed(
    partitions: list[Piece], head: Sheet, key: str | None, is_table: bool
) -> Iterator[Surveyed]:
    """Read every partition once, so that a fault anywhere shows before any fitting."""
    survey = partial(_survey, replace(head, frame=head.frame.clear(), rows=None), key, is_table)
    before: Counter[str] = Counter()
    answers = spread(partial(_or_none, survey), partitions, f"Reading {head.name}")
    for partition, answer in zip(partitions, answers, strict=True):
        origin = partition.sheet.origin
        partition = replace(partition, before=before[origin])
        # A fault is met again, now that its row can be named.
        span, count, *ids = answer or next(spread(survey, [partition]))
        before[origin] += span
        if count:
            yield Surveyed(partition, count, *ids)


def _or_none(survey: Any, partition: Piece) -> Any:
    try:
        return survey(partition)
    except InputError:
        return None


def _survey(
    head: Sheet, key: str | None, is_table: bool, partition: Piece
) -> tuple[int, int, Extent | None, bool]:
    sheet, span = partition.read()
    cutting.check_columns(sheet, head)
    if (
        key is None
        or not (ids := _loose(ids_as_typed(sheet, key) if is_table else sheet.frame[key])).count()
    ):
        return span, sheet.frame.height, None, False
    # Shorter ids come first, so that numbers run in their own order.
    lengths = ids.str.len_bytes()
    short, long = lengths.min(), lengths.max()
    extent: Any = (
        (short, ids.filter(lengths == short).min()),
        (long, ids.filter(lengths == long).max()),
    )
    return span, sheet.frame.height, extent, is_table and ids.n_unique() < len(ids)


def _loose(ids: pl.Series) -> pl.Series:
    """What ids share if the join may take them for one."""
    return as_ids(ids).str.normalize("NFC").str.to_lowercase().str.strip_suffix(".0")


def _check_ids(table: list[Surveyed], heads: list[Sheet], name: str, spec: Spec) -> bool:
    """Refuse a repeated id, and say whether some differ only in spelling.

    Ids in order need no more reading. Others cost 8 bytes each, for as long as the check takes.
    """
    ordered = sorted(table, key=lambda own: own.extent or ())
    if not any(own.may_repeat for own in table) and not any(
        map(Surveyed.meets, ordered, ordered[1:])
    ):
        return False
    partitions, repeated = [own.partition for own in table], {}
    for is_loose in (True, False):
        hashes, at = np.empty(sum(own.count for own in table), np.uint64), 0
        for own in spread(partial(_hashes, name, is_loose), partitions, "Checking the ids"):
            hashes[at : (at := at + len(own))] = own
        hashes.sort()
        repeated[is_loose] = hashes[1:][hashes[1:] == hashes[:-1]][:100]
        if not len(repeated[is_loose]):
            return not is_loose
    rows = stacked(list(spread(partial(_rows_hashed, name, repeated[False]), partitions)))
    if not ids_as_typed(rows, name).is_duplicated().any():
        return True  # two ids with one hash
    if folder := partitions[0].folder:
        rows = replace(rows, origin=f"A file of {folder}, or a pair of them,")
    if find_id([rows, *heads[1:]], spec) == name:
        read_ids([rows], name, spec, {})  # says where the id repeats, unless the table is a series
    raise IndivisibleError(f"{name!r} repeats late in {heads[0].origin}, so it is no id.")


def _hashes(name: str, is_loose: bool, partition: Piece) -> Array:
    ids = ids_as_typed(partition.read()[0], name)
    return (_loose(ids) if is_loose else as_ids(ids)).hash().to_numpy()


def _rows_hashed(name: str, hashes: Array, partition: Piece) -> Sheet:
    is_wanted = np.isin(_hashes(name, False, partition), hashes)
    return _compact(taken(partition.read()[0], np.flatnonzero(is_wanted)[:1000]))
