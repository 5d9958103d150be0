"""Vectors kept on disk under a digest of their content, so that nothing is encoded twice."""

import hashlib
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

from allsorts.core.arrays import Floats

_VERSION = 1  # raise it with any change in how content becomes a vector


def cache_folder() -> Path:
    """Where the cache is. It may not exist yet."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "allsorts"
    return Path(os.environ.get("ALLSORTS_CACHE") or usual).expanduser()


class VectorCache:
    """One thread's view of one encoder's vectors. A cache that cannot be used costs only time."""

    def __init__(self, fingerprint: str, encode: Callable[[bytes], Floats]) -> None:
        self._encode = encode
        self._name = f"{fingerprint}-{_VERSION}.sqlite"

    def __enter__(self) -> Self:
        try:
            cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            self._store = sqlite3.connect(cache_folder() / self._name)
        except (OSError, sqlite3.Error):
            self._store = sqlite3.connect(":memory:")
        with suppress(sqlite3.Error):
            self._store.execute("PRAGMA synchronous = OFF")
            self._store.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
        return self

    def __exit__(self, *_: object) -> None:
        self._store.close()

    def vector(self, content: bytes) -> Floats:
        """The float32 vector of some content, from the cache or else from the encoder."""
        key = hashlib.sha256(content).digest()
        with suppress(sqlite3.Error):
            query = "SELECT vector FROM vectors WHERE key = ?"
            if found := self._store.execute(query, [key]).fetchall():
                return np.frombuffer(found[0][0], "<f4")
        vector = self._encode(content).astype("<f4")
        with suppress(sqlite3.Error), self._store:
            self._store.execute("REPLACE INTO vectors VALUES (?, ?)", [key, vector.tobytes()])
        return vector
