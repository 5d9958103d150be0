"""The default method: a committee of the others, which also chooses the number of clusters."""

from dataclasses import replace

import numpy as np

from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.methods.auto.committee import Committee, Proposal
from allsorts.methods.auto.counting import search
from allsorts.methods.auto.repair import repaired
from allsorts.methods.auto.winding import winding_fit
from allsorts.methods.base import Counts, Fit, one_hot
from allsorts.methods.condensing import COMPONENTS, Condenser, is_wide
from allsorts.methods.latent_classes import (
    Estimate,
    Layout,
    Observations,
    carried_to,
    posterior,
    refine,
)
from allsorts.methods.mixture import placer_of
from allsorts.methods.relevance import relevance
from allsorts.space import Space

_SAMPLED, _SAMPLED_PER_CLUSTER, _MOST_SAMPLED = 1500, 40, 4000  # objects that the committee sees
_MOST_CELLS = 5_000_000  # coordinates in the final steps, which hold them several times over
_FINAL_STEPS, _AIMINGS = 3, 3
_TEMPERATURES = 2 ** np.arange(0, 7, 0.5)


def auto(space: Space, counts: Counts, rng: np.random.Generator) -> Fit:
    """Take the committee's best proposal, and carry it to all objects through the mixture."""
    size = min(max(_SAMPLED, _SAMPLED_PER_CLUSTER * counts.most), _MOST_SAMPLED)
    if condenser := _condenser(space, rng):
        return _condensed(space, condenser, size, counts, rng)
    space = _bounded(space, size, rng)
    rows = sample_rows(len(space), size, rng)
    committee, best, table = search(space.coordinates[rows], space.groups, counts, rng)
    layout, estimate = committee.data.layout, best.estimate
    if not best.is_clear and (traced := winding_fit(space, rows, layout, counts, rng)):
        return replace(traced, evidence={**traced.evidence, "followed": "spectral"})
    if len(rows) < len(space):
        estimate = _for_everyone(layout.split(space.coordinates), estimate, rng)
    placer = placer_of(space, layout, estimate, rng, _temperature(committee, best))
    return Fit(placer, {"counts": table})


def _bounded(space: Space, least: int, rng: np.random.Generator) -> Space:
    width = sum(group.width for group in space.groups)
    return space.sample(max(least, _MOST_CELLS // max(width, 1)), rng)


def _for_everyone(everyone: Observations, estimate: Estimate, rng: np.random.Generator) -> Estimate:
    """A group may be too small to have shown in the committee's sample."""
    return repaired(everyone, carried_to(everyone, estimate, _FINAL_STEPS), rng)


def _condenser(space: Space, rng: np.random.Generator) -> Condenser | None:
    if not is_wide(groups := space.groups):
        return None
    coordinates = space.sample(_SAMPLED, rng).coordinates
    return Condenser.fit(coordinates, groups, relevance(coordinates, groups))


def _condensed(
    space: Space, condenser: Condenser, size: int, counts: Counts, rng: np.random.Generator
) -> Fit:
    """The same on a wide table's components, which then turn towards what parts the clusters."""
    coordinates, rows = condenser.coordinates(space), sample_rows(len(space), size, rng)
    committee, best, table = search(coordinates[rows], condenser.groups(space.groups), counts, rng)
    layout, estimate, leading = committee.data.layout, best.estimate, condenser
    if len(rows) < len(space):
        estimate = _for_everyone(layout.split(coordinates), estimate, rng)
    if not best.is_clear and best.count <= COMPONENTS:
        space = _bounded(space, size, rng)
        start = estimate.classes.log_odds(layout.split(leading.coordinates(space)))
        memberships = posterior(start)[0]
        for _ in range(_AIMINGS):
            aimed = leading.aimed(space.coordinates, memberships)
            coordinates, groups = aimed.coordinates(space), aimed.groups(space.groups)
            own = Layout.fit(coordinates, groups, relevance(coordinates, groups))
            trial = refine(own.split(coordinates), memberships, _FINAL_STEPS)
            if not trial.is_full:
                break
            condenser, layout, estimate, memberships = aimed, own, trial, trial.memberships
    placer = placer_of(space, layout, estimate, rng, _temperature(committee, best), condenser)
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
