"""The same measures of every cluster, on the same scales, so that any two can be compared."""

from typing import Any

import numpy as np

from allsorts.core.arrays import Floats
from allsorts.core.values import Labels
from allsorts.core.wording import spread_of
from allsorts.explain.explanation import Explanation
from allsorts.explain.measures import FieldMeasure
from allsorts.explain.sample import Sample
from allsorts.explain.summary import plain
from allsorts.explain.traits import LEAST_EFFECT, Trait, traits_of

_ON_EVERY_CARD, _MOST_COMPARED = 8, 32
_OWN = 3  # a cluster's strongest traits are on its card, whether or not the others show them
_MOST_LEVELS, _LEAST_SHARE = 6, 0.05


class SideBySide:
    """The measures that tell most, taken from each cluster in turn."""

    def __init__(self, explanation: Explanation) -> None:
        self._explanation = explanation
        self._traits = {(id(measure), place): t for place, t, measure in explanation.found}
        self._leading = explanation.leading_measures[:_MOST_COMPARED]
        # Words and gaps are traits only of the clusters that have them.
        of_all = [each for each in self._leading if not each.is_marker and each.aspect != "gaps"]
        self._shared = of_all[:_ON_EVERY_CARD]
        self._tiles = [self._tiles_of(measure) for measure in self._shared]

    def card(self, place: int) -> dict[str, Any]:
        """The traits that every card has, in one order, and then those that are this one's own."""
        labels = {(each.field, each.label, each.aspect) for each in self._shared}
        own = [
            trait
            for at, trait in enumerate(self._explanation.traits[place])
            if (at < _OWN or trait["aspect"] == "words")
            and (trait["field"], trait["label"], trait["aspect"]) not in labels
        ]
        shared = [tiles[place] for tiles in self._tiles]
        is_described = any("figures" in tile for tile in shared)
        return plain({"shared": shared if is_described else [], "own": own})

    def spreads(self) -> list[dict[str, Any]]:
        """How each cluster is spread over the bins or levels of each measure; None if unknown."""
        found = (self._spread(measure) for measure in self._leading)
        return plain([each for each in found if any(each["shares"])])

    def _of(self, measure: FieldMeasure) -> list[Trait | None]:
        """Each cluster's trait. One that adjusting took away keeps its figures, and no effect."""
        places = range(len(self._explanation.clusters))
        traits = [self._traits.get((id(measure), place)) for place in places]
        if self._explanation.fitted.objects.confounders and not all(traits):
            for place, recorded in traits_of(measure, self._explanation.sample):
                traits[place] = traits[place] or recorded | Trait(effect=0)
        return traits

    def _tiles_of(self, measure: FieldMeasure) -> list[Trait]:
        traits, tiles = self._of(measure), []
        bars = [trait["histogram"] for trait in traits if trait and "histogram" in trait]
        top = max((max(each[side]) for each in bars for side in ("inside", "outside")), default=0)
        levels, inside, outside = _main_levels(measure, self._explanation.sample)
        for place, trait in enumerate(traits):
            tile = (trait or Trait(label=measure.label)).copy()
            if trait and abs(trait["effect"]) < LEAST_EFFECT:
                tile["phrase"] = measure.label
            if trait and "histogram" in trait:
                tile["histogram"] = trait["histogram"] | {"top": top}
            elif trait and 0 < len(levels) <= _MOST_LEVELS:
                tile["shares"] = list(zip(levels, inside[place], outside[place], strict=True))
            tiles.append(tile)
        return tiles

    def _spread(self, measure: FieldMeasure) -> dict[str, Any]:
        sample = self._explanation.sample
        if isinstance(measure.values, Labels):
            levels, inside, _ = _main_levels(measure, sample)
            shares = [None if np.isnan(row).any() else row.round(4).tolist() for row in inside]
            return {"label": measure.label, "levels": levels, "shares": shares}
        traits, spread = self._of(measure), spread_of(measure.values.values)
        values, groups = measure.counted(sample)
        assert not isinstance(values, Labels)
        means = groups.usual.means(values.values)[0]  # a trait may give a median, and its rival not
        return {
            "label": measure.label,
            "ticks": next((t["histogram"]["ticks"] for t in traits if t), None),
            "figures": [
                t and measure.figure(x, spread) for t, x in zip(traits, means, strict=True)
            ],
            "shares": [t and t["histogram"]["inside"].round(3).tolist() for t in traits],
        }


def _main_levels(measure: FieldMeasure, sample: Sample) -> tuple[list[str], Floats, Floats]:
    """The labels that are common in some cluster, with their shares inside and outside each."""
    values, groups = measure.counted(sample)
    if not isinstance(values, Labels):
        return [], np.empty(0), np.empty(0)
    inside, outside = groups.shares(values.codes, len(values.levels))
    main = np.flatnonzero(np.nan_to_num(inside).max(axis=0) >= _LEAST_SHARE)
    return [values.levels[code] for code in main], inside[:, main], outside[:, main]
