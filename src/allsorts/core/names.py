"""Matching names as people type them."""

import unicodedata
from collections.abc import Collection


def name_key(name: str) -> str:
    """What two spellings of one header or label share, whatever their case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_name(name: str, names: Collection[str]) -> str | None:
    """The real spelling of a name that a user typed."""
    if name in names:
        return name
    key = name_key(str(name))
    return next((real for real in names if name_key(str(real)) == key), None)
