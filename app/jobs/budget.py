"""One memory budget for the whole server.

What is in use is measured, not added up, so uploads, sessions, the cache and running work all count.
"""

import ctypes
import gc
import platform
import threading
from collections.abc import Callable
from time import monotonic

import pyarrow as pa

from clflab.core.errors import InputError
from clflab.core.memory import budget_bytes, resident_bytes

SECONDS_BETWEEN_TRIMS = 1.0


def no_room() -> InputError:
    return InputError(
        "This server has too little memory free for that; try again in a moment, use a smaller table, or "
        "run Classifier Lab on your own machine."
    )


def return_freed_memory() -> None:
    """Allocators keep what was freed for later, where the host still counts it as used."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


class Budget:
    def __init__(self, drop_results: Callable[[], None]) -> None:
        """`drop_results` lets go of whatever can be computed again."""
        self._drop_results = drop_results
        self._trimmed_at = -SECONDS_BETWEEN_TRIMS
        self._lock = threading.Lock()

    @property
    def free_bytes(self) -> int:
        return budget_bytes() - resident_bytes()

    def fits(self, size: int) -> bool:
        """Whether there is room now, once freed memory has been handed back."""
        with self._lock:
            if size > self.free_bytes and monotonic() > self._trimmed_at + SECONDS_BETWEEN_TRIMS:
                return_freed_memory()
                self._trimmed_at = monotonic()
        return size <= self.free_bytes

    def make_room(self, size: int) -> bool:
        """Like `fits`, but stored results are given up if that is what it takes."""
        if not self.fits(size):
            self._drop_results()
            return_freed_memory()
        return size <= self.free_bytes

    def require(self, size: int) -> None:
        """For a page's own thread, which cannot wait in the queue."""
        if not self.make_room(size):
            raise no_room()
