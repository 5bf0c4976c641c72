"""Running one task on many items, in this process or on a cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from functools import partial
from threading import Event
from typing import Protocol

from .cluster import Cluster
from .native import single_blas_thread
from .watching import POOLS_CLOSED, checkpoint, claim_memory

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Below this many cells, a task is mostly Python, and threads would only fight over the GIL.
THREADED_CELLS = 20_000
TASK_BYTES_PER_CELL = 32  # the encoded rows, and the working copies that fits make of them


class Executor(Protocol):
    def run[Shared, Item, Result](
        self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Yield `(position, task(shared, item))` as each finishes, starting them in order."""


class Threads:
    def __init__(self, workers: int = CORES) -> None:
        self.workers = workers

    def run[Shared, Item, Result](
        self, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        closed = Event()
        perform = partial(_perform, closed, task, shared)
        with single_blas_thread():
            if self.workers == 1 or len(items) == 1:
                yield from enumerate(copy_context().run(perform, item) for item in items)
                return
            pool = ThreadPoolExecutor(self.workers)
            try:
                positions = {
                    pool.submit(copy_context().run, perform, item): position
                    for position, item in enumerate(items)
                }
                for future in as_completed(positions):
                    yield positions.pop(future), future.result()
            finally:
                # After Ctrl-C or a failure, the tasks that are still running stop at their next checkpoint.
                closed.set()
                pool.shutdown(cancel_futures=True)


def _perform[Shared, Item, Result](
    closed: Event, task: Callable[[Shared, Item], Result], shared: Shared, item: Item
) -> Result:
    POOLS_CLOSED.set((*POOLS_CLOSED.get(), closed))
    checkpoint()
    return task(shared, item)


def executor(cells: int) -> Executor:
    """The executor for tasks that each work on about this many cells."""
    if address := os.environ.get("CLFLAB_SCHEDULER"):
        return Cluster(address)
    claim_memory(cells * TASK_BYTES_PER_CELL)
    return local_threads(cells)


def local_threads(cells: int) -> Threads:
    """For tasks of about this many cells that are not worth sending to a cluster."""
    return Threads(CORES if cells >= THREADED_CELLS else 1)


def side_by_side[Item, Result](
    task: Callable[[Item], Result], items: Sequence[Item], cells: int
) -> list[Result]:
    """The parts of one step, on this machine's threads. They report no progress of their own."""
    done = dict(local_threads(cells).run(lambda _, item: task(item), None, items))
    return [done[position] for position in range(len(items))]


def run_all[Shared, Item, Result](
    task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], cells: int
) -> list[Result]:
    """Every task's result, in the items' order."""
    return in_order(executor(cells).run(task, shared, items), len(items))


def in_order[Result](finishing: Iterator[tuple[int, Result]], count: int) -> list[Result]:
    """What an executor yields for `count` items, with progress reported as it comes."""
    done: dict[int, Result] = {}
    for position, result in finishing:
        done[position] = result
        checkpoint(len(done) / count)
    return [done[position] for position in range(count)]
