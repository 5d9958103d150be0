"""Rows that wait to be read again: in memory while there is room, and then in a temporary file."""

import tempfile
import threading
import weakref
from dataclasses import dataclass
from typing import Any

import polars as pl

HELD_BYTES = 250_000_000
_CELL_BYTES = 16  # that polars takes for a cell of text, beside any long text itself


class Spool:
    """Several threads may use it at once."""

    def __init__(self) -> None:
        self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        self._n_held = 0
        weakref.finalize(self, self._file.close)

    def put(self, frame: pl.DataFrame) -> "Chunk":
        """Keep some rows."""
        with self._lock:
            self._n_held += _size_of(frame)
            if self._n_held <= HELD_BYTES:
                return Chunk(frame)
        # The oldest layout of text is the smallest, and the quickest to read.
        data = frame.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getbuffer()
        with self._lock:
            return Chunk(None, self, self._file.seek(0, 2), self._file.write(data))

    def get(self, start: int, size: int) -> bytes:
        """Some bytes of the file."""
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)


@dataclass(frozen=True)
class Chunk:
    """Some rows, or where they are in a spool."""

    frame: pl.DataFrame | None
    spool: Spool | None = None
    start: int = 0
    size: int = 0

    def read(self) -> pl.DataFrame:
        """The rows."""
        if self.spool:
            return pl.read_ipc_stream(self.spool.get(self.start, self.size))
        assert self.frame is not None
        return self.frame

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent the rows themselves, since it cannot see the file."""
        return Chunk, (self.read(),)


def _size_of(frame: pl.DataFrame) -> int:
    sizes = ((int(cells.estimated_size()), cells.dtype == pl.String) for cells in frame)
    return sum(max(size, _CELL_BYTES * frame.height * is_text) for size, is_text in sizes)
