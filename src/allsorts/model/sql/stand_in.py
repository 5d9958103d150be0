"""A simpler rule for an assigner that SQL cannot follow, fitted on the objects a model keeps."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from allsorts.core.arrays import Floats, Ints, Mask, zero_filled
from allsorts.kernels.nearest import nearest
from allsorts.kinds import Batch
from allsorts.methods import Assigner
from allsorts.methods.base import one_hot
from allsorts.model.sql.nearest import TIE_BREAK
from allsorts.space import Space

_WIDTHS = 1, 3, 5, 9, 15, 25, 45
_BLENDS = 4000  # synthetic objects, from which the linear rule learns
_PARTNERS = 8  # nearest others, with one of which an object is blended


@dataclass(frozen=True)
class Vote:
    """The commonest cluster among an object's nearest references."""

    references: Space
    labels: Ints
    width: int


@dataclass(frozen=True)
class LinearRule:
    """The cluster with the highest weighted sum of the coordinates."""

    labels: Ints
    intercepts: Floats
    weights: Floats  # labels by coordinates


def stand_in(assigner: Assigner, kept: Space, is_used: Mask) -> tuple[Vote | LinearRule, float]:
    """The rule that agrees best with the assigner on the kept objects, and that share.

    No rule is shown the label of the object that it is judged on.
    """

    def labels_of(space: Space) -> Ints:
        return np.where(is_used, assigner.memberships(space), -1).argmax(axis=1)

    labels, distances = labels_of(kept), kept.distances()
    np.fill_diagonal(distances, np.inf)
    neighbours = nearest(distances, min(_WIDTHS[-1], len(kept) - 1))[0]
    blends = _blends(kept, neighbours[:, :_PARTNERS])
    rules: list[tuple[Vote | LinearRule, Ints]]
    rules = [*_linear(blends, labels_of(blends), kept), *_votes(kept, labels, neighbours)]
    return max(((rule, float(np.mean(own == labels))) for rule, own in rules), key=lambda r: r[1])


def _votes(kept: Space, labels: Ints, neighbours: Ints) -> Iterator[tuple[Vote, Ints]]:
    ballots = one_hot(labels, labels.max() + 1)[neighbours]
    for width in (width for width in _WIDTHS if width <= neighbours.shape[1]):
        cast = ballots[:, :width]
        scores = cast.sum(axis=1) - TIE_BREAK * cast.argmax(axis=1)
        yield Vote(kept, labels, width), scores.argmax(axis=1)


def _linear(blends: Space, labels: Ints, kept: Space) -> Iterator[tuple[LinearRule, Ints]]:
    from sklearn.linear_model import LogisticRegression

    if len(np.unique(labels)) > 1:
        fit = LogisticRegression(C=100, solver="newton-cg").fit(
            zero_filled(blends.coordinates), labels
        )
        intercepts, weights = fit.intercept_, fit.coef_
        if len(weights) == 1:  # of two classes, the first's are zero
            intercepts, weights = np.r_[0, intercepts], np.vstack([0 * weights, weights])
        yield (
            LinearRule(fit.classes_, intercepts, weights),
            fit.predict(zero_filled(kept.coordinates)),
        )


def _blends(kept: Space, partners: Ints) -> Space:
    """Synthetic objects, each field of which is from a kept object or from a neighbour of it."""
    rng, values = np.random.default_rng(0), kept.batches[0].values
    own = rng.integers(len(kept), size=_BLENDS)
    other = partners[own, rng.integers(partners.shape[1], size=_BLENDS)]
    mixed = np.where(rng.random((_BLENDS, values.shape[1])) < 0.5, values[own], values[other])
    return Space(kept.encoder, (Batch(mixed, ~np.isnan(mixed).all(axis=1)),)).comparable()
