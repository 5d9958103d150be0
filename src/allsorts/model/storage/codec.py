"""Fitted dataclasses as JSON values and arrays, and back.

Each dataclass becomes a record, which refers only to earlier records. A dataclass or an array that
occurs in several places is stored once, and is one object again when read.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any

import numpy as np
from scipy import sparse

from allsorts.core.arrays import Array
from allsorts.core.errors import InputError
from allsorts.model.storage.classes import class_named, name_of, stored_fields

_PLAIN_DTYPES = "biuf"


class UnknownTypeError(Exception):
    """A record names a class that this installation lacks."""


class Encoder:
    """Collects the records and arrays of what it encodes."""

    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []
        self.arrays: list[Array] = []
        # Holds each object, so that its id stays its own.
        self._seen: dict[int, tuple[Any, Any]] = {}

    def encode(self, value: Any) -> Any:
        """The JSON value that stands for a value."""
        if isinstance(value, np.number | np.bool_):
            return {"scalar": [value.dtype.name, self.encode(value.item())]}
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple | list):
            return [self.encode(item) for item in value]
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return {"mapping": {key: self.encode(item) for key, item in value.items()}}
        if id(value) not in self._seen:
            self._seen[id(value)] = value, self._shared(value)
        return self._seen[id(value)][1]

    def _shared(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.kind in _PLAIN_DTYPES:
            if value.shape == (1,):  # each field has several, and a file of its own is slow
                return {"single": self.encode(value[0])}
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        if sparse.issparse(value):
            rows = value.tocsr()
            return {"sparse": self.encode([rows.data, rows.indices, rows.indptr, rows.shape])}
        if not is_dataclass(value):
            raise InputError(f"A model file cannot hold a {type(value).__name__}: {value!r:.60}.")
        cls = type(value)
        encoded = {name: self.encode(getattr(value, name)) for name in stored_fields(cls)}
        self.records.append({"type": name_of(cls), "fields": encoded})
        return {"record": len(self.records) - 1}


def decoded(records: Sequence[Mapping[str, Any]], arrays: Sequence[Array]) -> Any:
    """The dataclass that the last record stands for."""
    if any(array.dtype.kind not in _PLAIN_DTYPES for array in arrays):
        raise ValueError("an array holds something other than numbers")
    built: list[Any] = []

    def decode(value: Any) -> Any:
        match value:
            case list():
                return tuple(map(decode, value))
            case {"mapping": dict(items)}:
                return {key: decode(item) for key, item in items.items()}
            case {"record": int(place)}:
                return built[place]
            case {"array": int(place)}:
                return arrays[place]
            case {"single": {"scalar": _} as item}:
                return np.array([decode(item)])
            case {"sparse": [*pieces, shape]}:
                matrix = sparse.csr_array(decode(pieces), shape=decode(shape))
                matrix.check_format(full_check=True)
                return matrix
            case {"scalar": [str(dtype), item]} if np.dtype(dtype).kind in _PLAIN_DTYPES:
                return np.dtype(dtype).type(decode(item))
            case {"float": str(text)}:
                return float(text)
            case dict():
                raise ValueError("a value has an unknown form")
        return value

    for record in records:
        if (cls := class_named(record["type"], record["fields"])) is None:
            raise UnknownTypeError(record["type"])
        built.append(cls(**{name: decode(item) for name, item in record["fields"].items()}))
    return built[-1]
