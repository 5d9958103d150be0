"""k-medoids on the fused distance, on a named metric or on a user's own matrix."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import InputError
from allsorts.core.runner import running
from allsorts.core.settings import Count, checked_value
from allsorts.core.spec import Spec
from allsorts.estimators.base import Clusterer, checked_weights
from allsorts.estimators.metrics import Metric, check_distances, check_metric, vector_distances
from allsorts.estimators.plain_medoids import Pairs, find_medoids
from allsorts.model.fitting import counts_of
from allsorts.schema.objects import Objects
from allsorts.schema.options import overlaid, run_options
from allsorts.space import Space
from allsorts.tools.gower import gower_matrix
from allsorts.tools.gower_scales import Scales, as_table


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
        spec = overlaid(Spec(), run_options(self.n_clusters, self.random_state, None))
        counts = counts_of(spec.n_clusters)
        n_init = checked_value(self.n_init, Count | None, "n_init")
        pairs = Pairs(rows, None if self.metric == "precomputed" else self._measured)
        medoids, distances = find_medoids(pairs, counts, weights, n_init, spec.seed)
        if pairs.measure:
            self._medoid_rows = rows[medoids]
        return medoids, distances
