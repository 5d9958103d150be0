"""The preparation tools that are fitted, as scikit-learn transformers."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from allsorts.core.arrays import Array, Floats
from allsorts.core.runner import running
from allsorts.estimators.base import as_array
from allsorts.schema.arguments import RandomState, read_like
from allsorts.schema.objects import Objects
from allsorts.tools import bins, embedding, imputation
from allsorts.tools.api import objects_of, run
from allsorts.tools.components import WayBack
from allsorts.tools.tables import changed


@dataclass(eq=False, repr=False, kw_only=True)
class _Transformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Takes a frame, an array or what `allsorts.read` gives. An array of numbers is all numbers."""

    random_state: RandomState = None
    n_jobs: int | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit(self, X: Any, tool: Any) -> tuple[Objects, Any]:
        settings = self.get_params(deep=False)
        options = {name: settings.pop(name) for name in ("random_state", "n_jobs")}
        data = X
        if hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True)
        elif (cells := as_array(X)) is not None:
            data = self._validated(cells, reset=True)
            if data.dtype.kind in "biuf":
                options["kinds"] = {f"x{at}": "number" for at in range(data.shape[1])}
        objects = objects_of(data, options)
        return objects, run(tool, objects, settings, type(self).__name__)

    def _read(self, X: Any) -> tuple[Objects, bool]:
        """The new objects, and whether they came as an array."""
        check_is_fitted(self, "schema_")
        cells = None if hasattr(X, "columns") else as_array(X)
        if cells is None:
            return read_like(self.schema_, X), False
        names = getattr(self, "feature_names_in_", None)
        if names is not None and cells.shape[1:] == names.shape:
            return read_like(self.schema_, dict(zip(names, cells.T, strict=True))), True
        return read_like(self.schema_, self._validated(cells, reset=False)), True

    def _validated(self, cells: Any, *, reset: bool) -> Array:
        rules = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 2 if reset else 1}
        return validate_data(self, cells, reset=reset, dtype=None, **rules)

    def _keep(self, objects: Objects, used: list[str]) -> Self:
        self.schema_ = objects.schema.only(used)
        return self


@dataclass(eq=False, repr=False)
class Discretizer(OneToOneFeatureMixin, _Transformer):  # type: ignore[misc]
    """`allsorts.discretize`, with cuts that are kept for new data.

    A frame comes back with labels, and an array with the bins' numbers, from 0.

    Attributes
    ----------
    cuts_ : dict
        The cuts of each column. A value on a cut goes in the lower bin.
    """

    n_bins: int = 3
    _: KW_ONLY
    method: bins.Method = "correlation"
    way_back: WayBack = "neighbours"
    refine: bool = True

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the cuts. ``y`` is not used."""
        objects, fitted = self._fit(X, bins.Bins.fit)
        self.cuts_ = fitted.cuts
        return self._keep(objects, fitted.used)

    def transform(self, X: Any) -> Any:
        """The table, with its numbers in their bins."""
        objects, is_array = self._read(X)
        labels = bins.Bins(self.cuts_).labels(objects)
        if not is_array:
            return changed(objects, labels, X)
        codes = {header: cells.to_physical().cast(float) for header, cells in labels.items()}
        return _array(changed(objects, codes))


@dataclass(eq=False, repr=False, kw_only=True)
class Imputer(OneToOneFeatureMixin, _Transformer):  # type: ignore[misc]
    """`allsorts.impute`, with what it learned kept for new data, including up to 5,000 rows.

    Attributes
    ----------
    errors_ : polars.DataFrame
        Each field's error on known cells that were hidden, beside that of its mean or mode.
    """

    method: imputation.Method = "auto"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn how to fill every field, whether or not it has gaps now. ``y`` is not used."""
        objects, self.filler_ = self._fit(X, imputation.Filler.fit)
        self.errors_ = pl.DataFrame(self.filler_.errors)
        return self._keep(objects, self.filler_.used)

    def transform(self, X: Any) -> Any:
        """The table with its gaps filled."""
        objects, is_array = self._read(X)
        with running(self.n_jobs):
            table = changed(objects, self.filler_.patches(objects), X)
        return _array(table) if is_array else table


@dataclass(eq=False, repr=False)
class Embedder(_Transformer):
    """`allsorts.embed`, with a frame in which new objects are placed. It gives arrays."""

    n_components: int = 8
    _: KW_ONLY
    method: embedding.Method = "spectral"
    alphabet: int = 4

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the frame. ``y`` is not used."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Learn the frame, and give the coordinates that `transform` would."""
        objects, (self.frame_, coordinates) = self._fit(X, embedding.embedded)
        self._keep(objects, self.frame_.used)
        return coordinates.astype(np.float64)

    def transform(self, X: Any) -> Floats:
        """The coordinates of each object; NaN if it has nothing to compare."""
        objects = self._read(X)[0]
        with running(self.n_jobs):
            return self.frame_.coordinates(objects).astype(np.float64)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the coordinates."""
        check_is_fitted(self, "schema_")
        return np.array(self.frame_.columns, object)


def _array(table: pl.DataFrame) -> Array:
    if all(dtype.is_numeric() for dtype in table.dtypes):
        return table.to_numpy(writable=True)
    return np.array(table.rows(), object)
