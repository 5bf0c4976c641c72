"""Everything that speaks to numba."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any
from zlib import crc32

import numba
from llvmlite import binding, ir
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.cpython.unsafe import numbers
from numba.extending import get_cython_function_address, intrinsic

CACHE_FAULTS = (OSError, EOFError, UnpicklingError)
OPTIONS = {
    "nogil": True,
    # Reordering sums lets them vectorise; the flags that assume away NaN and infinity stay off.
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",
    # These two only save compiling time.
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` gives, except that a damaged or unwritable file only costs a compilation.

    numba watches the loop's own file alone, and would keep old copies of the loops that it calls.
    """

    def __init__(self, function: Callable[..., Any], files: set[str]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = [crc32(Path(file).read_bytes()) for file in sorted(files)]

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


def cached_loop(function: Callable[..., Any], files: set[str]) -> Any:
    # numba's cache is keyed on this name, and an entry only loads under the module name that wrote it.
    function.__qualname__ = f"{function.__module__}.{function.__name__}"
    dispatcher = numba.njit(**OPTIONS)(function)
    with suppress(RuntimeError):  # no cache folder is writable
        dispatcher._cache = _OptionalCache(function, files)
    return dispatcher


def inner_loop(function: Callable[..., Any]) -> Any:
    # A call passes seven words for each array, which takes longer than a short row's whole product.
    return numba.njit(no_cpython_wrapper=True, forceinline=True, _nrt=False, **OPTIONS)(function)


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    def __init__(self, action: Callable[[], None]) -> None:
        self._pending = [action]

    def on_start(self, _: Any) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, _: Any) -> None:
        pass


def on_first_compilation(action: Callable[[], None]) -> AbstractContextManager[Any]:
    """Inside this block, `action` is called once, when a loop first turns out not to be cached."""
    listening: AbstractContextManager[Any] = event.install_listener(
        "numba:compile", _FirstCompilation(action)
    )
    return listening


def type_of(value: Any) -> Any:
    return cpu_target.typing_context.resolve_value_type(value)


def _fortran_routine(library: str, name: str, arguments: int) -> Any:
    """SciPy's routine, for compiled code to call with pointers. Its Python wrapper would hold the GIL."""
    # Known by a name rather than an address, so that its callers can be cached.
    binding.add_symbol(f"clflab_{name}", get_cython_function_address(f"scipy.linalg.cython_{library}", name))
    return numba.types.ExternalFunction(f"clflab_{name}", numba.void(*[numba.types.voidptr] * arguments))


def _prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    """Asks the CPU to fetch `array.flat[position]`, which hides the wait when rows come in random order.

    It halves the perceptron's time on 400,000 rows of 40 columns.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        hint = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, hint, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data
        return context.get_dummy_value()

    return numba.void(array, position), generate


potrf = _fortran_routine("lapack", "dpotrf", 5)
syrk = _fortran_routine("blas", "dsyrk", 10)
prefetch = intrinsic(_prefetch)
trailing_zeros = numbers.trailing_zeros  # the place of a whole number's lowest set bit
