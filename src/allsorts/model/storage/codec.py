"""A model record as a tree of plain values and arrays, and back, checked against its schema."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import msgspec
import numpy as np
from scipy import sparse

from allsorts.core.errors import InputError
from allsorts.core.stored import Stored
from allsorts.kinds import BUILT_IN, KINDS, Batch, Kind
from allsorts.model.storage.record import ModelRecord, SpaceRecord, stored_kinds
from allsorts.space import Space
from allsorts.space.encoder import Encoder


class UnknownKindError(Exception):
    """A file names a kind that is not registered."""


def as_tree(value: Any, is_declared: bool = True) -> Any:
    """The value in JSON's types, with arrays. In a user's kind, NumPy's scalars keep their type."""
    if isinstance(value, np.generic):
        return value.item() if is_declared else np.array(value)
    if value is None or isinstance(value, str | int | float | np.ndarray) or sparse.issparse(value):
        return value
    if isinstance(value, tuple | list):
        return [item if type(item) is str else as_tree(item, is_declared) for item in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: as_tree(item, is_declared) for key, item in value.items()}
    if isinstance(value, Space):
        return as_tree(SpaceRecord(tuple(part.name for part in value.parts), value.batches))
    if is_declared and isinstance(value, Stored):
        tag = {"type": value.__struct_config__.tag} if value.__struct_config__.tag else {}
        return tag | as_tree(msgspec.structs.asdict(value))
    if is_declared and isinstance(value, Batch):
        return as_tree(vars(value))
    names = (name for name, cls in stored_kinds().items() if cls is type(value))
    if is_declared and (name := next(names, None)):
        state = {each.name: getattr(value, each.name) for each in fields(value) if each.init}
        return {"kind": name, "state": as_tree(state, _is_ours(name))}
    raise InputError(
        f"A model file cannot hold a {type(value).__name__}. A kind of your own must be "
        "registered, and keep only plain values and arrays."
    )


def from_tree(tree: dict[str, Any]) -> ModelRecord:
    """The record that a tree stands for."""

    def decoded(wanted: type, value: Any) -> Any:
        if wanted is Space:
            record = msgspec.convert(value, SpaceRecord, dec_hook=decoded)
            names = [part.name for part in encoder.parts]
            return Space(encoder.only([names.index(name) for name in record.parts]), record.batches)
        if not (isinstance(wanted, type) and issubclass(wanted, Kind)):
            return value  # an array, whose type msgspec then checks
        if (cls := kinds.get(value["kind"])) is None:
            raise UnknownKindError(value["kind"])
        if _is_ours(value["kind"]):
            return msgspec.convert(value["state"], cls, dec_hook=decoded)
        return cls(**_frozen(value["state"]))

    kinds = stored_kinds()
    encoder = msgspec.convert(tree["encoder"], Encoder, dec_hook=decoded)
    return msgspec.convert({**tree, "encoder": encoder}, ModelRecord, dec_hook=decoded)


def _is_ours(name: str) -> bool:
    """Whether a kind's annotations can be trusted. A user's need not say what it holds."""
    return name not in KINDS or issubclass(KINDS[name], tuple(BUILT_IN.values()))


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _frozen(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and not value.ndim:
        return value[()]
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
