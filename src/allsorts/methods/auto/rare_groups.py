"""Give a cluster that says nothing to a small group that the ensemble's sample was too thin for.

Such a group shows only as objects that fit no class, and that resemble each other. It may differ
in categories as much as in numbers, so likelihood judges it, and not the width of a gap.
"""

from dataclasses import replace

import numpy as np
from msgspec import structs

from allsorts.algorithms.latent_classes import Estimate, Layout, Observations, posterior, refine
from allsorts.algorithms.scores import adjusted_rand
from allsorts.core.arrays import Floats, Ints, Mask
from allsorts.kernels.lloyd import lloyd
from allsorts.methods.base import one_hot

_STEPS = 5
_IDLE = 0.03  # nats an object; a cut through one skewed group gains less, and most real ones more
_AGREED = 0.5  # the adjusted Rand index of the votes with a cut that they mostly make too
_RARE = 0.01  # of the objects; the ensemble saw enough of a larger group to have chosen it
_CANDIDATES = 6
_LEAST_MEMBERS = 10
_LEAST_GAIN = 3  # nats for each parameter of a class; chance gives about one
_SURE = 0.6  # the mean probability of a group's members. A slice of another group has less


def with_rare_groups(
    data: Observations, estimate: Estimate, rows: Ints, votes: list[Ints], rng: np.random.Generator
) -> tuple[Layout, Estimate]:
    """Undo each idle cut in favour of a rare group, for as long as there are both.

    A cut is idle if it gains little, and the ``votes`` on the ``rows`` do not agree on it. Gains
    are in plain nats, so a power that the user's weights raised above 1 counts as 1, here and in
    an answer that has a rare class.
    """
    size, count = estimate.memberships.shape
    if count < 2 or _RARE * size < 2 * _LEAST_MEMBERS:
        return data.layout, estimate
    plain = replace(data, layout=structs.replace(data.layout, powers=data.layout.powers.clip(0, 1)))
    current = refine(plain, estimate.memberships, 2 * _STEPS, tolerance=1 / size)
    for _ in range(count - 1):
        kept, freed = _most_alike(current.memberships)
        voted = current.labels[rows]
        is_cut = (voted == kept) | (voted == freed)
        if np.mean([adjusted_rand(vote[is_cut], voted[is_cut]) for vote in votes]) > _AGREED:
            break
        if (loss := _worth_of_cut(plain, current, [kept, freed])) > _IDLE * size:
            break
        memberships = current.memberships.copy()
        memberships[:, kept] += memberships[:, freed]
        merged = refine(plain, np.delete(memberships, freed, axis=1), _STEPS)
        found = _with_newcomer(plain, merged, rng)
        gain = (found.log_likelihood - merged.log_likelihood) * size
        is_worthy = gain > max(loss, _LEAST_GAIN * found.classes.class_parameters)
        if not (is_worthy and found.is_full and _are_rare_groups(found.memberships)[-1]):
            break
        current = found
    is_found = current.is_full and _are_rare_groups(current.memberships).any()
    return (plain.layout, current) if is_found else (data.layout, estimate)


def _are_rare_groups(memberships: Floats) -> Mask:
    sizes = memberships.sum(axis=0)
    is_sure = np.square(memberships).sum(axis=0) >= _SURE * sizes
    return is_sure & (sizes >= _LEAST_MEMBERS) & (sizes <= _RARE * len(memberships))


def _most_alike(memberships: Floats) -> tuple[int, int]:
    """The two classes that share most of their members."""
    shared = memberships.T @ memberships
    overlaps = np.triu(shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal())), 1)
    return divmod(int(overlaps.argmax()), len(overlaps))


def _worth_of_cut(data: Observations, estimate: Estimate, pair: list[int]) -> float:
    """The nats by which two classes fit their members better than one.

    Other objects are left out, or a group would gain from a cut just by being wider than the rest.
    """
    rows = np.flatnonzero(np.isin(estimate.labels, pair))
    if not len(rows):
        return 0.0
    own, memberships = data.take(rows), estimate.memberships[rows][:, pair]
    two, one = (refine(own, start, _STEPS) for start in (memberships, np.ones((len(rows), 1))))
    return (two.log_likelihood - one.log_likelihood) * len(rows)


def _with_newcomer(data: Observations, estimate: Estimate, rng: np.random.Generator) -> Estimate:
    """With a last class more: of several that start among the misfits, the one that adds most."""
    classes, count = estimate.classes, estimate.memberships.shape[1]
    residuals = np.where(data.gaps, 0, data.numbers - classes.means[estimate.labels])
    spreads = np.sqrt(np.square(residuals).mean(axis=0) + data.layout.ridge)
    surprise = np.square(residuals / spreads).sum(axis=1) / 2
    surprise -= np.vecdot(data.hits, classes.log_levels[estimate.labels])
    misfits = np.argsort(-surprise)[: int(_RARE * len(surprise))]
    places = np.where(data.gaps[misfits], np.nan, data.numbers[misfits] / spreads)
    cells = lloyd(np.hstack([places, 2 * data.hits[misfits]]), _CANDIDATES, rng, 3).labels

    memberships: Floats = np.pad(estimate.memberships, [(0, 0), (0, _CANDIDATES)])
    memberships[misfits] = one_hot(count + cells, count + _CANDIDATES)
    for _ in range(_STEPS):  # one at a time, because a candidate may well be emptied
        rivals = refine(data, memberships, 1)
        memberships = rivals.memberships
    log_odds = rivals.classes.log_odds(data)
    without = posterior(log_odds[:, :count])[1]
    gains = np.logaddexp(0, log_odds[:, count:] - without[:, None]).sum(axis=0)
    is_likely = _are_rare_groups(memberships)[count:]
    best = count + np.lexsort([gains - memberships[:, count:].sum(axis=0), is_likely])[-1]
    return refine(data, posterior(log_odds[:, [*range(count), best]])[0], _STEPS, tolerance=0)
