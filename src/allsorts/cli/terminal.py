"""What a command shows, and how it stops. Results go to stdout, and all else to stderr."""

import io
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from allsorts.core.notes import gathered
from allsorts.core.printable import printable

if TYPE_CHECKING:
    from allsorts.io.outputs import Contents, FilePath

_INTERRUPTED = 130
_MOST_NOTES, _MOST_ALIKE = 12, 8
_BAR_WIDTH, _SECONDS_A_FRAME = 24, 0.1
_CLEAR_LINE = "\r\x1b[K"


def say(text: str) -> None:
    """Print a result."""
    _clear_progress()
    print("\n".join(map(printable, text.split("\n"))), flush=True)


def warn(line: str) -> None:
    """Print a note or an error."""
    _clear_progress()
    print(printable(line), file=sys.stderr, flush=True)


def show_notes(notes: Iterable[str], kept_in: Path | None = None) -> None:
    """Print notes: all of them, or the last few if a file keeps the rest."""
    notes = gathered(notes, _MOST_ALIKE)
    if kept_in and len(notes) > _MOST_NOTES:
        warn(f"Note: {len(notes) - _MOST_NOTES:,} more notes are in {kept_in}.")
        notes = notes[-_MOST_NOTES:]  # those on the fit come after those on single columns
    for note in notes:
        warn(f"Note: {note}")


def as_json(summary: Mapping[str, Any]) -> bytes:
    """The contents of a summary's file."""
    return json.dumps(summary, indent=2).encode() + b"\n"


def write(
    files: Mapping[Path, "Contents | Path | None"], inputs: Iterable["FilePath"] = ()
) -> None:
    """Write files whole, and note the cells of tables that could not be written as they are."""
    from allsorts.io.outputs import write_whole
    from allsorts.io.table_files import TableFile, notes_on

    with drafting():
        write_whole(files, inputs)
    for path, contents in files.items():
        if isinstance(contents, TableFile):
            show_notes(notes_on(contents.changes, path))


def drafting(has_drafts: bool = True) -> AbstractContextManager[None]:
    """While there are drafts to remove, Ctrl-C unwinds as usual."""
    return _on_interrupt(signal.default_int_handler) if has_drafts else nullcontext()


@contextmanager
def working(jobs: int | None) -> Iterator[None]:
    """Run on so many threads, with progress if a terminal is watching."""
    from allsorts.core.runner import running

    with running(jobs, _progress_bar() if _is_watched() else None):
        yield


@contextmanager
def console() -> Iterator[None]:
    """Let any character be printed, and Ctrl-C act at once."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with _on_interrupt(_stop):
        yield


def _stop(*_: object) -> None:
    """Leave without waiting for a thread that is compiling, which can take seconds."""
    clearing = _CLEAR_LINE if _is_watched() else ""
    os.write(2, f"{clearing}Interrupted. Nothing more was written.\n".encode())
    os._exit(_INTERRUPTED)


@contextmanager
def _on_interrupt(handler: Callable[..., Any]) -> Iterator[None]:
    earlier = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or earlier == signal.SIG_IGN:
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)


def _progress_bar() -> Callable[[str, int, int], None]:
    last_drawn = 0.0

    def draw(label: str, done: int, total: int) -> None:
        nonlocal last_drawn
        if time.monotonic() - last_drawn >= _SECONDS_A_FRAME:
            last_drawn = time.monotonic()
            bar = f"[{'#' * (_BAR_WIDTH * done // total):.<{_BAR_WIDTH}}] {done / total:4.0%}"
            print(
                f"{_CLEAR_LINE}{bar} {printable(label)[:40]}", end="", file=sys.stderr, flush=True
            )

    return draw


def _clear_progress() -> None:
    if _is_watched():
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)


def _is_watched() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
