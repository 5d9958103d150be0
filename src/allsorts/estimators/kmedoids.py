"""k-medoids on the fused distance, on a named metric or on a user's own matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from allsorts.core.arrays import Floats, Ints, sample_rows
from allsorts.core.case_weights import as_repeated
from allsorts.core.errors import InputError, count_of
from allsorts.core.runner import running
from allsorts.core.settings import Count, Natural, checked_value
from allsorts.estimators.base import Clusterer, checked_weights
from allsorts.estimators.metrics import (
    Metric,
    check_distances,
    check_metric,
    check_square,
    vector_distances,
)
from allsorts.methods.base import for_each_count
from allsorts.methods.kmedoids import best_medoids, candidates_of
from allsorts.methods.silhouette import JUDGED_OBJECTS, mean_silhouettes
from allsorts.model.fitting import SAMPLE_SIZE, counts_of
from allsorts.model.weighting import sampled_by_weight
from allsorts.schema.arguments import run_options
from allsorts.schema.objects import Objects
from allsorts.space import Space
from allsorts.tools.gower import gower_matrix
from allsorts.tools.gower_scales import Scales, as_table

Between: TypeAlias = Callable[[Ints, Ints | None], Floats]  # None asks for the rows' own square


@dataclass(eq=False, repr=False, kw_only=True)
class KMedoids(Clusterer):
    """k-medoids by FasterPAM (Schubert and Rousseeuw, 2021).

    Unless the matrix is given, memory is linear above 4,000 objects: the loss is then summed over
    a random batch while the medoids are chosen. `Clusterer` describes the shared parameters.

    Parameters
    ----------
    metric : str or callable
        ``fused`` is the distance of `allsorts.cluster`, for any objects. ``precomputed`` takes a
        symmetric matrix, and then ``predict`` takes distances to the fitted objects. ``gower`` is
        `allsorts.gower` with the ranges of the fit. For rows of numbers there are ``euclidean``,
        ``manhattan``, ``cosine`` and others, or a function of two rows.
    n_init : int, optional
        How many starts to try. By default ten for up to 600 objects, falling to one at 1,400.

    Attributes
    ----------
    medoid_indices_ : array
        The row of each cluster's medoid.
    inertia_ : float
        The sum of every object's distance to its medoid, times its weight.
    cluster_centers_ : array
        The medoids' rows, with a metric for rows of numbers.
    result_ : Result
        Only with ``fused``.

    Examples
    --------
    >>> KMedoids(2, metric="manhattan").fit([[0], [1], [2], [7], [8], [9]]).inertia_
    4.0
    """

    method = "kmedoids"

    metric: Metric = "fused"
    n_init: int | None = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the medoids. A distance counts ``sample_weight`` times. ``y`` is not used."""
        check_metric(self.metric)
        if self.metric == "fused":
            super().fit(X, sample_weight=sample_weight)
            weights = self.result_.objects.case_weights
            self.medoid_indices_, distances = self._fused_medoids()
        else:
            self._forget()
            with running(self.n_jobs, needs_polars=self.metric == "gower"):
                rows = self._rows(X, reset=True)
                weights = (
                    None if sample_weight is None else checked_weights(sample_weight, len(rows))
                )
                self.medoid_indices_, distances = self._plain_medoids(rows, weights)
            self.labels_, self.n_clusters_ = distances.argmin(axis=1), distances.shape[1]
        placed = np.flatnonzero(self.labels_ >= 0)
        costs = distances[placed, self.labels_[placed]].astype(np.float64)
        self.inertia_ = float(costs.sum() if weights is None else costs @ weights[placed])
        return self

    def predict(self, X: Any) -> Ints:
        """The nearest medoid of each new object."""
        if self.metric == "fused":
            return super().predict(X)
        check_is_fitted(self)
        with running(self.n_jobs, needs_polars=self.metric == "gower"):
            rows = self._rows(X, reset=False)
            if self.metric == "precomputed":
                distances = rows[:, self.medoid_indices_]
            else:
                distances = self._measured(rows, self._medoid_rows)
            check_distances(distances, columns=self.medoid_indices_)
        return distances.argmin(axis=1)

    predict_proba = available_if(lambda self: self.metric == "fused")(Clusterer.predict_proba)

    @property
    def cluster_centers_(self) -> Floats:
        """The medoids' rows."""
        if self.metric in ("fused", "precomputed", "gower"):
            raise AttributeError(f"With metric={self.metric!r}, use medoid_indices_.")
        return self._medoid_rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = self.metric in ("fused", "gower")
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _options(self) -> dict[str, Any]:
        return {name: value for name, value in super()._options().items() if name != "metric"}

    def _fused_medoids(self) -> tuple[Ints, Floats]:
        """The model keeps no row numbers, so each medoid is found again by its distance."""
        result = self.result_
        in_order = np.argsort(result.model.stages.numbers)[-result.n_clusters :]
        medoids: Space = result.model.stages.assigner.medoids.take(in_order)  # type: ignore[attr-defined]
        distances = self._by_block(result.objects, lambda space: space.distances(medoids))
        # An object with other gaps than the medoid's may be at no distance from it too.
        unlike = np.abs(result.column("completeness")[:, None] - medoids.completeness)
        return (distances + unlike).argmin(axis=0), distances

    def _rows(self, X: Any, *, reset: bool) -> Floats:
        """The input as numbers. A float matrix is not copied."""
        if isinstance(X, Objects):
            raise InputError(f"Objects need metric='fused'; got {self.metric!r}.")
        if self.metric == "gower":
            table = as_table(self._data(X, reset=reset))
            if reset:
                self._scales = Scales.fit([table], None, (), {})
            return self._scales.rows(table)
        is_given = self.metric == "precomputed"
        dtype = [np.float64, np.float32] if is_given else np.float64
        return validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite=not is_given)

    def _measured(self, rows: Floats, others: Floats | None) -> Floats:
        if self.metric == "gower":
            return gower_matrix(self._scales.fields, rows, others)
        return vector_distances(self.metric, rows, others)

    def _plain_medoids(self, rows: Floats, weights: Floats | None) -> tuple[Ints, Floats]:
        """The medoids, largest cluster first, and every object's distance to each."""
        run = run_options(self.n_clusters, self.random_state, None)
        counts = counts_of(run["n_clusters"])
        seed = checked_value(run["seed"] or 0, Natural, "seed")
        n_init = checked_value(self.n_init, Count | None, "n_init")
        rng = np.random.default_rng(seed)
        everyone: Ints = np.arange(len(rows))

        def between(some: Ints, others: Ints | None) -> Floats:
            columns = some if others is None else others
            if self.metric == "precomputed":
                return rows[np.ix_(some, columns)]
            distances = self._measured(rows[some], None if others is None else rows[others])
            check_distances(distances, some, columns)
            return distances

        is_given, stands_for = self.metric == "precomputed", None
        most = len(rows) if is_given else SAMPLE_SIZE
        if weights is None:
            drawn = sample_rows(len(rows), most, rng)
        else:
            drawn, stands_for = sampled_by_weight(weights, most, seed)
        if is_given:
            check_square(rows)
        candidates, served = (drawn, None) if is_given else candidates_of(drawn, counts.most, rng)
        if is_given and len(drawn) == len(rows):
            matrix = rows.T if rows.flags.f_contiguous else rows
        else:
            matrix = between(candidates, served)
        if stands_for is not None:  # its columns are the objects that are served
            matrix = matrix * stands_for[candidates[: matrix.shape[1]]].astype(matrix.dtype)
        if counts.least > len(drawn):
            raise _too_few(counts.least, len(drawn), "sample")

        def fit(count: int, own_rng: np.random.Generator) -> Ints:
            return candidates[best_medoids(matrix, count, own_rng, n_init)]

        tried = range(counts.least, max(counts.least, min(counts.most, len(drawn) - 1)) + 1)
        choices, best = for_each_count(fit, tried, seed), 0
        if len(choices) > 1:
            if weights is None:
                judged = sample_rows(len(rows), JUDGED_OBJECTS, rng)
            else:
                judged = np.unique(as_repeated(weights, JUDGED_OBJECTS))
            labelings = (between(judged, medoids).argmin(axis=1) for medoids in choices)
            best = int(np.argmax(mean_silhouettes(between(judged, None), labelings)))
        medoids, distances = _none_empty(choices[best], between, everyone, weights)
        if self.metric != "precomputed":
            self._medoid_rows = rows[medoids]
        return medoids, distances


def _none_empty(
    medoids: Ints, between: Between, everyone: Ints, weights: Floats | None
) -> tuple[Ints, Floats]:
    """Order the medoids by size. One that serves nobody gives way to the object served worst."""
    for _ in range(len(medoids) + 1):
        distances = between(everyone, medoids)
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
