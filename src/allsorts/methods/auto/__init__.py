"""The default method: the best-scoring of several candidate partitions, placed by one mixture."""

from collections.abc import Sequence

import numpy as np

from allsorts.algorithms.latent_classes import Estimate, carried_to, posterior
from allsorts.algorithms.scores import contingency
from allsorts.core.arrays import Floats, Ints
from allsorts.core.runner import run_each
from allsorts.methods.auto.candidate import Candidate
from allsorts.methods.auto.clear import finer_groups, is_clear, parallel_groups, traced_groups
from allsorts.methods.auto.ensemble import Ensemble
from allsorts.methods.auto.many_groups import many_groups
from allsorts.methods.auto.sample import SearchSample, bounded
from allsorts.methods.auto.split_merge import EM_STEPS, split_and_merge
from allsorts.methods.auto.wide import aimed
from allsorts.methods.base import Assigner, Counts, Fit
from allsorts.methods.mixture import assigner_of
from allsorts.space import Space

_TEMPERATURES = 2 ** np.arange(0, 7, 0.5)  # up to where every posterior is about flat


def auto(space: Space, counts: Counts, rng: np.random.Generator) -> Fit:
    """Gather candidates on a sample, take the one that scores best, and carry it to all objects."""
    sample = SearchSample.draw(space, counts.most, rng)
    candidates = _candidates(sample, counts, rng)
    best = max(candidates, key=lambda candidate: candidate.score)
    rows = {c.count: c.evidence() for c in sorted(candidates, key=lambda c: (c.count, c.score))}
    evidence = {"counts": list(rows.values())}
    if isinstance(best.fitted, Fit):
        return Fit(best.fitted.assigner, evidence | {"followed": best.source})
    return Fit(_assigner(sample, best, best.fitted, rng), evidence)


def _candidates(sample: SearchSample, counts: Counts, rng: np.random.Generator) -> list[Candidate]:
    """The ensemble's consensus for each count, and the clear partitions that voting would miss."""
    ensemble = Ensemble.prepare(sample, counts.most)
    tried = range(counts.least, max(min(counts.most, len(sample.rows) // 3), counts.least) + 1)
    found = run_each(ensemble.consensus, tried, "Trying numbers of clusters")
    if not counts.is_given and (many := many_groups(sample, ensemble.members[0], counts.most, rng)):
        return found + many
    found += parallel_groups(sample, tried, rng)
    leader = max(found, key=lambda candidate: candidate.score)
    # The others are all mixtures, so none can be right about a shape that no mixture draws.
    if traced := traced_groups(sample, leader, counts, rng):
        return traced
    return found + finer_groups(sample, leader, counts)


def _assigner(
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
    temperature = _temperature(estimate.classes.log_odds(layout.split(voted)), votes)
    return assigner_of(sample.space, layout, estimate, rng, temperature, reduction)


def _temperature(log_odds: Floats, votes: Sequence[Ints]) -> float:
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
