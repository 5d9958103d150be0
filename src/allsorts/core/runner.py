"""The block runner: the one owner of threads, block sizes, progress, cancelling and Dask.

Work is cut into blocks whose size depends on the work alone, so no result depends on the number of
threads. Blocks are short and the calling thread only waits for them, so Ctrl-C is prompt.
"""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import product
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

from threadpoolctl import ThreadpoolController

from allsorts.core.errors import InputError
from allsorts.core.forks import check_not_stranded

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Progress: TypeAlias = Callable[[str, int, int], None]  # what is being done, blocks done, in all

# A unit of work is about a nanosecond, and touches at most a few bytes. This many take
# milliseconds, and their temporary arrays stay within some tens of megabytes.
BLOCK_WORK = 1 << 22
_AHEAD = 3  # answers for each thread, that may wait for whoever takes them as they come
_LEAST_SIDE = 64  # a tile's sides are multiples of this, which keeps vector lanes full


@dataclass(frozen=True)
class _Settings:
    threads: int
    progress: Progress | None = None
    client: Any = None  # Dask's


def _current() -> _Settings:
    return _settings.get() or _Settings(_cores())


@cache
def _cores() -> int:
    """Those that this process may use, within a container's quota."""
    import joblib

    return joblib.cpu_count()


_settings: ContextVar[_Settings | None] = ContextVar("settings", default=None)


@contextmanager
def _using(settings: _Settings) -> Iterator[None]:
    token = _settings.set(settings)
    try:
        yield
    finally:
        _settings.reset(token)


@lru_cache(maxsize=1)
def _native_pools(_modules_loaded: int) -> ThreadpoolController:
    """Finding the pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


class _SerialBlas:
    """Holds BLAS to one thread while any run is under way: the limit is process-wide."""

    def __init__(self) -> None:
        self._lock, self._runs, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._runs:
                self._limit.enter_context(_native_pools(len(sys.modules)).limit(limits=1))
            self._runs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs:
                self._limit.close()


_serial_blas = _SerialBlas()


@contextmanager
def running(
    n_jobs: int | None = None, progress: Progress | None = None, *, needs_polars: bool = True
) -> Iterator[None]:
    """Set the threads and the progress callback for the work done inside.

    None keeps the enclosing setting, which at first is every core. As in scikit-learn, -1 is every
    core and -2 all but one. Only work that needs no polars is allowed in any forked process.
    """
    if needs_polars:
        check_not_stranded()
    outer = _current()
    threads = outer.threads
    if n_jobs is not None:
        if not isinstance(n_jobs, Integral) or n_jobs == 0:
            raise InputError(
                f"The number of jobs must be 1 or more, or -1 for all; got {n_jobs!r}."
            )
        threads = n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)
    with _using(_Settings(threads, progress or outer.progress, outer.client)), _serial_blas:
        yield


@contextmanager
def scheduled(scheduler: Any) -> Iterator[None]:
    """Send what is `spread` inside to a Dask scheduler: an address, a client, or None for none."""
    if scheduler is None:
        yield
        return
    from allsorts.core.workers import connected

    with connected(scheduler) as client, _using(replace(_current(), client=client)):
        yield


def has_scheduler() -> bool:
    """Whether `spread` would send its work to Dask."""
    return _current().client is not None


def spread(
    task: Callable[[Item], Answer], items: Sequence[Item], label: str = ""
) -> Iterator[Answer]:
    """The task's answers in order, as they come: from Dask's workers, or else from threads.

    The task, its items and its answers must pickle, and running it twice must do no harm.
    """
    settings = _current()
    if settings.client is None:
        answers = _on_threads(task, items, settings.threads, _AHEAD * settings.threads)
    else:
        from allsorts.core.workers import mapped

        answers = mapped(settings.client, partial(_alone, task), items)
    return _counted(answers, len(items), label, settings.progress)


def run_each(
    task: Callable[[Item], Answer], items: Sequence[Item], label: str = ""
) -> list[Answer]:
    """The task's answer for each item, in order. Work started by a task stays on its thread."""
    settings = _current()
    answers = _on_threads(task, items, settings.threads, len(items))
    return list(_counted(answers, len(items), label, settings.progress))


def _on_threads(
    task: Callable[[Item], Answer], items: Sequence[Item], threads: int, ahead: int
) -> Generator[Answer, None, None]:
    if len(items) == 1:
        yield task(items[0])
    elif threads == 1:
        yield from map(partial(_alone, task), items)
    else:
        with _serial_blas, ExitStack() as stack:
            pool = ThreadPoolExecutor(threads)
            stack.callback(pool.shutdown, cancel_futures=True)
            pending: deque[Future[Answer]] = deque()
            for item in items:
                pending.append(pool.submit(_alone, task, item))
                if len(pending) > ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


def _alone(task: Callable[[Item], Answer], item: Item) -> Answer:
    """The answer, with all the work that the task starts kept on this thread."""
    with _using(_Settings(threads=1)), _serial_blas:
        return task(item)


def _counted(
    answers: Generator[Answer, None, None], total: int, label: str, progress: Progress | None
) -> Iterator[Answer]:
    with closing(answers):
        for done, answer in enumerate(answers, 1):
            if label and progress and total > 1:
                progress(label, done, total)
            yield answer


def blocks(n_rows: int, row_work: float, least: int = 1) -> list[slice]:
    """Consecutive slices of rows, each about one block of work but at least ``least`` rows."""
    return _slices(n_rows, max(least, int(BLOCK_WORK / max(row_work, 1))))


def tiles(n_rows: int, n_columns: int, pair_work: float) -> list[tuple[slice, slice]]:
    """Pieces of a matrix, each about one block of work. They are square where the matrix is."""
    pairs = BLOCK_WORK / max(pair_work, 1)
    side = _LEAST_SIDE * max(1, int(pairs**0.5 / _LEAST_SIDE))
    height = max(side, int(pairs / max(n_columns, 1))) if n_columns < side else side
    width = max(side, int(pairs / max(n_rows, 1))) if n_rows < side else side
    return list(product(_slices(n_rows, height), _slices(n_columns, width)))


def _slices(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]
