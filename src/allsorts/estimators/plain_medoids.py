"""k-medoids outside the fused space: on rows under a metric, or on a matrix that was given."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.core.case_weights import as_repeated
from allsorts.core.errors import InputError, count_of
from allsorts.estimators.metrics import check_distances, check_square
from allsorts.methods.base import Counts, for_each_count
from allsorts.methods.kmedoids import best_medoids, candidates_of
from allsorts.methods.silhouette import JUDGED_OBJECTS, mean_silhouettes
from allsorts.model.fitting import SAMPLE_SIZE
from allsorts.model.weighting import sampled_by_weight


class Pairs(NamedTuple):
    """The distances between objects. Without a ``measure``, the rows are those distances."""

    rows: Floats
    measure: Callable[[Floats, Floats | None], Floats] | None

    def between(self, some: Ints, others: Ints | None = None) -> Floats:
        """From some objects to others, or to each other."""
        columns = some if others is None else others
        if self.measure is None:
            return self.rows[np.ix_(some, columns)]
        distances = self.measure(self.rows[some], None if others is None else self.rows[others])
        check_distances(distances, some, columns)
        return distances


def find_medoids(
    pairs: Pairs, counts: Counts, weights: Floats | None, n_init: int | None, seed: int
) -> tuple[Ints, Floats]:
    """The medoids, largest cluster first, and every object's distance to each."""
    rng, size = np.random.default_rng(seed), len(pairs.rows)
    most = SAMPLE_SIZE if pairs.measure else size
    if weights is None:
        drawn, stands_for = sample_rows(size, most, rng), None
    else:
        drawn, stands_for = sampled_by_weight(weights, most, seed)
    candidates, matrix = _candidates(pairs, drawn, counts.most, rng)
    if stands_for is not None:  # its columns are the objects that are served
        matrix = matrix * stands_for[candidates[: matrix.shape[1]]].astype(matrix.dtype)
    if counts.least > len(drawn):
        raise _too_few(counts.least, len(drawn), "sample")

    def fit(count: int, own_rng: np.random.Generator) -> Ints:
        return candidates[best_medoids(matrix, count, own_rng, n_init)]

    tried = range(counts.least, max(counts.least, min(counts.most, len(drawn) - 1)) + 1)
    choices = for_each_count(fit, tried, seed)
    best = _by_silhouette(choices, pairs, weights, rng) if len(choices) > 1 else choices[0]
    return _none_empty(best, pairs, weights)


def _candidates(
    pairs: Pairs, drawn: Ints, n_clusters: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """The objects that may be medoids, and their distances to those that they are to serve."""
    if pairs.measure:
        candidates, served = candidates_of(drawn, n_clusters, rng)
        return candidates, pairs.between(candidates, served)
    check_square(matrix := pairs.rows)
    if len(drawn) < len(matrix):
        return drawn, pairs.between(drawn)
    return drawn, matrix.T if matrix.flags.f_contiguous else matrix  # symmetric, so not copied


def _by_silhouette(
    choices: list[Ints], pairs: Pairs, weights: Floats | None, rng: np.random.Generator
) -> Ints:
    if weights is None:
        judged = sample_rows(len(pairs.rows), JUDGED_OBJECTS, rng)
    else:
        judged = np.unique(as_repeated(weights, JUDGED_OBJECTS))
    labelings = (pairs.between(judged, medoids).argmin(axis=1) for medoids in choices)
    return choices[np.argmax(mean_silhouettes(pairs.between(judged), labelings))]


def _none_empty(medoids: Ints, pairs: Pairs, weights: Floats | None) -> tuple[Ints, Floats]:
    """Order the medoids by size. One that serves nobody gives way to the object served worst."""
    for _ in range(len(medoids) + 1):
        distances = pairs.between(np.arange(len(pairs.rows)), medoids)
        order = np.lexsort([medoids, -np.bincount(distances.argmin(axis=1), weights, len(medoids))])
        medoids, distances = medoids[order], distances[:, order]
        sizes, costs = np.bincount(distances.argmin(axis=1), None, len(medoids)), distances.min(1)
        if sizes.all():
            return medoids, distances
        if costs.max() <= 0:
            break
        medoids[sizes.argmin()] = costs.argmax()
    raise _too_few(len(medoids), int(np.count_nonzero(sizes)), "distinct object")


def _too_few(count: int, found: int, noun: str) -> InputError:
    return InputError(
        f"Cannot make {count} clusters: there {'is' if found == 1 else 'are'} only "
        f"{count_of(found, noun)}. Ask for fewer clusters."
    )
