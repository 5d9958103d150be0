"""More groups than the usual range of counts. One tree tells of all such counts at once."""

from collections.abc import Callable

import numpy as np

from allsorts.algorithms.latent_classes import carried_to, refine
from allsorts.core.arrays import Floats, Ints, evenly_spread, one_hot, sample_rows, zero_filled
from allsorts.kernels.euclidean import euclidean
from allsorts.kernels.lloyd import sums_of
from allsorts.methods.auto.candidate import Candidate
from allsorts.methods.auto.members import Member, cut, directions_of, ward_tree
from allsorts.methods.auto.sample import MOST_SAMPLED, SearchSample
from allsorts.methods.auto.split_merge import EM_STEPS, LEAST_MEMBERS, split_and_merge
from allsorts.methods.silhouette import silhouettes_from

_STEP = 1.25  # from one count to the next; splitting and merging make up the difference
_JUDGED = 500  # objects, which fix a mean silhouette to about 0.01
_PROMINENCE = 1.45  # planted groups that nearly touch give over 1.5, and slices of a band 1.3


def many_groups(
    sample: SearchSample, plain: Member, most: int, rng: np.random.Generator
) -> list[Candidate]:
    """The partition at which the mean silhouette has a marked peak, if that is past ``most``."""
    silhouette = _silhouettes(plain.view)
    usual = max(silhouette(cut(plain.tree, count)) for count in range(2, max(most, 2) + 1, 2))
    if not _peak(silhouette, plain.tree, most, usual):
        return []
    # Small groups need a larger sample, and crowd round the centre unless seen as directions.
    rows = sample_rows(len(sample.coordinates), MOST_SAMPLED, rng)
    view = directions_of(zero_filled(sample.weighted(rows)))
    start = Member(view, ward_tree(view))
    count = _peak(_silhouettes(view), start.tree, most, 0)
    # So few to a group are rather repeated measurements of one thing.
    if not count or count * (LEAST_MEMBERS + 1) > len(sample.coordinates):
        return []
    estimate = refine(sample.everyone.take(rows), one_hot(start.vote(count), count), 1)
    estimate = split_and_merge(sample.everyone, carried_to(sample.everyone, estimate, EM_STEPS))
    found = Candidate.clear("many groups", estimate, estimate.labels[sample.rows])
    # To halve a real group costs much of its silhouette, and to halve a slice costs nothing.
    halved = silhouette(cut(plain.tree, 2 * found.count))
    return [found] if silhouette(found.labels) >= max(usual, _PROMINENCE * halved) else []


def _peak(silhouette: Callable[[Ints], float], tree: Floats, most: int, least: float) -> int:
    """The count past ``most`` with the best silhouette, if that is above ``least``; or else 0."""
    n_distinct = 1 + np.count_nonzero(tree[:, 2] > 1e-4 * tree[:, 2].max(initial=0))
    n_steps = np.log(n_distinct / 3 / (most + 1)) / np.log(_STEP)
    counts = ((most + 1) * _STEP ** np.arange(n_steps + 1)).astype(int)
    best = int(np.argmax([least, *(silhouette(cut(tree, count)) for count in counts)]))
    # A curve that rises to the end of the tree only tells of repeated objects.
    return int(counts[best - 1]) if 0 < best < len(counts) else 0


def _silhouettes(view: Floats) -> Callable[[Ints], float]:
    """What gives the mean silhouette of any labels of these rows, in time free of the count."""
    rows = zero_filled(view)
    judged = np.arange(len(rows))[evenly_spread(len(rows), _JUDGED)]
    distances = euclidean(rows, rows[judged])

    def silhouette(labels: Ints) -> float:
        sums, sizes = sums_of(distances, labels, labels.max() + 1)
        return float(silhouettes_from(sums.T, sizes[:, 0], labels[judged]).mean())

    return silhouette
