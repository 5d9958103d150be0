"""Some rows of an input, which can be read alone, on any machine that sees its files."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote

import polars as pl

from allsorts.core.arrays import Ints
from allsorts.core.errors import InputError
from allsorts.core.notes import summed
from allsorts.core.sheet import Sheet
from allsorts.io.dtypes import alike

PIECE_BYTES = 1 << 23

# Fills a file's sheet with some rows, given how many come before, and says how many they span.
Loader: TypeAlias = Callable[[Sheet, int], tuple[Sheet, int]]


@dataclass(frozen=True)
class Piece:
    """Some rows of an input. Without a loader they are in memory, in its sheet."""

    sheet: Sheet
    load: Loader | None = None
    folder: Path | None = None  # that of the input, if it has several files
    before: int = 0  # the rows that its file's earlier pieces span, once that is known

    def read(self) -> tuple[Sheet, int]:
        """The cells, with a column for each folder such as ``year=2024``, and their span."""
        sheet, span = self.sheet, self.sheet.frame.height
        if self.load:
            sheet, span = self.load(sheet, self.before)
        if not (self.folder and sheet.path):
            return sheet, span
        pairs = (part.partition("=") for part in sheet.path.relative_to(self.folder).parent.parts)
        levels = {
            name: pl.lit(
                None if level == "__HIVE_DEFAULT_PARTITION__" else unquote(level), pl.String
            )
            for name, is_pair, level in pairs
            if is_pair and name not in sheet.frame.columns
        }
        # Paths of pictures start from the input's folder, whichever file holds them.
        path = self.folder / self.folder.name
        return replace(sheet, frame=sheet.frame.with_columns(**levels), path=path), span


def read_in_order(pieces: Sequence[Piece]) -> Iterator[Sheet]:
    """The sheet of each piece of an input, with its rows numbered as in its file."""
    before: Counter[str] = Counter()
    first = None
    for piece in pieces:
        sheet, span = replace(piece, before=before[piece.sheet.origin]).read()
        before[piece.sheet.origin] += span
        first = first or replace(sheet, frame=sheet.frame.clear())
        check_columns(sheet, first)
        yield sheet


def head_of(pieces: Sequence[Piece]) -> Sheet:
    """The first piece that has rows."""
    for piece in pieces:
        if (sheet := piece.read()[0]).frame.height:
            break
    return with_rows(sheet)


def with_rows(sheet: Sheet) -> Sheet:
    """The sheet, which is refused if it is empty."""
    if sheet.frame.is_empty():
        found = "has a header but no rows" if sheet.frame.width else "is empty"
        raise InputError(f"{sheet.origin} {found}. Give it a row for each object.")
    return sheet


def taken(sheet: Sheet, rows: Ints) -> Sheet:
    """Some rows of a sheet, which keep their numbers."""
    numbers = pl.Series(rows) if sheet.rows is None else sheet.rows.gather(rows)
    return replace(sheet, frame=sheet.frame[rows], rows=numbers)


def compact(value: Any) -> Any:
    """A copy, since a few rows of text would otherwise keep their whole piece in memory."""
    return pickle.loads(pickle.dumps(value))


def stacked(sheets: Sequence[Sheet]) -> Sheet:
    """The rows of several sheets of one input, as one."""
    first = sheets[0]
    if len(sheets) == 1:
        return first
    frames = [sheet.frame.select(first.frame.columns) for sheet in sheets]
    if any(frame.schema != frames[0].schema for frame in frames):
        columns = [alike([frame[name] for frame in frames]) for name in first.frame.columns]
        frames = [pl.DataFrame(list(own)) for own in zip(*columns, strict=True)]
    rows = [sheet.rows for sheet in sheets if sheet.rows is not None]
    whole = pl.concat(frames, how="vertical_relaxed")
    return replace(
        first,
        frame=whole.rechunk(),
        rows=pl.concat([own.cast(pl.Int64) for own in rows]) if len(rows) == len(sheets) else None,
        notes=tuple(summed(note for sheet in sheets for note in sheet.notes)),
    )


def check_columns(sheet: Sheet, first: Sheet) -> None:
    """Refuse a file whose columns are not those of its folder's first file."""
    if odd := sorted(set(sheet.frame.columns) ^ set(first.frame.columns)):
        raise InputError(
            f"Only one of {first.origin} and {sheet.origin} has the column {odd[0]!r}. The files "
            "of a folder are read as one table: give them the same columns, or name them singly."
        )


def widened(size: int, width: int) -> int:
    """Each column costs a fixed time in every piece, so a wide table has larger ones."""
    return size * min(4, 1 + width // 100)


def size_of(sheet: Sheet) -> int:
    """The bytes of a sheet's file."""
    bytes_of(sheet, 0, 0)  # says so if the file is missing
    return sheet.file.stat().st_size


def bytes_of(sheet: Sheet, start: int = 0, stop: int | None = None) -> bytes:
    """Some or all of a sheet's file. Parsers get bytes, so none takes a name for a pattern."""
    try:
        with sheet.file.open("rb") as file:
            if start:  # a pipe cannot seek
                file.seek(start)
            return file.read(None if stop is None else stop - start)
    except OSError as error:
        where = "" if stop is None else ", which must be the same on every worker"
        raise InputError(
            f"Cannot read {sheet.origin}: {error.strerror}. Check the path{where}."
        ) from None
