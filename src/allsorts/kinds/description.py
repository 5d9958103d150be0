"""What a kind can say about its values, in terms that are the same for every kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from allsorts.core.arrays import Array, Floats, evenly_spaced
from allsorts.core.grouping import Grouping
from allsorts.core.values import Labels, Numbers, Wide
from allsorts.core.wording import clipped, figure, spread_of
from allsorts.kinds.curves import Curves
from allsorts.parsing.summaries import Habit

MOST_COLUMNS = 12  # of a vector, or variables of a series: those that differ most by cluster
MOST = 0.6  # of the members, of whom a name should be true
SHARE = "share of "  # begins the aspect of a measure that is one code's share in a mix
_HEIGHTS = 5


@dataclass(frozen=True)
class Measure:
    """One number or label for each object."""

    subject: str  # the field, or its variable or column
    label: str
    values: Numbers | Labels
    aspect: str = "value"  # a cluster shows one trait for each aspect of a subject
    ends: tuple[str, str] = ("low {}", "high {}")  # what to call the subject at each end
    is_ordered: bool = False  # of labels
    is_dated: bool = False  # of numbers, which are then days since 1970
    is_obscure: bool = False  # harder to picture than an average
    unit: str = ""  # what follows each of its numbers, as "%" does
    habit: Habit | None = None  # words that stand for the subject and its ends together

    def figure(self, value: float, spread: float = 0) -> str:
        """One of its numbers as text."""
        return figure(value, spread, dated=self.is_dated) + self.unit

    def texts(self) -> list[str]:
        """Each object's value as a short text, empty for a gap."""
        if isinstance(values := self.values, Labels):
            codes = values.codes.tolist()
            texts = {code: clipped(values.levels[code]) for code in set(codes) - {-1}}
            return [texts.get(code, "") for code in codes]
        distinct, places = np.unique(values.values, return_inverse=True)
        spread = spread_of(distinct) / 10
        spelled = [self.figure(x, spread) if x == x else "" for x in distinct.tolist()]
        return [spelled[place] for place in places.tolist()]


@dataclass(frozen=True)
class Marker:
    """A test that was made to pick out one cluster, such as having any of three words."""

    place: int  # of the cluster
    measure: Measure  # its two labels complete a sentence about an object that fails, or passes
    phrase: str  # for the cluster's name
    level: str  # what those that pass have
    shares: list[tuple[str, float, float]]  # some details, with their shares inside and outside
    terms: Sequence[Labels] = ()  # if the test is for any of several: a test for each alone


@dataclass(frozen=True)
class StateShares:
    """The share of each cluster that is in each state, step by step. The rest is not known."""

    subject: str
    states: tuple[str, ...]
    shares: Floats  # clusters x states x steps
    ticks: tuple[str, str]  # the first step and the last
    axis: str = ""

    def profile(self, place: int) -> dict[str, Any]:
        """That of one cluster."""
        shares = np.nan_to_num(self.shares[place]).round(3)
        chart = {"label": self.subject, "axis": self.axis, "ticks": self.ticks}
        return chart | {"states": self.states, "shares": shares}


@dataclass(frozen=True)
class Description:
    """All that can be said and drawn of one field of some objects."""

    measures: Sequence[Measure] = ()
    markers: Sequence[Marker] = ()
    curves: Sequence[Curves] = ()
    pictures: Sequence[Array | None] = ()  # small squares of pixels; None for a gap
    has_excerpts: bool = False  # whether typical members' values are worth quoting
    state_shares: StateShares | None = None


def by_columns(name: str, values: Wide, grouping: Grouping) -> Description:
    """A measure for each of the columns that differ most between the clusters."""
    strengths, measures = [grouping.spread_between(column) for column in values.values.T], []
    for at in np.argsort(strengths)[::-1][:MOST_COLUMNS]:
        column = values.columns[at]
        subject = clipped(column if sum(map(str.isalpha, column)) > 2 else f"{name} {column}")
        measures.append(Measure(subject, subject, Numbers(values.values[:, at])))
    return Description(measures)


def heights(curves: Curves) -> list[Measure]:
    """A measure for each of a few places along some curves."""
    measures = []
    for at in evenly_spaced(len(curves.grid), _HEIGHTS):
        place = f"at {curves.unit}{curves.tick(at)}"
        label, values = f"{curves.subject} {place}", Numbers(curves.values[:, at])
        ends = f"low {{}} {place}", f"high {{}} {place}"
        measures.append(Measure(curves.subject, label, values, ends=ends, is_obscure=True))
    return measures
