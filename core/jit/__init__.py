"""Compiled loops. numba is imported when the first one runs, as it takes longer to start than many a task."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, cast

from ..caching import cached_property
from ..execution import IMPORT_LOCK


def _compiler() -> Any:
    with IMPORT_LOCK:
        return import_module(".compiler", __name__)


class _Deferred:
    """Stands for one of numba's callables in the loops that call it. A call from Python would crash."""

    def __init__(self, make: Callable[[], Any], function: Callable[..., Any] | None = None) -> None:
        self._make = make
        self.function = function

    @cached_property
    def made(self) -> Any:
        return self._make()

    @property
    def _numba_type_(self) -> Any:
        return _compiler().type_of(self.made)


class _Loop(_Deferred):
    def __call__(self, *arguments: Any) -> Any:
        return self.made(*arguments)


def _source_files(function: Callable[..., Any]) -> set[str]:
    """Those of a loop and of every loop that it calls."""
    files = {function.__code__.co_filename}
    for name in function.__code__.co_names:
        called = function.__globals__.get(name)
        if isinstance(called, _Deferred) and called.function:
            files |= _source_files(called.function)
    return files


def compiled[F: Callable[..., Any]](function: F) -> F:
    """A serial loop that releases the GIL, so that threads supply the parallelism."""
    return cast(F, _Loop(lambda: _compiler().cached_loop(function, _source_files(function)), function))


def inner[F: Callable[..., Any]](function: F) -> F:
    """A loop that only other loops call. It counts no references, so it makes and returns no array."""
    return cast(F, _Deferred(lambda: _compiler().inner_loop(function), function))


def _primitive(name: str) -> Callable[..., Any]:
    return cast(Callable[..., Any], _Deferred(lambda: getattr(_compiler(), name)))


# Fortran's letters, of which it reads an integer's first byte. Its lower triangle is NumPy's upper one.
UPPER_TRIANGLE = int.from_bytes(b"LLLL")
AS_IT_IS = int.from_bytes(b"NNNN")

# For compiled code alone. compiler.py describes them.
prefetch = _primitive("prefetch")
potrf = _primitive("potrf")
syrk = _primitive("syrk")
trailing_zeros = _primitive("trailing_zeros")
