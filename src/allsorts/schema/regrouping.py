"""Bringing together each object's rows, from long inputs that are large and in any order.

This is an external sort. The inputs are read once, and runs of their rows are sorted by object and
spooled in small chunks. A partition then reads just the chunks with its objects.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import polars as pl

from allsorts.core.arrays import Ints, Mask
from allsorts.core.errors import InputError
from allsorts.core.notes import summed
from allsorts.core.runner import run_each, spread
from allsorts.core.sheet import Sheet
from allsorts.io.pieces import Piece, check_columns, stacked, taken
from allsorts.io.spool import Chunk, Spool
from allsorts.parsing.columns import as_strings
from allsorts.parsing.ids import are_no_ids, match_ids
from allsorts.schema.ids import typed
from allsorts.schema.joining import Strangers
from allsorts.schema.partitions import Nearby, Partition, filled_rows
from allsorts.schema.survey import IndivisibleError, compact

_RUN_PIECES = 8  # that are sorted together, which bounds the memory
_CHUNKS = 128  # of a run. A partition reads part of one in vain at each end
_PARTITION_PIECES, _MOST_LINES = 2, 400_000
_OWNER, _ROW = "\0owner", "\0row"  # no file has such headers
_UNSEEN = -2


@dataclass(frozen=True)
class _Regrouped(Partition):
    """A partition whose rows are in chunks. Its table and sides are their inputs' heads."""

    ids: pl.Series | None = None
    chunks: tuple[tuple[Chunk, ...] | None, ...] = ()  # by input; None for one that is whole

    def read(self, rows: Ints | None = None) -> tuple[pl.Series | None, list[Sheet]]:
        """The ids of some or all of its objects, and their sheets."""
        assert self.ids is not None and self.span is not None  # noqa: PT018
        is_wanted = np.zeros(len(self.span), bool)
        is_wanted[slice(None) if rows is None else rows] = True
        heads = self.table.sheet, *(side.head for side in self.sides)
        sheets = [
            head if chunks is None else _rows_in(chunks, head, self.span.start, is_wanted)
            for head, chunks in zip(heads, self.chunks, strict=True)
        ]
        return self.ids.filter(is_wanted), sheets


def _rows_in(chunks: Sequence[Chunk], head: Sheet, start: int, is_wanted: Mask) -> Sheet:
    frames, is_all = [], is_wanted.all()
    for frame in (chunk.read() for chunk in chunks):
        owners = frame[_OWNER].to_numpy()
        first, last = np.searchsorted(owners, [start, start + len(is_wanted)]).tolist()
        frame = frame.slice(first, last - first)
        frames.append(
            frame if is_all else frame[np.flatnonzero(is_wanted[owners[first:last] - start])]
        )
    if not frames:
        return head
    whole = filled_rows([replace(head, frame=frame, rows=None) for frame in frames]).frame
    return replace(head, frame=whole.drop(_OWNER, _ROW), rows=whole[_ROW])


class _Directory:
    """Numbers the objects as they first appear, at a cost for each row that does not grow."""

    def __init__(self) -> None:
        self._spellings = pl.Series(dtype=pl.Categorical(pl.Categories.random()))
        self._owners, self._found = np.full(1, -1, np.int32), list[pl.Series]()
        self.n_lines = np.zeros(0, int)  # of each object

    @property
    def ids(self) -> pl.Series:
        return pl.concat([own.to_frame() for own in self._found], how="vertical_relaxed")[:, 0]

    def owners_of(self, ids: pl.Series, may_add: bool) -> Ints:
        """The object of each row, or -1."""
        # Polars forgets its codes once no series has them, so one is kept.
        spellings = as_strings(ids).cast(self._spellings.dtype)
        codes = (spellings.to_physical() + 1).fill_null(0).to_numpy()
        n_more = max(0, int(codes.max(initial=0)) + 1 - len(self._owners))
        self._owners = np.append(self._owners, np.full(n_more, _UNSEEN, np.int32))
        unseen = np.flatnonzero(self._owners[codes] == _UNSEEN)
        if len(firsts := unseen[pl.Series(codes[unseen]).is_first_distinct().to_numpy()]):
            new = ids.gather(firsts)
            self._owners[codes[firsts]] = (
                self._added(new) if may_add else match_ids(self.ids, new, False)
            )
        owners = self._owners[codes]
        self.n_lines += np.bincount(owners + 1, minlength=len(self.n_lines) + 1)[1:]
        return owners

    def _added(self, ids: pl.Series) -> Ints:
        is_id = ~are_no_ids(ids).to_numpy()
        self._found.append(compact(ids.filter(is_id)))
        numbers = np.where(is_id, len(self.n_lines) + np.cumsum(is_id) - 1, -1)
        self.n_lines = np.append(self.n_lines, np.zeros(np.count_nonzero(is_id), int))
        return numbers


@dataclass
class _Shelf:
    """One input in the spool."""

    head: Sheet
    chunks: list[Chunk] = field(default_factory=list)
    extents: list[tuple[int, int]] = field(default_factory=list)  # each one's first and last object
    strangers: Strangers = field(default_factory=Strangers)

    def add(self, run: Sheet, key: str, owners: Ints, spool: Spool) -> None:
        self.head = replace(self.head, notes=tuple(summed([*self.head.notes, *run.notes])))
        self.strangers = self.strangers.counting(run.frame[key].filter(owners < 0))
        # With the row in the low bits, a plain sort is stable, and quicker than an argsort.
        keys = np.sort((owners.astype(np.int64) << 32 | np.arange(len(owners)))[owners >= 0])
        frame = run.frame.with_columns(
            pl.Series(_OWNER, owners), pl.Series(_ROW, run.rows, pl.Int64)
        )
        n_chunks = min(_CHUNKS, 1 + len(keys) // 64)
        parts = [some for some in np.array_split(keys, n_chunks) if len(some)]
        self.chunks += run_each(lambda some: spool.put(frame[some & 0xFFFFFFFF]), parts)
        self.extents += [(some[0] >> 32, some[-1] >> 32) for some in parts]

    def chunks_of(self, spans: Sequence[range]) -> Iterator[tuple[Chunk, ...]]:
        firsts, lasts = np.array(self.extents).T
        for span in spans:
            near = np.flatnonzero((firsts < span.stop) & (lasts >= span.start))
            yield tuple(self.chunks[at] for at in near)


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
        shelf = _Shelf(replace(empty, origin=str(pieces[0].folder or head.origin), notes=()))
        for run in _runs(pieces, empty):
            shelf.add(run, key, directory.owners_of(typed(run.frame[key]), not shelves), spool)
        if not (shelves or is_long) and (shelf.strangers.n_blank or directory.n_lines.max() > 1):
            raise IndivisibleError(f"Some rows of {head.origin} lack a {key!r}, or repeat one.")
        if not shelf.chunks:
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
    chunks = (shelf.chunks_of(spans) if shelf else [None] * len(spans) for shelf in shelves)
    whole = _Regrouped(Piece(table), near, key=keys[0])
    return tuple(
        replace(whole, span=span, ids=compact(ids[span.start : span.stop]), chunks=tuple(own))
        for span, *own in zip(spans, *chunks, strict=True)
    )


def _runs(pieces: Sequence[Piece], head: Sheet) -> Iterator[Sheet]:
    """The rows of a few pieces at a time, numbered as in their files."""
    before: Counter[str] = Counter()
    for start in range(0, len(pieces), _RUN_PIECES):
        some, sheets = pieces[start : start + _RUN_PIECES], []
        answers = spread(_unless_flawed, some, f"Reading {head.name}")
        for piece, answer in zip(some, answers, strict=True):
            n_before = before[piece.sheet.origin]
            # A flaw is met again, now that its row can be named.
            sheet, span = answer or replace(piece, before=n_before).read()
            numbers = pl.int_range(sheet.frame.height, eager=True)
            rows = numbers if sheet.rows is None else sheet.rows
            is_from_zero = answer and sheet.separator  # a piece of text cannot know its place
            before[piece.sheet.origin] += span
            if sheet.frame.height:
                check_columns(sheet, head)
                sheets.append(replace(sheet, rows=rows + n_before if is_from_zero else rows))
        if sheets:
            yield stacked(sheets)


def _unless_flawed(piece: Piece) -> tuple[Sheet, int] | None:
    try:
        sheet, span = piece.read()
    except InputError:
        return None
    return (sheet, span) if sheet.notes == piece.sheet.notes else None
