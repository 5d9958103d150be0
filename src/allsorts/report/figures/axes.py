"""Scales, ticks and the frame in which a chart is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from allsorts.core.ticks import round_numbers
from allsorts.core.wording import figure, percent
from allsorts.report.figures.svg import (
    GREY,
    LINE,
    SMALL,
    Drawing,
    line,
    tag,
    text,
    text_width,
    wrapped,
)

_LINE = 17  # the height of a row of ticks, or of an axis's label
_TOP = 7  # room for half of the highest tick


@dataclass(frozen=True)
class ChartAxis:
    """A range of values, with the text at some of them."""

    low: float = 0
    high: float = 1
    ticks: Sequence[tuple[float, str]] = ()
    label: str = ""

    @classmethod
    def of_numbers(cls, low: float, high: float, label: str = "", most: int = 5) -> Self:
        """With ticks at round numbers."""
        ticks = [(at, figure(at, (high - low) / 2)) for at in round_numbers(low, high, most)]
        return cls(low, high, ticks, label)

    @classmethod
    def of_shares(cls, low: float, high: float, label: str = "", most: int = 6) -> Self:
        """With ticks at whole per cents."""
        ticks = round_numbers(low, high, most).tolist()
        whole = [(at, percent(at)) for at in ticks if round(100 * at, 6).is_integer()]
        return cls(low, high, whole, label)

    @classmethod
    def between(cls, ends: Sequence[str], label: str = "") -> Self:
        """From 0 to 1, with text at the ends alone."""
        return cls(0, 1, list(zip((0, 1), ends, strict=True)), label)

    def place(self, values: ArrayLike, start: float, end: float) -> Any:
        """Where values fall on a line. None falls nowhere."""
        shares = (np.asarray(values, float) - self.low) / (self.high - self.low or 1)
        return (start + shares * (end - start)).round(1) + 0.0

    def below(self, start: float, end: float, width: float) -> Drawing:
        """The axis laid flat. No text leaves the width, and one that would collide is left out."""
        marks, taken = [line(start, 0, end, 0, GREY)], -np.inf
        for value, words in self.ticks:
            words = "".join(wrapped(words, width / 2 - 4, SMALL, 1))
            x, half = self.place(value, start, end), text_width(words) / 2
            middle = min(max(x, half), width - half)
            marks.append(line(x, 0, x, 3, GREY))
            if middle - half > taken:
                marks.append(text(middle, _LINE - 1, words, text_anchor="middle"))
                taken = middle + half + 4
        height = 2 + _LINE * bool(self.ticks)
        for words in wrapped(self.label, width, SMALL, 2):
            middle = min((start + end) / 2, width - 0.55 * text_width(words))
            marks.append(text(middle, height + SMALL + 1, words, text_anchor="middle"))
            height += _LINE
        return Drawing(width, height, "".join(marks))


@dataclass(frozen=True)
class Frame:
    """Two axes. The width is that of the whole, and the height that of the area between them."""

    across: ChartAxis
    up: ChartAxis
    width: float
    height: float
    least_left: float = 0
    right_margin: float = 1

    @cached_property
    def left(self) -> float:
        """Where the area starts."""
        ticks = max((text_width(words) + 6 for _, words in self.up.ticks), default=0)
        return max(ticks + (_LINE + 2) * bool(self.up.label), self.least_left)

    def x(self, values: ArrayLike) -> Any:
        """Places across."""
        return self.across.place(values, self.left, self.width - self.right_margin)

    def y(self, values: ArrayLike) -> Any:
        """Places down."""
        return self.up.place(values, _TOP + self.height, _TOP)

    def path(self, xs: ArrayLike, ys: ArrayLike, fill: str = "none", **style: object) -> str:
        """A line through the points that are known."""
        points = np.column_stack([self.x(xs), self.y(ys)])
        points = points[~np.isnan(points).any(axis=1)]
        points = points[np.diff(points, axis=0, prepend=np.inf).any(axis=1)]
        course = " ".join(f"{x:g},{y:g}" for x, y in points.tolist())
        return course and tag("path", d=f"M{course}", fill=fill, **style)

    def steps(self, heights: ArrayLike, **style: Any) -> str:
        """The outline of bars of equal width, which fill the axis across."""
        tops = np.repeat(heights, 2)
        edges = np.linspace(self.across.low, self.across.high, len(tops) // 2 + 1)
        xs, ys = np.repeat(edges, 2), np.r_[self.up.low, tops, self.up.low]
        is_corner = np.r_[True, (ys[1:-1] != ys[:-2]) | (ys[1:-1] != ys[2:]), True]
        return self.path(xs[is_corner], ys[is_corner], **style)

    def drawn(self, *marks: str) -> Drawing:
        """The marks over the grid lines, with both axes."""
        right, bottom, behind = self.width - self.right_margin, _TOP + self.height, []
        for value, words in self.up.ticks:
            y = self.y(value)
            behind.append(line(self.left, y, right, y, LINE))
            behind.append(text(self.left - 6, y + 4, words, text_anchor="end"))
        for words in wrapped(self.up.label, self.height + 2 * _TOP, SMALL, 1):
            turned = f"translate({SMALL} {_TOP + self.height / 2:g}) rotate(-90)"
            behind.append(text(0, 0, words, transform=turned, text_anchor="middle"))
        axis = self.across.below(self.left, right, self.width)
        whole = "".join([*behind, *marks, axis.at(0, bottom)])
        return replace(axis, height=bottom + axis.height, marks=whole)
