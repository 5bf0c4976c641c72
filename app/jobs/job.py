"""One piece of work, the visitors who want it, and how it waits at each checkpoint."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any, Protocol

from clflab.core.errors import InputError
from clflab.core.execution import Cancelled, Watcher, checkpoint, single_blas_thread

TICK = 0.02  # seconds between a running job's looks at the queue
IDLE_TICK = 0.5  # and between a waiting job's, which is also woken for its turn
FIRST_TURN_SECONDS = 2
HANDICAP_SECONDS = 16  # added to the time served by a job whose first results are out
SMALL_CLAIM_BYTES = 2_000_000  # the budget's own margin covers these


@dataclass(frozen=True)
class Refusal:
    """An InputError, kept like any other result."""

    message: str
    setting: str | None = None

    @classmethod
    def of(cls, error: InputError) -> Refusal:
        return cls(str(error), error.setting)


class NoRoom(BaseException):
    """Not an Exception, so that no model records a passing shortage as its own failure."""


class _Overdrawn(BaseException):
    """The job has used more memory than it claimed."""


@dataclass(eq=False)
class Visitor:
    """A visitor wants one job for each purpose, so asking for a new one abandons the one before."""

    present: Callable[[], bool]
    wants: dict[str, Job] = field(default_factory=dict)
    kept: dict[str, tuple[str, Any]] = field(default_factory=dict)  # purpose: its last key and result
    paused: bool = False  # they cancelled, so nothing is computed until they change something or carry on


class Scheduler(Protocol):
    def has_turn(self, job: Job) -> bool: ...

    def grant(self, job: Job, size: int) -> bool: ...

    def is_overdrawn(self, job: Job) -> bool: ...


class Job(Watcher):
    def __init__(self, key: str, queue: Scheduler) -> None:
        self.key = key
        self.future: Future[Any] = Future()
        self.visitors: tuple[Visitor, ...] = ()
        self.served = 0.0  # seconds for which it has had a turn
        self.running = False
        self.called = threading.Event()  # set when its turn has come
        self.claimed_bytes = 0
        self.needs_memory = False
        self._queue = queue
        self._cleared_until = 0.0
        self._claiming = threading.Lock()

    @property
    def wanted(self) -> bool:
        return any(self in tuple(visitor.wants.values()) and visitor.present() for visitor in self.visitors)

    @property
    def age(self) -> int:
        """In doubling steps, so that jobs of a similar age finish in order rather than all at the end."""
        counted = self.served + self.can_wait * HANDICAP_SECONDS
        return int(counted / FIRST_TURN_SECONDS).bit_length()

    def may_continue(self) -> bool:
        while monotonic() > self._cleared_until:
            if not self.wanted:
                return False
            if self._queue.has_turn(self):
                self._cleared_until = monotonic() + TICK
            else:
                self.called.wait(IDLE_TICK)
        # Past the budget, the estimates were too low, and the work that claimed most has to stop.
        if self._queue.is_overdrawn(self):
            raise _Overdrawn
        return True

    def claim_memory(self, size: int) -> None:
        if size <= max(self.claimed_bytes, SMALL_CLAIM_BYTES):
            return
        with self._claiming:
            try:
                while not self._queue.grant(self, size):
                    if not self.wanted:
                        raise Cancelled
                    sleep(TICK)
            finally:
                self.needs_memory = False

    def perform(self, task: Callable[[], Any]) -> Any:
        """Work that outgrows its claim starts again with a larger one, which it may have to wait for."""
        while True:
            with suppress(_Overdrawn), single_blas_thread():
                checkpoint()
                return task()
            needed = 2 * self.claimed_bytes
            self.claimed_bytes = 0
            self.claim_memory(needed)
