"""Bringing together each object's rows, from long inputs that are large and in any order.

This is an external sort. The inputs are read once, and runs of their rows are sorted by object and
spooled in small chunks. A partition then reads just the chunks with its objects.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError
from allsorts.core.notes import summed
from allsorts.core.runner import run_each, spread
from allsorts.core.sheet import Factors, Sheet
from allsorts.io.pieces import Piece, check_columns, compact, taken
from allsorts.io.spool import Spool
from allsorts.kernels.hashing import Numbering
from allsorts.parsing.columns import as_strings
from allsorts.parsing.factors import factorize
from allsorts.parsing.ids import are_no_ids, as_ids, match_ids
from allsorts.schema.ids import typed
from allsorts.schema.joining import Strangers
from allsorts.schema.packing import Packed, joined, packed, stacked_cells
from allsorts.schema.partitions import Nearby, Partition
from allsorts.schema.runs import Rows, Run
from allsorts.schema.scanning import IndivisibleError

_RUN_PIECES = 8  # that are sorted together, which bounds the memory
_PARTITION_PIECES, _MOST_LINES = 2, 400_000
_GLANCED = 1000  # ids


@dataclass(frozen=True)
class _Regrouped(Partition):
    """A partition whose rows are in runs. Its table and sides are their inputs' heads."""

    is_at_hand = True
    ids: pl.Series | None = None
    runs: tuple[tuple[Run, ...], ...] = ()  # by input. One that is whole in its head has none

    def read(self, rows: Ints | None = None) -> tuple[pl.Series | None, list[Sheet]]:
        """The ids of some or all of its objects, and their sheets."""
        assert self.ids is not None and self.span is not None  # noqa: PT018
        is_wanted = np.zeros(len(self.span), bool)
        is_wanted[slice(None) if rows is None else rows] = True
        sheets = []
        inputs = Nearby(self.table.sheet, self.key), *self.sides
        for (head, key, _), runs in zip(inputs, self.runs, strict=True):
            found = [own for run in runs if len((own := run.read(self.span, is_wanted)).owners)]
            ids = self.ids.alias(str(key))
            sheets.append(_filled(head, ids, found, is_whole=rows is None) if found else head)
        return self.ids.filter(is_wanted), sheets


def _filled(head: Sheet, ids: pl.Series, found: Sequence[Rows], *, is_whole: bool) -> Sheet:
    """An input's head with some rows. A whole partition keeps the factors that packing found."""
    owners = np.concatenate([own.owners for own in found])
    columns = list(map(joined, zip(*(own.columns for own in found), strict=True)))
    frame = pl.DataFrame([ids.gather(owners), *(column.unpacked() for column in columns)])
    numbers = pl.concat([own.numbers for own in found])
    sheet = replace(head, frame=frame.select(head.frame.columns), rows=numbers)
    if is_whole:
        sheet.factors.update({c.cells.name: known for c in columns if (known := c.factors())})
        sheet.factors[ids.name] = Factors(ids, owners)
    return sheet


class _Directory:
    """Numbers the objects as they first appear, at a cost for each row that does not grow."""

    def __init__(self) -> None:
        self._spellings, self._owners = Numbering(), np.empty(0, np.int32)  # of each spelling
        self._found: list[pl.Series] = []
        self.n_lines = np.zeros(0, int)  # of each object

    @property
    def ids(self) -> pl.Series:
        return pl.concat([own.to_frame() for own in self._found], how="vertical_relaxed")[:, 0]

    def owners_of(self, ids: pl.Series, may_add: bool) -> Ints:
        """The object for each of some ids, or -1."""
        firsts, codes = factorize(as_strings(ids), self._spellings)
        if len(firsts):
            new = typed(ids.gather(firsts))
            found = self._added(new) if may_add else match_ids(self.ids, new, False)
            self._owners = np.append(self._owners, found.astype(np.int32))
        return self._owners.take(codes)

    def count(self, owners: Ints) -> None:
        """Add some lines to their objects' numbers."""
        self.n_lines += np.bincount(owners + 1, minlength=len(self.n_lines) + 1)[1:]

    def _added(self, ids: pl.Series) -> Ints:
        # Whether NA is an id is judged beside the first ids, however few are new.
        beside = pl.concat([*(as_ids(first[:_GLANCED]) for first in self._found[:1]), as_ids(ids)])
        is_id = ~are_no_ids(beside)[-len(ids) :].to_numpy()
        self._found.append(compact(ids.filter(is_id)))
        numbers = np.where(is_id, len(self.n_lines) + np.cumsum(is_id) - 1, -1)
        self.n_lines = np.append(self.n_lines, np.zeros(np.count_nonzero(is_id), int))
        return numbers


class _PackedPiece(NamedTuple):
    """A piece as it is read, by a worker if there is one."""

    head: Sheet  # without its rows
    columns: dict[str, Packed]
    rows: pl.Series  # their numbers
    span: int

    @classmethod
    def of(cls, piece: Piece, key: str) -> Self:
        sheet, span = piece.read()
        frame = sheet.frame
        columns = {c.name: Packed(c) if c.name == key else packed(c) for c in frame}
        rows = pl.int_range(frame.height, eager=True) if sheet.rows is None else sheet.rows
        return cls(replace(sheet, frame=frame.clear(), rows=None), columns, rows, span)


@dataclass
class _Shelf:
    """One input in the spool."""

    head: Sheet
    key: str
    is_table: bool  # whose ids are the objects
    runs: list[Run] = field(default_factory=list)
    strangers: Strangers = field(default_factory=Strangers)

    def add(self, pieces: Sequence[_PackedPiece], directory: _Directory, spool: Spool) -> None:
        ids = stacked_cells([piece.columns[self.key].unpacked() for piece in pieces])
        directory.count(owners := directory.owners_of(ids, self.is_table))
        self.strangers = self.strangers.counting(ids.filter(owners < 0))
        notes = summed(chain(self.head.notes, *(piece.head.notes for piece in pieces)))
        self.head = replace(self.head, notes=tuple(notes))
        if owners.max() >= 0:
            headers = [header for header in self.head.frame.columns if header != self.key]
            columns = run_each(lambda h: joined([p.columns[h] for p in pieces]).bounded(), headers)
            rows = pl.concat([piece.rows for piece in pieces], rechunk=True)
            self.runs.append(Run.of(columns, owners, rows, spool))

    def near(self, span: range) -> tuple[Run, ...]:
        return tuple(some for run in self.runs if (some := run.near(span)).chunks)


def regrouped(
    inputs: Sequence[list[Piece]], heads: Sequence[Sheet], keys: Sequence[str | None], is_long: bool
) -> tuple[Partition, ...]:
    """Partitions of about equal numbers of rows. An input with no key goes whole into each."""
    directory, spool, shelves = _Directory(), Spool(), list[_Shelf | None]()
    for pieces, head, key in zip(inputs, heads, keys, strict=True):
        if key is None:
            shelves.append(None)
            continue
        if pl.Object in head.frame.dtypes:
            raise IndivisibleError(f"{head.origin} holds pictures, so it cannot be put in order.")
        empty = compact(taken(head, np.arange(0)))
        origin = str(pieces[0].folder or head.origin)
        shelf = _Shelf(replace(empty, origin=origin, notes=()), key, is_table=not shelves)
        for batch in _batches(pieces, empty, key):
            shelf.add(batch, directory, spool)
        if not (shelves or is_long) and (shelf.strangers.n_blank or directory.n_lines.max() > 1):
            raise IndivisibleError(f"Some rows of {head.origin} lack a {key!r}, or repeat one.")
        if not shelf.runs:
            raise InputError(
                f"{head.origin} shares no id with {heads[0].origin}. Write the ids alike in both."
            )
        notes = shelf.strangers.notes(shelf.head.origin, key, heads[0].origin)
        shelf.head = replace(shelf.head, notes=(*shelf.head.notes, *notes))
        shelves.append(shelf)

    n_lines = np.cumsum(directory.n_lines)
    size = min(_MOST_LINES, _PARTITION_PIECES * max(head.frame.height for head in heads))
    cuts = np.unique(
        [0, *(1 + np.searchsorted(n_lines, range(size, n_lines[-1], size))), len(n_lines)]
    )
    spans, ids = [range(int(a), int(b)) for a, b in pairwise(cuts)], directory.ids
    table, *sides = (s.head if s else head for s, head in zip(shelves, heads, strict=True))
    near = tuple(Nearby(side, key) for side, key in zip(sides, keys[1:], strict=True))
    whole = _Regrouped(Piece(table), near, key=keys[0])
    return tuple(
        replace(
            whole,
            span=span,
            ids=compact(ids[span.start : span.stop]),
            runs=tuple(shelf.near(span) if shelf else () for shelf in shelves),
        )
        for span in spans
    )


def _batches(pieces: Sequence[Piece], head: Sheet, key: str) -> Iterator[list[_PackedPiece]]:
    """A few pieces at a time, whose rows are numbered as in their files."""
    before: Counter[str] = Counter()
    batch: list[_PackedPiece] = []
    # The next pieces are read while a batch is sorted.
    answers = spread(partial(_unless_flawed, key), pieces, f"Reading {head.name}")
    for piece, answer in zip(pieces, answers, strict=True):
        n_before = before[piece.sheet.origin]
        # A flaw is met again, now that its row can be named.
        read = answer or _PackedPiece.of(replace(piece, before=n_before), key)
        is_from_zero = answer and read.head.separator  # a piece of text cannot know its place
        before[piece.sheet.origin] += read.span
        if len(read.rows):
            check_columns(read.head, head)
            rows = read.rows.cast(pl.Int64) + (n_before if is_from_zero else 0)
            batch.append(read._replace(rows=rows))
        if len(batch) == _RUN_PIECES:
            yield batch
            batch = []
    if batch:
        yield batch


def _unless_flawed(key: str, piece: Piece) -> _PackedPiece | None:
    try:
        read = _PackedPiece.of(piece, key)
    except InputError:
        return None
    return read if read.head.notes == piece.sheet.notes else None
