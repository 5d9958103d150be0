"""Matching names as people type them."""

import unicodedata
from collections.abc import Collection
from fnmatch import fnmatchcase


def name_key(name: str) -> str:
    """What two spellings of one header or label share, whatever their case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """The name that a user typed or, if there is none, those that fit it as a pattern."""
    if (name := find_name(pattern, names)) is not None:
        return [name]
    key = name_key(pattern)
    readings = key, key.replace("[", "[[]")  # headers hold brackets too
    return [name for name in names if any(fnmatchcase(name_key(name), r) for r in readings)]


def find_name(name: str, names: Collection[str]) -> str | None:
    """The real spelling of a name that a user typed."""
    if name in names:
        return name
    key = name_key(str(name))
    return next((real for real in names if name_key(str(real)) == key), None)
