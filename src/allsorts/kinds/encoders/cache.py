"""Vectors kept on disk under a digest of their content, so that nothing is encoded twice."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from allsorts.core.arrays import Floats

Item = TypeVar("Item")

_VERSION = 2  # raise it with any change in how content becomes a vector


def cache_folder() -> Path:
    """Where the cache is. It may not exist yet."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "allsorts"
    return Path(os.environ.get("ALLSORTS_CACHE") or usual).expanduser()


def make_cache_folder() -> None:
    """Make it if need be, for its owner alone."""
    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)


def cached_vectors(
    encoder: str,
    items: Sequence[Item],
    content: Callable[[Item], bytes],
    encode: Callable[[list[Item]], Iterable[Floats]],
) -> list[Floats]:
    """Each item's float32 vector. New contents are encoded once each, in one call.

    A cache that cannot be used costs only time.
    """
    keys = [hashlib.sha256(content(item)).digest() for item in items]
    vectors: dict[bytes, Floats] = {}
    with suppress(OSError, sqlite3.Error), closing(_store(encoder)) as store:
        for key in keys:
            for (stored,) in store.execute("SELECT vector FROM vectors WHERE key = ?", [key]):
                vectors[key] = np.frombuffer(stored, "<f4")
    if new := {key: item for key, item in zip(keys, items, strict=True) if key not in vectors}:
        for key, vector in zip(new, encode(list(new.values())), strict=True):
            vectors[key] = vector.astype("<f4")
        with suppress(OSError, sqlite3.Error), closing(_store(encoder)) as store, store:
            rows = ((key, vectors[key].tobytes()) for key in new)
            store.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
    return [vectors[key] for key in keys]


def _store(encoder: str) -> sqlite3.Connection:
    make_cache_folder()
    store = sqlite3.connect(cache_folder() / f"{encoder}-{_VERSION}.sqlite")
    with suppress(sqlite3.Error):  # the caller's own statement then fails, and it closes the store
        store.execute("PRAGMA synchronous = OFF")
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
    return store
