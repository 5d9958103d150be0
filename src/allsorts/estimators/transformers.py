"""The preparation tools that are fitted, as scikit-learn transformers."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn import get_config
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from allsorts.core.arrays import Array, Floats
from allsorts.core.names import find_name
from allsorts.core.runner import running
from allsorts.estimators.base import Estimator, as_array
from allsorts.schema.arguments import read_like
from allsorts.schema.objects import Objects
from allsorts.tools import bins, embedding, imputation
from allsorts.tools.api import objects_of, run
from allsorts.tools.components import WayBack
from allsorts.tools.inputs import unjoined
from allsorts.tools.tables import changed


class _Transformer(TransformerMixin, Estimator):  # type: ignore[misc]
    """A tool that is fitted. It takes an array of numbers to be all numbers."""

    def _fit(self, X: Any, tool: Any) -> tuple[Objects, Any]:
        self._forget()
        settings, data = self.get_params(deep=False), self._data(X, reset=True)
        options = {name: settings.pop(name) for name in ("random_state", "n_jobs")}
        if as_array(data) is not None and data.dtype.kind in "biuf":
            options["kinds"] = {f"x{at}": "number" for at in range(data.shape[1])}
        self.headers_ = [str(header) for header in getattr(X, "columns", ())]
        objects = objects_of(data, options)
        objects = unjoined(objects) if isinstance(self, OneToOneFeatureMixin) else objects
        return objects, run(tool, objects, settings, type(self).__name__)

    def _read(self, X: Any) -> Objects:
        check_is_fitted(self, "schema_")
        return read_like(self.schema_, self._data(X, reset=False))

    def _as_named(self, table: Any) -> Any:
        """The fitted columns in their order, if `set_output` is to name them by position."""
        own = getattr(self, "_sklearn_output_config", {})  # which has no public reader
        if not self.headers_ or own.get("transform", get_config()["transform_output"]) == "default":
            return table
        given = {str(header): header for header in table.columns}
        found = [given.get(find_name(name, list(given)) or "", name) for name in self.headers_]
        if isinstance(table, pl.DataFrame):
            return table.select(pl.col(n) if n in given else pl.lit(None).alias(n) for n in found)
        return table.reindex(columns=found)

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
        objects = self._read(X)
        with running(self.n_jobs):
            labels = bins.Bins(self.cuts_).labels(objects)
        if as_array(X) is None:
            return self._as_named(changed(objects, labels, X))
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
        objects = self._read(X)
        with running(self.n_jobs):
            table = changed(objects, self.filler_.patches(objects), X)
        return self._as_named(table) if as_array(X) is None else _array(table)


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
        objects = self._read(X)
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
