"""What separates the cells of a text file: a mark, spaces, or their places on the line."""

import re
from dataclasses import dataclass

import numpy as np

from allsorts.io.entries import COMMENTS, FIGURE
from allsorts.parsing.numerals import NUMBER

_MARKS = "\t;,|"
_DECLARED = {".tsv": "\t", ".tab": "\t", ".psv": "|"}
_QUOTED = re.compile(r'(?<![^\t;,|\s])"(?:[^"]|"")*+"(?![^\t;,|\s])')
_WORD = re.compile(r'^(?:#+|%+|//) +\S+|"[^"]*"(?!\S)|\S+')
_RULE = re.compile(r"[-=_+| ]*")
_SNIFFED = 30_000  # characters


@dataclass(frozen=True)
class Dialect:
    """A separator, which is a space for any run of them, and the spans of any aligned columns."""

    separator: str
    spans: tuple[tuple[int, int], ...] = ()

    @property
    def mark(self) -> str:
        """What separates the cells once the text is `marked`."""
        return "\t" if self.separator == " " else self.separator

    def marked(self, text: bytes) -> bytes:
        """The same lines, with one mark between cells."""
        if self.separator != " ":
            return text
        split = self._placed if self.spans else _WORD.findall
        return "\n".join("\t".join(split(line)) for line in text.decode().split("\n")).encode()

    def _placed(self, line: str) -> list[str]:
        """Each word goes to the nearest column, so an entry that overflows is never cut."""
        if line.startswith(COMMENTS):
            return [line]
        cells: list[list[str]] = [[] for _ in self.spans]
        for word in _WORD.finditer(line):
            gaps = [max(start - word.end(), word.start() - stop) for start, stop in self.spans]
            cells[gaps.index(min(gaps))].append(word[0])
        return [" ".join(cell) for cell in cells]


def find_dialect(head: str, suffix: str) -> Dialect:
    """The dialect of a file, from its first lines."""
    bare = [line for line in _QUOTED.sub('"x"', head).split("\n") if line.strip()]
    bare = [line for line in bare if not line.startswith(COMMENTS)] or bare
    counts = {mark: sum(mark in line for line in bare) for mark in _MARKS}
    marks = [mark for mark in _MARKS if counts[mark]]
    if not bare or not any(mark in bare[0] for mark in marks):
        if bare and all(NUMBER.match(line.strip()) for line in bare[1:]) and " " not in bare[0]:
            return Dialect("\t")  # one column of numbers, whose commas separate nothing
        if "\t" not in marks and (spaced := _spaced(head, suffix, has_marks=bool(marks))):
            return spaced
        _, _, untitled = head.partition("\n\n")
        if not marks and (spaced := _spaced(untitled, suffix, has_marks=False)):
            return spaced
        if marks and "\t" not in marks and _is_sparse(bare, marks):
            return Dialect("\t")  # one column of text, with a comma here and there
    if marks == ["\t"] and _tabs_are_padding(bare):
        return Dialect(" ")
    if _DECLARED.get(suffix) in marks:
        return Dialect(_DECLARED[suffix])
    # Loading the sniffer takes a sixth of a small run, so a file that leaves no doubt spares it.
    even = [mark for mark in marks if len({line.count(mark) for line in bare}) == 1]
    if len(even) == 1 or not marks:
        return Dialect(even[0] if even else ",")
    import clevercsv

    found = clevercsv.Detector().detect("\n".join(bare)[:_SNIFFED], delimiters=even or marks)
    if found is None:  # a tie
        return Dialect(max(marks, key=counts.__getitem__))
    return Dialect(found.delimiter or "\t")


def _tabs_are_padding(lines: list[str]) -> bool:
    """Whether the lines have equally many words, which tabs alone do not part."""
    lines = [line.strip() for line in lines]
    if len({len(line.split()) for line in lines}) > 1:
        return False
    is_uneven = len({line.count("\t") for line in lines}) > 1
    return is_uneven or all(re.search(r"\S  +\S", line) for line in lines)


def _is_sparse(lines: list[str], marks: list[str]) -> bool:
    """Whether most lines lack a mark, and those that have one do not follow each other."""
    places = [at for at, line in enumerate(lines) if any(mark in line for mark in marks)]
    is_table = len(places) > 1 and places[-1] - places[0] < len(places)  # under many titles
    return 2 * len(places) <= len(lines) and not is_table


def _spaced(head: str, suffix: str, has_marks: bool) -> Dialect | None:
    """Spaces as the separator, unless they only lie between the words of one column."""
    lines = [line for line in head.split("\n") if not _RULE.fullmatch(line)]
    lines = [line for line in lines if not line.startswith(COMMENTS)]
    rows = [_WORD.findall(line) for line in lines]
    if len(rows) < 2:
        return None
    width = len(rows[len(rows) // 2])
    full = [row for row in rows[1:] if len(row) == width]
    n_figures = sum(all(map(FIGURE.fullmatch, cells)) for cells in zip(*full, strict=True))
    is_headed = len(rows[0]) == width or len(rows[0]) == width - 1 > 1  # as R writes it
    padded = [line for line in lines if "  " in line.strip()]
    is_padded = 2 * len(padded) > len(lines)
    if is_padded and any(len(_WORD.findall(line)) != width for line in padded):
        spans = _spans(lines if is_headed else padded)
        if len(spans) > 1:
            return Dialect(" ", spans)
    if width < 2 or len(full) < 0.8 * (len(rows) - 1) or (has_marks and not is_headed):
        return None
    if is_padded or all(re.fullmatch(r"[-+.,\deE]+", cell) for row in full for cell in row):
        return Dialect(" ") if is_headed or width > 2 else None
    if suffix == ".csv":  # where "31 Jan 2024" and "Ann Lee" are likelier
        return Dialect(" ") if is_headed and width > 3 else None
    return (
        Dialect(" ")
        if (is_headed and width > 2) or (n_figures and is_headed) or n_figures > 1
        else None
    )


def _spans(lines: list[str]) -> tuple[tuple[int, int], ...]:
    """The stretches between the places where every line has a space."""
    is_used = np.zeros(max(map(len, lines)), bool)
    for line in lines:
        for word in _WORD.finditer(line):
            is_used[word.start() : word.end()] = True
    edges = np.flatnonzero(np.diff(is_used, prepend=False, append=False)).tolist()
    spans: list[tuple[int, int]] = []
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        is_apart = not spans or start > spans[-1][1] + 1
        if is_apart or all(line[start:stop].strip() for line in lines):
            spans.append((start, stop))
        else:  # the second word of some entries
            spans[-1] = spans[-1][0], stop
    return tuple(spans)
