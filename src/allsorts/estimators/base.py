"""What the estimators share: scikit-learn's conventions around `allsorts.cluster`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from allsorts.api import cluster, read
from allsorts.core.arrays import Floats, Ints
from allsorts.core.errors import InputError
from allsorts.core.runner import running
from allsorts.schema.arguments import as_sources, read_like
from allsorts.schema.objects import Objects
from allsorts.schema.options import ClusterCount, RandomState
from allsorts.space import Space
from allsorts.space.blocks import by_blocks

# A constructor that only stores its arguments is what scikit-learn asks for, and is a dataclass's.
# Equality and the repr stay scikit-learn's.


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(BaseEstimator):  # type: ignore[misc]
    """Takes a frame, an array or what `allsorts.read` gives."""

    random_state: RandomState = None
    n_jobs: int | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _forget(self) -> None:
        """Drop an earlier fit, which may have set attributes that the next one does not."""
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)

    def _data(self, X: Any, *, reset: bool) -> Any:
        """Hold arrays to scikit-learn's rules. Anything with names is for the reader to judge."""
        if reset and hasattr(X, "columns"):
            self.n_features_in_ = len(X.columns)
            if all(isinstance(name, str) for name in X.columns):
                self.feature_names_in_ = np.array(X.columns, object)
        if (cells := as_array(X)) is None:
            return X
        names = getattr(self, "feature_names_in_", None)
        if names is not None and cells.shape[1:] == names.shape:
            return dict(zip(names, cells.T, strict=True))
        rules = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 2 if reset else 1}
        return validate_data(self, cells, reset=reset, dtype=None, **rules)


@dataclass(eq=False, repr=False)
class Clusterer(ClusterMixin, Estimator):  # type: ignore[misc]
    """A method of `allsorts.cluster` as an estimator. A subclass adds the method's settings.

    Parameters
    ----------
    n_clusters : int, (least, most) or None
        None lets the method choose.
    random_state : int, generator or None
        None is the seed 0, so that a fit repeats.
    n_jobs : int or None
        The number of threads, which never changes the result. None is every core.

    Attributes
    ----------
    labels_ : array
        Each object's cluster, largest first; -1 if it has nothing to compare.
    n_clusters_ : int
    result_ : Result
        The verdict, the descriptions and the model to save. It holds the fitted data too.
    """

    method: ClassVar[str]

    n_clusters: ClusterCount = None

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster a frame, an array or what `allsorts.read` gives. ``y`` is not used.

        ``sample_weight`` says how many objects each stands for, as ``case_weight`` does.
        """
        self._forget()
        data = self._data(X, reset=True)
        if sample_weight is not None:
            objects = data if isinstance(data, Objects) else read(*as_sources(data))
            if name := objects.spec.case_weight:
                raise InputError(f"These objects are weighted by {name!r}. Give no sample_weight.")
            data = replace(objects, case_weights=checked_weights(sample_weight, len(objects)))
        settings = self._options()
        run = {name: settings.pop(name) for name in ("n_clusters", "random_state", "n_jobs")}
        # Not as keywords: a setting may share its name with an option, as ``missing`` does.
        self.result_ = cluster(data, method=self.method, method_settings=settings, **run)
        self.labels_, self.n_clusters_ = self.result_.labels, self.result_.n_clusters
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster of each new object. A frame's columns are matched by name."""
        check_is_fitted(self)
        return self.result_.assign(self._data(X, reset=False), n_jobs=self.n_jobs).labels

    def predict_proba(self, X: Any) -> Floats:
        """Each object's membership of each cluster; even where it has nothing to compare."""
        check_is_fitted(self)
        stages = self.result_.model.stages
        objects = read_like(stages.schema, self._data(X, reset=False))
        shares = self._by_block(objects, stages.memberships)
        shares[~shares.any(axis=1)] = 1
        return shares / shares.sum(axis=1, keepdims=True)

    def _options(self) -> dict[str, Any]:
        return self.get_params(deep=False)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "labels_")

    def _by_block(self, objects: Objects, answer: Callable[[Space], Floats]) -> Floats:
        """The rows that ``answer`` gives for each block of objects, as the model prepares them."""
        encoder = self.result_.model.stages.encoder
        with running(self.n_jobs):
            pieces, _ = by_blocks(lambda block: answer(block.space), encoder, objects.values())
        return np.concatenate(pieces)


def checked_weights(sample_weight: Any, n_objects: int) -> Floats:
    """A weight from 0 up for each object."""
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.shape != (n_objects,):
        raise InputError(
            f"sample_weight has the shape {weights.shape}. Give one number for each of the "
            f"{n_objects:,} objects."
        )
    if weights.min() < 0 or not weights.any():
        found = f"holds {weights.min():g}" if weights.any() else "is zero for every object"
        raise InputError(f"sample_weight {found}. Give numbers from 0 up, and some above 0.")
    return weights


def as_array(source: Any) -> Any:
    """The source as an array if it is numbers or a grid of cells without names, or else None."""
    if sparse.issparse(source):
        return source
    is_grid = isinstance(source, list | tuple) or hasattr(source, "__array__")
    if not is_grid or hasattr(source, "columns"):
        return None
    try:
        cells = np.asarray(source)
    except ValueError:  # series of unequal length
        return None
    if cells.dtype.kind in "biufc":
        return cells if cells.ndim <= 2 and not np.ma.isMaskedArray(source) else None
    return np.asarray(source, object) if cells.ndim == 2 else None
