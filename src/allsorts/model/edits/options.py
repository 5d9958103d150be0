"""The options ``edits``, ``names`` and ``min_size``, checked."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

import msgspec

from allsorts.core.errors import InputError


class Merging(msgspec.Struct, frozen=True):
    """Some clusters become one."""

    merge: list[int]


class Splitting(msgspec.Struct, frozen=True):
    """One cluster becomes several."""

    split: int
    into: int


Edit: TypeAlias = Merging | Splitting


def edits_of(given: Sequence[Any]) -> list[Edit]:
    """What tables such as ``{"merge": [2, 4]}`` and ``{"split": 1, "into": 3}`` ask for."""
    return [_edit(each) for each in given]


def _edit(given: Any) -> Edit:
    keys = set(given) if isinstance(given, Mapping) else None
    if keys == {"merge"}:
        return _merge(given["merge"])
    if keys not in ({"split"}, {"split", "into"}):
        raise InputError(
            f"An edit cannot be {given!r}. Give merge = [2, 4], or split = 1 with into = 2."
        )
    cluster, into = given["split"], given.get("into", 2)
    if not _is_whole(cluster):
        raise InputError(f"Cannot split {cluster!r}. Give one cluster's number, as in 1.")
    if not _is_whole(into) or into < 2:
        raise InputError(f"Cannot split cluster {cluster} into {into!r}. Ask for 2 parts or more.")
    return Splitting(int(cluster), int(into))


def _merge(given: Any) -> Merging:
    clusters = list(given) if isinstance(given, Iterable) else []
    if not all(map(_is_whole, clusters)) or len(set(clusters)) < 2:
        raise InputError(
            f"Cannot merge {given!r}. List the numbers of two or more clusters, such as 2 and 4."
        )
    return Merging(sorted(set(map(int, clusters))))


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def names_of(given: Mapping[str, Any]) -> dict[int, str]:
    """Names by number. A spec file's keys can only be text."""
    for key, name in given.items():
        if not str(key).isdecimal():
            raise InputError(f"Cannot name {key!r} as {name!r}. Give the cluster's number first.")
    return {int(key): str(name) for key, name in given.items()}


def min_size_of(given: Any) -> float:
    """A share below 1 or a number of objects; 0 if there is no least size."""
    if given is None:
        return 0
    size = float(given) if isinstance(given, Real) and not isinstance(given, bool) else math.nan
    if not (0 <= size < 1 or (size >= 1 and size.is_integer())):
        raise InputError(
            f"The least size of a cluster (min_size) cannot be {given!r}. Give a share of the "
            "objects, as in 0.05, or their number, as in 30."
        )
    return size
