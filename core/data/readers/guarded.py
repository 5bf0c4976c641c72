"""Running a format's library where it can do no harm."""

from collections.abc import Callable
from typing import Any

from ...errors import InputError
from ...isolation import ChildStopped, run_isolated
from .allowance import Allowance

# An honest file needs a small part of each of these.
BASE_SECONDS = 3.0
SECONDS_PER_BYTE = 1e-6
BASE_BYTES = 200_000_000  # the interpreter and the library
COPIES = 2  # the library's own form of the table, and the one that is sent back


def guarded[T](load: Callable[..., T], data: bytes, *options: Any, allowance: Allowance, failure: str) -> T:
    """`load(data, *options, allowance)` in a child process. `failure` is the message if that dies."""
    try:
        return run_isolated(
            load,
            data,
            *options,
            allowance,
            cpu_seconds=BASE_SECONDS + SECONDS_PER_BYTE * len(data),
            max_bytes=BASE_BYTES + len(data) + COPIES * allowance.max_bytes,
        )
    except ChildStopped:
        raise InputError(failure) from None
