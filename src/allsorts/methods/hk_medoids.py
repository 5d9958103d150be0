"""Hk-medoids (Mojahed and de la Iglesia, 2017): k-medoids that lets certain objects lead.

The design is the authors'. The thresholds and the steps are our reconstruction of it.
"""

from typing import Literal

import numpy as np

from allsorts.algorithms.distinct import are_distinct, distinct_rows
from allsorts.core.arrays import Floats, Ints, Mask, one_hot, sample_rows
from allsorts.core.settings import Share
from allsorts.methods.base import Counts, Fit
from allsorts.methods.kmedoids import NearestMedoid, best_medoids
from allsorts.methods.silhouette import best_by_silhouette
from allsorts.space import Space
from allsorts.space.matrices import all_distances
from allsorts.space.space import can_disagree

_MOST_OBJECTS = 2500  # three matrices of this size take 75 MB
_MOST_REFERENCES = 100  # for each cluster: their mean distance is within about 0.02 of all members'
_MOST_PASSES = 100
_MOST_DOUBT = 0.5  # the share of a certain object's pairs that may be uncertain


def hk_medoids(
    space: Space,
    counts: Counts,
    rng: np.random.Generator,
    *,
    missing: Share = 0.5,
    disagreement: Share | None = None,
    last_step: Literal["mean", "medoid"] = "mean",
) -> Fit:
    """Find medoids among the certain objects, then bring in the rest.

    Parameters
    ----------
    missing, disagreement
        A pair is uncertain when its UFM or its DFM reaches this. By default the DFM's threshold is
        its 90th percentile. An object is certain when at most half of its pairs are uncertain.
    last_step
        ``medoid`` is the authors' design. ``mean`` is ours: the distance to one medoid may rest on
        a single shared part, so objects go to the cluster whose certain members are nearest.
    """
    space = _varied_sample(space, counts.most, rng)
    matrices = all_distances(space, each_part=False)
    fused = matrices.fused
    doubt = uncertain_shares(
        matrices.missing, matrices.disagreement, len(space.parts), missing, disagreement
    )
    certain, notes = _enough_certain(doubt, matrices.missing, fused, counts.most)
    among_certain = fused[np.ix_(certain, certain)]
    evidence = {"certain_share": float(np.mean(doubt <= _MOST_DOUBT))}

    def fit(count: int, own_rng: np.random.Generator) -> Fit:
        if last_step == "medoid":
            medoids = two_phase_medoids(fused, certain, count)
            return Fit(NearestMedoid(space.take(medoids)), evidence, notes)
        medoids = best_medoids(among_certain, count, own_rng)
        labels = _nearest_medoid(among_certain, medoids)
        shuffled = (own_rng.permutation(np.flatnonzero(labels == c)) for c in range(count))
        kept = np.concatenate([members[:_MOST_REFERENCES] for members in shuffled])
        members = one_hot(labels[kept], count)
        means = fused[:, certain[kept]] @ members / members.sum(axis=0)
        if len(np.unique(means.argmin(axis=1))) < count:  # a loose cluster may attract nobody
            kept = medoids
        return Fit(NearestMedoid(space.take(certain[kept]), labels[kept]), evidence, notes)

    return best_by_silhouette(space, counts, fit, rng)


def uncertain_shares(
    ufm: Floats, dfm: Floats, n_parts: int, missing: float, disagreement: float | None
) -> Floats:
    """For each object, the share of its pairs that are uncertain."""
    pairs = ~np.eye(len(ufm), dtype=bool)
    if disagreement is None:
        comparable = dfm[pairs & can_disagree(ufm, n_parts)]
        disagreement = float(np.quantile(comparable, 0.9)) if len(comparable) else 0
    uncertain = (ufm >= missing) | (dfm >= (disagreement or np.inf))
    return (uncertain & pairs).sum(axis=1) / max(len(ufm) - 1, 1)


def two_phase_medoids(fused: Floats, certain: Ints, count: int) -> Ints:
    """The batch phase on the certain objects, then the online phase on the others.

    Uncertain objects pull on the medoids but never become one: the distance to such a medoid would
    rest on few parts.
    """
    among_certain = fused[np.ix_(certain, certain)]
    medoids = build_medoids(among_certain, count)
    for _ in range(_MOST_PASSES):
        members = one_hot(_nearest_medoid(among_certain, medoids), count)
        previous, medoids = medoids, _central(among_certain @ members, members > 0, medoids)
        if np.array_equal(previous, medoids):
            break

    labels = np.full(len(fused), -1)
    labels[certain] = _nearest_medoid(among_certain, medoids)
    medoids, uncertain = certain[medoids], np.flatnonzero(labels < 0)
    candidates = one_hot(labels, count) > 0
    totals = fused.astype(np.float64) @ one_hot(labels, count)
    for _ in range(_MOST_PASSES):
        previous = labels.copy()
        for moving in uncertain:
            left, joined = labels[moving], fused[moving, medoids].argmin()
            if joined != left:
                labels[moving] = joined
                totals[:, joined] += fused[moving]
                if left >= 0:
                    totals[:, left] -= fused[moving]
                medoids = _central(totals, candidates, medoids)
        if np.array_equal(previous, labels):
            break
    return np.sort(medoids)


def build_medoids(distances: Floats, count: int) -> Ints:
    """PAM's greedy start: add the medoid that lowers the loss most, one at a time."""
    medoids: list[int] = []
    nearest = np.full(len(distances), np.inf, distances.dtype)
    for _ in range(count):
        losses = np.minimum(distances, nearest).sum(axis=1, dtype=np.float64)
        losses[medoids] = np.inf
        medoids.append(int(losses.argmin()))
        nearest = np.minimum(nearest, distances[medoids[-1]])
    return np.array(medoids)


def _varied_sample(space: Space, count: int, rng: np.random.Generator) -> Space:
    """A random sample with ``count`` distinct objects in it, even if nearly all are repeats."""
    rows = sample_rows(len(space), max(_MOST_OBJECTS, 5 * count), rng)
    order = np.concatenate([rows, np.setdiff1d(np.arange(len(space)), rows)])
    return space.take(np.union1d(rows, distinct_rows(space, order, count)))


def _nearest_medoid(distances: Floats, medoids: Ints) -> Ints:
    labels = distances[medoids].argmin(axis=0)
    labels[medoids] = np.arange(len(medoids))
    return labels


def _central(totals: Floats, members: Mask, medoids: Ints) -> Ints:
    """Each cluster's most central member. A medoid gives way only to a strictly better one."""
    clusters = np.arange(len(medoids))
    best = np.where(members, totals, np.inf).argmin(axis=0)
    return np.where(totals[best, clusters] < totals[medoids, clusters], best, medoids)


def _enough_certain(
    doubt: Floats, ufm: Floats, fused: Floats, count: int
) -> tuple[Ints, tuple[str, ...]]:
    """The certain objects, topped up with the least doubtful until they can hold the clusters."""
    order = np.lexsort([ufm.mean(axis=1), doubt])
    n_certain = int(np.count_nonzero(doubt <= _MOST_DOUBT))
    is_new = are_distinct(fused[np.ix_(order, order)])
    needed = max(5 * count, len(doubt) // 4, int(np.searchsorted(np.cumsum(is_new), count)) + 1)
    if n_certain >= min(needed, len(doubt)):
        return np.sort(order[:n_certain]), ()
    note = (
        f"Only {n_certain:,} of {len(doubt):,} objects passed the certainty filter, so the "
        f"{min(needed, len(doubt)):,} least uncertain ones chose the medoids."
    )
    return np.sort(order[:needed]), (note,)
