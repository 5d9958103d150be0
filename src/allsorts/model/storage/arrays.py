"""A tree as strict JSON, with the contents of its arrays side by side in one block of bytes."""

import json
import math
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from allsorts.core.arrays import Array
from allsorts.core.errors import InputError

PLAIN_DTYPES = "biuf"
_ALIGNMENT = 16


def dumped(tree: Any) -> tuple[bytes, bytes]:
    """The JSON and the block. An array that occurs in several places is stored once."""
    block, places = bytearray(), dict[int, tuple[Array, int]]()

    def referred(value: Any) -> Any:
        if isinstance(value, list):
            return [item if type(item) is str else referred(item) for item in value]
        if isinstance(value, dict):  # a header may be "$array", and must not pass for one
            return {f"${k}" if k[:1] == "$" else k: referred(item) for k, item in value.items()}
        if isinstance(value, float) and not math.isfinite(value):
            return {"$float": repr(value)}
        if sparse.issparse(value):
            rows = value.tocsr()
            return {"$sparse": referred([rows.data, rows.indices, rows.indptr, list(rows.shape)])}
        if not isinstance(value, np.ndarray):
            return value
        if value.dtype.kind not in PLAIN_DTYPES:
            raise InputError(f"A model file cannot hold an array of {value.dtype}. Use numbers.")
        order: Any = "F" if np.isfortran(value) else "C"
        if id(value) not in places:
            places[id(value)] = value, len(block)  # holding the array keeps its id its own
            block.extend(value.tobytes(order) + bytes(-value.nbytes % _ALIGNMENT))
        return {"$array": [value.dtype.str, order, places[id(value)][1], *value.shape]}

    return json.dumps(referred(tree), allow_nan=False).encode(), bytes(block)


def loaded(text: bytes, block: bytes) -> Any:
    """The tree again."""
    buffer = bytearray(block)

    @cache
    def array(dtype: str, order: Any, offset: int, *shape: int) -> Array:
        if np.dtype(dtype).kind not in PLAIN_DTYPES:
            raise ValueError("an array holds something other than numbers")
        return np.ndarray(shape, dtype, buffer, offset, order=order)

    def resolved(entries: dict[str, Any]) -> Any:
        match entries:
            case {"$array": list(place)}:
                return array(*place)
            case {"$sparse": list(pieces)}:
                return checked_sparse(*pieces)
            case {"$float": str(number)}:
                return float(number)
        return {key.removeprefix("$"): value for key, value in entries.items()}

    return json.loads(text, object_hook=resolved)


def checked_sparse(data: Array, indices: Array, starts: Array, shape: list[int]) -> Any:
    """A CSR array, whose indices are known to lie within it."""
    matrix = sparse.csr_array((data, indices, starts), shape=tuple(shape))
    matrix.check_format(full_check=True)
    return matrix
