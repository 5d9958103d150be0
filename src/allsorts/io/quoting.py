"""Quotation marks: which of them enclose a cell, and which are only part of its text."""

import re

from allsorts.io.entries import FIGURE

_ODD_RUN = rb'"(?<!"")(?:"")*+(?!")'
_FEW_LINES = 3  # so few may, by chance, each hold as many separators as a row does


def strictly_quoted(text: bytes, separator: str) -> tuple[bytes, list[int]]:
    """The same lines as strict CSV, and the offsets there of cells that start with a stray mark.

    A mark opens a cell only at its start, and only if another closes it at a cell's end.
    """
    if b'"' not in text:
        return text, []
    text = text if text.endswith(b"\n") else text + b"\n"
    end = re.escape(separator.encode()) + rb"\n"
    strict = re.compile(rb'(?:(?:"(?:[^"\n]++|"")*+"|[^"%b]*+)[%b])*+' % (end, end))
    quoted = re.compile(rb' *"((?:[^"]++|"")*+)" *(?=[%b])' % end)
    escaped = re.compile(rb' *"((?:[^"\\\n]++|\\.)*+)" *(?=[%b])' % end)
    bare = re.compile(rb"[^%b]*" % end)
    mended, strays, at = bytearray(), [], 0
    while (start := _end_of(strict, text, at)) < len(text):
        mended += text[at:start]
        if (found := quoted.match(text, start)) and not _swallows_rows(found, separator.encode()):
            cell, at = found[1], found.end()
        elif found := escaped.match(text, start):
            cell, at = found[1].replace(b'\\"', b'""'), found.end()
        else:
            at = _end_of(bare, text, start)
            cell = text[start:at].replace(b'"', b'""')
            if cell.lstrip().startswith(b'"') and text.count(b'"', start, at) % 2:
                strays.append(len(mended))
        mended += b'"%b"%c' % (cell, text[at])
        at += 1
    return bytes(mended + text[at:]), strays


def _end_of(pattern: re.Pattern[bytes], text: bytes, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _swallows_rows(cell: re.Match[bytes], separator: bytes) -> bool:
    if b"\n" not in cell[1] or separator not in cell[1]:
        return False
    text = cell.string
    lines = text[text.rfind(b"\n", 0, cell.start()) + 1 : text.find(b"\n", cell.end())]
    return are_rows(lines, separator)


def are_rows(lines: bytes, separator: bytes) -> bool:
    """Whether the lines that two marks join are rows, each shaped like the first."""
    first, *others = (line.split(separator) for line in lines.split(b"\n") if line.strip())
    alike = [row for row in others if len(row) == len(first) > 1]
    if not alike or len(alike) < 0.8 * len(others):
        return False
    if len(alike) > _FEW_LINES or separator == b"\t":
        return True
    places = [place for place, entry in enumerate(first) if _is_numbered(entry)]
    if not places:
        return len(first) > _FEW_LINES
    return all(_is_numbered(row[place]) for row in alike for place in places)


def _is_numbered(cell: bytes) -> bool:
    """Whether a cell is a figure, or a code such as P07."""
    return bool(FIGURE.fullmatch(re.sub(r"^[A-Za-z_-]+", "", cell.decode())))


def row_start(data: bytes, separator: str) -> int | None:
    """Where a row surely starts, in bytes that may begin within a quoted cell; None if nowhere.

    Counting the marks from the top of the file would go wrong at the first stray one.
    """
    if not (start := data.find(b"\n") + 1):
        return None
    ends = separator.encode() + b"\n\r "
    mark = re.compile(_ODD_RUN).search(data, start) if b'"' in data else None
    if not mark or (data[mark.start() - 1] in ends and data[mark.end() :][:1] not in ends):
        return start  # the next mark opens a cell, so none is open
    closing = rb'[^%b"]%b(?:[^"\n]++|"")*+\n' % (re.escape(ends), _ODD_RUN)
    found = re.compile(closing).search(data, mark.start() - 1)
    return found.end() if found else None
