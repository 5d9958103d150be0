"""The members' votes on one count become one partition."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from allsorts.algorithms import graph
from allsorts.algorithms.latent_classes import Estimate, Observations, posterior, refine
from allsorts.algorithms.scores import contingency, likeness_of
from allsorts.core.arrays import Floats, Ints, one_hot
from allsorts.methods.auto.candidate import Candidate
from allsorts.methods.auto.members import Member, members_of
from allsorts.methods.auto.sample import SearchSample
from allsorts.space.feature_weights import by_column, copies_among

_POLISH_STEPS = 5  # of EM: enough to move a boundary, too few to leave the member's idea
_FIRST_VOTE = 0.5  # the weight of a vote before polishing, so that the mixture does not rule alone
_WITHHELD = 6  # categories, those that differ most between the clusters


@dataclass(frozen=True)
class Ensemble:
    """The members on one sample, ready to vote on any count."""

    data: Observations
    members: Sequence[Member]
    links: graph.Graph
    categories: Any  # a sparse row for each: which levels belong to it or to a copy of it

    @classmethod
    def prepare(cls, sample: SearchSample, most: int) -> Self:
        """Make the views and the trees, for up to ``most`` clusters."""
        is_copy = sample.space.take(sample.rows).is_copy
        members, links = members_of(sample.weighted(sample.rows), most, is_copy)
        return cls(sample.data, members, links, _categories(sample))

    def consensus(self, count: int) -> Candidate:
        """Let the members vote, polish each vote by the mixture, and weigh them by their merit."""
        first = [member.vote(count) for member in self.members]
        votes = [self._polished(vote, count).labels for vote in first]
        likeness = likeness_of(votes)
        weights = _merits([graph.modularity(self.links, vote) for vote in votes])
        central = votes[int(np.argmax(likeness @ weights))]
        labels = _agreed(central, [*votes, *first], np.r_[weights, _FIRST_VOTE * weights])
        chosen = self._polished(labels, count)
        return Candidate(
            "consensus",
            chosen,
            chosen.labels,
            graph.modularity(self.links, chosen.labels),
            votes,
            float(np.average(likeness, weights=np.triu(np.outer(weights, weights), 1))),
            self._distinctness(chosen),
        )

    def _polished(self, labels: Ints, count: int) -> Estimate:
        return refine(self.data, one_hot(labels, count), _POLISH_STEPS)

    def _distinctness(self, estimate: Estimate) -> float:
        """How sure the vaguest cluster is of its members, with any one category withheld.

        A split on a single category is perfectly sharp, whether or not anything else agrees.
        """
        log_odds, levels = estimate.classes.log_odds(self.data), estimate.classes.log_levels
        strengths = self.categories @ (np.exp(levels).var(axis=0) * self.data.layout.powers)
        withheld = self.categories[np.argsort(-strengths)[:_WITHHELD]].toarray()
        guesses = [posterior(log_odds - self.data.hits @ (levels * each).T)[0] for each in withheld]
        own = estimate.memberships
        sureness = [np.vecdot(own.T, guess.T) / own.sum(axis=0) for guess in [own, *guesses]]
        return float(np.min(sureness)) if estimate.is_full else 0.0


def _merits(modularities: Sequence[float]) -> Floats:
    """A vote counts e times as much for each standard deviation by which it cuts fewer links."""
    return np.exp(np.subtract(modularities, max(modularities)) / (np.std(modularities) + 1e-6))


def _agreed(labels: Ints, votes: Sequence[Ints], weights: Floats) -> Ints:
    """k-means on the votes as indicators, which comes closest to their co-association."""
    for _ in range(_POLISH_STEPS):
        sizes = np.bincount(labels)
        nearness = np.zeros((len(labels), len(sizes)))
        for vote, weight in zip(votes, weights, strict=True):
            shares = contingency(vote, labels) / sizes.clip(1)
            nearness += (weight * (2 * shares - np.square(shares).sum(axis=0)))[vote]
        moved = nearness.argmax(axis=1)
        if np.array_equal(moved, labels) or len(np.unique(moved)) < np.count_nonzero(sizes):
            break
        labels = moved
    return labels


def _categories(sample: SearchSample) -> Any:
    categories = [group for group in sample.groups if group.is_categorical]
    if not categories:
        return sparse.csr_array((0, 0))
    copies = copies_among(sample.coordinates[sample.rows][:, sample.layout.is_level], categories)
    return copies[:, by_column(np.arange(len(categories)), categories)]
