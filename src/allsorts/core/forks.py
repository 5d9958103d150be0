"""Finding out that polars would hang, as it does in a process forked from one that used it."""

import multiprocessing
import os
import sys
import threading
from functools import cache

from allsorts.core.errors import InputError

PATIENCE_SECONDS = 3
_IMPORTED_BY = os.getpid()


def check_not_stranded() -> None:
    """Refuse to go on if polars' threads stayed behind in a parent process."""
    may_be_forked = os.getpid() != _IMPORTED_BY or multiprocessing.parent_process()
    if may_be_forked and "polars" in sys.modules and not _trial(os.getpid()).wait(PATIENCE_SECONDS):
        raise InputError(
            "This process was forked from one that had used polars, whose threads do not survive "
            "a fork. Start it with multiprocessing.get_context('spawn') or 'forkserver', or with "
            "joblib, or else fork before any data is read."
        )


@cache
def _trial(_pid: int) -> threading.Event:
    """Set once a query that needs those threads has run. Nothing else tells whether they live."""
    polars, is_done = sys.modules["polars"], threading.Event()

    def query() -> None:
        polars.read_csv(b"a\n1\n")
        is_done.set()

    threading.Thread(target=query, daemon=True).start()
    return is_done
