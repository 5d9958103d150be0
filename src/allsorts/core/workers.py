"""Tasks on a Dask scheduler, for the block runner. Only this module imports Dask."""

import pickle
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

from allsorts.core.errors import InputError
from allsorts.core.version import __version__

CONNECT_SECONDS, WORKER_SECONDS = 5, 30
_POLL_SECONDS = 1


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client whose scheduler has a worker. A caller's own client is left open."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'A scheduler needs Dask. In your clone of allsorts, run: pip install ".[dask]"'
        ) from None
    if not (isinstance(scheduler, Client) or (isinstance(scheduler, str) and scheduler.strip())):
        raise InputError(f"The scheduler is {scheduler!r}. Give its address, or a Dask Client.")
    with ExitStack() as stack:
        client: Any = scheduler
        try:
            if isinstance(scheduler, str):
                client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
                stack.callback(client.close)
            client.nthreads()
        except (OSError, ValueError, RuntimeError, AttributeError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {scheduler}. Start one with `dask scheduler`, "
                "and give the address that it prints."
            ) from error
        _wait_for_worker(client)
        yield client


def _wait_for_worker(client: Any) -> None:
    try:
        if not client.nthreads():
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The scheduler has had no worker for {WORKER_SECONDS} s. "
            "Start some with `dask worker ADDRESS`."
        ) from None


def mapped(
    client: Any, task: Callable[[Any], Any], items: Sequence[Any]
) -> Generator[Any, None, None]:
    """The answers in order. Few are asked for ahead, so that none pile up on the workers."""
    pending: deque[Any] = deque()
    with _reaching_scheduler():
        # Dask would look inside plain arguments. And unlike scattered data, the result of a task
        # is made again if its worker dies.
        shared = client.submit(bytes, pickle.dumps(task), pure=False)
        ahead = 2 * sum(client.nthreads().values()) + 2
    try:
        for item in items:
            with _reaching_scheduler(), warnings.catch_warnings():
                # An item may be rows that only the client has. Each is sent once.
                warnings.filterwarnings("ignore", "Sending large graph")
                future = client.submit(_run, __version__, shared, pickle.dumps(item), pure=False)
            pending.append(future)
            if len(pending) >= ahead:
                yield _answer(client, pending.popleft())
        while pending:
            yield _answer(client, pending.popleft())
    finally:
        for future in (*pending, shared):
            future.release()


@contextmanager
def _reaching_scheduler() -> Iterator[None]:
    try:
        yield
    except (CancelledError, OSError) as error:
        raise InputError(f"Lost the Dask scheduler: {error}. Check it, and run again.") from error


def _answer(client: Any, future: Any) -> Any:
    """A task's answer, or its own error. Dask would wait for ever with no worker left."""
    from distributed import KilledWorker

    answer = None
    with _reaching_scheduler():
        while answer is None:
            try:
                answer = future.result(timeout=_POLL_SECONDS)
            except TimeoutError:
                _wait_for_worker(client)
            except KilledWorker as error:
                raise InputError(
                    "Several workers died on the same partition. Give each more memory, or fewer "
                    "threads."
                ) from error
    if isinstance(answer, OSError):
        raise InputError(
            f"A worker failed: {answer}. Every worker needs the same files and folders, and room "
            "to write."
        ) from answer
    return pickle.loads(answer)


def _run(version: str, task: bytes, item: bytes) -> bytes | OSError:
    """An `OSError` is returned, since one that is raised stands for a lost connection."""
    if version != __version__:
        raise InputError(f"A worker has allsorts {__version__}. Install {version} on every one.")
    try:
        return pickle.dumps(pickle.loads(task)(pickle.loads(item)))
    except OSError as error:
        return error
