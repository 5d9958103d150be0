"""Tasks on a Dask scheduler, for the block runner. Only this module imports Dask."""

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

from allsorts.core.errors import InputError
from allsorts.core.version import __version__

CONNECT_SECONDS, WORKER_SECONDS = 5, 30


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
            has_workers = bool(client.nthreads())
        except (OSError, ValueError, RuntimeError, AttributeError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {scheduler}. Start one with `dask scheduler`, "
                "and give the address that it prints."
            ) from error
        try:
            if not has_workers:
                client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The scheduler has had no worker for {WORKER_SECONDS} s. "
                "Start some with `dask worker ADDRESS`."
            ) from None
        yield client


def mapped(
    client: Any, task: Callable[[Any], Any], items: Sequence[Any]
) -> Generator[Any, None, None]:
    """The answers in order. Few are asked for ahead, so that none pile up on the workers."""
    from distributed import KilledWorker

    # Dask would look inside plain arguments. And unlike scattered data, the result of a task is
    # made again if its worker dies.
    shared = client.submit(bytes, pickle.dumps(task), pure=False)
    pending: deque[Any] = deque()
    try:
        ahead = 2 * sum(client.nthreads().values()) + 2
        for item in items:
            pending.append(client.submit(_run, __version__, shared, pickle.dumps(item), pure=False))
            if len(pending) >= ahead:
                yield pickle.loads(pending.popleft().result())
        while pending:
            yield pickle.loads(pending.popleft().result())
    except KilledWorker as error:
        raise InputError(
            "Several workers died on the same partition. Give each more memory, or fewer threads."
        ) from error
    except (CancelledError, OSError) as error:
        raise InputError(f"Lost the Dask scheduler: {error}. Check it, and run again.") from error
    finally:
        for future in (*pending, shared):
            future.release()


def _run(version: str, task: bytes, item: bytes) -> bytes:
    if version != __version__:
        raise InputError(f"A worker has allsorts {__version__}. Install {version} on every one.")
    return pickle.dumps(pickle.loads(task)(pickle.loads(item)))
