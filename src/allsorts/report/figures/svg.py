"""Drawings that need no style sheet, script or other file, and the ways to put them together."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from html import escape
from itertools import accumulate

from allsorts.core.printable import printable

INK, SOFT, GREY, LINE, WASH = "#1b2430", "#5a6572", "#aab2bc", "#dfe3e8", "#f5f7f9"
NAVY = "#2b4a75"  # for what belongs to no cluster
TITLE, BODY, SMALL = 14, 13, 12  # sizes of type
WIDTH = 460  # of one chart: half of the page, and still legible on a phone
_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_LEADING = 1.3


@dataclass(frozen=True)
class Drawing:
    """Some marks in a box. A template shows it as an SVG."""

    width: float = 0
    height: float = 0
    marks: str = ""
    title: str = ""

    def at(self, x: float, y: float) -> str:
        """The marks, moved."""
        return tag("g", self.marks, transform=f"translate({x:.1f} {y:.1f})")

    def svg(self, margin: int = 0) -> str:
        """A whole SVG, on white."""
        width, height = round(self.width) + 2 * margin, round(self.height) + 2 * margin
        return tag(
            "svg",
            rect(0, 0, width, height, "#fff") + self.at(margin, margin),
            xmlns="http://www.w3.org/2000/svg",
            **{"xmlns:xlink": "http://www.w3.org/1999/xlink", "class": "figure"},
            width=width,
            height=height,
            viewBox=f"0 0 {width} {height}",
            font_family=_FONTS,
            font_size=SMALL,
            fill=SOFT,
            role="figure",  # under "img", a screen reader would skip its text
            aria_label=self.title,
        )

    def __html__(self) -> str:
        return self.svg()


def tag(name: str, inner: str = "", /, **attributes: object) -> str:
    """An element. Attributes are escaped and those that are None left out; `inner` is markup."""
    written = "".join(
        f' {key.replace("_", "-")}="{_written(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{inner}</{name}>" if inner else f"<{name}{written}/>"


def _written(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    # XML cannot hold control characters or these two, even as entities.
    return escape(printable(str(value)).replace("\ufffe", "").replace("\uffff", ""))


def text(x: float, y: float, words: str, **style: object) -> str:
    """One line. A space follows, so that lines which are copied or searched do not run together."""
    return tag("text", _written(words), x=x, y=y, **style) + " "


def rect(x: float, y: float, width: float, height: float, fill: str, **style: object) -> str:
    """A filled rectangle."""
    return tag("rect", x=x, y=y, width=width, height=height, fill=fill, **style)


def line(x1: float, y1: float, x2: float, y2: float, stroke: str, **style: object) -> str:
    """A straight line."""
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, **style)


def text_width(words: str, size: float = SMALL, *, is_bold: bool = False) -> float:
    """An estimate on the wide side, since the font is the reader's."""
    return sum(map(_letter_width, words)) * size * (1.1 if is_bold else 1)


@lru_cache(4096)
def _letter_width(letter: str) -> float:
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW%@…—→жшщюЖШЩЮ":
        return 1
    if letter in " fijlrtI.,:;·'!|()[]/-":
        return 0.31
    return 0.72 if letter.isupper() else 0.57


def wrapped(
    words: str, width: float, size: float, most: int, *, is_bold: bool = False
) -> list[str]:
    """Up to so many lines, broken at spaces where there are any. The last may end in "…"."""
    rest, lines = " ".join(map(printable, words[:2000].split())), list[str]()
    room = width / (size * (1.1 if is_bold else 1))
    while rest and len(lines) < most:
        ends = list(accumulate(map(_letter_width, rest)))
        if ends[-1] <= room + 1e-6:
            return [*lines, rest]
        is_last = len(lines) == most - 1
        n_fitting = max(sum(end <= room - is_last for end in ends), 1)
        space = rest.rfind(" ", n_fitting // 2, n_fitting + 1)
        cut = space if space > 0 else n_fitting
        lines.append(rest[:cut] + ("…" if is_last else ""))
        rest = rest[cut:].lstrip()
    return lines


def paragraph(
    words: str,
    width: float,
    size: float = SMALL,
    fill: str = SOFT,
    *,
    most: int = 3,
    is_bold: bool = False,
    **style: object,
) -> Drawing:
    """Wrapped text, as wide as its longest line."""
    lines = wrapped(words, width, size, most, is_bold=is_bold)
    spans = [
        tag("tspan", _written(each), x=0, y=size * (1 + _LEADING * at))
        for at, each in enumerate(lines)
    ]
    weight = "bold" if is_bold else None
    marks = tag(
        "text", " ".join(spans), y=size, font_size=size, font_weight=weight, fill=fill, **style
    )
    used = max((text_width(each, size, is_bold=is_bold) for each in lines), default=0)
    return Drawing(used, _LEADING * size * len(lines), marks + " ", words)


def grid(drawings: Iterable[Drawing], n_columns: int, gap: float, row_gap: float) -> Drawing:
    """In rows, from the top left. It has the title of the first."""
    cells = [each for each in drawings if each.height]
    if not cells:
        return Drawing()
    step, marks, y = max(cell.width for cell in cells) + gap, list[str](), 0.0
    for start in range(0, len(cells), n_columns):
        row = cells[start : start + n_columns]
        marks += [cell.at(at * step, y) for at, cell in enumerate(row)]
        y += max(cell.height for cell in row) + row_gap
    width = step * min(n_columns, len(cells)) - gap
    return Drawing(width, y - row_gap, "".join(marks), cells[0].title)


def column(*drawings: Drawing, gap: float = 8) -> Drawing:
    """One under another."""
    return grid(drawings, 1, 0, gap)


def flowed(drawings: Sequence[Drawing], width: float) -> Drawing:
    """Side by side, and on to a new row when the width is used up."""
    marks, x, y, bottom = [], 0.0, 0.0, 0.0
    for each in drawings:
        if x and x + each.width > width:
            x, y = 0, bottom + 2
        marks.append(each.at(x, y))
        x, bottom = x + each.width + 14, max(bottom, y + each.height)
    return Drawing(width, bottom, "".join(marks))


def titled(title: str, *parts: Drawing, note: str = "", size: float = TITLE) -> Drawing:
    """A chart and its legend, under a title and a note in small type."""
    body = column(*parts)
    heading = paragraph(title, body.width, size, INK, is_bold=True)
    whole = column(column(heading, paragraph(note, body.width, most=6), gap=2), body)
    return replace(whole, title=title)
