"""A fair queue of cancellable jobs, which wait for a turn on the cores and for room in memory."""

import logging
import os
import threading
from collections.abc import Callable
from time import monotonic
from typing import Any
from weakref import WeakSet

from clflab.core.errors import InputError
from clflab.core.execution import CORES, WATCHER, Cancelled
from clflab.core.memory import working_bytes

from .budget import Budget, no_room
from .cache import Cache
from .job import TICK, Job, NoRoom, Refusal, Visitor

MAX_CACHE_BYTES = 400_000_000
CACHE_SHARE = 0.2  # of the working memory, on a host too small for that


class Queue:
    """Turns go to the jobs that have had the least time, so a long job yields to short ones."""

    def __init__(self, cache: Cache, turns: int = max(CORES, 2)) -> None:
        self.cache = cache
        self.budget = Budget(self._drop_results)
        self._visitors: WeakSet[Visitor] = WeakSet()
        self._turns = turns
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._granting = threading.Lock()
        self._counted_to = monotonic()
        self._measured_at = 0.0

    def admit(self, visitor: Visitor) -> Visitor:
        with self._lock:
            self._visitors.add(visitor)
        return visitor

    @property
    def visitors(self) -> list[Visitor]:
        """Including those who left a moment ago, whose sessions Streamlit keeps in case they return."""
        with self._lock:
            return list(self._visitors)

    def submit(self, key: str, task: Callable[[], Any], visitor: Visitor, purpose: str) -> Job:
        """The job for this key, started unless someone is already waiting for the same."""
        with self._lock:
            known = self._jobs.get(key)
            job = known or Job(key, self)
            self._jobs[key] = job
            job.visitors = (*(other for other in job.visitors if other is not visitor), visitor)
            visitor.wants[purpose] = job
        if not known:
            threading.Thread(target=self._run, args=(job, task), daemon=True).start()
        return job

    def has_turn(self, job: Job) -> bool:
        with self._lock:
            now = monotonic()
            for other in self._jobs.values():
                if other.running:
                    other.served += now - self._counted_to
            self._counted_to = now
            job.called.clear()
            job.running = job in self._call_next()
            return job.running

    def _call_next(self) -> list[Job]:
        """The jobs whose turn it is, woken if they were waiting. The caller holds the lock."""
        ready = [job for job in self._jobs.values() if not job.needs_memory]
        called = sorted(ready, key=lambda job: job.age)[: self._turns]
        for job in called:
            job.called.set()
        return called

    def grant(self, job: Job, size: int) -> bool:
        """Whether the job may allocate now. If no other job could free the room by ending, it is refused."""
        with self._granting:
            others = [other for other in self._current_jobs() if other is not job]
            promised = sum(other.claimed_bytes for other in others if not other.needs_memory)
            if promised and not self.budget.fits(promised + size):
                job.needs_memory = True
                job.running = False
                return False
            if not self.budget.make_room(size):
                raise NoRoom
            job.claimed_bytes = max(job.claimed_bytes, size)
            job.needs_memory = False
            return True

    def is_overdrawn(self, job: Job) -> bool:
        if not job.claimed_bytes or monotonic() < self._measured_at + TICK:
            return False
        if job is not max(self._current_jobs(), key=lambda other: other.claimed_bytes):
            return False
        self._measured_at = monotonic()
        return not self.budget.make_room(0)

    def _current_jobs(self) -> list[Job]:
        with self._lock:
            return list(self._jobs.values())

    def _drop_results(self) -> None:
        self.cache.clear()
        for visitor in self.visitors:
            # One who is waiting for more would only have to compute them again.
            if not (visitor.wants and visitor.present()):
                visitor.kept.clear()

    def _run(self, job: Job, task: Callable[[], Any]) -> None:
        WATCHER.set(job)
        try:
            value = self._outcome(job, task)
        except (Exception, Cancelled) as error:
            self._leave(job)
            job.future.set_exception(error.with_traceback(None) if isinstance(error, Cancelled) else error)
        else:
            self._leave(job)
            job.future.set_result(value)

    def _outcome(self, job: Job, task: Callable[[], Any]) -> Any:
        try:
            value = job.perform(task)
        except InputError as error:
            value = Refusal.of(error)
        except NoRoom, MemoryError:
            return Refusal.of(no_room())  # not cached, since there may be room later
        except Exception, Cancelled:
            raise
        except BaseException:  # how a library written in Rust reports a panic
            logging.getLogger(__name__).exception("A library failed")
            value = Refusal("Something in this data made a library fail; save the table again as CSV.")
        self.cache[job.key] = value
        return value

    def _leave(self, job: Job) -> None:
        with self._lock:
            del self._jobs[job.key]
            job.partial = None
            job.visitors = ()
            self._call_next()


def _cache_bytes() -> int:
    affordable = min(MAX_CACHE_BYTES, CACHE_SHARE * working_bytes())
    return int(os.environ.get("CLFLAB_CACHE_BYTES", affordable))


QUEUE = Queue(Cache(_cache_bytes()))
