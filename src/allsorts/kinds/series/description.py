"""Series in words and on a chart: each variable's average, change, swing and course."""

from dataclasses import replace

import numpy as np

from allsorts.core.arrays import Ints
from allsorts.core.grouping import Grouping
from allsorts.core.runner import run_each
from allsorts.core.values import Labels, Long, Numbers
from allsorts.core.wording import clipped
from allsorts.kernels.readings import Trends, interpolated, trends
from allsorts.kinds.curves import Curves
from allsorts.kinds.description import MOST_COLUMNS, Description, Measure, heights
from allsorts.kinds.series.dynamics import mean, moments

_COURSES = "peaking", "dipping", "rising", "falling", "trendless"
_POINTS = 49
_LEAST_OVERLAP = 0.25  # of the whole time; objects that cover less are lined up at their start


def described(
    name: str, values: Long, grouping: Grouping, align: str, relative: Long | None = None
) -> Description:
    """The variables that differ most between the clusters. Levels are left out of ``relative``."""
    shown = relative or values

    def traced(at: int) -> tuple[Long, Trends]:
        return (own := shown.variable(at)), trends(own)

    def strength(lines: Trends) -> float:
        return max(map(grouping.spread_between, (lines.level, lines.rise, lines.swing)))

    def of_variable(at: int) -> tuple[list[Measure], Curves | None]:
        subject = _subject(name, shown.variables[at], len(shown.variables) == 1)
        swinging = "calm {}", "swinging {}"
        own, own_lines = kept.get(at) or traced(at)
        lines = trends(values.named(shown.variables[at])) if relative else own_lines
        level, change, swing = map(Numbers, (lines.level, lines.rise, lines.swing))
        measures = [] if relative else [Measure(subject, f"average {subject}", level)]
        measures += [
            Measure(subject, f"change in {subject}", change, "change", ("falling {}", "rising {}")),
            Measure(subject, f"swing of {subject}", swing, "swing", swinging, is_obscure=True),
        ]
        if not (found := _course(subject, own, own_lines, align)):
            return measures, None
        # A moment that few objects reach says more about who lasts than about the variable.
        marks = [m for m in heights(found) if m.values.present.mean() > 0.9]
        measures += _of_relative(found, marks, grouping) if relative else marks
        return measures, replace(found, subject=f"relative {subject}") if relative else found

    every = range(len(shown.variables))
    kept = dict(enumerate(run_each(traced, every))) if len(every) <= MOST_COLUMNS else {}
    strengths = run_each(lambda at: strength((kept.get(at) or traced(at))[1]), every)
    own = run_each(of_variable, np.argsort(strengths)[::-1][:MOST_COLUMNS].tolist())
    return Description([m for some, _ in own for m in some], curves=[c for _, c in own if c])


def _of_relative(curves: Curves, marks: list[Measure], grouping: Grouping) -> list[Measure]:
    """The course in a word, with its heights unless that word sets every cluster apart."""
    codes = _course_codes(curves)
    word = Measure(curves.subject, f"course of {curves.subject}", Labels(codes, _COURSES), "course")
    leads = np.subtract(*grouping.shares(codes, len(_COURSES))).max(axis=1)
    return [word] if (leads > 0.7).all() else [word, *map(_as_relative, marks)]


def _as_relative(height: Measure) -> Measure:
    low, high = (end.replace("{}", "relative {}") for end in height.ends)
    return replace(height, label=f"relative {height.label}", aspect="height", ends=(low, high))


def _course_codes(curves: Curves) -> Ints:
    """Which of the courses each takes, going by its first, middle and last fifth."""
    first, _, middle, _, last = (mean(fifth, 1) for fifth in np.array_split(curves.values, 5, 1))
    clearly = 0.5 * np.sqrt(moments(curves.values, 1)[1])
    above, below = middle - np.maximum(first, last), np.minimum(first, last) - middle
    tests = (
        np.isnan(above),
        above > clearly,
        below > clearly,
        last - first > clearly,
        first - last > clearly,
    )
    return np.select(tests, [-1, 0, 1, 2, 3], 4)


def _subject(name: str, variable: str, is_alone: bool) -> str:
    """What to call a variable. A bare code says nothing without the part's name."""
    if variable == "value" and is_alone:
        return name
    return clipped(variable if any(map(str.isalpha, variable)) else f"{name} {variable}")


def _course(subject: str, values: Long, lines: Trends, align: str) -> Curves | None:
    """One variable, joined by straight lines between each object's first reading and its last."""
    is_read = ~np.isnan(lines.start)
    starts, ends, origins = lines.start[is_read], lines.end[is_read], 0 * lines.start
    if not (ends > starts).any():
        return None
    axis, unit, dated = ("date", "", True) if values.dated else ("time", "time ", False)
    whole = np.quantile(ends, 0.9) - np.quantile(starts, 0.1)
    followed, staggered = np.quantile(ends - starts, 0.75), np.ptp(np.quantile(starts, [0.1, 0.9]))
    if followed < _LEAST_OVERLAP * whole or (align != "clock" and staggered > followed / 2):
        origins, starts, ends = lines.start, starts * 0, ends - starts
        axis, unit = ("days", "day ") if dated else (axis, unit)
        axis, dated = f"{axis} since the first reading", False
    first = np.quantile(starts[ends > starts], 0.1)
    grid = np.linspace(first, np.quantile(ends[ends > starts], 0.8, method="higher"), _POINTS)
    gridded = interpolated(values, origins, grid)
    return Curves(subject, grid, gridded, axis, unit, dated)
