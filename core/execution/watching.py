"""How running work reports its progress, asks for memory, and learns that it should stop."""

from contextvars import ContextVar
from threading import Event
from typing import Any


class Cancelled(BaseException):
    """Nobody wants the result any more. Not an Exception, so no model reports it as its own failure."""


class Watcher:
    """What a caller on another thread can see of the work. Subclasses say when to wait and when to stop."""

    progress = 0.0
    partial: Any = None
    can_wait = False  # whether others' first results should come before the rest of this work

    def may_continue(self) -> bool:
        """False if the work was abandoned. It may block, to give other work a turn."""
        return True

    def claim_memory(self, size: int) -> None:
        """Return once the work may allocate this many more bytes."""


WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
# One event for each thread pool that the work runs inside. It is set when the pool's caller has left.
POOLS_CLOSED: ContextVar[tuple[Event, ...]] = ContextVar("pools_closed", default=())


def checkpoint(progress: float | None = None, partial: Any = None) -> None:
    """Stop here if the work was abandoned; otherwise publish how far it is."""
    for closed in POOLS_CLOSED.get():
        if closed.is_set():
            raise Cancelled
    watcher = WATCHER.get()
    if watcher is None:
        return
    if not watcher.may_continue():
        raise Cancelled
    if progress is not None:
        watcher.progress = progress
    if partial is not None:
        watcher.partial = partial


def let_others_first() -> None:
    """Call this once there are results to look at, if the rest will take much longer."""
    if watcher := WATCHER.get():
        watcher.can_wait = True


def claim_memory(size: int) -> None:
    """Call this before a large allocation. On a server, the work waits here until there is room."""
    if watcher := WATCHER.get():
        watcher.claim_memory(size)
