"""What the clusters rest on, and warnings when that is something that they should not."""

from collections.abc import Mapping

import numpy as np

from allsorts.algorithms.scores import adjusted_rand
from allsorts.algorithms.variances import Anova
from allsorts.core.arrays import Floats, Ints
from allsorts.core.nouns import Noun
from allsorts.space import Space
from allsorts.space.feature_weights import by_column, split_columns

_ONE_FIELD = 0.8  # of the influence
_ONE_CATEGORY = 0.85  # an adjusted Rand index: all but a few objects in a hundred agree
_FOLLOWS_GAPS = 0.5  # of the variance of having a gap: the clusters say more than they leave open
_FOLLOWS_LENGTH = 0.25  # a correlation of 0.5


def influences(space: Space, labels: Ints) -> dict[str, float]:
    """Each field's and part's share of the weighted variance between clusters, largest first."""
    groups, weights = space.groups, space.feature_weights.weights
    between = Anova.of(space.coordinates, labels).between * by_column(weights, groups)
    totals = np.array([columns.sum() for columns in split_columns(between, groups)]).clip(0)
    shares = totals / totals.sum() if totals.any() else np.full(len(groups), 1 / len(groups))
    return {groups[at].name: float(shares[at]) for at in np.argsort(-shares, kind="stable")}


def warnings_on(
    space: Space, labels: Ints, influence: Mapping[str, float], noun: Noun
) -> list[str]:
    """Notes on a split that is one field, or follows the gaps or the length of follow-up."""
    notes, groups = _on_one_field(space, labels, influence), space.groups
    gaps = np.hstack([np.isnan(each[:, :1]) for each in split_columns(space.coordinates, groups)])
    followed = [
        g.name for g, r in zip(groups, _explained(gaps, labels), strict=True) if r > _FOLLOWS_GAPS
    ]
    if followed:
        names = ", ".join(map(repr, followed[:3])) + (" and more" if len(followed) > 3 else "")
        notes.append(f"The clusters follow which {noun.many} are missing {names}.")

    for part, batch in zip(space.parts, space.batches, strict=True):
        lengths = part.kind.observed_lengths(batch)
        if lengths is not None and _explained(lengths[:, None], labels)[0] > _FOLLOWS_LENGTH:
            notes.append(
                f"The clusters follow how long the {noun.many} were observed in {part.name!r}. "
                "If an outcome ends the observation, set a time window."
            )
    return notes


def _on_one_field(space: Space, labels: Ints, influence: Mapping[str, float]) -> list[str]:
    groups, (leader, share) = space.groups, next(iter(influence.items()))
    if len(groups) == 1 or not labels.any():
        return []
    if share > _ONE_FIELD:
        return [f"The split is really one field: {leader!r} has {share:.0%} of the influence."]
    for group, columns in zip(groups, split_columns(space.coordinates, groups), strict=True):
        is_known = ~np.isnan(columns[:, 0])
        if group.is_categorical and is_known.mean() > _ONE_FIELD:
            levels = columns[is_known].argmax(axis=1)
            if adjusted_rand(levels, labels[is_known]) > _ONE_CATEGORY:
                return [f"The clusters are nearly the same as the levels of {group.name!r}."]
    return []


def _explained(columns: Floats, labels: Ints) -> Floats:
    anova = Anova.of(columns.astype(np.float64), labels)
    return anova.between / np.maximum(anova.total, 1e-9)
