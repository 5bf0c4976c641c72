"""Where fits run (threads or a Dask cluster), and how a caller watches and stops them."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, Protocol, TypeVar

from threadpoolctl import ThreadpoolController

from .errors import InputError
from .text import quoted

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Below this many cells, a task is mostly Python, and threads would only fight over the GIL.
THREADED_CELLS = 20_000


class Cancelled(BaseException):
    """Nobody wants the result any more. Not an Exception, so no model reports it as its own failure."""


class Watcher:
    """What a caller on another thread can see of the work. Subclasses say when to stop."""

    progress = 0.0
    partial: Any = None

    def may_continue(self) -> bool:
        """False if the work was abandoned. It may block, to give other work a turn."""
        return True


WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def checkpoint(progress: float | None = None, partial: Any = None) -> None:
    """Stop here if the work was abandoned; otherwise publish how far it is."""
    if watcher := WATCHER.get():
        if not watcher.may_continue():
            raise Cancelled
        watcher.progress = watcher.progress if progress is None else progress
        watcher.partial = watcher.partial if partial is None else partial


class _Blas:
    """Holds BLAS to one thread while any work runs: the setting is global, and runs overlap."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._controller: Any = None
        self._limit: Any = None

    @contextmanager
    def single(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._controller = self._controller or ThreadpoolController().select(user_api="blas")
                self._limit = self._controller.limit(limits=1)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.restore_original_limits()


single_blas_thread = _Blas().single


class Executor(Protocol):
    def run(
        self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Yield `(position, task(shared, item))` as each finishes, starting them in order."""


class Threads:
    def __init__(self, workers: int = CORES) -> None:
        self.workers = workers

    def run(
        self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        with single_blas_thread():
            if self.workers == 1 or len(items) == 1:
                yield from enumerate(_perform(task, shared, item) for item in items)
                return
            pool = ThreadPoolExecutor(self.workers)
            try:
                futures = {
                    pool.submit(copy_context().run, _perform, task, shared, item): position
                    for position, item in enumerate(items)
                }
                for future in as_completed(futures):
                    yield futures.pop(future), future.result()
            finally:
                pool.shutdown(cancel_futures=True)


class Cluster:
    def __init__(self, address: str) -> None:
        self.address = address

    def run(
        self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        client = _client(self.address)
        import distributed

        # Every worker gets a copy, so losing one loses no data.
        (data,) = client.scatter([shared], broadcast=True, hash=False)
        futures = {
            client.submit(_perform, task, data, item, pure=False, priority=-position): position
            for position, item in enumerate(items)
        }
        try:
            for future in distributed.as_completed(list(futures), loop=client.loop):
                checkpoint()
                yield futures[future], future.result()
        finally:
            client.cancel([*futures, data])


@cache
def _client(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, timeout=10, set_as_default=False)
    except ImportError:
        raise InputError("A Dask scheduler is set, but Dask is missing; install the `dask` extra.") from None
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {quoted(address)}; start one or unset CLFLAB_SCHEDULER."
        ) from None


def _perform(task: Callable[[Shared, Item], Result], shared: Shared, item: Item) -> Result:
    checkpoint()
    with single_blas_thread():
        return task(shared, item)


def executor(cells: int) -> Executor:
    """The executor for tasks that each work on about this many cells."""
    if address := os.environ.get("CLFLAB_SCHEDULER"):
        return Cluster(address)
    return Threads(CORES if cells >= THREADED_CELLS else 1)


def run_all(
    task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], cells: int
) -> list[Result]:
    """Every task's result, in the items' order."""
    done: dict[int, Result] = {}
    for position, result in executor(cells).run(task, shared, items):
        done[position] = result
        checkpoint(len(done) / len(items))
    return [done[position] for position in range(len(items))]
