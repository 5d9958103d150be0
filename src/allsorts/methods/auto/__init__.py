"""The default method: a committee of the others, which also chooses the number of clusters."""

from dataclasses import replace

import numpy as np

from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.methods.auto.committee import Committee, Proposal
from allsorts.methods.auto.counting import search
from allsorts.methods.auto.repair import repaired
from allsorts.methods.auto.winding import winding_fit
from allsorts.methods.base import Counts, Fit, one_hot
from allsorts.methods.latent_classes import carried_to, posterior
from allsorts.methods.mixture import placer_of
from allsorts.space import Space

_SAMPLED, _SAMPLED_PER_CLUSTER, _MOST_SAMPLED = 1500, 40, 4000  # objects that the committee sees
_MOST_CELLS = 5_000_000  # coordinates in the final steps, which hold them several times over
_FINAL_STEPS = 3
_TEMPERATURES = 2 ** np.arange(0, 7, 0.5)


def auto(space: Space, counts: Counts, rng: np.random.Generator) -> Fit:
    """Take the committee's best proposal, and carry it to all objects through the mixture."""
    size = min(max(_SAMPLED, _SAMPLED_PER_CLUSTER * counts.most), _MOST_SAMPLED)
    width = sum(group.width for group in space.groups)
    space = space.sample(max(size, _MOST_CELLS // max(width, 1)), rng)
    rows = sample_rows(len(space), size, rng)
    committee, best, table = search(space.coordinates[rows], space.groups, counts, rng)
    layout, estimate = committee.data.layout, best.estimate
    if not best.is_clear and (traced := winding_fit(space, rows, layout, counts, rng)):
        return replace(traced, evidence={**traced.evidence, "followed": "spectral"})
    if len(rows) < len(space):  # a group may be too small to have shown in the sample
        everyone = layout.split(space.coordinates)
        estimate = repaired(everyone, carried_to(everyone, estimate, _FINAL_STEPS), rng)
    placer = placer_of(space, layout, estimate, rng, _temperature(committee, best))
    return Fit(placer, {"counts": table})


def _temperature(committee: Committee, proposal: Proposal) -> float:
    """Soften the posterior until it predicts the members' votes best.

    A mixture treats every field as fresh evidence, so by itself it is sure of almost everything.
    """
    if proposal.is_clear:  # a member that voted otherwise was simply wrong
        return 1.0
    labels = proposal.estimate.labels
    shares = np.mean(
        [_in_terms_of(labels, vote, proposal.count) for vote in proposal.votes], axis=0
    )
    log_odds = proposal.estimate.classes.log_odds(committee.data)
    fits = [np.vdot(shares, np.log(posterior(log_odds / each)[0])) for each in _TEMPERATURES]
    return float(_TEMPERATURES[np.argmax(fits)])


def _in_terms_of(labels: Ints, vote: Ints, count: int) -> Floats:
    """A vote as shares of the clusters: each of its groups stands for those its members are in."""
    ballots = one_hot(vote, count)
    overlaps = ballots.T @ one_hot(labels, count)
    return ballots @ (overlaps / np.maximum(overlaps.sum(axis=1, keepdims=True), 1))
