"""The lines of a profile, as figures and as text. Each has the total first, then every cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Mask
from allsorts.core.disclosure import LEAST_GROUP
from allsorts.core.wording import figure, least_percent, percent
from allsorts.explain.outcome_words import median_survival

SHADES = 0.2, 0.5, 0.8  # a small, a medium and a large difference (Cohen, 1988)


class Cell(NamedTuple):
    """A figure, with the lesser one that goes beside it."""

    text: str = ""
    aside: str = ""
    value: float | None = None  # of the text, if that is a plain number or share
    shade: int = 0  # how many of the `SHADES` it passes; negative below the total


def _shade(difference: float) -> int:
    n_passed = sum(abs(difference) >= least for least in SHADES)
    return n_passed if difference > 0 else -n_passed


@dataclass(frozen=True)
class Quantity:
    """A number's median and quartiles."""

    level: ClassVar[str] = ""
    legend: ClassVar[str] = "median (quartiles)"

    quartiles: Floats  # three rows
    moments: Floats | None  # the mean and the standard deviation, unless they are withheld
    difference: Floats
    spread: float
    is_dated: bool

    def figures(self) -> dict[str, Floats]:
        """By statistic."""
        low, middle, high = self.quartiles
        figures = {"median": middle, "lower quartile": low, "upper quartile": high}
        if self.moments is not None:
            figures |= {"mean": self.moments[0], "standard deviation": self.moments[1]}
        return figures | {"difference": self.difference}

    def cells(self) -> list[Cell]:
        """A median is not shaded if it lies the other way from most of the values."""
        cells, overall = [], self.quartiles[1, 0]
        for own, difference in zip(self.quartiles.T.tolist(), self.difference, strict=True):
            low, middle, high = (figure(x, self.spread, dated=self.is_dated) for x in own)
            to = " to " if self.is_dated or own[0] < 0 else "\N{EN DASH}"
            aside = "" if np.isnan(own[0]) else f"({low}{to}{high})"
            shade = _shade(difference) if difference * (own[1] - overall) >= 0 else 0
            value = None if self.is_dated else own[1]
            cells.append(Cell() if np.isnan(own[1]) else Cell(middle, aside, value, shade))
        return cells


@dataclass(frozen=True)
class Share:
    """How many have a label, among those who have any."""

    legend: ClassVar[str] = "% (n)"

    level: str
    counts: Floats
    shares: Floats
    difference: Floats
    is_few: Mask  # whose figures are withheld
    is_blurred: Mask  # a cluster's are then lower bounds, and the total's near the truth

    def figures(self) -> dict[str, Floats]:
        """By statistic. The index is 100 where a cluster has the total's share."""
        index = 100 * self.shares / (self.shares[0] or np.nan)
        shown = {"count": self.counts, "share": self.shares, "index": index}
        shown = {name: np.where(self.is_few, np.nan, each) for name, each in shown.items()}
        return shown | {"difference": self.difference}

    def cells(self) -> list[Cell]:
        """Shares, with their counts."""
        return [self._cell(at) for at in range(len(self.counts))]

    def _cell(self, at: int) -> Cell:
        share, count, shade = self.shares[at], self.counts[at], _shade(self.difference[at])
        if self.is_few[at] or np.isnan(share):
            return Cell("", f"(≤{LEAST_GROUP})", None, shade) if at and count > 0 else Cell()
        if self.is_blurred[at]:
            mark, text = ("≥", least_percent(share)) if at else ("≈", percent(share))
            return Cell(mark + text.lstrip("<>"), f"({mark}{count:,.0f})", None, shade)
        text = percent(share)
        return Cell(text, f"({count:,.0f})", share if text[0].isdigit() else None, shade)


@dataclass(frozen=True)
class Survival:
    """The median time to an event. The median of the times themselves would be too short."""

    level: ClassVar[str] = ""
    legend: ClassVar[str] = "Kaplan-Meier median (95% interval)"

    each: Sequence[Mapping[str, Any]]

    def figures(self) -> dict[str, Floats]:
        """By statistic."""
        rows = [
            (own["median"], *(own["interval"] or (None, None)), own["events"], own["known"])
            for own in self.each
        ]
        names = "median survival", "lower limit", "upper limit", "events", "known"
        return dict(zip(names, np.array(rows, float).T, strict=True))

    def cells(self) -> list[Cell]:
        """The medians that were reached."""
        texts = zip(self.each, map(median_survival, self.each), strict=True)
        return [Cell(text, ends and f"({ends})", own["median"]) for own, (text, ends) in texts]


Line = Quantity | Share | Survival
