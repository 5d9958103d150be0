"""The default method: an ensemble of the others, which also chooses the number of clusters."""

from dataclasses import replace

import numpy as np

from allsorts.algorithms.latent_classes import carried_to, posterior
from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.methods.auto.ensemble import Proposal
from allsorts.methods.auto.model_selection import search
from allsorts.methods.auto.nonconvex import nonconvex_fit
from allsorts.methods.auto.rare_groups import with_rare_groups
from allsorts.methods.auto.repair import is_clear, repaired
from allsorts.methods.auto.wide import aimed, reduction_for
from allsorts.methods.base import Counts, Fit, one_hot
from allsorts.methods.mixture import assigner_of
from allsorts.space import FeatureGroup, Space
from allsorts.space.feature_weights import learn_weights

_SAMPLED, _SAMPLED_PER_CLUSTER, _MOST_SAMPLED = 1500, 40, 4000  # objects that the ensemble sees
_MOST_CELLS = 5_000_000  # coordinates in the final steps, which hold them several times over
_FINAL_STEPS = 3
_TEMPERATURES = 2 ** np.arange(0, 7, 0.5)


def auto(space: Space, counts: Counts, rng: np.random.Generator) -> Fit:
    """Take the ensemble's best proposal, and carry it to all objects through the mixture."""
    size = min(max(_SAMPLED, _SAMPLED_PER_CLUSTER * counts.most), _MOST_SAMPLED)
    reduction = reduction_for(space, rng)
    groups = reduction.groups(space.groups) if reduction else space.groups
    space = _bounded(space, groups, size, rng)
    coordinates = reduction.coordinates(space) if reduction else space.coordinates
    rows = sample_rows(len(space), size, rng)
    weights = learn_weights(coordinates[rows], groups) if reduction else space.feature_weights
    ensemble, best, table = search(coordinates[rows], groups, weights, counts, rng)
    layout, estimate = ensemble.data.layout, best.estimate
    may_be_nonconvex = not (best.is_clear or reduction)
    if may_be_nonconvex and (traced := nonconvex_fit(space, rows, layout, counts, rng)):
        return replace(traced, evidence={**traced.evidence, "followed": "spectral"})
    if len(rows) < len(space):  # a group may be too small to have shown in the sample
        everyone = layout.split(coordinates)
        estimate = repaired(everyone, carried_to(everyone, estimate, _FINAL_STEPS), rng)
        if not is_clear(everyone, estimate):
            layout, estimate = with_rare_groups(everyone, estimate, rows, best.votes, rng)
    if reduction and reduction.components and not best.is_clear:
        some = _bounded(space, space.groups, size, rng)
        reduction, layout, estimate = aimed(some, reduction, layout, estimate)
    voted = reduction.coordinates(space.take(rows)) if reduction else coordinates[rows]
    temperature = _temperature(estimate.classes.log_odds(layout.split(voted)), best)
    assigner = assigner_of(space, layout, estimate, rng, temperature, reduction)
    return Fit(assigner, {"counts": table})


def _bounded(
    space: Space, groups: list[FeatureGroup], least: int, rng: np.random.Generator
) -> Space:
    width = sum(group.width for group in groups)
    return space.sample(max(least, _MOST_CELLS // max(width, 1)), rng)


def _temperature(log_odds: Floats, proposal: Proposal) -> float:
    """Soften the posterior until it predicts the members' votes best.

    A mixture treats every field as fresh evidence, so by itself it is sure of almost everything.
    """
    if proposal.is_clear:  # a member that voted otherwise was simply wrong
        return 1.0
    labels = log_odds.argmax(axis=1)
    shares = np.mean(
        [_in_terms_of(labels, vote, proposal.count) for vote in proposal.votes], axis=0
    )
    fits = [np.vdot(shares, np.log(posterior(log_odds / each)[0])) for each in _TEMPERATURES]
    return float(_TEMPERATURES[np.argmax(fits)])


def _in_terms_of(labels: Ints, vote: Ints, count: int) -> Floats:
    """A vote as shares of the clusters: each of its groups stands for those its members are in."""
    ballots = one_hot(vote, count)
    overlaps = ballots.T @ one_hot(labels, count)
    return ballots @ (overlaps / np.maximum(overlaps.sum(axis=1, keepdims=True), 1))
