"""Matching names as people type them."""

import re
import unicodedata
from collections.abc import Collection
from fnmatch import fnmatchcase

_RANGE_MARK = re.compile(r"(?=(\.\.| to |:))")


def name_key(name: str) -> str:
    """What two spellings of one header or label share, whatever their case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """The name that a user typed or, if there is none, those that it stands for.

    Examples
    --------
    >>> names = ["id", "jan", "feb", "mar"]
    >>> matching("?a?", names), matching("jan..mar", names), matching("mar, id", names)
    (['jan', 'mar'], ['jan', 'feb', 'mar'], ['mar', 'id'])
    """
    if (name := find_name(pattern, names)) is not None:
        return [name]
    key = name_key(pattern)
    readings = key, key.replace("[", "[[]")  # headers hold brackets too
    fitting = [name for name in names if any(fnmatchcase(name_key(name), r) for r in readings)]
    return fitting or _in_range(key, list(names)) or _in_list(key, names)


def _in_range(typed: str, names: list[str]) -> list[str]:
    """The names from a first to a last. Either may itself hold the mark between them."""
    for mark in _RANGE_MARK.finditer(typed):
        first, last = (
            find_name(end, names) for end in (typed[: mark.start()], typed[mark.end(1) :])
        )
        if first is not None and last is not None:
            start, end = names.index(first), names.index(last)
            return names[start : end + 1] if start <= end else names[end : start + 1][::-1]
    return []


def _in_list(typed: str, names: Collection[str]) -> list[str]:
    """The names between commas, if every one is there."""
    spellings = {name_key(name): name for name in names}
    keys = dict.fromkeys(map(name_key, typed.split(",")))
    return [spellings[key] for key in keys] if keys.keys() <= spellings.keys() else []


def find_name(name: str, names: Collection[str]) -> str | None:
    """The real spelling of a name that a user typed."""
    if name in names:
        return name
    key = name_key(str(name))
    return next((real for real in names if name_key(str(real)) == key), None)
