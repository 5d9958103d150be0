"""One reading of every piece of an input, which counts its rows and checks its ids."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl

from allsorts.core.arrays import Array
from allsorts.core.errors import InputError
from allsorts.core.runner import spread
from allsorts.core.sheet import Sheet
from allsorts.core.spec import Spec
from allsorts.io.pieces import Piece, check_columns, compact, stacked, taken
from allsorts.parsing.ids import as_ids
from allsorts.schema.ids import find_id, ids_as_typed, read_ids

Extent: TypeAlias = tuple[tuple[int, str], tuple[int, str]]  # the least id and the greatest


class IndivisibleError(InputError):
    """The objects cannot be read a few at a time."""

    def __init__(self, why: str) -> None:
        super().__init__(f"{why} Give such an input as one file, and with no scheduler or parts.")


class LongTableError(IndivisibleError):
    """What began as a table turns out to have many rows for each id."""


@dataclass(frozen=True)
class Scanned:
    """A piece, with what one reading of it showed."""

    piece: Piece
    count: int
    extent: Extent | None
    may_repeat: bool

    def meets(self, other: Self) -> bool:
        """Whether the two may share an id."""
        a, b = self.extent, other.extent
        return not (a and b) or (a[0] <= b[1] and b[0] <= a[1])


def scanned(pieces: list[Piece], head: Sheet, key: str | None, is_table: bool) -> Iterator[Scanned]:
    """Read every piece once, so that a fault anywhere shows before any fitting."""
    scan = partial(_scan, replace(head, frame=head.frame.clear(), rows=None), key, is_table)
    before: Counter[str] = Counter()
    answers = spread(partial(_or_none, scan), pieces, f"Reading {head.name}")
    for piece, answer in zip(pieces, answers, strict=True):
        origin = piece.sheet.origin
        piece = replace(piece, before=before[origin])
        # A fault is met again, now that its row can be named.
        span, count, *ids = answer or next(spread(scan, [piece]))
        before[origin] += span
        if count:
            yield Scanned(piece, count, *ids)


def _or_none(scan: Any, piece: Piece) -> Any:
    try:
        return scan(piece)
    except InputError:
        return None


def _scan(
    head: Sheet, key: str | None, is_table: bool, piece: Piece
) -> tuple[int, int, Extent | None, bool]:
    sheet, span = piece.read()
    check_columns(sheet, head)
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


def check_ids(table: list[Scanned], heads: list[Sheet], name: str, spec: Spec) -> bool:
    """Refuse a repeated id, and say whether some differ only in spelling.

    Ids in order need no more reading. Others cost 8 bytes each, for as long as the check takes.
    """
    ordered = sorted(table, key=lambda own: own.extent or ())
    if not any(own.may_repeat for own in table) and not any(
        map(Scanned.meets, ordered, ordered[1:])
    ):
        return False
    pieces, repeated = [own.piece for own in table], {}
    for is_loose in (True, False):
        hashes, at = np.empty(sum(own.count for own in table), np.uint64), 0
        for own in spread(partial(_hashes, name, is_loose), pieces, "Checking the ids"):
            hashes[at : (at := at + len(own))] = own
        hashes.sort()
        repeated[is_loose] = hashes[1:][hashes[1:] == hashes[:-1]][:100]
        if not len(repeated[is_loose]):
            return not is_loose
    rows = stacked(list(spread(partial(_rows_hashed, name, repeated[False]), pieces)))
    if not ids_as_typed(rows, name).is_duplicated().any():
        return True  # two ids with one hash
    if folder := pieces[0].folder:
        rows = replace(rows, origin=f"A file of {folder}, or a pair of them,")
    if find_id([rows, *heads[1:]], spec) == name:
        read_ids(rows, name, None)  # says where the id repeats, unless the table is long
        raise LongTableError(f"{heads[0].origin} has many rows for each id, and no table of ids.")
    raise IndivisibleError(f"{name!r} repeats late in {heads[0].origin}, so it is no id.")


def _hashes(name: str, is_loose: bool, piece: Piece) -> Array:
    ids = ids_as_typed(piece.read()[0], name)
    return hashed(_loose(ids) if is_loose else as_ids(ids))


def hashed(ids: pl.Series) -> Array:
    """A hash of each id that every worker agrees on. Polars' own changes with its version."""
    ended = ids.fill_null("") + "\n"
    data = np.frombuffer(ended.str.join("").item().encode(), np.uint8)
    lengths = ended.str.len_bytes().to_numpy().astype(np.intp)
    starts = np.cumsum(lengths) - lengths
    # A random multiplier for each place in an id. NumPy never changes a generator's raw bits.
    multipliers = np.random.PCG64(0).random_raw(int(lengths.max(initial=0)))
    places = np.arange(len(data)) - np.repeat(starts, lengths)
    return np.add.reduceat(multipliers[places] * data, starts)


def _rows_hashed(name: str, hashes: Array, piece: Piece) -> Sheet:
    # NumPy 2.0's default way overflows on the upper half of 64 bits.
    is_wanted = np.isin(_hashes(name, False, piece), hashes, kind="sort")
    return compact(taken(piece.read()[0], np.flatnonzero(is_wanted)[:1000]))
