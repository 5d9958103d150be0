"""A simpler rule for an assigner that SQL cannot follow, fitted on the objects a model keeps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats, Ints, one_hot, zero_filled
from allsorts.kernels.nearest import nearest
from allsorts.kinds import Batch
from allsorts.model.sql.nearest import TIE_BREAK
from allsorts.space import Space

_WIDTHS = 1, 3, 5, 9, 15, 25, 45
_BLENDS = 3000  # synthetic objects
_PARTNERS = 8  # nearest others, with one of which an object is blended
_FOLDS = 5


@dataclass(frozen=True)
class NeighbourVote:
    """The commonest cluster among an object's nearest kept objects."""

    labels: Ints
    width: int

    def predict(self, neighbours: Ints) -> Ints:
        """From each object's neighbours, the nearest first."""
        ballots = one_hot(self.labels, self.labels.max() + 1)[neighbours[:, : self.width]]
        return (ballots.sum(axis=1) - TIE_BREAK * ballots.argmax(axis=1)).argmax(axis=1)


@dataclass(frozen=True)
class LinearRule:
    """The cluster with the highest weighted sum of the coordinates, in which a gap is zero."""

    labels: Ints
    intercepts: Floats
    weights: Floats  # labels by coordinates

    @classmethod
    def fit(cls, coordinates: Floats, labels: Ints) -> Self:
        """By multinomial logistic regression."""
        from sklearn.linear_model import LogisticRegression

        if len(classes := np.unique(labels)) < 2:
            return cls(classes, np.zeros(len(classes)), np.zeros((1, coordinates.shape[1])))
        fit = LogisticRegression(C=30, solver="newton-cg", tol=1e-3).fit(
            coordinates.astype(float), labels
        )
        if len(classes) == 2:  # the first's are zero
            return cls(classes, np.r_[0, fit.intercept_], np.vstack([0 * fit.coef_, fit.coef_]))
        return cls(classes, fit.intercept_, fit.coef_)

    def predict(self, coordinates: Floats) -> Ints:
        """Each row's cluster."""
        return self.labels[(coordinates @ self.weights.T + self.intercepts).argmax(axis=1)]


def is_plain(space: Space) -> bool:
    """Whether the distances are the table's own, which SQL can work out."""
    return len(space.parts) == 1 and space.parts[0].adjustment is None


def stand_in(
    labels_of: Callable[[Space], Ints], kept: Space
) -> tuple[NeighbourVote | LinearRule, float]:
    """The rule that agrees best with a labelling, and its agreement on objects it has not seen.

    That is the lower of two shares: of the kept objects, each held out, and of blends of them.
    """
    distances = kept.distances()
    np.fill_diagonal(distances, np.inf)
    neighbours = nearest(distances, min(_WIDTHS[-1], len(kept) - 1))[0]
    blends, parents = _blends(kept, neighbours[:, :_PARTNERS])
    truth = labels_of(kept), labels_of(blends)

    def guesses() -> Iterator[tuple[NeighbourVote | LinearRule, tuple[Ints, Ints]]]:
        yield _cross_validated(kept, blends, parents, truth[1])
        if not is_plain(kept):
            return
        nearest_kept = blends.neighbours(_WIDTHS[-1], kept)[0]
        for vote in (NeighbourVote(truth[0], width) for width in _WIDTHS if width < len(kept)):
            yield vote, (vote.predict(neighbours), vote.predict(nearest_kept))

    shares = [
        (rule, float(min(map(np.mean, map(np.equal, own, truth))))) for rule, own in guesses()
    ]
    return max(shares, key=lambda each: each[1])


def _cross_validated(
    kept: Space, blends: Space, parents: Ints, labels: Ints
) -> tuple[LinearRule, tuple[Ints, Ints]]:
    """The rule of all the blends, and each object's label by a rule that saw no blend of it."""
    own, theirs = (zero_filled(space.only(0).coordinates) for space in (kept, blends))
    of_kept, of_blends = np.full(len(kept), -1), np.full(len(blends), -1)
    for fold in range(_FOLDS):
        is_held = parents % _FOLDS == fold
        if (is_seen := ~is_held.any(axis=0)).any():
            rule = LinearRule.fit(theirs[is_seen], labels[is_seen])
            of_kept[fold::_FOLDS] = rule.predict(own[fold::_FOLDS])
            of_blends[is_held[0]] = rule.predict(theirs[is_held[0]])
    return LinearRule.fit(theirs, labels), (of_kept, of_blends)


def _blends(kept: Space, partners: Ints) -> tuple[Space, Ints]:
    """Synthetic objects, each field of which is from a kept object or its partner; and the two."""
    rng = np.random.default_rng(0)
    own = rng.integers(len(kept), size=_BLENDS)
    other = partners[own, rng.integers(partners.shape[1], size=_BLENDS)]
    (table, *rest), theirs = kept.take(own).batches, kept.batches[0].take(other)
    is_own = rng.random(table.values.shape) < 0.5
    values = np.where(is_own, table.values, theirs.values)
    mixed = Batch(values, ~np.isnan(values).all(axis=1))
    if table.adjusted is not None and theirs.adjusted is not None:
        is_own = is_own.repeat([group.width for group in kept.parts[0].groups], axis=1)
        mixed = replace(mixed, adjusted=np.where(is_own, table.adjusted, theirs.adjusted))
    rows = np.flatnonzero(mixed.present)
    return Space(kept.encoder, (mixed, *rest)).take(rows), np.array([own, other])[:, rows]
