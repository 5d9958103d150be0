"""From the candidate that won on the sample, to an assigner of all objects."""

from collections.abc import Sequence

import numpy as np

from allsorts.algorithms.latent_classes import Estimate, carried_to, posterior
from allsorts.algorithms.scores import contingency
from allsorts.core.arrays import Floats, Ints
from allsorts.methods.auto.candidate import Candidate
from allsorts.methods.auto.clear import is_clear
from allsorts.methods.auto.sample import SearchSample, bounded
from allsorts.methods.auto.split_merge import EM_STEPS, split_and_merge
from allsorts.methods.auto.wide import aimed
from allsorts.methods.base import Assigner
from allsorts.methods.mixture import assigner_of

_TEMPERATURES = 2 ** np.arange(0, 7, 0.5)  # up to where every posterior is about flat


def assigner_for(
    sample: SearchSample, best: Candidate, estimate: Estimate, rng: np.random.Generator
) -> Assigner:
    """The mixture on all the objects, where a rare group may show and take an idle cut's place."""
    reduction, layout, voters = sample.reduction, sample.layout, sample.space.take(sample.rows)
    # Where the clusters are clear, a member that voted otherwise was simply wrong.
    votes = best.votes if best.votes and not is_clear(sample.data, estimate) else ()
    if len(estimate.labels) < len(sample.space):
        estimate = carried_to(sample.everyone, estimate, EM_STEPS)
        estimate = split_and_merge(sample.everyone, estimate, keep_count=True)
    if reduction and reduction.components and votes:
        some = bounded(sample.space, sample.space.groups, len(voters), rng)
        reduction, layout, estimate = aimed(some, reduction, layout, estimate)
    voted = reduction.coordinates(voters) if reduction else voters.coordinates
    temperature = temperature_for(estimate.classes.log_odds(layout.split(voted)), votes)
    return assigner_of(sample.space, layout, estimate, rng, temperature, reduction)


def temperature_for(log_odds: Floats, votes: Sequence[Ints]) -> float:
    """Soften the posterior until it predicts the members' votes best.

    A mixture treats every field as fresh evidence, so by itself it is sure of almost everything.
    Each cluster of a vote stands for those that its members are in.
    """
    if not votes:
        return 1.0
    labels, shares = log_odds.argmax(axis=1), np.zeros(log_odds.shape)
    for vote in votes:
        overlaps = contingency(vote, labels)
        stands_for = overlaps / overlaps.sum(axis=1, keepdims=True).clip(1)
        shares[:, : overlaps.shape[1]] += stands_for[vote]
    fits = [np.vdot(shares, np.log(posterior(log_odds / each)[0])) for each in _TEMPERATURES]
    return float(_TEMPERATURES[np.argmax(fits)])
