"""Every field as plain numbers and labels in its own units, chosen by the form of its values."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from allsorts.core.arrays import Array, Floats
from allsorts.core.objects import Field
from allsorts.core.values import Labels, Long, Numbers, Pictures, Wide
from allsorts.core.wording import clipped
from allsorts.explain.curves import Curves, curve_of, series_of
from allsorts.explain.sample import Groups, Sample
from allsorts.kernels.readings import trends

_MOST_COLUMNS = 12  # of a vector, or variables of a series: those that differ most by cluster
_POINTS, _BUMPS = 5, 12  # places along a curve at which its height and its shape are read
_UNITS = {"time": "time ", "days": "day "}  # by how an axis is headed
_HUES = {15: "red", 45: "orange or brown", 70: "yellow", 170: "green", 260: "blue", 300: "purple"}
_COLOURS = (*_HUES.values(), "pink", "black", "grey", "white")


@dataclass(frozen=True)
class Measure:
    """One number or label for each sampled object."""

    field: str
    subject: str  # the field, or its variable or column
    label: str
    values: Numbers | Labels
    aspect: str = "value"  # a cluster shows one trait for each aspect of a subject
    whole: Numbers | Labels | None = None  # the values of all objects, where they cost nothing
    ends: tuple[str, str] = ("low {}", "high {}")  # what to call the subject at each end
    kind: str = ""
    is_obscure: bool = False  # harder to picture than an average


def measures_of(field: Field, sample: Sample) -> tuple[list[Measure], list[Curves]]:
    """What can be said of a field, and its curves. Of an unknown form, only who lacks it."""
    name, whole, shown = field.name, field.values, clipped(field.name)
    measures: list[Measure] = []
    curves: list[Curves] = []
    if isinstance(whole, Numbers | Labels):
        ends = ("early {}", "late {}") if field.kind == "date" else Measure.ends
        own = whole.take(sample.rows)
        measures = [Measure(name, shown, shown, own, "value", whole, ends, field.kind)]
    elif isinstance(whole, Long):
        measures, curves = _of_series(name, whole.take(sample.rows), sample.groups)
    elif isinstance(whole, Wide) and field.kind == "curve" and whole.grid is not None:
        curves = [curve_of(name, whole.take(sample.rows), whole.grid)]
        measures = list(_of_curve(curves[0]))
    elif isinstance(whole, Wide):
        measures = list(_of_vector(name, whole.take(sample.rows), sample.groups))
    elif isinstance(whole, Pictures):
        colours = _main_colours(sample.pictures(field))
        measures = [Measure(name, shown, f"main colour of {shown}", colours, "colour")]
    if not (present := whole.present).all():
        gaps = Labels(present.astype(np.int8), ("missing", "present"))
        measures.append(Measure(name, shown, shown, gaps.take(sample.rows), "gaps", gaps))
    return measures, curves


def _of_series(name: str, values: Long, groups: Groups) -> tuple[list[Measure], list[Curves]]:
    readings = values.offsets, values.times, values.values
    lines = [trends(*readings, at) for at in range(len(values.variables))]
    summaries = [(each.level, each.rise, each.swing) for each in lines]
    strengths = [max(_spread_between(row, groups) for row in each) for each in summaries]
    measures, curves = [], []
    for at in np.argsort(strengths)[::-1][:_MOST_COLUMNS]:
        subject = clipped(name if values.variables == ("value",) else values.variables[at])
        level, change, swing = map(Numbers, summaries[at])
        measure = partial(Measure, name, subject)
        measures += [
            measure(f"average {subject}", level),
            measure(f"change in {subject}", change, "change", ends=("falling {}", "rising {}")),
            measure(
                f"swing of {subject}",
                swing,
                "swing",
                ends=("calm {}", "swinging {}"),
                is_obscure=True,
            ),
        ]
        if found := series_of(name, subject, values, int(at), lines[at]):
            curves.append(found)
            # A moment that few objects reach says more about who lasts than about the variable.
            measures += [m for m in _heights(found) if m.values.present.mean() > 0.9]
    return measures, curves


def _heights(curves: Curves) -> Iterator[Measure]:
    subject = clipped(curves.subject)
    for at in np.unique(np.linspace(0, len(curves.grid) - 1, _POINTS).astype(int)):
        place = f"at {_UNITS.get(curves.axis[:4], '')}{curves.tick(at)}"
        ends, values = (f"low {{}} {place}", f"high {{}} {place}"), Numbers(curves.values[:, at])
        yield Measure(
            curves.field, subject, f"{subject} {place}", values, ends=ends, is_obscure=True
        )


def _of_curve(curves: Curves) -> Iterator[Measure]:
    values, subject = curves.values, clipped(curves.subject)
    counts = (~np.isnan(values)).sum(axis=1)
    level = np.nansum(values, axis=1) / np.where(counts, counts, np.nan)
    yield Measure(curves.field, subject, f"average {subject}", Numbers(level))
    yield from _heights(curves)
    reach = max(1, len(curves.grid) // (_BUMPS + 1))
    for at in range(reach, len(curves.grid) - reach, reach):
        bump = Numbers(values[:, at] - (values[:, at - reach] + values[:, at + reach]) / 2)
        place = f"near {curves.tick(at)}"
        ends = f"dip in {{}} {place}", f"bump in {{}} {place}"
        yield Measure(curves.field, subject, f"bump in {subject} {place}", bump, "shape", ends=ends)


def _of_vector(name: str, values: Wide, groups: Groups) -> Iterator[Measure]:
    strengths = [_spread_between(column, groups) for column in values.values.T]
    for at in np.argsort(strengths)[::-1][:_MOST_COLUMNS]:
        column = values.columns[at]
        subject = clipped(column if column.isalpha() and len(column) > 2 else f"{name} {column}")
        yield Measure(name, subject, subject, Numbers(values.values[:, at]))


def _spread_between(values: Floats, groups: Groups) -> float:
    """The share of the variance that lies between the clusters, times the share that is known."""
    known = ~np.isnan(values)
    if not known.any() or not (variance := values[known].var()):
        return 0.0
    return float(groups.means(values)[0][groups.places[known]].var() / variance * known.mean())


def _main_colours(pictures: list[Array | None]) -> Labels:
    """The commonest named colour of each picture, leaving out the colour of its corner."""
    codes = np.full(len(pictures), -1)
    if known := [at for at, pixels in enumerate(pictures) if pixels is not None]:
        pixels = np.array([p[::4, ::4].reshape(-1, 3) for p in pictures if p is not None], float)
        red, green, blue = pixels.transpose(2, 0, 1) / 255
        across, up = red - (green + blue) / 2, (green - blue) * 0.75**0.5
        hues = np.searchsorted([*_HUES, 345], np.degrees(np.arctan2(up, across)) % 360) % 7
        greys = 7 + np.searchsorted([0.27, 0.85], (red + green + blue) / 3)
        colours = np.where(np.hypot(across, up) > 0.12, hues, greys)
        votes = np.where(colours == colours[:, :1], 0.01, 1)
        tallies = [(votes * (colours == at)).sum(axis=1) for at in range(len(_COLOURS))]
        codes[known] = np.argmax(tallies, axis=0)
    return Labels(codes, _COLOURS)
