"""What adjusting means for explanations: traits hold like for like, and what is left is told."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self, TypeAlias, TypedDict

import numpy as np

from allsorts.core.arrays import Floats, Ints
from allsorts.core.grouping import Grouping
from allsorts.core.values import Labels, Numbers
from allsorts.explain.measures import FieldMeasure
from allsorts.explain.sample import Sample
from allsorts.explain.traits import Trait, traits_of
from allsorts.model.fitting import Clustering
from allsorts.space.confounders import Design, Levels
from allsorts.space.effects import Effects

Found: TypeAlias = tuple[int, Trait, FieldMeasure]  # a trait, with its cluster's place

_BANDS = 5  # of equal size, in which a number is set against the clusters
_TAIL = 0.01  # of a measure at each end, which is pulled in before it is adjusted


class Adjusted(TypedDict):
    """One thing that was adjusted for."""

    read_as: str
    association: float  # Cramér's V with the clusters: 0 for none beyond chance, 1 for the same


def adjusted_for(fitted: Clustering) -> dict[str, Adjusted]:
    """How far the clusters still follow each confounder, among the objects that were fitted."""
    labels, found = fitted.placement.cluster[fitted.rows], {}
    for confounder in fitted.stages.encoder.confounders:
        values = fitted.objects.confounders[confounder.name].values.take(fitted.rows)
        codes = (
            confounder.blend(values)[0][:, 0] if isinstance(confounder, Levels) else _bands(values)
        )
        weights = fitted.groundwork.case_weights
        kept = values.present & (labels >= 0)
        weights = np.ones(kept.sum()) if weights is None else weights[kept]
        association = cramers_v(codes[kept], labels[kept], weights)
        found[confounder.name] = Adjusted(read_as=confounder.reading, association=association)
    return found


def _bands(values: object) -> Ints:
    assert isinstance(values, Numbers)
    cuts = np.nanquantile(values.values, np.arange(1, _BANDS) / _BANDS)
    # Both sides, so that a value that many share is a band of its own.
    return np.searchsorted(cuts, values.values) + np.searchsorted(cuts, values.values, "right")


def cramers_v(first: Ints, second: Ints, weights: Floats) -> float:
    """Cramér's V, without what chance gives at the effective size (Bergsma, 2013)."""
    table = np.zeros((first.max(initial=0) + 1, second.max(initial=0) + 1))
    np.add.at(table, (first, second), weights)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return 0.0
    free, n_free = np.subtract(table.shape, 1), weights.sum() ** 2 / (weights @ weights) - 1
    squared = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    most = max((free - free**2 / n_free).min(), 1e-9)
    return float(np.clip((squared - free.prod() / n_free) / most, 0, 1) ** 0.5)


def like_for_like(found: list[Found], fitted: Clustering, sample: Sample) -> list[Found]:
    """The traits that also hold among objects alike in the confounders, with their effects there.

    Their figures stay as recorded, so each is true of the data both ways.
    """
    if not fitted.stages.encoder.confounders:
        return found
    alike, by_measure = _Alike.of(fitted, sample), dict[int, list[Found]]()
    for each in found:
        by_measure.setdefault(id(each[2]), []).append(each)
    return [kept for own in by_measure.values() for kept in alike.confirmed(own)]


@dataclass(frozen=True)
class _Alike:
    """Takes the confounders out of the measures of the sampled objects."""

    sample: Sample
    design: Design
    weights: Floats

    @classmethod
    def of(cls, fitted: Clustering, sample: Sample) -> Self:
        values = {n: f.values.take(sample.rows) for n, f in fitted.objects.confounders.items()}
        weights = sample.grouping.weights
        weights = np.ones(len(sample.rows)) if weights is None else weights
        return cls(sample, Design.of(fitted.stages.encoder.confounders, values), weights)

    def confirmed(self, found: list[Found]) -> Iterator[Found]:
        """Those of one measure's traits that hold."""
        measure = found[0][2]
        if isinstance(measure.values, Labels):
            effects = {at: self._of_level(measure.values, at, trait) for at, trait, _ in found}
        else:
            left = replace(measure, values=self._removed(measure.values), whole=None)
            again = dict(traits_of(left, self.sample))
            alike = (at for at, t, _ in found if at in again and again[at]["phrase"] == t["phrase"])
            effects = {at: again[at]["effect"] for at in alike}
        for at, trait, _ in found:
            if effects.get(at, 0) * trait["effect"] > 0:
                yield at, trait | Trait(effect=effects[at]), measure

    def _removed(self, numbers: Numbers) -> Numbers:
        column, centre = numbers.values, np.nanmedian(numbers.values)
        low, high = np.nanquantile(column, [_TAIL, 1 - _TAIL])
        column = column.clip(low, high) if low < high else column
        scores = ((column - centre) / (spread := np.nanstd(column)))[:, None]
        effects = Effects.fit(scores, self.design, self.weights)
        left = effects.removed(scores, self.design)[:, 0].astype(float) * spread + centre
        return Numbers(left)

    def _of_level(self, labels: Labels, place: int, trait: Trait) -> float:
        """The difference of shares. The trait is about having one level, or about lacking it."""
        grouping: Grouping = replace(self.sample.grouping, hides_few=False)
        gaps = np.subtract(*grouping.shares(labels.codes, len(labels.levels)))[place]
        level = np.abs(np.abs(gaps) - abs(trait["effect"])).argmin()
        has = np.where(labels.present, labels.codes == level, np.nan)[:, None]
        left = has - Effects.fit(has, self.design, self.weights).expected(self.design)
        effect = np.subtract(*grouping.means(left[:, 0]))[place] * np.sign(gaps[level])
        return float(np.clip(effect * np.sign(trait["effect"]), -1, 1))
