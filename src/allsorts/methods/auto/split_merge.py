"""Split the clusters that hold a gap, and merge those that are halves of one group.

A sample is too thin to show a rare group, and among many groups a few are always miscut. Both
moves are judged on all objects by the classification likelihood (Celeux and Govaert, 1992).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from allsorts.algorithms.latent_classes import Estimate, Observations, refine
from allsorts.core.arrays import Array, Floats, Ints, one_hot
from allsorts.kernels.euclidean import squared_distances
from allsorts.kernels.lloyd import means_of

_MOST_ROUNDS = 8  # each may double the count
EM_STEPS = 3  # on all the objects, where each is dear and the start is already good
LEAST_MEMBERS = 5  # fewer are outliers, not a group
_COST = 2  # nats for each parameter of a class; the best of many chance cuts gains about one
_REMOTE = 0.02  # of a cluster; a rare group's members are among them, and the others cancel out
_LEVEL_SPREAD = 0.6  # at which a cut by one category alone gains nothing
_VALLEY = 0.1  # of the distance between the centres: how near to the cut or a centre is counted


class Cut(NamedTuple):
    """A cut through one cluster."""

    gain: float  # in nats
    leavers: Ints


def split_and_merge(
    data: Observations, estimate: Estimate, *, keep_count: bool = False
) -> Estimate:
    """Make every move that gains or, to keep the count, as many merges as splits."""
    for _ in range(_MOST_ROUNDS):
        points, labels = _in_deviations(data, estimate), estimate.labels.copy()
        count, cost = len(estimate.classes.means), _COST * estimate.classes.class_parameters
        ends = np.bincount(labels, minlength=count).cumsum()
        members = np.split(np.argsort(labels, kind="stable"), ends[:-1])
        splits = [split for rows in members for split in _splits(points, rows, cost)]
        splits.sort(key=lambda split: -split.gain)
        merges = _idle_pairs(points, labels, count, cost)
        if keep_count:
            splits, merges = splits[: len(merges)], merges[: len(splits)]
        if not (splits or merges):
            break
        for kept, freed in merges:
            labels[labels == freed] = kept
        for at, split in enumerate(splits):
            labels[split.leavers] = count + at
        used, labels = np.unique(labels, return_inverse=True)
        trial = refine(data, one_hot(labels, len(used)), EM_STEPS)
        gain = (trial.log_likelihood - estimate.log_likelihood) * len(labels)
        if estimate.is_full and (not trial.is_full or gain <= cost * (len(used) - count)):
            break
        estimate = trial
    return estimate


def _in_deviations(data: Observations, estimate: Estimate) -> Floats:
    """The objects, with a spread of 1 within a class. A gap takes its class's mean."""
    classes = estimate.classes
    numbers = np.where(data.gaps, classes.means[estimate.labels], data.numbers)
    if classes.precision is not None:
        numbers = numbers @ np.linalg.cholesky(classes.precision)
    elif classes.variances is not None:
        numbers = numbers / np.sqrt(classes.variances.mean(axis=0))
    levels = data.hits * np.sqrt(data.layout.powers.clip(0, 1)) / _LEVEL_SPREAD
    return np.hstack([numbers, levels], dtype=np.float32)


def _gain(first: Array, second: Array, squares: Floats) -> Floats:
    """The nats that two classes of these sizes gain over one, by their squared distance."""
    both = np.maximum(first + second, 1)
    choosing = xlogy(first, first / both) + xlogy(second, second / both)
    return first * second / both * squares / 2 + choosing


def _idle_pairs(points: Floats, labels: Ints, count: int, cost: float) -> list[tuple[int, int]]:
    """Pairs of classes that do better as one, the closest first. No class is in two."""
    centres, sizes = means_of(points, labels, count), np.bincount(labels, minlength=count)
    squares = squared_distances(centres, centres)
    idle = np.argwhere(np.triu(_gain(sizes[:, None], sizes, squares) < cost, 1))
    pairs, taken = [], set[int]()
    for first, second in idle[np.argsort(squares[*idle.T], kind="stable")].tolist():
        if taken.isdisjoint((first, second)):
            pairs.append((first, second))
            taken.update((first, second))
    return pairs


def _splits(points: Floats, rows: Ints, cost: float) -> Iterator[Cut]:
    """Peel groups off a cluster for as long as that gains."""
    while split := _best_split(points, rows, cost):
        yield split
        rows = np.setdiff1d(rows, split.leavers, assume_unique=True)


def _best_split(points: Floats, rows: Ints, cost: float) -> Cut | None:
    """The cut across a valley that gains most, from three first guesses at its direction."""
    if len(rows) < 2 * LEAST_MEMBERS:
        return None
    own = points[rows] - points[rows].mean(axis=0)
    remote = np.argsort(-np.vecdot(own, own))[: max(int(_REMOTE * len(own)), LEAST_MEMBERS)]
    best = Cut(cost, rows[:0])
    longest = own.T @ (own @ own[remote[0]])  # a step towards the principal axis
    for direction in (longest, own[remote[0]], own[remote].sum(axis=0)):
        for _ in range(EM_STEPS):
            along = own @ direction / max(np.linalg.norm(direction), 1e-30)
            gain, is_beyond = _best_cut(along)
            direction = own[is_beyond].sum(axis=0)
        if gain > best.gain and _has_valley(along, is_beyond):
            best = Cut(gain, min(rows[is_beyond], rows[~is_beyond], key=len))
    return best if len(best.leavers) else None


def _best_cut(along: Floats) -> tuple[float, Array]:
    """Of centred values: the gain of the best cut, and which are above it."""
    ordered = np.sort(along).astype(np.float64)
    lower = np.arange(LEAST_MEMBERS, len(along) - LEAST_MEMBERS + 1)
    upper, sums = len(along) - lower, np.cumsum(ordered)[lower - 1]
    gains = _gain(lower, upper, np.square(sums / lower + sums / upper))
    return float(gains.max()), along > ordered[lower[gains.argmax()] - 1]


def _has_valley(along: Floats, is_beyond: Array) -> bool:
    """Whether the cut is under half as crowded as either centre. A long tail gains too."""
    if is_beyond.all() or not is_beyond.any():
        return False
    low, high = along[~is_beyond], along[is_beyond]
    places = (low.max() + high.min()) / 2, np.median(low), np.median(high)
    reach = _VALLEY * (places[2] - places[1])
    at_cut, *at_centres = (np.count_nonzero(np.abs(along - place) <= reach) for place in places)
    return bool(2 * at_cut < min(at_centres))
