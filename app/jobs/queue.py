"""Computation that all visitors share: a cache bounded in bytes, and a fair queue of cancellable jobs."""

import os
import pickle
import threading
from collections.abc import Callable, Iterator, MutableMapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any

from cachetools import LRUCache

from clflab.core.errors import InputError
from clflab.core.execution import CORES, WATCHER, Cancelled, Watcher, checkpoint, single_blas_thread

CACHE_BYTES = int(os.environ.get("CLFLAB_CACHE_BYTES", 400_000_000))
TICK = 0.02  # seconds between looks at the queue


class Cache(MutableMapping[str, Any]):
    """Drops what was used longest ago. Keys come from contents, so equal keys mean equal results."""

    def __init__(self, most_bytes: int) -> None:
        self._items: LRUCache[str, tuple[Any, int]] = LRUCache(most_bytes, lambda item: item[1])
        self._lock = threading.Lock()

    def __getitem__(self, key: str) -> Any:
        with self._lock:
            return self._items[key][0]

    def __setitem__(self, key: str, value: Any) -> None:
        # Pickled only to be measured: arrays are handed over as buffers, with no copy.
        buffers: list[pickle.PickleBuffer] = []
        size = len(pickle.dumps(value, 5, buffer_callback=buffers.append)) + 2000
        size += sum(memoryview(buffer).nbytes for buffer in buffers)
        with self._lock:
            if size <= self._items.maxsize:
                self._items[key] = value, size

    def __delitem__(self, key: str) -> None:
        with self._lock:
            del self._items[key]

    def __iter__(self) -> Iterator[str]:
        with self._lock:
            return iter(list(self._items))

    def __len__(self) -> int:
        return len(self._items)


@dataclass(frozen=True)
class Refusal:
    """An InputError's message, cached like any other result."""

    message: str


@dataclass(eq=False)
class Visitor:
    """A visitor wants one job for each purpose, so asking for a new one abandons the one before."""

    present: Callable[[], bool]
    wants: dict[str, "Job"] = field(default_factory=dict)


class Job(Watcher):
    def __init__(self, key: str, queue: "Queue") -> None:
        self.key = key
        self.future: Future[Any] = Future()
        self.visitors: tuple[Visitor, ...] = ()
        self.served = 0.0  # seconds for which it has had a turn
        self.running = False
        self._queue, self._cleared_until = queue, 0.0

    @property
    def wanted(self) -> bool:
        return any(self in tuple(visitor.wants.values()) and visitor.present() for visitor in self.visitors)

    def may_continue(self) -> bool:
        while monotonic() > self._cleared_until:
            if not self.wanted:
                return False
            if self._queue.has_turn(self):
                self._cleared_until = monotonic() + TICK
            else:
                sleep(TICK)
        return True


class Queue:
    """Turns go to the jobs that have had the least time, so a long job yields to short ones."""

    def __init__(self, cache: Cache, turns: int = max(CORES, 2)) -> None:
        self.cache, self._turns = cache, turns
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._counted_to = monotonic()

    def has_turn(self, job: Job) -> bool:
        with self._lock:
            now = monotonic()
            for other in self._jobs.values():
                other.served += (now - self._counted_to) * other.running
            self._counted_to = now
            # In doubling steps, so that jobs of a similar age finish in order rather than all at the end.
            first = sorted(self._jobs.values(), key=lambda other: int(other.served / 2).bit_length())
            job.running = job in first[: self._turns]
            return job.running

    def submit(self, key: str, task: Callable[[], Any], visitor: Visitor, purpose: str) -> Job:
        """The job for this key, started unless someone is already waiting for the same."""
        with self._lock:
            known = self._jobs.get(key)
            job = self._jobs[key] = known or Job(key, self)
            job.visitors = (*(other for other in job.visitors if other is not visitor), visitor)
            visitor.wants[purpose] = job
        if not known:
            threading.Thread(target=self._run, args=(job, task), daemon=True).start()
        return job

    def _run(self, job: Job, task: Callable[[], Any]) -> None:
        WATCHER.set(job)
        try:
            try:
                checkpoint()
                with single_blas_thread():
                    value = task()
            except InputError as error:
                value = Refusal(str(error))
            self.cache[job.key] = value
        except (Exception, Cancelled) as error:
            self._leave(job)
            job.future.set_exception(error.with_traceback(None) if isinstance(error, Cancelled) else error)
        else:
            self._leave(job)
            job.future.set_result(value)

    def _leave(self, job: Job) -> None:
        with self._lock:
            del self._jobs[job.key]
            job.partial, job.visitors = None, ()


QUEUE = Queue(Cache(CACHE_BYTES))
