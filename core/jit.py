"""How loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.core.caching import FunctionCache
from numba.extending import get_cython_function_address

F = TypeVar("F", bound=Callable[..., Any])

CACHE_FAULTS = (OSError, EOFError, UnpicklingError)


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` gives, except that a damaged or unwritable file only costs a compilation."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except CACHE_FAULTS:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(*CACHE_FAULTS):
            super().save_overload(*arguments)


def compiled(function: F) -> F:
    """Compile a serial loop that releases the GIL, so that threads supply the parallelism."""
    # numba's cache is keyed on this name, and an entry only loads under the module name that wrote it.
    function.__qualname__ = f"{function.__module__}.{function.__name__}"
    # Reordering sums lets them vectorise; the flags that assume away NaN and infinity stay off.
    options = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
    dispatcher = numba.njit(**options)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        dispatcher._cache = _OptionalCache(function)
    return cast(F, dispatcher)


def lapack_routine(name: str, arguments: int) -> Callable[..., None]:
    """SciPy's routine, for compiled code to call with pointers. Its Python wrapper would hold the GIL."""
    # Known by a name rather than an address, so that its callers can be cached.
    binding.add_symbol(f"clflab_{name}", get_cython_function_address("scipy.linalg.cython_lapack", name))
    signature = numba.void(*[numba.types.voidptr] * arguments)
    return cast(Callable[..., None], numba.types.ExternalFunction(f"clflab_{name}", signature))
