"""Keeping other libraries safe to use from our threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController, get_cached_controller

# Held for every import inside a function. Threads that first import scikit-learn or SciPy at the same
# moment can be handed a half-made module.
IMPORT_LOCK = threading.RLock()


@cache
def _blas_libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _in_control() -> Iterator[None]:
    """threadpoolctl obeys only the thread that last set a limit, and ours come and go."""
    OpenBLASController.clear_controlling_thread(force=True)
    yield
    OpenBLASController.clear_controlling_thread()


class WhileInUse:
    """Holds a setting of the whole process from its first user's start to its last user's end."""

    def __init__(self, setting: Callable[[], AbstractContextManager[None]]) -> None:
        self._setting = setting
        self._lock = threading.Lock()
        self._users = 0
        self._held = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._held.enter_context(self._setting())
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._held.close()


@WhileInUse
@contextmanager
def single_blas_thread() -> Iterator[None]:
    with _in_control():
        limiter = _blas_libraries().limit(limits=1)
    yield
    with _in_control():
        limiter.restore_original_limits()


def single_openmp_thread() -> AbstractContextManager[Any]:
    """For the calling thread alone. Enter it after importing the library that uses OpenMP."""
    limiter: AbstractContextManager[Any] = get_cached_controller().select(user_api="openmp").limit(limits=1)
    return limiter
