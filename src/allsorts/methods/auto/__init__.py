"""The default method: a committee of the others, which also chooses the number of clusters."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from allsorts.arrays import Floats, Ints, sample_rows
from allsorts.methods.auto.committee import Committee, Proposal
from allsorts.methods.auto.winding import is_winding, may_wind
from allsorts.methods.base import Counts, Fit, one_hot
from allsorts.methods.latent_classes import posterior, refine
from allsorts.methods.mixture import on_everyone, placer_of
from allsorts.methods.spectral import spectral
from allsorts.runner import run_each
from allsorts.space import Space

_SAMPLED, _SAMPLED_PER_CLUSTER, _MOST_SAMPLED = 1000, 40, 4000  # objects that the committee sees
_LEAST_MEMBERS = 3  # on average, in a cluster that we chose to make
_MOST_UNASKED = 48  # the search widens up to here while the best count is the largest tried
_FINAL_STEPS = 3
_TEMPERATURES = 2 ** np.arange(0, 7, 0.5)


def auto(space: Space, counts: Counts, rng: np.random.Generator) -> Fit:
    """Take the committee's best proposal, and carry it to all objects through the mixture."""
    size = min(max(_SAMPLED, _SAMPLED_PER_CLUSTER * counts.most), _MOST_SAMPLED)
    rows, seed = sample_rows(len(space), size, rng), int(rng.integers(2**32))
    room = max(counts.least, len(rows) // _LEAST_MEMBERS)
    tried, proposals = replace(counts, most=min(counts.most, room)), []
    while True:
        committee = Committee.convene(space.coordinates[rows], space.groups, tried.most, rng)
        propose = partial(_propose, committee, seed)
        proposals += run_each(propose, tried.each, "Trying numbers of clusters")
        table = _evidence(committee, proposals)
        best = proposals[int(np.argmax([row["score"] for row in table]))]
        limit = min(room, _MOST_UNASKED)
        if counts.is_given or best is not proposals[-1] or tried.most >= limit:
            break
        tried = Counts(tried.most + 1, min(2 * tried.most, limit))

    layout = committee.data.layout
    if may_wind(space.coordinates[rows]):
        traced = spectral(space, counts, rng)
        labels = traced.placer.memberships(space.take(rows)).argmax(axis=1)
        if is_winding(space.coordinates[rows], layout, labels):
            return replace(traced, evidence={**traced.evidence, "followed": "spectral"})
    estimate = on_everyone(space, layout, best.estimate, _FINAL_STEPS)
    placer = placer_of(space, layout, estimate, rng, _temperature(committee, best))
    return Fit(placer, {"counts": table})


def _propose(committee: Committee, seed: int, count: int) -> Proposal:
    return committee.propose(count, np.random.default_rng([seed, count]))


def _evidence(committee: Committee, proposals: list[Proposal]) -> list[dict[str, Any]]:
    """Score each count. Agreement and distinctness favour few clusters, and the others many."""
    size = len(proposals[0].votes[0])
    alone = refine(committee.data, np.ones((size, 1)), 1)
    rows, gains = [], []
    for proposal in proposals:
        memberships = proposal.estimate.memberships
        count = memberships.shape[1]
        # Akaike's correction, for the gain that the extra parameters would have on noise.
        chance = (count - 1) * alone.classes.class_parameters / size
        gains.append(proposal.estimate.log_likelihood - alone.log_likelihood - chance)
        sureness = np.square(memberships).sum(axis=0) / memberships.sum(axis=0)
        rows.append(
            {
                "n_clusters": count,
                "agreement": max(proposal.agreement, 0),
                "distinctness": float(sureness.min()) * proposal.estimate.is_full,
                "modularity": max(proposal.modularity, 0),
            }
        )
    for row, gain in zip(rows, gains, strict=True):
        row["fit"] = float(np.clip(gain / max(*gains, 0.02), 0.01, 1))
        soundness = row["agreement"] * row["distinctness"]
        row["score"] = soundness**2 * row["modularity"] * row["fit"] ** 0.5
    return rows


def _temperature(committee: Committee, proposal: Proposal) -> float:
    """Soften the posterior until it predicts the members' votes best.

    A mixture treats every field as fresh evidence, so by itself it is sure of almost everything.
    """
    labels, count = proposal.estimate.labels, proposal.estimate.memberships.shape[1]
    shares = np.mean([_in_terms_of(labels, vote, count) for vote in proposal.votes], axis=0)
    log_odds = proposal.estimate.classes.log_odds(committee.data)
    fits = [np.vdot(shares, np.log(posterior(log_odds / each)[0])) for each in _TEMPERATURES]
    return float(_TEMPERATURES[np.argmax(fits)])


def _in_terms_of(labels: Ints, vote: Ints, count: int) -> Floats:
    """A vote as shares of the clusters: each of its groups stands for those its members are in."""
    ballots = one_hot(vote, count)
    overlaps = ballots.T @ one_hot(labels, count)
    return ballots @ (overlaps / np.maximum(overlaps.sum(axis=1, keepdims=True), 1))
