"""Kaplan-Meier curves, the log-rank test and hazard ratios, from counts by time.

SciPy's take the objects one by one, without weights, and compare only two groups. With case
weights, each risk set counts as its effective size (Xie and Liu, 2005).
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from scipy import special

from allsorts.core.arrays import Array, Floats, Mask
from allsorts.core.case_weights import effective_size_from
from allsorts.explain.significance import Z

_HALF = 0.5 + 1e-12  # a product of fractions may miss a half by its rounding
_FARTHEST = 20.0  # of a log hazard ratio; there the likelihood has no peak
_HALVINGS = 32


class SurvivalCurve(NamedTuple):
    """The share without the event from each of a table's times on, and its interval."""

    surviving: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class LifeTable:
    """Groups by times. Those who are censored at a time are still at risk then."""

    times: Floats
    n_at_risk: Floats
    n_events: Floats
    at_risk: Floats  # the sum of the weights
    events: Floats
    squared_at_risk: Floats

    @classmethod
    def of(cls, rows: pl.DataFrame, is_event: Mask, clusters: list[int]) -> Self:
        """From the rows of `Lifetimes`."""
        times, columns = np.unique(rows["time"].to_numpy(), return_inverse=True)
        cells = np.searchsorted(clusters, rows["cluster"].to_numpy()) * len(times) + columns

        def leaving(column: str, kept: Mask | bool = True) -> Array:
            sums = np.bincount(cells, rows[column].to_numpy() * kept, len(clusters) * len(times))
            return sums.reshape(len(clusters), len(times))

        counts, weights, squared = (
            np.cumsum(leaving(column)[:, ::-1], axis=1)[:, ::-1]
            for column in ("count", "weight", "squared")
        )
        n_events, events = leaving("count", is_event), leaving("weight", is_event)
        return cls(times, counts, n_events, weights, events, squared)

    def pooled(self, *groups: Mask) -> Self:
        """The table with a row for each of some sets of its rows."""
        times, *tables = vars(self).values()
        return type(self)(times, *(np.array(groups, float) @ table for table in tables))

    @property
    def _hazards(self) -> Floats:
        return np.minimum(self.events / np.where(self.at_risk > 0, self.at_risk, 1), 1)

    @property
    def _sizes(self) -> Floats:
        return effective_size_from(self.at_risk, self.squared_at_risk)

    def curves(self) -> list[SurvivalCurve]:
        """Each group's, with Greenwood's interval on the log-log scale."""
        hazards = self._hazards
        surviving = np.cumprod(1 - hazards, axis=1)
        staying = self._sizes * (1 - hazards)
        variances = np.cumsum(hazards / np.where(staying > 0, staying, np.inf), axis=1)
        is_between = (surviving > 0) & (surviving < 1)
        reach = Z * np.sqrt(variances) / -np.log(np.where(is_between, surviving, 0.5))
        powers = np.exp(np.minimum(reach, _FARTHEST))
        return list(map(SurvivalCurve, surviving, surviving**powers, surviving ** (1 / powers)))

    def median(self, line: Floats) -> float | None:
        """The first time at which a line of a curve is down to a half, if it ever is."""
        return float(self.times[np.argmax(line <= _HALF)]) if line[-1] <= _HALF else None

    def logrank(self) -> tuple[float, float] | None:
        """The chi-squared statistic and its p-value. None if there is nothing to compare."""
        has_events = self.n_events.any(axis=0)
        sizes, hazards = self._sizes[:, has_events], self._hazards[:, has_events]
        total, events = sizes.sum(axis=0), (sizes * hazards).sum(axis=0)
        shares = sizes / total
        excess = (sizes * hazards - shares * events).sum(axis=1)
        spread = events * (total - events) / np.maximum(total - 1, 1)
        covariance = np.diag(shares @ spread) - (shares * spread) @ shares.T
        variances, axes = np.linalg.eigh(covariance)
        if not (is_used := variances > 1e-9 * max(variances.max(), 1)).any():
            return None
        statistic = float(np.sum(np.square(excess @ axes[:, is_used]) / variances[is_used]))
        return statistic, float(special.chdtrc(is_used.sum(), statistic))

    def hazard_ratio(self) -> tuple[float, float, float] | None:
        """Cox's, of the first of two groups to the second, and its interval. Ties are Breslow's."""
        is_used = self.n_events.any(axis=0) & self.n_at_risk.all(axis=0)
        at_risk, events = self.at_risk[:, is_used], self.events[:, is_used]
        log_odds = np.log(at_risk[0] / at_risk[1])

        def score(log_ratio: float) -> float:
            return float(events[0].sum() - events.sum(axis=0) @ special.expit(log_odds + log_ratio))

        if not score(-_FARTHEST) > 0 > score(_FARTHEST):
            return None
        log_ratio = 0.0
        for step in _FARTHEST / 2 ** np.arange(1, _HALVINGS):  # SciPy's solvers are slow to import
            log_ratio += np.copysign(step, score(log_ratio))
        first = special.expit(log_odds + log_ratio)
        information = events.sum(axis=0) * first * (1 - first)
        # An event counts as the typical weight in its group, which is 1 without weights.
        typical = self.squared_at_risk[:, is_used] / at_risk
        error = np.sqrt(information @ ((1 - first) * typical[0] + first * typical[1]))
        reach = Z * error / information.sum()
        return np.exp(log_ratio), np.exp(log_ratio - reach), np.exp(log_ratio + reach)
