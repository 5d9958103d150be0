"""The columns that were kept out of the fit, cluster by cluster, over every object.

They had no say in the clusters, so their tests and intervals are valid, unlike those of a trait.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.case_weights import effective_size_from
from allsorts.core.codes import commonest_first
from allsorts.core.disclosure import LEAST_GROUP, blurred, blurred_weights, is_few, is_identifying
from allsorts.core.names import name_key
from allsorts.core.values import Labels, Numbers
from allsorts.explain.quantiles import median
from allsorts.explain.significance import (
    Difference,
    difference_of_means,
    difference_of_shares,
    mean_interval,
    share_interval,
)
from allsorts.kinds.description import Measure
from allsorts.model.totals import Totals
from allsorts.parsing.columns import words_of
from allsorts.schema.objects import Field, Objects
from allsorts.schema.survival import names_a_duration

_MOST_LEVELS = 20
_ROUNDING = 1e-14  # of a squared mean: a variance below it is only the error of summing
_AMOUNT = re.compile(
    r"spen[dt]\w*|revenues?|sales|costs?|amount|amt|charges?|profit|margin|income|value|total|paid"
    r"|payments?|purchases|orders|units|quantity|volume|usage|claims|ltv|clv|[am]rr|usd|eur|gbp"
)
_SKEWED = 0.8  # deviation over mean, from which a few objects hold much of the total


class Outcome(NamedTuple):
    """One outcome's figures."""

    overall: dict[str, Any]
    by_cluster: list[dict[str, Any]]

    def at(self, place: int | None) -> dict[str, Any]:
        """Those of one cluster, or with None of all."""
        return self.overall if place is None else self.by_cluster[place]


def ranked_outcomes(
    objects: Objects, labels: Ints, totals: Totals, clusters: list[int], records: bool
) -> dict[str, Outcome]:
    """Each outcome, the one that differs most first. Only medians need the objects in memory."""
    found = {
        name: _Counted(field, labels, objects.case_weights, totals, clusters, records).outcome()
        for name, field in objects.outcomes.items()
        if name not in objects.spec.survival[:2]
    }
    return dict(sorted(found.items(), key=lambda item: -item[1].overall["effect"]))


@dataclass(frozen=True)
class _Counted:
    """An outcome with its totals. Arrays have a row for each cluster."""

    field: Field
    labels: Ints  # of the objects in memory
    case_weights: Floats | None  # likewise
    totals: Totals
    clusters: list[int]
    records: bool

    def outcome(self) -> Outcome:
        """Without records, the overall figures are of what is shown, or they would undo it."""
        each: list[dict[str, Any]] = [{"known": int(count)} for count in self._sum("known")]
        overall = {"known": int(self._sum("known").sum()), **Difference()._asdict()}
        measure = self.field.measure
        if measure and isinstance(measure.values, Labels):
            overall |= self._add_shares(each, measure.values)
        elif measure and isinstance(measure.values, Numbers):
            overall |= self._add_means(each, measure, measure.values)
        if self.case_weights is not None:
            for own, size in zip(each, self._sizes, strict=True):
                own["effective_size"] = size if self.records else round(size)
        return Outcome(overall, each)

    def _sum(self, what: str, *level: str) -> Floats:
        return self.totals.sums[what, self.field.name, *level][self.clusters]

    @cached_property
    def _sizes(self) -> Floats:
        return effective_size_from(self._sum("known weight"), self._sum("known squared weight"))

    def _size_of(self, places: Ints) -> float:
        sums = (self._sum(what)[places].sum() for what in ("known weight", "known squared weight"))
        return float(effective_size_from(*sums))

    @property
    def _described(self) -> Ints:
        """The places of the clusters that have enough objects to be given figures."""
        return np.flatnonzero(self._sizes.round() >= (1 if self.records else LEAST_GROUP))

    def _add_shares(self, each: list[dict[str, Any]], values: Labels) -> dict[str, Any]:
        levels = {name_key(level): level for level in values.levels}
        others = (str(key[2]) for key in self.totals.sums if key[:2] == ("level", self.field.name))
        levels |= {key: key for key in sorted(others) if key not in levels}
        names, places = list(levels.values()), self._described
        if not len(places) or (not self.records and is_identifying(names)):
            return {}
        counts, weights = (
            np.column_stack([self._sum(what, key) for key in levels])[places]
            for what in ("level", "level weight")
        )
        safe = counts if self.records else blurred(counts)
        is_kept = safe.any(axis=1)
        if not len(places := places[is_kept]):
            return {}
        counts, weights, safe = counts[is_kept], weights[is_kept], safe[is_kept]
        is_named = counts >= (1 if self.records else LEAST_GROUP)
        bases = self._sum("known weight")[places]
        shares = (weights if self.records else blurred_weights(counts, weights)) / bases[:, None]
        for at, row, is_exact in zip(places, shares * is_named, safe == counts, strict=True):
            each[at] |= _with_intervals(_commonest(names, row * is_exact), self._sizes[at])
            if bounds := _commonest(names, row * ~is_exact):
                each[at]["at_least"] = bounds
        overall = np.average(shares, axis=0, weights=bases)
        tested = _with_rare_levels_pooled(shares * self._sizes[places, None])
        return {
            "known": int(self._sum("known")[places].sum()),
            **difference_of_shares(tested)._asdict(),
            **_with_intervals(
                _commonest(names, overall * is_named.any(axis=0)), self._size_of(places)
            ),
            "exact": not (safe * ~is_named).any(),
        }

    def _add_means(
        self, each: list[dict[str, Any]], measure: Measure, values: Numbers
    ) -> dict[str, Any]:
        def of(places: Ints) -> tuple[float, float, dict[str, Any]]:
            """The mean and the variance of some clusters together, and their figures."""
            weight = self._sum("known weight")[places].sum()
            mean, square = (self._sum(what)[places].sum() / weight for what in ("sum", "squares"))
            variance = square - mean**2 if square - mean**2 > _ROUNDING * square else 0
            interval = mean_interval(mean, variance, self._size_of(places))
            figures = [mean, self._median(values, places)[0], *(interval or ())]
            first, middle, *ends = map(measure.figure, figures) if measure.is_dated else figures
            return mean, variance, {"mean": first, "median": middle, "interval": ends or None}

        # Where all but a few have the median, the mean gives away what those few have.
        places = self._described
        if not self.records:
            places = places[~is_few(np.array([self._median(values, at)[1] for at in places]))]
        if not len(places) or not np.isfinite(self._sum("squares")).all():
            return {}
        means, variances, figures = zip(*map(of, places), strict=True)
        mean, variance, overall = of(places)
        sums = self._sum("sum")[places]
        has_total = sums.min() >= 0 and sums.sum() > 0
        is_amount = has_total and self._is_amount(measure, variance / mean**2)
        for at, own, total in zip(places, figures, sums, strict=True):
            each[at] |= own | ({"share_of_total": total / sums.sum()} if is_amount else {})
        difference = difference_of_means(np.array(means), np.array(variances), self._sizes[places])
        return overall | difference._asdict() | {"known": int(self._sum("known")[places].sum())}

    def _median(self, values: Numbers, places: Ints) -> tuple[float, int]:
        """That of the objects in memory in some clusters, and how many have another value."""
        is_own = np.zeros(max(self.clusters) + 2, bool)
        is_own[np.take(self.clusters, places)] = True
        rows = is_own[self.labels] & values.present
        if self.case_weights is not None:
            rows &= self.case_weights > 0
        if not len(own := values.values[rows]):
            return np.nan, 0
        middle = median(own, None if self.case_weights is None else self.case_weights[rows])
        return middle, int(np.count_nonzero(own != middle))

    def _is_amount(self, measure: Measure, relative_variance: float) -> bool:
        """Whether a total means something, as that of spend does and that of age does not."""
        assert isinstance(measure.values, Numbers)
        name = self.field.name
        if measure.is_dated or names_a_duration(name):
            return False
        is_skewed = relative_variance >= _SKEWED**2 and not (measure.values.values < 0).any()
        return is_skewed or any(map(_AMOUNT.fullmatch, words_of(name)))


def _commonest(names: list[str], shares: Floats) -> dict[str, float]:
    return {names[at]: shares[at] for at in commonest_first(shares)[:_MOST_LEVELS]}


def _with_intervals(shares: dict[str, float], size: float) -> dict[str, Any]:
    intervals = {level: share_interval(share, size) for level, share in shares.items()}
    return {"shares": shares, "intervals": intervals} if shares else {}


def _with_rare_levels_pooled(counts: Floats) -> Floats:
    counts = counts[:, np.argsort(-counts.sum(axis=0), kind="stable")]
    return np.column_stack([counts[:, :_MOST_LEVELS], counts[:, _MOST_LEVELS:].sum(axis=1)])
