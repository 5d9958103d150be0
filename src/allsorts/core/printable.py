"""Users' text, made safe for a terminal."""

import re

# Control characters, line separators, and the marks that reverse the direction of text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class PlainText(str):
    """Text that a notebook or a prompt shows as it is, without quotes and escapes."""

    __repr__ = str.__str__


def printable(line: str) -> str:
    """The line with each character that a terminal would obey written as its escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], line)


def aligned(rows: list[list[str]]) -> list[str]:
    """Rows of cells as printable lines, in columns."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
