"""Notes for the user that the program must also tell apart. Each is still a plain sentence."""

from collections import Counter
from collections.abc import Iterable
from typing import Self

from allsorts.core.wording import listed

_MOST_LEFT_OUT = 8


class LeftOut(str):
    """Says that a column takes no part in the fit."""

    name: str

    @classmethod
    def of(cls, name: str, reason: str) -> Self:
        """The note on one column."""
        note = cls(f"Column {name!r} is left out: {reason}.")
        note.name = name
        return note


class Unmatched(str):
    """Says that a side input is like none that a schema reads."""


class CountedCells(str):
    """Counts a column's cells that have some flaw, and shows the first."""

    subject: tuple[str, str, str]
    n_cells: int
    example: str

    @classmethod
    def of(cls, subject: tuple[str, str, str], n_cells: int, example: str) -> Self:
        """From the column's title, the flaw and the sentence's end, which make the ``subject``."""
        (title, flaw, ending), entries = subject, "entry" if n_cells == 1 else "entries"
        note = cls(f"{title} has {n_cells:,} {entries} {flaw} (first: {example}){ending}")
        note.subject, note.n_cells, note.example = subject, n_cells, example
        return note


def gathered(notes: Iterable[str], most: int) -> list[str]:
    """The notes, with one for all the columns that have a flaw, where over so many have it."""
    notes = list(notes)
    alike: dict[tuple[str, str], list[CountedCells]] = {}
    for note in notes:
        if isinstance(note, CountedCells):
            alike.setdefault(note.subject[1:], []).append(note)
    for first, *others in (group for group in alike.values() if len(group) > most):
        n_cells, dropped = sum(other.n_cells for other in others), set(others)
        whole = f"{first} So have {len(others):,} more columns, with {n_cells:,} in all."
        notes = [whole if note is first else note for note in notes if note not in dropped]
    return notes


def with_left_out_as_one(notes: Iterable[str]) -> list[str]:
    """The notes, with one for the columns that are left out, if many are. Advice stays apart."""
    notes = list(notes)
    plain = [note for note in notes if isinstance(note, LeftOut) and "--" not in note]
    if len(plain) <= _MOST_LEFT_OUT:
        return notes
    whole = (
        f"{len(plain):,} columns are left out: {listed([note.name for note in plain])}. The "
        "report's table of columns, and 'left_out' in the summary, give each reason."
    )
    dropped = set(plain)
    return [whole, *(note for note in notes if note not in dropped)]


def summed(notes: Iterable[str]) -> list[str]:
    """Each note once. Those that count the same cells of several batches are added up."""
    firsts: dict[object, str] = {}
    totals: Counter[object] = Counter()
    for note in notes:
        key, count = (note.subject, note.n_cells) if isinstance(note, CountedCells) else (note, 0)
        firsts.setdefault(key, note)
        totals[key] += count
    return [
        note.of(note.subject, totals[key], note.example) if isinstance(note, CountedCells) else note
        for key, note in firsts.items()
    ]
