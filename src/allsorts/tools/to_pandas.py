"""Results in pandas, for a caller who gave pandas."""

import sys
from typing import Any

import polars as pl


def as_pandas(frame: pl.DataFrame) -> Any:
    """A polars frame in pandas, for a caller who gave pandas. It needs no pyarrow."""
    return sys.modules["pandas"].DataFrame({cells.name: pandas_column(cells) for cells in frame})


def pandas_column(cells: pl.Series) -> Any:
    """One column of `as_pandas`."""
    if isinstance(cells.dtype, pl.Enum):
        codes = cells.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        levels = list(cells.dtype.categories)
        return sys.modules["pandas"].Categorical.from_codes(codes, levels, ordered=True)
    return cells.to_list() if cells.dtype.is_nested() else cells.to_numpy()
